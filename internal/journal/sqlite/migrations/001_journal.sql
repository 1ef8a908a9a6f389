-- +goose Up
CREATE TABLE agents (
    digest TEXT PRIMARY KEY,
    body   BLOB NOT NULL
);

-- A run's row is a summary for lists. Its records are the truth.
CREATE TABLE runs (
    n             INTEGER PRIMARY KEY,
    id            TEXT    NOT NULL UNIQUE,
    format        INTEGER NOT NULL,
    agent         TEXT    NOT NULL,
    name          TEXT    NOT NULL,
    fingerprint   TEXT    NOT NULL,
    tag           TEXT    NOT NULL,
    batch         TEXT    NOT NULL,
    row_key       TEXT    NOT NULL,
    position      INTEGER NOT NULL,
    replaced      INTEGER NOT NULL DEFAULT 0,
    owner         TEXT    NOT NULL,
    epoch         INTEGER NOT NULL,
    seq           INTEGER NOT NULL,
    created       INTEGER NOT NULL,
    updated       INTEGER NOT NULL,
    status        TEXT    NOT NULL,
    cause         TEXT    NOT NULL,
    kind          TEXT    NOT NULL,
    calls         INTEGER NOT NULL DEFAULT 0,
    reused        INTEGER NOT NULL DEFAULT 0,
    input_tokens  INTEGER NOT NULL DEFAULT 0,
    output_tokens INTEGER NOT NULL DEFAULT 0,
    cost          REAL    NOT NULL DEFAULT 0,
    tasks         INTEGER NOT NULL DEFAULT 0,
    open_tasks    INTEGER NOT NULL DEFAULT 0,
    questions     INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX runs_by_status ON runs (status);
CREATE INDEX runs_by_batch ON runs (batch);
CREATE INDEX runs_by_outcome ON runs (batch, status);
CREATE UNIQUE INDEX runs_by_row ON runs (batch, row_key) WHERE batch <> '' AND replaced = 0;

CREATE TABLE records (
    run  INTEGER NOT NULL,
    seq  INTEGER NOT NULL,
    body BLOB    NOT NULL,
    UNIQUE (run, seq)
);

CREATE TABLE inbox (
    n       INTEGER PRIMARY KEY AUTOINCREMENT,
    run     TEXT NOT NULL,
    body    BLOB NOT NULL,
    verdict BLOB
);

CREATE TABLE batches (
    id      TEXT PRIMARY KEY,
    name    TEXT    NOT NULL,
    source  TEXT    NOT NULL,
    total   INTEGER NOT NULL,
    notes   BLOB,
    owner   TEXT    NOT NULL,
    created INTEGER NOT NULL,
    updated INTEGER NOT NULL
);

-- Sums over the runs of each batch that are not running, so that no page scans a batch.
CREATE TABLE tallies (
    batch         TEXT    NOT NULL,
    status        TEXT    NOT NULL,
    kind          TEXT    NOT NULL,
    replaced      INTEGER NOT NULL,
    runs          INTEGER NOT NULL,
    calls         INTEGER NOT NULL,
    reused        INTEGER NOT NULL,
    input_tokens  INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cost          REAL    NOT NULL,
    PRIMARY KEY (batch, status, kind, replaced)
) WITHOUT ROWID;
