//! Large input that is within the limits: it is served in little memory, and answered in few words.

use std::io::Write;
use std::net::TcpStream;
use std::os::unix::ffi::OsStringExt;
use std::time::Duration;

use serde_json::{Value, json};

use super::limits::capped;
use super::rig::{Answer, Rig, Server, Session, TOKEN, begin, column, count, text};
use crate::support::{Outcome, binary, rationale};

const ZEROS: usize = 500_000;
/// Less than one tree of `ZEROS` values takes.
const MEBIBYTES: usize = 28;

/// Sends a large value with each call that takes free-form JSON, and counts its copies in the answers.
fn free_form_json_stays_small(rig: &Rig, url: &str) {
    let large = format!("{{\"zeros\":[{}0]}}", "0,".repeat(ZEROS));
    let run = |session: &Session<'_>, args: &[&str]| {
        let mut ovr = capped(rig, MEBIBYTES);
        ovr.args(args).envs(session.environment()).env("OVR_URL", url).env("OVR_TOKEN", TOKEN);
        let outcome = Outcome::of(&mut ovr).ok();
        outcome.stdout.matches("0,").count() / ZEROS
    };
    let call = |session: &Session<'_>, words: &str, json: &str| {
        let file = rig.outside("large.json", json.replace("LARGE", &large));
        run(
            session,
            &Vec::from_iter(
                format!("protocol {words}").split(' ').map(|word| if word == "FILE" { &file } else { word }),
            ),
        )
    };
    let shown = |session: &Session<'_>| run(session, &["show", &session.ticket, "--json"]);

    let session = rig.session();
    assert_eq!(call(&session, "write-context --key k --value-file FILE", "LARGE"), 1);
    assert_eq!(call(&session, "read-context", ""), 1);
    assert_eq!(call(&session, "attach --model m --metadata-file FILE", "LARGE"), 3);
    call(&session, "update --summary s --payload-file FILE", "LARGE");
    call(&session, "ask --question q --payload-file FILE", "LARGE");
    assert_eq!(shown(&session), 3);

    let session = rig.session();
    let payload = r#"{"summary": "s", "changeRationales": [], "snapshot": LARGE}"#;
    call(&session, "deliver --payload-file FILE", payload);
    call(
        &session,
        "deliver --summary s --artifacts-file FILE",
        r#"[{"type": "note", "label": "l", "metadata": LARGE}]"#,
    );
    assert_eq!(call(&session, "load-context", ""), 2);
    assert_eq!(call(&session, "artifact-upload-file --file FILE --metadata-file FILE", "LARGE"), 2);
    call(&session, "create --objectives-file FILE", r#"[{"objective": "o", "assignedAgent": LARGE}]"#);
}

#[test]
fn free_form_json_stays_small_in_a_direct_call() {
    free_form_json_stays_small(&Rig::direct(), "");
}

#[test]
fn free_form_json_stays_small_over_http() {
    let rig = Rig::direct();
    let server = Server::of(capped(&rig, MEBIBYTES + 12).env("OVR_TOKEN", TOKEN), &[]);
    free_form_json_stays_small(&rig, &server.origin);
}

#[test]
fn silent_connections_do_not_shut_others_out() {
    let rig = Rig::direct();
    let session = rig.session();
    let mut limited = rig.command("sh");
    limited.args(["-c", "ulimit -n 128 && exec \"$0\" \"$@\""]).arg(binary()).env("OVR_TOKEN", TOKEN);
    let server = Server::of(&mut limited, &[]);
    let body = session.body(json!({"summary": "Still here."})).to_string();
    let (url, bearer) =
        (format!("{}/api/protocol/update", server.origin), format!("Authorization: Bearer {TOKEN}\r\n"));
    let mut under_way = begin("POST", &url, &bearer, body.len());

    let address = server.origin.trim_start_matches("http://").parse().unwrap();
    let fall_silent = |number: usize| {
        let mut stream = TcpStream::connect_timeout(&address, Duration::from_secs(20)).unwrap();
        let sent = ["", "GET /api/hea", "GET /api/health HTTP/1.1\r\nHost: ovr\r\n\r\n"][number % 3];
        stream.write_all(sent.as_bytes()).unwrap();
        stream
    };
    let _silent = Vec::from_iter((0..180).map(fall_silent));
    let mut gaps = session.command(&["gaps", "--timeout", "20000"]);
    Outcome::of(gaps.env("OVR_URL", &server.origin).env("OVR_TOKEN", TOKEN)).ok();
    under_way.write_all(body.as_bytes()).unwrap();
    Answer::read(under_way).ok();
}

fn filled(mut skeleton: Value) -> Value {
    for entry in skeleton.as_array_mut().unwrap() {
        for field in ["label", "summary", "why", "impact"] {
            entry[field] = json!(format!("The {field} of numbering every line anew."));
        }
    }
    skeleton
}

fn deliver(rig: &Rig, session: &Session<'_>, rationales: &Value) -> Outcome {
    let file = rig.outside("rationales.json", format!("{rationales:#}"));
    session.call(&["deliver", "--summary", "Done.", "--change-rationales-file", &file])
}

#[track_caller]
fn short(outcome: Outcome) -> Outcome {
    assert!(outcome.stdout.len() + outcome.stderr.len() < 20_000, "{outcome:?}");
    outcome
}

fn skeleton_in(refusal: &Outcome) -> Value {
    serde_json::from_str(&refusal.stderr[refusal.stderr.find("\n[").unwrap()..]).unwrap()
}

#[test]
fn refusals_and_warnings_about_many_files_go_by_folder() {
    let rig = Rig::direct();
    let session = rig.session();
    (0..1000).for_each(|number| rig.write(format!("a/vendor/{}/{number}", number % 50), "new\n"));
    rig.replace("a/f", "20\n", "twenty\n");

    let strays = Value::from_iter((0..1000).map(|number| rationale("Stray", &format!("gone/{number}"), &[])));
    let refused = short(deliver(&rig, &session, &strays)).fails(1, "1001 changed files are unexplained");
    for part in ["\n  a/vendor/ (1000 files)\n  a/f\n", "gone/: 1000 gaps", "new folder", "ovr protocol gaps"]
    {
        assert!(refused.stderr.contains(part), "{part}: {refused:?}");
    }
    let unfilled = session.call(&["gaps"]).ok().json();
    assert_eq!(count(&unfilled), 1001);
    short(deliver(&rig, &session, &unfilled)).fails(1, " more");

    let skipped = short(session.call(&["deliver", "--summary", "Done.", "--skip-file-change-check"])).ok();
    assert!(text(&skipped.json()["warnings"][0]).ends_with("a/vendor/: 1000 gaps"), "{skipped:?}");
    short(rig.ovr(&["approve", &session.ticket])).fails(1, "a/vendor/: 1000 gaps");

    let skeleton = skeleton_in(&refused);
    assert_eq!(column(&skeleton, "file_path"), json!(["a/f", "a/vendor"]));
    assert_eq!(skeleton[0]["hunks"], json!([{"header": "@@ -17,7 +17,7 @@"}]));
    assert_eq!(deliver(&rig, &session, &filled(skeleton)).ok().stderr, "");
}

#[test]
fn a_refusal_says_how_many_files_its_skeleton_leaves_out() {
    let rig = Rig::direct();
    let session = rig.session();
    (0..1000).for_each(|number| rig.write(format!("a/{number}"), "new\n"));
    let refused = short(session.deliver(&[])).fails(1, "a/ (1000 files)");
    let left_out = 1000 - count(&skeleton_in(&refused));
    refused.fails(1, &format!("It leaves out {left_out} files."));
}

#[test]
fn a_skeleton_is_accepted_whatever_its_hunks_and_paths() {
    let rig = Rig::direct();
    let lines = |word: &str| {
        String::from_iter((0..10_001).map(|at| format!("{word} {at}\n{}", format!("{at}\n").repeat(7))))
    };
    rig.write("a/f", lines("old"));
    rig.commit();
    let session = rig.session();
    rig.write("a/f", lines("new"));
    rig.write(" ", "a name of one space\n");
    if cfg!(target_os = "linux") {
        // Each byte that is not UTF-8 is spelt with four characters.
        let long = std::ffi::OsString::from_vec(vec![vec![0xE9; 250]; 5].join(&b'/'));
        rig.write(long, "a long name\n");
    }
    let skeleton = session.call(&["gaps"]).ok().json();
    assert_eq!(deliver(&rig, &session, &filled(skeleton)).ok().stderr, "");
    assert_eq!(session.call(&["gaps"]).ok().json(), json!([]));
}
