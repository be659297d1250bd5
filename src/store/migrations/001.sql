-- Times are UTC in ISO 8601 with milliseconds. Rows are ordered by rowid.
-- The reviewer's tables name a review by text, not by foreign key: it may be a ticket of this
-- store, a ticket on an Overlord server, or a folder under `ovr diff`.

CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    -- The repository's common git directory, or the plain folder.
    identity TEXT NOT NULL UNIQUE,
    root TEXT NOT NULL,
    -- 'git', 'folder' (a plain folder that opted in) or 'off'.
    version_control TEXT NOT NULL,
    created_at TEXT NOT NULL
) STRICT;

CREATE TABLE tickets (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    project_id TEXT REFERENCES projects (id),
    title TEXT NOT NULL,
    status TEXT NOT NULL,
    priority TEXT NOT NULL,
    agent TEXT,
    -- Where an agent last attached, else where the ticket was made.
    folder TEXT,
    -- The agent's open question.
    question TEXT,
    -- When the newest question or delivery came.
    waiting_since TEXT,
    -- The newest delivery, so that the inbox needs no search for it.
    delivery_id TEXT REFERENCES deliveries (id),
    -- The protocol's other ticket fields, as a JSON object.
    extra TEXT NOT NULL DEFAULT '{}',
    created_at TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    -- The inbox's order: its section in the tens and the priority in the ones, then the longest wait.
    inbox_rank INTEGER AS (CASE status WHEN 'complete' THEN 50 WHEN 'cancelled' THEN 60 ELSE
        iif(question IS NULL, CASE status WHEN 'review' THEN 10 WHEN 'blocked' THEN 20 WHEN 'execute' THEN 30 ELSE 40 END, 0)
        + CASE priority WHEN 'urgent' THEN 0 WHEN 'high' THEN 1 WHEN 'medium' THEN 2 ELSE 3 END END),
    inbox_wait TEXT AS (iif(inbox_rank < 20, coalesce(waiting_since, updated_at), NULL))
) STRICT;
CREATE INDEX tickets_in_inbox_order ON tickets (inbox_rank, inbox_wait, updated_at DESC);

CREATE TABLE objectives (
    id TEXT PRIMARY KEY,
    ticket_id TEXT NOT NULL REFERENCES tickets (id),
    position INTEGER NOT NULL,
    title TEXT,
    objective TEXT NOT NULL,
    state TEXT NOT NULL,
    -- On a send-back: the comments that went with it, as a JSON array.
    feedback TEXT,
    extra TEXT NOT NULL DEFAULT '{}',
    created_at TEXT NOT NULL
) STRICT;
CREATE INDEX objectives_by_ticket ON objectives (ticket_id, position);

CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    ticket_id TEXT NOT NULL REFERENCES tickets (id),
    objective_id TEXT REFERENCES objectives (id),
    agent TEXT NOT NULL,
    state TEXT NOT NULL,
    -- Where the agent attached.
    folder TEXT,
    metadata TEXT NOT NULL DEFAULT '{}',
    created_at TEXT NOT NULL
) STRICT;
CREATE INDEX sessions_by_ticket ON sessions (ticket_id);

-- `ticket_id` and `objective_id` may name a ticket on an Overlord server.
CREATE TABLE checkpoints (
    id TEXT PRIMARY KEY,
    ticket_id TEXT NOT NULL,
    objective_id TEXT,
    kind TEXT NOT NULL,
    summary TEXT,
    worktree TEXT NOT NULL,
    capture TEXT NOT NULL,
    reported TEXT,
    created_at TEXT NOT NULL
) STRICT;
CREATE INDEX checkpoints_by_ticket ON checkpoints (ticket_id);
CREATE INDEX checkpoints_by_worktree ON checkpoints (worktree, created_at);

CREATE TABLE rationales (
    id TEXT PRIMARY KEY,
    ticket_id TEXT NOT NULL REFERENCES tickets (id),
    objective_id TEXT REFERENCES objectives (id),
    checkpoint_id TEXT REFERENCES checkpoints (id) ON DELETE SET NULL,
    label TEXT NOT NULL,
    file_path TEXT NOT NULL,
    folder TEXT NOT NULL,
    summary TEXT NOT NULL,
    why TEXT NOT NULL,
    impact TEXT NOT NULL,
    hunks TEXT NOT NULL,
    created_at TEXT NOT NULL
) STRICT;
CREATE INDEX rationales_by_ticket ON rationales (ticket_id);
CREATE INDEX rationales_by_checkpoint ON rationales (checkpoint_id);

CREATE TABLE deliveries (
    id TEXT PRIMARY KEY,
    ticket_id TEXT NOT NULL REFERENCES tickets (id),
    objective_id TEXT REFERENCES objectives (id),
    checkpoint_id TEXT REFERENCES checkpoints (id) ON DELETE SET NULL,
    round INTEGER NOT NULL,
    summary TEXT NOT NULL,
    agent TEXT,
    skipped_check INTEGER NOT NULL,
    -- Size and gaps at the time of delivery, as JSON, so that the inbox needs no diff.
    tally TEXT,
    created_at TEXT NOT NULL,
    UNIQUE (ticket_id, round)
) STRICT;
CREATE INDEX deliveries_by_checkpoint ON deliveries (checkpoint_id);

CREATE TABLE artifacts (
    id TEXT PRIMARY KEY,
    ticket_id TEXT NOT NULL REFERENCES tickets (id),
    objective_id TEXT REFERENCES objectives (id),
    delivery_id TEXT REFERENCES deliveries (id),
    kind TEXT NOT NULL,
    label TEXT NOT NULL,
    content TEXT,
    uri TEXT,
    metadata TEXT NOT NULL DEFAULT '{}',
    storage_path TEXT,
    file_name TEXT,
    content_type TEXT,
    file_size INTEGER,
    file_hash TEXT,
    created_at TEXT NOT NULL
) STRICT;
CREATE INDEX artifacts_by_ticket ON artifacts (ticket_id);
CREATE INDEX artifacts_by_path ON artifacts (storage_path) WHERE storage_path IS NOT NULL;

-- A file on its way in. `file_hash` is set once all of its bytes have arrived.
CREATE TABLE uploads (
    storage_path TEXT PRIMARY KEY,
    ticket_id TEXT NOT NULL REFERENCES tickets (id),
    kind TEXT NOT NULL,
    file_name TEXT NOT NULL,
    content_type TEXT NOT NULL,
    file_size INTEGER,
    file_hash TEXT,
    created_at TEXT NOT NULL
) STRICT;

CREATE TABLE context (
    id TEXT PRIMARY KEY,
    ticket_id TEXT NOT NULL REFERENCES tickets (id),
    objective_id TEXT REFERENCES objectives (id),
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    tags TEXT NOT NULL,
    created_at TEXT NOT NULL
) STRICT;
CREATE INDEX context_by_ticket ON context (ticket_id, key);

CREATE TABLE events (
    id TEXT PRIMARY KEY,
    ticket_id TEXT NOT NULL REFERENCES tickets (id),
    objective_id TEXT,
    kind TEXT NOT NULL,
    phase TEXT,
    summary TEXT NOT NULL,
    actor TEXT,
    payload TEXT NOT NULL DEFAULT '{}',
    created_at TEXT NOT NULL
) STRICT;
CREATE INDEX events_by_ticket ON events (ticket_id);

CREATE TABLE verdicts (
    id TEXT PRIMARY KEY,
    review TEXT NOT NULL,
    kind TEXT NOT NULL,
    reviewer TEXT NOT NULL,
    delivery_id TEXT NOT NULL,
    tree TEXT,
    message TEXT,
    accepted_gaps TEXT NOT NULL,
    objective_id TEXT,
    -- What its source needs to take it back, as JSON.
    undo TEXT NOT NULL,
    undone_at TEXT,
    created_at TEXT NOT NULL
) STRICT;
CREATE INDEX verdicts_by_review ON verdicts (review);

CREATE TABLE comments (
    id TEXT PRIMARY KEY,
    review TEXT NOT NULL,
    anchor TEXT NOT NULL,
    body TEXT NOT NULL,
    round INTEGER NOT NULL,
    resolved INTEGER NOT NULL,
    sent_at TEXT,
    created_at TEXT NOT NULL
) STRICT;
CREATE INDEX comments_by_review ON comments (review);

CREATE TABLE replies (
    comment_id TEXT NOT NULL REFERENCES comments (id) ON DELETE CASCADE,
    author TEXT NOT NULL,
    body TEXT NOT NULL,
    created_at TEXT NOT NULL
) STRICT;
CREATE INDEX replies_by_comment ON replies (comment_id);

-- The files that comments were written on, by content hash.
CREATE TABLE texts (
    id TEXT PRIMARY KEY,
    content BLOB NOT NULL
) STRICT;

-- Changes that were read and gaps that were accepted, each keyed on its content.
CREATE TABLE marks (
    review TEXT NOT NULL,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    PRIMARY KEY (review, kind, key)
) STRICT, WITHOUT ROWID;

-- Small things kept for a review, as JSON: the position, read progress, a draft message.
CREATE TABLE memos (
    review TEXT NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (review, name)
) STRICT, WITHOUT ROWID;
