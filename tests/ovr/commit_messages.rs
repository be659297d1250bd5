//! `--commits`: each commit's message is the rationale for the lines that it last wrote.

use serde_json::Value;

use crate::support::pty::ESC;
use crate::support::report::{files, spans};
use crate::support::{Sandbox, rationale};

fn coverage(sandbox: &Sandbox, range: &str) -> Value {
    sandbox.ovr(&["coverage", range, "--commits", "--json"]).json()
}

/// For each changed line of a file, as `-5` or `+7`: the label that explains it, or else its state.
fn lines(report: &Value, path: &str) -> Vec<String> {
    let file = report["files"].as_array().unwrap().iter().find(|file| file["path"] == path).unwrap();
    let mut lines = Vec::new();
    for span in file["spans"].as_array().unwrap() {
        let said = if span["state"] == "explained" { &span["rationales"][0] } else { &span["state"] };
        for (sign, side) in [('-', "old"), ('+', "new")] {
            let [start, count] =
                ["start", "lines"].map(|key| span[format!("{side}_{key}")].as_u64().unwrap());
            lines.extend(
                (start..start + count).map(|line| format!("{sign}{line} {}", said.as_str().unwrap())),
            );
        }
    }
    lines
}

fn branch() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.sh("git checkout -qb work
        sed -i 's/^5$/five\\nsix?/; /^20$/d' a/f; git commit -qam 'Spell five' -m 'Digits confuse.' --author 'Ana Lee <a@example.com>'
        sed -i 's/^six?$/and a half/' a/f; echo h >b/g; git commit -qam 'Add a half'");
    sandbox
}

#[test]
fn a_line_goes_to_the_commit_that_last_wrote_it_and_an_uncommitted_one_to_none() {
    let sandbox = branch();
    let committed = ["-5 Spell five", "+5 Spell five", "+6 Add a half", "-20 Spell five"];
    assert_eq!(lines(&coverage(&sandbox, "main...work"), "a/f"), committed);
    sandbox.ovr(&["coverage", "main", "--commits", "--strict"]).ok();
    sandbox.ovr(&["coverage", "main...work"]).fails(1, "2 changed files without a rationale");
    sandbox.ovr(&["coverage", "--commits"]).fails(2, "--commits needs a range");

    sandbox.sh("sed -i 's/^and a half$/&\\nloose/; /^21$/d' a/f");
    let report = coverage(&sandbox, "main");
    assert_eq!(
        lines(&report, "a/f")[2..],
        ["+6 Add a half", "+7 unexplained", "-20 Spell five", "-21 unexplained"]
    );
    let said = sandbox.ovr(&["coverage", "main", "--commits"]).fails(1, "1 changed file").stdout;
    assert!(said.contains("a/f:7: no commit's message explains all of its changes"), "{said}");

    sandbox.sh("git checkout -q a/f; sed -i '/^five$/d' a/f");
    assert!(spans(&coverage(&sandbox, "main"), "a/f").contains(&"-4,0 +4,0 drifted".to_owned()));
}

#[test]
fn merges_renames_and_changes_without_lines() {
    let sandbox = branch();
    sandbox.sh(
        "git checkout -q main; sed -i 's/^30$/main/; 1s/.*/one/' a/f; echo theirs >b/g; git commit -qam Main
        git checkout -q work; git merge -q main >/dev/null || true; echo both >b/g; git commit -qam Resolve
        git mv a/f a/m; git commit -qm Move; sed -i 's/^main$/mine/' a/m; git commit -qam Mine
        git mv a/m a/z; git commit -qm Again; printf '\\0' >bin; git add bin; git commit -qm Binary",
    );
    let report = coverage(&sandbox, "main...work");
    assert_eq!(
        files(&report),
        ["a/f>a/z renamed explained", "b/g modified explained", "bin added explained"]
    );
    assert_eq!(lines(&report, "a/z")[2..], ["+6 Add a half", "-20 Spell five", "-30 Mine", "+30 Mine"]);
    assert_eq!(lines(&report, "b/g"), ["-1 Resolve", "+1 Resolve"]);
    sandbox.sh("printf '\\0\\0' >bin; chmod +x b/g");
    assert_eq!(
        files(&coverage(&sandbox, "main"))[1..],
        ["b/g modified unexplained", "bin added unexplained"]
    );
}

#[test]
fn what_only_the_other_side_changed_is_not_put_down_to_a_commit() {
    let sandbox = branch();
    sandbox.sh("git checkout -q main; sed -i 's/^30$/main/' a/f; git commit -qam Main");
    assert_eq!(lines(&coverage(&sandbox, "main..work"), "a/f")[4..], ["-30 unexplained", "+30 unexplained"]);
}

#[test]
fn a_shallow_clone_a_tree_and_an_empty_message_explain_nothing_and_say_so() {
    let sandbox = branch();
    assert!(coverage(&sandbox, "main^{tree}..work")["notices"].to_string().contains("is a tree"));
    sandbox.sh("git rev-parse work~ >.git/shallow; echo i >b/g; git commit -qa --allow-empty-message -m ''");
    let report = coverage(&sandbox, "main..work");
    assert_eq!(
        lines(&report, "a/f"),
        ["-5 unexplained", "+5 unexplained", "+6 Add a half", "-20 unexplained"]
    );
    assert_eq!(lines(&report, "b/g"), ["-1 Add a half", "+1 unexplained"]);
    assert!(report["notices"].to_string().contains("git fetch --unshallow"), "{report}");
}

#[test]
fn a_file_whose_versions_in_between_are_missing_is_unexplained() {
    let sandbox = branch();
    sandbox.sh("rm -f .git/objects/$(git rev-parse work~:a/f | sed 's,..,&/,')");
    assert_eq!(
        files(&coverage(&sandbox, "main..work")),
        ["a/f modified unexplained", "b/g modified explained"]
    );
}

#[test]
fn a_rationale_file_explains_what_no_commit_does() {
    let sandbox = branch();
    sandbox.sh("sed -i 's/^35$/many/' a/f");
    sandbox.write("../r.json", rationale("Many", "a/f", &["@@ -35 +35 @@"]).to_string());
    let report = sandbox
        .ovr(&["coverage", "main", "--commits", "--rationales", "../r.json", "--strict", "--json"])
        .ok()
        .json();
    assert_eq!(lines(&report, "a/f")[3..], ["-20 Spell five", "-35 Many", "+35 Many"]);
    let commits =
        Vec::from_iter(report["rationales"].as_array().unwrap().iter().map(|each| each["commit"].as_str()));
    let [first, second] = ["work~", "work"].map(|name| sandbox.git(&format!("rev-parse {name}")));
    assert_eq!(commits, [None, Some(first.trim()), Some(second.trim()), Some(second.trim())]);
}

#[test]
fn a_message_is_decoded_as_its_commit_says_and_stays_text() {
    let sandbox = branch();
    sandbox.sh(
        "printf 'Caf\\351 \\033[2J' >../m; git -c i18n.commitEncoding=ISO-8859-1 commit -q --amend -F ../m",
    );
    let mut pty = sandbox.console(&["diff", "work^!"], (100, 30));
    pty.wait("Café ^[[2J").keys("L").wait("All 1 commit").keys("L").wait_gone("All 1 commit").quit();
}

#[test]
fn a_message_that_ovr_wrote_gives_its_rationales_back_after_a_rebase_too() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Work");
    sandbox.sh("git checkout -qb work; sed -i 's/^5$/five/; s/^35$/many/' a/f; echo h >b/g");
    agent.record(&[rationale("Five", "a/f", &["@@ -5 +5 @@"]), rationale("Many", "a/f", &["@@ -35 +35 @@"])]);
    agent.call("deliver", &["--summary", "Done.", "--skip-file-change-check"]).ok();
    sandbox.write("../message", sandbox.ovr(&["report", &agent.ticket, "--format", "commit"]).ok().stdout);
    sandbox.git("commit -qaF ../message");
    let report = coverage(&sandbox, "main..work");
    assert_eq!(lines(&report, "a/f"), ["-5 Five", "+5 Five", "-35 Many", "+35 Many"]);
    assert_eq!(files(&report)[1], "b/g modified unexplained");
    sandbox.sh("git checkout -q main; sed -i 1d a/f; git commit -qam Main; git rebase -q main work");
    assert_eq!(
        lines(&coverage(&sandbox, "main..work"), "a/f"),
        ["-4 Five", "+4 Five", "-34 Many", "+34 Many"]
    );
}

#[test]
fn added_lines_agree_with_git_blame_on_random_histories() {
    for seed in 0..4 {
        let (sandbox, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(seed));
        let mut script = "git branch side; git checkout -qb work\n".to_owned();
        for commit in 0..12 {
            let branch = ["work", "side"][random.usize(..2)];
            let (line, edit) = (random.usize(1..30), ["c", "a", "i"][random.usize(..3)]);
            script += &format!(
                "git checkout -q {branch}; sed -i '{line}{edit} c{commit}' a/f; sed -i {}d a/f; git commit -qam c{commit} --allow-empty\n",
                random.usize(1..30)
            );
            if commit % 4 == 3 {
                script += "git checkout -q work; git merge -q -X ours --no-edit side >/dev/null\n";
            }
        }
        sandbox.sh(&script);
        let blamed = sandbox.sh("git blame --line-porcelain main..work -- a/f | sed -n 's/^summary //p'");
        let by_git = blamed.lines().zip(1..).filter(|(subject, _)| *subject != "work");
        let ours = lines(&coverage(&sandbox, "main..work"), "a/f");
        assert!(!ours.iter().any(|line| line.ends_with("unexplained")), "{seed}: {ours:?}");
        let added = Vec::from_iter(ours.into_iter().filter(|line| line.starts_with('+')));
        assert_eq!(
            added,
            Vec::from_iter(by_git.map(|(subject, line)| format!("+{line} {subject}"))),
            "{seed}"
        );
    }
}

#[test]
fn the_console_shows_cards_and_steps_through_the_commits() {
    let sandbox = branch();
    let id = sandbox.git("rev-parse --short=8 work~").trim().to_owned();
    let mut pty = sandbox.console(&["diff", "main...work", "--print-comments"], (100, 40));
    pty.wait("no gaps").wait(&format!("{id} by Ana Lee")).wait("Digits confuse.").wait("and a half");
    pty.keys("L")
        .wait("All 2 commits")
        .keys("j")
        .wait("(1 of 2)")
        .wait("six?")
        .keys("\r")
        .wait_gone("All 2 commits");
    pty.keys("]hcToo vague\r")
        .wait("Too vague")
        .keys(")")
        .wait("(2 of 2)")
        .keys(")")
        .wait("This is the last commit.");
    pty.keys(ESC).wait_gone("(2 of 2)").wait("Too vague").keys("q");
    assert_eq!(pty.exit(), 0);
    pty.wait("Too vague");
    sandbox.console(&["diff", "main...work", "--no-commits"], (100, 30)).wait("2 gaps").quit();
}
