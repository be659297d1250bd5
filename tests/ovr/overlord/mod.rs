//! `--overlord`, against a fake server that each test starts for itself.

mod acting;
mod assignment;
mod checks;
mod console;
mod diff;
mod doctor;
mod fake;
mod faults;
mod hooks;
mod places;
mod questions;
mod rationales;
mod reading;
mod scenario;

use std::process::Command;

use fake::{Fake, Form, TOKEN};
use serde_json::{Value, json};

use crate::support::{Outcome, Sandbox, binary, rationale};

const FORMS: [Form; 2] = [Form::Old, Form::New];

/// A checkout, and its project on a server. The test plays the agents, over HTTP.
struct Team {
    sandbox: Sandbox,
    url: String,
    token: String,
    project: String,
    http: reqwest::blocking::Client,
}

fn start(form: Form) -> (Fake, Team) {
    let fake = Fake::start(form);
    let team = Team::at(&fake.url, TOKEN);
    (fake, team)
}

impl Team {
    fn at(url: &str, token: &str) -> Self {
        #[allow(deprecated, reason = "it is the provider that the product uses")]
        let provider = rustls::crypto::ring::default_provider();
        _ = provider.install_default();
        let http = reqwest::blocking::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        let mut team = Self {
            sandbox: Sandbox::new(),
            url: url.into(),
            token: token.into(),
            project: String::new(),
            http,
        };
        let name = format!("Shop {}", fastrand::u32(..));
        let fields = json!({"name": name, "primaryResource": {"directoryPath": team.sandbox.repo}});
        team.project = id(&team.call("POST", "/api/projects", &fields));
        team
    }

    #[track_caller]
    fn call(&self, method: &str, path: &str, body: &Value) -> Value {
        let request = self
            .http
            .request(method.parse().unwrap(), format!("{}{path}", self.url))
            .bearer_auth(&self.token);
        let response = if body.is_null() { request } else { request.json(body) }.send().unwrap();
        assert!(response.status().is_success(), "{method} {path}: {:?}", response.text());
        response.json().unwrap()
    }

    /// Every variable that could lead to another server than ours is set.
    fn environment(&self) -> Vec<(&'static str, String)> {
        vec![
            ("OVERLORD_BACKEND_URL", self.url.clone()),
            ("OVERLORD_USER_TOKEN", self.token.clone()),
            ("OVLD_HOME", self.sandbox.root.join("ovld").display().to_string()),
        ]
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = self.sandbox.command(binary());
        command.envs(self.environment()).args(args).arg("--overlord");
        command
    }

    fn ovr(&self, args: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(args))
    }

    fn create(&self, objective: &str) -> Mission<'_> {
        self.create_in(&self.project, objective)
    }

    fn create_in(&self, project: &str, objective: &str) -> Mission<'_> {
        let created =
            self.call("POST", "/api/missions", &json!({"projectId": project, "firstObjective": objective}));
        let short_id = created["displayId"].as_str().unwrap().to_owned();
        Mission { team: self, id: id(&created), short_id, session: Default::default() }
    }

    /// A mission whose agent changed `a/f`, said why, and delivered.
    fn delivered(&self) -> Mission<'_> {
        let mission = self.create("Spell out seven");
        mission.attach();
        self.sandbox.replace("a/f", "7\n", "seven\n");
        mission.deliver(&[("Spell it", "a/f")]);
        mission
    }

    /// Ties a folder to a project, as `ovld` does.
    fn link(&self, folder: &std::path::Path, project: &str) {
        std::fs::create_dir_all(folder.join(".overlord")).unwrap();
        std::fs::write(folder.join(".overlord/project.json"), json!({"projectId": project}).to_string())
            .unwrap();
        std::fs::write(folder.join(".git/info/exclude"), ".overlord\n").unwrap();
    }
}

struct Mission<'a> {
    team: &'a Team,
    id: String,
    short_id: String,
    session: std::cell::RefCell<Value>,
}

impl Mission<'_> {
    fn protocol(&self, command: &str, mut flags: Value) -> Value {
        flags["--mission-id"] = json!(self.id);
        if command != "attach" && self.session.borrow().is_string() {
            flags["--session-key"] = self.session.borrow().clone();
        }
        self.team.call("POST", &format!("/api/protocol/{command}"), &json!({"flags": flags}))
    }

    fn attach(&self) -> Value {
        let attached = self.protocol("attach", json!({"--agent": "claude", "--model": "sonnet"}));
        self.session.replace(attached["sessionKey"].clone());
        attached
    }

    /// The instruction that an agent gets by attaching now.
    fn next_instruction(&self) -> String {
        self.attach()["objective"]["objective"].as_str().unwrap().to_owned()
    }

    /// Each of `said` is a label and a path.
    fn deliver(&self, said: &[(&str, &str)]) {
        self.deliver_with(said, json!({"type": "test_results", "label": "Tests", "content": "13 passed"}));
    }

    fn deliver_with(&self, said: &[(&str, &str)], artifact: Value) {
        let payload = json!({
            "summary": "It is spelt out.",
            "verificationSummary": "Ran the tests.",
            "changeRationales": said.iter().map(|(label, path)| rationale(label, path, &[])).collect::<Vec<_>>(),
            "artifacts": [artifact],
            "deliveryReport": {"schemaVersion": 1, "agentReport": {
                "humanActions": [{"action": "Set the key", "reason": "It has no default.", "category": "environment", "blocking": true}],
                "knownRisks": ["Sorting changes."], "deferredWork": ["Eight"], "assumptions": ["English will do."],
            }},
        });
        self.protocol(
            "deliver",
            json!({"--summary": payload["summary"], "--payload-json": payload.to_string()}),
        );
    }

    fn get(&self, part: &str) -> Vec<Value> {
        let reply = self.team.call("GET", &format!("/api/missions/{}/{part}", self.id), &Value::Null);
        reply.get("items").unwrap_or(&reply).as_array().unwrap().clone()
    }

    /// Its row on the board.
    fn row(&self) -> Value {
        let rows =
            self.team.call("GET", &format!("/api/projects/{}/missions", self.team.project), &Value::Null);
        rows.as_array().unwrap().iter().find(|row| row["id"] == *self.id).unwrap().clone()
    }

    /// What people wrote on it, newest first.
    fn notes(&self) -> Vec<String> {
        let notes = self.get("events").into_iter().filter(|event| event["type"] == "user_follow_up");
        notes.map(|note| note["summary"].as_str().unwrap().to_owned()).collect()
    }

    /// The texts of the objectives that no agent has had yet.
    fn waiting(&self) -> Vec<String> {
        let waiting = self
            .get("objectives")
            .into_iter()
            .filter(|row| row["state"] == "draft" || row["state"] == "future");
        waiting.map(|row| row["instructionText"].as_str().unwrap().to_owned()).collect()
    }

    fn show(&self) -> Value {
        self.team.ovr(&["show", &self.short_id, "--json"]).ok().json()
    }

    fn coverage(&self) -> Value {
        self.team.ovr(&["coverage", "--ticket-id", &self.short_id, "--json"]).json()
    }

    fn approve(&self) -> Outcome {
        self.team.ovr(&["approve", &self.short_id])
    }

    fn send_back(&self, message: &str) -> Outcome {
        self.team.ovr(&["send-back", &self.short_id, "-m", message])
    }
}

fn id(row: &Value) -> String {
    row["id"].as_str().unwrap().to_owned()
}

/// One field of each row.
fn column<'a>(rows: &'a Value, key: &str) -> Vec<&'a str> {
    rows.as_array().unwrap().iter().map(|row| row[key].as_str().unwrap_or("null")).collect()
}

/// Each file of a coverage report as `path state`, by path.
fn states(coverage: &Value) -> Vec<String> {
    let files = column(&coverage["files"], "path").into_iter().zip(column(&coverage["files"], "state"));
    let mut states: Vec<_> = files.map(|(path, state)| format!("{path} {state}")).collect();
    states.sort();
    states
}

#[track_caller]
fn says(text: impl ToString, words: &str) {
    let text = text.to_string();
    assert!(text.contains(words), "no {words:?} in {text}");
}
