//! Puts the working tree back as a checkpoint has it. The index, `HEAD` and ignored files stay as they are.

use std::io::Write;
use std::path::Path;

use super::ignored::OldRules;
use super::scan::LARGEST_UNTRACKED;
use super::{Mode, Objects, Vault, Worktree};
use crate::error::{Context, Error, Result};
use crate::model::{Capture, RepoPath, Uncaptured};

/// `from` is a checkpoint of the tree as it is now. Returns the paths that were written or removed.
pub fn revert(
    worktree: &Worktree,
    data_folder: &Path,
    from: &Capture,
    to: &Capture,
) -> Result<Vec<RepoPath>> {
    let vault = Vault::of_capture(to, data_folder);
    let objects = Objects::open(Some(worktree), Some(&vault));
    let (now, then) =
        (objects.tree_named(Some(&from.git_commit_id))?, objects.tree_named(Some(&to.git_commit_id))?);
    let mut rules = OldRules::new(&worktree.root, &objects, &then, to.preexisting.as_ref(), "");
    let mut changes = Vec::new();
    for change in objects.changes(&now, &then)? {
        let is_submodule =
            [&change.old, &change.new].into_iter().flatten().any(|entry| entry.mode == Mode::Submodule);
        let is_large = worktree
            .root
            .join(change.path.as_path())
            .symlink_metadata()
            .is_ok_and(|found| found.len() > LARGEST_UNTRACKED);
        // The checkpoint would lack such a file even if it had been there.
        let may_have_been_there = change.new.is_none() && (is_large || rules.ignore(&change.path)?);
        if !is_submodule && !may_have_been_there {
            changes.push(change);
        }
    }

    let mut entries = Vec::new();
    for change in &changes {
        let on_disk = worktree.root.join(change.path.as_path());
        let missed = from.not_captured.iter().any(|missed| {
            missed.path == change.path
                && ![Uncaptured::Unmerged, Uncaptured::PutBack].contains(&missed.reason)
        });
        let holds_only_changes = |folder: &Path| {
            let mut within = ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten();
            within.all(|each| {
                each.path().is_dir()
                    || changes.iter().any(|other| worktree.root.join(other.path.as_path()) == each.path())
            })
        };
        let unsaved = change.old.is_none()
            && on_disk.symlink_metadata().is_ok_and(|found| !found.is_dir() || !holds_only_changes(&on_disk));
        if missed || unsaved {
            return Err(Error::refused(format!(
                "reverting would overwrite {}, which no checkpoint holds",
                change.path
            ))
            .hint("Nothing was changed. Move it aside and try again."));
        }
        if let Some(folder) = on_disk.ancestors().skip(1).find(|folder| folder.is_dir()) {
            let writable =
                rustix::fs::access(folder, rustix::fs::Access::WRITE_OK).map_err(std::io::Error::from);
            writable
                .context(|| format!("nothing was changed, because {} cannot be written", folder.display()))?;
        }
        if let Some(entry) = &change.new {
            // Fails now, before any file is touched, if the content is gone.
            objects.load(Some(entry))?;
            _ = write!(entries, "{} {}\t", entry.mode.octal(), objects.id_of(entry)?);
            entries.extend([change.path.as_bytes(), b"\0"].concat());
        }
    }

    // git writes the files, through a scratch index, so that filters and line ends are as at a checkout.
    let scratch = tempfile::tempdir()?;
    let git = |args: &[&str]| {
        worktree
            .git(&["-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"])
            .args(args)
            .env("GIT_INDEX_FILE", scratch.path().join("index"))
            .env("GIT_ALTERNATE_OBJECT_DIRECTORIES", format!("{:?}", vault.folder.join("objects")))
    };
    git(&["update-index", "-z", "--index-info"]).start()?.succeed(&entries)?;
    for change in changes.iter().filter(|change| change.new.is_none()) {
        let on_disk = worktree.root.join(change.path.as_path());
        std::fs::remove_file(&on_disk).context(|| format!("cannot remove {}", change.path))?;
        let mut folders = on_disk.ancestors().skip(1).take_while(|&folder| folder != worktree.root);
        _ = folders.try_for_each(std::fs::remove_dir);
    }
    git(&["checkout-index", "--all", "--force"]).bytes()?;
    Ok(changes.into_iter().map(|change| change.path).collect())
}
