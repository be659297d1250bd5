-- A rationale that is sent again may claim more lines than before. Each row has the hunks that it had until
-- the checkpoint of that call, so that an earlier delivery is still reviewed with those.
CREATE TABLE replaced_claims (
    rationale_id TEXT NOT NULL REFERENCES rationales (id),
    replaced_at TEXT NOT NULL REFERENCES checkpoints (id) ON DELETE CASCADE,
    hunks TEXT NOT NULL
) STRICT;
CREATE INDEX replaced_claims_by_checkpoint ON replaced_claims (replaced_at);
-- What a file's rationales claim at a checkpoint, as JSON. Later reviews take it in place of their own checkpoints.
CREATE TABLE carried_claims (
    checkpoint_id TEXT NOT NULL REFERENCES checkpoints (id) ON DELETE CASCADE,
    path TEXT NOT NULL,
    claims TEXT NOT NULL,
    PRIMARY KEY (checkpoint_id, path)
) STRICT;

-- One session of an agent program. `record` is what its hooks keep between events, as JSON.
CREATE TABLE conversations (
    program TEXT NOT NULL,
    id TEXT NOT NULL,
    worktree TEXT NOT NULL,
    ticket_id TEXT REFERENCES tickets (id),
    -- The id that its next ticket will get. The tree at its last prompt is a checkpoint under that id.
    next_ticket_id TEXT NOT NULL,
    record TEXT NOT NULL,
    -- Names the one process that waits to wake it.
    waiter TEXT,
    updated_at TEXT NOT NULL,
    PRIMARY KEY (program, id)
) STRICT;
CREATE INDEX conversations_by_worktree ON conversations (worktree, updated_at);
CREATE INDEX conversations_by_next_ticket ON conversations (next_ticket_id);

-- The inode and birth time of the project's identity, which a move within one disk keeps.
ALTER TABLE projects ADD COLUMN folder_id TEXT;

-- What the inbox shows of the conversation that last worked on the ticket, as JSON.
ALTER TABLE tickets ADD COLUMN conversation TEXT;

-- The short id of the Overlord mission as part of which the ticket is reviewed.
ALTER TABLE tickets ADD COLUMN mission TEXT;
CREATE INDEX tickets_by_mission ON tickets (mission) WHERE mission IS NOT NULL;

-- Send-backs and answers on their way to the agent. Undoing a send-back removes its objective, and so its row.
CREATE TABLE messages (
    id TEXT PRIMARY KEY,
    ticket_id TEXT NOT NULL REFERENCES tickets (id),
    objective_id TEXT REFERENCES objectives (id) ON DELETE CASCADE,
    text TEXT NOT NULL,
    state TEXT NOT NULL
) STRICT;
CREATE INDEX messages_by_ticket ON messages (ticket_id);
CREATE INDEX messages_by_objective ON messages (objective_id);

-- The agent in whose shell the verdict was given, if any.
ALTER TABLE verdicts ADD COLUMN agent_shell TEXT;
-- The commit of each place that was judged, by the place's name, as JSON.
ALTER TABLE verdicts ADD COLUMN places TEXT NOT NULL DEFAULT '{}';
-- The delivery's flags, as JSON; `null` where they were not known.
ALTER TABLE verdicts ADD COLUMN flags TEXT NOT NULL DEFAULT 'null';

-- The newest result of the reviewer's checks on a delivery, as JSON. `review` is a ticket's id, also of a server's.
CREATE TABLE check_runs (
    review TEXT NOT NULL,
    delivery_id TEXT NOT NULL,
    run TEXT NOT NULL,
    PRIMARY KEY (review, delivery_id)
) STRICT;

-- The first checkpoint at which the rationale was sent again although its file had no change.
ALTER TABLE rationales ADD COLUMN repeated_at TEXT;

-- The words of each ticket, under its `sequence`. `search.rs` fills it.
CREATE VIRTUAL TABLE ticket_search USING fts5 (
    text, content = '', contentless_delete = 1, tokenize = 'unicode61 remove_diacritics 2'
);
-- The tickets whose words have changed since then.
CREATE TABLE unindexed_tickets (id TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
INSERT INTO unindexed_tickets SELECT id FROM tickets;
CREATE TRIGGER unindex_on_insert_tickets AFTER INSERT ON tickets
    BEGIN INSERT INTO unindexed_tickets VALUES (new.id) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER unindex_on_insert_objectives AFTER INSERT ON objectives
    BEGIN INSERT INTO unindexed_tickets VALUES (new.ticket_id) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER unindex_on_delete_objectives AFTER DELETE ON objectives
    BEGIN INSERT INTO unindexed_tickets VALUES (old.ticket_id) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER unindex_on_insert_deliveries AFTER INSERT ON deliveries
    BEGIN INSERT INTO unindexed_tickets VALUES (new.ticket_id) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER unindex_on_insert_rationales AFTER INSERT ON rationales
    BEGIN INSERT INTO unindexed_tickets VALUES (new.ticket_id) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER unindex_on_insert_verdicts AFTER INSERT ON verdicts
    BEGIN INSERT INTO unindexed_tickets VALUES (new.review) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER unindex_on_insert_comments AFTER INSERT ON comments
    BEGIN INSERT INTO unindexed_tickets VALUES (new.review) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER unindex_on_update_comments AFTER UPDATE OF body ON comments
    BEGIN INSERT INTO unindexed_tickets VALUES (new.review) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER unindex_on_delete_comments AFTER DELETE ON comments
    BEGIN INSERT INTO unindexed_tickets VALUES (old.review) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER unindex_on_insert_replies AFTER INSERT ON replies
    BEGIN INSERT INTO unindexed_tickets VALUES ((SELECT review FROM comments WHERE id = new.comment_id)) ON CONFLICT DO NOTHING; END;

-- What each approval covered, as hashes of lines. Unlike checkpoints, it outlives `ovr prune`.
CREATE TABLE approvals (
    verdict_id TEXT PRIMARY KEY REFERENCES verdicts (id),
    record TEXT NOT NULL,
    -- A copy, since a server's tickets have theirs in no table.
    rationales TEXT NOT NULL
) STRICT;
CREATE TABLE approved_files (
    id INTEGER PRIMARY KEY,
    verdict_id TEXT NOT NULL REFERENCES approvals (verdict_id),
    -- The name of the project's vault, which a move keeps and a server's ticket has too.
    project TEXT NOT NULL,
    -- Eight bytes for each line.
    removed BLOB NOT NULL,
    added BLOB NOT NULL,
    record TEXT NOT NULL,
    old_lines BLOB NOT NULL
) STRICT;
CREATE INDEX approved_files_by_verdict ON approved_files (verdict_id);
-- The hashes of a file's names, and of a few of its changed lines, by which it is found under another name.
CREATE TABLE approved_keys (
    key INTEGER NOT NULL,
    file_id INTEGER NOT NULL REFERENCES approved_files (id),
    PRIMARY KEY (key, file_id)
) STRICT, WITHOUT ROWID;
-- Approvals of format 1, and any whose process ended before it had written the rows above.
CREATE TABLE approvals_to_record (verdict_id TEXT PRIMARY KEY REFERENCES verdicts (id)) STRICT;
INSERT INTO approvals_to_record
SELECT id FROM verdicts WHERE kind = 'approve' AND review IN (SELECT ticket_id FROM checkpoints);
CREATE TRIGGER record_each_approval AFTER INSERT ON verdicts WHEN new.kind = 'approve'
BEGIN INSERT INTO approvals_to_record VALUES (new.id); END;
