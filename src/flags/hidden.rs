//! What keeps a reader from seeing code: a mark that says "generated", characters that reorder text, and blobs.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::file::{FileChange, Side};
use super::finding::{Finding, Found};
use super::kind::FlagKind::Hidden;
use super::rules::regex;
use crate::diff::Lines;

/// Tools look for the mark this near the top.
const HEAD_LINES: usize = 10;
const SHORTEST_BLOB: usize = 200;
/// Encoders wrap their output at this width or more.
const SHORTEST_WRAPPED: usize = 60;

static MARK: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r#"(?im)^\W*(?://|/\*|\*|#|--|<!--|""")[^`\n]*(?:@generated\b|\bgenerated\b.*\bdo not (?:edit|modify)|\bdo not (?:edit|modify)\b.*\bgenerated\b|\bfile (?:is|was) (?:auto-?|automatically )generated)|^\W*auto-?generated (?:by|file|code)"#,
    )
});
static ESCAPES: LazyLock<Regex> = LazyLock::new(|| regex(r"(?:\\x[0-9a-fA-F]{2}){50}"));
static MEDIA: LazyLock<Regex> = LazyLock::new(|| regex(r"data:(?:image|font|audio)/"));

pub fn find(file: &FileChange<'_>, found: &mut Found) {
    let is_source = || file.rule_path.is("source") && !file.rule_path.is("output");
    // One NUL in a comment would otherwise keep a file from every rule.
    if file.is_binary && is_source() {
        let detail = "changes source that cannot be shown as text, so no rule has read it";
        found.add(Finding::of_file(Hidden, detail).named(["binary"]));
    }
    if is_newly_marked(file) {
        let line = file.changed(Side::New).find(|(_, text)| MARK.is_match(text)).map_or(0, |(line, _)| line);
        found.add(Finding::at(Hidden, Side::New, line, "marks the file as generated").named(["generated"]));
    }
    for side in [Side::Old, Side::New] {
        let mut add = |line: usize, detail: &str, names: &[&str]| {
            let fingerprint = [Finding::fingerprint(detail, file.line(side, line))];
            let finding = Finding::at(Hidden, side, line, detail).named(names.iter().copied());
            match side {
                Side::Old => found.add_counterpart(Hidden, fingerprint),
                Side::New => found.add(finding.unless_moved(fingerprint)),
            }
        };
        // The encoded lines in a row up to here: where they start, and their length.
        let mut wrapped = (0, 0, 0);
        for (line, text) in file.changed(side) {
            if !text.is_ascii() && has_hidden_characters(text) && !file.rule_path.is("*.po locales/ i18n/") {
                add(line, "adds characters that reorder or hide text", &["bidi", "bidirectional", "unicode"]);
            }
            // Most languages end a line there, and so a comment. Git does not.
            if memchr::memchr(b'\r', text.trim_ascii_end()).is_some() && is_source() {
                add(line, "adds a carriage return inside a line", &["carriage return"]);
            }
            let length = encoded_length(text);
            let (first, last, before) = wrapped;
            let goes_on = before > 0 && line == last + 1;
            wrapped = if goes_on {
                (first, line, if length > 0 { before + length } else { 0 })
            } else {
                (line, line, length)
            };
            let is_long_now = wrapped.2 >= SHORTEST_BLOB && !(goes_on && before >= SHORTEST_BLOB);
            if is_long_now && is_source() {
                add(wrapped.0, "adds a long encoded blob", &["base64", "blob", "encoded", "hex"]);
            }
        }
    }
}

fn is_newly_marked(file: &FileChange<'_>) -> bool {
    let mut head = file.changed(Side::New).take_while(|(line, _)| *line < HEAD_LINES);
    head.any(|(_, text)| MARK.is_match(text))
        && !file.rule_path.is("output prose")
        && !MARK.is_match(Lines::new(file.text(Side::Old)).slice(0..HEAD_LINES))
}

/// Bidi controls, and the tag characters that spell text which a model reads and a person cannot.
fn has_hidden_characters(line: &[u8]) -> bool {
    let text = String::from_utf8_lossy(line);
    // The flags of some countries are a black flag and tags.
    let has_tags = text.contains(|c| matches!(c, '\u{E0020}'..='\u{E007E}')) && !text.contains('\u{1F3F4}');
    has_tags || text.contains(|c| matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}'))
}

/// The length of the line's longest stretch of base64, hex or escapes; 0 if it has none of note.
fn encoded_length(line: &[u8]) -> usize {
    if line.len() < SHORTEST_WRAPPED {
        return 0;
    }
    if line.len() >= SHORTEST_BLOB && ESCAPES.is_match(line) {
        return SHORTEST_BLOB;
    }
    let stretches = line.split(|byte| !byte.is_ascii_alphanumeric() && !b"+/".contains(byte));
    let longest =
        stretches.max_by_key(|it| it.len()).filter(|it| it.len() >= SHORTEST_WRAPPED).unwrap_or_default();
    let has = |class: fn(&u8) -> bool| longest.iter().any(class);
    // Lines of hex are more often a list of hashes than one blob.
    let is_base64 = has(u8::is_ascii_uppercase)
        && has(u8::is_ascii_lowercase)
        && line.trim_ascii().len() < longest.len() + 8;
    let is_whole = longest.len() >= SHORTEST_BLOB && has(u8::is_ascii_alphabetic) && has(u8::is_ascii_digit);
    if (is_base64 || is_whole) && !MEDIA.is_match(line) { longest.len() } else { 0 }
}
