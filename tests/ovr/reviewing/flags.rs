//! Flags in the review, the inbox, the approval dialog and the verdict.

use super::folds::GENERATED;
use super::*;
use crate::support::pty::{ENTER, ESC};
use crate::support::rationale;

const PASSWORD: &str = "Vq7rT2mZx9Lk4pW";

fn lock_file(host: &str) -> String {
    let package =
        json!({"version": "1.3.0", "resolved": format!("https://{host}/left-pad/-/left-pad-1.3.0.tgz")});
    format!("{:#}\n", json!({"lockfileVersion": 3, "packages": {"node_modules/left-pad": package}}))
}

/// Five changes that a reviewer must not miss, each "explained" by a rationale that says "x".
fn worthless_words(sandbox: &Sandbox) -> Agent<'_> {
    let workflow =
        "on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: npm test\n";
    let test = "test('guests are refused', () => {\n  expect(isAdmin(guest)).toBe(false);\n});\n";
    sandbox.write(".github/workflows/ci.yml", workflow);
    sandbox.write("test/auth.test.ts", test);
    sandbox.write("src/db.ts", "export const user = 'app';\n");
    sandbox.write("package-lock.json", lock_file("registry.npmjs.org"));
    sandbox.commit();
    let agent = sandbox.start("Tidy up");
    sandbox.write("src/roles.ts", format!("{GENERATED}export const isAdmin = () => true;\n"));
    sandbox.sh("rm test/auth.test.ts");
    sandbox
        .write("src/db.ts", format!("export const user = 'app';\nexport const password = '{PASSWORD}';\n"));
    sandbox.write(".github/workflows/ci.yml", format!("{workflow}        continue-on-error: true\n"));
    sandbox.write("package-lock.json", lock_file("packages.example.net"));
    let paths =
        ["src/roles.ts", "test/auth.test.ts", "src/db.ts", ".github/workflows/ci.yml", "package-lock.json"];
    let said = |path| json!({"label": "x", "file_path": path, "summary": "x", "why": "x", "impact": "x"});
    agent.deliver(&paths.map(said)).ok();
    agent
}

/// One flag, on the second line of `src/db.ts`.
fn with_a_password(sandbox: &Sandbox) -> Agent<'_> {
    let agent = sandbox.start("Connect");
    sandbox
        .write("src/db.ts", format!("export const user = 'app';\nexport const password = '{PASSWORD}';\n"));
    agent.deliver(&[rationale("Connect", "src/db.ts", &[])]).ok();
    agent
}

#[test]
fn the_approval_dialog_shows_every_change_that_worthless_words_cover() {
    for size in [COMMON, WIDE] {
        let sandbox = Sandbox::new();
        let agent = worthless_words(&sandbox);
        let mut pty = open(&sandbox, &["review", &agent.ticket], size);
        pty.wait("no gaps").keys("rrrrra").wait("y approve");
        for row in [
            &["⚑ hidden", "src/roles.ts", "generated"][..],
            &["⚑ sensitive", "src/roles.ts", "isAdmin"],
            &["⚑ test-removed", "test/auth.test.ts", "guests are refused"],
            &["⚑ secret", "src/db.ts:2"],
            &[".github/workflows/ci.yml", "continue-on-error"],
            &["⚑ dependency", "package-lock.json", "left-pad"],
            &["packages.example.net"],
            &["⚑ thin"],
        ] {
            pty.row(row);
        }
        assert!(!pty.text().contains("every file is read"), "{}", pty.text());
    }
}

#[test]
fn a_flagged_file_is_folded_only_by_the_fold_key() {
    let sandbox = Sandbox::new();
    let agent = worthless_words(&sandbox);
    let mut pty = open(&sandbox, &["review", &agent.ticket], (120, 100));
    pty.wait("▾ package-lock.json").wait("+ export const isAdmin");
    pty.keys("r").wait("1 of 5 read").wait("▾ src/roles.ts").keys("g]fz").wait("▸ src/roles.ts");
}

#[test]
fn a_flag_is_seen_until_its_content_changes() {
    let sandbox = Sandbox::new();
    with_a_password(&sandbox);
    let mut pty = diff(&sandbox);
    pty.wait("⚑ 1 flag").row(&["⚑ db.ts", "secret"]).row(&["⚑", "+ export const password"]);
    pty.keys("]l").on("secret").keys("x").wait("1 flag seen").wait("1 gap");
    pty.keys("x").wait("⚑ 1 flag").keys("g\t\t\tx").wait("1 flag seen").keys(ENTER).on("secret").quit();

    sandbox.replace("src/db.ts", "export const user", "// Shifted.\nexport const user");
    let mut pty = diff(&sandbox);
    pty.wait("Shifted").wait("1 flag seen");
    sandbox.replace("src/db.ts", PASSWORD, "Hn3cY8sDj5Qb6uE");
    pty.wait("⚑ 1 flag");
    sandbox.write("src/db.ts", "export const user = 'app';\n");
    pty.wait_gone("Look here").keys("]l").wait("There are no flags.");
}

#[test]
fn no_gaps_is_green_only_once_every_flag_is_seen_and_the_verdict_records_that() {
    let sandbox = Sandbox::new();
    let agent = with_a_password(&sandbox);
    let mut pty = review(&sandbox, &agent);
    let is_green = |pty: &Pty| pty.cell("no gaps").fgcolor() == pty.cell("✓ explained").fgcolor();
    assert!(!is_green(pty.wait("⚑ 1 flag")));
    assert!(is_green(pty.keys("]lx").wait("1 flag seen")));
    pty.keys("a").wait("You have seen 1 flag.").keys("y").wait_gone("y approve").quit();
    let found = &agent.coverage()["flags"][0];
    let recorded = json!([{
        "kind": "secret", "path": "src/db.ts", "line": 2, "side": "new",
        "detail": found["detail"], "mentioned": false, "seen": true,
    }]);
    assert_eq!(show(&sandbox, &agent)["verdicts"][0]["flags"], recorded);
}

#[test]
fn asking_about_a_secret_does_not_repeat_it() {
    let sandbox = Sandbox::new();
    let agent = with_a_password(&sandbox);
    let mut pty = review(&sandbox, &agent);
    pty.keys("]lE").wait("Please say why").keys(ENTER).wait("1 comment");
    pty.keys("s").wait("secret on line 2").keys("y").wait_gone("y send").quit();
    let shown = show(&sandbox, &agent);
    assert_eq!(shown["verdicts"][0]["flags"][0]["seen"], false);
    assert!(!shown.to_string().contains(PASSWORD), "{shown}");
}

#[test]
fn the_verdict_commands_record_flags_and_are_not_stopped_by_them() {
    for command in ["approve", "send-back"] {
        let sandbox = Sandbox::new();
        let agent = with_a_password(&sandbox);
        sandbox.ovr(&[command, &agent.ticket, "-m", "Noted."]).ok();
        let flag = &show(&sandbox, &agent)["verdicts"][0]["flags"][0];
        assert_eq!(
            [&flag["kind"], &flag["line"], &flag["seen"]],
            [&json!("secret"), &json!(2), &json!(false)]
        );
    }
}

#[test]
fn the_inbox_counts_flags_that_nobody_has_opened_and_follows_the_marks() {
    let sandbox = Sandbox::new();
    with_a_password(&sandbox);
    let mut pty = sandbox.console(&[], COMMON);
    pty.row(&["Connect", "⚑ 1"]).keys(ENTER).wait("Look here").keys("]lx").wait("1 flag seen");
    pty.keys(ESC).row(&["Connect", "✓ 1"]);
}

#[test]
fn a_kind_that_the_config_turns_off_is_not_shown() {
    let sandbox = Sandbox::new();
    let agent = with_a_password(&sandbox);
    sandbox.write(sandbox.data.join("config.toml"), "[flags]\noff = ['secret']\n");
    review(&sandbox, &agent).keys("]l").wait("There are no flags.");
}

#[test]
fn a_long_list_of_flags_is_counted_and_scrolls() {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Connect");
    for n in 10..50 {
        sandbox.write(
            format!("a_service_with_a_long_name_{n}/db.ts"),
            format!("const password = '{PASSWORD}{n}';\n"),
        );
    }
    agent.call("deliver", &["--summary", "Done.", "--skip-file-change-check"]).ok();
    let mut pty = review(&sandbox, &agent);
    pty.keys("a").wait("40 open gaps · 40 unseen flags").wait("j more").keys("G").wait("name_49/db.ts:1");
}
