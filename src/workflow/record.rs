//! Stored gate records, in the three shapes that gate tools write.

use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::files::{self, Fault};
use super::schema::SchemaId;

/// Files of one checkout are written about this close together.
const CHECKOUT_SPREAD: SignedDuration = SignedDuration::from_millis(50);

#[derive(Debug)]
pub struct Record {
    pub path: PathBuf,
    /// The verdict, as the record spells it.
    pub status: String,
    pub passed: bool,
    /// `None` in the record format that names only a step.
    pub input: Option<PathBuf>,
    pub schema: Option<SchemaId>,
    pub step: Option<String>,
    pub at: Option<Timestamp>,
    pub input_hash: Option<String>,
    pub schema_hash: Option<String>,
    /// A copy of the document that passed, in the record format that keeps one.
    pub validated: Option<Value>,
    pub escalate_to: Option<String>,
}

impl Record {
    pub fn read(root: &Path, path: &Path) -> Result<Self, Fault> {
        let json = files::read_json(path)?;
        let text = |keys: &[&str]| {
            keys.iter().find_map(|key| files::scalar(&json[key])).filter(|text| !text.is_empty())
        };
        let valid = json["valid"].as_bool().map(|valid| if valid { "valid" } else { "invalid" }.to_owned());
        let status = valid.or(text(&["status"])).unwrap_or_default();
        let passed = match status.to_lowercase().as_str() {
            "pass" | "fixed" | "valid" | "passed" | "warning" | "skipped" => json["allowed"] != false,
            "fail" | "fail_after_fix" | "invalid" | "failed" => false,
            _ => return Err(Fault::new("not a gate record: it has no known `status` and no `valid`")),
        };
        let folder = files::join(root, text(&["folder"]).unwrap_or_default());
        let place = |keys| text(keys).map(|path| PathBuf::from(path.replace('\\', "/")));
        Ok(Self {
            path: path.to_owned(),
            status,
            passed,
            input: place(&["input", "input_path"]).map(|input| files::join(&folder, input)),
            schema: place(&["schema", "schema_path"]).map(|schema| SchemaId::parse(&folder, &schema)),
            step: text(&["step"]),
            at: text(&["timestamp"]).and_then(|at| at.parse().ok()).or_else(|| modified(path)),
            input_hash: text(&["input_sha256"]),
            schema_hash: text(&["schema_sha256"]),
            validated: json.get("validated_data").filter(|data| !data.is_null()).cloned(),
            escalate_to: text(&["escalate_to"]),
        })
    }

    /// Whether `file` was written after this record. A checkout writes both anew, in any order.
    pub fn is_older_than(&self, file: &Path) -> bool {
        let (Some(at), Some(stored), Some(changed)) = (self.at, modified(&self.path), modified(file)) else {
            return false;
        };
        let was_copied = stored.duration_since(at) > CHECKOUT_SPREAD;
        if was_copied { changed.duration_since(stored) > CHECKOUT_SPREAD } else { changed > at }
    }
}

pub fn modified(path: &Path) -> Option<Timestamp> {
    path.metadata().ok()?.modified().ok()?.try_into().ok()
}
