-- +goose Up
-- Why a run has stopped, as JSON. It is empty in a row of format 1, which has only the sentence in cause.
ALTER TABLE runs ADD COLUMN stop TEXT NOT NULL DEFAULT '';
UPDATE runs SET stop = '{"kind":"queued"}', cause = '' WHERE status = 'running' AND starts_with(owner, '@');
UPDATE runs SET stop = json_build_object('kind', CASE halt WHEN 'setup' THEN 'setup' ELSE 'provider' END, 'fault', halt)::text
    WHERE status = 'paused' AND halted = seq AND halt NOT IN ('', 'budget', 'other');
ALTER TABLE runs DROP COLUMN halt, DROP COLUMN halted;
