//! From a prompt to a delivery.

use serde_json::{Value, json};

use super::{Conversation, coverage, each, reply_of, set_up, show, tickets};
use crate::support::{Sandbox, report};

#[test]
fn each_agent_goes_from_a_prompt_through_a_refused_stop_to_a_delivery() {
    for (agent, name) in
        [("claude", "claude-code"), ("codex", "codex"), ("gemini", "gemini"), ("opencode", "opencode")]
    {
        let sandbox = set_up(agent);
        sandbox.write("b/g", "the person's own edit\n");
        let conversation = Conversation::new(&sandbox, agent, "s1");
        assert!(conversation.prompt("Spell five out\n\nIt reads better.").contains("`explain`"));
        assert_eq!(tickets(&sandbox), [Value::Null; 0]);

        conversation.write("a/f", &sandbox.read("a/f").replace("\n5\n", "\nfive\n"));
        let ticket = &tickets(&sandbox)[0];
        assert_eq!(
            [&ticket["title"], &ticket["status"], &ticket["agent"]],
            ["Spell five out", "execute", name]
        );
        let shown = json!({"program": agent, "id": "s1", "model": "m-1", "branch": "main", "folder": sandbox.repo, "state": "working"});
        assert_eq!(ticket["conversation"], shown);

        let refusal = conversation.stop("Done.").unwrap();
        assert!(refusal.contains("\na/f:5\n") && !refusal.contains("b/g"), "{refusal}");
        assert!(
            refusal.contains("`explain`") && refusal.contains("one rationale for each reason"),
            "{refusal}"
        );
        assert_eq!(conversation.explain("Words", &["a/f:5"]), [""; 0]);
        assert_eq!(conversation.stop("Five is a word now."), None);

        let ticket = &tickets(&sandbox)[0];
        assert_eq!(
            [&ticket["status"], &ticket["summary"], &ticket["conversation"]["state"]],
            ["review", "Five is a word now.", "waiting"]
        );
        assert_eq!(ticket["tally"], json!({"files": 1, "added": 1, "removed": 1, "gaps": 0}));
        assert_eq!(report::files(&coverage(&sandbox, "1")), ["a/f modified explained"]);
        assert_eq!(sandbox.git("status --porcelain --ignored"), " M a/f\n M b/g\n");
    }
}

#[test]
fn a_conversation_that_changes_nothing_leaves_no_ticket() {
    let sandbox = set_up("claude");
    sandbox.sh("git clone -q . ../upstream && cd ../upstream && echo new >pulled && git add . && git commit -qm theirs");
    sandbox.sh("git remote add origin ../upstream");
    let conversation = Conversation::new(&sandbox, "claude", "s1");
    conversation.prompt("What is in a/f?");
    assert_eq!(conversation.stop("Numbers."), None);
    sandbox.write("notes", "by the person\n");
    conversation.prompt("Pull.");
    sandbox.git("pull -q --ff-only origin main");
    assert_eq!(conversation.event("PostToolUse", json!({"tool_name": "Bash"})), Value::Null);
    assert_eq!(conversation.stop("Pulled."), None);
    assert_eq!(tickets(&sandbox), [Value::Null; 0]);

    conversation.deliver("Add c", "c", "c\n");
    assert_eq!(report::files(&coverage(&sandbox, "1")), ["c added explained"]);
}

#[test]
fn a_stop_is_refused_twice_in_a_turn_and_then_delivers_with_its_gaps() {
    let sandbox = set_up("gemini");
    let conversation = Conversation::new(&sandbox, "gemini", "s1");
    for round in 1..=2 {
        conversation.prompt(&format!("Edit {round}"));
        sandbox.write("c", format!("{round}\n"));
        for _ in 0..2 {
            // Gemini CLI hands the reason back as a prompt.
            let reason = conversation.stop("Done.").unwrap();
            assert_eq!(conversation.prompt(&reason), "");
        }
        assert_eq!(conversation.stop("Done."), None);
        let ticket = &tickets(&sandbox)[0];
        assert_eq!([&ticket["round"], &ticket["tally"]["gaps"]], [round, 1]);
    }
    assert_eq!(each(&show(&sandbox, "1")["objectives"], "objective"), ["Edit 1", "Edit 2"]);
}

#[test]
fn a_refusal_stays_short() {
    let sandbox = set_up("claude");
    let conversation = Conversation::new(&sandbox, "claude", "s1");
    conversation.prompt("Generate");
    (0..400).for_each(|number| sandbox.write(format!("a/a-rather-long-file-name-{number}.txt"), "x\n"));
    let refusal = conversation.stop("Done.").unwrap();
    assert!(
        refusal.chars().count() <= 4000 && refusal.contains("more") && refusal.contains("`explain`"),
        "{refusal}"
    );
}

#[test]
fn a_turn_delivers_only_a_new_change_or_new_words() {
    let sandbox = set_up("claude");
    let conversation = Conversation::new(&sandbox, "claude", "s1");
    conversation.prompt("Add c");
    conversation.write("c", "c\n");
    while conversation.stop("Done.").is_some() {}
    conversation.prompt("Why?");
    assert_eq!(conversation.stop("Because."), None);
    let ticket = &tickets(&sandbox)[0];
    assert_eq!(
        [&ticket["round"], &ticket["status"], &ticket["summary"]],
        [&json!(1), &json!("review"), &json!("Done.")]
    );

    conversation.prompt("Write that down.");
    conversation.explain("Because", &["c"]);
    assert_eq!(conversation.stop("Written."), None);
    let shown = show(&sandbox, "1");
    assert_eq!([&shown["ticket"]["round"], &shown["ticket"]["tally"]["gaps"]], [2, 0]);
    assert_eq!(shown["ticket"]["status"], "review");
    assert_eq!(each(&shown["objectives"], "objective"), ["Add c", "Why?", "Write that down."]);
}

#[test]
fn an_interrupted_turn_keeps_its_edits_in_the_review() {
    let sandbox = set_up("claude");
    let conversation = Conversation::new(&sandbox, "claude", "s1");
    conversation.prompt("First try");
    sandbox.write("c", "by a shell command that was interrupted\n");
    conversation.prompt("No, stop there.");
    assert!(conversation.stop("Stopped.").unwrap().contains("\nc:1\n"));
    assert_eq!(conversation.event("SessionEnd", json!({})), Value::Null);
    let shown = show(&sandbox, "1");
    assert_eq!(
        [&shown["ticket"]["title"], &shown["ticket"]["status"], &shown["ticket"]["conversation"]["state"]],
        ["First try", "review", "closed"]
    );
    assert_eq!(each(&shown["objectives"], "objective"), ["First try", "No, stop there."]);
    assert_eq!(report::files(&coverage(&sandbox, "1")), ["c added unexplained"]);
}

#[test]
fn the_first_change_after_an_approval_starts_a_ticket_from_the_tree_at_that_prompt() {
    let sandbox = set_up("codex");
    let conversation = Conversation::new(&sandbox, "codex", "s1");
    conversation.deliver("Add c", "c", "c\n");
    sandbox.ovr(&["approve", "1"]).ok();
    assert_eq!(conversation.stop("Done."), None);
    sandbox.write("mine", "by the person\n");
    conversation.deliver("Add d", "d", "d\n");
    assert_eq!(report::files(&coverage(&sandbox, "2")), ["d added explained"]);

    // This approval comes between the prompt and the edit.
    conversation.prompt("Add e");
    sandbox.ovr(&["approve", "2"]).ok();
    conversation.write("e", "e\n");
    assert_eq!(report::files(&coverage(&sandbox, "3")), ["e added unexplained"]);
    assert_eq!(each(&json!(tickets(&sandbox)), "status"), ["complete", "complete", "execute"]);
    assert_eq!(each(&json!(tickets(&sandbox)), "title"), ["Add c", "Add d", "Add e"]);
}

#[test]
fn with_ticket_id_it_works_that_ticket() {
    let sandbox = set_up("codex");
    let earlier = sandbox.start("Add the file c");
    earlier.call("write-context", &["--key", "naming", "--value", "one letter"]).ok();
    sandbox.ovr(&["protocol", "create", "--objective", "Add the file d"]).ok();
    for (ticket, path) in [("1:1", "c"), ("1:2", "d")] {
        let mut conversation = Conversation::new(&sandbox, "codex", path);
        conversation.variables.push(("TICKET_ID", ticket.into()));
        let told = conversation.prompt("Work your ticket.");
        assert!(told.contains(&format!("Add the file {path}")), "{told}");
        assert_eq!(told.contains("one letter"), path == "c");
        conversation.write(path, "x\n");
        conversation.explain(path, &[path]);
        assert_eq!(conversation.stop("Done."), None);
        assert!(!conversation.prompt("Thanks.").contains("one letter"));
        assert_eq!(report::files(&coverage(&sandbox, ticket)), [format!("{path} added explained")]);
    }
    assert_eq!(each(&json!(tickets(&sandbox)), "status"), ["review", "review"]);
    assert_eq!(each(&show(&sandbox, "2")["objectives"], "objective"), ["Add the file d"]);
}

#[test]
fn a_ticket_id_that_the_store_lacks_is_said_and_the_work_gets_its_own_ticket() {
    let sandbox = set_up("claude");
    let mut conversation = Conversation::new(&sandbox, "claude", "s1");
    conversation.variables.push(("TICKET_ID", "7:99".into()));
    let reply = conversation.event("UserPromptSubmit", json!({"prompt": "Add c"}));
    assert!(reply["systemMessage"].as_str().unwrap().contains("`7:99` was not found"), "{reply}");
    conversation.write("c", "c\n");
    assert_eq!(tickets(&sandbox)[0]["title"], "Add c");
}

#[test]
fn two_conversations_in_one_folder_are_two_tickets_and_neither_is_asked_about_the_others_files() {
    let sandbox = Sandbox::new();
    sandbox.ovr(&["setup", "claude", "codex", "gemini"]).ok();
    let [one, two, reader] = [("claude", "s1"), ("codex", "s2"), ("gemini", "s3")]
        .map(|(agent, id)| Conversation::new(&sandbox, agent, id));
    one.prompt("Add c");
    two.prompt("Add d");
    reader.prompt("Only look");
    one.write("c", "c\n");
    two.write("d", "d\n");
    assert_eq!(reader.stop("Seen."), None);
    let refusal = one.stop("Done.").unwrap();
    assert!(refusal.contains("\nc:1\n") && !refusal.contains("d:1"), "{refusal}");
    assert_eq!(two.explain("Two", &["d"]), [""; 0]);
    assert_eq!(one.explain("One", &["c"]), [""; 0]);
    assert_eq!([one.stop("Done."), two.stop("Done.")], [None, None]);
    assert_eq!(each(&json!(tickets(&sandbox)), "title"), ["Add c", "Add d"]);
    assert_eq!(report::files(&coverage(&sandbox, "1")), ["c added explained", "d added other-ticket"]);
    assert_eq!(report::files(&coverage(&sandbox, "2")), ["c added other-ticket", "d added explained"]);
}

#[test]
fn an_event_that_arrives_twice_counts_once() {
    let sandbox = set_up("claude");
    let conversation = Conversation::new(&sandbox, "claude", "s1");
    let twice = |name: &str, fields: Value| {
        // The store is held until both hooks have started, as they do when a hook is configured twice.
        let store = sandbox.data.join("ovr.sqlite");
        let held = store.exists().then(|| rusqlite::Connection::open(store).unwrap());
        held.iter().for_each(|store| store.execute_batch("BEGIN IMMEDIATE").unwrap());
        let hooks = [0, 1].map(|_| conversation.start(&[], name, fields.clone()));
        std::thread::sleep(std::time::Duration::from_millis(300));
        drop(held);
        hooks.map(reply_of)
    };
    twice("UserPromptSubmit", json!({"prompt": "Add c"}));
    sandbox.write("c", "c\n");
    twice("PostToolUse", json!({"tool_name": "Bash"}));
    conversation.prompt("Add c");
    assert!(twice("Stop", json!({})).iter().all(|reply| reply["decision"] == "block"));
    assert!(conversation.stop("Done.").is_some());
    assert_eq!([conversation.stop("Done."), conversation.stop("Done.")], [None, None]);
    let shown = show(&sandbox, "1");
    assert_eq!(
        [
            tickets(&sandbox).len(),
            each(&shown["objectives"], "id").len(),
            each(&shown["deliveries"], "id").len()
        ],
        [1, 1, 1]
    );
}

#[test]
fn a_helpers_edits_belong_to_its_parents_ticket_even_after_the_parent_has_stopped() {
    let sandbox = set_up("claude");
    let conversation = Conversation::new(&sandbox, "claude", "s1");
    conversation.deliver("Add c", "c", "c\n");
    sandbox.write("d", "d\n");
    let edit = json!({"tool_name": "Write", "tool_input": {"file_path": "d"}, "agent_id": "helper"});
    conversation.event("PostToolUse", edit);
    assert_eq!(conversation.event("SubagentStop", json!({"agent_id": "helper"})), Value::Null);
    conversation.prompt("<task-notification>The helper is done.</task-notification>");
    assert!(conversation.stop("Done.").unwrap().contains("\nd:1\n"));
    assert_eq!(each(&show(&sandbox, "1")["objectives"], "objective"), ["Add c"]);
}

#[test]
fn a_gemini_session_that_changes_its_id_in_a_turn_stays_one_ticket() {
    let sandbox = set_up("gemini");
    Conversation::new(&sandbox, "gemini", "before").prompt("Add c");
    let renamed = Conversation::new(&sandbox, "gemini", "after");
    renamed.write("c", "c\n");
    renamed.explain("C", &["c"]);
    assert_eq!(renamed.stop("Done."), None);
    let ticket = &tickets(&sandbox)[0];
    assert_eq!(
        [&ticket["title"], &ticket["status"], &ticket["conversation"]["id"]],
        ["Add c", "review", "after"]
    );
}

#[test]
fn a_later_objective_can_be_reverted_to_the_tree_at_its_prompt() {
    let sandbox = set_up("claude");
    let conversation = Conversation::new(&sandbox, "claude", "s1");
    conversation.deliver("Add c", "c", "c\n");
    conversation.deliver("Change c", "c", "changed\n");
    let objectives = each(&show(&sandbox, "1")["objectives"], "id");
    sandbox.ovr(&["protocol", "revert", "--objective-id", &objectives[1]]).ok();
    assert_eq!(sandbox.read("c"), "c\n");
    sandbox.ovr(&["protocol", "revert", "--objective-id", &objectives[0]]).ok();
    assert_eq!(sandbox.git("status --porcelain"), "");
}

#[test]
fn prune_keeps_the_tree_of_a_turn_that_is_under_way() {
    let sandbox = set_up("claude");
    sandbox.write("b/g", "uncommitted\n");
    let conversation = Conversation::new(&sandbox, "claude", "s1");
    conversation.prompt("Change g");
    sandbox.ovr(&["prune", "--yes", "--days", "0"]).ok();
    conversation.write("b/g", "changed\n");
    assert_eq!(report::spans(&coverage(&sandbox, "1"), "b/g"), ["-1,1 +1,1 unexplained"]);
    assert_eq!(tickets(&sandbox)[0]["title"], "Change g");
}

#[test]
fn a_turn_goes_on_while_a_helper_works_in_the_background_but_not_for_a_command_there() {
    let sandbox = set_up("claude");
    let conversation = Conversation::new(&sandbox, "claude", "s1");
    conversation.prompt("Add c");
    conversation.write("c", "c\n");
    conversation.explain("Add c", &["c"]);
    for (kind, status) in [("subagent", "execute"), ("shell", "review")] {
        conversation.event("Stop", json!({"background_tasks": [{"type": kind, "status": "running"}]}));
        assert_eq!(tickets(&sandbox)[0]["status"], status);
    }
}

#[test]
fn a_shell_edit_in_a_file_that_another_conversation_has_delivered_is_ours() {
    let sandbox = set_up("claude");
    let [one, two] = ["s1", "s2"].map(|id| Conversation::new(&sandbox, "claude", id));
    two.prompt("Change c");
    one.deliver("Add c", "c", "c\n");
    sandbox.ovr(&["approve", "1"]).ok();
    sandbox.sh("echo more >>c");
    assert!(two.stop("Done.").unwrap().contains("\nc:2\n"));
}

#[test]
fn a_turn_ends_although_the_agent_has_left_or_deleted_its_folder() {
    for folder in ["..", "gone"] {
        let sandbox = set_up("codex");
        let conversation = Conversation::new(&sandbox, "codex", "s1");
        conversation.prompt("Add c");
        sandbox.write("c", "c\n");
        let reply = conversation.event("Stop", json!({"cwd": sandbox.repo.join(folder)}));
        assert!(reply["reason"].as_str().unwrap().contains("\nc:1\n"), "{folder}");
    }
}

#[test]
fn work_that_is_merged_from_a_worktree_which_the_agent_then_removes_is_delivered() {
    let sandbox = set_up("codex");
    sandbox.git("worktree add -q -b side ../side");
    let conversation = Conversation::new(&sandbox, "codex", "s1");
    let side = sandbox.root.join("side");
    conversation.event("UserPromptSubmit", json!({"prompt": "Add c", "cwd": side}));
    sandbox.sh("cd ../side; echo c >c; git add c; git commit -qm2; cd ../shop; git merge -q side; git worktree remove ../side");
    while conversation.event("Stop", json!({"cwd": side}))["reason"].is_string() {}
    assert_eq!(tickets(&sandbox)[0]["status"], "review");
    assert_eq!(report::files(&coverage(&sandbox, "1")), ["c added unexplained"]);
}
