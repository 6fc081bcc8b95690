-- control/fleet
CREATE TABLE disk_claims (
  id TEXT PRIMARY KEY,
  node TEXT NOT NULL REFERENCES nodes,
  bytes BIGINT NOT NULL
);
CREATE INDEX disk_claims_by_node ON disk_claims (node);

-- control/leases
ALTER TABLE leases ADD COLUMN fittings TEXT NOT NULL DEFAULT '{}';

CREATE TABLE wipe_receipts (
  subject TEXT PRIMARY KEY,
  name TEXT NOT NULL,
  org TEXT NOT NULL REFERENCES organisations,
  project TEXT NOT NULL,
  result TEXT NOT NULL,
  erasures TEXT NOT NULL,
  at BIGINT NOT NULL
);
CREATE INDEX wipe_receipts_by_org ON wipe_receipts (org, subject);
CREATE INDEX failed_wipes ON wipe_receipts (subject) WHERE result = 'failed';

-- control/products
CREATE TABLE relay_ports (
  port BIGINT PRIMARY KEY,
  lease TEXT NOT NULL
);

-- control/metering
CREATE TABLE egress (
  id TEXT PRIMARY KEY,
  lease TEXT NOT NULL REFERENCES leases,
  bytes BIGINT NOT NULL,
  charged BIGINT NOT NULL,
  began_at BIGINT NOT NULL,
  ended_at BIGINT NOT NULL
);
CREATE INDEX egress_by_lease ON egress (lease);

CREATE TABLE service_prices (
  service TEXT PRIMARY KEY,
  price TEXT NOT NULL
);

CREATE TABLE holdings (
  id TEXT PRIMARY KEY,
  org TEXT NOT NULL REFERENCES organisations,
  project TEXT NOT NULL,
  service TEXT NOT NULL,
  level BIGINT NOT NULL,
  node TEXT,
  price TEXT NOT NULL,
  since BIGINT NOT NULL
);
CREATE INDEX holdings_by_org ON holdings (org);
CREATE INDEX holdings_by_node ON holdings (node);
CREATE INDEX holdings_by_time ON holdings (since);

-- control/networks
CREATE TABLE networks (
  id TEXT PRIMARY KEY,
  org TEXT NOT NULL REFERENCES organisations,
  project TEXT NOT NULL REFERENCES projects,
  name TEXT NOT NULL,
  region TEXT NOT NULL,
  "range" TEXT NOT NULL,
  vni BIGINT NOT NULL UNIQUE,
  created_at BIGINT NOT NULL,
  UNIQUE (org, name)
);

CREATE TABLE security_groups (
  id TEXT PRIMARY KEY,
  org TEXT NOT NULL REFERENCES organisations,
  project TEXT NOT NULL REFERENCES projects,
  name TEXT NOT NULL,
  rules TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  UNIQUE (org, name)
);

CREATE TABLE address_pools (
  id TEXT PRIMARY KEY,
  "range" TEXT NOT NULL,
  region TEXT NOT NULL,
  used BIGINT NOT NULL
);

CREATE TABLE addresses (
  id TEXT PRIMARY KEY,
  org TEXT NOT NULL REFERENCES organisations,
  project TEXT NOT NULL REFERENCES projects,
  address TEXT NOT NULL UNIQUE,
  pool TEXT NOT NULL REFERENCES address_pools,
  region TEXT NOT NULL,
  floating BIGINT NOT NULL,
  lease TEXT UNIQUE,
  created_at BIGINT NOT NULL
);
CREATE INDEX addresses_by_org ON addresses (org, id);

-- control/storage
CREATE TABLE volumes (
  id TEXT PRIMARY KEY,
  org TEXT NOT NULL REFERENCES organisations,
  project TEXT NOT NULL REFERENCES projects,
  name TEXT NOT NULL,
  class TEXT NOT NULL,
  region TEXT NOT NULL,
  state TEXT NOT NULL,
  size_bytes BIGINT NOT NULL,
  delivered_bytes BIGINT NOT NULL,
  used_bytes BIGINT,
  size_is_enforced BIGINT NOT NULL,
  node TEXT REFERENCES nodes,
  moving_to TEXT REFERENCES nodes,
  left_on TEXT REFERENCES nodes,
  source TEXT,
  rollbacks BIGINT NOT NULL,
  rolling_back_to TEXT,
  sealed_key TEXT,
  sealed_password TEXT,
  backups TEXT,
  next_backup_at BIGINT,
  backup_bytes BIGINT NOT NULL,
  failure TEXT,
  created_at BIGINT NOT NULL
);
CREATE INDEX volumes_by_org ON volumes (org, id);
CREATE INDEX volumes_by_node ON volumes (node) WHERE node IS NOT NULL;
CREATE INDEX volumes_left_behind ON volumes (left_on) WHERE left_on IS NOT NULL;
CREATE INDEX volumes_by_next_backup ON volumes (next_backup_at) WHERE next_backup_at IS NOT NULL;

CREATE TABLE copies (
  id TEXT PRIMARY KEY,
  org TEXT NOT NULL REFERENCES organisations,
  project TEXT NOT NULL,
  volume TEXT NOT NULL REFERENCES volumes,
  volume_name TEXT NOT NULL,
  kind TEXT NOT NULL,
  reason TEXT NOT NULL,
  state TEXT NOT NULL,
  size_bytes BIGINT NOT NULL,
  stored_bytes BIGINT NOT NULL,
  failure TEXT,
  created_at BIGINT NOT NULL
);
CREATE INDEX copies_by_org ON copies (org, id);
CREATE INDEX copies_by_volume ON copies (volume, id);

CREATE TABLE buckets (
  id TEXT PRIMARY KEY,
  org TEXT NOT NULL REFERENCES organisations,
  project TEXT NOT NULL REFERENCES projects,
  name TEXT NOT NULL,
  s3_name TEXT NOT NULL UNIQUE,
  state TEXT NOT NULL,
  quota_bytes BIGINT NOT NULL,
  versioning BIGINT NOT NULL,
  used_bytes BIGINT NOT NULL,
  measured_at BIGINT,
  failure TEXT,
  created_at BIGINT NOT NULL,
  erase_objects BIGINT NOT NULL,
  revision BIGINT NOT NULL,
  due_at BIGINT NOT NULL,
  UNIQUE (org, name)
);
CREATE INDEX buckets_by_due ON buckets (due_at);

CREATE TABLE object_keys (
  id TEXT PRIMARY KEY,
  org TEXT NOT NULL REFERENCES organisations,
  project TEXT NOT NULL REFERENCES projects,
  name TEXT NOT NULL,
  state TEXT NOT NULL,
  access_key TEXT NOT NULL UNIQUE,
  sealed TEXT,
  created_at BIGINT NOT NULL,
  UNIQUE (org, name)
);
