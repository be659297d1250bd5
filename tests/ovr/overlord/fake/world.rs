//! What the fake server holds: tables of JSON rows, oldest first.

use std::collections::HashMap;

use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    /// Contract 27.
    #[default]
    Old,
    /// Contract 182: wrapped lists, statuses per project, no blank draft, a context route, no rationales.
    New,
}

pub type Answer = (u16, Value);

pub fn error(status: u16, words: &str) -> Answer {
    (status, json!({"error": words}))
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

#[derive(Default)]
pub struct World {
    pub form: Form,
    tables: HashMap<String, Vec<Value>>,
    /// The change feed.
    pub changes: Vec<Value>,
    /// Counts rows, and the seconds of a clock that stays in the past.
    ticks: i64,
}

impl World {
    pub fn table(&mut self, name: &str) -> &mut Vec<Value> {
        self.tables.entry(name.to_owned()).or_default()
    }

    /// The rows whose `key` is `id`.
    pub fn rows(&mut self, name: &str, key: &str, id: &str) -> Vec<Value> {
        self.table(name).iter().filter(|row| row[key] == id).cloned().collect()
    }

    pub fn row(&mut self, name: &str, id: &str) -> Option<Value> {
        self.rows(name, "id", id).pop()
    }

    pub fn insert(&mut self, name: &str, fields: Value) -> Value {
        self.ticks += 1;
        let now = format!("{:.3}", jiff::Timestamp::from_second(1_700_000_000 + self.ticks).unwrap());
        let id = format!("00000000-0000-4000-8000-{:012}", self.ticks);
        self.table(name).push(json!({"id": id, "createdAt": now, "updatedAt": now}));
        self.update(name, &id, fields)
    }

    pub fn update(&mut self, name: &str, id: &str, fields: Value) -> Value {
        let row = self.table(name).iter_mut().find(|row| row["id"] == id).unwrap();
        row.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        let row = row.clone();
        // As on the real server, events and context never reach the feed.
        if name == "missions" {
            self.changes
                .push(json!({"entityType": "mission", "projectId": row["projectId"], "missionId": id}));
        }
        row
    }

    /// Their names mislead, and their ids differ from board to board.
    pub fn statuses(&self, board: &str) -> Value {
        let types = ["draft", "execute", "review", "complete", "complete", "blocked", "cancelled"];
        let rows = types.iter().enumerate().rev().map(|(position, kind)| {
            json!({"id": format!("{board}/{kind}/{position}"), "name": "Done", "type": kind, "position": position})
        });
        rows.collect()
    }

    pub fn statuses_of(&self, mission: &Value) -> Vec<Value> {
        let board = text(&mission[if self.form == Form::Old { "workspaceId" } else { "projectId" }]);
        self.statuses(board).as_array().unwrap().clone()
    }

    pub fn move_to(&mut self, id: &str, kind: &str) {
        let mission = self.row("missions", id).unwrap();
        let status = self.statuses_of(&mission).into_iter().rfind(|status| status["type"] == kind).unwrap();
        self.update("missions", id, json!({"statusId": status["id"], "statusType": kind}));
    }

    /// By position.
    pub fn objectives(&mut self, mission: &str) -> Vec<Value> {
        let mut rows = self.rows("objectives", "missionId", mission);
        rows.sort_by_key(|row| row["position"].as_i64());
        rows
    }

    /// On an old server it queues behind the draft, even a blank one.
    pub fn add_objective(&mut self, mission: &str, title: &str, words: &str) -> Value {
        let all = self.objectives(mission);
        let behind = self.form == Form::Old && all.iter().any(|row| row["state"] == "draft");
        let state = if behind { "future" } else { "draft" };
        let fields = json!({
            "missionId": mission, "position": all.len(), "title": title, "instructionText": words, "state": state,
        });
        self.insert("objectives", fields)
    }

    pub fn add_event(&mut self, mission: &str, kind: &str, summary: &str) -> Value {
        let fields = json!({"missionId": mission, "type": kind, "summary": summary, "actor": {"displayName": "token-owner"}});
        self.insert("events", fields)
    }

    /// A mission as a list has it.
    pub fn listed(&mut self, mut mission: Value) -> Value {
        let objectives = self.objectives(text(&mission["id"]));
        let count = |state: &str| objectives.iter().filter(|row| row["state"] == state).count();
        mission["hasExecutingObjective"] = json!(count("executing") > 0);
        mission["completedObjectiveCount"] = json!(count("complete"));
        mission.as_object_mut().unwrap().remove("branch");
        mission
    }
}
