//! `test-skipped`: a test is skipped, expected to fail, or made the only one that runs.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::file::{FileChange, Side};
use super::finding::{Finding, Found};
use super::kind::FlagKind::TestSkipped;
use super::test_pairs::quoted;
use crate::symbols::{self, Definition, Kind, Language, pattern};

/// Every mark below has one of these in its first line.
static HINT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)skip|only|ignore|disable|enable|todo|fixme|fail|pending|focus|omit|assume|runif|cfg\(|__test__|#if 0|return|\b[xf](it|test|desc|cont|spec|scen)",
    )
});

/// A language's marks, in code whose strings are all `"`. A mark's group says what it does to the test:
/// `only`, `fails`, `option` for one that counts only before a test's body, or none for a skip.
fn marks(language: Language) -> &'static Regex {
    static RUST: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"#\[(?:cfg_attr\(.*,\s*)?ignore\b|#!?\[cfg\((?:all\(test,\s*)?(?:any\(\)|false|FALSE)\)")
    });
    static PYTHON: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"\bmark\.skip(?:if)?\b|\bpytest\.(?:skip|importorskip)\(|@(?:unittest\.)?skip(?:If|Unless)?\b",
            r"|\.skipTest\(|\braise (?:unittest\.)?SkipTest\b|\b__test__\s*=\s*False",
            r"|(?P<fails>\b(?:mark|pytest)\.xfail\b|@(?:unittest\.)?expectedFailure\b)",
        ))
    });
    static SCRIPT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"\b(?:it|test|describe|suite|context)(?:\.\w+)?\.(?:skip|skipIf|runIf|todo|fixme|(?P<fails>fails?|failing)|(?P<only>only))\b",
            r#"|\b(?:x|(?P<focus>f))(?:it|test|describe|context)(?:\.each\b|\(\s*")|\b(?:this|t|ctx|context)\.(?:skip|todo)\("#,
            r#"|(?P<option>\b(?:skip|todo|only):\s*(?:true|[^f\s]))"#,
        ))
    });
    static GO: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(?:t|tb|f|T\(\))\.Skip(?:f|Now)?\("));
    static RUBY: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r#"(?m)^[ \t]*(?:skip|omit|(?P<fails>pending))(?:[ (]*"|\s*$| if | unless )"#,
            r"|^[ \t]*(?:RSpec\.)?(?:x|(?P<focus>f))(?:it|describe|context|specify|scenario)[ (]+[^=\s]",
            r#"|^[ \t]*(?:it|describe|context|specify|scenario)\b.*,\s*(?::(?:skip|pending)\b|(?:skip|pending):\s*[t"]|(?P<only>:focus\b|focus:\s*true))"#,
        ))
    });
    static OTHERS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"[@\[](?:\w+\.)*(?:Disabled\w*|Enabled(?:If|On|For)\w*|Ignore)\b|@Test\(.*\benabled\s*=\s*false|\bassume(?:True\(false|False\(true)\)",
            r#"|\b(?:TEST_IGNORE\w*|IGNORE_TEST|GTEST_SKIP|cr_skip\w*|g_test_skip|skip|SKIP|markTestSkipped|XCTSkip)\(\s*[")]|\bDISABLED_\w+\s*[,)]|\(Skip\s*=|(?m:^)#if 0\b"#,
        ))
    });
    match language {
        Language::Rust => &RUST,
        Language::Python => &PYTHON,
        Language::JavaScript | Language::TypeScript | Language::Tsx => &SCRIPT,
        Language::Go => &GO,
        Language::Ruby => &RUBY,
        Language::Java | Language::C | Language::Other => &OTHERS,
    }
}

/// A body that returns before anything else.
static RETURNS_AT_ONCE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"^[\s{"]*(?:if[ (]+[tT]rue[ ):{]*\s*)?(return)(?: Ok\(\(\)\))?[ \t]*[;\r\n]\s*[^\s}]"#)
});
/// Go reads it in a comment.
static NEVER_BUILT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^// ?(?:go:|\+)build (?:ignore|never|skip)\b"));

pub fn find(file: &FileChange<'_>, found: &mut Found) {
    for side in [Side::Old, Side::New] {
        let path = file.path_on(side);
        let Some(language) = Language::of(path) else { continue };
        let may_hold_tests = language == Language::Rust || symbols::is_test_path(path);
        if !may_hold_tests || !file.changed_text(side).any(|text| HINT.is_match(text)) {
            continue;
        }
        for (line, verb) in marked_lines(file, side, language) {
            let definitions = file.definitions(side);
            let test = symbols::around(definitions, line).next().map(|index| &definitions[index]);
            // A mark moves with its test, and stays when its own line is edited.
            let run = file.runs.iter().position(|run| side.of(run).contains(&line));
            let name = test.map_or(file.path.base_name(), |test| test.name.as_bytes());
            let place = format!("{} {run:?}", file.path);
            let fingerprints = [name, place.as_bytes()].map(|text| Finding::fingerprint(verb, text));
            if side == Side::Old {
                found.add_counterpart(TestSkipped, fingerprints);
            } else {
                let detail = verb.replace("{}", &test.map_or("tests".to_owned(), quoted));
                let finding = Finding::at(TestSkipped, side, line, detail);
                let names = test.map_or(["skip", "skipped"], Definition::names);
                found.add(finding.named(names).unless_moved(fingerprints));
            }
        }
    }
}

/// The changed lines that have a mark, each with a phrase in which `{}` stands for the test.
fn marked_lines(file: &FileChange<'_>, side: Side, language: Language) -> Vec<(usize, &'static str)> {
    let source = file.source(side);
    let is_changed = |line: &usize| file.runs.iter().any(|run| side.of(run).contains(line));
    let blocks =
        || file.definitions(side).iter().filter(|each| matches!(each.kind, Kind::Test | Kind::Suite));
    let mut lines = Vec::new();
    for mark in marks(language).captures_iter(&source.code) {
        let (at, has) = (mark.get_match().start(), |group| mark.name(group).is_some());
        let line = source.line_of(at);
        if !is_changed(&line)
            || has("option") && !blocks().any(|block| is_in_options(block, at, &source.code))
        {
            continue;
        }
        let is_only = has("only") || has("focus") || mark[0].starts_with(b"only");
        // Rust's `cfg` also turns off code that is no test.
        if language != Language::Rust || blocks().any(|test| test.bytes.end > at) {
            let verb = if has("fails") { "expects {} to fail" } else { "skips {}" };
            lines.push((line, if is_only { "runs only {}" } else { verb }));
        }
    }
    let says_return = |(_, text): &(usize, &[u8])| {
        matches!(text.trim_ascii(), [b'r', b'e', b't', b'u', b'r', b'n', ..] | [b'i', b'f', ..])
    };
    if super::test_pairs::may_touch_tests(file) && file.changed(side).any(|line| says_return(&line)) {
        let returns = blocks().filter_map(|test| {
            let early = RETURNS_AT_ONCE.captures(&source.code[test.body.clone()])?.get(1)?;
            Some(source.line_of(test.body.start + early.start()))
        });
        lines.extend(returns.filter(is_changed).map(|line| (line, "returns at the start of {}")));
    }
    let never_built =
        file.changed(side).filter(|(_, text)| language == Language::Go && NEVER_BUILT.is_match(text));
    lines.extend(never_built.map(|(line, _)| (line, "skips {}")));
    lines
}

/// Whether `at` lies between the title of a block and its function, as in `test("…", { skip: true }, …)`.
fn is_in_options(block: &Definition, at: usize, code: &[u8]) -> bool {
    let depth = |bytes: &[u8]| {
        bytes
            .iter()
            .map(|byte| i32::from(b"([".contains(byte)) - i32::from(b")]".contains(byte)))
            .sum::<i32>()
    };
    block.head().contains(&at) && depth(&code[block.bytes.start..at]) == 1
}
