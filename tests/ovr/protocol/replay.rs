//! Requests recorded from two real `ovld` clients. They are kept beside the checkout, not in it.

use std::path::PathBuf;

use serde_json::Value;

use super::rig::{Rig, count, request, text};
use crate::support::{Outcome, binary};

/// The recordings of one client, in order, by file name.
fn recordings(client: &str) -> Vec<(String, String)> {
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR"))
        .join("../shared/reference/ticket-protocol/requests")
        .join(client);
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut found: Vec<_> =
        files.map(|file| (file.display().to_string(), std::fs::read_to_string(file).unwrap())).collect();
    found.sort();
    assert!(found.len() >= 24);
    found
}

/// The live value of each id in the recordings.
struct Ids {
    rig: Rig,
    ticket: String,
    key: String,
    objective: String,
    file: String,
    storage_path: String,
    upload_url: String,
}

impl Ids {
    fn new() -> Self {
        let rig = Rig::over_http();
        rig.write("src/retry.ts", "call();\n");
        rig.write("spec.pdf", "%PDF-1.4 sample\n");
        rig.commit();
        let session = rig.session();
        let (ticket, key, objective) =
            (session.ticket, session.key, text(&session.attached["ticket"]["objective_id"]));
        rig.write("src/retry.ts", "retry(call);\n");
        Self {
            rig,
            ticket,
            key,
            objective,
            file: String::new(),
            storage_path: String::new(),
            upload_url: String::new(),
        }
    }

    fn fill(&self, recorded: &str) -> Value {
        let mut recorded = recorded.to_owned();
        let paths = recorded
            .split('"')
            .filter(|quoted| quoted.starts_with("1/6666"))
            .map(str::to_owned)
            .collect::<Vec<_>>();
        for path in paths {
            recorded = recorded.replace(&path, &self.storage_path);
        }
        let id = |digit: char| "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replace('x', &digit.to_string());
        for (digit, live) in
            [('2', &self.key), ('3', &self.ticket), ('4', &self.objective), ('5', &self.file)]
        {
            recorded = recorded.replace(&id(digit), live);
        }
        serde_json::from_str(
            &recorded.replace("1:899", "1:1").replace("\"/repo\"", &format!("{:?}", self.rig.repo)),
        )
        .unwrap()
    }

    fn learn(&mut self, answer: &Value) {
        for (slot, value) in [
            (&mut self.file, &answer["artifact"]["id"]),
            (&mut self.storage_path, &answer["draft"]["storagePath"]),
            (&mut self.upload_url, &answer["upload"]["url"]),
        ] {
            *slot = value.as_str().map_or(slot.clone(), str::to_owned);
        }
    }

    /// Between the two steps the user sends the bytes, which no recording holds.
    fn put(&self) {
        request("PUT", &self.upload_url, "", b"%PDF-1.4 sample\n").ok();
    }

    fn check(&self) {
        let shown = self.rig.show(&self.ticket);
        assert_eq!(["deliveries", "context", "rationales"].map(|list| count(&shown[list])), [3, 3, 1]);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn every_recorded_request_replays() {
    for client in ["may", "june"] {
        let mut ids = Ids::new();
        for (name, recorded) in recordings(client) {
            println!("{name}");
            let recorded = ids.fill(&recorded);
            let Some(route) = recorded["path"].as_str().unwrap().strip_prefix("/api/protocol/") else {
                request("PUT", &ids.upload_url, "", text(&recorded["body"]).as_bytes()).ok();
                continue;
            };
            if route.ends_with("finalize-upload") {
                ids.put();
            }
            ids.learn(&ids.rig.server.as_ref().unwrap().post(route, &recorded["body"]).ok());
        }
        ids.check();
    }
}

#[test]
#[ignore = "needs ../shared"]
fn every_recorded_command_line_works() {
    for client in ["may", "june"] {
        let mut ids = Ids::new();
        for (name, recorded) in recordings(client) {
            let recorded = ids.fill(&recorded);
            let words: Vec<_> = recorded["argv"].as_array().unwrap()[1..].iter().map(text).collect();
            if words[1].ends_with("finalize-upload") {
                ids.put();
            }
            let input =
                std::fs::File::open(ids.rig.outside("input", recorded["stdin"].as_str().unwrap_or_default()))
                    .unwrap();
            let outcome = Outcome::of(ids.rig.as_agent(binary()).args(words).stdin(input));
            assert!(outcome.code == 0 && !outcome.stderr.contains("was ignored"), "{name}: {outcome:?}");
            ids.learn(&outcome.json());
        }
        ids.check();
    }
}
