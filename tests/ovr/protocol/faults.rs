//! Many writers at once, a full disk, a read-only data folder and a damaged store.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;

use serde_json::json;

use super::rig::{Rig, column, count};
use crate::support::{Outcome, Sandbox, binary, rationale};

both!(thirty_two_agents_write_at_once);

fn thirty_two_agents_write_at_once(rig: &Rig) {
    let mut console = rig.console(&[], (100, 30));
    let start = std::sync::Barrier::new(32);
    std::thread::scope(|scope| {
        for number in 0..32 {
            let start = &start;
            scope.spawn(move || {
                start.wait();
                // Directly, these are also the first calls ever, and race to make the store.
                let name = format!("agent {number}");
                rig.create(&["--objective", &name]);
                let session = rig.join("1:1");
                session.call(&["write-context", "--key", &name, "--value", "1"]).ok();
                session.deliver(&[rationale(&name, "b/g", &[]), rationale("Shared", "a/f", &[])]).ok();
            });
        }
    });
    console.wait("1:1");
    let shown = rig.show("1:1");
    assert_eq!(column(&shown["deliveries"], "round"), json!(Vec::from_iter(1..=32)));
    assert_eq!(["context", "rationales", "checkpoints"].map(|list| count(&shown[list])), [32, 33, 64]);
    assert_eq!(shown["checkpoints"].to_string().matches("\"kind\":\"baseline\"").count(), 1);
    assert_eq!(count(&rig.ovr(&["tickets", "--json"]).json()), 32);
}

#[test]
fn a_full_disk_stores_nothing_and_blocks_nothing() {
    let rig = Rig::direct();
    let session = rig.session();
    let before = session.show();
    let mut random = fastrand::Rng::with_seed(1);
    let noise: String = std::iter::repeat_with(|| random.alphanumeric()).take(600_000).collect();
    let file = rig.outside("noise", &noise);
    rig.write("noise", &noise);
    let calls: [&[&str]; 3] = [
        &["write-context", "--key", "k", "--value-file", &file],
        &["artifact-upload-file", "--file", &file],
        &["deliver", "--summary", "Done.", "--skip-file-change-check"],
    ];
    for args in calls {
        // A limit on file size fails writes as a full disk does, and needs no mount.
        let mut cramped = rig.command("sh");
        cramped.args(["-c", "ulimit -f 256; exec \"$0\" protocol \"$@\""]).arg(binary());
        Outcome::of(cramped.args(args).envs(session.environment())).fails(1, "space");
        assert_eq!(session.show(), before);
    }
    for args in calls {
        session.call(args).ok();
    }
}

#[test]
fn a_read_only_data_folder_is_named() {
    let rig = Rig::direct();
    let session = rig.session();
    let before = session.show();
    // Root may write anywhere, so it hands the sandbox, and a binary within reach, to another user.
    let other_user = (rig.root.metadata().unwrap().uid() == 0).then_some(65534);
    let mut program = binary();
    if let Some(user) = other_user {
        rig.sh(&format!("chown -R {user} .."));
        program = rig.root.join("ovr");
        rig.sh(&format!("cp '{}' ../ovr", binary().display()));
    }
    rig.sh("chmod -R a-w ../data");
    for args in [
        &["write-context", "--key", "k", "--value", "1"][..],
        &["deliver", "--summary", "Done."],
        &["create", "--objective", "More"],
    ] {
        let mut command = rig.command(&program);
        other_user.map(|user| command.uid(user));
        Outcome::of(command.arg("protocol").args(args).envs(session.environment()))
            .fails(1, "the data folder is not writable");
    }
    rig.sh("chmod -R u+w ../data");
    assert_eq!(session.show(), before);
}

#[test]
fn a_damaged_or_newer_store_is_named_and_left_as_it_is() {
    let rig = Rig::direct();
    let ticket = rig.create(&["--objective", "Keep me"]);
    let file = rig.data.join("ovr.sqlite");
    let whole = std::fs::read(&file).unwrap();
    let overwritten = |range: std::ops::Range<usize>, byte| {
        let mut bytes = whole.clone();
        bytes[range].fill(byte);
        bytes
    };
    for (bytes, message) in [
        (overwritten(0..100, b'x'), "the store is damaged"),
        (overwritten(4096..whole.len(), 0xff), "the store is damaged"),
        (whole[..whole.len() / 2].to_vec(), "the store is damaged"),
        (overwritten(60..64, 0), "the store is damaged"),
        (overwritten(63..64, 99), "format 99, newer than"),
    ] {
        std::fs::write(&file, &bytes).unwrap();
        rig.protocol(&["create", "--objective", "More"]).fails(1, message);
        rig.ovr(&["tickets"]).fails(2, message);
        assert!(std::fs::read(&file).unwrap() == bytes, "{message}");
    }
    std::fs::write(&file, whole).unwrap();
    assert_eq!(rig.show(&ticket)["ticket"]["title"], "Keep me");
}

#[test]
fn a_store_that_was_cut_to_nothing_is_not_started_afresh() {
    let sandbox = Sandbox::new();
    sandbox.start("Keep me");
    sandbox.sh(": >../data/ovr.sqlite");
    sandbox.ovr(&["tickets"]).fails(2, "the store is damaged");
    assert!(sandbox.ovr(&["doctor"]).fails(1, "1 check failed").stdout.contains("it is empty"));
    assert_eq!(sandbox.read("../data/ovr.sqlite"), "");
}

#[test]
fn doctor_names_the_tickets_whose_checkpoints_or_uploads_are_damaged() {
    let sandbox = Sandbox::new();
    let (_, agent) = (sandbox.start("Unharmed"), sandbox.start("Harmed"));
    sandbox.sh("echo x >n");
    agent.call("artifact-upload-file", &["--file", "n"]).ok();
    agent.deliver(&[rationale("X", "n", &[])]).ok();
    sandbox.ovr(&["doctor"]).ok();
    sandbox.sh(
        "blob=$(echo ../data/checkpoints/*/objects/$(git hash-object n | sed 's,..,&/,'))
                rm -f $blob; echo junk >$blob; for file in ../data/uploads/????????*; do echo y >$file; done",
    );
    let found = sandbox.ovr(&["doctor"]).fails(1, "1 check failed").stdout;
    assert!(found.contains("checkpoints of 1:2; uploaded files of 1:2\n"), "{found}");
    sandbox.ovr(&["coverage", "--ticket-id", "1:2"]).fails(2, "ovr doctor");
}

#[test]
fn the_log_stays_short_and_is_never_folded_into_a_damaged_store() {
    let rig = Rig::direct();
    let session = rig.session();
    let (file, log) = (rig.data.join("ovr.sqlite"), rig.data.join("ovr.sqlite-wal"));
    let write = |value: &str| {
        session.call(&["write-context", "--key", "k", "--value-file", &rig.outside("value", value)])
    };
    write(&"x".repeat(600_000)).ok();
    assert!(log.exists());
    write("second").ok();
    assert!(!log.exists());

    write("third").ok();
    let whole = std::fs::read(&file).unwrap();
    let garbage = vec![b'x'; whole.len()];
    std::fs::write(&file, &garbage).unwrap();
    write("fourth").fails(1, "the store is damaged");
    assert!(std::fs::read(&file).unwrap() == garbage);
    std::fs::write(&file, whole).unwrap();
    assert_eq!(count(&session.show()["context"]), 3);
}

#[test]
fn a_server_acknowledges_no_write_once_its_store_is_deleted_or_replaced() {
    for damage in
        ["rm -r ../data", "rm ../data/ovr.sqlite-wal", "cd ../data; cp ovr.sqlite x; mv x ovr.sqlite"]
    {
        let rig = Rig::over_http();
        let session = rig.session();
        rig.sh(damage);
        session
            .call(&["write-context", "--key", "k", "--value", "1"])
            .fails(1, "the store was deleted or replaced");
    }
}
