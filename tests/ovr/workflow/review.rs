//! A workflow's place in a review: the tab, the approval and the gaps.

use super::*;
use crate::support::pty::SIZES;
use crate::support::{Agent, rationale};

const MANIFEST: &str = ".claude/context/artifacts/dev-manifest.json";

/// A delivery that changes `a/f`, in a project that keeps its context out of git.
fn deliver(sandbox: &Sandbox) -> Agent<'_> {
    furnish(sandbox);
    sandbox.write(".gitignore", ".claude/context\n");
    sandbox.commit();
    gate_brief(sandbox, "").ok();
    let agent = sandbox.start("Take bread orders");
    sandbox.replace("a/f", "7\n", "seven\n");
    agent.deliver(&[rationale("Spell it", "a/f", &[])]).ok();
    agent
}

#[test]
fn the_tab_shows_steps_artifacts_and_logs_and_follows_the_files() {
    let sandbox = Sandbox::new();
    let agent = deliver(&sandbox);
    let log = json!({
        "assumptions": ["One shop"], "decision_criteria": [], "tradeoffs": [], "open_questions": ["Cash \u{1b}[31mtoo?"],
        "final_decision": "Start small.",
    });
    sandbox.write(".claude/context/history/reasoning/bakery/01-analyst.json", log.to_string());
    workflow(&sandbox, "session --set-workflow bakery --set-step 2").ok();
    let mut console = sandbox.console(&["review", &agent.ticket], SIZES[1]);
    console.wait("7 Workflow").keys("7").wait("Now at     2 Build it (developer)");
    console.wait("? Cash ^[[31mtoo? (01-analyst)").wait("1 analyst, 2 developer → 3 architect");
    console.keys("j").wait("✓ pass: valid now").wait("escalates to pm").wait("Order loaves a day ahead.");

    sandbox.replace(BRIEF, "a day", "a week");
    console.wait("~ stale").wait("Order loaves a week ahead.");
    sandbox.replace(BRIEF, "\"goals\"", "\"Goals\"");
    gate_brief(&sandbox, "--autofix 1").fails(1, "goals");
    console.wait("Escalated  to pm").wait("✗ $.goals: is required").wait_gone("Order loaves");
    console.keys("G").wait("Start small.");
    for size in [(1, 1), (12, 4), (30, 6)] {
        console.resize(size).keys("k");
    }
    console.resize(SIZES[0]).keys("g").wait("was escalated to pm").quit();
}

#[test]
fn a_project_without_a_context_folder_has_no_tab() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Take bread orders");
    let mut console = sandbox.console(&["review", &agent.ticket], SIZES[1]);
    console.wait("6 Timeline").keys("7").wait("has no .claude/context");
    assert!(!console.text().contains("7 Workflow"));
    console.quit();
}

#[test]
fn an_approval_shows_gates_that_are_stale_or_failing() {
    let sandbox = Sandbox::new();
    let agent = deliver(&sandbox);
    let mut console = sandbox.console(&["review", &agent.ticket], SIZES[2]);
    console.wait("seven").wait("no gaps");
    // After the review was opened, and where git does not see it.
    sandbox.replace(BRIEF, "a day", "a week");
    sandbox.write(NOTES, "{}");
    console
        .keys("a")
        .wait("review-notes.json fails its gate")
        .wait("project-brief.json has a stale gate")
        .quit();
    assert!(
        sandbox.ovr(&["approve", &agent.ticket]).ok().stderr.contains("project-brief.json has a stale gate")
    );
}

#[test]
fn a_manifest_that_claims_other_files_than_the_diff_is_a_gap() {
    let sandbox = Sandbox::new();
    let agent = deliver(&sandbox);
    sandbox.write(MANIFEST, json!({"files_modified": [".\\a\\f"], "files_created": [BRIEF]}).to_string());
    sandbox.ovr(&["coverage", "--ticket-id", &agent.ticket, "--strict"]).ok();
    sandbox.write(MANIFEST, json!({"files_modified": ["b/g"]}).to_string());
    assert_eq!(
        agent.coverage()["manifest"],
        json!([
            {"path": "b/g", "problem": "dev-manifest.json claims it, but it is not in the diff"},
            {"path": "a/f", "problem": "changed, but dev-manifest.json does not list it"},
        ])
    );
    sandbox.ovr(&["approve", &agent.ticket]).fails(1, "dev-manifest.json claims it");
    assert_eq!(sandbox.ovr(&["coverage", "--json"]).json().get("manifest"), None);
    sandbox.console(&["review", &agent.ticket], SIZES[2]).wait("Gaps 2").wait("b/g").wait("manifest").quit();
}

#[test]
#[ignore = "needs user namespaces, to set a limit on watches"]
fn the_tab_follows_the_files_after_the_limit_on_watches_is_reached() {
    let sandbox = Sandbox::new();
    deliver(&sandbox);
    let script = "unshare -Ur sh -c 'echo 60 >/proc/sys/user/max_inotify_watches && exec $OVR review 1:1'";
    let mut console = sandbox.script(script, SIZES[1]);
    console.wait("7 Workflow").keys("7").wait("project-brief");
    sandbox.sh("cd .claude/context; mkdir $(seq 80)");
    for question in ["Cash?", "Cards?", "Cheques?"] {
        let log = json!({
            "assumptions": [], "decision_criteria": [], "tradeoffs": [], "open_questions": [question],
            "final_decision": "Start small.",
        });
        sandbox.write(".claude/context/history/reasoning/bakery/01-analyst.json", log.to_string());
        console.wait(question);
    }
}
