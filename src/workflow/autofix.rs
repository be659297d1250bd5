//! Fixes only what the schema rejects: it trims a string, or removes a key. It never adds anything.

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind;
use serde::Serialize;
use serde_json::Value;

use super::schema::{Schema, json_path, with_key};

/// One fix can reveal another error, as under `if` and `then`.
const ROUNDS: usize = 8;

#[derive(Debug, Serialize)]
pub struct Edit {
    pub path: String,
    change: &'static str,
    old: Value,
    /// The key that a removed one may be a misspelling of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub near_miss_of: Option<String>,
}

pub fn fix(schema: &Schema, document: &mut Value) -> Vec<Edit> {
    let mut edits = Vec::new();
    for _ in 0..ROUNDS {
        let (before, edits_before) = (document.clone(), edits.len());
        for error in schema.validator.iter_errors(&before) {
            let pointer = error.instance_path().as_str();
            for (key, near_miss_of) in schema.unexpected_keys(&error, &before) {
                let object = document.pointer_mut(pointer).and_then(Value::as_object_mut);
                if let Some(old) = object.and_then(|object| object.shift_remove(&key)) {
                    let path = with_key(json_path(&before, pointer), &key);
                    edits.push(Edit { path, change: "removed", old, near_miss_of });
                }
            }
            trim(&error, document, &mut edits);
        }
        if edits.len() == edits_before {
            break;
        }
    }
    edits
}

fn trim(error: &ValidationError<'_>, document: &mut Value, edits: &mut Vec<Edit>) {
    if let ValidationErrorKind::AnyOf { context } | ValidationErrorKind::OneOfNotValid { context } =
        error.kind()
    {
        context.iter().flatten().for_each(|inner| trim(inner, document, edits));
    }
    let pointer = error.instance_path().as_str();
    if let Some(Value::String(text)) = document.pointer_mut(pointer)
        && text.trim() != text
    {
        let old = std::mem::replace(text, text.trim().to_owned()).into();
        edits.push(Edit { path: json_path(document, pointer), change: "trimmed", old, near_miss_of: None });
    }
}
