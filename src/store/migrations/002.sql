-- A rationale that is sent again may claim more lines than before. Each row has the hunks that it had until
-- the checkpoint of that call, so that an earlier delivery is still reviewed with those.
CREATE TABLE replaced_claims (
    rationale_id TEXT NOT NULL REFERENCES rationales (id),
    replaced_at TEXT NOT NULL REFERENCES checkpoints (id) ON DELETE CASCADE,
    hunks TEXT NOT NULL
) STRICT;
CREATE INDEX replaced_claims_by_checkpoint ON replaced_claims (replaced_at);
