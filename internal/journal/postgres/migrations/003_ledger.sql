-- +goose Up
ALTER TABLE runs ADD COLUMN lost BIGINT NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN cache_read BIGINT NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN cache_write BIGINT NOT NULL DEFAULT 0;
ALTER TABLE tallies ADD COLUMN lost BIGINT NOT NULL DEFAULT 0;
ALTER TABLE tallies ADD COLUMN cache_read BIGINT NOT NULL DEFAULT 0;
ALTER TABLE tallies ADD COLUMN cache_write BIGINT NOT NULL DEFAULT 0;
-- The earlier runs of a row, which come back when their agent does.
CREATE INDEX runs_replaced ON runs (batch, fingerprint) WHERE replaced = 1;
