//! Mentions, thin words, the user's settings, exit codes, and what agents are told.

use serde_json::{Value, json};

use super::listed;
use crate::agents::{Conversation, set_up, tickets};
use crate::support::{Outcome, Sandbox, rationale, report};

fn coverage(sandbox: &Sandbox, rationales: &[Value], flags: &[&str]) -> Outcome {
    let args = [&["coverage", "--rationales", "-"], flags].concat();
    sandbox.ovr_with_input(&args, json!(rationales).to_string())
}

fn flags(sandbox: &Sandbox, rationales: &[Value]) -> Vec<String> {
    listed(&coverage(sandbox, rationales, &["--json"]).json())
}

fn configure(sandbox: &Sandbox, text: &str) {
    std::fs::create_dir_all(&sandbox.data).unwrap();
    std::fs::write(sandbox.data.join("config.toml"), text).unwrap();
}

#[test]
fn a_flag_is_mentioned_when_a_rationale_of_its_lines_names_every_finding() {
    let sandbox = Sandbox::new();
    sandbox.write("requirements.txt", "left-pad\nrich\n");
    sandbox.write("z.py", "import a  # noqa: F401\n");
    let said = |packages, code| [rationale(packages, "requirements.txt", &[]), rationale(code, "z.py", &[])];
    let neither = ["check-silenced z.py:1", "dependency requirements.txt:1"];
    assert_eq!(flags(&sandbox, &said("F401 enriches", "left-pad and rich")), neither);
    let one = said("Left Pad", "f401");
    assert_eq!(flags(&sandbox, &one), ["dependency requirements.txt:2", "check-silenced z.py:1 mentioned"]);

    let printed = coverage(&sandbox, &one, &["--strict"]).ok().stdout;
    assert!(
        printed.contains("Flags\n  dependency      requirements.txt:2: adds rich; adds left-pad\n"),
        "{printed}"
    );
    assert!(printed.contains("0 gaps, 2 flags."), "{printed}");
    coverage(&sandbox, &one, &["--fail-on-flags"]).fails(1, "1 flag that no rationale mentions");
    coverage(&sandbox, &said("leftPad, rich", "noqa"), &["--fail-on-flags"]).ok();
}

#[test]
fn placeholders_and_one_text_over_unrelated_files_are_thin() {
    let sandbox = Sandbox::new();
    let said = |path: &str, [summary, why, impact]: [&str; 3]| json!({"label": "Work", "file_path": path, "summary": summary, "why": why, "impact": impact});
    let fair = ["Rename the field.", "It misled.", "None"];
    sandbox.write("b/g", "h\n");
    for words in [["x", "x", "x"], ["Rename it.", "N/A", "None"], ["...", "TODO", "-"], ["Do work"; 3]] {
        assert_eq!(flags(&sandbox, &[said("b/g", words)]), ["thin b/g:1"], "{words:?}");
    }
    assert_eq!(flags(&sandbox, &[said("b/g", fair)]), [""; 0]);

    sandbox.commit();
    let names = ["apple", "brick", "cloud", "daisy", "eagle"];
    let rationales = names.map(|name| said(&format!("{name}.js"), fair));
    let count_with = |shared: &str, files: usize| {
        names[..files]
            .iter()
            .for_each(|name| sandbox.write(format!("{name}.js"), format!("const {name} = {shared};\n")));
        flags(&sandbox, &rationales[..files]).len()
    };
    assert_eq!([count_with("1", 4), count_with("1", 5), count_with("userName", 5)], [0, 5, 0]);
    names.iter().for_each(|name| sandbox.write(format!("{name}.js"), "id = 20\n"));
    assert_eq!(flags(&sandbox, &rationales), [""; 0]);
}

#[test]
fn a_line_that_moves_to_another_file_is_no_new_finding_but_a_copy_is() {
    let sandbox = Sandbox::new();
    let silenced = "import a  # noqa\n";
    sandbox.write("one.py", format!("{silenced}b()\n"));
    sandbox.write("two.py", "c()\n");
    sandbox.commit();
    sandbox.write("two.py", format!("{silenced}c()\n"));
    assert_eq!(flags(&sandbox, &[]), ["check-silenced two.py:1"]);
    sandbox.write("one.py", "b()\n");
    assert_eq!(flags(&sandbox, &[]), [""; 0]);
}

#[test]
fn a_file_that_does_not_parse_is_searched_by_patterns_and_named() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ts", "f((\n// @ts-ignore\n");
    let report = coverage(&sandbox, &[], &["--json"]).json();
    assert_eq!(listed(&report), ["check-silenced a.ts:2"]);
    assert_eq!(report["flags_by_patterns"], json!(["a.ts"]));
}

#[test]
fn only_the_users_config_adds_paths_and_patterns_and_turns_kinds_off() {
    let sandbox = Sandbox::new();
    let config =
        "[flags]\noff = ['check-silenced']\nsensitive_paths = ['/b']\nsensitive_patterns = ['^7$']\n";
    sandbox.write("config.toml", config);
    sandbox.write("z.py", "a  # noqa\n");
    sandbox.write("b/g", "h\n");
    sandbox.replace("a/f", "\n7\n", "\n");
    assert_eq!(flags(&sandbox, &[]), ["check-silenced z.py:1"]);
    configure(&sandbox, config);
    assert_eq!(flags(&sandbox, &[]), ["sensitive a/f:7", "sensitive b/g:1"]);

    for (setting, fault) in [
        ("off = ['secrets']", "config.toml:2: unknown kind of flag `secrets`"),
        ("sensitive_patterns = ['(']", "config.toml:2: `(` is no regular expression"),
    ] {
        configure(&sandbox, &format!("[flags]\n{setting}\n"));
        sandbox.ovr(&["coverage"]).fails(2, fault);
    }
}

#[test]
fn deliver_show_and_approve_tell_of_flags_and_succeed_without_repeating_a_secret() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Connect");
    sandbox.write("db.py", concat!("password = 'hunter", "2'\n"));
    sandbox.write("requirements.txt", "rich\n");
    let delivered = agent
        .deliver(&[rationale("Connect", "db.py", &[]), rationale("Add rich", "requirements.txt", &[])])
        .ok();
    let told = delivered.stdout + &delivered.stderr;
    assert!(told.contains("flag: db.py:1 (secret)") && !told.contains("requirements.txt"), "{told}");
    let shown = sandbox.ovr(&["show", &agent.ticket, "--json"]).ok().json();
    assert_eq!(listed(&shown), ["secret db.py:1", "dependency requirements.txt:1 mentioned"]);
    let printed = sandbox.ovr(&["show", &agent.ticket]).ok().stdout;
    let approved = sandbox.ovr(&["approve", &agent.ticket]).ok().stderr;
    for output in [told, shown.to_string(), printed, approved] {
        assert!(output.contains("looks like a secret") && !output.contains("hunter"), "{output}");
    }
}

#[test]
fn a_stop_is_refused_once_for_a_flag_and_naming_it_mentions_it() {
    let sandbox = set_up("claude");
    let conversation = Conversation::new(&sandbox, "claude", "s1");
    conversation.prompt("Print in colour");
    conversation.write("requirements.txt", "rich\n");
    conversation.write("z.py", "a  # noqa\n");
    conversation.explain("Colour", &["requirements.txt", "z.py"]);
    let refusal = conversation.stop("Done.").unwrap();
    assert!(refusal.contains("\nrequirements.txt:1 (dependency): adds rich\n"), "{refusal}");
    conversation.explain("Use rich", &["requirements.txt:1"]);
    assert_eq!(conversation.stop("Done."), None);
    assert_eq!(tickets(&sandbox)[0]["status"], "review");
    let flags = listed(&crate::agents::coverage(&sandbox, "1"));
    assert_eq!(flags, ["check-silenced z.py:1", "dependency requirements.txt:1 mentioned"]);

    conversation.deliver("Add c", "c", "c\n");
}

#[test]
fn a_refusal_with_many_gaps_and_flags_stays_short() {
    let sandbox = set_up("claude");
    let conversation = Conversation::new(&sandbox, "claude", "s1");
    conversation.prompt("Silence all");
    (0..60).for_each(|n| sandbox.write(format!("{0}/{0}/{0}/{n}.py", "long".repeat(60)), "a  # noqa\n"));
    conversation.write("c", "c\n");
    let refusal = conversation.stop("Done.").unwrap();
    assert!(
        refusal.len() <= 4_000 && refusal.contains("no rationale.") && refusal.contains("these flags"),
        "{refusal}"
    );
    assert!(!conversation.stop("Done.").unwrap().contains("these flags"));
    assert_eq!(conversation.stop("Done."), None);
}

#[test]
fn the_same_words_in_other_case_or_punctuation_clear_no_drift() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Spell five");
    sandbox.replace("a/f", "\n5\n", "\nfive\n");
    agent.record(&[rationale("spell it", "a/f", &[])]);
    sandbox.replace("a/f", "five", "FIVE");
    agent.record(&[rationale("Spell-It!", "a/f", &[])]);
    assert_eq!(report::files(&agent.coverage()), ["a/f modified drifted"]);
    agent.record(&[rationale("shout it", "a/f", &[])]);
    assert_eq!(report::files(&agent.coverage()), ["a/f modified explained"]);
}
