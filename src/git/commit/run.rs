//! Runs `git commit` as the user would: with their settings, hooks and terminal.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

use super::journal::Journal;
use crate::error::{Context, Result};
use crate::git::Worktree;
use crate::git::run::INHERITED;

/// git runs its editor after the last hook that can change what it commits, and before it signs or moves a ref.
/// So this stands in for the editor, and stops git unless the commit is still the planned one and `ovr` is
/// there to finish it. An editor that ends by SIGINT stops git without a word about editors.
const LAST_CHECK: &str = r#"kill -0 "$OVR_PID" && test "$(git write-tree)" = "$OVR_TREE" \
    && test "$(git rev-parse -q --verify HEAD)" = "$OVR_PARENT" || { kill -INT $$; exit 1; }; :"#;

/// Commits the index in the file `index`. False if git, a hook or the check said no.
pub(super) fn git_commit(
    worktree: &Worktree,
    index: &Path,
    message: &Path,
    planned: &Journal,
) -> Result<bool> {
    // Ctrl-C is meant for git, a hook or a prompt. Whatever comes of it, there is work to do afterwards.
    for signal in [SIGINT, SIGQUIT, SIGTERM, SIGHUP] {
        signal_hook::flag::register(signal, Arc::default())?;
    }
    let mut git = Command::new("git");
    INHERITED.iter().filter(|name| name.starts_with("GIT_")).for_each(|name| _ = git.env_remove(name));
    git.current_dir(&worktree.root)
        .env("GIT_INDEX_FILE", index)
        .envs([("GIT_EDITOR", LAST_CHECK), ("OVR_TREE", &planned.tree), ("OVR_PARENT", &planned.parent)])
        .env("OVR_PID", std::process::id().to_string())
        .args(["-c", "advice.waitingForEditor=false", "commit", "--quiet", "--edit", "--no-status"])
        .args(["--cleanup=whitespace", "--file"])
        .arg(message);
    Ok(git.status().context(|| "cannot run git")?.success())
}
