//! Raw copies: files with the very bytes and modes that they had on disk.
//!
//! A checkpoint's tree holds what `git add` would store. That lacks ignored and large files, most mode bits,
//! line ends, and whatever a clean filter takes out, so it is not enough to put a file back.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use git2::{ObjectType, Oid};

use super::loose::LooseWriter;
use super::run::fields;
use super::scan::LARGEST_UNTRACKED;
use super::{Objects, TrackedFiles, Vault, Worktree, disk, filters, oid};
use crate::error::{Context, Error, Result};
use crate::model::{Capture, NotCaptured, RepoPath, Uncaptured};
use crate::parallel;

const FILE_TYPE: u32 = 0o170_000;

/// What stood at a path. The default is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct RawEntry {
    /// As `stat` gives it, with the file's type.
    pub mode: u32,
    /// A file's bytes or a link's target. A file without one was as git checks it out.
    pub blob: Option<Oid>,
}

impl RawEntry {
    pub fn is_folder(&self) -> bool {
        self.mode & FILE_TYPE == 0o040_000
    }

    pub fn is_link(&self) -> bool {
        self.mode & FILE_TYPE == 0o120_000
    }

    pub fn permissions(&self) -> u32 {
        self.mode & !FILE_TYPE
    }
}

/// A checkpoint's raw copies. The vault has them as one blob, with a record `MODE ID PATH\0` for each.
#[derive(Debug, Default, PartialEq)]
pub(super) struct RawCopies(pub BTreeMap<RepoPath, RawEntry>);

impl RawCopies {
    /// Empty for a checkpoint that has none.
    pub fn of(objects: &Objects, capture: &Capture) -> Result<Self> {
        let Some(id) = &capture.raw_copies else { return Ok(Self::default()) };
        Self::decode(&objects.read(oid(id)?, ObjectType::Blob)?)
            .ok_or_else(|| Error::failed(format!("the list of raw copies {id} is damaged")))
    }

    /// Adds the entries of `later`, except at a path that these have, or below one that they say is no folder.
    pub fn add_missing(&mut self, later: Self) {
        for (path, entry) in later.0 {
            let mut above = path.as_path().ancestors().filter_map(|folder| self.0.get(&folder.into()));
            if above.all(RawEntry::is_folder) {
                self.0.entry(path).or_insert(entry);
            }
        }
    }

    fn encode(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for (path, RawEntry { mode, blob }) in &self.0 {
            let blob = blob.map_or_else(|| "-".into(), |id| id.to_string());
            _ = write!(bytes, "{mode:o} {blob} ");
            bytes.extend([path.as_bytes(), b"\0"].concat());
        }
        bytes
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        let record = |record: &[u8]| {
            let parts: Vec<&[u8]> = record.splitn(3, |&byte| byte == b' ').collect();
            let [mode, blob, path] = parts[..] else { return None };
            let mode = u32::from_str_radix(str::from_utf8(mode).ok()?, 8).ok()?;
            let blob = if blob == b"-" { None } else { Some(oid(str::from_utf8(blob).ok()?).ok()?) };
            Some((path.into(), RawEntry { mode, blob }))
        };
        fields(bytes).map(record).collect::<Option<_>>().map(Self)
    }
}

/// Gives a checkpoint, just taken, raw copies of all that a checkout would not bring back: uncommitted files,
/// files that a clean filter may have cut, and restricted permissions. `baseline` is the ticket's first checkpoint.
pub fn add_raw_copies(
    worktree: &Worktree,
    data_folder: &Path,
    tracked: TrackedFiles,
    capture: &mut Capture,
    baseline: &Capture,
) -> Result<()> {
    let vault = Vault::of_capture(capture, data_folder);
    let objects = Objects::open(Some(worktree), Some(&vault));
    let restricted = tracked.restricted.into_iter().map(|(path, mode)| (path, RawEntry { mode, blob: None }));
    let copies = RawCopies(restricted.collect());

    let head = capture.head_sha.as_deref().map(oid).transpose()?;
    let uncommitted = objects.changes_between(head, oid(&capture.git_commit_id)?)?;
    let mut paths: Vec<RepoPath> =
        uncommitted.into_iter().filter(|change| change.new.is_some()).map(|change| change.path).collect();
    // A large file that is committed is in the tree, and too costly to copy on each attach.
    let is_small = |path: &RepoPath| {
        worktree.root.join(path.as_path()).metadata().is_ok_and(|found| found.len() <= LARGEST_UNTRACKED)
    };
    paths.extend(filtered(worktree, &tracked.listed, baseline)?.into_iter().filter(is_small));
    // Skip files that are too large, missing or unreadable: the checkpoint lacks those as well.
    paths.retain(|path| {
        let file = worktree.root.join(path.as_path());
        let is_too_large =
            |missed: &NotCaptured| missed.path == *path && missed.reason == Uncaptured::TooLarge;
        !capture.not_captured.iter().any(is_too_large)
            && file.symlink_metadata().is_ok_and(|found| found.is_file() && is_readable(&file))
    });

    if !copies.0.is_empty() || !paths.is_empty() {
        capture.raw_copies = Some(store(&vault, &worktree.root, copies, paths)?);
    }
    Ok(())
}

/// Copies what stands at `paths`, which a revert is about to change, and returns the id of the list.
/// `None` marks a path at which nothing stands.
pub(super) fn copy_before_revert<'a>(
    worktree: &Worktree,
    vault: &Vault,
    paths: impl Iterator<Item = (&'a RepoPath, Option<&'a Metadata>)>,
) -> Result<String> {
    let (present, absent): (Vec<_>, Vec<_>) = paths.partition(|(_, found)| found.is_some());
    let present: Vec<RepoPath> = present.into_iter().map(|(path, _)| path.clone()).collect();
    let absent = absent.into_iter().map(|(path, _)| (path.clone(), RawEntry::default()));
    store(vault, &worktree.root, RawCopies(absent.collect()), present)
}

/// Adds copies of `paths` to `copies`, and returns the id of that list.
fn store(vault: &Vault, root: &Path, mut copies: RawCopies, paths: Vec<RepoPath>) -> Result<String> {
    vault.write_objects(|loose| {
        let entries = copy_all(loose, root, &paths)?;
        copies.0.extend(paths.into_iter().zip(entries));
        Ok(loose.write(ObjectType::Blob, &copies.encode())?.to_string())
    })
}

fn copy_all(loose: &LooseWriter<'_>, root: &Path, paths: &[RepoPath]) -> Result<Vec<RawEntry>> {
    let copy = |file: &Path| -> Result<RawEntry> {
        let Some(found) = stat(file)? else { return Ok(RawEntry::default()) };
        let blob = match found.file_type() {
            kind if kind.is_dir() => None,
            kind if kind.is_symlink() => {
                Some(loose.write(ObjectType::Blob, file.read_link()?.as_os_str().as_bytes())?)
            }
            _ => Some(loose.write_file(file)?),
        };
        Ok(RawEntry { mode: found.mode(), blob })
    };
    parallel::map(paths.len(), parallel::cores().min(paths.len() / 64), |index| {
        let file = root.join(paths[index].as_path());
        // A build may remove or rewrite a file while it is read.
        copy(&file).or_else(|_| copy(&file)).context(|| format!("cannot keep a copy of {}", paths[index]))
    })
}

/// The tracked files that git reads through a filter which may drop a part of them. LFS drops nothing.
fn filtered(worktree: &Worktree, listed: &[u8], baseline: &Capture) -> Result<Vec<RepoPath>> {
    let rules = baseline.preexisting.as_ref().and_then(|before| before.filter_rules.as_ref());
    let Some(rules) = rules.filter(|rules| !rules.digests.is_empty()) else { return Ok(Vec::new()) };
    let tracked = Vec::from_iter(fields(listed).map(RepoPath::from));
    let mut attributes = filters::ask(worktree.git(filters::CHECK).start()?, tracked.iter())?;
    attributes.retain(|_, found| found.filters.iter().any(|filter| rules.digests.contains_key(filter)));
    Ok(attributes.into_keys().collect())
}

/// What stands at `path` itself, a link not followed; `None` if nothing does.
pub(super) fn stat(path: &Path) -> Result<Option<Metadata>> {
    match path.symlink_metadata() {
        Err(error) if disk::is_absent(&error) => Ok(None),
        found => found.map(Some).context(|| format!("cannot read {}", path.display())),
    }
}

pub(super) fn is_readable(file: &Path) -> bool {
    rustix::fs::access(file, rustix::fs::Access::READ_OK).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The spelling is stored, so it may not change.
    #[test]
    fn the_stored_list_is_read_back_with_any_name() {
        let id = "0123456789012345678901234567890123456789";
        let stored = format!("40700 - a\x00100600 {id} a/b c\n\\xE9\x000 - gone\0");
        let copies = RawCopies::decode(stored.as_bytes()).unwrap();
        let file = RawEntry { mode: 0o100_600, blob: oid(id).ok() };
        assert_eq!(copies.0[&"a/b c\n\\xE9".into()], file);
        assert_eq!(copies.encode(), stored.as_bytes());
    }
}
