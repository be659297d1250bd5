//! The list of tickets, made from each project's list. It never touches a ticket's detail route.

use std::cmp::Reverse;

use super::Overlord;
use super::detail::{self, cut_off};
use crate::error::{Error, Result};
use crate::model::{Ticket, TicketId};
use crate::overlord::{Reply, Rows, each, wire};
use crate::review::TicketList;

/// Lists of missions lack the text of questions, so it is fetched for this many of the newest.
const QUESTIONS_READ: usize = 8;

/// A project, and its missions or the error in reading them.
type Listing = (wire::Project, Reply<Rows<wire::Mission>>);

impl Overlord {
    pub(super) fn inbox(&self) -> Result<TicketList> {
        let projects = self.read_projects()?;
        let mut list = TicketList::default();
        if projects.is_empty() {
            list.notices
                .push("This login sees no project. Join a workspace, or use a user token of one.".into());
        }
        let mut missions = Vec::new();
        for (project, reply) in self.listings(projects, false)? {
            match reply {
                Ok(rows) => list.notices.extend(cut_off(&rows, &format!("tickets of {}", project.name))),
                Err(fault) => {
                    let (name, cause) = (&project.name, fault.cause());
                    list.notices.push(format!("The tickets of {name} were not read: {cause}."));
                }
            }
            let rows = self.cache().lists.get(&project.id).cloned().unwrap_or_default();
            missions
                .extend(rows.into_iter().map(|mission| (detail::ticket(&mission, &project.name), mission)));
        }
        missions.sort_by_key(|(ticket, _)| Reverse(ticket.updated_at));
        list.notices.extend(detail::unknown_words(missions.iter().map(|(_, mission)| mission)));
        self.add_what_was_opened(&mut missions)?;
        self.add_questions(&mut missions);
        list.tickets = missions.into_iter().map(|(ticket, _)| ticket).collect();
        Ok(list)
    }

    /// Lists lack the delivery's summary, so it is copied from the tickets that were opened.
    fn add_what_was_opened(&self, missions: &mut [(Ticket, wire::Mission)]) -> Result<()> {
        for (ticket, mission) in missions {
            let snapshot = self.cache().snapshots.get(&mission.id).cloned();
            let current =
                |seen: &wire::Mission| seen.completed_objective_count == mission.completed_objective_count;
            if let Some(snapshot) = snapshot.filter(|snapshot| current(&snapshot.mission)) {
                self.add_delivery(ticket, &snapshot)?;
            }
        }
        Ok(())
    }

    fn add_questions(&self, missions: &mut [(Ticket, wire::Mission)]) {
        let mut asking: Vec<_> = missions.iter_mut().filter(|(_, mission)| may_be_asking(mission)).collect();
        let ids: Vec<_> = asking.iter().take(QUESTIONS_READ).map(|(ticket, _)| ticket.id.clone()).collect();
        let read = |id: &TicketId| -> Reply<_> {
            let events = self.client.events(id)?.rows;
            Ok((self.read_choices(id, &events).unwrap_or_default(), events))
        };
        let mut questions = each(&ids, read).into_iter();
        for (ticket, _) in &mut asking {
            match questions.next() {
                Some(Ok((choices, events))) => detail::add_question(ticket, &events, choices),
                _ => {
                    ticket.question =
                        Some("The agent may have a question. Open the ticket to read it.".into())
                }
            }
        }
    }

    pub(super) fn read_projects(&self) -> Result<Vec<wire::Project>> {
        let projects = self.client.projects().map_err(|fault| self.client.explain(fault))?;
        self.cache().projects = Some(projects.clone());
        Ok(projects)
    }

    /// From the cache, or else from the server.
    pub(super) fn projects(&self) -> Result<Vec<wire::Project>> {
        let known = self.cache().projects.clone();
        known.map_or_else(|| self.read_projects(), Ok)
    }

    /// Fails only if no project could be listed.
    fn listings(&self, projects: Vec<wire::Project>, history: bool) -> Result<Vec<Listing>> {
        let replies = each(&projects, |project| self.client.missions(&project.id, history));
        if let Some(Err(fault)) = replies.first().filter(|_| replies.iter().all(Result::is_err)) {
            return Err(self.client.explain(fault.clone()));
        }
        for (project, rows) in projects.iter().zip(&replies) {
            if let Ok(rows) = rows {
                self.cache().lists.insert(project.id.clone(), rows.rows.clone());
            }
        }
        Ok(projects.into_iter().zip(replies).collect())
    }

    /// Looks through every project: an old server knows a short id only in the caller's first workspace.
    pub(super) fn search(&self, projects: Vec<wire::Project>, name: &str) -> Result<wire::Mission> {
        let listings = self.listings(projects, true)?;
        let named = |mission: &&wire::Mission| {
            *mission.id == *name
                || mission.display_id.eq_ignore_ascii_case(name)
                || mission.display_id.rsplit(':').next() == Some(name)
        };
        let found: Vec<_> =
            listings.iter().flat_map(|(_, reply)| reply).flat_map(|list| &list.rows).filter(named).collect();
        match found[..] {
            [mission] => Ok(mission.clone()),
            [] => Err(match listings.iter().find_map(|(_, reply)| reply.as_ref().err()) {
                Some(fault) => fault.clone().into(),
                None => {
                    Error::not_found(format!("ticket {name} was not found on {}", self.client.login().url))
                        .hint("`ovr tickets --overlord` lists those that this login can see.")
                }
            }),
            _ => {
                let names: Vec<_> =
                    found.iter().map(|row| format!("{} ({})", row.display_id, row.id)).collect();
                Err(Error::invalid(format!("{name} could mean {}", names.join(" or ")))
                    .hint("Name it by its UUID."))
            }
        }
    }

    /// A mission as it was last seen.
    pub(super) fn listed(&self, id: &TicketId) -> Result<wire::Mission> {
        let known = self.cache();
        let opened = known.snapshots.get(id).map(|snapshot| &snapshot.mission);
        let seen =
            opened.or_else(|| known.lists.values().flatten().find(|mission| mission.id == *id)).cloned();
        drop(known);
        seen.map_or_else(|| self.search(self.projects()?, id), Ok)
    }

    /// A mission as it is now. It is read from its project's list, since its detail route marks it as seen.
    pub(super) fn current(&self, seen: &wire::Mission) -> Result<wire::Mission> {
        let rows = self.client.missions(&seen.project_id, true)?.rows;
        match rows.into_iter().find(|mission| mission.id == seen.id) {
            Some(mission) => Ok(mission),
            // It may have moved to another project.
            None => self.search(self.read_projects()?, &seen.id),
        }
    }
}

/// A question moves a mission to review while its objective goes on running.
fn may_be_asking(mission: &wire::Mission) -> bool {
    match &*mission.status_type {
        "review" | "blocked" => mission.has_executing_objective || mission.has_unseen_blocking_question,
        _ => false,
    }
}
