//! Input past a limit gets a quick refusal. Every process here runs under a memory cap.

use std::io::Write;
use std::net::TcpStream;
use std::process::Command;

use serde_json::{Value, json};

use super::rig::{Answer, Rig, Server, Session, TOKEN, begin, count, text};
use crate::support::{Outcome, binary, rationale, report};

const MIB: usize = 1 << 20;

/// `ovr`, with at most this much memory for its heap and stacks.
pub fn capped(rig: &Rig, mebibytes: usize) -> Command {
    let mut shell = rig.command("sh");
    shell.args(["-c", &format!("ulimit -d {} && exec \"$0\" \"$@\"", mebibytes << 10)]).arg(binary());
    shell
}

fn call(rig: &Rig, session: &Session<'_>, mebibytes: usize, args: &[&str]) -> Outcome {
    Outcome::of(capped(rig, mebibytes).arg("protocol").args(args).envs(session.environment()))
}

fn sparse(rig: &Rig, size: usize) -> String {
    let path = rig.outside("sparse", "");
    std::fs::File::create(&path).unwrap().set_len(size as u64).unwrap();
    path
}

fn nested(levels: usize) -> String {
    "[".repeat(levels) + &"]".repeat(levels)
}

#[test]
fn the_command_line_refuses_what_is_past_a_limit() {
    let rig = Rig::direct();
    let session = rig.session();
    let before = session.show();
    let huge = sparse(&rig, 4096 * MIB);
    let many = rig.outside("many.json", format!("[{}0]", "0,".repeat(1_000_000)));
    let deep = rig.outside("deep.json", nested(100_000));
    let long = rig.outside("long.md", "é".repeat(100_001));
    let cases: &[(&[&str], &str)] = &[
        (&["deliver", "--payload-file", &huge], "the limit is 32 MiB"),
        (&["deliver", "--payload-file", "/dev/zero"], "the limit is 32 MiB"),
        (&["deliver", "--payload-file", &many], "the limit is 1000000"),
        (&["deliver", "--payload-file", &deep], "nested too deeply"),
        (&["deliver", "--summary-file", &long], "the limit is 100000 characters"),
        (&["write-context", "--key", "k", "--value-file", &deep], "the limit is 64 levels"),
        (&["write-context", "--key", "k", "--value", &nested(65)], "the limit is 64 levels"),
        (&["write-context", "--key", &"k".repeat(2049), "--value", "1"], "the limit is 2048 characters"),
        (&["artifact-upload-file", "--file", &huge], "the limit is 1 GiB"),
    ];
    for (args, message) in cases {
        call(&rig, &session, 128, args).fails(1, message);
    }
    assert_eq!(session.show(), before);
    call(&rig, &session, 128, &["write-context", "--key", &"k".repeat(2048), "--value", &nested(64)]).ok();
    assert_eq!(session.show()["context"][0]["value"].to_string(), nested(64));
}

#[test]
fn coverage_refuses_or_names_what_is_past_a_limit() {
    let rig = Rig::direct();
    let coverage = |args: &[&str]| Outcome::of(capped(&rig, 160).args(["coverage", "--json"]).args(args));
    let deep = rig.outside("deep.json", nested(100_000));
    let many = rig.outside("many.json", format!("[{}0]", "0,".repeat(1_000_000)));
    for (file, message) in [
        (&*sparse(&rig, 4096 * MIB), "over 64 MiB"),
        ("/dev/zero", "over 64 MiB"),
        (&deep, "deep.json:1:"),
        (&many, "the limit is 1000000"),
    ] {
        coverage(&["--rationales", file]).fails(2, message);
    }
    rig.sh("truncate -s 257M a/f; truncate -s 65M b/g; truncate -s 11M stray");
    rig.write("line", "x".repeat(9 * MIB));
    let found = coverage(&[]).json();
    assert_eq!(report::not_captured(&found), ["a/f too-large", "stray too-large"]);
    assert_eq!(report::files(&found), ["b/g modified unexplained", "line added unexplained"]);
    assert_eq!(report::spans(&found, "line"), ["-0,0 +1,1 unexplained"]);
    rig.sh("rm line; git checkout -q .; yes 1 | head -n 2000000 >b/g");
    coverage(&[]).fails(2, "cannot compare b/g: there is not enough memory");
}

#[test]
fn the_server_refuses_before_it_has_read_the_body() {
    let rig = Rig::direct();
    let session = rig.session();
    let server = Server::of(capped(&rig, 160).env("OVR_TOKEN", TOKEN), &[]);
    let (url, bearer) =
        (format!("{}/api/protocol/deliver", server.origin), format!("Authorization: Bearer {TOKEN}\r\n"));
    Answer::read(begin("POST", &url, &bearer, 4096 * MIB)).fails(413, "the limit is 32 MiB");
    let prepared = server.post("artifacts/prepare-upload", &session.body(json!({"fileName": "dump"}))).ok();
    Answer::read(begin("PUT", &text(&prepared["upload"]["url"]), "", 4096 * MIB))
        .fails(413, "the limit is 1 GiB");

    let mut endless = TcpStream::connect(server.origin.trim_start_matches("http://")).unwrap();
    write!(
        endless,
        "POST /api/protocol/deliver HTTP/1.1\r\nHost: ovr\r\nTransfer-Encoding: chunked\r\n{bearer}\r\n"
    )
    .unwrap();
    let chunk = format!("{MIB:x}\r\n{}\r\n", " ".repeat(MIB));
    assert!((0..1024).any(|_| endless.write_all(chunk.as_bytes()).is_err()));
    Answer::read(endless).fails(413, "the limit is 32 MiB");

    server
        .post_bytes("deliver", format!("[{}0]", "0,".repeat(1_000_000)).as_bytes())
        .fails(413, "too many JSON values");
    server.post("read-context", &session.body(json!({}))).ok();
}

#[test]
fn a_file_larger_than_memory_streams_through() {
    let rig = Rig::direct();
    let session = rig.session();
    let file = sparse(&rig, 48 * MIB);
    let server = Server::of(capped(&rig, 40).env("OVR_TOKEN", TOKEN), &[]);
    for url in ["", &server.origin] {
        let mut upload = capped(&rig, 40);
        upload.args(["protocol", "artifact-upload-file", "--file", &file]).envs(session.environment());
        let uploaded = Outcome::of(upload.env("OVR_URL", url).env("OVR_TOKEN", TOKEN)).ok().json();
        assert_eq!(uploaded["attachment"]["file_size"], 48 * MIB);
    }
}

#[test]
fn ten_thousand_rationales_fit_in_a_call() {
    let rig = Rig::direct();
    let session = rig.session();
    rig.write("b/g", "changed\n");
    let record = |total: usize| {
        let rationales: Value = (0..total).map(|number| rationale(&number.to_string(), "b/g", &[])).collect();
        let file = rig.outside("rationales.json", rationales.to_string());
        call(&rig, &session, 256, &["record-change-rationales", "--change-rationales-file", &file])
    };
    assert_eq!(record(10_000).ok().json()["count"], 10_000);
    assert_eq!(count(&session.show()["rationales"]), 10_000);
}

#[test]
fn calls_over_the_rate_are_told_to_wait_and_ovr_does() {
    let rig = Rig::direct();
    let server = Server::of(capped(&rig, 128).env("OVR_TOKEN", TOKEN), &["--max-rate", "2"]);
    let refused =
        (0..1000).map(|_| server.post("projects", &json!({}))).find(|answer| answer.status != 200).unwrap();
    refused.fails(429, "the limit is 2 a second");
    assert!(refused.headers.contains("retry-after: 1"));
    Outcome::of(
        rig.command(binary())
            .args(["protocol", "projects"])
            .env("OVR_URL", &server.origin)
            .env("OVR_TOKEN", TOKEN),
    )
    .ok();
}
