-- control/identity
ALTER TABLE api_keys ADD COLUMN token_limits TEXT NOT NULL DEFAULT '{}';

-- control/metering
CREATE TABLE token_use (
  id TEXT PRIMARY KEY,
  org TEXT NOT NULL REFERENCES organisations,
  project TEXT NOT NULL,
  "key" TEXT NOT NULL,
  model_id TEXT NOT NULL,
  model TEXT NOT NULL,
  tier TEXT NOT NULL,
  prices TEXT NOT NULL,
  list_prices TEXT NOT NULL,
  began_at BIGINT NOT NULL,
  ended_at BIGINT NOT NULL,
  counts TEXT NOT NULL,
  charged BIGINT NOT NULL
);
CREATE INDEX token_use_by_org ON token_use (org, began_at);
CREATE INDEX token_use_by_model ON token_use (model_id, began_at);
CREATE INDEX uncharged_token_use ON token_use (org) WHERE charged = 0;

CREATE TABLE allowances (
  gateway TEXT NOT NULL,
  org TEXT NOT NULL REFERENCES organisations,
  project TEXT NOT NULL,
  amount TEXT NOT NULL,
  expires_at BIGINT NOT NULL,
  PRIMARY KEY (org, project, gateway)
);

-- control/inference
CREATE TABLE spools (
  gateway TEXT PRIMARY KEY,
  posted BIGINT NOT NULL
);

CREATE TABLE inference_house (
  org TEXT PRIMARY KEY REFERENCES organisations
);

CREATE TABLE models (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL,
  org TEXT REFERENCES organisations,
  project TEXT,
  spec TEXT NOT NULL,
  sealed TEXT NOT NULL,
  failures BIGINT NOT NULL,
  retry_at BIGINT,
  costed_at BIGINT NOT NULL
);
CREATE UNIQUE INDEX models_by_name ON models (name, COALESCE(org, ''));

CREATE TABLE replicas (
  lease TEXT PRIMARY KEY REFERENCES leases,
  model TEXT NOT NULL REFERENCES models,
  revision BIGINT NOT NULL,
  version TEXT NOT NULL,
  interruptible BIGINT NOT NULL,
  state TEXT NOT NULL,
  since BIGINT NOT NULL
);
CREATE INDEX replicas_by_model ON replicas (model);

CREATE TABLE model_hours (
  id TEXT PRIMARY KEY,
  model TEXT NOT NULL REFERENCES models,
  hour BIGINT NOT NULL,
  activity TEXT NOT NULL
);
CREATE INDEX model_hours_by_model ON model_hours (model, hour);

CREATE TABLE files (
  id TEXT PRIMARY KEY,
  org TEXT NOT NULL REFERENCES organisations,
  project TEXT NOT NULL,
  name TEXT NOT NULL,
  purpose TEXT NOT NULL,
  bytes BIGINT NOT NULL,
  parts BIGINT NOT NULL,
  sha256 TEXT,
  created_at BIGINT NOT NULL,
  expires_at BIGINT NOT NULL
);
CREATE INDEX files_by_org ON files (org, id);
CREATE INDEX files_by_expiry ON files (expires_at);

CREATE TABLE file_parts (
  file TEXT NOT NULL REFERENCES files,
  number BIGINT NOT NULL,
  sealed TEXT NOT NULL,
  PRIMARY KEY (file, number)
);

CREATE TABLE batches (
  id TEXT PRIMARY KEY,
  org TEXT NOT NULL REFERENCES organisations,
  project TEXT NOT NULL,
  "key" TEXT NOT NULL,
  live BIGINT NOT NULL,
  input TEXT NOT NULL,
  output_life TEXT NOT NULL,
  shown TEXT NOT NULL,
  manifest TEXT NOT NULL,
  result_bytes BIGINT NOT NULL
);
CREATE INDEX batches_by_org ON batches (org, id);
CREATE INDEX live_batches ON batches (id) WHERE live = 1;

CREATE TABLE batch_results (
  batch TEXT NOT NULL REFERENCES batches,
  line BIGINT NOT NULL,
  succeeded BIGINT NOT NULL,
  bytes BIGINT NOT NULL,
  sealed TEXT NOT NULL,
  PRIMARY KEY (batch, line)
);
