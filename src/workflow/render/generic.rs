//! Any JSON as Markdown: a section for each top-level key, and bullets below that.

use serde_json::Value;

use super::escape::{inline, line_start, paragraph};
use crate::workflow::files::scalar;

pub const NOTHING: &str = "*None.*";

/// The keys that name an object, best first.
const TITLES: [&str; 4] = ["title", "project_name", "name", "id"];

pub fn document(value: &Value, stem: &str) -> String {
    let mut rest = value.clone();
    let title = take_title(&mut rest).unwrap_or_else(|| label(stem));
    format!("# {title}\n{}", sections(&rest))
}

pub fn sections(value: &Value) -> String {
    let body = |value: &Value| match scalar(value).map_or_else(|| bullets(value, 0), |text| paragraph(&text))
    {
        empty if empty.is_empty() => NOTHING.to_owned(),
        text => text.trim_end().to_owned(),
    };
    match value {
        Value::Object(map) => {
            map.iter().map(|(key, value)| format!("\n## {}\n{}\n", label(key), body(value))).collect()
        }
        _ => format!("\n{}\n", body(value)),
    }
}

fn take_title(value: &mut Value) -> Option<String> {
    let map = value.as_object_mut()?;
    let key = TITLES
        .iter()
        .find(|key| map.get(**key).and_then(Value::as_str).is_some_and(|text| !text.trim().is_empty()))?;
    map.shift_remove(*key)?.as_str().map(inline)
}

fn bullets(value: &Value, depth: usize) -> String {
    let bullet = |text: String, below: &Value| {
        format!("{}- {}\n{}", "  ".repeat(depth), line_start(&text), bullets(below, depth + 1))
    };
    let leaf = |value: &Value| match value {
        Value::Array(items) if !items.is_empty() => None,
        Value::Object(map) if !map.is_empty() => None,
        _ => Some(scalar(value).map_or_else(|| NOTHING.to_owned(), |text| inline(&text))),
    };
    match value {
        Value::Array(items) => (1..)
            .zip(items)
            .map(|(number, item)| {
                let mut rest = item.clone();
                bullet(
                    leaf(item).or_else(|| take_title(&mut rest)).unwrap_or_else(|| format!("Item {number}")),
                    &rest,
                )
            })
            .collect(),
        Value::Object(map) => map
            .iter()
            .map(|(key, value)| {
                bullet(
                    format!(
                        "{}:{}",
                        label(key),
                        leaf(value).map(|text| format!(" {text}")).unwrap_or_default()
                    ),
                    value,
                )
            })
            .collect(),
        _ => String::new(),
    }
}

/// `Open Questions` for `open_questions`. A key that is not such a name, as a path, stays as it is.
fn label(key: &str) -> String {
    if !key.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-')) {
        return inline(key).replace(']', "\\]");
    }
    let capital =
        |word: &str| word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect();
    key.split(['_', '-']).filter(|word| !word.is_empty()).map(capital).collect::<Vec<String>>().join(" ")
}
