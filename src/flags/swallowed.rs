//! `stub`: an error is now swallowed.

use std::ops::Range;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::file::{FileChange, Side};
use super::finding::{Finding, Found};
use super::kind::FlagKind::Stub;
use super::source::Source;
use super::stub::{CONSTANT, is_for_tests};
use crate::diff::{CONTEXT, Run};
use crate::symbols::{self, Language, indentation, pattern};

/// A shorter line, such as `run();`, is too common to be known again.
const SHORTEST_KNOWN_LINE: usize = 7;

static HINT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"catch|except\b|rescue|err != nil|Err\(_|_ :?= |\.ok\(\);"));
/// A handler that does nothing, or only gives a constant. `all` marks one for any error, with no statement.
static HANDLER: LazyLock<Regex> = LazyLock::new(|| {
    let nothing = format!(r"(?:return\s*(?:{CONSTANT})?|continue)");
    pattern(
        &[
            format!(r"(?m)\.catch\(\s*(?:\([^)]*\)|\w+)\s*=>\s*(?:{CONSTANT}|\{{\s*{nothing}?;?\s*\}})\s*\)"),
            format!(r"\bcatch\s*(?:\([^)]*\))?\s*\{{(?:(?P<all>\s*)|\s*{nothing};?\s*)\}}"),
            r"\bexcept(?: +(?:Base)?Exception(?: as \w+)?)?:(?P<any>\s*)pass\b".to_owned(),
            format!(r"\bexcept\b[^:\n]*:\s*(?:pass|\.\.\.|{nothing})[ \t]*\r?$"),
            format!(r"\brescue\b[^\n]*\n\s*(?:{CONSTANT}\s*)?end\b|\brescue +nil\b"),
            r"\bif\b[^{\n]*\berr != nil \{\s*(?:return nil\s*)?\}".to_owned(),
            r"\bErr\(_\w*\) => (?:\{\s*\}|\(\))".to_owned(),
        ]
        .join("|"),
    )
});
/// A call whose result is thrown away.
static DISCARD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^\s*(?:(?:let )?(?:\w+, )?_ :?= (\w.*\))(?:\.await)?;?|([^=]*\))\.ok\(\);)\s*$")
});
static CATCHES: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[\s}]*(?:catch|except|rescue)\b"));
static THROWS: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*(?:throw|raise)\b"));
/// A line that only writes a log, or has no code.
static LOGS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\s*(?:$|//|#|(?:\w+\.)*(?i:console|log|print|warn|puts))"));
/// A line that passes an error on, or stops at it.
static CHECKS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\?;|\.unwrap\(\)|\.expect\(|\berr :?= "));

pub fn find(file: &FileChange<'_>, found: &mut Found) {
    let near = |run: &Run| run.new.start.saturating_sub(CONTEXT)..run.new.end;
    let has_hint =
        || file.runs.iter().any(|run| HINT.is_match(file.excerpts[Side::New as usize].slice(near(run))));
    if Language::of(file.path).is_none() || is_for_tests(file) {
        return;
    }
    if !has_hint() && !file.changed_text(Side::Old).any(|text| HINT.is_match(text)) {
        return;
    }
    for handler in handlers(file, Side::Old) {
        found.add_counterpart(Stub, handler.fingerprints);
    }
    let before = found.findings.len();
    for handler in handlers(file, Side::New) {
        // New code that says why it ignores an error, or names the error, made a choice and hides nothing.
        if handler.is_silent || is_older(file, handler.guarded) {
            let finding = finding(file, handler.line, "swallows an error");
            found.add(finding.unless_moved(handler.fingerprints));
        }
    }
    if found.findings.len() == before {
        let lines = file.runs.iter().filter_map(|run| no_longer_throws(file, run));
        lines.for_each(|line| found.add(finding(file, line, "now only logs an error")));
    }
    for run in file.runs {
        let removed = file.excerpts[Side::Old as usize].slice(run.old.clone());
        for line in run.new.clone() {
            let call =
                DISCARD.captures(file.line(Side::New, line)).and_then(|call| call.get(1).or(call.get(2)));
            let was_checked =
                |call: &[u8]| removed.lines().any(|old| old.contains_str(call) && CHECKS.is_match(old));
            let is_code = || {
                let source = file.source(Side::New);
                source.code[source.line(line)].contains(&b'(')
            };
            if call.is_some_and(|call| was_checked(call.as_bytes().trim_ascii())) && is_code() {
                found.add(finding(file, line, "drops an error that was checked"));
            }
        }
    }
}

/// The new line of a handler that ended in a throw, and now holds nothing but a log.
fn no_longer_throws(file: &FileChange<'_>, run: &Run) -> Option<usize> {
    let thrown = run.old.clone().map(|line| file.line(Side::Old, line)).find(|text| THROWS.is_match(text))?;
    let source = file.source(Side::New);
    let code = |line: usize| source.code[source.line(line)].trim_ascii_end();
    let depth = |line: usize| indentation(code(line)).unwrap_or(usize::MAX);
    let handler = (0..run.new.start).rev().find(|&line| Some(depth(line)) < indentation(thrown))?;
    let rest = handler + 1..=source.line_of(source.code.len());
    let mut body = rest.take_while(|&line| depth(line) > depth(handler));
    (CATCHES.is_match(code(handler)) && body.all(|line| LOGS.is_match(code(line)))).then_some(handler)
}

fn finding(file: &FileChange<'_>, line: usize, what: &str) -> Finding {
    let definitions = file.definitions(Side::New);
    let name = symbols::around(definitions, line).next().map(|index| &definitions[index].name);
    let detail = name.map_or(what.to_owned(), |name| format!("`{}` {what}", crate::text::cut(name, 60)));
    let words = ["swallow", "swallowed", "swallowing", "ignore error", "ignores error", "best effort"];
    Finding::at(Stub, Side::New, line, detail).named(words).named(name)
}

struct Handler {
    line: usize,
    /// The last line of code before it.
    guarded: Range<usize>,
    /// It takes any error, does nothing, and has no comment.
    is_silent: bool,
    fingerprints: [u64; 2],
}

/// The handlers that do nothing, among those that the change touches.
fn handlers(file: &FileChange<'_>, side: Side) -> Vec<Handler> {
    let source = file.source(side);
    let found = HANDLER.captures_iter(&source.code).filter_map(|handler| {
        let bytes = handler.get_match().range();
        let (first, last) = (source.line_of(bytes.start), source.line_of(bytes.end - 1));
        file.runs.iter().map(|run| side.of(run)).find(|lines| lines.start <= last && lines.end > first)?;
        let guarded = code_before(source, bytes.start);
        let is_empty = handler.name("all").or(handler.name("any")).is_some();
        let lines = bytes.start..source.line(last).end;
        let is_silent = is_empty && source.text[lines.clone()] == source.uncommented(lines);
        let fingerprints = [&source.text[guarded.clone()], file.path.as_bytes()]
            .map(|text| Finding::fingerprint("handler", text));
        Some(Handler { line: first, guarded, is_silent, fingerprints })
    });
    found.collect()
}

/// The last line before `offset` that has a word, or the part of that line before it.
fn code_before(source: &Source, offset: usize) -> Range<usize> {
    let Some(word) = source.code[..offset].iter().rposition(u8::is_ascii_alphanumeric) else { return 0..0 };
    let line = source.line(source.line_of(word));
    line.start..line.end.min(offset)
}

/// Whether this part of a new line was in the file before: unchanged, or on a removed line.
fn is_older(file: &FileChange<'_>, part: Range<usize>) -> bool {
    let source = file.source(Side::New);
    let line = source.line_of(part.start);
    let text = source.text[part].trim_ascii();
    let text = text.strip_prefix(b"try {").unwrap_or(text).trim_with(|c| " ;}".contains(c));
    !file.runs.iter().any(|run| run.new.contains(&line))
        || text.len() >= SHORTEST_KNOWN_LINE
            && file.changed_text(Side::Old).any(|removed| removed.contains_str(text))
}
