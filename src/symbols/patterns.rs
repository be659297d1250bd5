//! Finds definitions without a grammar: patterns say where one starts, and indentation says where it ends.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::test_rules::{self, pattern};
use super::tree::MAX_DEPTH;
use super::{Definition, Kind, Language, name_from};
use crate::diff::Lines;
use crate::model::RepoPath;

/// Each is tried on a line without its indentation. The first group that matches is the name.
static STARTS: LazyLock<[(Kind, Regex); 6]> = LazyLock::new(|| {
    let modifiers = r"^(?:(?:pub(?:\(\w+\))?|export|default|public|private|protected|internal|static|final|abstract|open|override|suspend|async|const|unsafe|data|sealed|local|#\[[^\]]*\]|@\w+)\s+)*";
    [
        (Kind::Test, r"^(?:START_TEST|\w*TEST(?:_[FP]|_CASE)?|Test)\s*\(([^)]*)\)\s*\{?\s*$".to_owned()),
        (Kind::Scope, format!(r"{modifiers}(?:mod|module|namespace|impl(?:<.*?>)?(?:\s.*\sfor)?)\s+([\w:.]+)")),
        (Kind::Type, format!(r"{modifiers}(?:class|struct|enum|trait|interface|object)\s+([\w:]+)\s*(?:[<({{:]|extends|implements|$)")),
        (Kind::Function, format!(r#"{modifiers}(?:fn|defp?|func?|function\*?|sub)\s+(?:\([^)]*\)\s*)?(?:self\.)?(`[^`]+`|"+|[\w.]+[?!]?)"#)),
        (Kind::Function, r"^(?:export\s+)?(?:const|let|var)\s+(\w+)\s*=\s*(?:async\s*)?(?:function\b|\([^)]*\)[^=]*=>)".to_owned()),
        // `int name(…) {`, or a method with no keyword. Without the brace, only a type tells it from a call.
        (Kind::Function, r"^(?:[\w<>\[\],.*&:?@]+\s+)*[*&]*([\w:~]+)\s*\([^;()]*\)[\w\s:<>\[\],.|]*\{.*$|^(?:[\w<>\[\]*&:]+\s+)+[*&]*([\w:~]+)\s*\([^;()]*\)\s*$".to_owned()),
    ]
    .map(|(kind, source)| (kind, pattern(&source)))
});

/// A call with a title, as in `it("adds", …` or `it "adds" do`, or Ruby's `describe Queue do` and `it { … }`.
static BLOCK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"^([\w.]+)(?:\(.*\)\(|[\s(]+)(?:("[^"]*"+|'[^']*'|`[^`]*`)|([A-Z][\w:]*).*\sdo\b|(\{.*\})\s*$)"#,
    )
});

/// Words that start a statement which looks like a definition, such as `if (ready) {`.
const STATEMENTS: &str = "if else elif elsif for foreach while until unless switch match when case catch with using lock \
     synchronized return throw raise new await yield assert do try go defer not and or";

/// A line's kind, and where its name is. `line` has no indentation.
fn start_of(line: &[u8], has_blocks: bool) -> Option<(Kind, std::ops::Range<usize>)> {
    let word = line.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_').next()?;
    if line.len() > 400 || STATEMENTS.split(' ').any(|each| each.as_bytes() == word) {
        return None;
    }
    let block = || {
        let found = BLOCK.captures(line)?;
        Some((test_rules::block_kind(&found[1])?, found.iter().skip(2).flatten().next()?.range()))
    };
    has_blocks.then(block).flatten().or_else(|| {
        let (kind, start) = STARTS.iter().find(|(_, start)| start.is_match(line))?;
        Some((*kind, start.captures(line)?.iter().skip(1).flatten().next()?.range()))
    })
}

/// `None` for a blank line.
pub fn indentation(line: &[u8]) -> Option<usize> {
    line.iter().position(|byte| !byte.is_ascii_whitespace())
}

/// Whether a line that is indented like a definition's first still belongs to that definition.
fn continues(line: &[u8]) -> bool {
    let line = line.trim_ascii();
    line.first().is_some_and(|first| b"{})]".contains(first))
        || ["end", "END_TEST", "where", "ensure"].iter().any(|word| line == word.as_bytes())
        || line.starts_with(b"rescue")
}

/// The definitions in `text`. `code` is the same text with spaces over its comments and `"` over its strings.
pub fn by_patterns(path: &RepoPath, text: &[u8], code: &[u8]) -> Vec<Definition> {
    let language = Language::of(path).unwrap_or(Language::Other);
    let lines = Lines::new(code);
    let offset = |line: usize| lines.slice(0..line).len();
    let mut found: Vec<Definition> = Vec::new();
    // The definitions that have not ended, each with its indentation.
    let mut open: Vec<(usize, usize)> = Vec::new();
    for number in 0..lines.len() {
        let line = lines.line(number);
        let Some(indent) = indentation(line) else { continue };
        let (start, end) = (offset(number) + indent, offset(number) + line.trim_ascii_end().len());
        // The end of a string, a label or a line for the preprocessor may stand at the margin.
        let is_aside =
            matches!(line[indent], b'"' | b'\'' | b'`') || language == Language::C && line[0] == b'#';
        let ends = |&mut (_, own): &mut (usize, usize)| indent < own || indent == own && !continues(line);
        while !is_aside && open.pop_if(ends).is_some() {}
        let started = start_of(&code[start..end], language.has_titled_tests() || language == Language::Other);
        if let Some((kind, name)) = started.filter(|_| open.len() < MAX_DEPTH) {
            let is_attribute = |above: &usize| {
                let above = lines.line(*above).trim_ascii();
                above.starts_with(b"@") || above.starts_with(b"#[") || above.starts_with(b"[")
            };
            let first = (0..number).rev().take_while(is_attribute).last().unwrap_or(number);
            let body = body_start(language, &code[start..end], name.end) + start;
            let name = name_from(&text[start + name.start..start + name.end]);
            let parent = open.last().map(|&(index, _)| index);
            let mut definition = Definition {
                kind,
                qualified: name.clone(),
                name,
                parent,
                lines: first..number + 1,
                line: number,
                bytes: offset(first)..end,
                body: body..end,
            };
            if let Some(parent) = parent {
                definition.qualify(&found[parent].qualified, language);
            }
            open.push((found.len(), indent));
            found.push(definition);
        }
        for &(index, _) in &open {
            let definition = &mut found[index];
            (definition.lines.end, definition.bytes.end, definition.body.end) = (number + 1, end, end);
        }
    }
    test_rules::mark_tests(path, language, code, &mut found);
    found
}

/// Where the body starts in a definition's first line: at its brace, or else after the line.
fn body_start(language: Language, line: &[u8], name_end: usize) -> usize {
    let brace = match language {
        Language::Python => None,
        Language::Ruby => line.ends_with(b"}").then(|| memchr::memchr(b'{', line)).flatten(),
        _ if line.ends_with(b"{") => Some(line.len() - 1),
        _ => memchr::memchr(b'{', &line[name_end..]).map(|at| name_end + at),
    };
    brace.unwrap_or(line.len())
}
