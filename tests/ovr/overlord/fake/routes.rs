//! The fake's REST routes.

use serde_json::{Value, json};

use super::Request;
use super::world::{Answer, Form, World, error, text};

const CAP: usize = 200;

impl World {
    pub fn answer(&mut self, request: &Request) -> Answer {
        let route: Vec<_> = request.path.split('/').skip(2).collect();
        let (body, old) = (&request.body, self.form == Form::Old);
        let reply = match (&*request.method, &route[..]) {
            ("GET", ["auth-providers"]) => json!({"email": true, "github": false}),
            ("GET", ["meta"]) => {
                json!({"capabilities": {"missions": true}, "workspaces": [{"id": "acme", "name": "Acme"}]})
            }
            ("GET", ["projects"]) => json!(self.table("projects")),
            ("POST", ["projects"]) => {
                let workspace = body["workspaceId"].as_str().unwrap_or("acme");
                let project =
                    self.insert("projects", json!({"name": body["name"], "workspaceId": workspace}));
                let path = &body["primaryResource"]["directoryPath"];
                let resource = json!({"projectId": project["id"], "resourceKey": "repo", "path": path, "isPrimary": true});
                self.insert("resources", resource);
                project
            }
            ("GET", ["projects", id, "resources"]) => json!(self.rows("resources", "projectId", id)),
            ("GET", ["projects", id, "missions"]) => {
                let all = old || request.query == "includeAllCompleted=1";
                let rows = self.rows("missions", "projectId", id).into_iter();
                let listed = |mut row: Value| {
                    if !old && request.query == "includeObjectives=1" {
                        row["objectives"] = json!(self.objectives(text(&row["id"])));
                    }
                    self.listed(row)
                };
                rows.filter(|row| all || row["longDone"] != true).map(listed).collect()
            }
            ("GET", ["workspaces", id, "statuses"]) if old => self.statuses(id),
            ("GET", ["projects", id, "statuses"]) if !old => self.statuses(id),
            ("POST", ["missions"]) => self.create_mission(body),
            ("GET", ["missions", name]) => return self.open(name),
            ("PATCH", ["missions", id]) => return self.change_mission(id, body),
            ("GET", ["missions", id, "objectives"]) => json!(self.objectives(id)),
            ("GET", ["missions", id, "context"]) if !old => self.newest("context", id, &request.query),
            ("GET", ["missions", id, name @ ("events" | "artifacts" | "deliveries" | "file-changes")]) => {
                self.newest(name, id, &request.query)
            }
            ("PATCH", ["missions", _, "objectives", "reorder"]) if !old => {
                for (position, id) in body["orderedObjectiveIds"].as_array().unwrap().iter().enumerate() {
                    self.update("objectives", text(id), json!({"position": 100 + position}));
                }
                json!([])
            }
            ("POST", ["objectives"]) => return self.create_objective(body),
            ("PATCH", ["objectives", id]) => return self.change_objective(id, body),
            ("DELETE", ["objectives", id]) => {
                self.table("objectives").retain(|row| row["id"] != *id);
                json!({"ok": true})
            }
            ("POST", ["objectives", id, "launch"]) => return self.launch(id, body),
            ("GET", ["storage", "attachments", _]) => json!("503 at noon\n"),
            ("GET", ["agent-requests"]) if !old => {
                let mission = request.query.trim_start_matches("missionId=");
                json!({"requests": self.newest("agent-requests", mission, "")})
            }
            ("POST", ["agent-requests", id, "resolve"]) if !old => return self.resolve(id, body),
            ("POST", ["protocol", command]) => return self.protocol(command, &body["flags"]),
            _ => return (404, json!("<!DOCTYPE html><pre>Cannot find it</pre>")),
        };
        (200, reply)
    }

    fn newest(&mut self, name: &str, mission: &str, query: &str) -> Value {
        let wrapped = self.form == Form::New && matches!(name, "deliveries" | "file-changes");
        let objective = query.strip_prefix("objectiveId=").filter(|_| wrapped);
        let mut rows = self.rows(name, "missionId", mission);
        rows.retain(|row| objective.is_none_or(|id| row["objectiveId"] == id));
        let items: Value = rows.iter().rev().take(CAP).cloned().collect();
        if !wrapped {
            return items;
        }
        let warnings = objective.map(|id| self.row("objectives", id).unwrap()["captureWarnings"].clone());
        json!({"items": items, "total": rows.len(), "limit": CAP, "capture": {"warnings": warnings}})
    }

    fn create_mission(&mut self, body: &Value) -> Value {
        let project = self.row("projects", text(&body["projectId"])).unwrap();
        let workspace = text(&project["workspaceId"]);
        let number = self.rows("missions", "workspaceId", workspace).len() + 1;
        let fields = json!({
            "projectId": project["id"], "workspaceId": workspace, "displayId": format!("{workspace}:{number}"),
            "title": body["firstObjective"], "priority": "normal",
            // A prediction, as long as it is pending.
            "branch": {"name": "predicted", "baseBranch": "main", "worktreePath": "/nowhere", "status": "pending"},
        });
        let mission = self.insert("missions", fields);
        let (id, words) = (text(&mission["id"]), text(&body["firstObjective"]));
        self.move_to(id, "draft");
        self.add_objective(id, words, words);
        mission
    }

    /// It clears the unseen flag for everyone. An old server knows short ids in the first workspace only.
    fn open(&mut self, name: &str) -> Answer {
        let by_short_id = self.form == Form::New || name.starts_with("acme:");
        let named = |row: &&mut Value| row["id"] == name || by_short_id && row["displayId"] == name;
        let Some(mission) = self.table("missions").iter_mut().find(named) else {
            return error(404, "Mission not found");
        };
        mission["hasUnseenBlockingQuestion"] = json!(false);
        let mission = mission.clone();
        let mut detail = self.listed(mission.clone());
        detail["branch"] = mission["branch"].clone();
        detail["statuses"] = json!(self.statuses_of(&mission));
        (200, detail)
    }

    /// No transition is checked, and unknown fields are ignored.
    fn change_mission(&mut self, id: &str, body: &Value) -> Answer {
        let Some(mission) = self.row("missions", id) else { return error(400, "Not a UUID") };
        if let Some(wanted) = body.get("statusId") {
            let Some(status) = self.statuses_of(&mission).into_iter().find(|row| &row["id"] == wanted) else {
                return error(if self.form == Form::Old { 400 } else { 409 }, "Unknown status");
            };
            self.update("missions", id, json!({"statusId": wanted, "statusType": status["type"]}));
        }
        if let Some(priority) = body.get("priority") {
            if !["low", "normal", "high", "urgent"].contains(&text(priority)) {
                return error(400, "Invalid priority");
            }
            self.update("missions", id, json!({"priority": priority}));
        }
        (200, self.row("missions", id).unwrap())
    }
}
