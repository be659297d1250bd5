//! Reads all of one mission, with as few requests in a row as the API allows.

use std::sync::Arc;

use super::snapshot::{Snapshot, open_question};
use super::{Overlord, answer};
use crate::error::Result;
use crate::model::{Choices, TicketId};
use crate::overlord::{Reply, wire};
use crate::parallel::both;

/// Newer servers list file changes by objective. This many of the newest objectives are requested.
const OBJECTIVES_ASKED: usize = 8;

impl Overlord {
    /// For a mission that the user opened. Only this and `read_branch` use the route that marks it as seen.
    pub(super) fn read_opened(&self, name: &str) -> Result<Arc<Snapshot>> {
        let name = name.trim();
        // Only a UUID or a short id goes into the URL: any other word might name another route.
        let direct = name.contains([':', '-']).then_some(name);
        let (projects, detail) =
            both(|| self.projects(), || direct.map(|name| self.client.open_mission(name)));
        match detail {
            Some(Ok(mission)) => self.read_parts(&mission, true, || Ok(mission.clone())),
            Some(Err(fault)) if !matches!(fault.status, Some(404 | 409)) => {
                Err(projects.err().unwrap_or_else(|| self.client.explain(fault)))
            }
            _ => {
                let listed = self.search(projects?, name)?;
                self.read_parts(&listed, true, || Ok(self.client.open_mission(&listed.id)?))
            }
        }
    }

    /// Has no side effect on the server.
    pub(super) fn read_again(&self, id: &TicketId) -> Result<Arc<Snapshot>> {
        let seen = self.listed(id)?;
        self.read_parts(&seen, false, || {
            Ok(wire::Mission { branch: seen.branch.clone(), ..self.current(&seen)? })
        })
    }

    /// A branch may have been made since the mission was opened, and only the detail route reports it.
    pub(super) fn read_branch(&self, snapshot: &Snapshot) -> Result<Arc<Snapshot>> {
        let mut fresh = snapshot.clone();
        fresh.mission.branch = self.client.open_mission(&snapshot.mission.id)?.branch;
        fresh.branch_read_at = snapshot.newest_delivery().map(|delivery| delivery.id.clone());
        Ok(self.remember(fresh))
    }

    /// From the cache, or else from the server.
    pub(super) fn snapshot(&self, id: &TicketId) -> Result<Arc<Snapshot>> {
        let known = self.cache().snapshots.get(id).cloned();
        known.map_or_else(|| self.read_again(id), Ok)
    }

    /// The choices of the question that is open among `events`.
    pub(super) fn read_choices(&self, id: &TicketId, events: &[wire::Event]) -> Reply<Option<Choices>> {
        let Some(question) = open_question(events) else { return Ok(None) };
        Ok(self.client.request_of(id, question)?.as_ref().and_then(answer::choices))
    }

    fn remember(&self, snapshot: Snapshot) -> Arc<Snapshot> {
        let (snapshot, mut known) = (Arc::new(snapshot), self.cache());
        let mission = &snapshot.mission;
        if !mission.statuses.is_empty() {
            known.statuses.insert(mission.project_id.clone(), mission.statuses.clone());
        }
        known.snapshots.insert(mission.id.clone(), Arc::clone(&snapshot));
        snapshot
    }

    fn read_parts(
        &self,
        seen: &wire::Mission,
        opened: bool,
        mission: impl FnOnce() -> Result<wire::Mission> + Send,
    ) -> Result<Arc<Snapshot>> {
        let (client, id) = (&self.client, &seen.id);
        let before = self.cache().snapshots.get(id).cloned().unwrap_or_default();
        let resources = || match opened || before.resources.is_empty() {
            true => client.resources(&seen.project_id),
            false => Ok(before.resources.clone()),
        };
        let needed = || both(mission, || both(|| client.objectives(id), || client.deliveries(id)));
        let reported =
            || both(|| client.file_changes(id), || both(|| client.events(id), || client.context(id)));
        let kept = || both(resources, || both(|| client.artifacts(id), || client.attachments(id)));
        let ((mission, (objectives, deliveries)), (reported, kept)) = both(needed, || both(reported, kept));
        let ((mut changes, (events, context)), (resources, (artifacts, attachments))) = (reported, kept);
        let (mission, objectives, deliveries) = (mission?, objectives?, deliveries?);

        let newest = deliveries.rows.first().map(|delivery| delivery.id.clone());
        let is_new = newest.as_ref() != before.newest_delivery().map(|delivery| &delivery.id);
        if let Ok(changes) = &mut changes {
            let mut ids: Vec<_> =
                deliveries.rows.iter().filter_map(|row| row.objective_id.as_deref()).collect();
            ids.dedup();
            ids.truncate(OBJECTIVES_ASKED);
            client.complete_file_changes(id, &ids, changes);
        }
        let changes_missing = (changes.as_ref().err())
            .filter(|_| is_new || before.changes_missing.is_some())
            .map(|fault| fault.cause().to_owned());
        let project =
            self.cache().projects.iter().flatten().find(|row| row.id == mission.project_id).cloned();
        let mut faults = Vec::new();
        let events = or_earlier(events, &before.events, "events", &mut faults);
        let choices = self.read_choices(id, &events.rows);
        Ok(self.remember(Snapshot {
            project: project.unwrap_or_default(),
            resources: or_earlier(resources, &before.resources, "project's folders", &mut faults),
            changes: or_earlier(changes, &before.changes, "rationales", &mut faults),
            events,
            choices: or_earlier(choices, &None, "question's choices", &mut faults),
            artifacts: or_earlier(artifacts, &before.artifacts, "artifacts", &mut faults),
            attachments: or_earlier(attachments, &before.attachments, "attachments", &mut faults),
            context: or_earlier(context, &before.context, "context keys", &mut faults),
            branch_read_at: if opened { newest } else { before.branch_read_at.clone() },
            mission,
            objectives,
            deliveries,
            changes_missing,
            faults,
        }))
    }
}

/// If one part of a ticket cannot be read, notes that in `faults` and uses its earlier value.
fn or_earlier<T: Clone>(reply: Reply<T>, earlier: &T, name: &str, faults: &mut Vec<String>) -> T {
    reply.unwrap_or_else(|fault| {
        faults.push(format!("The {name} were not read: {}.", fault.cause().trim_end_matches('.')));
        earlier.clone()
    })
}
