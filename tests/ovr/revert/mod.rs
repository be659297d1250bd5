//! `ovr protocol revert` either refuses and touches nothing, or its undo restores every byte and mode.

mod cases;
mod random_trees;

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Agent, Outcome, Sandbox};

/// A file, link or folder, with its mode and its content or target.
#[derive(Clone, PartialEq)]
struct Item {
    mode: u32,
    bytes: Vec<u8>,
}

impl std::fmt::Debug for Item {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let start = String::from_utf8_lossy(&self.bytes[..self.bytes.len().min(40)]);
        write!(out, "{:o} {start:?} ({} bytes)", self.mode, self.bytes.len())
    }
}

type Disk = BTreeMap<PathBuf, Item>;

/// All that is below `root`, but for its own `.git`.
fn disk(root: &Path) -> Disk {
    let (mut items, mut folders) = (Disk::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let found = path.symlink_metadata().unwrap();
            let bytes = match found.file_type() {
                _ if path == root.join(".git") => continue,
                kind if kind.is_file() => std::fs::read(&path).unwrap(),
                kind if kind.is_symlink() => path.read_link().unwrap().into_os_string().into_encoded_bytes(),
                _ => Vec::new(),
            };
            items.insert(path.strip_prefix(root).unwrap().to_owned(), Item { mode: found.mode(), bytes });
            folders.extend(found.is_dir().then_some(path));
        }
    }
    items
}

fn objective<'a>(agent: &'a Agent) -> &'a str {
    agent.attached["ticket"]["objective_id"].as_str().unwrap()
}

fn revert(sandbox: &Sandbox, agent: &Agent, flags: &[&str]) -> Outcome {
    sandbox.ovr(&[&["protocol", "revert", "--objective-id", objective(agent)], flags].concat())
}

fn undo(sandbox: &Sandbox, safety: &Value) -> Outcome {
    sandbox.ovr(&["protocol", "revert", "--checkpoint-id", safety.as_str().unwrap()])
}

fn not_restored(response: &Value) -> Vec<&str> {
    let listed = response["restore"]["notRestored"].as_array().unwrap();
    listed.iter().map(|each| each["path"].as_str().unwrap()).collect()
}
