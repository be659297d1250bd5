//! A report as a commit message, and such a message read back as rationales.
//!
//! ```text
//! Retry failed uploads
//!
//! The summary.
//!
//! Reason: Retry with backoff
//!   What: A long line goes on
//!     four spaces in.
//!   Why: A text's own next line
//!   > follows this sign.
//!   Impact: None.
//!   File: src/retry.ts
//!   File: src/upload.ts
//!   Lines: -40,2 +40,13; -80,0 +91,2
//!
//! Ovr-Ticket: 1:42
//! Reviewed-by: ana
//! ```
//!
//! Only a line that `ovr` wrote starts with a key, so no text can pass for a reason or a trailer.

use std::sync::LazyLock;

use regex::Regex;

use super::{Report, ReportedFile, ReportedReason};
use crate::model::Rationale;
use crate::text::{safe, safe_lines};

const WIDTH: usize = 72;
const TEXT_KEYS: [&str; 4] = ["Reason:", "  What:", "  Why:", "  Impact:"];
const FILE: &str = "  File:";
const LINES: &str = "  Lines:";
const NO_LINES: &str = "none";
const SAME_LINE: &str = "    ";
const NEXT_LINE: &str = "  >";

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// What git, `git am` or this reader may obey at the start of a line: a key, a comment, or the start of a patch.
static NOT_PROSE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:[\w-]+\s*:|(?:fixup|squash|amend)!|[^\w\s]|diff -|From )"));
/// The same for a subject, where `fix: …` and `[ui] …` are ordinary and `fixup! …` is a command.
static NOT_A_SUBJECT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:\w*-[\w-]*\s*:|Reason:|(?:fixup|squash|amend)!|[^\w\[]|diff -|From )"));
/// Anywhere in a message, these turn CI off.
static SKIPS_CI: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\[((?:skip|no)[ _-](?:ci|actions)|(?:ci|actions)[ _-]skip)\]"));

impl Report {
    pub fn commit_message(&self) -> String {
        let subject = one_line(&self.title);
        let is_plain = !subject.is_empty() && !NOT_A_SUBJECT.is_match(&subject);
        let mut facts = Vec::new();
        for (key, items) in [("Check", &self.checks), ("Flag", &self.flags), (self.gap_title(), &self.gaps)] {
            facts.extend(items.iter().map(|item| field(&format!("{key}:"), item)));
        }
        let mut trailers = vec![self.ticket_trailer()];
        if let Some(approval) = &self.approval {
            let message = approval.message.as_deref().unwrap_or_default();
            facts.push(field("Approval:", &format!("{}\n{message}", approval.facts)));
            trailers.push(format!("Reviewed-by: {}", one_line(&approval.reviewer)));
        }
        let mut paragraphs =
            vec![if is_plain { subject } else { format!("\"{subject}\"") }, prose(&self.summary)];
        paragraphs.extend(self.reasons.iter().map(reason));
        paragraphs.extend([facts.join("\n"), trailers.join("\n")]);
        paragraphs.retain(|paragraph| !paragraph.is_empty());
        paragraphs.join("\n\n") + "\n"
    }

    pub fn ticket_trailer(&self) -> String {
        format!("Ovr-Ticket: {}", one_line(&self.short_id))
    }
}

/// A text as a message keeps it.
pub(super) fn kept(text: &str) -> String {
    let lines = Vec::from_iter(safe_lines(text).lines().map(|line| line.trim_end().to_owned()));
    SKIPS_CI.replace_all(lines.join("\n").trim(), "($1)").into_owned()
}

fn one_line(text: &str) -> String {
    kept(&Vec::from_iter(text.split_whitespace()).join(" "))
}

/// Cuts only at a lone space, so that joining the pieces with one gives the line back.
fn wrap(mut line: &str, first_width: usize, width: usize) -> Vec<&str> {
    let mut pieces = Vec::new();
    while let Some((limit, _)) = line.char_indices().nth(if pieces.is_empty() { first_width } else { width })
    {
        let is_lone = |&at: &usize| {
            line[..at].ends_with(|c: char| !c.is_whitespace())
                && line[at + 1..].starts_with(|c: char| !c.is_whitespace())
        };
        let mut spaces = line.match_indices(' ').map(|(at, _)| at).filter(is_lone);
        let Some(first) = spaces.next() else { break };
        let cut = spaces.take_while(|&at| at <= limit).last().unwrap_or(first);
        pieces.push(&line[..cut]);
        line = &line[cut + 1..];
    }
    pieces.push(line);
    pieces
}

fn prose(text: &str) -> String {
    let text = kept(text);
    let mut lines = Vec::from_iter(text.lines().flat_map(|line| wrap(line, WIDTH - 2, WIDTH - 2)));
    lines.dedup_by(|one, other| one.is_empty() && other.is_empty());
    let indented = |line: &str| if NOT_PROSE.is_match(line) { format!("  {line}") } else { line.to_owned() };
    Vec::from_iter(lines.into_iter().map(indented)).join("\n")
}

fn field(key: &str, text: &str) -> String {
    let (text, mut lines) = (kept(text), Vec::new());
    for (index, line) in text.split('\n').enumerate() {
        let start = if index == 0 { key } else { NEXT_LINE };
        let pieces = wrap(line, WIDTH - start.len() - 1, WIDTH - SAME_LINE.len());
        lines.push(format!("{start} {}", pieces.join(&format!("\n{SAME_LINE}"))).trim_end().to_owned());
    }
    lines.join("\n")
}

fn reason(reason: &ReportedReason) -> String {
    let mut lines = Vec::from_iter(TEXT_KEYS.iter().zip(&reason.texts).map(|(key, text)| field(key, text)));
    for file in &reason.files {
        lines.push(format!("{FILE} {}", spell(&file.path)));
        lines.extend(file.lines.as_ref().map(|ranges| match &ranges[..] {
            [] => field(LINES, NO_LINES),
            ranges => field(LINES, &ranges.join("; ")),
        }));
    }
    lines.join("\n")
}

/// The path itself, or a JSON string if a message would not keep it as it is.
fn spell(path: &str) -> String {
    if one_line(path) == path && safe(path) == path && !path.starts_with('"') {
        return path.to_owned();
    }
    let unit = |unit: u16| match u8::try_from(unit) {
        Ok(byte @ b' '..=b'~') if !b"\"\\[".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    format!("\"{}\"", String::from_iter(path.encode_utf16().map(unit)))
}

/// The rationales of a message that `Report::commit_message` wrote, or of several that a squash has joined.
/// Their lines count from the commit's parent and in the commit. Empty for any other message.
pub fn rationales_in_commit_message(message: &str) -> Vec<Rationale> {
    let lines = Vec::from_iter(message.lines().skip(1));
    let paragraphs = lines.split(|line| line.trim().is_empty());
    let reasons = Vec::from_iter(paragraphs.filter_map(read_reason));
    reasons.iter().flat_map(ReportedReason::rationales).collect()
}

fn read_reason(paragraph: &[&str]) -> Option<ReportedReason> {
    let mut fields: Vec<(&str, String)> = Vec::new();
    let after_space = |rest: &'_ str| rest.strip_prefix(' ').unwrap_or(rest).to_owned();
    for line in paragraph {
        if let Some(rest) = line.strip_prefix(SAME_LINE) {
            fields.last_mut()?.1 += &format!(" {rest}");
        } else if let Some(rest) = line.strip_prefix(NEXT_LINE) {
            fields.last_mut()?.1 += &format!("\n{}", after_space(rest));
        } else {
            let (key, rest) = line.split_at(line.find(':')? + 1);
            fields.push((key, after_space(rest)));
        }
    }
    let (mut fields, mut reason) = (fields.into_iter(), ReportedReason::default());
    for (key, text) in TEXT_KEYS.into_iter().zip(&mut reason.texts) {
        *text = fields.next().filter(|(found, _)| *found == key)?.1;
    }
    for (key, text) in fields {
        match key {
            FILE => {
                let path = if text.starts_with('"') { serde_json::from_str(&text).ok()? } else { text };
                reason.files.push(ReportedFile { path, lines: None });
            }
            LINES => {
                let ranges = text.split("; ").filter(|range| *range != NO_LINES).map(str::to_owned);
                reason.files.last_mut()?.lines = Some(ranges.collect());
            }
            _ => return None,
        }
    }
    Some(reason)
}
