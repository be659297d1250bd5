//! Tickets on an Overlord server. The diff, the checkpoints and the verdicts stay on this machine.

mod act;
mod checkout;
mod checkpoint;
mod compare;
mod detail;
mod dirty;
mod inbox;
mod memo;
mod report;
mod revisions;
mod send_back;
mod snapshot;
mod verdict;
mod watch;

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::json;

use self::snapshot::Snapshot;
use super::{Feedback, Ruling, Signal, Source, TicketList};
use crate::assess::{Comparison, Scope};
use crate::error::Result;
use crate::model::{ArtifactFile, Priority, Status, TicketDetail, Verdict};
use crate::overlord::{Client, Login, Surroundings, wire};
use crate::store::Store;

pub struct Overlord {
    client: Client,
    store: Arc<Store>,
    /// Where `ovr` was started.
    folder: PathBuf,
    /// `ovld`'s data folder.
    ovld_home: Option<PathBuf>,
    known: Mutex<Known>,
    /// Something changed on this side, such as a new checkpoint, and `watch` has yet to say so.
    changed: AtomicBool,
}

/// What the server last said.
#[derive(Default)]
struct Known {
    projects: Option<Vec<wire::Project>>,
    /// By project.
    lists: HashMap<String, Vec<wire::Mission>>,
    /// By project.
    statuses: HashMap<String, Vec<wire::Status>>,
    /// By mission.
    snapshots: HashMap<String, Arc<Snapshot>>,
}

impl Overlord {
    /// Finds the server and the login as `ovld` would in `folder`. Nothing is sent yet.
    pub fn connect(store: Arc<Store>, folder: &Path) -> Result<Self> {
        let around = Surroundings::of(folder);
        Ok(Self {
            client: Client::new(Login::find(&around)?),
            store,
            folder: folder.to_owned(),
            ovld_home: around.home,
            known: Mutex::default(),
            changed: AtomicBool::new(false),
        })
    }

    /// Never held across a request.
    fn known(&self) -> MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Source for Overlord {
    fn name(&self) -> String {
        let url = &self.client.login().url;
        format!("Overlord at {}", url.split_once("://").map_or(&**url, |(_, place)| place))
    }

    fn tickets(&self) -> Result<TicketList> {
        self.inbox()
    }

    fn summary(&self, ticket_id: &str) -> Result<Option<String>> {
        Ok(self.client.deliveries(ticket_id)?.rows.into_iter().next().map(|newest| newest.summary))
    }

    fn open(&self, name: &str) -> Result<TicketDetail> {
        let snapshot = self.read_opened(name)?;
        // What stands in its way is told by the comparison, where the diff would be.
        _ = self.checkpoint_delivery(&snapshot, false);
        self.detail(&snapshot)
    }

    fn reload(&self, ticket_id: &str) -> Result<TicketDetail> {
        self.detail(&*self.read_again(ticket_id)?)
    }

    fn comparison(&self, ticket: &TicketDetail, scope: &Scope) -> Result<Comparison> {
        self.compare(&ticket.ticket.id, scope)
    }

    fn approve(&self, ruling: &Ruling) -> Result<Verdict> {
        self.complete(ruling)
    }

    fn send_back(&self, ruling: &Ruling, feedback: &Feedback) -> Result<Verdict> {
        self.return_to_agent(ruling, feedback.text.trim())
    }

    fn undo(&self, ticket_id: &str, verdict_id: &str) -> Result<()> {
        self.take_back(ticket_id, verdict_id)
    }

    fn set_status(&self, ticket_id: &str, status: Status) -> Result<()> {
        let mission = self.listed(ticket_id)?;
        self.move_to(ticket_id, &self.status_id(&mission, status)?)
    }

    fn set_priority(&self, ticket_id: &str, priority: Priority) -> Result<()> {
        let word = if priority == Priority::Medium { "normal" } else { priority.word() };
        Ok(self.client.change_mission(ticket_id, &json!({"priority": word})).map(drop)?)
    }

    fn answer(&self, ticket_id: &str, answer: &str) -> Result<()> {
        self.answer_question(ticket_id, answer.trim())
    }

    fn create(&self, project_id: Option<&str>, objective: &str) -> Result<String> {
        self.create_mission(project_id, objective.trim())
    }

    fn read_file(&self, file: &ArtifactFile) -> Result<Box<dyn Read + Send>> {
        Ok(Box::new(self.client.download(&file.location)?))
    }

    fn launchable_agent(&self, ticket: &TicketDetail) -> Option<String> {
        self.known().snapshots.get(&ticket.ticket.id)?.agent()
    }

    fn launch(&self, ticket_id: &str, verdict: &Verdict) -> Result<()> {
        self.launch_agent(ticket_id, verdict)
    }

    fn use_folder(&self, ticket: &TicketDetail, folder: &Path) -> Result<()> {
        let snapshot = self.snapshot(&ticket.ticket.id)?;
        self.name_folder(&snapshot, folder)?;
        self.checkpoint_delivery(&snapshot, true)
    }

    fn watch(&self, listen: &mut dyn FnMut(Signal) -> bool) {
        self.follow(listen);
    }
}
