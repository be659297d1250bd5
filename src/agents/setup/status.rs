//! Whether an agent's hooks are installed, trusted and firing, for `ovr doctor`.

use std::path::Path;

use jiff::Timestamp;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::document::{DATA_FLAG, parse_json, parse_toml};
use super::plan::{Action, Plan, read};
use super::settings::{claude_state_file, folder};
use crate::agents::activation::Activation;
use crate::agents::hook_log::Log;
use crate::error::Result;
use crate::git::Worktree;
use crate::model::Program;

pub struct Status {
    /// `ovr setup` has run for it.
    pub was_set_up: bool,
    /// `ovr setup` would change nothing in its settings.
    pub is_installed: bool,
    pub is_on_here: bool,
    pub is_trusted: bool,
    /// Each with its time: the last event, and the last failure.
    pub fired: Option<(Timestamp, String)>,
    pub failure: Option<(Timestamp, String)>,
}

impl Status {
    pub fn of(program: Program, data_folder: &Path, here: &Path) -> Result<Self> {
        let activation = Activation::load(data_folder, program)?;
        let was_set_up = activation != Activation::default();
        // The settings of an agent that was never set up are none of our business.
        let plan = was_set_up.then(|| Plan::new(program, Action::Add, data_folder)).transpose()?;
        Ok(Self {
            was_set_up,
            is_installed: plan.is_some_and(|plan| plan.files.iter().all(|file| !file.changes())),
            is_on_here: activation.covers(here),
            is_trusted: was_set_up && is_trusted(program, here)?,
            fired: Log::Fired.read(data_folder, program),
            failure: Log::Failure.read(data_folder, program),
        })
    }
}

/// What the user must answer before the agent runs hooks. `ovr` never answers for them.
pub fn trust_advice(program: Program) -> Option<&'static str> {
    match program {
        Program::Claude => {
            Some("Start `claude` here and trust the folder: until then its console runs no hook.")
        }
        Program::Codex => {
            Some("Start `codex` once and trust the hooks: until then it skips them in silence.")
        }
        Program::Gemini => Some("Start `gemini` here and trust the folder: until then it runs no hook."),
        Program::OpenCode => None,
    }
}

fn json(path: &Path) -> Result<Value> {
    Ok(parse_json(&read(path)?.unwrap_or_default())?.to_serde_value().unwrap_or_default())
}

fn is_trusted(program: Program, here: &Path) -> Result<bool> {
    let settings = folder(program)?;
    let around = || here.ancestors().filter_map(Path::to_str);
    Ok(match program {
        Program::Claude => {
            let state = json(&claude_state_file()?)?;
            // Trust does not reach into a repository from above, but it covers the linked worktrees.
            let worktree = Worktree::discover(here)?;
            let within =
                |folder: &&str| worktree.as_ref().is_none_or(|own| Path::new(folder).starts_with(&own.root));
            let main = worktree.as_ref().and_then(|own| own.identity.to_str()?.strip_suffix("/.git"));
            around()
                .filter(within)
                .chain(main)
                .any(|folder| state["projects"][folder]["hasTrustDialogAccepted"] == true)
        }
        Program::Gemini => {
            if json(&settings.join("settings.json"))?["security"]["folderTrust"]["enabled"] == false {
                return Ok(true);
            }
            let rules = json(&settings.join("trustedFolders.json"))?;
            let trusts_parent = |(folder, rule): (&String, &Value)| {
                rule == "TRUST_PARENT"
                    && Path::new(folder).parent().is_some_and(|parent| here.starts_with(parent))
            };
            match around().find_map(|folder| rules[folder].as_str()) {
                Some(rule) => rule != "DO_NOT_TRUST",
                None => rules.as_object().into_iter().flatten().any(trusts_parent),
            }
        }
        Program::Codex => {
            let file = settings.join("hooks.json");
            let config = parse_toml(&read(&settings.join("config.toml"))?.unwrap_or_default())?;
            let hooks = json(&file)?;
            // Codex keeps its trust by file, event and position.
            let is_trusted = |(event, name): (&str, &str)| {
                let mut groups = hooks["hooks"][event].as_array().into_iter().flatten().enumerate();
                let (position, group) = groups.find(|(_, group)| group.to_string().contains(DATA_FLAG))?;
                let key = format!("{}:{name}:{position}:0", file.display());
                let state = config.get("hooks")?.get("state")?.get(key)?;
                let is_off = state.get("enabled").and_then(|enabled| enabled.as_bool()) == Some(false);
                Some(!is_off && state.get("trusted_hash")?.as_str()? == codex_hash(name, group)?)
            };
            [("UserPromptSubmit", "user_prompt_submit"), ("PostToolUse", "post_tool_use"), ("Stop", "stop")]
                .into_iter()
                .all(|event| is_trusted(event) == Some(true))
        }
        Program::OpenCode => true,
    })
}

/// The digest that Codex keeps of a hook that the user trusted. It skips a hook that has changed since.
fn codex_hash(event_name: &str, group: &Value) -> Option<String> {
    let mut hashed = group.clone();
    hashed.as_object_mut()?.insert("event_name".into(), event_name.into());
    hashed.pointer_mut("/hooks/0")?.as_object_mut()?.entry("async").or_insert(false.into());
    hashed.sort_all_objects();
    Some(format!("sha256:{}", hex::encode(Sha256::digest(hashed.to_string()))))
}
