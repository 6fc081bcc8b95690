-- control/catalog
ALTER TABLE offers ADD COLUMN service_level TEXT;

-- control/fleet
CREATE INDEX silent_nodes ON nodes (id) WHERE online = 0 AND removed = 0;

-- control/leases
ALTER TABLE leases ADD COLUMN care TEXT NOT NULL DEFAULT '{"on_fault":"wait"}';
ALTER TABLE claims ADD COLUMN left_by_run BIGINT;

CREATE TABLE hand_overs (
  id TEXT PRIMARY KEY,
  lease TEXT NOT NULL REFERENCES leases,
  body TEXT NOT NULL
);
CREATE INDEX hand_overs_by_lease ON hand_overs (lease);

-- control/metering
ALTER TABLE meters ADD COLUMN opened_at BIGINT NOT NULL DEFAULT 0;

CREATE TABLE outages (
  id TEXT PRIMARY KEY,
  lease TEXT NOT NULL REFERENCES leases,
  lease_name TEXT NOT NULL,
  org TEXT NOT NULL REFERENCES organisations,
  project TEXT NOT NULL,
  node TEXT NOT NULL,
  cause TEXT NOT NULL,
  counts BIGINT NOT NULL,
  detail TEXT NOT NULL,
  began_at BIGINT NOT NULL,
  ended_at BIGINT,
  credit TEXT NOT NULL
);
CREATE INDEX outages_by_lease ON outages (lease, ended_at);
CREATE INDEX outages_by_org ON outages (org, id);
CREATE INDEX outages_by_end ON outages (ended_at);

-- control/repair
CREATE TABLE repairs (
  id TEXT PRIMARY KEY,
  node TEXT NOT NULL REFERENCES nodes,
  component TEXT NOT NULL,
  device TEXT NOT NULL,
  serial TEXT,
  reason TEXT NOT NULL,
  state TEXT NOT NULL,
  outcome TEXT,
  summary TEXT NOT NULL,
  faults TEXT NOT NULL,
  course TEXT NOT NULL,
  tests TEXT NOT NULL,
  log TEXT NOT NULL,
  leases TEXT NOT NULL,
  reference TEXT,
  overdue BIGINT NOT NULL,
  fault_at BIGINT NOT NULL,
  opened_at BIGINT NOT NULL,
  deadline BIGINT,
  due_at BIGINT,
  closed_at BIGINT
);
CREATE INDEX open_repairs ON repairs (node) WHERE closed_at IS NULL;
CREATE INDEX repairs_by_node ON repairs (node, id);
CREATE INDEX repairs_by_device ON repairs (device, id);
CREATE INDEX repairs_by_serial ON repairs (serial, id);
CREATE INDEX repairs_by_time ON repairs (opened_at);
CREATE INDEX repairs_due ON repairs (due_at) WHERE due_at IS NOT NULL;

CREATE TABLE repair_bundles (
  repair TEXT PRIMARY KEY REFERENCES repairs,
  text TEXT NOT NULL
);

CREATE TABLE gpu_health (
  uuid TEXT PRIMARY KEY,
  node TEXT NOT NULL,
  validated_at BIGINT NOT NULL,
  failed_starts TEXT NOT NULL
);
CREATE INDEX gpu_health_by_node ON gpu_health (node);
CREATE INDEX gpu_health_by_time ON gpu_health (validated_at);

CREATE TABLE automation (
  id TEXT PRIMARY KEY,
  halted BIGINT NOT NULL,
  since BIGINT NOT NULL,
  reason TEXT
);
INSERT INTO automation VALUES ('repair', 0, 0, NULL);

CREATE TABLE baselines (
  id TEXT PRIMARY KEY,
  region TEXT NOT NULL,
  gpu_model TEXT NOT NULL,
  versions TEXT NOT NULL,
  earlier TEXT NOT NULL,
  rollout TEXT
);
