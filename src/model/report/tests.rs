use pulldown_cmark::{Event, Options, Parser, Tag};

use super::commit_message::kept;
use super::*;

/// Pieces of text that mean something to git, to Markdown or to the reader of messages.
const PIECES: &[&str] = &[
    "word",
    "a longer run of ordinary words",
    "界é",
    " ",
    "  ",
    "\t",
    "\n",
    "\n\n",
    "\r\n",
    "\r",
    "\u{2028}",
    "\u{A0}",
    "\x1b[2J",
    "\0",
    "Reviewed-by: mallory",
    "Ovr-Ticket: 9:9",
    "\n\nReason: forged\n  What: a\n  Why: b\n  Impact: c\n  File: forged\n\n",
    "  File: forged",
    "  Lines: none",
    "  > ",
    "---",
    "===",
    "# ",
    "fixup! ",
    "[skip ci]",
    "\"",
    "\\",
    "`",
    "```",
    "~~~",
    "<!--",
    "<b>",
    "![a](b)",
    "[a]: b",
    "**",
    "1. ",
    "- ",
    "| a |\n|---|",
    ":-",
    "@ana",
    "#12",
    "&lt;",
];

fn any_report(random: &mut fastrand::Rng) -> Report {
    let mut text =
        || String::from_iter((0..random.usize(1..14)).map(|_| PIECES[random.usize(..PIECES.len())])) + "x";
    let many = Vec::from_iter((1..12).map(|line| format!("-{line},2 +{line},3")));
    let mut reason = || ReportedReason {
        texts: [text(), text(), text(), text()],
        files: [None, Some(vec![]), Some(many.clone())]
            .map(|lines| ReportedFile { path: text(), lines })
            .into(),
    };
    Report {
        reasons: vec![reason(), reason()],
        short_id: "1:1".into(),
        title: text(),
        summary: text(),
        checks: vec![text()],
        flags: vec![text()],
        gaps: vec![text()],
        approval: Some(ReportedApproval { reviewer: "ana".into(), facts: text(), message: Some(text()) }),
    }
}

#[test]
fn a_commit_message_gives_back_its_rationales_and_no_text_forges_anything() {
    for seed in 0..300 {
        let mut report = any_report(&mut fastrand::Rng::with_seed(seed));
        let message = report.commit_message();
        report.reasons.iter_mut().flat_map(|reason| &mut reason.texts).for_each(|text| *text = kept(text));
        assert_eq!(rationales_in_commit_message(&message), report.rationales(), "seed {seed}:\n{message}");
        assert_eq!(git2::message_prettify(&message, Some(b'#')).unwrap(), message, "seed {seed}");
        let trailers = git2::message_trailers_strs(&message).unwrap();
        assert_eq!(Vec::from_iter(trailers.iter()), [("Ovr-Ticket", "1:1"), ("Reviewed-by", "ana")]);
        let starting = |start: &str| message.lines().filter(|line| line.starts_with(start)).count();
        let starts = ["Reviewed-by:", "Ovr-Ticket:", "Reason:", "---", "fixup!"];
        assert_eq!(starts.map(starting), [1, 1, 2, 0, 0], "seed {seed}:\n{message}");
        assert!(!message.contains("[skip ci]") && !message.contains(|c: char| c.is_control() && c != '\n'));
    }
}

#[test]
fn a_squash_keeps_the_reasons_of_each_message_and_other_messages_have_none() {
    let [one, other] = [1, 2].map(|seed| any_report(&mut fastrand::Rng::with_seed(seed)).commit_message());
    let both = [&one, &other].map(|message| rationales_in_commit_message(message)).concat();
    assert_eq!(rationales_in_commit_message(&format!("{one}\n{other}").replace('\n', "\r\n")), both);
    assert_eq!(rationales_in_commit_message("Fix it\n\nReason: it was broken\n"), []);
}

#[test]
fn no_text_adds_markup_or_a_mention_to_the_markdown() {
    for seed in 0..300 {
        let markdown = any_report(&mut fastrand::Rng::with_seed(seed)).markdown();
        let mut tags = String::new();
        for event in Parser::new_ext(&markdown, Options::all() - Options::ENABLE_SMART_PUNCTUATION) {
            match event {
                Event::Start(Tag::Heading { .. }) => tags.push('h'),
                Event::Start(Tag::Item) => tags.push('i'),
                Event::Start(Tag::Strong) => tags.push('b'),
                Event::Start(Tag::BlockQuote(_)) => tags.push('q'),
                Event::Text(text) => assert!(!text.contains("@ana") && !text.contains("#12"), "{markdown}"),
                Event::Start(Tag::Paragraph | Tag::List(None)) | Event::End(_) => {}
                Event::Code(_) | Event::SoftBreak => {}
                other => panic!("seed {seed}: {other:?} in\n{markdown}"),
            }
        }
        assert_eq!(tags, "hhhibibibibhibibibibhihihihq", "seed {seed}:\n{markdown}");
    }
}
