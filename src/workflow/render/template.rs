//! Fills the layouts under `templates/`. A layout is Markdown with these marks:
//!
//! - `{a.b}` is a value, and `{.}` the item at hand. `{list|, }` joins a list.
//! - `<…>` is left out if its value is absent. So is a line all of whose values are.
//! - `- @list …` repeats a bullet, and those nested in it, for each item.
//!
//! Each value is taken out of the document as it is shown. What is left is listed at the end, so that
//! a layout never hides anything.

use std::fmt::Write;

use serde_json::Value;

use super::escape::{fenced, inline, line_start, paragraph};
use super::generic::NOTHING;
use crate::workflow::files::scalar;
use crate::workflow::schema::with_key;

pub const LEFT_OVER: &str = "\n## Other Fields\n";

/// `None` if most of the document has no place in the layout.
pub fn fill(template: &str, document: &Value) -> Option<String> {
    let keys = document.as_object()?.keys();
    let has_place = |key: &&String| ["{", "@"].iter().any(|mark| template.contains(&format!("{mark}{key}")));
    (keys.clone().filter(has_place).count() * 2 > keys.len()).then_some(())?;
    let mut rest = document.clone();
    let lines: Vec<&str> = template.lines().collect();
    let mut sections = lines.chunk_by(|_, next| !next.starts_with('#'));
    let mut markdown = values(sections.next()?.first()?, &mut rest)? + "\n";
    for section in sections {
        let (heading, body) = section.split_first()?;
        match block(body, &mut rest) {
            body if !body.is_empty() => _ = write!(markdown, "\n{heading}\n{body}"),
            _ if heading.starts_with("###") => {}
            _ => _ = write!(markdown, "\n{heading}\n{NOTHING}\n"),
        }
    }
    let mut others = String::new();
    list_left_over(&rest, "$".into(), &mut others);
    Some(if others.is_empty() { markdown } else { markdown + LEFT_OVER + &others })
}

fn block(lines: &[&str], scope: &mut Value) -> String {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let depth = lines.first().map_or(0, |line| indent(line));
    let margin = " ".repeat(depth);
    let mut markdown = String::new();
    for group in lines.chunk_by(|_, next| indent(next) > depth) {
        let (line, nested) = (group[0].trim_start(), &group[1..]);
        let mut bullet = |pattern: &str, scope: &mut Value| {
            let (text, below) = (values(pattern, scope), block(nested, scope));
            if !below.is_empty() || text.is_some() && pattern.contains('{') {
                _ = write!(
                    markdown,
                    "{margin}- {}\n{below}",
                    line_start(text.as_deref().unwrap_or("(unnamed)"))
                );
            }
        };
        if let Some((path, pattern)) = line.strip_prefix("- @").and_then(|rest| rest.split_once(' ')) {
            let items = find(scope, path).and_then(Value::as_array_mut);
            items.into_iter().flatten().for_each(|item| bullet(pattern, item));
        } else if let Some(pattern) = line.strip_prefix("- ") {
            // A drawing keeps its lines and their indentation.
            let drawing =
                pattern.strip_prefix("Diagram: ").and_then(|path| find(scope, path.trim_matches(['{', '}'])));
            match drawing.filter(|value| value.as_str().is_some_and(|text| text.trim().contains('\n'))) {
                Some(drawing) => {
                    _ = write!(
                        markdown,
                        "- Diagram:\n{}",
                        fenced(drawing.take().as_str().unwrap_or_default(), "  ")
                    )
                }
                None => bullet(pattern, scope),
            }
        } else if let Some(text) = find(scope, line.trim_matches(['{', '}'])).and_then(take) {
            _ = writeln!(markdown, "{}", paragraph(&text));
        }
    }
    markdown
}

/// One line with its values put in; `None` if it has places for some and all are absent.
fn values(pattern: &str, scope: &mut Value) -> Option<String> {
    let (mut line, mut filled) = (String::new(), !pattern.contains('{'));
    let mut rest = pattern;
    while let Some(open) = rest.find(['{', '<']) {
        let optional = rest[open..].starts_with('<');
        let (inner, after) = rest[open + 1..].split_once(if optional { '>' } else { '}' })?;
        let text = match inner.split_once('|') {
            _ if optional => values(inner, scope),
            Some((path, separator)) => find(scope, path).and_then(Value::as_array_mut).and_then(|items| {
                let texts: Vec<String> =
                    items.iter_mut().filter_map(take).map(|text| inline(&text)).collect();
                (!texts.is_empty()).then(|| texts.join(separator))
            }),
            None => find(scope, inner).and_then(take).map(|text| inline(&text)),
        };
        filled |= text.is_some();
        line.extend([&rest[..open], &text.unwrap_or_default()]);
        rest = after;
    }
    filled.then(|| line + rest)
}

fn find<'a>(scope: &'a mut Value, path: &str) -> Option<&'a mut Value> {
    path.split('.').filter(|key| !key.is_empty()).try_fold(scope, |value, key| value.get_mut(key))
}

fn take(value: &mut Value) -> Option<String> {
    let text = scalar(value)?;
    value.take();
    Some(text).filter(|text| !text.trim().is_empty())
}

fn list_left_over(value: &Value, path: String, markdown: &mut String) {
    match value {
        Value::Object(map) => {
            map.iter().for_each(|(key, inner)| list_left_over(inner, with_key(path.clone(), key), markdown))
        }
        Value::Array(items) => {
            items
                .iter()
                .enumerate()
                .for_each(|(index, item)| list_left_over(item, format!("{path}[{index}]"), markdown));
        }
        _ => {
            let label = inline(path.trim_start_matches(['$', '.']));
            // `["a b"]: c` would define a link.
            let colon = if label.starts_with('[') { "\\:" } else { ":" };
            let item = scalar(value).map(|text| format!("{label}{colon} {}", inline(&text)));
            markdown.extend(item.map(|item| format!("- {}\n", line_start(&item))));
        }
    }
}
