//! Where tickets come from: the local store, or an Overlord server. Every call may block.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use super::reach_agent::Handover;
use crate::config::{SourceKind, agent_shell};
use crate::error::{Error, Result};
use crate::history::{LoadedComparison, Scope};
use crate::model::{
    AcceptedGap, ArtifactFile, CommentId, DeliveryId, ObjectiveId, Priority, ProjectId, RecordedFlag,
    RepoPath, Status, Ticket, TicketDetail, TicketId, Verdict, VerdictId, VerdictKind,
};
use crate::store;

pub trait Source: ReadTickets + GiveVerdicts + EditTickets + OptionalFeatures + Send + Sync {}

pub trait ReadTickets {
    /// What to call the source on screen.
    fn name(&self) -> String;

    fn kind(&self) -> SourceKind;

    fn tickets(&self) -> Result<TicketList>;

    /// A ticket that the user opened, by UUID or short id. A server may note it as seen.
    fn open(&self, name: &str) -> Result<TicketDetail>;

    /// An opened ticket as it is now, with no side effects.
    fn reload(&self, ticket_id: &TicketId) -> Result<TicketDetail>;

    /// The changes to review. A ticket that can have no diff gives a comparison that says why.
    fn comparison(&self, ticket: &TicketDetail, scope: &Scope) -> Result<LoadedComparison>;

    fn read_file(&self, file: &ArtifactFile) -> Result<Box<dyn Read + Send>>;

    /// Reports changes until `listen` returns false. It is called about twice a second even
    /// when nothing happened, so that it can stop.
    fn watch(&self, listen: &mut dyn FnMut(Signal) -> bool);
}

/// Each method asks `model::LifeCycle` just before it writes, and is safe to repeat after a failure.
pub trait GiveVerdicts {
    fn approve(&self, request: &VerdictRequest) -> Result<Verdict>;

    /// Adds `feedback` as an objective.
    fn send_back(&self, request: &VerdictRequest, feedback: &Feedback) -> Result<Verdict>;

    /// Refused once an agent has acted on the verdict.
    fn undo(&self, ticket_id: &TicketId, verdict_id: &VerdictId) -> Result<()>;
}

pub trait EditTickets {
    fn set_status(&self, ticket_id: &TicketId, status: Status) -> Result<()>;

    fn set_priority(&self, ticket_id: &TicketId, priority: Priority) -> Result<()>;

    /// Answers the question of the ticket as it was `shown`.
    fn answer(&self, shown: &Ticket, answer: &str) -> Result<AnswerOutcome>;

    /// Makes a draft ticket and returns its id. With no project named, the source picks one.
    fn create(&self, project_id: Option<&ProjectId>, objective: &str) -> Result<TicketId>;
}

/// What only some sources can do. Each default is the answer of a source that cannot.
pub trait OptionalFeatures {
    /// The `count` tickets that the inbox lists first, if they load much sooner than all.
    fn top_tickets(&self, _count: u32) -> Result<Option<Vec<Ticket>>> {
        Ok(None)
    }

    /// The tickets, of any status, whose texts have all of `words`.
    fn search(&self, _words: &str) -> Result<Option<Vec<Ticket>>> {
        Ok(None)
    }

    /// Each read goes over a network.
    fn is_remote(&self) -> bool {
        false
    }

    /// The files that a server lists for a ticket that was just loaded. A preview may not compare such a ticket,
    /// since that takes a checkpoint of its checkout.
    fn listed_files(&self, _ticket: &TicketDetail) -> Result<Option<Vec<RepoPath>>> {
        Ok(None)
    }

    /// The agent that `launch` would start after a send-back.
    fn launchable_agent(&self, _ticket_id: &TicketId, _verdict: &Verdict) -> Option<String> {
        None
    }

    /// Starts the agent on the objective that a send-back added. Only the user decides to call it.
    /// Returns the agent that was asked for.
    fn launch(&self, _ticket_id: &TicketId, _verdict: &Verdict) -> Result<String> {
        Err(Error::refused("ovr starts no agents here")
            .hint("The agent's next `attach` picks the feedback up."))
    }

    /// Gets a send-back or an answer to the ticket's conversation, if that is open, and says how that went.
    fn reach_agent(&self, _ticket_id: &TicketId) -> Result<Option<Handover>> {
        Ok(None)
    }

    /// Names the checkout of a ticket whose comparison asked for one. `place` is empty if there is only one.
    fn use_folder(&self, _ticket: &TicketDetail, _place: &RepoPath, _folder: &Path) -> Result<()> {
        Err(Error::refused("this ticket's folder is the one in which its agent attached"))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TicketList {
    pub tickets: Vec<Ticket>,
    /// What the reader should know about the list, such as that it may be cut off.
    pub notices: Vec<String>,
}

/// What became of an answer.
#[derive(Clone, Debug, PartialEq)]
pub enum AnswerOutcome {
    /// It is in the local store, where the agent reads it.
    Stored,
    Arrived,
    OnItsWay,
    /// It may not have reached the agent, for this reason, and is on the ticket as a note.
    LeftAsNote(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Signal {
    Quiet,
    /// Any ticket may have changed.
    Changed,
    /// The open ticket may have changed in a way that the source does not announce.
    Poll,
    /// Changes are not arriving, for this reason. `Changed` follows when they do again.
    Lost(String),
}

/// A verdict as the reviewer gives it.
#[derive(Clone, Debug, PartialEq)]
pub struct VerdictRequest {
    pub ticket_id: TicketId,
    /// The delivery that was shown.
    pub delivery_id: DeliveryId,
    /// The checkpoint commit that was shown.
    pub tree: Option<String>,
    /// As in `Verdict`.
    pub places: BTreeMap<RepoPath, String>,
    pub reviewer: String,
    pub message: Option<String>,
    pub accepted_gaps: Vec<AcceptedGap>,
    pub flags: Option<Vec<RecordedFlag>>,
}

impl VerdictRequest {
    pub fn verdict(&self, kind: VerdictKind, objective_id: Option<ObjectiveId>) -> Verdict {
        Verdict {
            id: VerdictId::fresh(),
            kind,
            reviewer: self.reviewer.clone(),
            agent_shell: agent_shell().map(str::to_owned),
            delivery_id: self.delivery_id.clone(),
            tree: self.tree.clone(),
            places: self.places.clone(),
            message: self.message.clone(),
            accepted_gaps: self.accepted_gaps.clone(),
            flags: self.flags.clone(),
            objective_id,
            undone_at: None,
            created_at: store::now(),
        }
    }
}

/// The name on verdicts, answers and status changes.
pub(super) fn reviewer_name() -> String {
    let named = |variable: &str| std::env::var(variable).ok().filter(|name| !name.trim().is_empty());
    ["OVR_REVIEWER", "USER", "LOGNAME"].into_iter().find_map(named).unwrap_or_else(|| "reviewer".into())
}

/// What goes back to the agent, as one text and as rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Feedback {
    pub text: String,
    pub comments: Vec<FeedbackRow>,
}

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct FeedbackRow {
    /// The comment's id, which the agent names in a reply.
    pub id: CommentId,
    pub path: String,
    pub side: Option<crate::model::Side>,
    pub line: Option<usize>,
    pub end_line: Option<usize>,
    pub card: Option<String>,
    pub quote: String,
    pub body: String,
}
