-- control/catalog

ALTER TABLE offers ADD COLUMN billed_by TEXT NOT NULL DEFAULT 'second';
ALTER TABLE offers ADD COLUMN lends_idle_time BIGINT NOT NULL DEFAULT 0;

-- control/fleet

CREATE TABLE gpu_readings (
  node TEXT PRIMARY KEY REFERENCES nodes,
  at BIGINT NOT NULL,
  cards TEXT NOT NULL
);

CREATE TABLE gpu_attribution (
  id TEXT PRIMARY KEY,
  node TEXT NOT NULL REFERENCES nodes,
  began_at BIGINT NOT NULL,
  cards TEXT NOT NULL
);
CREATE INDEX gpu_attribution_by_node ON gpu_attribution (node, began_at);
CREATE INDEX gpu_attribution_by_time ON gpu_attribution (began_at);

-- control/leases

ALTER TABLE leases ADD COLUMN incident TEXT;
ALTER TABLE claims ADD COLUMN isolation TEXT NOT NULL DEFAULT 'dedicated';
ALTER TABLE claims ADD COLUMN first_eighth BIGINT;
