//! The requests that a later server opens for questions.

use serde_json::{Value, json};

use super::world::{Answer, World, error, text};

impl World {
    /// It has no channel, like that of most launches. Only resolving closes it.
    pub fn open_request(&mut self, ask: &Value) {
        let summary: String = text(&ask["summary"]).chars().take(2000).collect();
        let request = json!({
            "missionId": ask["missionId"], "objectiveId": ask["objectiveId"], "kind": "question", "summary": summary,
            "options": [], "allowsFreeText": true, "status": "open", "revision": 3,
            "delivery": {"mode": "read_only", "reason": "no_latch_session", "stage": null},
        });
        self.insert("agent-requests", request);
    }

    /// A test sets `arrival` on the request to the stage at which its answer ends.
    pub fn resolve(&mut self, id: &str, body: &Value) -> Answer {
        let (request, resolution) = (self.row("agent-requests", id).unwrap(), &body["resolution"]);
        let mode = text(&request["delivery"]["mode"]);
        if request["revision"] != body["expectedRevision"]
            || request["status"] != "open"
            || mode == "read_only"
        {
            return error(409, "The request cannot be resolved");
        }
        let mut options = request["options"].as_array().unwrap().iter();
        let words = match options.find(|option| option["optionId"] == resolution["optionId"]) {
            Some(option) => &option["label"],
            None if request["allowsFreeText"] == true && resolution["text"].is_string() => {
                &resolution["text"]
            }
            None => return (400, json!({"error": "Invalid resolution", "code": "invalid_resolution"})),
        };
        self.add_event(text(&request["missionId"]), "answer", text(words));
        let stage =
            request["arrival"].as_str().unwrap_or(if mode == "latch" { "confirmed" } else { "recorded" });
        let delivery = json!({
            "mode": "read_only", "reason": "request_closed", "stage": stage,
            "failureMessage": (stage == "failed").then_some("The terminal is gone"),
        });
        let fields = json!({"status": "resolved", "resolution": resolution, "delivery": delivery});
        (200, json!({"resolved": true, "request": self.update("agent-requests", id, fields)}))
    }
}
