-- control/identity

ALTER TABLE organisations ADD COLUMN standing TEXT NOT NULL DEFAULT 'active';
ALTER TABLE organisations ADD COLUMN suspension_reason TEXT;
ALTER TABLE organisations ADD COLUMN support_tier TEXT NOT NULL DEFAULT 'standard';
ALTER TABLE organisations ADD COLUMN may_send_mail BIGINT NOT NULL DEFAULT 0;

CREATE TABLE users (
  id TEXT PRIMARY KEY,
  staff BIGINT NOT NULL,
  email TEXT NOT NULL,
  name TEXT NOT NULL,
  password_hash TEXT,
  oidc_subject TEXT,
  totp TEXT,
  muted TEXT NOT NULL,
  founded_organisation BIGINT NOT NULL,
  created_at BIGINT NOT NULL,
  UNIQUE (staff, email),
  UNIQUE (staff, oidc_subject)
);

CREATE TABLE members (
  id TEXT PRIMARY KEY,
  org TEXT REFERENCES organisations,
  user_id TEXT NOT NULL REFERENCES users,
  access TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  UNIQUE (user_id, org)
);
CREATE INDEX members_by_org ON members (org, id);

ALTER TABLE api_keys ADD COLUMN role TEXT NOT NULL DEFAULT 'admin';
ALTER TABLE api_keys ADD COLUMN user_id TEXT REFERENCES users;
UPDATE api_keys SET role = 'member' WHERE project IS NOT NULL;

CREATE TABLE throttles (
  id TEXT PRIMARY KEY,
  used BIGINT NOT NULL,
  expires_at BIGINT NOT NULL
);

-- control/accounts

CREATE TABLE sessions (
  id TEXT PRIMARY KEY,
  digest TEXT NOT NULL UNIQUE,
  user_id TEXT NOT NULL REFERENCES users,
  org TEXT REFERENCES organisations,
  needs_code BIGINT NOT NULL,
  address TEXT NOT NULL,
  browser TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  expires_at BIGINT NOT NULL
);
CREATE INDEX sessions_by_user ON sessions (user_id);

CREATE TABLE tokens (
  id TEXT PRIMARY KEY,
  payload TEXT NOT NULL,
  expires_at BIGINT NOT NULL
);

CREATE TABLE invitations (
  id TEXT PRIMARY KEY,
  org TEXT REFERENCES organisations,
  email TEXT NOT NULL,
  access TEXT NOT NULL,
  digest TEXT NOT NULL UNIQUE,
  expires_at BIGINT NOT NULL
);
CREATE INDEX invitations_by_org ON invitations (org, id);

-- control/storefront

CREATE TABLE settings (
  name TEXT PRIMARY KEY,
  value TEXT NOT NULL
);

-- control/audit

CREATE TABLE audit_log (
  id TEXT PRIMARY KEY,
  at BIGINT NOT NULL,
  org TEXT,
  actor_kind TEXT NOT NULL,
  actor TEXT NOT NULL,
  actor_name TEXT NOT NULL,
  address TEXT NOT NULL,
  action TEXT NOT NULL,
  summary TEXT NOT NULL,
  request TEXT NOT NULL,
  resource TEXT NOT NULL,
  detail TEXT NOT NULL,
  outcome TEXT NOT NULL,
  request_id TEXT NOT NULL
);
CREATE INDEX audit_log_by_org ON audit_log (org, id);
CREATE INDEX audit_log_by_time ON audit_log (at);

-- control/notifications

CREATE TABLE mail (
  id TEXT PRIMARY KEY,
  recipient TEXT NOT NULL,
  letter TEXT NOT NULL,
  progress TEXT NOT NULL,
  due_at BIGINT,
  created_at BIGINT NOT NULL
);
CREATE INDEX mail_due ON mail (due_at) WHERE due_at IS NOT NULL;

CREATE TABLE webhooks (
  id TEXT PRIMARY KEY,
  org TEXT REFERENCES organisations,
  url TEXT NOT NULL,
  types TEXT NOT NULL,
  sealed_key TEXT NOT NULL,
  created_at BIGINT NOT NULL
);
CREATE INDEX webhooks_by_org ON webhooks (org, id);

CREATE TABLE deliveries (
  id TEXT PRIMARY KEY,
  webhook TEXT NOT NULL,
  owner TEXT NOT NULL,
  notice TEXT NOT NULL,
  progress TEXT NOT NULL,
  due_at BIGINT,
  created_at BIGINT NOT NULL
);
CREATE INDEX deliveries_by_webhook ON deliveries (webhook, id);
CREATE INDEX deliveries_due ON deliveries (due_at) WHERE due_at IS NOT NULL;

-- control/catalog

CREATE TABLE templates (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL,
  description TEXT,
  image TEXT NOT NULL,
  command TEXT NOT NULL,
  env TEXT NOT NULL,
  http_ports TEXT NOT NULL,
  min_cuda TEXT,
  pre_pull BIGINT NOT NULL
);
-- The servers listen on loopback, so only a link that needs a sign-in reaches them.
INSERT INTO templates VALUES
  ('pytorch', 'PyTorch', 'PyTorch with CUDA and cuDNN, to use over SSH or in the browser terminal.',
   'docker.io/pytorch/pytorch:2.8.0-cuda12.8-cudnn9-runtime', '[]', '{}', '[]', '12.8', 0),
  ('jupyter', 'Jupyter', 'JupyterLab with PyTorch. Open port 8888 from the lease''s page.',
   'quay.io/jupyter/pytorch-notebook:cuda12-latest',
   '["start-notebook.py","--ServerApp.ip=127.0.0.1","--ServerApp.allow_remote_access=True","--IdentityProvider.token="]',
   '{}', '[8888]', '12.4', 0),
  ('vllm', 'vLLM', 'An OpenAI-compatible server on port 8000. Change the model in the command.',
   'docker.io/vllm/vllm-openai:v0.11.0', '["--model","Qwen/Qwen3-0.6B","--host","127.0.0.1"]',
   '{}', '[8000]', '12.8', 0);

-- control/leases

CREATE TABLE gpu_use (
  lease TEXT NOT NULL REFERENCES leases,
  at BIGINT NOT NULL,
  gpus TEXT NOT NULL,
  PRIMARY KEY (lease, at)
);
CREATE INDEX gpu_use_by_time ON gpu_use (at);

-- control/tickets

CREATE TABLE support_tiers (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL,
  hours TEXT NOT NULL,
  intake TEXT,
  first_response TEXT,
  restoration TEXT,
  hardware_replacement TEXT
);
-- It promises no times until the operator sets some.
INSERT INTO support_tiers (id, name, hours) VALUES ('standard', 'Standard',
  '{"days":["monday","tuesday","wednesday","thursday","friday"],"from":"09:00","to":"17:00","time_zone":"UTC"}');

CREATE TABLE tickets (
  id TEXT PRIMARY KEY,
  org TEXT NOT NULL REFERENCES organisations,
  project TEXT REFERENCES projects,
  lease TEXT REFERENCES leases,
  subject TEXT NOT NULL,
  kind TEXT NOT NULL,
  state TEXT NOT NULL,
  tier TEXT NOT NULL,
  clocks TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  updated_at BIGINT NOT NULL
);
CREATE INDEX tickets_by_org ON tickets (org, id);

CREATE TABLE ticket_messages (
  ticket TEXT NOT NULL REFERENCES tickets,
  number BIGINT NOT NULL,
  message TEXT NOT NULL,
  PRIMARY KEY (ticket, number)
);

CREATE TABLE ticket_time (
  ticket TEXT NOT NULL REFERENCES tickets,
  author TEXT NOT NULL,
  minutes BIGINT NOT NULL,
  at BIGINT NOT NULL
);
CREATE INDEX ticket_time_by_ticket ON ticket_time (ticket);
