//! `session.json`: which workflow runs, at which step, and what it has made.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::files::{self, Fault};
use super::project::{CONTEXT, Project, SESSION};
use super::schema::SchemaId;
use crate::error::{Context, Error, Result};

const SECTIONS: [&str; 4] = ["project", "current_context", "workflow_progress", "artifacts"];

/// Each of `SECTIONS` is an object or absent.
pub struct Session(pub Value);

#[derive(Debug, Default)]
pub struct SessionUpdate {
    pub workflow: Option<String>,
    pub step: Option<String>,
    /// A route decision to embed.
    pub route: Option<PathBuf>,
    pub artifacts: Vec<String>,
    pub schemas: Vec<String>,
}

impl Session {
    pub fn read(path: &Path) -> Result<Option<Self>, Fault> {
        if !path.exists() {
            return Ok(None);
        }
        let text = files::read_text(path)?;
        let json = files::parse_json(&text)?;
        let foreign = |key: &str, what: String| {
            let before = &text[..text.find(&format!("\"{key}\"")).unwrap_or(0)];
            let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
            let message = format!("not a workflow session, so perhaps another tool's: {what}");
            Err(Fault { message, position: Some((before.matches('\n').count() + 1, column)) })
        };
        let is_ours = SECTIONS.iter().chain(&["route_decision"]).any(|key| json.get(key).is_some());
        if !is_ours && json != json!({}) {
            return foreign("\0", "it has no `project`, `current_context` or `artifacts`".into());
        }
        if let Some(key) = SECTIONS.iter().find(|key| !(json[key].is_null() || json[key].is_object())) {
            return foreign(key, format!("`{key}` is not an object"));
        }
        let is_list = |key: &&str| json["artifacts"][key].is_null() || json["artifacts"][key].is_array();
        if let Some(key) = ["generated", "schemas_used"].into_iter().find(|key| !is_list(key)) {
            return foreign(key, format!("`artifacts.{key}` is not a list"));
        }
        if files::repeats_a_key(&text, &json) {
            return Err(Fault::new("an object has the same key twice"));
        }
        Ok(Some(Self(json)))
    }

    fn fresh() -> Self {
        let agents: Value = ["analyst", "pm", "architect", "developer", "qa", "ux-expert"]
            .into_iter()
            .map(|agent| (agent, json!({"activated": false, "last_task": null, "outputs": []})))
            .collect();
        Self(json!({
            "session_id": crate::model::new_id(),
            "created_at": files::now(),
            "last_updated": "",
            "route_decision": null,
            "project": {"name": "", "type": "", "workflow": "", "status": ""},
            "current_context": {"active_workflow": "", "current_step": 0, "active_agent": "", "current_task": ""},
            "workflow_progress": {"completed_steps": [], "current_step": 0, "next_steps": [], "blocked_steps": []},
            "artifacts": {"generated": [], "schemas_used": [], "context_files": []},
            "agents": agents,
            "user_preferences": {
                "workflow_mode": "interactive", "detail_level": "high", "feedback_frequency": "each_step"
            },
            "quality_gates": {"passed": [], "failed": [], "pending": []},
            "notes": [],
        }))
    }

    pub fn workflow(&self) -> Option<&str> {
        ["/project/workflow", "/current_context/active_workflow", "/route_decision/selected_workflow"]
            .iter()
            .find_map(|place| self.0.pointer(place)?.as_str().filter(|name| !name.is_empty()))
    }

    pub fn step(&self) -> Option<String> {
        ["current_context", "workflow_progress"]
            .iter()
            .find_map(|key| files::scalar(&self.0[key]["current_step"]))
    }

    pub fn listed(&self, key: &str) -> impl Iterator<Item = &str> {
        files::items(&self.0["artifacts"][key]).iter().filter_map(Value::as_str)
    }

    fn append(&mut self, key: &str, name: &str) {
        if self.listed(key).all(|listed| listed != name) {
            let list = &mut self.0["artifacts"][key];
            *list = files::items(list).iter().cloned().chain([name.into()]).collect();
        }
    }
}

pub fn update_session(folder: &Path, update: &SessionUpdate) -> Result<()> {
    let project = Project::around(folder, folder);
    let route = update.route.as_ref().map(|path| read_route(&project, folder, path)).transpose()?;
    let (context, path) = (project.root.join(CONTEXT), project.root.join(SESSION));
    // The file itself is replaced, so its folder holds the lock, which ends with the process.
    let _lock = fs::create_dir_all(&context)
        .and_then(|()| fs::File::open(&context))
        .and_then(|folder| folder.lock().map(|()| folder))
        .context(|| format!("cannot lock {}", context.display()))?;
    let found = Session::read(&path).map_err(|fault| {
        fault.in_file(SESSION.as_ref()).hint("It was left as it is. Mend it, or move it away.")
    })?;
    let mut session = found.unwrap_or_else(Session::fresh);
    if let Some(workflow) = update.workflow.as_deref() {
        session.0["project"]["workflow"] = workflow.into();
        session.0["current_context"]["active_workflow"] = workflow.into();
    }
    if let Some(step) = update.step.as_deref() {
        // A number where any reader gets the same text back, which rules out 1.10.
        let is_number = step.parse::<f64>().is_ok_and(|number| number.to_string() == step);
        let step = step.parse().ok().filter(|_| is_number).map_or_else(|| step.into(), Value::Number);
        session.0["current_context"]["current_step"] = step.clone();
        session.0["workflow_progress"]["current_step"] = step;
    }
    if let Some(route) = route {
        session.0["route_decision"] = route;
    }
    update.artifacts.iter().for_each(|name| session.append("generated", name));
    update.schemas.iter().for_each(|name| session.append("schemas_used", name));
    session.0["last_updated"] = files::now().into();
    files::write(&path, &files::json_text(&session.0)?)
}

fn read_route(project: &Project, folder: &Path, path: &Path) -> Result<Value> {
    let route = files::read_json(&folder.join(path)).map_err(|fault| fault.in_file(path))?;
    let mut errors = Vec::from_iter((!route.is_object()).then(|| "$: is not an object".to_owned()));
    let schema = project.schema_file("route_decision");
    if schema.exists() {
        errors = project
            .schemas
            .get(&SchemaId::File(schema.clone()))
            .map_err(|fault| fault.in_file(&schema))?
            .check(&route);
    }
    if errors.is_empty() {
        return Ok(route);
    }
    Err(Error::refused(format!(
        "{} is not a valid route decision:\n  {}",
        path.display(),
        errors.join("\n  ")
    ))
    .hint("The session was left as it is."))
}
