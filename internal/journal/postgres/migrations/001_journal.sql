-- +goose Up
CREATE TABLE agents (
    digest TEXT PRIMARY KEY,
    body   BYTEA NOT NULL
);

-- A run's row is a summary for lists. Its records are the truth. Each turn rewrites the row, and
-- the room that is left in its page spares the indexes that.
CREATE TABLE runs (
    n             BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id            TEXT COLLATE "C" NOT NULL UNIQUE,
    format        BIGINT NOT NULL,
    agent         TEXT   NOT NULL,
    name          TEXT   NOT NULL,
    fingerprint   TEXT   NOT NULL,
    tag           TEXT   NOT NULL,
    batch         TEXT COLLATE "C" NOT NULL,
    row_key       TEXT COLLATE "C" NOT NULL,
    position      BIGINT NOT NULL,
    replaced      BIGINT NOT NULL DEFAULT 0,
    owner         TEXT   NOT NULL,
    epoch         BIGINT NOT NULL,
    seq           BIGINT NOT NULL,
    created       BIGINT NOT NULL,
    updated       BIGINT NOT NULL,
    status        TEXT COLLATE "C" NOT NULL,
    cause         TEXT   NOT NULL,
    kind          TEXT   NOT NULL,
    calls         BIGINT NOT NULL DEFAULT 0,
    reused        BIGINT NOT NULL DEFAULT 0,
    input_tokens  BIGINT NOT NULL DEFAULT 0,
    output_tokens BIGINT NOT NULL DEFAULT 0,
    cost          DOUBLE PRECISION NOT NULL DEFAULT 0,
    tasks         BIGINT NOT NULL DEFAULT 0,
    open_tasks    BIGINT NOT NULL DEFAULT 0,
    questions     BIGINT NOT NULL DEFAULT 0,
    -- The last thing that a worker had to tell whoever follows the run, and the run's seq at that time.
    notice        TEXT   NOT NULL DEFAULT '',
    noticed       BIGINT NOT NULL DEFAULT 0,
    -- The kind of fault that a worker paused the run for, and the run's seq at that time.
    halt          TEXT   NOT NULL DEFAULT '',
    halted        BIGINT NOT NULL DEFAULT 0
) WITH (fillfactor = 70);
CREATE INDEX runs_by_status ON runs (status, n);
CREATE INDEX runs_by_batch ON runs (batch, n);
CREATE INDEX runs_by_outcome ON runs (batch, status, n);
CREATE UNIQUE INDEX runs_by_row ON runs (row_key, batch) WHERE batch <> '' AND replaced = 0;

CREATE TABLE records (
    run  BIGINT NOT NULL,
    seq  BIGINT NOT NULL,
    body BYTEA  NOT NULL,
    PRIMARY KEY (run, seq)
);

CREATE TABLE inbox (
    n       BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    run     TEXT COLLATE "C" NOT NULL,
    body    BYTEA NOT NULL,
    verdict BYTEA
);

CREATE TABLE batches (
    id      TEXT COLLATE "C" PRIMARY KEY,
    name    TEXT   NOT NULL,
    source  TEXT   NOT NULL,
    total   BIGINT NOT NULL,
    notes   BYTEA,
    owner   TEXT   NOT NULL,
    created BIGINT NOT NULL,
    updated BIGINT NOT NULL
);

-- Sums over the runs of each batch that are not running, so that no page scans a batch.
CREATE TABLE tallies (
    batch         TEXT COLLATE "C" NOT NULL,
    status        TEXT COLLATE "C" NOT NULL,
    kind          TEXT   NOT NULL,
    replaced      BIGINT NOT NULL,
    runs          BIGINT NOT NULL,
    calls         BIGINT NOT NULL,
    reused        BIGINT NOT NULL,
    input_tokens  BIGINT NOT NULL,
    output_tokens BIGINT NOT NULL,
    cost          DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (batch, status, kind, replaced)
) WITH (fillfactor = 50);

-- Workers change the same few tallies in any order. Taking turns costs less than the second that
-- the server waits before it breaks a deadlock.
-- +goose StatementBegin
CREATE FUNCTION take_turns() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(TG_RELID::bigint);
    RETURN NEW;
END $$;
-- +goose StatementEnd
CREATE TRIGGER take_turns BEFORE INSERT ON tallies FOR EACH ROW EXECUTE FUNCTION take_turns();

-- One lease for each process that owns anything.
CREATE TABLE leases (
    mark    TEXT PRIMARY KEY,
    renewed TIMESTAMPTZ NOT NULL,
    worker  BOOLEAN     NOT NULL,
    backend INTEGER     NOT NULL -- the pid of the connection that renewed it
);

-- When the server came back from its last crash or failover, either of which empties an unlogged table.
CREATE UNLOGGED TABLE recovery (
    one   BOOLEAN PRIMARY KEY DEFAULT true,
    ended TIMESTAMPTZ NOT NULL
);
INSERT INTO recovery (ended) VALUES ('-infinity');

-- The last transaction of each process, which tells it whether one that was cut off has committed.
CREATE TABLE receipts (
    mark    TEXT PRIMARY KEY,
    serial  BIGINT      NOT NULL,
    written TIMESTAMPTZ NOT NULL
);

-- Small states that processes change in turn: rate limits, and what a batch may spend.
CREATE TABLE shared (
    key   TEXT COLLATE "C" PRIMARY KEY,
    state BYTEA
);
