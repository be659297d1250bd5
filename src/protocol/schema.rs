//! How requests and responses are declared. A request's schema drives its checks, its flags and their help.

use std::borrow::Cow;
use std::marker::PhantomData;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value, json};

use crate::git::NotRestored;
use crate::model::{
    ArtifactKind, CheckpointKind, EventKind, Json, Phase, Priority, RepoPath, SessionState, Status, words,
};

/// Declares request structs. A field's doc comment is its description, for agents and for `--help`.
macro_rules! requests {
    ($($item:item)*) => {
        $(#[derive(serde::Deserialize, schemars::JsonSchema)] #[serde(rename_all = "camelCase")] $item)*
    };
}

macro_rules! responses {
    ($($item:item)*) => {
        $(#[derive(serde::Serialize, schemars::JsonSchema)] #[serde(rename_all = "camelCase")] $item)*
    };
}
pub(crate) use {requests, responses};

responses!(
    /// What most operations answer.
    pub struct Success<T = ()> {
        ok: bool,
        #[serde(flatten)]
        pub body: T,
        /// What the agent should know, although the call succeeded.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub warnings: Vec<String>,
    }
);

pub type Answer<T = ()> = crate::error::Result<Success<T>>;

impl<T> Success<T> {
    pub fn new(body: T) -> Self {
        Self::with_warnings(body, Vec::new())
    }

    pub fn with_warnings(body: T, warnings: Vec<String>) -> Self {
        Self { ok: true, body, warnings }
    }
}

words!(
    /// How to read a field, beyond what JSON Schema can say. It goes under the keyword `x-rule`.
    Rule, "rule" {
        /// Kept as it was sent: text is not trimmed, and JSON is not parsed.
        Verbatim = "verbatim",
        Rationales = "rationales",
        Time = "time",
        ArtifactType = "artifact-type",
        MediaType = "media-type",
        FileSize = "file-size",
    }
);

impl Rule {
    pub fn of(schema: &Value) -> Option<Self> {
        schema["x-rule"].as_str()?.parse().ok()
    }
}

/// A request's free-form JSON, which stays text to save memory. It is checked against the schema of `Shape`.
pub struct Raw<Shape = Map<String, Value>>(pub Json, PhantomData<Shape>);

impl<Shape> From<Json> for Raw<Shape> {
    fn from(json: Json) -> Self {
        Self(json, PhantomData)
    }
}

/// The JSON of an optional field, or else an empty object.
pub fn or_empty<Shape>(raw: Option<&Raw<Shape>>) -> Json {
    raw.map(|raw| raw.0.clone()).unwrap_or_default()
}

/// `request::read` passes it on inside a string, since serde would parse it to flatten a struct.
impl<'de, Shape> Deserialize<'de> for Raw<Shape> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        Json::parse(&text).map(Self::from).map_err(|(_, error)| D::Error::custom(error))
    }
}

impl<Shape: JsonSchema> JsonSchema for Raw<Shape> {
    fn schema_name() -> Cow<'static, str> {
        format!("Raw{}", Shape::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut schema = Shape::json_schema(generator);
        schema.insert("x-rule".into(), json!(Rule::Verbatim));
        schema
    }
}

/// Gives a schema to types of lower modules, which know nothing of schemas.
macro_rules! schemas {
    ($($name:ident: $schema:tt),*) => {$(
        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    )*};
}

// An error calls a word by the `title` of its schema: "unknown phase `done`".
schemas! {
    Json: true,
    ArtifactKind: {"type": "string", "title": "artifact type", "enum": ArtifactKind::ALL},
    CheckpointKind: {"type": "string", "enum": CheckpointKind::ALL},
    EventKind: {"type": "string", "title": "event type", "enum": EventKind::ALL},
    NotRestored: {"type": "object", "properties": {"path": {"type": "string"}, "reason": {"type": "string"}}},
    Phase: {"type": "string", "title": "phase", "enum": Phase::ALL},
    Priority: {"type": "string", "title": "priority", "enum": Priority::ALL},
    RepoPath: {"type": "string"},
    SessionState: {"type": "string", "enum": SessionState::ALL},
    Status: {"type": "string", "title": "status", "enum": Status::ALL}
}

/// For a field's default, which serde takes only from a function.
pub(super) fn number<const N: usize>() -> usize {
    N
}

/// A schema with no references in it.
pub fn schema_of<T: JsonSchema>() -> Schema {
    T::json_schema(&mut SchemaSettings::default().with(|settings| settings.inline_subschemas = true).into())
}

/// Makes an optional field a required one.
pub(super) fn require(schema: &mut Schema, field: &str) {
    let required = Vec::from_iter(strings(&schema.as_value()["required"]).chain([field]));
    schema.insert("required".into(), json!(required));
}

/// The type of a field when it is not null. `None` if it may be any JSON.
pub fn type_of(schema: &Value) -> Option<&str> {
    schema["type"].as_str().or(schema["type"][0].as_str())
}

/// The strings in a list such as `required` or `enum`.
pub fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// The fields of a struct that have a value.
pub(super) fn set_fields(fields: &impl serde::Serialize) -> Map<String, Value> {
    let Value::Object(fields) = json!(fields) else { return Map::new() };
    fields.into_iter().filter(|(_, value)| !value.is_null()).collect()
}

/// An object of the members that have a value, which is built without parsing them.
pub(super) fn object_of<const N: usize>(members: [(&str, Option<Json>); N]) -> Json {
    let present = members.into_iter().filter_map(|(name, value)| Some((name, value?)));
    Json::of(&std::collections::BTreeMap::from_iter(present)).unwrap_or_default()
}
