//! The fake's protocol endpoint: what agents call, and the little of it that a reviewer needs.

use serde_json::{Value, json};

use super::world::{Answer, Form, World, error, text};

impl World {
    pub fn protocol(&mut self, command: &str, flags: &Value) -> Answer {
        let id = text(&flags["--mission-id"]);
        if self.row("missions", id).is_none() {
            return error(404, "Mission not found");
        }
        let reply = match command {
            "attach" => self.attach(id, flags),
            "deliver" => self.deliver(id, &serde_json::from_str(text(&flags["--payload-json"])).unwrap()),
            "update" => self.add_event(id, "update", text(&flags["--summary"])),
            "ask" => {
                self.move_to(id, "review");
                self.update("missions", id, json!({"hasUnseenBlockingQuestion": true}));
                let asking = self.objectives(id).into_iter().find(|row| row["state"] == "executing").unwrap();
                let ask = self.add_event(id, "ask", text(&flags["--question"]));
                let ask = self.update("events", text(&ask["id"]), json!({"objectiveId": asking["id"]}));
                if self.form == Form::New {
                    self.open_request(&ask);
                }
                ask
            }
            "hook-event" => {
                let (words, turn) = (&flags["--prompt"], &flags["--turn-index"]);
                let same = |event: &Value| &event["summary"] == words && &event["turn"] == turn;
                self.rows("events", "missionId", id).into_iter().find(same).unwrap_or_else(|| {
                    let event = self.add_event(id, "user_follow_up", text(words));
                    // `--objective-id` is ignored.
                    let all = self.objectives(id);
                    let objective = all.iter().find(|row| row["state"] != "complete").or(all.last()).unwrap();
                    self.update(
                        "events",
                        text(&event["id"]),
                        json!({"turn": turn, "objectiveId": objective["id"]}),
                    )
                })
            }
            "write-context" => self.insert(
                "context",
                json!({"missionId": id, "key": flags["--key"], "value": flags["--value"]}),
            ),
            "read-context" => {
                // A limit that is not a string is ignored.
                let limit = text(&flags["--limit"]).parse().unwrap_or(50);
                self.rows("context", "missionId", id).into_iter().rev().take(limit).collect()
            }
            "attachment-list" => json!(self.rows("attachments", "missionId", id)),
            _ => return error(404, "Unknown protocol subcommand"),
        };
        (200, reply)
    }

    /// An old server hands out its draft even if that is blank, and then adds a blank one.
    fn attach(&mut self, id: &str, flags: &Value) -> Value {
        let (all, old) = (self.objectives(id), self.form == Form::Old);
        let in_state = |state: &&str| {
            all.iter().find(|row| row["state"] == *state && (old || row["instructionText"] != ""))
        };
        let next = ["executing", "launching", "submitted", "draft"].iter().find_map(in_state).unwrap();
        let session =
            json!({"state": "executing", "assignedAgent": flags["--agent"], "model": flags["--model"]});
        let objective = self.update("objectives", text(&next["id"]), session);
        if old && !self.objectives(id).iter().any(|row| row["state"] == "draft") {
            match all.iter().find(|row| row["state"] == "future") {
                Some(queued) => self.update("objectives", text(&queued["id"]), json!({"state": "draft"})),
                None => {
                    // It inherits the agent, but neither the model nor the resource.
                    let blank = self.add_objective(id, "New objective", "");
                    self.update("objectives", text(&blank["id"]), json!({"assignedAgent": flags["--agent"]}))
                }
            };
        }
        self.move_to(id, "execute");
        let history: Value = self.rows("events", "missionId", id).into_iter().take(100).collect();
        json!({"sessionKey": "key", "objective": {"objective": objective["instructionText"]}, "history": history})
    }

    fn deliver(&mut self, id: &str, payload: &Value) -> Value {
        let objective = self.objectives(id).into_iter().find(|row| row["state"] == "executing").unwrap();
        self.update("objectives", text(&objective["id"]), json!({"state": "complete"}));
        let at = self.add_event(id, "delivery", text(&payload["summary"]))["createdAt"].clone();
        let of_objective = |mut row: Value| {
            (row["missionId"], row["objectiveId"]) = (json!(id), objective["id"].clone());
            row
        };
        let mut report = payload["deliveryReport"].clone();
        if self.form == Form::New {
            for item in report["agentReport"]["deferredWork"].as_array_mut().into_iter().flatten() {
                *item = json!({"id": "d", "title": item.clone(), "doneWhen": null});
            }
        }
        let delivery = json!({
            "summary": payload["summary"], "verificationSummary": payload["verificationSummary"], "report": report,
            "deliveredAt": at, "agentIdentifier": objective["assignedAgent"],
        });
        let delivery = self.insert("deliveries", of_objective(delivery));
        for said in payload["changeRationales"].as_array().into_iter().flatten() {
            let row = match self.form {
                Form::Old => json!({
                    "filePath": said["file_path"], "label": said["label"], "summary": said["summary"],
                    "why": said["why"], "impact": said["impact"], "createdAt": at,
                }),
                Form::New => json!({"filePath": said["file_path"], "observedAt": at, "createdAt": null}),
            };
            self.insert("file-changes", of_objective(row));
        }
        for artifact in payload["artifacts"].as_array().into_iter().flatten() {
            let row = json!({
                "deliveryId": delivery["id"], "type": artifact["type"], "label": artifact["label"],
                "contentText": artifact["content"], "contentJson": null,
            });
            self.insert("artifacts", of_objective(row));
        }
        self.move_to(id, "review");
        json!({"deliveryId": delivery["id"]})
    }
}
