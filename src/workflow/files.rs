//! Reading and writing the files of a workflow.

use std::fmt;
use std::fs::{self, Permissions};
use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::error::{Context, Error, Result};
use crate::text;

pub const CONTEXT: &str = ".claude/context";
pub const ARTIFACTS: &str = ".claude/context/artifacts";
pub const GATES: &str = ".claude/context/history/gates";
pub const REASONING: &str = ".claude/context/history/reasoning";
pub const SESSION: &str = ".claude/context/session.json";
pub const SCHEMAS: &str = ".claude/schemas";
pub const WORKFLOWS: &str = ".claude/workflows";

const MAX_BYTES: u64 = 16 << 20;

/// Why a file cannot be used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub message: String,
    /// Line and column, from 1.
    pub position: Option<(usize, usize)>,
}

impl Fault {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), position: None }
    }

    pub fn in_file(&self, path: &Path) -> Error {
        Error::invalid(format!("{}: {self}", path.display()))
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)?;
        self.position.map_or(Ok(()), |(line, column)| write!(out, " at line {line} column {column}"))
    }
}

/// A file's text with no byte-order mark and LF line ends, however it was saved.
pub fn read_text(path: &Path) -> Result<String, Fault> {
    let unreadable = |error: std::io::Error| match error.kind() {
        std::io::ErrorKind::NotFound => Fault::new("the file does not exist"),
        _ => Fault::new(format!("cannot be read: {error}")),
    };
    // Opening a pipe would wait for ever.
    if !fs::metadata(path).map_err(unreadable)?.is_file() {
        return Err(Fault::new("is not a regular file"));
    }
    let mut bytes = Vec::new();
    fs::File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .map_err(unreadable)?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Fault::new(format!("is larger than {} MiB", MAX_BYTES >> 20)));
    }
    Ok(text::decode(&bytes).map_err(|error| Fault::new(error.to_string()))?.replace("\r\n", "\n"))
}

pub fn read_json(path: &Path) -> Result<Value, Fault> {
    parse_json(&read_text(path)?)
}

pub fn parse_json(text: &str) -> Result<Value, Fault> {
    serde_json::from_str(text).map_err(|error| {
        let said = error.to_string();
        let reason = said.rsplit_once(" at line ").map_or(&*said, |(reason, _)| reason);
        let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
        let rest = line.get(error.column().saturating_sub(1)..).unwrap_or_default();
        // Other programs read these files too, so what an agent adds to JSON is named and not forgiven.
        let reason = if text.lines().any(|line| line.starts_with("```") || line.starts_with("~~~")) {
            "it is inside a Markdown fence; save the JSON alone"
        } else if rest.starts_with("//") || rest.starts_with("/*") {
            "JSON allows no comments"
        } else {
            reason
        };
        Fault {
            message: format!("invalid JSON: {reason}"),
            position: Some((error.line(), error.column().max(1))),
        }
    })
}

/// Whether `text` has a key twice in one object. Writing `value` back would lose the first.
pub fn repeats_a_key(text: &str, value: &Value) -> bool {
    fn keys(value: &Value) -> usize {
        match value {
            Value::Object(map) => map.len() + map.values().map(keys).sum::<usize>(),
            Value::Array(items) => items.iter().map(keys).sum(),
            _ => 0,
        }
    }
    let (mut colons, mut quoted, mut escaped) = (0, false, false);
    for byte in text.bytes() {
        quoted ^= byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        colons += usize::from(byte == b':' && !quoted);
    }
    colons != keys(value)
}

pub fn hash(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

pub fn json_text(value: &impl serde::Serialize) -> Result<String> {
    Ok(serde_json::to_string_pretty(value)? + "\n")
}

pub fn now() -> String {
    format!("{:.3}", jiff::Timestamp::now())
}

/// Replaces a file in one step, making its folder if need be. A link is followed, and a mode is kept.
pub fn write(path: &Path, content: &str) -> Result<()> {
    let attempt = || -> Result<()> {
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let existing = fs::metadata(&path).ok();
        let is_file = existing.as_ref().is_none_or(fs::Metadata::is_file);
        let folder =
            path.parent().filter(|_| is_file).ok_or_else(|| Error::invalid("it is not a regular file"))?;
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new()
            .prefix(".ovr-")
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(folder)?;
        file.write_all(content.as_bytes())?;
        existing.map(|existing| file.as_file().set_permissions(existing.permissions())).transpose()?;
        file.as_file().sync_all()?;
        file.persist(&path).map_err(|failed| failed.error)?;
        Ok(())
    };
    attempt().context(|| format!("cannot write {}", path.display()))
}

/// Refuses an output that is one of the inputs.
pub fn refuse_overwriting(output: &Path, flag: &str, inputs: &[&Path]) -> Result<()> {
    let real = output.canonicalize().ok();
    match inputs.iter().find(|input| real.is_some() && input.canonicalize().ok() == real) {
        Some(input) => Err(Error::invalid(format!("{flag} would overwrite {}", input.display()))
            .hint(format!("Give {flag} a file of its own."))),
        None => Ok(()),
    }
}

/// `path` as seen from `folder`, with no `.` or `..` left. Links are not followed.
pub fn join(folder: &Path, path: impl AsRef<Path>) -> PathBuf {
    let mut joined = PathBuf::new();
    for part in folder.join(path).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => _ = joined.pop(),
            _ => joined.push(part),
        }
    }
    joined
}

/// The way from `folder` to `path`. Both are absolute.
pub fn relative(folder: &Path, path: &Path) -> String {
    let shared = folder.components().zip(path.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(path.components().skip(shared)).collect::<PathBuf>().to_string_lossy().into_owned()
}

/// Everything below `folder` that is not a folder, in order, and any folder that cannot be listed.
pub fn walk(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let mut folders = Vec::from_iter(folder.exists().then(|| folder.to_owned()));
    while let Some(folder) = folders.pop() {
        let Ok(entries) = fs::read_dir(&folder) else {
            found.push(folder);
            continue;
        };
        for entry in entries.flatten() {
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            if is_folder { &mut folders } else { &mut found }.push(entry.path());
        }
    }
    found.sort();
    found
}

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

pub fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// A string, number or boolean as text.
pub fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// The items of a list, or a lone value as a list of one.
pub fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        _ => std::slice::from_ref(value),
    }
}

#[test]
fn what_agents_add_to_json_is_named() {
    for (text, cause) in [
        ("Here it is:\n```json\n{}\n```\n", "it is inside a Markdown fence; save the JSON alone"),
        ("{\n  \"a\": 1, // one\n  \"b\": 2\n}", "JSON allows no comments"),
        ("/* all */ {}", "JSON allows no comments"),
        ("{\"a\": [1,]}", "trailing comma"),
    ] {
        assert_eq!(parse_json(text).err().map(|fault| fault.message), Some(format!("invalid JSON: {cause}")));
    }
}
