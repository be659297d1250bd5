//! The routes that old and new servers share. Ids are UUIDs: several routes mishandle a short id.

use std::io::Read;
use std::sync::OnceLock;

use reqwest::Method;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::http::{Http, url_segment};
use super::{Assignment, Fault, FileChanges, Login, Reply, Rows, wire};

/// Making one does no I/O. Every call blocks.
pub struct Client {
    pub(super) http: Http,
    pub(super) has_context_route: OnceLock<bool>,
    pub(super) lacks_requests_route: OnceLock<()>,
}

impl Client {
    pub fn new(login: Login) -> Self {
        Self {
            http: Http::new(login),
            has_context_route: OnceLock::new(),
            lacks_requests_route: OnceLock::new(),
        }
    }

    pub fn login(&self) -> &Login {
        &self.http.login
    }

    pub fn meta(&self) -> Reply<wire::Meta> {
        self.read("/api/meta", serde_json::from_value)
    }

    /// The projects of all the caller's workspaces.
    pub fn projects(&self) -> Reply<Vec<wire::Project>> {
        self.list("/api/projects")
    }

    pub fn resources(&self, project_id: &str) -> Reply<Vec<wire::Resource>> {
        self.list(&format!("/api/projects/{}/resources", url_segment(project_id)))
    }

    /// Without `history`, a later server leaves out missions that ended weeks ago, and adds the others' objectives.
    pub fn missions(&self, project_id: &str, history: bool) -> Reply<Rows<wire::Mission>> {
        let query = if history { "?includeAllCompleted=1" } else { "?includeObjectives=1" };
        self.read(&format!("/api/projects/{}/missions{query}", url_segment(project_id)), Rows::read)
    }

    /// A mission's detail, by either id. **This clears its unseen flags for every member**, so it is
    /// only for a mission that the user opened.
    pub fn open_mission(&self, name: &str) -> Reply<wire::Mission> {
        self.read(&format!("/api/missions/{}", url_segment(name)), serde_json::from_value)
    }

    /// By position.
    pub fn objectives(&self, mission_id: &str) -> Reply<Vec<wire::Objective>> {
        let mut objectives: Vec<wire::Objective> = self.part(mission_id, "objectives")?.rows;
        objectives.sort_by_key(|objective| objective.position);
        Ok(objectives)
    }

    /// Newest first, as are the next three.
    pub fn events(&self, mission_id: &str) -> Reply<Rows<wire::Event>> {
        self.part(mission_id, "events")
    }

    pub fn deliveries(&self, mission_id: &str) -> Reply<Rows<wire::Delivery>> {
        self.part(mission_id, "deliveries")
    }

    pub fn artifacts(&self, mission_id: &str) -> Reply<Rows<wire::Artifact>> {
        self.part(mission_id, "artifacts")
    }

    pub fn file_changes(&self, mission_id: &str) -> Reply<FileChanges> {
        self.read(&format!("/api/missions/{}/file-changes", url_segment(mission_id)), FileChanges::read)
    }

    pub fn attachments(&self, mission_id: &str) -> Reply<Rows<wire::Attachment>> {
        self.decode(self.protocol("attachment-list", json!({"--mission-id": mission_id}))?, Rows::read)
    }

    pub fn download(&self, url: &str) -> Reply<impl Read + Send + use<>> {
        self.http.request(&Method::GET, url, |request| request)
    }

    pub fn create_mission(&self, project_id: &str, objective: &str) -> Reply<wire::Mission> {
        let fields = json!({"projectId": project_id, "firstObjective": objective});
        self.write(&Method::POST, "/api/missions", &fields)
    }

    pub fn change_mission(&self, mission_id: &str, fields: &Value) -> Reply<wire::Mission> {
        self.write(&Method::PATCH, &format!("/api/missions/{}", url_segment(mission_id)), fields)
    }

    /// Not safe to repeat.
    pub fn add_objective(
        &self,
        mission_id: &str,
        title: &str,
        text: &str,
        assignment: &Assignment,
    ) -> Reply<wire::Objective> {
        let mut fields = objective_fields(title, text, Some(assignment));
        fields["missionId"] = json!(mission_id);
        self.write(&Method::POST, "/api/objectives", &without_nulls(fields))
    }

    /// Without an `assignment`, it keeps the one that it has.
    pub fn rewrite_objective(
        &self,
        objective_id: &str,
        title: &str,
        text: &str,
        assignment: Option<&Assignment>,
    ) -> Reply<wire::Objective> {
        self.change_objective(objective_id, &objective_fields(title, text, assignment))
    }

    pub fn change_objective(&self, objective_id: &str, fields: &Value) -> Reply<wire::Objective> {
        self.write(&Method::PATCH, &format!("/api/objectives/{}", url_segment(objective_id)), fields)
    }

    pub fn delete_objective(&self, objective_id: &str) -> Reply<()> {
        let path = format!("/api/objectives/{}", url_segment(objective_id));
        self.http.send(&Method::DELETE, &path, &json!({})).map(drop)
    }

    /// Asks a runner to start the agent of `assignment`. Its model is sent too, as a launch clears what it omits.
    pub fn launch(&self, objective_id: &str, assignment: &Assignment) -> Reply<()> {
        let Assignment { assigned_agent, model, reasoning_effort, .. } = assignment;
        let fields = without_nulls(
            json!({"agent": assigned_agent, "model": model, "reasoningEffort": reasoning_effort}),
        );
        let path = format!("/api/objectives/{}/launch", url_segment(objective_id));
        self.http.send(&Method::POST, &path, &fields).map(drop)
    }

    /// Adds an event under the caller's name. The same `text` and `turn` again add nothing.
    /// The server files it under the first objective that is not complete, and shows it to that one's agent.
    pub fn note(&self, mission_id: &str, text: &str, turn: &str) -> Reply<()> {
        let flags = json!({
            "--mission-id": mission_id,
            "--hook-type": "UserPromptSubmit",
            "--prompt": text,
            "--turn-index": turn,
        });
        self.protocol("hook-event", flags).map(drop)
    }

    pub fn write_context(&self, mission_id: &str, key: &str, text: &str) -> Reply<()> {
        self.protocol("write-context", json!({"--mission-id": mission_id, "--key": key, "--value": text}))
            .map(drop)
    }

    /// Every flag's value must be a string; the server ignores a number.
    pub(super) fn protocol(&self, command: &str, flags: Value) -> Reply<Value> {
        self.http.send(&Method::POST, &format!("/api/protocol/{command}"), &json!({"flags": flags}))
    }

    pub(super) fn list<T: DeserializeOwned>(&self, path: &str) -> Reply<Vec<T>> {
        Ok(self.read(path, Rows::read)?.rows)
    }

    pub(super) fn read<T>(&self, path: &str, read: impl FnOnce(Value) -> serde_json::Result<T>) -> Reply<T> {
        self.decode(self.http.get(path)?, read)
    }

    pub(super) fn decode<T>(
        &self,
        reply: Value,
        read: impl FnOnce(Value) -> serde_json::Result<T>,
    ) -> Reply<T> {
        read(reply).map_err(|error| {
            Fault::unexpected(self.login(), 200, &format!("answered with JSON of an unknown shape ({error})"))
        })
    }

    fn part<T: DeserializeOwned>(&self, mission_id: &str, name: &str) -> Reply<Rows<T>> {
        self.read(&format!("/api/missions/{}/{name}", url_segment(mission_id)), Rows::read)
    }

    fn write<T: DeserializeOwned>(&self, method: &Method, path: &str, fields: &Value) -> Reply<T> {
        self.decode(self.http.send(method, path, fields)?, serde_json::from_value)
    }
}

fn objective_fields(title: &str, text: &str, assignment: Option<&Assignment>) -> Value {
    let mut fields = json!(assignment);
    (fields["title"], fields["instructionText"]) = (json!(title), json!(text));
    fields
}

fn without_nulls(mut fields: Value) -> Value {
    fields.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    fields
}
