-- control/ledger
ALTER TABLE ledger_transfers ADD COLUMN cause TEXT NOT NULL DEFAULT 'usage';
UPDATE ledger_transfers SET cause = 'credit' WHERE 'funding' IN (debit, credit);
UPDATE ledger_transfers SET cause = 'invoice' WHERE 'rounding' IN (debit, credit);

-- control/catalog
CREATE TABLE offer_prices (
  version BIGINT NOT NULL,
  offer TEXT NOT NULL,
  effective_at BIGINT NOT NULL,
  prices TEXT NOT NULL,
  PRIMARY KEY (offer, version)
);
INSERT INTO offer_prices
  SELECT 1, id, 0, '{"price_per_gpu_hour":"' || price_per_gpu_hour || '"}' FROM offers;

-- SQLite 3.34 cannot drop a column.
CREATE TABLE offers_without_prices (
  id TEXT PRIMARY KEY,
  product TEXT NOT NULL,
  isolation TEXT NOT NULL,
  gpu_model TEXT NOT NULL,
  disk_gib_per_gpu BIGINT,
  on_sale BIGINT NOT NULL,
  billed_by TEXT NOT NULL,
  lends_idle_time BIGINT NOT NULL,
  lot BIGINT NOT NULL,
  terms_only BIGINT NOT NULL,
  early_end TEXT NOT NULL,
  private_to TEXT REFERENCES organisations,
  pilot TEXT
);
INSERT INTO offers_without_prices
  SELECT id, product, isolation, gpu_model, disk_gib_per_gpu, on_sale, billed_by, lends_idle_time,
         1, 0, '100', NULL, NULL FROM offers;
DROP TABLE offers;
ALTER TABLE offers_without_prices RENAME TO offers;

-- control/contracts
CREATE TABLE billing_accounts (
  org TEXT PRIMARY KEY REFERENCES organisations,
  details TEXT NOT NULL,
  contract TEXT NOT NULL,
  alerts TEXT NOT NULL,
  overdue BIGINT NOT NULL,
  reminded_of_invoice BIGINT NOT NULL,
  warned BIGINT NOT NULL
);

CREATE TABLE seller (
  id BIGINT PRIMARY KEY,
  body TEXT NOT NULL
);

CREATE TABLE tax_rates (
  jurisdiction TEXT PRIMARY KEY,
  name TEXT NOT NULL,
  rate TEXT NOT NULL,
  reverse_charge BIGINT NOT NULL
);

CREATE TABLE costs (
  name TEXT PRIMARY KEY,
  category TEXT NOT NULL,
  amount TEXT NOT NULL,
  life_months BIGINT,
  residual TEXT
);

-- control/fleet
ALTER TABLE nodes ADD COLUMN region TEXT NOT NULL DEFAULT 'default';

CREATE TABLE inventory (
  name TEXT PRIMARY KEY,
  region TEXT NOT NULL,
  gpu_model TEXT NOT NULL,
  gpus BIGINT NOT NULL,
  delivered_at BIGINT NOT NULL,
  purchase_price TEXT,
  life_months BIGINT NOT NULL
);

-- control/leases
ALTER TABLE leases ADD COLUMN rental TEXT;
ALTER TABLE leases ADD COLUMN exporting TEXT;
CREATE INDEX live_rentals ON leases (org) WHERE ended_at IS NULL AND rental IS NOT NULL;

-- control/metering
ALTER TABLE meters ADD COLUMN project TEXT;
ALTER TABLE meters ADD COLUMN offer TEXT NOT NULL DEFAULT '';
ALTER TABLE meters ADD COLUMN other_per_hour TEXT NOT NULL DEFAULT '0';
UPDATE meters SET project = (SELECT project FROM leases WHERE leases.id = meters.lease);

CREATE TABLE charges (
  event TEXT NOT NULL,
  org TEXT NOT NULL,
  source TEXT,
  item TEXT NOT NULL,
  project TEXT NOT NULL,
  lease TEXT,
  offer TEXT,
  description TEXT,
  term TEXT,
  eighths BIGINT NOT NULL,
  price TEXT NOT NULL,
  list_price TEXT NOT NULL,
  quantity BIGINT NOT NULL,
  included BIGINT NOT NULL,
  began_at BIGINT NOT NULL,
  ended_at BIGINT NOT NULL
);
CREATE INDEX charges_by_org ON charges (org, began_at);
CREATE UNIQUE INDEX charges_by_source ON charges (org, source) WHERE source IS NOT NULL;
INSERT INTO charges
  SELECT event, slices.org, NULL, 'gpu', project, lease, NULL, NULL, 'on_demand', eighths, price, price,
         eighths * ((slices.ended_at - began_at) / 1000), 0, began_at, slices.ended_at
  FROM slices JOIN leases ON leases.id = lease
  JOIN (SELECT lease AS metered, MIN(price_per_gpu_hour) AS price FROM meters GROUP BY lease) AS prices
    ON metered = lease;
DROP TABLE slices;

CREATE TABLE tallies (
  org TEXT NOT NULL REFERENCES organisations,
  name TEXT NOT NULL,
  total TEXT NOT NULL,
  PRIMARY KEY (org, name)
);

CREATE TABLE budgets (
  project TEXT PRIMARY KEY REFERENCES projects,
  amount TEXT,
  warn_only BIGINT NOT NULL,
  warned TEXT NOT NULL
);

-- control/capacity
CREATE TABLE gpu_spans (
  id TEXT PRIMARY KEY,
  node TEXT NOT NULL REFERENCES nodes,
  gpu TEXT NOT NULL,
  region TEXT NOT NULL,
  gpu_model TEXT NOT NULL,
  gpu_use TEXT NOT NULL,
  eighths BIGINT NOT NULL,
  org TEXT,
  project TEXT,
  lease TEXT,
  began_at BIGINT NOT NULL,
  ended_at BIGINT NOT NULL
);
CREATE INDEX gpu_spans_by_node ON gpu_spans (node, ended_at);
CREATE INDEX gpu_spans_by_org ON gpu_spans (org, ended_at) WHERE org IS NOT NULL;

-- control/billing
ALTER TABLE invoices ADD COLUMN period TEXT;
ALTER TABLE invoices ADD COLUMN customer TEXT NOT NULL DEFAULT '';
ALTER TABLE invoices ADD COLUMN total TEXT NOT NULL DEFAULT '0';
ALTER TABLE invoices ADD COLUMN issued_at BIGINT NOT NULL DEFAULT 0;
ALTER TABLE invoices ADD COLUMN due_at BIGINT NOT NULL DEFAULT 0;
CREATE UNIQUE INDEX invoices_by_period ON invoices (period, org) WHERE period IS NOT NULL;
INSERT INTO counters VALUES ('credit_note', 0), ('close', 0), ('stripe', 0);

CREATE TABLE closes (
  period TEXT PRIMARY KEY,
  closed_at BIGINT NOT NULL,
  invoices BIGINT NOT NULL,
  total TEXT NOT NULL
);

CREATE TABLE promotions (
  id TEXT PRIMARY KEY,
  org TEXT NOT NULL REFERENCES organisations,
  amount TEXT NOT NULL,
  remaining TEXT NOT NULL,
  note TEXT,
  expires_at BIGINT NOT NULL,
  spent BIGINT NOT NULL
);
CREATE INDEX promotions_by_org ON promotions (org, id);
CREATE INDEX promotions_by_expiry ON promotions (expires_at) WHERE spent = 0;

CREATE TABLE credit_notes (
  id TEXT PRIMARY KEY,
  number BIGINT NOT NULL UNIQUE,
  org TEXT NOT NULL REFERENCES organisations,
  invoice TEXT NOT NULL REFERENCES invoices,
  invoice_number BIGINT NOT NULL,
  customer TEXT NOT NULL,
  issued_at BIGINT NOT NULL,
  reason TEXT NOT NULL,
  currency TEXT NOT NULL,
  subtotal TEXT NOT NULL,
  taxes TEXT NOT NULL,
  total TEXT NOT NULL
);
CREATE INDEX credit_notes_by_org ON credit_notes (org, id);
CREATE INDEX credit_notes_by_invoice ON credit_notes (invoice);

CREATE TABLE disputes (
  invoice TEXT PRIMARY KEY REFERENCES invoices,
  ticket TEXT NOT NULL REFERENCES tickets,
  opened_at BIGINT NOT NULL,
  closed_at BIGINT,
  withheld TEXT NOT NULL
);

-- control/payments
CREATE TABLE payments (
  id TEXT PRIMARY KEY,
  org TEXT NOT NULL REFERENCES organisations,
  method TEXT NOT NULL,
  state TEXT NOT NULL,
  amount TEXT NOT NULL,
  refunded TEXT NOT NULL,
  disputed TEXT NOT NULL,
  posted TEXT NOT NULL,
  reference TEXT,
  request_key TEXT,
  checkout TEXT,
  checkout_url TEXT,
  created_at BIGINT NOT NULL,
  paid_at BIGINT
);
CREATE INDEX payments_by_org ON payments (org, id);
CREATE INDEX payments_by_reference ON payments (reference);

CREATE TABLE stripe_reversals (
  id TEXT PRIMARY KEY,
  intent TEXT NOT NULL,
  kind TEXT NOT NULL,
  amount BIGINT NOT NULL,
  stage BIGINT NOT NULL,
  stands BIGINT NOT NULL
);
CREATE INDEX stripe_reversals_by_intent ON stripe_reversals (intent);

-- control/bookkeeping
CREATE TABLE reconciliations (
  date TEXT PRIMARY KEY,
  flagged BIGINT NOT NULL,
  is_whole BIGINT NOT NULL,
  body TEXT NOT NULL
);
