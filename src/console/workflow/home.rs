//! Finds out whether a ticket's project has workflow files, and so a Workflow tab.

use std::path::{Path, PathBuf};

use crate::console::jobs::Jobs;
use crate::console::view::Cx;
use crate::model::TicketDetail;
use crate::workflow;

pub struct WorkflowHome {
    root: Option<PathBuf>,
    lookups: Jobs<Option<PathBuf>>,
}

impl WorkflowHome {
    pub fn new(detail: &TicketDetail, cx: &Cx) -> Self {
        let mut home = Self { root: None, lookups: cx.jobs() };
        home.look(detail, cx);
        home
    }

    /// Once there is one, it stays.
    pub fn root(&self) -> Option<&Path> {
        self.root.as_deref()
    }

    /// In the worktree that the agent used; before any has attached, in the project's own folder.
    pub fn look(&mut self, detail: &TicketDetail, cx: &Cx) {
        let in_use = |root: &PathBuf| workflow::is_used_in(root);
        match (detail.checkpoints.last(), detail.ticket.project_id.clone()) {
            _ if self.root.is_some() => {}
            (Some(last), _) => self.root = Some(last.capture.worktree.clone()).filter(in_use),
            (None, Some(id)) => {
                let store = cx.reviewer.store.clone();
                // A server's project is not in the store, which may not even exist.
                self.lookups.read("root", "", move |_| {
                    let project =
                        store.file().exists().then(|| store.read(|db| db.project(&id)).ok()).flatten();
                    Ok(project.map(|project| project.root).filter(in_use))
                });
            }
            (None, None) => {}
        }
    }

    pub fn update(&mut self) {
        while let Some(found) = self.lookups.next() {
            self.root = self.root.take().or(found);
        }
    }
}
