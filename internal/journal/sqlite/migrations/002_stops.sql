-- +goose Up
-- Why a run has stopped, as JSON. It is empty in a row of format 1, which has only the sentence in cause.
ALTER TABLE runs ADD COLUMN stop TEXT NOT NULL DEFAULT '';
