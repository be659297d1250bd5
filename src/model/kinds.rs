//! The kinds of what an agent sends. An Overlord server has more, so records that are read keep them as text.

use super::{Status, words};

words!(EventKind, "event type" {
    Update = "update",
    UserFollowUp = "user_follow_up",
    Alert = "alert",
    DiscussionSummary = "discussion_summary",
    Decision = "decision",
    Question = "question",
    Answer = "answer",
    Deliver = "deliver",
    Artifact = "artifact",
    ContextWrite = "context_write",
    StatusChange = "status_change",
    TicketReopened = "ticket_reopened",
    System = "system",
});

words!(Phase, "phase" {
    Draft = "draft",
    Execute = "execute",
    Review = "review",
    Deliver = "deliver",
    Complete = "complete",
    Blocked = "blocked",
    Cancelled = "cancelled",
});

impl Phase {
    /// `deliver` only labels an event: the command of that name is the one way to deliver.
    pub fn status(self) -> Option<Status> {
        self.word().parse().ok()
    }
}

words!(ArtifactKind, "artifact type" {
    NextSteps = "next_steps",
    TestResults = "test_results",
    Migration = "migration",
    Decision = "decision",
    Note = "note",
    Url = "url",
});

words!(SessionState, "session state" { Attached = "attached", Completed = "completed" });
