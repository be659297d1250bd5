//! Reading from the server as a `Source`, and what only a server can do.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::Path;

use super::Overlord;
use crate::config::SourceKind;
use crate::error::{Context, Error, Result};
use crate::history::{LoadedComparison, Scope};
use crate::model::{ArtifactFile, RepoPath, TicketDetail, TicketId, Verdict};
use crate::overlord::Assignment;
use crate::review::{OptionalFeatures, ReadTickets, Signal, Source, TicketList};

impl Source for Overlord {}

impl ReadTickets for Overlord {
    fn name(&self) -> String {
        let url = &self.client.login().url;
        format!("Overlord at {}", url.split_once("://").map_or(&**url, |(_, place)| place))
    }

    fn kind(&self) -> SourceKind {
        SourceKind::Overlord
    }

    fn tickets(&self) -> Result<TicketList> {
        let list = self.inbox()?;
        self.follow_closed_missions(&list.tickets)?;
        Ok(list)
    }

    fn open(&self, name: &str) -> Result<TicketDetail> {
        let snapshot = self.read_opened(name)?;
        // A failure here is reported later, by the comparison, in place of the diff.
        _ = self.checkpoint_deliveries(&snapshot, None);
        let detail = self.detail(&snapshot)?;
        self.follow_closed_missions(std::slice::from_ref(&detail.ticket))?;
        Ok(detail)
    }

    fn reload(&self, ticket_id: &TicketId) -> Result<TicketDetail> {
        self.detail(&*self.read_again(ticket_id)?)
    }

    fn comparison(&self, ticket: &TicketDetail, scope: &Scope) -> Result<LoadedComparison> {
        let mut loaded = self.compare(&ticket.ticket.id, scope)?;
        loaded.is_approved = ticket.is_approved();
        Ok(loaded)
    }

    fn read_file(&self, file: &ArtifactFile) -> Result<Box<dyn Read + Send>> {
        Ok(Box::new(self.client.download(&file.location)?))
    }

    fn watch(&self, listen: &mut dyn FnMut(Signal) -> bool) {
        self.follow(listen);
    }
}

impl OptionalFeatures for Overlord {
    fn is_remote(&self) -> bool {
        true
    }

    fn listed_files(&self, ticket: &TicketDetail) -> Result<Option<Vec<RepoPath>>> {
        let snapshot = self.snapshot(&ticket.ticket.id)?;
        let named = ticket.rationales.iter().map(|each| &each.rationale.file_path);
        let paths =
            BTreeSet::from_iter(named.chain(snapshot.changes.list.rows.iter().map(|row| &row.file_path)));
        Ok(Some(paths.into_iter().map(|path| path.as_str().into()).collect()))
    }

    fn launchable_agent(&self, id: &TicketId, verdict: &Verdict) -> Option<String> {
        let objectives = self.client.objectives(id).ok()?;
        let feedback = objectives.iter().find(|row| Some(&row.id) == verdict.objective_id.as_ref())?;
        Assignment::of(feedback).launchable_agent().map(str::to_owned)
    }

    fn use_folder(&self, ticket: &TicketDetail, place: &RepoPath, folder: &Path) -> Result<()> {
        let snapshot = self.snapshot(&ticket.ticket.id)?;
        let found = self.places(&snapshot)?.into_iter().find(|each| each.name == *place);
        let found =
            found.ok_or_else(|| Error::refused("the ticket's places have changed").hint("Open it again."))?;
        self.name_folder(&snapshot, &found, folder)?;
        self.checkpoint_deliveries(&snapshot, Some(place))
    }

    fn launch(&self, id: &TicketId, verdict: &Verdict) -> Result<String> {
        let objectives = self.client.objectives(id)?;
        let feedback = objectives.iter().find(|row| Some(&row.id) == verdict.objective_id.as_ref());
        let feedback = feedback.filter(|objective| !objective.is_blank()).ok_or_else(|| {
            Error::refused("there is no feedback to launch an agent on").hint("Send the ticket back first.")
        })?;
        let assignment = Assignment::of(feedback);
        let agent = assignment.launchable_agent().ok_or_else(|| {
            Error::invalid("the feedback is assigned to no agent that can be launched")
                .hint("Launch one from Overlord's web page.")
        })?;
        self.client
            .launch(&feedback.id, &assignment)
            .context(|| format!("the feedback is on the ticket, but {agent} was not launched"))?;
        Ok(agent.to_owned())
    }
}
