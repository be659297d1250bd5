//! What `git status --porcelain=v2 -z` says.

use git2::Oid;

use super::run::{fields, not_understood};
use super::{Mode, disk, oid};
use crate::error::Result;
use crate::model::RepoPath;

pub(super) const COMMAND: &[&str] = &[
    "status",
    "--porcelain=v2",
    "-z",
    "--branch",
    "--no-ahead-behind",
    "--no-renames",
    "--untracked-files=all",
    "--ignored=matching",
    "--ignore-submodules=none",
];

/// Added to `COMMAND`, these leave out untracked and ignored files.
pub(super) const TRACKED_ONLY: &[&str] = &["--untracked-files=no", "--ignored=no"];

#[derive(Debug, Default, PartialEq)]
pub(super) struct Status {
    pub head: Option<Oid>,
    pub branch: Option<String>,
    pub tracked: Vec<Tracked>,
    pub unmerged: Vec<RepoPath>,
    /// A nested repository ends in `/`.
    pub untracked: Vec<RepoPath>,
    /// A folder ends in `/`.
    pub ignored: Vec<RepoPath>,
}

#[derive(Debug, PartialEq)]
pub(super) struct Tracked {
    pub path: RepoPath,
    pub staged: Option<(Mode, Oid)>,
    /// The working tree differs from the index.
    pub edited: bool,
    pub mode_on_disk: Option<Mode>,
    pub dirty_submodule: bool,
}

impl Status {
    pub fn parse(output: &[u8]) -> Result<Self> {
        let mut status = Self::default();
        for line in fields(output) {
            status.add(line).ok_or_else(|| not_understood(line, "status"))?;
        }
        Ok(status)
    }

    fn add(&mut self, line: &[u8]) -> Option<()> {
        let text = String::from_utf8_lossy;
        let split = |count: usize| {
            let mut fields = Vec::with_capacity(count);
            fields.extend(line.splitn(count, |&byte| byte == b' '));
            fields
        };
        match line.first()? {
            b'#' => match split(3)[..] {
                [_, b"branch.oid", id] => self.head = oid(&text(id)).ok(),
                [_, b"branch.head", name] if name != b"(detached)" => {
                    self.branch = Some(text(name).into_owned())
                }
                _ => {}
            },
            b'1' => {
                let [_, &[_, worktree], submodule, _, mode, on_disk, _, id, path] = split(9)[..] else {
                    return None;
                };
                self.tracked.push(Tracked {
                    path: path.into(),
                    staged: Mode::parse(mode).zip(Some(oid(&text(id)).ok()?)),
                    edited: worktree != b'.',
                    mode_on_disk: Mode::parse(on_disk),
                    dirty_submodule: submodule.get(2..)?.iter().any(|&flag| flag != b'.'),
                });
            }
            b'u' => self.unmerged.push((*split(11).get(10)?).into()),
            b'?' => self.untracked.push(line.get(2..)?.into()),
            b'!' => self.ignored.push(line.get(2..)?.into()),
            _ => return None,
        }
        Some(())
    }

    pub fn dirty_paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.tracked.iter().map(|file| &file.path).chain(&self.unmerged).chain(&self.untracked)
    }
}

/// The paths that git warned it could not look at. It lists nothing for them, and still succeeds.
pub(super) fn unreadable(warnings: &[u8]) -> Vec<RepoPath> {
    use bstr::ByteSlice;
    const CAUSES: &[&str] = &[
        ": Permission denied",
        ": Operation not permitted",
        ": Input/output error",
        ": Stale file handle",
        ": File name too long",
        ": Too many levels of symbolic links",
    ];
    let path = |line: &[u8]| -> Option<RepoPath> {
        match line.strip_prefix(b"warning: could not open directory '") {
            Some(rest) => Some(rest.rsplit_once_str("': ")?.0.into()),
            None if line.starts_with(b"warning: ") || line.starts_with(b"error: ") => None,
            None => CAUSES.iter().find_map(|cause| line.strip_suffix(cause.as_bytes())).map(Into::into),
        }
    };
    warnings.lines().filter(|line| !disk::says_absent(line)).filter_map(path).collect()
}

#[cfg(test)]
mod tests {
    use super::super::index::Index;
    use super::super::objects::parse_listing;
    use super::super::settings::Settings;
    use super::*;

    const ID: &str = "0123456789012345678901234567890123456789";

    #[test]
    fn names_may_hold_spaces_and_line_breaks() {
        let output =
            format!("# branch.oid (initial)\x001 .M N... 100644 100644 100755 {ID} {ID} a b\nc\0? d \0");
        let status = Status::parse(output.as_bytes()).unwrap();
        assert_eq!(status.dirty_paths().map(ToString::to_string).collect::<Vec<_>>(), ["a b\nc", "d "]);
        assert_eq!((status.head, status.tracked[0].mode_on_disk), (None, Some(Mode::Executable)));
    }

    #[test]
    fn a_folder_that_vanished_is_not_unreadable() {
        let warnings = "warning: could not open directory 'gone/': No such file or directory\n\
            warning: could not open directory 'locked/': Permission denied\nworn: Input/output error\n";
        assert_eq!(unreadable(warnings.as_bytes()), [RepoPath::from("locked/"), RepoPath::from("worn")]);
    }

    #[test]
    fn any_output_is_read_whole_or_refused() {
        let mut random = fastrand::Rng::with_seed(3);
        let sound = format!("1 .M S.M. 160000 160000 160000 {ID} {ID} a\0u UU N... 1 2 3 4 a b c d\0! e\0");
        for _ in 0..5000 {
            let mut bytes = sound.clone().into_bytes();
            for _ in 0..random.usize(1..6) {
                let at = random.usize(..bytes.len());
                bytes[at] = if random.bool() { random.u8(..) } else { b" \0"[random.usize(..2)] };
            }
            if let Ok(status) = Status::parse(&bytes) {
                let entries = fields(&bytes).filter(|line| line[0] != b'#').count();
                assert_eq!(status.dirty_paths().count() + status.ignored.len(), entries);
            }
            assert!(unreadable(&bytes).is_empty());
            parse_listing(&bytes, 20);
            assert!(Index(bytes.clone()).paths().count() <= fields(&bytes).count());
            assert_eq!(Settings::parse(&bytes).watchful().len(), 4);
        }
    }
}
