-- control/catalog
ALTER TABLE offers ADD COLUMN one_tenant_per_host BIGINT NOT NULL DEFAULT 0;

CREATE TABLE images (
  id TEXT PRIMARY KEY,
  org TEXT REFERENCES organisations,
  name TEXT NOT NULL,
  family TEXT NOT NULL,
  description TEXT NOT NULL,
  "user" TEXT NOT NULL,
  firmware TEXT NOT NULL,
  state TEXT NOT NULL,
  failure TEXT,
  source TEXT NOT NULL,
  checksum TEXT,
  checksum_source TEXT,
  disk_bytes BIGINT NOT NULL,
  stored_bytes BIGINT NOT NULL,
  created_at BIGINT NOT NULL,
  fetched_at BIGINT,
  deprecated_at BIGINT
);
CREATE INDEX images_by_org ON images (org);

-- A URL may hold a password or a signature, so it is sealed, and kept only until it is fetched.
CREATE TABLE image_sources (
  image TEXT PRIMARY KEY,
  sealed TEXT NOT NULL
);

-- control/metal
CREATE TABLE metal_nodes (
  id TEXT PRIMARY KEY REFERENCES nodes,
  settings TEXT NOT NULL,
  sealed_password TEXT NOT NULL,
  sealed_next_password TEXT,
  use TEXT NOT NULL,
  host TEXT,
  retries BIGINT NOT NULL,
  accepts_hardware BIGINT NOT NULL,
  course TEXT NOT NULL
);

CREATE TABLE metal_inventories (
  id TEXT PRIMARY KEY REFERENCES nodes,
  reading TEXT NOT NULL
);

CREATE TABLE metal_baselines (
  model TEXT PRIMARY KEY,
  firmware TEXT NOT NULL,
  bios TEXT NOT NULL
);

CREATE TABLE installer_jobs (
  id TEXT PRIMARY KEY REFERENCES nodes,
  token TEXT NOT NULL UNIQUE,
  mac TEXT NOT NULL,
  image TEXT,
  sealed TEXT NOT NULL,
  called BIGINT NOT NULL,
  heard_at BIGINT NOT NULL,
  progress TEXT,
  result TEXT
);
