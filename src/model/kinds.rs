//! The kinds of what an agent sends.

use serde::de::{DeserializeOwned, IntoDeserializer, value};

use super::{Status, words};

/// A kind in a record that is read: an Overlord server or an upload may give any word, and it is kept exactly.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(untagged)]
pub enum Word<Kind> {
    Known(Kind),
    Other(String),
}

impl<Kind: DeserializeOwned> From<String> for Word<Kind> {
    fn from(text: String) -> Self {
        let known: Result<_, value::Error> = Kind::deserialize(text.as_str().into_deserializer());
        known.map_or(Self::Other(text), Self::Known)
    }
}

impl<Kind: std::fmt::Display> std::fmt::Display for Word<Kind> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Known(kind) => kind.fmt(out),
            Self::Other(text) => out.pad(text),
        }
    }
}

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

words!(ObjectiveState, "objective state" { Draft = "draft", Executing = "executing", Complete = "complete" });
