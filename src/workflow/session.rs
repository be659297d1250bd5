//! `session.json`: which workflow runs, at which step, and what it has made.

use std::path::Path;

use serde_json::{Value, json};

use super::files::{self, Fault};

const SECTIONS: [&str; 4] = ["project", "current_context", "workflow_progress", "artifacts"];

/// Each of `SECTIONS` is an object or absent.
pub struct Session(pub Value);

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

    pub fn fresh() -> Self {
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

    pub fn append(&mut self, key: &str, name: &str) {
        if self.listed(key).all(|listed| listed != name) {
            let list = &mut self.0["artifacts"][key];
            *list = files::items(list).iter().cloned().chain([name.into()]).collect();
        }
    }
}
