//! JSON that stays text. As a tree of `Value`s, an agent's free-form JSON can take 200 times its bytes.

use std::collections::HashSet;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use serde::de::{DeserializeOwned, Error as _};
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use serde_json::value::RawValue;

use super::json_tokens::{self, JsonLine, tokens};

/// One valid JSON value, as text with no space between its tokens. Its clones and parts share that text.
#[derive(Clone)]
pub struct Json {
    shared: Arc<String>,
    range: Range<usize>,
}

impl Json {
    fn from_compact(text: String) -> Self {
        Self { range: 0..text.len(), shared: Arc::new(text) }
    }

    pub fn of(value: &impl Serialize) -> serde_json::Result<Self> {
        serde_json::to_string(value).map(Self::from_compact)
    }

    /// An error comes with the part of `text` from which its line and column count.
    pub fn parse(text: &str) -> Result<Self, (&str, serde_json::Error)> {
        serde_json::from_str::<&RawValue>(text).map_err(|error| (text, error))?;
        let mut compact = String::with_capacity(text.len());
        for token in tokens(text) {
            // Gives each string one spelling, and refuses half of a surrogate pair, as most parsers would.
            if token.starts_with('"') && (token.contains("\\u") || token.contains("\\/")) {
                let string: Value = serde_json::from_str(token).map_err(|error| (token, error))?;
                compact.push_str(&string.to_string());
            } else {
                compact.push_str(token);
            }
        }
        Ok(Self::from_compact(compact))
    }

    pub fn text(&self) -> &str {
        &self.shared[self.range.clone()]
    }

    pub fn is_null(&self) -> bool {
        self.text() == "null"
    }

    pub fn is_object(&self) -> bool {
        self.text().starts_with('{')
    }

    pub fn is_array(&self) -> bool {
        self.text().starts_with('[')
    }

    /// `None` if it is not a `T`.
    pub fn read<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_str(self.text()).ok()
    }

    /// An array's entries. Any other value has none.
    pub fn items(&self) -> impl Iterator<Item = Self> {
        json_tokens::children(if self.is_array() { self.text() } else { "[]" }).map(|item| self.part(item))
    }

    /// An object's keys and values. Any other value has none.
    pub fn members(&self) -> impl Iterator<Item = (String, Self)> {
        self.member_texts()
            .filter_map(|(key, value)| Some((serde_json::from_str(key).ok()?, self.part(value))))
    }

    /// Of a key that is repeated, the last value counts.
    pub fn get(&self, key: &str) -> Option<Self> {
        let quoted = Value::from(key).to_string();
        self.member_texts().filter(|(key, _)| *key == quoted).last().map(|(_, value)| self.part(value))
    }

    /// The string under `key`, if there is one.
    pub fn string(&self, key: &str) -> Option<String> {
        self.get(key)?.read()
    }

    /// This object with the members of `over` added, in place of any that have their keys.
    #[must_use]
    pub fn with(&self, over: impl Into<Self>) -> Self {
        let over = over.into();
        let replaced: HashSet<&str> = over.member_texts().map(|(key, _)| key).collect();
        if replaced.is_empty() {
            return self.clone();
        }
        let kept = self.member_texts().filter(|(key, _)| !replaced.contains(key));
        let mut text = String::with_capacity(self.text().len() + over.text().len());
        for (key, value) in kept.chain(over.member_texts()) {
            text.extend([if text.is_empty() { "{" } else { "," }, key, ":", value]);
        }
        Self::from_compact(text + "}")
    }

    /// The lines of its indented form.
    pub fn lines(&self) -> impl Iterator<Item = JsonLine<'_>> {
        json_tokens::lines(self.text())
    }

    fn member_texts(&self) -> impl Iterator<Item = (&str, &str)> {
        let mut children = json_tokens::children(if self.is_object() { self.text() } else { "{}" });
        std::iter::from_fn(move || children.next().zip(children.next()))
    }

    /// `text` must be a slice of `self.text()`.
    fn part(&self, text: &str) -> Self {
        let start = text.as_ptr().addr() - self.shared.as_ptr().addr();
        Self { shared: self.shared.clone(), range: start..start + text.len() }
    }
}

/// An empty object.
impl Default for Json {
    fn default() -> Self {
        Self::from_compact("{}".into())
    }
}

impl<T: Into<Value>> From<T> for Json {
    fn from(value: T) -> Self {
        Self::from_compact(value.into().to_string())
    }
}

impl AsRef<[u8]> for Json {
    fn as_ref(&self) -> &[u8] {
        self.text().as_bytes()
    }
}

impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        self.text() == other.text()
    }
}

/// `{:#}` indents it.
impl fmt::Display for Json {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !out.alternate() {
            return out.write_str(self.text());
        }
        let mut lines = self.lines().enumerate();
        lines.try_for_each(|(index, line)| write!(out, "{}{line}", if index == 0 { "" } else { "\n" }))
    }
}

impl fmt::Debug for Json {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.text())
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::from_str::<&RawValue>(self.text()).map_err(S::Error::custom)?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(<&RawValue>::deserialize(deserializer)?.get())
            .map_err(|(_, error)| D::Error::custom(error))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn random_value(random: &mut fastrand::Rng, depth: usize) -> Value {
        let text = |random: &mut fastrand::Rng| -> String {
            let letters = ['"', '\\', 'u', '/', ',', ':', '[', '}', ' ', '\n', '\u{1}', 'é'];
            (0..random.usize(..4)).filter_map(|_| random.choice(letters)).collect()
        };
        let length = random.usize(..4);
        match random.u8(..if depth == 0 { 3 } else { 7 }) {
            0 => text(random).into(),
            1 => (random.f64() - 0.5).into(),
            2 => Value::Null,
            3 | 4 => (0..length).map(|_| random_value(random, depth - 1)).collect(),
            _ => (0..length).map(|_| (text(random), random_value(random, depth - 1))).collect(),
        }
    }

    #[test]
    fn it_reads_and_prints_as_a_tree_of_values_does() {
        let mut random = fastrand::Rng::with_seed(12);
        for _ in 0..2000 {
            let value = random_value(&mut random, 3);
            let json = Json::parse(&format!(" {value:#}\r\n").replace('é', "\\u00e9")).unwrap();
            assert_eq!([json.to_string(), format!("{json:#}")], [value.to_string(), format!("{value:#}")]);
            let items = value.as_array().cloned().unwrap_or_default();
            assert_eq!(Vec::from_iter(json.items()), Vec::from_iter(items.into_iter().map(Json::from)));
            let members = value.as_object().cloned().unwrap_or_default();
            assert!(
                json.members().eq(members.iter().map(|(key, value)| (key.clone(), value.clone().into())))
            );
            assert!(members.into_iter().all(|(key, value)| json.get(&key) == Some(value.into())));
        }
    }

    #[test]
    fn later_members_replace_earlier_ones() {
        let json = Json::parse(r#"{"a": 1, "b": [2], "a": 3}"#).unwrap();
        assert_eq!(json.get("a"), Some(3.into()));
        assert_eq!(json.with(json!({"a": 4, "c": 5})).text(), r#"{"b":[2],"a":4,"c":5}"#);
    }

    #[test]
    fn half_of_a_surrogate_pair_is_refused() {
        assert_eq!(Json::parse(r#"[1, "\ud800"]"#).unwrap_err().0, r#""\ud800""#);
    }
}
