//! Requests that differ between old and new servers. None reports its version, so its replies have to tell.

use reqwest::Method;
use serde_json::json;

use super::http::url_segment;
use super::rows::{CAP, FileChanges, Rows};
use super::{Client, Fault, Reply, each, wire};
use crate::error::Error;
use crate::parallel::both;

/// Later servers cut their context route's list off here, without saying so.
const CONTEXT_CAP: usize = 100;

impl Client {
    /// Adds what a later server tells only for one objective at a time: warnings, and rows past the cap.
    pub fn complete_file_changes(&self, mission_id: &str, objective_ids: &[&str], all: &mut FileChanges) {
        if !all.paths_only {
            return;
        }
        let path = |id: &str| {
            format!("/api/missions/{}/file-changes?objectiveId={}", url_segment(mission_id), url_segment(id))
        };
        for part in each(objective_ids, |id| self.read(&path(id), FileChanges::read)).into_iter().flatten() {
            for row in part.list.rows {
                if !all.list.rows.iter().any(|known| known.id == row.id) {
                    all.list.rows.push(row);
                }
            }
            all.warnings.extend(part.warnings);
        }
        all.list.cut_off &= all.list.total.is_none_or(|total| total > all.list.rows.len());
    }

    /// Later servers keep statuses per project, old ones per workspace.
    pub fn statuses(&self, mission: &wire::Mission) -> Reply<Vec<wire::Status>> {
        match self.list(&format!("/api/projects/{}/statuses", url_segment(&mission.project_id))) {
            Err(fault) if fault.is_not_found() => {
                self.list(&format!("/api/workspaces/{}/statuses", url_segment(&mission.workspace_id)))
            }
            reply => reply,
        }
    }

    /// Later servers have a route for shared context; old ones have only the agents' protocol.
    pub fn context(&self, mission_id: &str) -> Reply<Rows<wire::ContextEntry>> {
        let route = || {
            let list =
                self.read(&format!("/api/missions/{}/context", url_segment(mission_id)), Rows::read)?;
            Ok(Rows { cut_off: list.cut_off || list.rows.len() == CONTEXT_CAP, ..list })
        };
        let protocol = || {
            let flags = json!({"--mission-id": mission_id, "--limit": CAP.to_string()});
            self.decode(self.protocol("read-context", flags)?, Rows::read)
        };
        match self.has_context_route.get() {
            Some(true) => route(),
            Some(false) => protocol(),
            // Asking both ways at once saves a round trip.
            None => match both(route, protocol) {
                (Ok(list), _) => {
                    _ = self.has_context_route.set(true);
                    Ok(list)
                }
                (Err(fault), Ok(list)) if fault.is_not_found() => {
                    _ = self.has_context_route.set(false);
                    Ok(list)
                }
                (Err(_), reply) => reply,
            },
        }
    }

    /// Makes `objective` the one that the next agent gets, ahead of the waiting ones among `all`.
    pub fn put_first(
        &self,
        mission_id: &str,
        objective: &wire::Objective,
        all: &[wire::Objective],
    ) -> Reply<()> {
        // An old server has one draft, and queues the rest behind it as `future`.
        if objective.state == "future" {
            return self.change_objective(&objective.id, &json!({"state": "draft"})).map(drop);
        }
        let others = |state: &'static str| {
            all.iter().filter(move |other| other.state == state && other.id != objective.id)
        };
        if objective.state != "draft"
            || !others("draft").any(|other| !other.is_blank() && other.position < objective.position)
        {
            return Ok(());
        }
        let order: Vec<_> =
            others("submitted").chain([objective]).chain(others("draft")).map(|row| &row.id).collect();
        let path = format!("/api/missions/{}/objectives/reorder", url_segment(mission_id));
        self.http.send(&Method::PATCH, &path, &json!({"orderedObjectiveIds": order})).map(drop)
    }

    /// Why a first request failed. What looks like a broken server may be one from before missions.
    pub fn explain(&self, fault: Fault) -> Error {
        if !fault.is_wrong_api && !matches!(fault.status, Some(401 | 404)) {
            return fault.into();
        }
        let probes =
            each(&["/api/meta", "/api/auth-providers", "/api/protocol/projects"], |path| self.http.get(path));
        let ticket_era = match &probes[..] {
            [Ok(meta), ..] if meta["capabilities"].is_object() => meta["capabilities"]["missions"] != true,
            [_, Ok(providers), _] if providers["email"].is_boolean() => false,
            [.., Ok(listing)] => listing["projects"].is_array(),
            // Such a server redirects other routes to a login page, and answers protocol routes with a 401.
            [.., Err(refusal)] => fault.is_wrong_api && !refusal.is_wrong_api && refusal.status == Some(401),
            _ => false,
        };
        if !ticket_era {
            return fault.into();
        }
        Error::failed(format!(
            "{} is a ticket-era Overlord server: its API does not return rationales",
            self.login().url
        ))
        .hint("Upgrade it to a version with missions, or have agents report to `ovr protocol` instead.")
    }
}
