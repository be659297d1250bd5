//! Builds the demo by applying its steps.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use serde_json::{Value, json};

use super::Step;
use crate::error::{Context, Error, Result};
use crate::history::Scope;
use crate::model::{AnchorLines, Side};
use crate::review::{Reviewer, new_comment};
use crate::store::Store;

pub(super) struct Builder {
    pub data: PathBuf,
    root: PathBuf,
    folder: PathBuf,
    ticket: String,
    session_keys: HashMap<String, String>,
    last_comment: String,
}

impl Builder {
    pub fn new(root: &Path) -> Self {
        Self {
            data: root.join("data"),
            root: root.to_owned(),
            folder: root.to_owned(),
            ticket: String::new(),
            session_keys: HashMap::new(),
            last_comment: String::new(),
        }
    }

    pub fn apply(&mut self, step: &Step) -> Result<()> {
        if let Some(folder) = &step.folder {
            self.folder = self.root.join(folder);
        }
        if let Some(number) = step.agent {
            self.ticket = format!("1:{number}");
        }
        for (path, text) in &step.write {
            let path = self.folder.join(path);
            std::fs::create_dir_all(path.parent().unwrap_or(&self.folder))?;
            std::fs::write(path, text.as_str().unwrap_or_default())?;
        }
        for [path, from, to] in &step.replace {
            let text = std::fs::read_to_string(self.folder.join(path))?;
            let (before, after) =
                text.split_once(from).ok_or_else(|| Error::failed(format!("{path} lacks `{from}`")))?;
            std::fs::write(self.folder.join(path), [before, to, after].concat())?;
        }
        for args in &step.git {
            self.run(Path::new("git"), args)?;
        }
        if let Some((path, line, body)) = &step.comment {
            self.comment(path, *line, body)?;
        }
        for (index, args) in step.ovr.iter().enumerate() {
            let mut args: Vec<String> =
                args.iter().map(|arg| arg.replace("$COMMENT", &self.last_comment)).collect();
            for (flag, values) in
                [("--change-rationales-json", &step.rationales), ("--artifacts-json", &step.artifacts)]
            {
                if index + 1 == step.ovr.len() && !values.is_empty() {
                    args.extend([flag.into(), json!(values).to_string()]);
                }
            }
            let printed: Value =
                serde_json::from_slice(&self.run(&std::env::current_exe()?, &args)?).unwrap_or_default();
            if let Some(key) = printed["session"]["sessionKey"].as_str() {
                self.session_keys.insert(self.ticket.clone(), key.to_owned());
            }
        }
        Ok(())
    }

    /// Runs a program without the user's store, server, session or git config.
    fn run(&self, program: &Path, args: &[String]) -> Result<Vec<u8>> {
        let mut command = Command::new(program);
        command.args(args).current_dir(&self.folder).stdin(Stdio::null()).env_clear();
        command.envs(std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "USER"));
        command.envs([("HOME", &self.root), ("OVR_HOME", &self.data)]).env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "Demo")
                .env(format!("GIT_{role}_EMAIL"), "demo@example.com");
        }
        command
            .env("TICKET_ID", &self.ticket)
            .envs(self.session_keys.get(&self.ticket).map(|key| ("SESSION_KEY", key)));
        let output = command.output().context(|| format!("cannot run {}", program.display()))?;
        match output.status.success() {
            true => Ok(output.stdout),
            false => Err(Error::failed(format!(
                "`{}`: {}",
                args[..2].join(" "),
                String::from_utf8_lossy(&output.stderr)
            ))),
        }
    }

    fn comment(&mut self, path: &str, line: usize, body: &str) -> Result<()> {
        let store = Arc::new(Store::at(&self.data));
        let reviewer = Reviewer::local(store);
        let shown = reviewer.source.open(&self.ticket)?;
        let lines = AnchorLines { side: Side::New, first: line, last: line };
        let mut comment = new_comment(path.into(), Some(lines), None, shown.ticket.round);
        comment.body = body.to_owned();
        let comparison = reviewer.source.comparison(&shown, &Scope::Delivered)?;
        reviewer.save_comment(&shown.ticket.id, &comment, &comparison)?;
        self.last_comment = comment.id.to_string();
        Ok(())
    }
}
