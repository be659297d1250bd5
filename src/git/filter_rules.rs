//! Finds clean filters that changed during the work. A filter can hide any part of a file from git's diff.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;

use jiff::{SignedDuration, Timestamp};
use sha2::{Digest, Sha256};

use super::settings::Settings;
use super::{Worktree, disk, filters};
use crate::error::Result;
use crate::model::{FilterRules, RepoPath};

pub(super) const ATTRIBUTES: &[u8] = b".gitattributes";

/// File times run up to a timer tick behind the clock.
const TICK: SignedDuration = SignedDuration::from_millis(10);

/// The rules as of `at`, given the attribute files in the working tree.
pub(super) fn read(
    worktree: &Worktree,
    settings: &Settings,
    in_tree: &[RepoPath],
    at: Timestamp,
) -> Result<FilterRules> {
    let in_tree = in_tree.iter().map(|path| (path.to_string(), worktree.root.join(path.as_path())));
    let outside = settings.attribute_files(worktree).map(|file| (String::new(), file));
    let mut rules: BTreeMap<String, String> = BTreeMap::new();
    for (name, file) in in_tree.chain(outside) {
        for line in disk::optional_text(&file)?.lines() {
            for word in line.split_whitespace().filter(|word| *word == "ident" || word.starts_with("filter="))
            {
                rules.entry(word.to_owned()).or_default().extend([&name, "\0", line, "\n"]);
            }
        }
    }
    let digest = |(word, lines): (String, String)| {
        let command = settings.filter_command(word.trim_start_matches("filter="));
        // What LFS stores holds the hash of the whole file.
        let may_hide = word == "ident" || !command.is_empty() && !command.starts_with("git-lfs ");
        may_hide.then(|| (word, hex::encode(&Sha256::digest(lines + command)[..16])))
    };
    Ok(FilterRules { digests: rules.into_iter().filter_map(digest).collect(), at })
}

/// Those of `files` that were written since `then`, and that git reads through a filter whose rules are different `now`.
pub(super) fn affected(
    worktree: &Worktree,
    [then, now]: [&FilterRules; 2],
    files: impl Iterator<Item = RepoPath>,
) -> Result<Vec<RepoPath>> {
    let is_changed =
        |word: &String| now.digests.get(word).is_some_and(|digest| then.digests.get(word) != Some(digest));
    if !now.digests.keys().any(is_changed) {
        return Ok(Vec::new());
    }
    let since = then.at.as_nanosecond() - TICK.as_nanos();
    let is_recent = |path: &RepoPath| {
        worktree.root.join(path.as_path()).symlink_metadata().is_ok_and(|found| {
            found.is_file()
                && i128::from(found.ctime()) * 1_000_000_000 + i128::from(found.ctime_nsec()) >= since
        })
    };
    let recent: Vec<RepoPath> = files.filter(is_recent).collect();
    let mut attributes = filters::ask(worktree.git(filters::CHECK).start()?, recent.iter())?;
    attributes.retain(|_, found| found.filters.iter().any(is_changed));
    Ok(attributes.into_keys().collect())
}
