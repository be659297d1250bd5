//! How much of an approved file is in a change. One common line in the right place proves nothing.

use std::collections::HashSet;

use super::lookup::{Edit, Project};
use crate::error::Result;
use crate::patch::{Origin, Patch, Replay};
use crate::store::ApprovedFile;

/// Of a part, a file or an approval. A part counts for its lines that are new to the file, or else for one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Share {
    pub found: usize,
    pub all: usize,
}

impl Share {
    pub fn is_whole(self) -> bool {
        self.found == self.all
    }

    pub fn is_most(self) -> bool {
        self.found * 2 > self.all
    }

    pub fn sum(shares: impl IntoIterator<Item = Self>) -> Self {
        let add = |sum: Self, one: Self| Self { found: sum.found + one.found, all: sum.all + one.all };
        shares.into_iter().fold(Self::default(), add)
    }

    /// One for each part: all of it or nothing.
    pub fn of_parts(patch: &Patch, is_found: impl Fn(usize) -> bool) -> Vec<Self> {
        let sizes = patch.new_to_the_file().into_iter().map(|lines| lines.len().max(1));
        sizes
            .enumerate()
            .map(|(part, all)| Self { found: if is_found(part) { all } else { 0 }, all })
            .collect()
    }
}

impl Project<'_> {
    /// A share for each part of `file`: what the new side of `edit` has of it, or had before another approved change.
    pub fn shares(&self, file: &ApprovedFile, edit: &Edit<'_>) -> Result<Vec<Share>> {
        let (patch, Patch { old, new, runs }) = (&file.patch, &edit.change);
        let fit = patch.fit(new)?;
        let mut shares = Share::of_parts(patch, |part| fit.has(part));
        if runs.is_empty() || shares.iter().all(|share| share.is_whole()) {
            return Ok(shares);
        }
        let mut files = self.candidates(edit)?;
        let index = files.iter().position(|other| other == file).unwrap_or_else(|| {
            files.push(file.clone());
            files.len() - 1
        });
        let patches = Vec::from_iter(files.iter().map(|file| &file.patch));
        let replay = Replay::nearest([old, new], &patches, &HashSet::new())?;
        let left_out = replay.left_over.iter().flat_map(|run| &replay.origins[run.old.clone()]);
        let left_out = Vec::from_iter(left_out.filter_map(|origin| match *origin {
            Origin::Added { patch, line } => (patch == index).then_some(line),
            Origin::Before(_) => None,
        }));
        let telling = patch.new_to_the_file();
        for &(_, part) in replay.applied.iter().filter(|(patch, _)| *patch == index) {
            let lost =
                left_out.iter().filter(|line| patch.runs.get(part).is_some_and(|run| run.new.contains(line)));
            let lost = lost.map(|&line| patch.new.lines[line]);
            let lost = lost.filter(|line| telling[part].is_empty() || telling[part].contains(line)).count();
            shares[part].found = shares[part].found.max(shares[part].all.saturating_sub(lost));
        }
        Ok(shares)
    }
}
