# Alert rules for a Sublet server's /metrics. The thresholds are a starting point: set your own.
groups:
  - name: sublet-repairs
    rules:
      - alert: SubletAutomationHalted
        expr: sublet_automation_halted == 1
        labels: {severity: critical}
        annotations:
          summary: Automatic repairs are halted. Find the cause, then run `sublet admin repairs resume`.
      - alert: SubletRepairNeedsAPerson
        expr: sublet_repairs{state="inspection"} > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A part waits for inspection. See `sublet admin repairs ls`.
      - alert: SubletRepairOverdue
        expr: sublet_overdue_repairs > 0
        labels: {severity: warning}
        annotations:
          summary: A part has been off sale for longer than `repair.patience`.
      - alert: SubletSparesLacking
        expr: sublet_spare_gpus_lacking > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: A pool has fewer spares than its headroom.
  - name: sublet-operations
    rules:
      - record: sublet:healthy_eighths
        expr: >-
          sum without (use) (sublet_gpu_eighths{use!~"impaired|not_joined|offline|node_fault|missing|quarantined|foreign_workload|repair"})
      - alert: SubletProvisioningSlow
        expr: sublet_provisioning_seconds{percentile="95"} > 600
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: More than one order in twenty takes over ten minutes to hand over.
      - alert: SubletHealthyCapacityLow
        expr: sublet:healthy_eighths / sum without (use) (sublet_gpu_eighths{use!="not_joined"}) < 0.9
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: Less than 90% of the fleet's GPUs are healthy.
      - alert: SubletOccupancyLow
        expr: sum without (use) (sublet_gpu_eighths{use=~"paid|paid_standby"}) / sublet:healthy_eighths < 0.5
        for: 1d
        labels: {severity: info}
        annotations:
          summary: Customers have paid for less than half of the healthy GPUs for a day.
      - alert: SubletAllocationsFailing
        expr: >-
          (sublet_refused_orders_last_day + sublet_failed_starts_last_day) / sublet_orders_last_day > 0.1
          and sublet_orders_last_day >= 10
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Over a tenth of the last day's orders found no room or failed to start.
      - alert: SubletDetectionSlow
        expr: sublet_time_to_detect_seconds{percentile="95"} > 120
        labels: {severity: warning}
        annotations:
          summary: Faulty parts have stayed on sale for over two minutes.
      - alert: SubletRestorationSlow
        expr: sublet_time_to_restore_seconds{percentile="50"} > 3600
        labels: {severity: warning}
        annotations:
          summary: Most of the last day's outages lasted over an hour.
      - alert: SubletSupportLoadHigh
        expr: sublet_support_per_customer_seconds > 1800
        for: 6h
        labels: {severity: info}
        annotations:
          summary: Support took over half an hour for each customer in the last day.
      - alert: SubletInvoiceDisputed
        expr: sublet_open_disputes > 0
        for: 1d
        labels: {severity: warning}
        annotations:
          summary: An invoice has been in dispute for a day.
      - alert: SubletWipeFailing
        expr: sublet_failed_wipes > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A wipe keeps failing, and its capacity is off sale.
      - alert: SubletBackupFailed
        expr: sublet_failed_backups > 0
        labels: {severity: warning}
        annotations:
          summary: A volume's latest backup failed.
      - alert: SubletObjectStoreBehind
        expr: sublet_object_changes_waiting > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The S3 server has not taken a change to a bucket or a key.
      - alert: SubletServerSilent
        expr: sublet_servers{state="silent"} > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A server is silent. Start it, or remove it with `sublet admin servers rm`.
      - alert: SubletDatabaseBackupOverdue
        expr: time() - sublet_last_backup_timestamp_seconds >= 2 * 86400
        labels: {severity: warning}
        annotations:
          summary: The database has not been backed up for two days.
      - alert: SubletDiskFilling
        expr: sublet_data_disk_free_ratio < 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Less than a tenth of a server's data disk is free.
