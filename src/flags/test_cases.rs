//! The rows of table-driven tests, in code whose strings are all `"`.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::symbols::pattern;

/// Up to the opening bracket of a table: in pytest, Jest, Go and JUnit.
static TABLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"\bparametrize\(\s*(?:"+|\([^)]*\)|\[[^\]]*\]),\s*[\[(]|\.each\(\s*\["#,
        r"|\]struct\s*\{(?:[^{}]|\{\})*\}\{|@(?:Value|Csv)Source\([^{)]*\{",
    ))
});

/// The rows of all the tables in `code`.
pub fn count(code: &[u8]) -> usize {
    TABLE.find_iter(code).map(|start| rows(&code[start.end()..])).sum()
}

/// The items before the bracket that closes a list.
fn rows(list: &[u8]) -> usize {
    let (mut rows, mut depth, mut is_between) = (0, 0, true);
    for byte in list.iter().filter(|byte| !byte.is_ascii_whitespace()) {
        match byte {
            b')' | b']' | b'}' if depth == 0 => break,
            b')' | b']' | b'}' => depth -= 1,
            b'(' | b'[' | b'{' => depth += 1,
            _ => {}
        }
        rows += usize::from(is_between);
        is_between = depth == 0 && *byte == b',';
    }
    rows
}
