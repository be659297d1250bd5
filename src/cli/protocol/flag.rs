//! One flag: how it is spelt, read and described.

use serde_json::Value;

use crate::protocol::schema::{Rule, strings, type_of};

/// The agent's name when no flag or variable gives one.
pub const DEFAULT_AGENT: &str = "claude-code";

/// How a flag's words become a request's field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Text,
    /// `--NAME TEXT` or `--NAME-file FILE`.
    TextOrFile,
    Number,
    Switch,
    /// Split on commas.
    List,
    /// `--NAME-json JSON` or `--NAME-file FILE`.
    Json,
    /// As `Json`, in any form that rationales are saved in.
    Rationales,
    /// As `Json`: an object that may hold rationales.
    Payload,
    /// JSON if it parses, else a string; or `--NAME-file FILE`.
    JsonOrText,
}

pub struct Flag {
    pub field: String,
    pub form: Form,
    pub help: String,
    /// Environment variables that can give its value. The first that is set counts.
    pub variables: &'static [&'static str],
    pub required: bool,
}

impl Flag {
    pub fn new(field: &str, form: Form, help: &str) -> Self {
        let variables: &[&str] = match field {
            "sessionKey" => &["SESSION_KEY"],
            "ticketId" => &["TICKET_ID"],
            "agentIdentifier" => &["AGENT_IDENTIFIER"],
            "model" => &["OVERLORD_MODEL_IDENTIFIER", "MODEL_IDENTIFIER", "AGENT_MODEL"],
            "snapshot" => &["OVERLORD_SNAPSHOT_JSON"],
            "workingDirectory" => &["OVERLORD_WORKSPACE_PATH"],
            "timeout" => &["OVERLORD_TIMEOUT"],
            _ => &[],
        };
        Self { field: field.into(), form, help: help.into(), variables, required: false }
    }

    /// The flag for a request's field that has this schema.
    pub fn of_field(field: &str, schema: &Value, required: bool) -> Self {
        let may_be_in_file =
            ["objective", "acceptanceCriteria", "summary", "question", "body"].contains(&field);
        let form = match type_of(schema) {
            _ if Rule::of(schema) == Some(Rule::Rationales) => Form::Rationales,
            Some("string") if may_be_in_file => Form::TextOrFile,
            Some("string") => Form::Text,
            Some("boolean") => Form::Switch,
            Some("integer" | "number") => Form::Number,
            Some("array") if type_of(&schema["items"]) == Some("string") => Form::List,
            Some(_) => Form::Json,
            None => Form::JsonOrText,
        };
        let mut help = schema["description"].as_str().unwrap_or_default().trim_end_matches('.').to_owned();
        if let [words @ .., last] = &Vec::from_iter(strings(&schema["enum"]))[..] {
            help += &format!(": {} or {last}", words.join(", "));
        }
        let default = match &schema["default"] {
            _ if field == "agentIdentifier" => Some(DEFAULT_AGENT.into()),
            Value::Number(number) => Some(number.to_string()),
            other => other.as_str().map(str::to_owned),
        };
        help.extend(default.iter().map(|default| format!("; {default} unless given")));
        Self { required: required && default.is_none(), ..Self::new(field, form, &help) }
    }

    /// Its name for a value on the command line, and for one in a file.
    pub fn spellings(&self) -> (String, Option<String>) {
        let words =
            |letter: char| letter.is_uppercase().then_some('-').into_iter().chain(letter.to_lowercase());
        let name: String = match self.field.as_str() {
            "agentIdentifier" => "agent".into(),
            "connectionMethod" => "method".into(),
            "statuses" => "status".into(),
            field => field.chars().flat_map(words).collect(),
        };
        let file = Some(format!("{name}-file"));
        match self.form {
            Form::Json | Form::Rationales | Form::Payload => (format!("{name}-json"), file),
            Form::TextOrFile | Form::JsonOrText => (name, file),
            Form::Text | Form::Number | Form::Switch | Form::List => (name, None),
        }
    }
}
