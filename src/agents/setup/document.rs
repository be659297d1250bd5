//! Adds our entries to an agent's JSON or TOML settings, or takes them out, and leaves the rest as it is.

use std::collections::BTreeSet;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table};

use crate::error::{Error, Result};

/// The name of our MCP server in every agent's settings.
pub const SERVER: &str = "ovr";

/// Every command that `setup` writes has this flag. By it we know an entry of ours, whatever its paths.
pub const DATA_FLAG: &str = "--data-dir";

/// What we want under one key of a settings file.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The outermost key, such as `hooks`.
    pub section: &'static str,
    pub key: &'static str,
    pub content: Content,
}

#[derive(Clone, Debug)]
pub enum Content {
    /// The key's whole value.
    Value(Value),
    /// One element of the key's array, beside the user's own.
    Element(Value),
}

/// The keys that we made in one file, such as `hooks` and `hooks.Stop`.
pub type Created = BTreeSet<String>;

impl Entry {
    fn name(&self) -> String {
        format!("{}.{}", self.section, self.key)
    }

    fn taken(&self) -> Error {
        Error::invalid(format!("`{}` is there already, and `ovr setup` did not add it", self.name()))
            .hint("Rename or remove it, and run `ovr setup` again.")
    }
}

fn wrong_type(name: &str, wanted: &str) -> Error {
    Error::invalid(format!("`{name}` is not {wanted}")).hint("Correct it, and run `ovr setup` again.")
}

fn unreadable(cause: impl ToString) -> Error {
    Error::invalid(cause.to_string().trim_end()).hint("It was left as it is. Correct it, and try again.")
}

fn is_ours(value: &Value) -> bool {
    let text = value.to_string();
    text.contains(DATA_FLAG) && (text.contains(" hook ") || text.contains("\"mcp\""))
}

/// Comments and trailing commas are what people write; a missing comma is a fault that the agent trips on too.
pub fn parse_json(text: &str) -> Result<CstRootNode> {
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    CstRootNode::parse(text, &options).map_err(unreadable)
}

pub fn add_to_json(text: &str, entries: &[Entry], created: &mut Created) -> Result<String> {
    let root = parse_json(text)?;
    let top = root.object_value_or_create().ok_or_else(|| unreadable("it is not a JSON object"))?;
    for entry in entries {
        created.extend(top.get(entry.section).is_none().then(|| entry.section.to_owned()));
        let section = top.object_value_or_create(entry.section);
        let section = section.ok_or_else(|| wrong_type(entry.section, "an object"))?;
        created.extend(section.get(entry.key).is_none().then(|| entry.name()));
        match &entry.content {
            Content::Value(value) => set_value(&section, entry, value)?,
            Content::Element(value) => add_element(&section, entry, value, created)?,
        }
    }
    Ok(root.to_string())
}

fn set_value(section: &CstObject, entry: &Entry, value: &Value) -> Result<()> {
    match section.get(entry.key) {
        Some(known) if !known.to_serde_value().as_ref().is_some_and(is_ours) => return Err(entry.taken()),
        None => _ = section.append(entry.key, input(value)),
        // Keys that the user has added to it stay.
        Some(known) => {
            let object = known.object_value_or_set();
            for (key, wanted) in value.as_object().into_iter().flatten() {
                match object.get(key) {
                    Some(member) if member.to_serde_value().as_ref() == Some(wanted) => {}
                    Some(member) => member.set_value(input(wanted)),
                    None => _ = object.append(key, input(wanted)),
                }
            }
        }
    }
    Ok(())
}

/// One of ours with other paths is replaced where it stands, since Codex trusts a hook by its position.
fn add_element(section: &CstObject, entry: &Entry, value: &Value, created: &mut Created) -> Result<()> {
    let array =
        section.array_value_or_create(entry.key).ok_or_else(|| wrong_type(&entry.name(), "an array"))?;
    let elements = array.elements();
    if elements.iter().any(|element| element.to_serde_value().as_ref() == Some(value)) {
        return Ok(());
    }
    let outdated = elements
        .iter()
        .filter_map(|element| element.as_object())
        .find(|group| is_ours(value) && group.to_serde_value().is_some_and(|group| is_our_group(&group)));
    match outdated {
        Some(group) => _ = group.replace_with(input(value)),
        None => _ = array.append(input(value)),
    }
    created.extend(value.as_str().map(|word| format!("{}.{word}", entry.name())));
    Ok(())
}

/// A group of hooks in which the user has put none of their own.
fn is_our_group(group: &Value) -> bool {
    group["hooks"].as_array().is_some_and(|hooks| !hooks.is_empty() && hooks.iter().all(is_ours))
}

pub fn remove_from_json(text: &str, entries: &[Entry], created: &Created) -> Result<String> {
    let root = parse_json(text)?;
    for entry in entries {
        let Some(outer) = root.object_value().and_then(|top| top.get(entry.section)) else { continue };
        let Some(section) = outer.object_value() else { continue };
        match (section.get(entry.key), &entry.content) {
            (Some(known), Content::Value(_)) if known.to_serde_value().as_ref().is_some_and(is_ours) => {
                known.remove();
            }
            (Some(known), Content::Element(_)) => {
                let Some(array) = known.array_value() else { continue };
                for element in array.elements() {
                    let value = element.to_serde_value().unwrap_or_default();
                    let is_our_word = |word| created.contains(&format!("{}.{word}", entry.name()));
                    if is_our_group(&value) || value.as_str().is_some_and(is_our_word) {
                        element.remove();
                    } else if let Some(hooks) =
                        element.as_object().and_then(|group| group.array_value("hooks"))
                    {
                        let hooks = hooks.elements().into_iter();
                        hooks
                            .filter(|hook| hook.to_serde_value().as_ref().is_some_and(is_ours))
                            .for_each(|hook| hook.remove());
                    }
                }
                if array.elements().is_empty() && created.contains(&entry.name()) {
                    known.remove();
                }
            }
            _ => {}
        }
        if section.properties().is_empty() && created.contains(entry.section) {
            outer.remove();
        }
    }
    Ok(root.to_string())
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(members) => {
            CstInputValue::Object(members.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}

pub fn parse_toml(text: &str) -> Result<DocumentMut> {
    text.parse().map_err(unreadable)
}

/// Puts the MCP server that `command` starts in Codex's settings, or with `None` takes it out.
pub fn set_toml_server(text: &str, command: Option<&[String]>) -> Result<String> {
    const SECTION: &str = "mcp_servers";
    let mut document = parse_toml(text)?;
    let known = document.get(SECTION).and_then(|servers| servers.get(SERVER));
    let words = |server: &Item| -> Vec<String> {
        let args = server.get("args").and_then(Item::as_array).into_iter().flatten().map(|arg| arg.as_str());
        let words = [server.get("command").and_then(Item::as_str)].into_iter().chain(args);
        words.flatten().map(str::to_owned).collect()
    };
    let known = known.map(words);
    let is_foreign = known.as_ref().is_some_and(|known| !is_ours(&known[..].into()));
    if known.as_deref() == command || (is_foreign && command.is_none()) {
        return Ok(text.to_owned());
    }
    if is_foreign {
        return Err(Entry { section: SECTION, key: SERVER, content: Content::Value(Value::Null) }.taken());
    }
    let mut unwritten = Table::new();
    unwritten.set_implicit(true);
    let servers = document.entry(SECTION).or_insert(unwritten.into());
    let is_inline = servers.is_inline_table();
    let servers = servers.as_table_like_mut().ok_or_else(|| wrong_type(SECTION, "a table"))?;
    match command.and_then(<[String]>::split_first) {
        None => _ = servers.remove(SERVER),
        Some((program, args)) => {
            let empty =
                if is_inline { toml_edit::value(toml_edit::InlineTable::new()) } else { toml_edit::table() };
            let server = servers.entry(SERVER).or_insert(empty);
            server["command"] = toml_edit::value(program);
            server["args"] = toml_edit::value(toml_edit::Array::from_iter(args));
        }
    }
    // toml_edit writes every line end as LF.
    let edited = document.to_string();
    Ok(if text.contains("\r\n") { edited.replace("\r\n", "\n").replace('\n', "\r\n") } else { edited })
}
