//! What a reviewer leaves on a review.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{CommentId, DeliveryId, ObjectiveId, RepoPath, VerdictId, words};

words!(Mark, "mark" {
    Read = "read",
    /// On a run that was marked as read before all its lines had been on screen.
    NotShown = "not-shown",
    /// On a round and a path: the file as that round had it was read, and all its changes were on screen.
    ReadInRound = "read-in-round",
    Accepted = "accepted",
    /// On a flag.
    Seen = "seen",
});

words!(Side, "side" { Old = "old", New = "new" });

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Comment {
    pub id: CommentId,
    #[serde(flatten)]
    pub anchor: Anchor,
    pub body: String,
    /// The delivery on which it was written; 0 without a ticket.
    pub round: usize,
    pub resolved: bool,
    /// When it last went to the agent.
    pub sent_at: Option<Timestamp>,
    pub replies: Vec<Reply>,
    pub created_at: Timestamp,
}

/// What a comment is about: a file, some of its lines, or a card.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Anchor {
    pub path: RepoPath,
    /// `None` for the file as a whole.
    pub lines: Option<AnchorLines>,
    /// The label of the rationale that it answers.
    pub card: Option<String>,
    /// The code as it was when the comment was written.
    pub quote: String,
    /// The id of the stored copy of the file that `lines` refer to, so that the comment can follow its code.
    pub text_id: Option<String>,
    /// For removed lines: the id of the stored copy of the new side, which has what replaced them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub new_text_id: Option<String>,
}

/// Lines counted from 1, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AnchorLines {
    pub side: Side,
    pub first: usize,
    pub last: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Reply {
    pub author: String,
    pub body: String,
    pub created_at: Timestamp,
}

words!(#[derive(Default)] VerdictKind, "verdict" { Approve = "approve", #[default] SendBack = "send-back" });

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Verdict {
    pub id: VerdictId,
    pub kind: VerdictKind,
    pub reviewer: String,
    /// The agent from whose shell it was given, if any.
    pub agent_shell: Option<String>,
    pub delivery_id: DeliveryId,
    /// The checkpoint commit that was judged.
    pub tree: Option<String>,
    /// Where the work lay in several places: the commit of each.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub places: BTreeMap<RepoPath, String>,
    pub message: Option<String>,
    pub accepted_gaps: Vec<AcceptedGap>,
    /// `None` if the delivery's flags were not known.
    pub flags: Option<Vec<RecordedFlag>>,
    /// The objective that a send-back added.
    pub objective_id: Option<ObjectiveId>,
    pub undone_at: Option<Timestamp>,
    pub created_at: Timestamp,
}

impl Verdict {
    /// A sentence for a verdict that may not be a person's.
    pub fn shell_warning(&self) -> Option<String> {
        let what = if self.kind == VerdictKind::Approve { "approval" } else { "send-back" };
        let agent = self.agent_shell.as_ref()?;
        Some(format!("The {what} came from inside {agent}'s shell, so the agent may have given it."))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AcceptedGap {
    pub kind: String,
    pub path: String,
    pub line: Option<usize>,
}

/// A flag as it stood when a verdict was given.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordedFlag {
    pub kind: String,
    pub path: String,
    pub line: Option<usize>,
    pub side: Side,
    pub detail: String,
    pub mentioned: bool,
    pub seen: bool,
}

impl RecordedFlag {
    /// One line, which holds untrusted text.
    pub fn describe(&self) -> String {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        let seen = if self.seen { "seen" } else { "not seen" };
        format!("{}{line} {}, {seen}: {}", self.path, self.kind, self.detail)
    }
}
