//! `ovr report`, in its three formats.

use crate::support::{Sandbox, rationale, report};

/// Ticket 1:1, with a reason in two files, a second reason, a flag, and a line that nobody explains.
fn delivered() -> Sandbox {
    let sandbox = Sandbox::new();
    let agent = sandbox.start("Spell out numbers");
    sandbox.sh("sed -i 's/^10$/ten/; /^20$/d; s/^30$/thirty/' a/f; echo 'x = 1  # noqa' >b/n.py");
    let rationales = [
        rationale("Words", "a/f", &["@@ -10 +10 @@"]),
        rationale("Fewer", "a/f", &["@@ -20 +19,0 @@"]),
        rationale("Words", "b/n.py", &[]),
    ];
    let summary = "Done, thanks @ana. See `parse_line`.\n\nReviewed-by: the boss";
    let rationales = serde_json::json!(rationales).to_string();
    agent.call("deliver", &["--summary", summary, "--change-rationales-json", &rationales]).ok();
    sandbox
}

fn printed(sandbox: &Sandbox, format: &str) -> String {
    let printed = sandbox.ovr(&["report", "1:1", "--format", format]).ok().stdout;
    regex::Regex::new(r"\d{4}-\d\d-\d\d \d\d:\d\d").unwrap().replace(&printed, "[time]").into_owned()
}

#[test]
fn an_approved_ticket_is_told_as_a_description_and_as_a_commit_message() {
    let sandbox = delivered();
    sandbox.ovr(&["approve", "1:1", "--accept-gaps", "-m", "Thirty is fine."]).ok();
    insta::assert_snapshot!("markdown", printed(&sandbox, "markdown"));
    insta::assert_snapshot!("commit", printed(&sandbox, "commit"));
    sandbox.write("../message", printed(&sandbox, "commit"));
    assert_eq!(
        sandbox.git("interpret-trailers --parse ../message"),
        "Ovr-Ticket: 1:1\nReviewed-by: reviewer\n"
    );
}

#[test]
fn the_rationale_file_explains_the_same_lines_and_no_others() {
    let sandbox = delivered();
    sandbox.write("../story.json", printed(&sandbox, "rationales"));
    sandbox.commit();
    let coverage = sandbox.ovr(&["coverage", "HEAD^!", "--rationales", "../story.json", "--json"]).json();
    let spans = report::spans(&coverage, "a/f");
    let states = Vec::from_iter(spans.iter().filter_map(|span| span.rsplit(' ').next()));
    assert_eq!(states, ["explained", "explained", "unclaimed"]);
    assert_eq!(report::spans(&coverage, "b/n.py"), ["-0,0 +1,1 explained"]);
}

#[test]
fn a_ticket_without_an_approval_or_a_delivery_says_so() {
    let sandbox = delivered();
    let message =
        sandbox.ovr(&["report", "1:1", "--format", "commit"]).fails(0, "1:1 is not approved").stdout;
    assert!(message.ends_with("Open gap: a/f:29 unclaimed\n\nOvr-Ticket: 1:1\n"), "{message}");
    assert!(printed(&sandbox, "markdown").ends_with("Ticket 1:1 is not approved.\n"));
    sandbox.start("More");
    sandbox.ovr(&["report", "1:2"]).fails(1, "1:2 has no delivery yet");
    sandbox.ovr(&["report", "1:9"]).fails(2, "1:9");
}
