-- control/servers

CREATE TABLE servers (
  id TEXT PRIMARY KEY,
  run TEXT NOT NULL,
  name TEXT NOT NULL,
  version TEXT NOT NULL,
  peer_address TEXT NOT NULL,
  images_folder TEXT NOT NULL,
  started_at BIGINT NOT NULL,
  seen_at BIGINT NOT NULL
);

CREATE TABLE duties (
  id TEXT PRIMARY KEY,
  server TEXT NOT NULL,
  run TEXT NOT NULL
);

CREATE TABLE backups (
  at BIGINT PRIMARY KEY
);

-- control/capacity

ALTER TABLE rooms ADD COLUMN likeness TEXT NOT NULL DEFAULT '';
UPDATE rooms SET likeness = node WHERE node IN (SELECT id FROM nodes WHERE removed = 0);
CREATE INDEX rooms_by_likeness ON rooms (likeness, node);

-- control/metering

CREATE TABLE solvency (
  org TEXT PRIMARY KEY REFERENCES organisations,
  found_at BIGINT NOT NULL
);

-- control/fleet

CREATE TABLE report_digests (
  node TEXT PRIMARY KEY REFERENCES nodes,
  digest TEXT NOT NULL
);

-- control/identity

CREATE INDEX ssh_keys_by_lease ON ssh_keys (org, lease);

-- So that orders, look-ups by name, token counts and scrapes do not slow down with history.

CREATE INDEX leases_by_name ON leases (org, name, id);
CREATE INDEX live_leases_by_project ON leases (project, id) WHERE ended_at IS NULL;
CREATE INDEX failed_leases ON leases (id) WHERE state = 'failed';
CREATE INDEX live_volumes ON volumes (org, name) WHERE state NOT IN ('wiped', 'lost');
CREATE INDEX failed_volumes ON volumes (id) WHERE state = 'failed';
CREATE INDEX invoices_by_time ON invoices (issued_at);
CREATE INDEX mail_by_time ON mail (created_at);
CREATE INDEX asks_by_time ON asks (at, outcome, obstacle, wanted_at, fulfilled_at);
DROP INDEX uncharged_token_use;
CREATE INDEX uncharged_token_use ON token_use (org, began_at) WHERE charged = 0;
