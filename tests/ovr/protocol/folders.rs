//! Projects, plain folders, worktrees and `ovr prune`.

use serde_json::json;

use super::rig::{Rig, column, count, text};
use crate::support::{Outcome, Sandbox, binary, rationale};

both!(a_session_stays_in_the_worktree_where_it_attached);

fn a_session_stays_in_the_worktree_where_it_attached(rig: &Rig) {
    let ticket = rig.create(&["--objective", "Work apart"]);
    rig.git("worktree add -q ../apart");
    let attached =
        rig.protocol(&["attach", "--ticket-id", &ticket, "--working-directory", "../apart/a"]).ok().json();
    rig.write("../apart/b/g", "apart\n");
    rig.write("a/f", "someone else's\n");
    let key = text(&attached["session"]["sessionKey"]);
    let gaps = rig.protocol(&["gaps", "--ticket-id", &ticket, "--session-key", &key]).ok();
    assert_eq!(column(&gaps.json(), "file_path"), json!(["b/g"]));
    assert!(gaps.stderr.contains("this call came from outside"), "{gaps:?}");
    assert_eq!(rig.protocol(&["projects"]).json()["count"], 1);

    rig.git("worktree remove --force ../apart");
    rig.protocol(&["deliver", "--ticket-id", &ticket, "--session-key", &key, "--summary", "Done."])
        .fails(1, "is no longer a folder");
}

#[test]
fn a_plain_folder_has_no_diff_until_it_opts_in() {
    let rig = Rig::on(Sandbox::plain());
    rig.write("notes/a", "one\n");
    let before = rig.session();
    before.call(&["write-context", "--key", "k", "--value", "1"]).ok();
    assert!(before.deliver(&[rationale("Note", "notes/a", &[])]).ok().stderr.contains("`ovr init`"));
    assert_eq!((count(&before.show()["checkpoints"]), count(&before.show()["rationales"])), (0, 1));

    assert!(rig.ovr(&["init"]).ok().stdout.contains("version control is on"));
    let ticket = rig.create(&["--objective", "From below", "--working-directory", "notes"]);
    let after = rig.join(&ticket);
    assert_eq!(after.attached["ticket"]["project_id"], before.attached["ticket"]["project_id"]);
    rig.write("notes/b", "two\n");
    assert!(!after.deliver(&[]).fails(1, "notes/b").stderr.contains("notes/a"));
    after.deliver(&[rationale("Add b", "notes/b", &[])]).ok();
    assert_eq!(rig.sh("ls -A"), "notes\n");
}

#[test]
fn work_that_began_before_init_hides_nothing() {
    let rig = Rig::on(Sandbox::plain());
    let session = rig.session();
    rig.write("early", "before init\n");
    assert!(rig.ovr(&["init"]).ok().stderr.contains("1:1 is under way"));
    session.call(&["update", "--summary", "So far."]).ok();
    session.deliver(&[]).fails(1, "early");
}

#[test]
fn a_plain_folder_that_becomes_a_repository_keeps_its_tickets() {
    let rig = Rig::on(Sandbox::plain());
    let ticket = rig.create(&["--objective", "Start a project"]);
    rig.git("init -q");
    assert_eq!(rig.join(&ticket).attached["checkpoint"]["checkpoint_kind"], "baseline");
    assert_eq!(column(&rig.protocol(&["projects"]).json()["projects"], "versionControl"), json!(["git"]));
}

#[test]
fn work_in_a_plain_folder_outlasts_git_init() {
    let rig = Rig::on(Sandbox::plain());
    rig.write("old", "old\n");
    rig.ovr(&["init"]).ok();
    let session = rig.session();
    rig.write("new", "new\n");
    rig.git("init -q");
    rig.commit();
    rig.create(&["--objective", "In the repository"]);
    assert_eq!(column(&session.call(&["gaps"]).ok().json(), "file_path"), json!(["new"]));
}

#[test]
fn a_project_folder_need_not_be_utf8() {
    let rig = Rig::on(Sandbox::plain());
    let work = r#"mkdir "$(printf 'caf\351')"; cd caf*; git init -q
        export TICKET_ID=1:1 $("$OVR" protocol prompt --objective Work 2>&1 | grep SESSION_KEY=); echo x >new; "$OVR" protocol gaps"#;
    assert!(rig.sh(&format!("OVR='{}'; {work}", binary().display())).contains("\"file_path\": \"new\""));
}

#[test]
fn prune_asks_and_drops_only_long_finished_tickets() {
    let rig = Rig::direct();
    let delivered = |file: &str| {
        let session = rig.session();
        rig.write(file, file);
        session.deliver(&[rationale(file, file, &[])]).ok();
        session
    };
    let old = delivered("old");
    rig.ovr(&["approve", &old.ticket]).ok();
    let open = delivered("open");
    assert!(rig.ovr(&["prune"]).ok().stdout.contains("Nothing to prune"));

    rig.store().execute("UPDATE tickets SET updated_at = '2020-01-01T00:00:00.000Z'", []).unwrap();
    assert!(rig.ovr(&["prune"]).fails(1, "nothing was pruned").stdout.contains("1:1"));
    assert_eq!(count(&old.show()["checkpoints"]), 2);
    assert!(rig.ovr_with_input(&["prune"], "y\n").ok().stdout.contains("Dropped 2 checkpoints"));
    let shown = old.show();
    assert_eq!(
        ["checkpoints", "rationales", "deliveries", "verdicts"].map(|list| count(&shown[list])),
        [0, 1, 1, 1]
    );
    assert_eq!(
        rig.ovr(&["coverage", "--ticket-id", &open.ticket, "--strict", "--json"]).ok().json()["files"][0]["path"],
        "open"
    );
}

#[test]
fn the_guide_names_only_commands_and_flags_that_exist() {
    let rig = Rig::direct();
    let guide = rig.ovr(&["agent-guide"]).ok().stdout;
    let calls: Vec<_> = guide.split('`').filter_map(|quoted| quoted.strip_prefix("ovr protocol ")).collect();
    assert!(calls.len() > 5);
    for call in calls {
        let help =
            Outcome::of(rig.command(binary()).args(["protocol", call.split(' ').next().unwrap(), "--help"]))
                .ok()
                .stdout;
        assert!(
            call.split(' ').filter(|word| word.starts_with("--")).all(|flag| help.contains(flag)),
            "{call}"
        );
    }
}

#[test]
fn prune_frees_what_no_checkpoint_ever_held() {
    let rig = Rig::direct();
    let session = rig.session();
    rig.sh("head -c 300000 /dev/urandom >data");
    for _ in 0..3 {
        rig.sh("echo more >>data");
        session.deliver(&[]).fails(1, "unexplained");
        rig.sh("echo more >>data");
        session.call(&["update", "--summary", "So far."]).ok();
    }
    assert!(rig.ovr(&["prune"]).ok().stdout.contains("Dropped 0 checkpoints and freed 8"));
    assert_eq!(
        rig.ovr(&["coverage", "--ticket-id", &session.ticket, "--json"]).json()["files"][0]["path"],
        "data"
    );
    rig.ovr(&["doctor"]).ok();
    session.call(&["update", "--summary", "Done.", "--phase", "complete"]).ok();
    rig.ovr(&["prune", "--days", "0", "--yes"]).ok();
    assert_eq!(rig.sh("find ../data/checkpoints/*/objects -type f"), "");
}

#[test]
fn prune_names_the_open_ticket_that_holds_finished_ones() {
    let rig = Rig::direct();
    let forgotten = rig.session();
    for _ in 0..2 {
        rig.session().call(&["update", "--summary", "Done.", "--phase", "complete"]).ok();
    }
    let said = rig.ovr(&["prune", "--days", "0", "--yes"]).ok().stdout;
    assert!(
        said.starts_with("1:1 \"Add retries\" is still in execute") && said.contains("2 finished tickets"),
        "{said}"
    );
    forgotten.call(&["update", "--summary", "Given up.", "--phase", "cancelled"]).ok();
    assert!(rig.ovr(&["prune", "--days", "0", "--yes"]).ok().stdout.contains("Dropped 6 checkpoints"));
}
