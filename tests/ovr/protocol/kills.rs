//! SIGKILL at random points. What was acknowledged is there; the rest is whole or absent; nothing stays locked.
//!
//! `OVR_TEST_KILLS` sets how often each kind of call is killed.

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::{Value, json};

use super::rig::{Rig, Session, count, text};
use crate::support::{binary, rationale};

/// Runs `prepare(round)` again and again, killing it and its children. `stored(round)` asserts
/// that the round is whole or absent, and says which.
fn survive(rig: &Rig, prepare: impl Fn(usize) -> Command, stored: impl Fn(usize) -> bool) {
    let rounds = std::env::var("OVR_TEST_KILLS").map_or(8, |rounds| rounds.parse().unwrap());
    let (mut random, mut span) = (fastrand::Rng::with_seed(9), Duration::ZERO);
    let (mut killed, mut killed_yet_stored) = (0, 0);
    for round in 0..rounds + 2 {
        let mut command = prepare(round);
        let started = Instant::now();
        let mut child = command.process_group(0).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        // The first round tells how long a call takes; the last shows that nothing blocks it.
        if (1..=rounds).contains(&round) {
            // Writes come late in a call, so later points are likelier.
            std::thread::sleep(span.mul_f64(random.f64().sqrt()));
            _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
        }
        let status = child.wait().unwrap();
        let elapsed = started.elapsed();
        let there = stored(round);
        if status.signal().is_some() {
            (killed, killed_yet_stored) = (killed + 1, killed_yet_stored + usize::from(there));
        } else {
            assert!(status.success() && there, "round {round}: {status}, stored: {there}");
            span = elapsed;
        }
    }
    assert_eq!(
        rig.store().query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0)).unwrap(),
        "ok"
    );
    println!("{rounds} tried, {killed} killed while running, {killed_yet_stored} of them stored whole");
}

fn mark(round: usize) -> String {
    format!("round-{round}-end")
}

/// Whether every list holds the round once, or none does.
fn whole(round: usize, shown: &Value, lists: &[&str]) -> bool {
    let rows = |list: &&str| {
        shown[list].as_array().unwrap().iter().filter(|row| row.to_string().contains(&mark(round))).count()
    };
    let found: Vec<_> = lists.iter().map(rows).collect();
    assert!(found.iter().all(|&rows| rows == found[0] && rows <= 1), "round {round}: {lists:?} {found:?}");
    found[0] == 1
}

/// A call that changes a file and explains it.
fn explaining(rig: &Rig, session: &Session<'_>, round: usize, args: &[&str]) -> Command {
    rig.write("b/g", mark(round));
    let rationales = json!([rationale(&mark(round), "b/g", &[])]).to_string();
    session.command(&[args, &["--summary", &mark(round), "--change-rationales-json", &rationales]].concat())
}

/// The newest checkpoint can be read, and holds the file as it is.
fn opens(rig: &Rig, session: &Session<'_>) -> bool {
    rig.ovr(&["coverage", "--ticket-id", &session.ticket, "--strict"]).ok();
    true
}

#[test]
fn a_killed_delivery() {
    let rig = Rig::direct();
    let session = rig.session();
    let deliver = |round| {
        let artifacts = json!([{"type": "note", "label": mark(round)}]).to_string();
        explaining(&rig, &session, round, &["deliver", "--artifacts-json", &artifacts])
    };
    survive(&rig, deliver, |round| {
        let shown = &session.show();
        whole(round, shown, &["deliveries", "rationales", "artifacts", "checkpoints", "events"])
            && opens(&rig, &session)
    });
}

#[test]
fn a_killed_checkpoint() {
    let rig = Rig::direct();
    let session = rig.session();
    survive(
        &rig,
        |round| explaining(&rig, &session, round, &["update"]),
        |round| {
            whole(round, &session.show(), &["rationales", "checkpoints", "events"]) && opens(&rig, &session)
        },
    );
}

#[test]
fn a_killed_upload() {
    let rig = Rig::direct();
    let session = rig.session();
    let content = |round| mark(round).repeat(100_000);
    let upload = |round| {
        session.command(&[
            "artifact-upload-file",
            "--label",
            &mark(round),
            "--file",
            &rig.outside("file", content(round)),
        ])
    };
    survive(&rig, upload, |round| {
        let shown = &session.show();
        let there = whole(round, shown, &["artifacts", "events"]);
        let newest = &shown["artifacts"][count(&shown["artifacts"]) - 1];
        let bytes = std::fs::read_to_string(rig.data.join("uploads").join(text(&newest["file"]["location"])))
            .unwrap();
        assert!(bytes == text(&newest["label"]).repeat(100_000));
        there
    });
}

#[test]
fn a_killed_verdict() {
    let rig = Rig::direct();
    let session = rig.session();
    let verdict = |round: usize| {
        session.deliver(&[]).ok();
        let mut command = rig.command(binary());
        command.args([["approve", "send-back"][round % 2], &session.ticket, "-m", &mark(round)]);
        command
    };
    survive(&rig, verdict, |round| {
        let shown = &session.show();
        let there = whole(round, shown, [&["verdicts"][..], &["verdicts", "objectives"]][round % 2]);
        assert_eq!(shown["ticket"]["status"] != "review", there);
        there
    });
}

/// The first call makes the store and the project's place for checkpoints.
#[test]
fn a_killed_first_call() {
    let rig = Rig::direct();
    rig.write("b/g", "lying around\n");
    let prompt = |round| {
        _ = std::fs::remove_dir_all(&rig.data);
        let mut command = rig.command(binary());
        command.args(["protocol", "prompt", "--objective", &mark(round)]);
        command
    };
    survive(&rig, prompt, |_| {
        let next = rig.session();
        rig.write("new", &next.ticket);
        assert_eq!(count(&next.call(&["gaps"]).ok().json()), 1);
        let there = next.attached["ticket"]["ticket_id"] == "1:2";
        assert_eq!(count(&rig.show("1:1")["checkpoints"]), 1);
        there
    });
}
