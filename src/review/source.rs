use std::io::Read;
use std::path::Path;

use crate::assess::{Comparison, Scope};
use crate::error::Result;
use crate::model::{AcceptedGap, ArtifactFile, Priority, Status, Ticket, TicketDetail, Verdict};

/// Where tickets come from: the local store, or an Overlord server. Every call may block.
pub trait Source: Send + Sync {
    /// What to call it on screen.
    fn name(&self) -> String;

    fn tickets(&self) -> Result<TicketList>;

    /// The `count` tickets that the inbox lists first, if this source has them much sooner than all.
    fn top_tickets(&self, _count: u32) -> Result<Option<Vec<Ticket>>> {
        Ok(None)
    }

    /// The newest delivery's summary, for a source whose list leaves it out. It opens nothing.
    fn summary(&self, _ticket_id: &str) -> Result<Option<String>> {
        Ok(None)
    }

    /// A ticket that the user opened, by UUID or short id. A server may note it as seen.
    fn open(&self, name: &str) -> Result<TicketDetail>;

    /// An opened ticket as it is now, with no side effects.
    fn reload(&self, ticket_id: &str) -> Result<TicketDetail>;

    /// The changes to review. A ticket that can have no diff gives a comparison that says why.
    fn comparison(&self, ticket: &TicketDetail, scope: &Scope) -> Result<Comparison>;

    /// The first file of `Scope::Current` alone, if that can be had much sooner than the whole.
    fn glimpse(&self, _ticket: &TicketDetail) -> Option<Comparison> {
        None
    }

    /// Refused if `ruling` names another delivery than the newest.
    fn approve(&self, ruling: &Ruling) -> Result<Verdict>;

    /// Adds `feedback` as an objective. Refused as `approve` is; safe to repeat after a failure.
    fn send_back(&self, ruling: &Ruling, feedback: &Feedback) -> Result<Verdict>;

    /// Takes a verdict back, unless an agent has already acted on it.
    fn undo(&self, ticket_id: &str, verdict_id: &str) -> Result<()>;

    fn set_status(&self, ticket_id: &str, status: Status) -> Result<()>;

    fn set_priority(&self, ticket_id: &str, priority: Priority) -> Result<()>;

    fn answer(&self, ticket_id: &str, answer: &str) -> Result<()>;

    /// Makes a draft ticket and returns its id. With no project named, the source picks one.
    fn create(&self, project_id: Option<&str>, objective: &str) -> Result<String>;

    fn read_file(&self, file: &ArtifactFile) -> Result<Box<dyn Read + Send>>;

    /// The agent that `launch` would start after a send-back, if this source can start one.
    fn launchable_agent(&self, ticket: &TicketDetail) -> Option<String>;

    /// Starts the agent on the objective that a send-back added. Never called unasked.
    fn launch(&self, ticket_id: &str, verdict: &Verdict) -> Result<()>;

    /// Names the checkout of a ticket whose comparison asked for one.
    fn use_folder(&self, ticket: &TicketDetail, folder: &Path) -> Result<()>;

    /// Reports changes until `listen` returns false. It is called about twice a second even
    /// when nothing happened, so that it can stop.
    fn watch(&self, listen: &mut dyn FnMut(Signal) -> bool);
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TicketList {
    pub tickets: Vec<Ticket>,
    /// What the reader should know about the list, such as that it may be cut off.
    pub notices: Vec<String>,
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
pub struct Ruling {
    pub ticket_id: String,
    /// The delivery that was shown.
    pub delivery_id: String,
    /// The checkpoint commit that was shown.
    pub tree: Option<String>,
    pub reviewer: String,
    pub message: Option<String>,
    pub accepted_gaps: Vec<AcceptedGap>,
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
    pub id: String,
    pub path: String,
    pub side: Option<crate::model::Side>,
    pub line: Option<usize>,
    pub end_line: Option<usize>,
    pub card: Option<String>,
    pub quote: String,
    pub body: String,
}
