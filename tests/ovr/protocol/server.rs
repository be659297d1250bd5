//! What holds only over HTTP.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::rig::{Rig, Server, column, count, request, text};
use crate::support::{Outcome, binary};

#[test]
fn it_makes_a_private_token_and_takes_no_other() {
    let rig = Rig::direct();
    let mut server = Server::of(&mut rig.command(binary()), &[]);
    for secret in ["token", "signing-key"] {
        assert_eq!(rig.data.join(secret).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
    let token = std::fs::read_to_string(rig.data.join("token")).unwrap();
    let url = format!("{}/api/protocol/projects", server.origin);
    for header in ["", "Authorization: Bearer \r\n", "Authorization: Bearer wrong\r\n"] {
        request("GET", &url, header, b"").fails(401, "token is missing or wrong");
    }
    let origin = server.origin.clone();
    let call = |token: &str| {
        Outcome::of(
            rig.command(binary())
                .args(["protocol", "projects"])
                .env("OVR_URL", &origin)
                .env("OVR_TOKEN", token),
        )
    };
    call(&token).ok();
    call("wrong").fails(1, "Set OVR_TOKEN");
    call("").fails(1, "OVR_TOKEN is not");
    rig.ovr(&["serve", "--listen", origin.trim_start_matches("http://")]).fails(2, "cannot listen");

    rig.sh(&format!("kill {}", server.process.id()));
    assert!(server.process.wait().unwrap().success());
}

#[test]
fn errors_have_the_statuses_of_the_protocol() {
    let rig = Rig::over_http();
    let (server, session, other) = (rig.server.as_ref().unwrap(), rig.session(), rig.session());
    let mismatched =
        json!({"sessionKey": other.key, "ticketId": session.ticket, "summary": "s", "fileName": "f"});
    server.post_bytes("update", b"{").fails(400, "the request");
    server.post("update", &json!([])).fails(400, "must be a JSON object");
    server.post("update", &session.body(json!({"summary": 7}))).fails(400, "`summary` must be a string");
    server.post("update", &mismatched).fails(404, "another ticket");
    server.post("artifacts/prepare-upload", &mismatched).fails(403, "another ticket");
    server.post("load-context", &json!({"ticketId": "1:9"})).fails(404, "was not found");
    server.post("approve", &json!({})).fails(404, "no route");
}

#[test]
fn a_delivery_from_ovld_is_accepted_with_its_gaps() {
    let rig = Rig::over_http();
    let server = rig.server.as_ref().unwrap();
    let ticket = text(
        &server.post("tickets", &json!({"objective": "Fix g", "workingDirectory": rig.repo})).ok()["ticket"]
            ["id"],
    );
    let attached = server
        .post(
            "attach",
            &json!({"ticketId": ticket, "agentIdentifier": "codex", "metadata": {"cwd": rig.repo}}),
        )
        .ok();
    assert_eq!(attached["pendingCheckpointObjectiveIds"], json!([attached["ticket"]["objective_id"]]));
    rig.write("b/g", "changed\n");
    let body =
        json!({"sessionKey": attached["session"]["sessionKey"], "ticketId": ticket, "summary": "Done."});
    assert_eq!(server.post("deliver", &body).ok()["status"], "review");
    let coverage = rig.ovr(&["coverage", "--ticket-id", &ticket, "--json"]).json();
    assert_eq!(column(&coverage["files"], "state"), json!(["unexplained"]));
}

#[test]
fn it_takes_checkpoints_in_registered_folders_only() {
    let rig = Rig::over_http();
    rig.sh("git init -q ../private; echo secret >../private/key; mkdir ../posing; echo \"gitdir: $PWD/.git\" >../posing/.git");
    for folder in ["../private", "../posing"] {
        let prompted = rig.protocol(&["prompt", "--objective", "Look", "--working-directory", folder]).ok();
        assert!(prompted.stderr.contains("is not a registered project folder"), "{prompted:?}");
        assert_eq!(count(&rig.show(&text(&prompted.json()["ticket"]["id"]))["checkpoints"]), 0);

        let ticket = rig.create(&["--objective", "Look again"]);
        rig.protocol(&["attach", "--ticket-id", &ticket, "--working-directory", folder]).ok();
        assert_eq!(column(&rig.show(&ticket)["checkpoints"], "worktree"), json!([rig.repo]));
    }
    assert_eq!(rig.protocol(&["projects"]).json()["count"], 1);

    Outcome::of(rig.command(binary()).arg("init").current_dir(rig.root.join("private"))).ok();
    rig.protocol(&["attach", "--ticket-id", "1:1", "--working-directory", "../private"]).ok();
    assert_eq!(column(&rig.show("1:1")["checkpoints"], "worktree"), json!([rig.root.join("private")]));
}
