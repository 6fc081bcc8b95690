# docs/kubernetes.md explains these.
image:
  repository: localhost/sublet  # Where you pushed what build-image made.
  tag: ""                       # The chart's appVersion unless given.
  pullPolicy: IfNotPresent
  pullSecrets: []

kubeletRoot: /var/lib/kubelet
# If empty, nvidia.com/gpu.deploy.dcgm-exporter: "true". NVIDIA's GPU Operator sets that on GPU
# nodes, and takes it off while it upgrades their driver.
nodeSelector: {}
tolerations:
  - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
priorityClassName: ""

exporter:
  enabled: true
  every: 10s
  teamLabels: [team]
  nodeLabels: []        # Instance type, region, zone and spot unless given.
  systemNamespaces: [kube-system, gpu-operator, nvidia-gpu-operator]
  runtimeClassName: nvidia  # It brings the driver. Unused if driverRoot is set.
  driverRoot: ""            # Mount the driver from this folder of the host instead.
  privileged: false         # Real cards need this with driverRoot.
  lookInside: false         # Adds CAP_SYS_PTRACE, with which the audit lists each container's /dev.
  resources:
    requests: {cpu: 10m, memory: 64Mi}
    limits: {memory: 256Mi}

devicePlugin:
  enabled: false
  shared: []  # The cards to offer in eighths: [all], UUIDs, or the N of /dev/nvidiaN.
  resource: nvidia.com/gpu
  driverRoot: /  # The GPU Operator's driver is in /run/nvidia/driver.
  data: /var/lib/sublet-device-plugin
  config: ""  # [gpus] and [health], as in an agent's configuration.
  resources:
    requests: {cpu: 50m, memory: 128Mi}

serviceMonitor:
  enabled: true  # Made only where the cluster has that kind.
  interval: 30s
  labels: {}

dashboard:
  enabled: true
  labels: {grafana_dashboard: "1"}
