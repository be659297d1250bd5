//! Reads any request: checks its JSON against the schema of its type, and reports every fault at once.
//!
//! Null and blank text count as absent, unknown fields are ignored, and names and words may be in any letter
//! case. A field with the keyword `x-required-unless` is required unless one of the listed fields is given.

use jiff::Timestamp;
use schemars::{JsonSchema, Schema};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::limits::{self, FILE_BYTES, ITEMS, SHORT_TEXT};
use super::schema::{Rule, schema_of, strings, type_of};
use crate::error::{Error, Result};
use crate::model::{Json, parse_rationales};
use crate::text;

const FAULTS_SHOWN: usize = 50;

pub fn read<R: DeserializeOwned + JsonSchema>(body: &Json) -> Result<R> {
    read_with(&schema_of::<R>(), body)
}

pub fn read_with<R: DeserializeOwned>(schema: &Schema, body: &Json) -> Result<R> {
    limits::check_depth(body)?;
    if !body.is_object() && schema.get("properties").is_some() {
        return Err(Error::invalid("the request must be a JSON object"));
    }
    let mut faults = Faults(Vec::new());
    let checked = faults.object(schema.as_value(), body, "");
    faults.into_error().map_or_else(|| Ok(serde_json::from_value(checked)?), Err)
}

/// The faults found so far. Each method checks one value, and returns it in the form that serde reads.
struct Faults(Vec<Error>);

impl Faults {
    fn object(&mut self, schema: &Value, object: &Json, prefix: &str) -> Value {
        let (sent, mut checked) = (Fields::of(object), Map::new());
        let is_given =
            |name: &str| sent.get(name).is_some_and(|value| !["[]", "\"\""].contains(&value.text()));
        for (name, field) in schema["properties"].as_object().into_iter().flatten() {
            let path = format!("{prefix}{name}");
            let others = Vec::from_iter(strings(&field["x-required-unless"]));
            let required = strings(&schema["required"]).any(|required| required == name)
                || !others.is_empty() && !others.iter().any(|other| is_given(other));
            let value = if type_of(field).is_some() { sent.get(name) } else { sent.get_or_null(name) };
            match value.map(|value| self.value(field, value, &path)) {
                Some(Ok(Some(value))) => _ = checked.insert(name.clone(), value),
                Some(Err(error)) => self.0.push(error),
                _ if !required => {}
                Some(Ok(None)) => self.0.push(fault(&path, "is empty")),
                None if others.is_empty() => self.0.push(fault(&path, "is missing")),
                None => {
                    self.0.push(fault(&path, &format!("is missing: give it or `{}`", others.join("` or `"))))
                }
            }
        }
        checked.into()
    }

    /// `None` for blank text.
    fn value(&mut self, schema: &Value, value: &Json, path: &str) -> Result<Option<Value>> {
        let rule = Rule::of(schema);
        let checked = match type_of(schema) {
            _ if rule == Some(Rule::Rationales) => {
                if parse_rationales(value, path)?.is_empty() && schema["minItems"] == 1 {
                    return Err(fault(path, "needs at least one rationale"));
                }
                value.text().into()
            }
            Some("string") => return string(schema, value, path),
            Some("boolean") => value.read::<bool>().ok_or(fault(path, "must be true or false"))?.into(),
            Some("integer" | "number") => number(schema, value, path)?,
            Some("array") if schema["minItems"] == 1 && value.text() == "[]" => {
                return Err(fault(path, "is empty"));
            }
            Some("array") => self.list(&schema["items"], value, path)?,
            Some(_) if !value.is_object() => return Err(fault(path, "must be a JSON object")),
            _ => {
                let fields =
                    schema.get("properties").map(|_| self.object(schema, value, &format!("{path}.")));
                fields.filter(|_| rule != Some(Rule::Verbatim)).unwrap_or_else(|| value.text().into())
            }
        };
        Ok(Some(checked))
    }

    fn list(&mut self, entry: &Value, list: &Json, path: &str) -> Result<Value> {
        if !list.is_array() {
            return Err(fault(path, "must be a JSON array"));
        }
        if list.items().nth(ITEMS).is_some() {
            return Err(fault(path, &format!("has too many entries: the limit is {ITEMS}")));
        }
        let check = |(index, item)| {
            self.value(entry, &item, &format!("{path}[{index}]")).map_err(|error| self.0.push(error)).ok()?
        };
        Ok(list.items().enumerate().filter_map(check).collect())
    }

    fn into_error(mut self) -> Option<Error> {
        let total = self.0.len();
        if total <= 1 {
            return self.0.pop();
        }
        let mut cause = format!("the request has {total} faults:");
        for fault in self.0.iter().take(FAULTS_SHOWN) {
            cause.push_str(&format!("\n  {}", fault.to_string().replace('\n', "\n  ")));
        }
        if total > FAULTS_SHOWN {
            cause.push_str(&format!("\n  and {} more", total - FAULTS_SHOWN));
        }
        Some(Error::invalid(cause).hint("Nothing was stored. Correct them and call again."))
    }
}

fn fault(path: &str, problem: &str) -> Error {
    Error::invalid(format!("`{path}` {problem}"))
}

fn string(schema: &Value, value: &Json, path: &str) -> Result<Option<Value>> {
    let sent: String = value.read().ok_or_else(|| fault(path, "must be a string"))?;
    let cleaned = sent.replace('\0', "").replace("\r\n", "\n").replace('\r', "\n");
    let trimmed = cleaned.trim();
    let most = schema["maxLength"].as_u64().map_or(SHORT_TEXT, |most| most as usize);
    if trimmed.chars().count() > most {
        return Err(fault(path, &format!("is too long: the limit is {most} characters")));
    }
    let checked = match Rule::of(schema) {
        Some(Rule::Verbatim) => Ok(sent.into()),
        _ if trimmed.is_empty() => return Ok(None),
        Some(Rule::Time) => {
            // A date or time with no offset is in UTC.
            let in_utc = || jiff::tz::TimeZone::UTC.to_timestamp(trimmed.parse().ok()?).ok();
            let time = trimmed.parse::<Timestamp>().ok().or_else(in_utc).map(|time| json!(time));
            time.ok_or_else(|| fault(path, "must be an ISO 8601 time, such as 2026-06-13T09:00:00Z"))
        }
        Some(Rule::MediaType) if !text::is_plain(trimmed.as_bytes()) => {
            Err(fault(path, "must be a media type, such as application/pdf"))
        }
        Some(Rule::ArtifactType) if trimmed.eq_ignore_ascii_case("file_changes") => {
            Err(Error::invalid("`file_changes` is not an artifact type")
                .hint("Send file changes as rationales: `changeRationales`, or --change-rationales-json."))
        }
        _ if schema["enum"].is_array() => word(schema, trimmed, path),
        _ => Ok(trimmed.into()),
    };
    checked.map(Some)
}

fn word(schema: &Value, sent: &str, path: &str) -> Result<Value> {
    let words = Vec::from_iter(strings(&schema["enum"]));
    match (words.iter().find(|word| word.eq_ignore_ascii_case(sent)), schema["title"].as_str()) {
        (Some(&word), _) => Ok(word.into()),
        (None, None) => Err(fault(path, &format!("must be one of: {}", words.join(", ")))),
        (None, Some(noun)) => {
            Err(Error::invalid(format!("`{path}`: unknown {noun} `{}`", text::cut(&text::safe(sent), 60)))
                .hint(format!("Use one of: {}.", words.join(", "))))
        }
    }
}

fn number(schema: &Value, value: &Json, path: &str) -> Result<Value> {
    let least = schema["minimum"].as_u64().unwrap_or(0);
    let most = schema["maximum"].as_u64().unwrap_or(u64::MAX);
    let (noun, number) = match type_of(schema) {
        Some("integer") => ("whole number", value.read::<u64>().map(|number| number as f64)),
        _ => ("number", value.read::<f64>()),
    };
    match number.filter(|number| (least as f64..=most as f64).contains(number)) {
        None => Err(fault(path, &format!("must be a {noun} from {least} to {most}"))),
        Some(size) if Rule::of(schema) == Some(Rule::FileSize) && size > FILE_BYTES as f64 => {
            Err(limits::file_too_large())
        }
        Some(_) => Ok(json!(value)),
    }
}

/// The members of an object, found by any spelling of their names.
pub struct Fields(Vec<(String, Json)>);

impl Fields {
    /// Keeps only keys that could name a field, which saves memory on an object with a key for each path.
    pub fn of(object: &Json) -> Self {
        let is_word = |key: &str| key.bytes().all(|byte| byte.is_ascii_alphabetic() || b"_-".contains(&byte));
        Self(object.members().filter(|(key, _)| is_word(key)).collect())
    }

    pub fn get(&self, name: &str) -> Option<&Json> {
        self.get_or_null(name).filter(|value| !value.is_null())
    }

    fn get_or_null(&self, name: &str) -> Option<&Json> {
        let exact = self.0.iter().rfind(|(key, _)| key == name);
        exact.or_else(|| self.0.iter().find(|(key, _)| same_field(key, name))).map(|(_, value)| value)
    }
}

/// Whether `key` is the camelCase `name` in any letter case, or in snake_case or kebab-case.
pub fn same_field(key: &str, name: &str) -> bool {
    let letters = key.bytes().filter(|byte| !b"_-".contains(byte));
    letters.map(|byte| byte.to_ascii_lowercase()).eq(name.bytes().map(|byte| byte.to_ascii_lowercase()))
}
