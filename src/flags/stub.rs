//! `stub`: a function's body became a placeholder or a bare constant.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::file::{FileChange, Side};
use super::finding::{Finding, Found};
use super::kind::FlagKind::Stub;
use super::source::Source;
use crate::diff::{Lines, Run};
use crate::symbols::{self, Definition, Kind, Language, pattern};

/// A value that takes no work, in code whose strings are all `"`.
pub const CONSTANT: &str = r#"(?:(?:Ok|Some|Promise\.resolve)\()?(?:[tT]rue|[fF]alse|None|null|NULL|nil|undefined|-?\d[\d.]*|"+|\[\]|\(?\{\}\)?|\(\)|vec!\[\]|(?:Vec|String)::new\(\)|Default::default\(\))\)?"#;

static SAYS_UNFINISHED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:todo|unimplemented)!|NotImplemented|\b(?:TODO|FIXME)\b|(?i:not (?:yet )?implemented|unimplemented)",
    )
});
/// A line that may be all that is left of a body.
static BARE_LINE: LazyLock<Regex> = LazyLock::new(|| {
    let value = CONSTANT.replace(r#""+"#, r#""[^"]*"|'[^']*'"#);
    pattern(&format!(
        r"(?m)(?:^[ \t]*|\breturn +|=> *|\)[^{{\n]*\{{ *)(?:(?:{value})(?:, nil)?|pass|return|\.\.\.)[ ;}}]*(?://.*|#.*|/\*.*)?\r?$|\)[^{{\n]*\{{ *\}}|UnsupportedOperation"
    ))
});
static BARE_BODY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(r"^(?:(?:return\s*)?(?:{CONSTANT}(?:,\s*{CONSTANT})*)?|pass|\.\.\.);?$"))
});
static FAILS_AT_ONCE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"^(?:todo!|unimplemented!|panic!?|raise|throw)[\w\s.]*(?:\([\s",]*\)|[\s",]*);?$"#)
});
static RETURNS_AT_ONCE: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"^return(?: +{CONSTANT}(?:, *{CONSTANT})*)?(?:;|[ \t]*\r?\n)\s*\w")));

#[derive(Clone, Copy, PartialEq)]
enum Body {
    Real,
    /// Empty, or a constant.
    Bare,
    /// It returns a constant before its real code.
    CutShort,
    /// It says that it is not written yet.
    Placeholder,
}

pub fn find(file: &FileChange<'_>, found: &mut Found) {
    let Some(language) = Language::of(file.path) else { return };
    if file.is_deleted || is_for_tests(file) || !file.runs.iter().any(|run| may_leave_a_stub(file, run)) {
        return;
    }
    let (old, new) = (file.source(Side::Old), file.source(Side::New));
    let (before, after) = (file.definitions(Side::Old), file.definitions(Side::New));
    let (old_lines, new_lines) = (Lines::new(&old.text), Lines::new(&new.text));
    for change in symbols::changes((&old_lines, before), (&new_lines, after), file.runs) {
        let Some(index) = change.new.filter(|&index| after[index].kind == Kind::Function) else { continue };
        let function = &after[index];
        let is_in_tests = symbols::around(after, function.line)
            .any(|outer| after[outer].name == "tests" || after[outer].kind == Kind::Test);
        if function.body.is_empty() || is_in_tests {
            continue;
        }
        let was = change.old.map(|index| body(old, &before[index], language));
        // A new method that only raises `NotImplementedError` is how Python and Ruby write an abstract one.
        let is_abstract = || {
            function.parent.is_some()
                && matches!(language, Language::Python | Language::Ruby)
                && !new.text[function.body.clone()].contains_str("TODO")
        };
        let name = crate::text::cut(&function.name, 60);
        let detail = match (was, body(new, function, language)) {
            (Some(Body::Real), Body::Placeholder) => format!("`{name}` became a placeholder"),
            (Some(Body::Real), Body::Bare) => {
                format!("`{name}` now does nothing, or only returns a constant")
            }
            (Some(Body::Real), Body::CutShort) => format!("`{name}` now returns before its code"),
            (None, Body::Placeholder) if !is_abstract() => format!("adds `{name}` as a placeholder"),
            _ => continue,
        };
        let first_change = |side, lines: &std::ops::Range<usize>| {
            file.changed(side).find(|(line, _)| lines.contains(line)).map(|(line, _)| (side, line))
        };
        let (side, line) = first_change(Side::New, &function.lines)
            .or_else(|| first_change(Side::Old, &before[change.old?].lines))
            .unwrap_or((Side::New, function.line));
        let finding = Finding::at(Stub, side, line, detail).with_content(&new.text[function.bytes.clone()]);
        found.add(finding.named([&function.name]));
    }
}

/// Stubs are usual there.
pub fn is_for_tests(file: &FileChange<'_>) -> bool {
    file.is_test || symbols::is_test_path(file.path)
}

/// Whether a run adds a placeholder's words, or leaves a bare line or an empty block. This reads nothing.
fn may_leave_a_stub(file: &FileChange<'_>, run: &Run) -> bool {
    let new = file.excerpts[Side::New as usize];
    let is_remark = |line: &[u8]| matches!(line.trim_ascii(), [] | [b'/' | b'#' | b'*', ..]);
    let code_lines = run.new.clone().filter(|&line| !is_remark(file.line(Side::New, line))).take(4).count();
    let follows_opening = || {
        matches!(
            file.line(Side::New, run.new.start.wrapping_sub(1)).trim_ascii(),
            [.., b'{'] | [b'd', b'e', b'f', ..]
        )
    };
    // A stub that replaces several functions at once is a long run, but a shorter one than what it replaces.
    let is_short = code_lines < 4 || run.new.len() < run.old.len();
    SAYS_UNFINISHED.is_match(new.slice(run.new.clone()))
        || is_short && BARE_LINE.is_match(new.slice(run.new.start..run.new.end + 2))
        || code_lines == 0 && !run.old.is_empty() && follows_opening()
}

fn body(source: &Source, function: &Definition, language: Language) -> Body {
    let whole = source.code[function.body.clone()].trim_ascii();
    let inside = match language {
        Language::Ruby => whole.strip_suffix(b"end"),
        // Python's first string documents the function.
        Language::Python => Some(whole.trim_start_with(|c| c == '"' || c.is_whitespace())),
        _ => whole.strip_prefix(b"{").and_then(|rest| rest.strip_suffix(b"}")),
    };
    let code = inside.unwrap_or(whole).trim_ascii();
    let text = source.uncommented(function.body.clone());
    // A string with a value in it is no constant.
    let is_bare =
        BARE_BODY.is_match(code) && !(code.contains(&b'"') && text.iter().skip(1).any(|&byte| byte == b'{'));
    let is_unfinished =
        || SAYS_UNFINISHED.is_match(&source.text[source.line(function.line).start..function.body.end]);
    match () {
        () if FAILS_AT_ONCE.is_match(code)
            && text.contains_str("UnsupportedOperation")
            && !is_unfinished() =>
        {
            Body::Bare
        }
        () if (is_bare || FAILS_AT_ONCE.is_match(code)) && is_unfinished() => Body::Placeholder,
        () if is_bare => Body::Bare,
        () if RETURNS_AT_ONCE.is_match(code) => Body::CutShort,
        () => Body::Real,
    }
}
