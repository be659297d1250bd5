//! JSON Schema validation. Nothing is fetched, and each schema is compiled once.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use jsonschema::error::ValidationErrorKind;
use jsonschema::{Draft, Retrieve, Uri, ValidationError, Validator};
use serde_json::Value;

use super::files::{self, Fault};
use super::kinds::Kind;
use crate::text;

const BUILT_IN: &str = "builtin:";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SchemaId {
    File(PathBuf),
    /// The name of a kind.
    BuiltIn(String),
}

impl SchemaId {
    /// A path as seen from `folder`, or `builtin:prd`.
    pub fn parse(folder: &Path, name: &Path) -> Self {
        match name.to_str().and_then(|name| name.strip_prefix(BUILT_IN)) {
            Some(kind) => Self::BuiltIn(kind.into()),
            None => Self::File(files::join(folder, name)),
        }
    }

    pub fn shown_from(&self, folder: &Path) -> String {
        match self {
            Self::File(path) => files::relative(folder, path),
            Self::BuiltIn(kind) => format!("{BUILT_IN}{kind}"),
        }
    }
}

#[derive(Default)]
pub struct Schemas(RefCell<HashMap<SchemaId, Result<Rc<Schema>, Fault>>>);

impl Schemas {
    pub fn get(&self, id: &SchemaId) -> Result<Rc<Schema>, Fault> {
        self.0.borrow_mut().entry(id.clone()).or_insert_with(|| Schema::compile(id).map(Rc::new)).clone()
    }

    pub fn compiled(&self) -> usize {
        self.0.borrow().values().flatten().count()
    }
}

pub struct Schema {
    pub hash: String,
    source: Value,
    pub validator: Validator,
}

/// Answers a `$ref` to another schema with the file of that name beside this one.
struct SiblingSchemas(Option<PathBuf>);

impl Retrieve for SiblingSchemas {
    fn retrieve(&self, uri: &Uri<String>) -> Result<Value, Box<dyn std::error::Error + Send + Sync>> {
        let name = uri.path().as_str().rsplit('/').next().unwrap_or_default();
        match self.0.as_ref().map(|schema| schema.with_file_name(name)).filter(|path| path.is_file()) {
            Some(path) => Ok(files::read_json(&path).map_err(|fault| fault.to_string())?),
            None => Err(format!("ovr never uses the network; put {name} beside the schema").into()),
        }
    }
}

impl Schema {
    fn compile(id: &SchemaId) -> Result<Self, Fault> {
        let (text, path) = match id {
            SchemaId::File(path) => (files::read_text(path)?, Some(path.clone())),
            SchemaId::BuiltIn(kind) => {
                let text = Kind::named(kind).and_then(|kind| kind.built_in);
                (text.ok_or_else(|| Fault::new("there is no built-in schema of this name"))?.to_owned(), None)
            }
        };
        let source = files::parse_json(&text)?;
        // As the standard has it by default, `format` only describes.
        let mut options =
            jsonschema::options().should_validate_formats(false).with_retriever(SiblingSchemas(path));
        if source["$schema"].is_null() {
            options = options.with_draft(Draft::Draft7);
        }
        let validator = options.build(&source).map_err(|error| {
            let place = json_path(&source, error.instance_path().as_str());
            Fault::new(format!("not a usable schema: {place}: {}", text::cut(&error.to_string(), 300)))
        })?;
        Ok(Self { hash: files::hash(&text), source, validator })
    }

    /// Each error as `$.path: reason`.
    pub fn check(&self, document: &Value) -> Vec<String> {
        let mut errors = Vec::new();
        for error in self.validator.iter_errors(document) {
            let path = json_path(document, error.instance_path().as_str());
            let unexpected = self.unexpected_keys(&error, document);
            if let ValidationErrorKind::Required { property: Value::String(key) } = error.kind() {
                errors.push(format!("{}: is required", with_key(path, key)));
            } else if let ValidationErrorKind::Enum { options } = error.kind() {
                let [value, options] = [error.instance().to_string(), options.to_string()];
                errors.push(format!(
                    "{path}: {} is not one of {}",
                    text::cut(&value, 60),
                    text::cut(&options, 300)
                ));
            } else if unexpected.is_empty() {
                let value = error.instance().to_string();
                errors.push(format!("{path}: {}", error.masked_with(text::cut(&value, 60))));
            } else {
                errors.extend(unexpected.into_iter().map(|(key, meant)| {
                    let guess = meant.map(|meant| format!("; did you mean \"{meant}\"?")).unwrap_or_default();
                    format!("{}: is not allowed{guess}", with_key(path.clone(), &key))
                }));
            }
        }
        errors
    }

    /// The keys that a closed object does not list, each with the absent key that it may be a misspelling of.
    pub fn unexpected_keys(
        &self,
        error: &ValidationError<'_>,
        document: &Value,
    ) -> Vec<(String, Option<String>)> {
        let Some(Value::Object(object)) = document.pointer(error.instance_path().as_str()) else {
            return Vec::new();
        };
        let Some((owner, keyword)) = error.schema_path().as_str().rsplit_once('/') else { return Vec::new() };
        let keys = match error.kind() {
            ValidationErrorKind::AdditionalProperties { unexpected }
            | ValidationErrorKind::UnevaluatedProperties { unexpected } => unexpected.clone(),
            ValidationErrorKind::FalseSchema if keyword == "additionalProperties" => {
                object.keys().cloned().collect()
            }
            _ => Vec::new(),
        };
        let listed = self.source.pointer(owner).and_then(|owner| owner["properties"].as_object());
        let letters = |key: &str| key.to_lowercase().replace(['_', '-', ' '], "");
        let meant = |key: &str| {
            let absent =
                listed?.keys().filter(|known| !object.contains_key(*known) && key.len() < known.len() * 2);
            let scored =
                absent.map(|known| (strsim::damerau_levenshtein(&letters(key), &letters(known)), known));
            scored
                .filter(|(distance, known)| *distance <= (known.len() / 4).min(2))
                .min()
                .map(|(_, known)| known.clone())
        };
        keys.iter().map(|key| (key.clone(), meant(key))).collect()
    }
}

/// `$.features[0].id` for the JSON Pointer `/features/0/id`.
pub fn json_path(document: &Value, pointer: &str) -> String {
    let (mut path, mut value) = (String::from("$"), document);
    for segment in pointer.split('/').skip(1) {
        let key = segment.replace("~1", "/").replace("~0", "~");
        match key.parse::<usize>().ok().filter(|_| value.is_array()) {
            Some(index) => (_, value) = (write!(path, "[{index}]"), &value[index]),
            None => (path, value) = (with_key(path, &key), &value[&key]),
        }
    }
    path
}

pub fn with_key(path: String, key: &str) -> String {
    if !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | '$')) {
        format!("{path}.{key}")
    } else {
        format!("{path}[{}]", Value::from(key))
    }
}
