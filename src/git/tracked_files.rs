//! The tracked files, and those of them whose permissions are restricted.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use rustix::fs::{AtFlags, Mode, OFlags, Stat};

use super::Worktree;
use super::run::fields;
use crate::error::Result;
use crate::model::RepoPath;
use crate::parallel;

/// Reading them takes about as long as a scan and needs nothing from it, so the two can run side by side.
pub struct TrackedFiles {
    /// As `git ls-files -z` prints them.
    pub(super) listed: Vec<u8>,
    /// Each with its mode.
    pub(super) restricted: Vec<(RepoPath, u32)>,
}

impl TrackedFiles {
    pub fn read(worktree: &Worktree, data_folder: &Path) -> Result<Self> {
        let listed = worktree.git(&["ls-files", "-z"]).bytes()?;
        let restricted = restricted_modes(&worktree.root, &Vec::from_iter(fields(&listed)), data_folder)?;
        Ok(Self { listed, restricted })
    }
}

/// The tracked files and their folders that fewer people may read or write than a new file in `scratch_folder`.
fn restricted_modes(root: &Path, tracked: &[&[u8]], scratch_folder: &Path) -> Result<Vec<(RepoPath, u32)>> {
    let new_file =
        tempfile::Builder::new().permissions(PermissionsExt::from_mode(0o666)).tempfile_in(scratch_folder)?;
    let usual = new_file.as_file().metadata()?.mode() & 0o666;
    let as_path = |bytes| Path::new(OsStr::from_bytes(bytes));
    let name_start = |path: &[u8]| memchr::memrchr(b'/', path).map_or(0, |slash| slash + 1);
    let by_folder =
        Vec::from_iter(tracked.chunk_by(|one, next| one[..name_start(one)] == next[..name_start(next)]));
    let entry = |path: &Path, found: rustix::io::Result<Stat>| {
        #[allow(clippy::useless_conversion, reason = "it has 16 bits on macOS")]
        let mode = Some(u32::from(found.ok()?.st_mode)).filter(|mode| mode & usual != usual)?;
        Some((RepoPath::from(path), mode))
    };
    // To look a name up in its open folder costs far less than to look up its whole path.
    let files = parallel::map(by_folder.len(), parallel::cores().min(tracked.len() / 1000), |index| {
        let (files, start) = (by_folder[index], name_start(by_folder[index][0]));
        let open = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
        let folder = rustix::fs::open(root.join(as_path(&files[0][..start])), open, Mode::empty());
        let stat = |path: &[u8]| match &folder {
            Ok(folder) => rustix::fs::statat(folder, &path[start..], AtFlags::SYMLINK_NOFOLLOW),
            Err(_) => rustix::fs::lstat(root.join(OsStr::from_bytes(path))),
        };
        Ok(Vec::from_iter(files.iter().filter_map(|&path| entry(as_path(path), stat(path)))))
    })?;
    let folders: BTreeSet<&Path> =
        by_folder.iter().flat_map(|files| as_path(files[0]).ancestors().skip(1)).collect();
    let folders = folders.into_iter().filter(|folder| folder.parent().is_some());
    let folders = folders.filter_map(|folder| entry(folder, rustix::fs::lstat(root.join(folder))));
    Ok(folders.chain(files.into_iter().flatten()).collect())
}
