//! Checks the wire types against replies recorded from a real server, which are not in this repository.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::stream::{ResumeState, frames};
use super::{Fault, FileChanges, Login, Rows, StreamEvent, wire};
use crate::error::Error;

/// Fields are lenient, so parsing alone proves little: `filled` says that the ones we need came through.
fn rows<T: DeserializeOwned + std::fmt::Debug>(body: Value, filled: impl Fn(&T) -> bool) {
    let count = body.as_array().unwrap().len();
    let list = Rows::<T>::read(body).unwrap();
    assert_eq!((list.rows.len(), list.cut_off), (count, false));
    for row in &list.rows {
        assert!(filled(row), "{row:?}");
    }
}

fn some(words: &[&str]) -> bool {
    words.iter().all(|word| !word.is_empty())
}

fn mission(row: &wire::Mission) -> bool {
    some(&[&row.workspace_id, &row.project_id, &row.display_id, &row.title, &row.status_id, &row.status_type])
        && !row.updated_at.is_zero()
}

fn objective(row: &wire::Objective) -> bool {
    some(&[&row.state]) && row.title.is_some() && !row.created_at.is_zero()
}

/// Says whether it is a reply that we use.
fn check(method: &str, route: &[&str], body: Value) -> bool {
    match (method, route) {
        ("GET", ["meta"]) => {
            let count = body["workspaces"].as_array().unwrap().len();
            assert_eq!(serde_json::from_value::<wire::Meta>(body).unwrap().workspaces.len(), count);
        }
        ("GET", ["projects"]) => rows(body, |row: &wire::Project| some(&[&row.name])),
        ("GET", ["projects", _, "resources"]) => rows(body, |row: &wire::Resource| {
            row.is_primary && row.path.is_some() && row.sources[0].descriptor.path.is_some()
        }),
        ("GET", ["projects", _, "missions"]) => rows(body, mission),
        ("GET", ["workspaces", _, "statuses"]) => rows(body, |row: &wire::Status| some(&[&row.kind])),
        ("GET", ["missions", "search"]) => return false,
        ("GET" | "PATCH", ["missions", _]) => rows(Value::Array(vec![body]), |row: &wire::Mission| {
            let branch = row.branch.as_ref().unwrap();
            mission(row) && row.statuses.len() == 7 && some(&[&branch.name, &branch.status])
        }),
        ("GET", ["missions", _, "objectives"]) => rows(body, objective),
        ("POST", ["objectives"]) | ("PATCH", ["objectives", _]) => rows(Value::Array(vec![body]), objective),
        ("GET", ["missions", _, "events"]) => rows(body, |row: &wire::Event| {
            some(&[&row.kind, &row.summary]) && row.actor.display_name.is_some()
        }),
        ("GET", ["missions", _, "deliveries"]) => rows(body, |row: &wire::Delivery| {
            let reported = !row.report.agent_report.known_risks.is_empty();
            some(&[&row.summary])
                && !row.delivered_at.is_zero()
                && reported == row.verification_summary.is_some()
        }),
        ("GET", ["missions", _, "artifacts"]) => {
            rows(body, |row: &wire::Artifact| some(&[&row.kind, &row.label]))
        }
        ("GET", ["missions", _, "file-changes"]) => {
            assert!(!FileChanges::read(body.clone()).unwrap().paths_only);
            rows(body, |row: &wire::FileChange| some(&[&row.file_path, &row.label, &row.why, &row.impact]));
        }
        ("POST", ["protocol", "read-context"]) => rows(body, |row: &wire::ContextEntry| !row.value.is_null()),
        ("POST", ["protocol", "attachment-list"]) => {
            rows(body, |row: &wire::Attachment| some(&[&row.filename, &row.url]) && row.size_bytes > 0);
        }
        ("GET", ["realtime"]) => {
            let (text, mut progress) = (body.as_str().unwrap(), ResumeState::default());
            let told = frames(text.as_bytes()).filter_map(|frame| progress.take(frame));
            let changes =
                told.filter(|live| matches!(live, StreamEvent::Changes(all) if all[0].project_id.is_some()));
            assert_eq!(changes.count(), text.matches("event: change").count());
        }
        _ => return false,
    }
    true
}

#[test]
#[ignore = "needs the recordings, in the folder that OVR_RECORDINGS names"]
fn every_recorded_reply_that_we_use_parses() {
    let folder = std::env::var_os("OVR_RECORDINGS").expect("OVR_RECORDINGS is not set");
    let login =
        Login { url: "URL".into(), url_origin: String::new(), credential: Err(Error::invalid("none")) };
    let (mut replies, mut refusals) = (0, 0);
    for file in
        std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file())
    {
        println!("{}", file.display());
        let exchange: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
        let path = exchange["path"].as_str().unwrap().split('?').next().unwrap();
        let route: Vec<_> = path.trim_start_matches("/api").split('/').skip(1).collect();
        let body = exchange["response_body"].clone();
        match u16::try_from(exchange["status"].as_u64().unwrap()).unwrap() {
            200 => replies += usize::from(check(exchange["method"].as_str().unwrap(), &route, body)),
            304 => {}
            status => {
                let fault = Fault::refusal(&login, status, body.to_string().as_bytes());
                assert!(fault.cause().contains(&status.to_string()) && !fault.cause().contains("<html"));
                assert_eq!(fault.is_wrong_api, body.is_string());
                refusals += 1;
            }
        }
    }
    println!("{replies} replies and {refusals} refusals");
    assert!(replies >= 35 && refusals >= 20, "{replies} replies and {refusals} refusals");
}
