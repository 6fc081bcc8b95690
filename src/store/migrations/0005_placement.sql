-- control/fleet
ALTER TABLE nodes ADD COLUMN block TEXT;
ALTER TABLE nodes ADD COLUMN switches TEXT NOT NULL DEFAULT '[]';
ALTER TABLE nodes ADD COLUMN nvlink_domain TEXT;

-- control/leases. A queued lease has no node.
ALTER TABLE leases ADD COLUMN placed_on TEXT REFERENCES nodes;
UPDATE leases SET placed_on = node;
DROP INDEX live_leases_by_node;
ALTER TABLE leases DROP COLUMN node;
ALTER TABLE leases RENAME COLUMN placed_on TO node;
CREATE INDEX live_leases_by_node ON leases (node) WHERE ended_at IS NULL;
ALTER TABLE leases ADD COLUMN leader TEXT;
ALTER TABLE leases ADD COLUMN rank BIGINT NOT NULL DEFAULT 0;
ALTER TABLE leases ADD COLUMN needs TEXT NOT NULL DEFAULT '{"nodes":1,"within":"region"}';
ALTER TABLE leases ADD COLUMN booking TEXT;
ALTER TABLE leases ADD COLUMN interruption TEXT;
ALTER TABLE leases ADD COLUMN counted TEXT;
-- The reconciler adds each to the totals.
UPDATE leases SET due_at = 0 WHERE ended_at IS NULL;
CREATE INDEX leases_by_leader ON leases (leader) WHERE leader IS NOT NULL;
CREATE INDEX queued_leases ON leases (id) WHERE state = 'queued';
CREATE TABLE lease_totals (
  org TEXT NOT NULL REFERENCES organisations,
  project TEXT NOT NULL,
  offer TEXT NOT NULL,
  counted TEXT NOT NULL,
  PRIMARY KEY (org, project, offer)
);
CREATE TABLE holds (
  id TEXT PRIMARY KEY,
  kind TEXT NOT NULL,
  node TEXT NOT NULL REFERENCES nodes,
  begins_at BIGINT NOT NULL,
  ends_at BIGINT,
  gpu TEXT,
  lease TEXT REFERENCES leases,
  evicts TEXT NOT NULL,
  note TEXT NOT NULL
);
CREATE INDEX holds_by_node ON holds (node);
CREATE INDEX holds_by_lease ON holds (lease) WHERE lease IS NOT NULL;
CREATE INDEX holds_by_kind ON holds (kind, id);
CREATE TABLE asks (
  id TEXT PRIMARY KEY,
  at BIGINT NOT NULL,
  org TEXT NOT NULL,
  offer TEXT NOT NULL,
  gpu_model TEXT NOT NULL,
  eighths BIGINT NOT NULL,
  nodes BIGINT NOT NULL,
  disk_bytes BIGINT,
  min_cuda TEXT,
  outcome TEXT NOT NULL,
  obstacle TEXT,
  wanted_at BIGINT NOT NULL,
  fulfilled_at BIGINT
);
CREATE INDEX refused_asks ON asks (org, at) WHERE outcome = 'refused';

-- control/capacity
CREATE TABLE rooms (
  node TEXT PRIMARY KEY REFERENCES nodes,
  outline TEXT NOT NULL,
  place TEXT NOT NULL,
  evictable BIGINT NOT NULL,
  in_doubt BIGINT NOT NULL,
  room TEXT NOT NULL
);
CREATE INDEX rooms_by_outline ON rooms (outline, place, node);
CREATE INDEX evictable_rooms ON rooms (node) WHERE evictable = 1;
CREATE INDEX doubtful_rooms ON rooms (node) WHERE in_doubt = 1;

-- control/scheduling
CREATE TABLE headrooms (
  id TEXT PRIMARY KEY,
  region TEXT NOT NULL,
  gpu_model TEXT NOT NULL,
  gpus BIGINT NOT NULL
);
