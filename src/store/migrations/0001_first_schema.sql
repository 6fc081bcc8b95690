-- Times are milliseconds since 1970 in UTC. Money is decimal text. Flags are 0 or 1.
-- Each group of tables is written only by the folder named above it.

-- control/identity
CREATE TABLE deployment (
  name TEXT PRIMARY KEY,
  value TEXT NOT NULL
);
CREATE TABLE organisations (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  quota TEXT NOT NULL,
  created_at BIGINT NOT NULL
);
CREATE TABLE projects (
  id TEXT PRIMARY KEY,
  org TEXT NOT NULL REFERENCES organisations,
  name TEXT NOT NULL,
  gpu_quota BIGINT,
  created_at BIGINT NOT NULL,
  UNIQUE (org, name)
);
CREATE TABLE api_keys (
  id TEXT PRIMARY KEY,
  org TEXT REFERENCES organisations,
  project TEXT REFERENCES projects,
  name TEXT NOT NULL,
  digest TEXT NOT NULL UNIQUE,
  hint TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  expires_at BIGINT NOT NULL
);
CREATE INDEX api_keys_by_org ON api_keys (org, id);
CREATE TABLE ssh_keys (
  id TEXT PRIMARY KEY,
  org TEXT NOT NULL REFERENCES organisations,
  project TEXT REFERENCES projects,
  lease TEXT,
  name TEXT NOT NULL,
  public_key TEXT NOT NULL,
  fingerprint TEXT NOT NULL,
  created_at BIGINT NOT NULL
);
CREATE INDEX ssh_keys_by_org ON ssh_keys (org, id);

-- control/events
CREATE TABLE events (
  id TEXT PRIMARY KEY,
  org TEXT NOT NULL REFERENCES organisations,
  sequence BIGINT NOT NULL,
  body TEXT NOT NULL,
  UNIQUE (org, sequence)
);

-- control/ledger
CREATE TABLE ledger_transfers (
  id TEXT PRIMARY KEY,
  org TEXT NOT NULL REFERENCES organisations,
  debit TEXT NOT NULL,
  credit TEXT NOT NULL,
  amount TEXT NOT NULL,
  at BIGINT NOT NULL
);
CREATE INDEX ledger_transfers_by_org ON ledger_transfers (org, at);
CREATE TABLE ledger_balances (
  org TEXT NOT NULL REFERENCES organisations,
  account TEXT NOT NULL,
  balance TEXT NOT NULL,
  PRIMARY KEY (org, account)
);

-- control/catalog
CREATE TABLE offers (
  id TEXT PRIMARY KEY,
  product TEXT NOT NULL,
  isolation TEXT NOT NULL,
  gpu_model TEXT NOT NULL,
  price_per_gpu_hour TEXT NOT NULL,
  disk_gib_per_gpu BIGINT,
  on_sale BIGINT NOT NULL
);

-- control/fleet
CREATE TABLE nodes (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL,
  ordinal BIGINT NOT NULL,
  key_digest TEXT NOT NULL,
  seen_from TEXT NOT NULL,
  host TEXT NOT NULL,
  problems TEXT NOT NULL,
  online BIGINT NOT NULL,
  cordoned BIGINT NOT NULL,
  removed BIGINT NOT NULL,
  generation BIGINT NOT NULL,
  sequence BIGINT NOT NULL,
  last_seen_at BIGINT NOT NULL
);
CREATE UNIQUE INDEX nodes_by_name ON nodes (name) WHERE removed = 0;
CREATE UNIQUE INDEX nodes_by_ordinal ON nodes (ordinal) WHERE removed = 0;
CREATE TABLE join_tokens (
  id TEXT PRIMARY KEY,
  name TEXT,
  node TEXT REFERENCES nodes,
  expires_at BIGINT NOT NULL
);
CREATE TABLE gpus (
  uuid TEXT PRIMARY KEY,
  node TEXT NOT NULL REFERENCES nodes,
  facts TEXT NOT NULL,
  present BIGINT NOT NULL,
  busy BIGINT NOT NULL
);
CREATE INDEX gpus_by_node ON gpus (node);
CREATE TABLE strays (
  node TEXT NOT NULL REFERENCES nodes,
  lease TEXT NOT NULL,
  condemned BIGINT NOT NULL,
  PRIMARY KEY (node, lease)
);

-- control/leases
CREATE TABLE leases (
  id TEXT PRIMARY KEY,
  org TEXT NOT NULL REFERENCES organisations,
  project TEXT NOT NULL REFERENCES projects,
  name TEXT NOT NULL,
  state TEXT NOT NULL,
  revision BIGINT NOT NULL,
  terms TEXT NOT NULL,
  eighths BIGINT NOT NULL,
  pod TEXT NOT NULL,
  sealed TEXT,
  node TEXT NOT NULL REFERENCES nodes,
  hardware TEXT NOT NULL,
  address TEXT,
  run BIGINT NOT NULL,
  goal TEXT,
  observed TEXT,
  failure TEXT,
  was_active BIGINT NOT NULL,
  deadline BIGINT,
  due_at BIGINT,
  created_at BIGINT NOT NULL,
  ended_at BIGINT
);
CREATE INDEX leases_by_org ON leases (org, id);
CREATE UNIQUE INDEX live_leases_by_name ON leases (org, name) WHERE ended_at IS NULL;
CREATE INDEX live_leases_by_node ON leases (node) WHERE ended_at IS NULL;
CREATE INDEX leases_due ON leases (due_at) WHERE due_at IS NOT NULL;
CREATE TABLE claims (
  gpu TEXT NOT NULL,
  lease TEXT NOT NULL REFERENCES leases,
  node TEXT NOT NULL REFERENCES nodes,
  eighths BIGINT NOT NULL,
  quarantined BIGINT NOT NULL,
  PRIMARY KEY (gpu, lease)
);
CREATE INDEX claims_by_lease ON claims (lease);
CREATE INDEX claims_by_node ON claims (node);
CREATE TABLE lease_timeline (
  number BIGINT NOT NULL,
  lease TEXT NOT NULL REFERENCES leases,
  at BIGINT NOT NULL,
  state TEXT NOT NULL,
  message TEXT NOT NULL,
  PRIMARY KEY (lease, number)
);
CREATE TABLE lease_output (
  lease TEXT NOT NULL REFERENCES leases,
  first_byte BIGINT NOT NULL,
  end_byte BIGINT NOT NULL,
  text TEXT NOT NULL,
  PRIMARY KEY (lease, end_byte)
);

-- control/metering
CREATE TABLE clock_anchors (
  node TEXT NOT NULL REFERENCES nodes,
  boot TEXT NOT NULL,
  zero_at BIGINT NOT NULL,
  PRIMARY KEY (node, boot)
);
CREATE TABLE meters (
  id TEXT PRIMARY KEY,
  lease TEXT NOT NULL REFERENCES leases,
  org TEXT NOT NULL REFERENCES organisations,
  eighths BIGINT NOT NULL,
  price_per_gpu_hour TEXT NOT NULL,
  closed_at BIGINT,
  covered_until BIGINT NOT NULL,
  boot TEXT NOT NULL,
  boot_covered_ms BIGINT NOT NULL,
  uncut_from BIGINT NOT NULL,
  cut_seconds BIGINT NOT NULL,
  settled BIGINT NOT NULL
);
CREATE INDEX meters_by_lease ON meters (lease);
CREATE INDEX unsettled_meters ON meters (org) WHERE settled = 0;
CREATE TABLE slices (
  event TEXT PRIMARY KEY REFERENCES events,
  org TEXT NOT NULL,
  lease TEXT NOT NULL,
  began_at BIGINT NOT NULL,
  ended_at BIGINT NOT NULL
);
CREATE INDEX slices_by_org ON slices (org, ended_at);

-- control/billing
CREATE TABLE invoices (
  id TEXT PRIMARY KEY,
  org TEXT NOT NULL REFERENCES organisations,
  number BIGINT NOT NULL UNIQUE,
  body TEXT NOT NULL,
  signature TEXT NOT NULL
);
CREATE INDEX invoices_by_org ON invoices (org, number);
CREATE TABLE counters (
  name TEXT PRIMARY KEY,
  value BIGINT NOT NULL
);
INSERT INTO counters VALUES ('invoice', 0);

-- api
CREATE TABLE idempotency_keys (
  id TEXT PRIMARY KEY,
  request_digest TEXT NOT NULL,
  sealed_reply TEXT NOT NULL,
  expires_at BIGINT NOT NULL
);
CREATE INDEX idempotency_keys_by_expiry ON idempotency_keys (expires_at);
