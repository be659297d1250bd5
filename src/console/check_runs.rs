//! The checks that this console has started. They go on while other screens show, and stop when it closes.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

use super::jobs::Runner;
use crate::config::{Config, Folders};
use crate::error::{Error, Result};
use crate::model::{CheckRun, DeliveryId, TicketDetail, TicketId};
use crate::review::{CheckListener, Reviewer};

pub struct CheckRuns {
    /// Whether the config had any check when the console opened.
    pub are_set: bool,
    folders: Folders,
    /// The newest for each ticket.
    started: HashMap<TicketId, Started>,
}

/// How far a run has come.
#[derive(Clone, Debug, PartialEq)]
pub enum Progress {
    /// The folder is being compared with the delivery.
    Starting,
    Run(Arc<CheckRun>),
    CannotRun(Error),
}

struct Started {
    ticket: Arc<TicketDetail>,
    shared: Arc<Shared>,
    /// `None` once its end was announced.
    thread: Option<JoinHandle<()>>,
}

struct Shared {
    stop: AtomicBool,
    has_ended: AtomicBool,
    progress: Mutex<Progress>,
    runner: Runner,
}

impl CheckRuns {
    pub fn new(config: &Config, folders: &Folders) -> Self {
        Self { are_set: !config.checks.is_empty(), folders: folders.clone(), started: HashMap::new() }
    }

    /// Does nothing while the ticket's checks are running.
    pub fn start(&mut self, ticket: &Arc<TicketDetail>, reviewer: &Reviewer, runner: &Runner) {
        if self.is_running(&ticket.ticket.id) {
            return;
        }
        let (stop, has_ended, progress) = (false.into(), false.into(), Mutex::new(Progress::Starting));
        let shared = Arc::new(Shared { stop, has_ended, progress, runner: runner.clone() });
        let (shown, reviewer, folders, own) =
            (Arc::clone(ticket), reviewer.clone(), self.folders.clone(), Arc::clone(&shared));
        let thread = Some(std::thread::spawn(move || {
            let run = reviewer.run_checks(&shown, &folders, &own.stop, &mut &*own);
            own.set(run.map_or_else(Progress::CannotRun, |run| Progress::Run(Arc::new(run))));
            own.has_ended.store(true, Ordering::Release);
            own.runner.wake();
        }));
        let started = Started { ticket: Arc::clone(ticket), shared, thread };
        self.started.insert(ticket.ticket.id.clone(), started);
    }

    pub fn is_running(&self, id: &TicketId) -> bool {
        self.started.get(id).is_some_and(|started| started.thread.is_some())
    }

    pub fn stop(&self, id: &TicketId) {
        self.started.get(id).inspect(|started| started.shared.stop.store(true, Ordering::Relaxed));
    }

    /// Stops a run whose delivery is no longer the one under review.
    pub fn stop_if_outdated(&self, ticket: &TicketDetail) {
        if self.progress(ticket).is_none() {
            self.stop(&ticket.ticket.id);
        }
    }

    /// Of the run that this console started on the delivery under review.
    pub fn progress(&self, ticket: &TicketDetail) -> Option<Progress> {
        let started = self
            .started
            .get(&ticket.ticket.id)
            .filter(|it| under_review(&it.ticket) == under_review(ticket))?;
        Some(started.shared.get()).filter(|it| !matches!(it, Progress::Run(run) if !ticket.is_current(run)))
    }

    /// A sentence about a run that has just ended.
    pub fn next_ended(&mut self) -> Option<String> {
        let has_ended =
            |it: &&mut Started| it.thread.is_some() && it.shared.has_ended.load(Ordering::Acquire);
        let started = self.started.values_mut().find(has_ended)?;
        started.thread = None;
        let outcome = match started.shared.get() {
            Progress::Run(run) => run.state.plain(),
            _ => "could not run".into(),
        };
        Some(format!("Check of {}: {outcome}.", started.ticket.ticket.short_id))
    }
}

impl Drop for CheckRuns {
    fn drop(&mut self) {
        self.started.keys().for_each(|id| self.stop(id));
        self.started.drain().filter_map(|(_, started)| started.thread).for_each(|thread| _ = thread.join());
    }
}

fn under_review(ticket: &TicketDetail) -> Option<&DeliveryId> {
    ticket.delivery_under_review().ok().map(|delivery| &delivery.id)
}

impl Shared {
    fn get(&self) -> Progress {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn set(&self, progress: Progress) {
        *self.progress.lock().unwrap_or_else(PoisonError::into_inner) = progress;
        self.runner.wake();
    }
}

impl CheckListener for &Shared {
    fn state_changed(&mut self, run: &CheckRun, _: usize) -> Result<()> {
        self.progressed(run);
        Ok(())
    }

    fn progressed(&mut self, run: &CheckRun) {
        self.set(Progress::Run(Arc::new(run.clone())));
    }
}
