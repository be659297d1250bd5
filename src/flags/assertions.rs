//! The assertions in a test, in code whose strings are all `"`.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::source::Source;
use crate::symbols::pattern;

/// The usual frameworks' assertions, and helpers that are named like one.
static ASSERTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?m)\b(?:\w+_)?(?:[aA]ssert|ASSERT|refute|EXPECT_|XCTAssert)\w*(?:\.\w+)*(?:!?\s*\(|!\s*[\[{]| +[^\s=.,)])",
        r"|(?:^|[^.\w])expect(?:[A-Z_]\w*|\.soft|\.poll)?\s*[({]|\.expect\(\d|\bis_expected\b|\.(?:should|must_\w+|wont_\w+)\b",
        r"|\brequire\.[A-Z]\w*\(|\b(?:t|tb|b)\.(?:Error|Fatal|Fail)\w*\(|\bt\.(?:is|not|ok|true|false|\w*[eE]qual|throws\w*)\(",
        r"|\bpytest\.(?:raises|warns)\(|\bverify\w*\(|\b(?:REQUIRE|CHECK)\w*\(|#\[should_panic",
    ))
});
/// An assertion that cannot fail.
static ALWAYS_TRUE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"^\W?(?:\w*(?i:assert(?:_?true)?)(?:\.ok)?!?[ (]+(?:[tT]rue|1|1 == 1)\s*(?:\)|, "|$)|expect\((?:true|1)\))|\bor True\b|\|\| true\b"#,
    )
});
/// An assertion that almost any value passes.
static LOOSE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"toBeDefined|toBeTruthy|not\.toBe(?:Null|Undefined)|(?:[aA]ssert|[iI]s)NotN(?:one|ull)|(?:is not|!=) None|NotNil|NOT_NULL",
        r"|not_to be_nil|be_truthy|\.is_(?:ok|some)\(\)|(?:Ok|Some)\(_\)|toBeGreaterThan(?:OrEqual)?\(0\)|\(expect\.anything\(\)\)",
        r"|assert_called\(\)|\)\.toHaveBeenCalled\(\)|[rR]aises\((?:Base)?Exception\)",
    ))
});

pub struct Assertion {
    /// From its first word to the end of its statement.
    pub bytes: Range<usize>,
    pub is_loose: bool,
}

pub fn within(source: &Source, range: Range<usize>) -> Vec<Assertion> {
    let starts = ASSERTION.find_iter(&source.code[range.clone()]).map(|found| {
        range.start
            + found.start()
            + usize::from(found.as_bytes()[0].is_ascii_whitespace() || found.as_bytes()[0] == b'(')
    });
    let statements = starts.map(|start| start..start + statement_length(&source.code[start..range.end]));
    statements
        .filter(|bytes| !ALWAYS_TRUE.is_match(source.code[bytes.clone()].trim_ascii()))
        .map(|bytes| Assertion { is_loose: LOOSE.is_match(&source.code[bytes.clone()]), bytes })
        .collect()
}

/// A statement ends with its line, unless a bracket or a string is open or the next line starts with a dot.
fn statement_length(code: &[u8]) -> usize {
    let mut depth = 0;
    for (at, byte) in code.iter().enumerate().skip(1) {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' if depth > 0 => depth -= 1,
            b')' | b']' | b'}' | b';' if depth == 0 => return at,
            b'\n' if depth == 0 && !matches!(code[at..].trim_ascii_start(), [b'.' | b'"', ..]) => return at,
            _ => {}
        }
    }
    code.len()
}
