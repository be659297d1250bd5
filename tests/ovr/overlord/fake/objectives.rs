//! The fake's routes that write objectives.

use serde_json::{Value, json};

use super::world::{Answer, Form, World, error, text};

impl World {
    /// Nothing is inherited from earlier objectives, and an old server drops the model.
    pub fn create_objective(&mut self, body: &Value) -> Answer {
        let mission = text(&body["missionId"]);
        if self.row("missions", mission).is_none() {
            return error(404, "Mission not found");
        }
        if let Some(refusal) = self.refuse_assignment(mission, body) {
            return refusal;
        }
        let row = self.add_objective(mission, text(&body["title"]), text(&body["instructionText"]));
        // The agent that was last launched in the project.
        let agent = body["assignedAgent"].as_str().unwrap_or("last-launched");
        let mut fields = json!({"resourceKey": body["resourceKey"], "assignedAgent": agent});
        if self.form == Form::New {
            (fields["model"], fields["reasoningEffort"]) =
                (body["model"].clone(), body["reasoningEffort"].clone());
        }
        (200, self.update("objectives", text(&row["id"]), fields))
    }

    pub fn launch(&mut self, id: &str, body: &Value) -> Answer {
        if body["agent"] == "manual" {
            return (400, json!({"error": "It stands for a person", "code": "manual_agent_not_launchable"}));
        }
        if self.row("objectives", id).is_none_or(|row| row["state"] != "draft") {
            return error(409, "Objective is not launchable");
        }
        let fields = json!({
            "state": "launching", "assignedAgent": body["agent"], "model": body["model"],
            "reasoningEffort": body["reasoningEffort"],
        });
        self.update("objectives", id, fields);
        (200, json!({"objectiveId": id, "requestedAgent": body["agent"], "status": "queued"}))
    }

    fn refuse_assignment(&mut self, mission: &str, body: &Value) -> Option<Answer> {
        let project = self.row("missions", mission).unwrap()["projectId"].clone();
        let (key, resources) = (&body["resourceKey"], self.rows("resources", "projectId", text(&project)));
        if key.is_string() && !resources.iter().any(|row| &row["resourceKey"] == key) {
            return Some((
                409,
                json!({"error": "No such resource", "code": "project_resource_key_not_found"}),
            ));
        }
        let lacks_agent = body["model"].is_string() && body["assignedAgent"].is_null();
        (self.form == Form::New && lacks_agent).then(|| error(400, "A model needs an agent"))
    }

    pub fn change_objective(&mut self, id: &str, body: &Value) -> Answer {
        let Some(row) = self.row("objectives", id) else { return error(404, "Objective not found") };
        if let Some(refusal) = self.refuse_assignment(text(&row["missionId"]), body) {
            return refusal;
        }
        if body.get("instructionText").is_some() && matches!(text(&row["state"]), "executing" | "complete") {
            return error(400, "The text is locked");
        }
        if self.form == Form::New && (body["state"] == "future" || body.get("position").is_some()) {
            return error(400, "Not allowed");
        }
        if self.form == Form::Old && body["state"] == "draft" {
            for other in
                self.objectives(text(&row["missionId"])).iter().filter(|other| other["state"] == "draft")
            {
                self.update("objectives", text(&other["id"]), json!({"state": "future"}));
            }
        }
        (200, self.update("objectives", id, body.clone()))
    }
}
