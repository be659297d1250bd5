//! Settings files of any format, as one kind of tree.

use serde_json::{Map, Value};

use super::file::{FileChange, Side};
use super::rules::RulePath;

const JSON: &str = "*.json *.jsonc .eslintrc .nycrc .c8rc pipfile.lock";
const TOML: &str = "*.toml cargo.lock poetry.lock uv.lock pdm.lock pipfile .cargo/config";
const YAML: &str = "*.yml *.yaml yarn.lock";
const INI: &str = "*.ini *.cfg .flake8 .coveragerc .pylintrc pylintrc";

pub fn is_document(path: &RulePath) -> bool {
    [JSON, TOML, YAML, INI].iter().any(|format| path.is(format))
}

/// `None` if it does not parse. A side that is missing is `Null`.
pub fn read(file: &FileChange<'_>, side: Side) -> Option<Value> {
    parse(&file.rule_path, &crate::text::decode(file.text(side)).ok()?)
}

pub fn parse(path: &RulePath, text: &str) -> Option<Value> {
    if text.trim().is_empty() {
        Some(Value::Null)
    } else if path.is(JSON) {
        jsonc_parser::parse_to_serde_value(text, &jsonc_parser::ParseOptions::default()).ok()
    } else if path.is(TOML) {
        toml::from_str(text).ok()
    } else if path.is(YAML) {
        serde_saphyr::from_str(text).ok()
    } else {
        path.is(INI).then(|| ini(text))
    }
}

/// Each value is a list, of its lines and of what commas part.
fn ini(text: &str) -> Value {
    let (mut sections, mut section, mut key) = (Value::Object(Map::new()), "", "");
    for line in text.lines().filter(|line| !line.trim().is_empty() && !line.trim().starts_with(['#', ';'])) {
        let mut values = line;
        if let Some(name) = line.trim_end().strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            section = name;
            continue;
        } else if !line.starts_with([' ', '\t']) {
            (key, values) = line.split_once(['=', ':']).unwrap_or((line, ""));
        }
        let list = &mut sections[section][key.trim()];
        let mut items = list.as_array_mut().map(std::mem::take).unwrap_or_default();
        items.extend(values.split(',').map(str::trim).filter(|it| !it.is_empty()).map(Value::from));
        *list = items.into();
    }
    sections
}

/// The keys and values of a table; none for anything else.
pub fn entries(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    value.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

pub fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// Every plain value as text, with the keys that lead to it.
pub fn leaves(value: &Value) -> Vec<(Vec<&str>, String)> {
    match value {
        Value::Null => Vec::new(),
        Value::Array(list) => list.iter().flat_map(leaves).collect(),
        Value::Object(_) => entries(value)
            .flat_map(|(key, value)| {
                leaves(value).into_iter().map(move |(keys, leaf)| ([vec![key], keys].concat(), leaf))
            })
            .collect(),
        Value::String(text) => vec![(Vec::new(), text.clone())],
        other => vec![(Vec::new(), other.to_string())],
    }
}

/// Finds the changed line that a parser's value came from, since not every parser keeps places.
pub struct ChangedLines {
    side: Side,
    lines: Vec<(usize, String)>,
}

impl ChangedLines {
    pub fn of(file: &FileChange<'_>, side: Side) -> Self {
        let lines = file.changed(side).map(|(line, text)| (line, folded(&String::from_utf8_lossy(text))));
        Self { side, lines: lines.collect() }
    }

    /// The first that has all of `words`, each as a whole word.
    pub fn with(&self, words: &[&str]) -> Option<(Side, usize)> {
        let words = Vec::from_iter(words.iter().map(|word| folded(word)));
        let is_name = |c: char| c.is_alphanumeric() || c == '-';
        let has = |text: &str, word: &str| {
            let is_whole =
                |(at, _)| !text[..at].ends_with(is_name) && !text[at + word.len()..].starts_with(is_name);
            text.contains(word) && text.match_indices(word).any(is_whole)
        };
        let found = self.lines.iter().find(|(_, text)| words.iter().all(|word| has(text, word)));
        found.map(|(line, _)| (self.side, *line))
    }
}

/// Python takes `Foo_bar` for `foo-bar`.
fn folded(text: &str) -> String {
    text.to_lowercase().replace('_', "-")
}
