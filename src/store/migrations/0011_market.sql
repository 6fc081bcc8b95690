-- control/fleet
ALTER TABLE nodes ADD COLUMN supplier TEXT REFERENCES organisations;
ALTER TABLE nodes ADD COLUMN relayed BIGINT NOT NULL DEFAULT 0;
ALTER TABLE nodes ADD COLUMN reachable_since BIGINT;
ALTER TABLE nodes ADD COLUMN reliability BIGINT NOT NULL DEFAULT 902500;
ALTER TABLE nodes ADD COLUMN rate_at BIGINT NOT NULL DEFAULT 0;
CREATE INDEX nodes_to_rate ON nodes (rate_at) WHERE removed = 0;
CREATE INDEX own_nodes ON nodes (region, reliability) WHERE supplier IS NULL AND removed = 0;
CREATE INDEX absent_suppliers ON nodes (last_seen_at)
  WHERE supplier IS NOT NULL AND removed = 0 AND (online = 0 OR reachable_since IS NULL);

CREATE TABLE node_starts (
  node TEXT NOT NULL REFERENCES nodes,
  day BIGINT NOT NULL,
  org TEXT NOT NULL,
  outcome TEXT NOT NULL,
  PRIMARY KEY (node, day, org, outcome)
);

-- control/market, which alone writes them. Their records are in control/catalog, for others to read.
CREATE TABLE suppliers (
  org TEXT PRIMARY KEY REFERENCES organisations,
  name TEXT NOT NULL,
  state TEXT NOT NULL,
  reason TEXT,
  take_rate TEXT,
  payee TEXT NOT NULL,
  created_at BIGINT NOT NULL
);

CREATE TABLE listings (
  id TEXT PRIMARY KEY,
  org TEXT NOT NULL REFERENCES organisations,
  node TEXT NOT NULL UNIQUE REFERENCES nodes,
  name TEXT NOT NULL,
  host TEXT NOT NULL,
  supplier TEXT NOT NULL,
  claimed TEXT NOT NULL,
  verification TEXT NOT NULL,
  attempts BIGINT NOT NULL,
  cards TEXT NOT NULL,
  terms TEXT,
  cost TEXT
);
CREATE INDEX listings_by_org ON listings (org, id);

CREATE TABLE partners (
  org TEXT PRIMARY KEY REFERENCES organisations,
  name TEXT NOT NULL,
  offer TEXT NOT NULL,
  region TEXT NOT NULL,
  floor TEXT NOT NULL,
  on_sale BIGINT NOT NULL
);

-- control/contracts
CREATE TABLE acquisition_spend (
  month TEXT PRIMARY KEY,
  amount TEXT NOT NULL
);

-- control/leases
ALTER TABLE asks ADD COLUMN week BIGINT NOT NULL DEFAULT 0;
ALTER TABLE asks ADD COLUMN model TEXT NOT NULL DEFAULT '';
ALTER TABLE asks ADD COLUMN region TEXT NOT NULL DEFAULT '';
ALTER TABLE asks ADD COLUMN price_micros BIGINT;
ALTER TABLE asks ADD COLUMN wait_s BIGINT;
CREATE INDEX asks_by_week ON asks (week, model, region, wait_s, price_micros, eighths, nodes);

-- control/lifecycle
CREATE TABLE relistings (
  id TEXT PRIMARY KEY,
  lease TEXT NOT NULL UNIQUE REFERENCES leases,
  price_per_gpu_hour TEXT NOT NULL,
  "from" BIGINT NOT NULL,
  ends_at BIGINT NOT NULL
);

-- control/capacity
ALTER TABLE gpu_spans ADD COLUMN supplied BIGINT NOT NULL DEFAULT 0;
CREATE INDEX open_spans ON gpu_spans (gpu_model, region, gpu_use, supplied, began_at, eighths)
  WHERE ended_at = 9223372036854775807;

-- In eighth-milliseconds, of the spans that have ended.
CREATE TABLE supply_weeks (
  week BIGINT NOT NULL,
  model TEXT NOT NULL,
  region TEXT NOT NULL,
  node TEXT NOT NULL,
  offered BIGINT NOT NULL,
  sold BIGINT NOT NULL,
  own BIGINT NOT NULL,
  own_sold BIGINT NOT NULL,
  PRIMARY KEY (week, model, region, node)
);

-- Each order of a search has an index that holds all that it can be narrowed by.
CREATE TABLE shelf (
  id TEXT PRIMARY KEY,
  owner TEXT NOT NULL,
  offer TEXT NOT NULL,
  aisle BIGINT NOT NULL,
  rank BIGINT NOT NULL,
  price BIGINT NOT NULL,
  doubt BIGINT NOT NULL,
  room BIGINT NOT NULL,
  memory_gib BIGINT NOT NULL,
  cuda BIGINT NOT NULL,
  rocm BIGINT NOT NULL,
  tier BIGINT NOT NULL,
  isolation BIGINT NOT NULL,
  host BIGINT NOT NULL,
  region_key BIGINT NOT NULL,
  model_key BIGINT NOT NULL,
  gpu_model TEXT NOT NULL,
  body TEXT NOT NULL
);
CREATE INDEX shelf_by_owner ON shelf (owner);
CREATE INDEX shelf_by_offer ON shelf (offer);
CREATE INDEX shelf_by_model ON shelf (gpu_model, aisle, price);
CREATE INDEX shelf_by_size ON shelf (gpu_model, memory_gib);
CREATE INDEX shelf_by_rank ON shelf (aisle, rank, id, price, doubt, room, memory_gib, cuda, rocm, tier, isolation, host, region_key, model_key);
CREATE INDEX shelf_by_price ON shelf (aisle, price, id, doubt, room, memory_gib, cuda, rocm, tier, isolation, host, region_key, model_key);
CREATE INDEX shelf_by_doubt ON shelf (aisle, doubt, id, price, room, memory_gib, cuda, rocm, tier, isolation, host, region_key, model_key);

-- control/metering
CREATE TABLE earnings (
  id TEXT PRIMARY KEY,
  org TEXT NOT NULL REFERENCES organisations,
  lease TEXT NOT NULL,
  is_own BIGINT NOT NULL,
  earned_at BIGINT NOT NULL,
  micros BIGINT NOT NULL,
  body TEXT NOT NULL,
  payout TEXT
);
CREATE INDEX earnings_by_org ON earnings (org, id);
CREATE INDEX earnings_by_lease ON earnings (lease);
CREATE INDEX earnings_by_payout ON earnings (payout, id) WHERE payout IS NOT NULL;
CREATE INDEX unpaid_earnings ON earnings (org, earned_at, micros) WHERE payout IS NULL;

-- Money is in millionths here, since these rows are only ever added up.
CREATE TABLE trade_weeks (
  org TEXT NOT NULL,
  week BIGINT NOT NULL,
  model TEXT NOT NULL,
  region TEXT NOT NULL,
  supplier TEXT NOT NULL,
  eighth_seconds BIGINT NOT NULL,
  gross BIGINT NOT NULL,
  earned BIGINT NOT NULL,
  PRIMARY KEY (org, week, model, region, supplier)
);
CREATE INDEX trade_by_customer ON trade_weeks (org, week, gross, model, region);
CREATE INDEX trade_by_week ON trade_weeks (week, model, region, supplier, eighth_seconds, gross, earned);
CREATE INDEX trade_by_supplier ON trade_weeks (supplier, week, earned, model, region) WHERE supplier <> '';
CREATE INDEX token_trade ON trade_weeks (org, model, week) WHERE region = '';

CREATE TABLE first_hours (
  org TEXT PRIMARY KEY,
  eighth_seconds BIGINT NOT NULL,
  model TEXT NOT NULL,
  region TEXT NOT NULL,
  at BIGINT NOT NULL
);

-- control/billing
INSERT INTO counters VALUES ('payout', 0);

CREATE TABLE payout_runs (
  id TEXT PRIMARY KEY,
  at BIGINT NOT NULL,
  payouts BIGINT NOT NULL,
  total TEXT NOT NULL
);

CREATE TABLE payouts (
  id TEXT PRIMARY KEY,
  org TEXT NOT NULL REFERENCES organisations,
  run TEXT NOT NULL REFERENCES payout_runs,
  number BIGINT NOT NULL UNIQUE,
  total TEXT NOT NULL,
  body TEXT NOT NULL,
  signature TEXT NOT NULL
);
CREATE INDEX payouts_by_org ON payouts (org, number);
CREATE INDEX payouts_by_run ON payouts (run);

-- control/inference
CREATE TABLE model_weeks (
  id TEXT PRIMARY KEY,
  model TEXT NOT NULL,
  week BIGINT NOT NULL,
  first_token TEXT NOT NULL
);

-- control/market
CREATE TABLE probes (
  node TEXT PRIMARY KEY REFERENCES nodes,
  due_at BIGINT NOT NULL,
  answered_at BIGINT,
  misses BIGINT NOT NULL,
  latency_ms BIGINT
);
CREATE INDEX probes_due ON probes (due_at);

CREATE TABLE sources (
  org TEXT PRIMARY KEY REFERENCES organisations,
  name TEXT NOT NULL,
  url TEXT NOT NULL,
  sealed_key TEXT NOT NULL,
  authority TEXT,
  public_key TEXT NOT NULL,
  node TEXT NOT NULL REFERENCES nodes,
  markup TEXT NOT NULL,
  on_sale BIGINT NOT NULL,
  capacity TEXT,
  heard_at BIGINT,
  failure TEXT,
  last_invoice TEXT,
  invoices BIGINT NOT NULL,
  recorded TEXT NOT NULL,
  invoiced TEXT NOT NULL,
  differences TEXT NOT NULL
);

CREATE TABLE trades (
  lease TEXT PRIMARY KEY REFERENCES leases,
  source TEXT NOT NULL REFERENCES sources,
  price_per_gpu_hour TEXT NOT NULL,
  eighths BIGINT NOT NULL,
  seconds BIGINT NOT NULL,
  invoiced TEXT NOT NULL,
  run BIGINT NOT NULL,
  covered_until BIGINT,
  output_offset BIGINT NOT NULL,
  warned BIGINT NOT NULL,
  ended BIGINT NOT NULL,
  agrees BIGINT NOT NULL
);
CREATE INDEX open_trades ON trades (source) WHERE ended = 0;
CREATE INDEX disputed_trades ON trades (source) WHERE agrees = 0;
