//! `ovr coverage` without a ticket: ranges, rationale files and exit codes.

use serde_json::{Value, json};

use crate::support::{Outcome, Sandbox, binary, rationale, report};

fn with(sandbox: &Sandbox, folder: &str, rationales: &[Value]) -> Value {
    let file = sandbox.root.join("r.json");
    std::fs::write(&file, json!(rationales).to_string()).unwrap();
    let mut command = sandbox.command(binary());
    Outcome::of(
        command.current_dir(sandbox.repo.join(folder)).args(["coverage", "--json", "--rationales"]).arg(file),
    )
    .json()
}

#[test]
fn the_report_has_the_documented_shape() {
    let sandbox = Sandbox::new();
    sandbox.sh("sed -i 's/^10$/ten/' a/f; echo new >n");
    let found =
        with(&sandbox, "", &[rationale("Ten", "a/f", &["@@ -7,7 +7,7 @@"]), rationale("Tidy", "b/g", &[])]);
    let span = |numbers: [u32; 4], state: &str, labels: &[&str]| json!({"old_start": numbers[0], "old_lines": numbers[1], "new_start": numbers[2], "new_lines": numbers[3], "state": state, "rationales": labels});
    let expected = json!({
        "base": sandbox.git("rev-parse HEAD").trim(), "head": null,
        "files": [
            {"path": "a/f", "old_path": null, "status": "modified", "state": "explained", "spans": [span([10, 1, 10, 1], "explained", &["Ten"])]},
            {"path": "n", "old_path": null, "status": "added", "state": "unexplained", "spans": [span([0, 0, 1, 1], "unexplained", &[])]},
        ],
        "rationales": [{"label": "Ten", "file_path": "a/f", "placed": "hunk"}, {"label": "Tidy", "file_path": "b/g", "placed": "none"}],
        "orphans": [{"label": "Tidy", "file_path": "b/g", "reason": "unchanged"}],
        "flags": [], "since_delivery": [], "not_captured": [],
        "lines": {"explained": 2, "other-ticket": 0, "formatting": 0, "drifted": 0, "unclaimed": 0, "unexplained": 1},
        "unknown": null, "notices": [],
    });
    assert_eq!(found, expected);
}

#[test]
fn it_exits_with_1_on_an_unexplained_file_and_under_strict_on_any_gap() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.ovr(&["coverage", "--strict"]).ok().stdout, "0 files changed, 0 gaps.\n");
    sandbox.sh("sed -i 's/^10$/ten/; s/^30$/thirty/' a/f");
    sandbox.ovr(&["coverage"]).fails(1, "1 changed file without a rationale");
    sandbox.write("r.json", rationale("Ten", "a/f", &["@@ -10 +10 @@"]).to_string());
    assert_eq!(
        sandbox.ovr(&["coverage", "--rationales", "r.json"]).ok().stdout,
        "unclaimed     +2 -2        a/f\n\nGaps\n  unclaimed       a/f:30: no rationale points here\n\n\
         1 file changed, 1 gap. Lines: 2 explained, 2 unclaimed.\n"
    );
    sandbox.ovr(&["coverage", "--rationales", "r.json", "--strict"]).fails(1, "1 gap left");
    sandbox.git("add r.json");
    sandbox.ovr(&["coverage", "--rationales", "r.json"]).fails(1, "1 changed file without a rationale");
}

#[test]
fn ranges_are_those_of_git_diff() {
    let sandbox = Sandbox::new();
    sandbox.sh("git checkout -qb side; echo s >s; git add s; git commit -qm s; git checkout -q main; echo m >m; git add m; git commit -qm m; echo w >w");
    let paths = |range| {
        report::files(&sandbox.ovr(&["coverage", range, "--json"]).json())
            .iter()
            .map(|file| file.replace(" unexplained", ""))
            .collect::<Vec<_>>()
    };
    assert_eq!(paths("HEAD~1"), ["m added", "w added"]);
    assert_eq!(paths("main..side"), ["m deleted", "s added"]);
    assert_eq!(paths("main...side"), ["s added"]);
    assert_eq!(paths("side..."), ["m added"]);
    assert_eq!(paths("side^!"), ["s added"]);
    sandbox.ovr(&["coverage", "nope..main"]).fails(2, "git knows no commit `nope`");
    Sandbox::plain().ovr(&["coverage"]).fails(2, "is not in a git repository");
}

#[test]
fn a_path_may_be_spelt_in_any_way_that_can_mean_one_file() {
    let sandbox = Sandbox::new();
    sandbox.sh("mkdir -p web/src; mv a/f web/src/Main.ts; ln -s shop ../link");
    let [absolute, linked] =
        ["shop", "link"].map(|root| format!("{}/{root}/web/src/Main.ts", sandbox.root.display()));
    let spellings = [
        "web/src/Main.ts",
        "./src/Main.ts",
        "src\\Main.ts",
        "../a/f",
        "../../shop/a/f",
        "a/f",
        "Main.ts",
        "web/src/main.ts",
        "b/web/src/Main.ts",
        "`src/Main.ts:3`",
    ];
    for spelling in spellings.into_iter().chain([&*absolute, &*linked]) {
        assert_eq!(
            report::files(&with(&sandbox, "web", &[rationale("Move", spelling, &[])])),
            ["a/f>web/src/Main.ts renamed explained"],
            "{spelling}"
        );
    }
}

#[test]
fn a_path_that_could_mean_two_files_or_another_explains_nothing() {
    let sandbox = Sandbox::new();
    sandbox.sh("echo x >g; git add g; git commit -qm2; echo x >>b/g; echo x >a/n; echo x >b/n");
    let paths = ["n", "g", ".", "b/", "../g", "/etc/hosts", "gone"];
    let found = with(&sandbox, "", &paths.map(|path| rationale(path, path, &[])));
    assert_eq!(
        report::orphans(&found),
        [
            "n ambiguous",
            "g unchanged",
            ". folder",
            "b/ folder",
            "../g missing",
            "/etc/hosts missing",
            "gone missing"
        ]
    );
    assert_eq!(found["orphans"][0]["candidates"], json!(["a/n", "b/n"]));
    assert!(report::files(&found).iter().all(|file| file.ends_with("unexplained")));
}

#[test]
fn a_folder_explains_its_files_only_if_it_is_new() {
    let sandbox = Sandbox::new();
    sandbox.sh("mkdir -p c/d; echo 1 >c/x; echo 2 >c/d/y; echo 3 >cc");
    let found = with(&sandbox, "", &[rationale("New", "c/", &[])]);
    assert_eq!(
        report::files(&found),
        ["c/d/y added explained", "c/x added explained", "cc added unexplained"]
    );
    assert_eq!(report::placements(&found), ["folder"]);
}

#[test]
fn a_header_explains_no_change_without_lines() {
    let sandbox = Sandbox::new();
    sandbox.sh(r"chmod +x a/f; echo x >>a/f; printf '\0' >bin");
    let found = with(
        &sandbox,
        "",
        &[rationale("A", "a/f", &["@@ -40,0 +41 @@"]), rationale("B", "bin", &["@@ -0,0 +1 @@"])],
    );
    assert_eq!(report::files(&found), ["a/f modified unclaimed", "bin added unclaimed"]);
}

#[test]
fn the_faults_of_all_rationale_files_come_at_once() {
    let sandbox = Sandbox::new();
    sandbox.write("one.json", "[{\"label\": \"x\"}]");
    sandbox.write("two.json", "[\n{oops}]");
    let failed = sandbox.ovr(&[
        "coverage",
        "--rationales",
        "one.json",
        "--rationales",
        "two.json",
        "--rationales",
        "three.json",
    ]);
    failed
        .fails(2, "one.json:1:2: rationale 1: `file_path` is missing")
        .fails(2, "two.json:2:2: invalid JSON")
        .fails(2, "cannot read three.json");
}

#[test]
fn the_documented_git_hook_works() {
    let (sandbox, manual) = (Sandbox::new(), include_str!("../../docs/coverage.md"));
    let hook = manual.split("```").find_map(|block| block.strip_prefix("sh\n#!/bin/sh")).unwrap();
    let hook = hook.replace("exec ovr", &format!("exec '{}'", binary().display()));
    sandbox.write(".git/hooks/pre-commit", format!("#!/bin/sh{hook}"));
    sandbox.sh("chmod +x .git/hooks/pre-commit; echo x >>a/f; echo '[]' >rationales.json");
    assert!(sandbox.sh("! git commit -qam work 2>&1").contains("a/f: no rationale names this file"));
    sandbox.write("rationales.json", rationale("X", "a/f", &[]).to_string());
    sandbox.git("commit -qam work");
    assert!(
        sandbox
            .sh("echo x >>b/g; git add b/g; echo g >b/g; ! git commit -qm hidden 2>&1")
            .contains("b/g: no rationale names this file")
    );
}

#[test]
fn accents_and_whole_numbers_may_be_written_in_either_form() {
    let sandbox = Sandbox::new();
    sandbox.write("caf\u{E9}", "x\n");
    let mut said = rationale("New", "cafe\u{301}", &[]);
    said["hunks"] = json!([{"new_start": 1.0, "new_lines": "1"}]);
    assert_eq!(report::files(&with(&sandbox, "", &[said])), ["caf\u{E9} added explained"]);
}
