-- control/clusters
CREATE TABLE clusters (
  id TEXT PRIMARY KEY,
  org TEXT NOT NULL REFERENCES organisations,
  project TEXT NOT NULL REFERENCES projects,
  name TEXT NOT NULL,
  state TEXT NOT NULL,
  version TEXT NOT NULL,
  upgrading_to TEXT,
  port BIGINT NOT NULL UNIQUE,
  network TEXT NOT NULL,
  security_group TEXT NOT NULL,
  sealed TEXT NOT NULL,
  pools TEXT NOT NULL,
  workers TEXT NOT NULL,
  backups TEXT NOT NULL,
  backup_pending BIGINT NOT NULL,
  restore_from TEXT,
  epoch BIGINT NOT NULL,
  failure TEXT,
  created_at BIGINT NOT NULL
);
CREATE INDEX clusters_by_org ON clusters (org);
