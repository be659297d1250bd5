//! What `deliver` says when files are unexplained. An agent reads all of it, so it stays under 20 KB.

use std::fmt::Write as _;

use crate::assess::{Assessment, GapKind, Skeleton, SkeletonLimit, list_gaps};
use crate::error::{Error, Result};
use crate::model::{count_by_folder, first_lines};
use crate::text;

const FILE_LIST_BYTES: usize = 2_000;
const SKELETON: SkeletonLimit = SkeletonLimit { bytes: 9_000, words: 0 };

/// `folder` is the caller's, relative to the root.
pub(super) fn refusal(assessment: &Assessment, folder: &str) -> Result<Error> {
    let paths = Vec::from_iter(assessment.unexplained().map(|file| text::safe(file.path.as_bytes())));
    let verb = if paths.len() == 1 { "is" } else { "are" };
    let mut cause =
        format!("nothing was delivered: {} {verb} unexplained", text::count(paths.len(), "changed file"));
    for line in file_list(paths) {
        _ = write!(cause, "\n  {line}");
    }
    // A rationale with a mistyped path is the usual reason.
    for line in list_gaps(assessment.gaps().iter().filter(|gap| gap.kind == GapKind::Orphan)) {
        _ = write!(cause, "\n{line}");
    }
    let Skeleton { entries, shortened, files_left_out } = assessment.skeleton(folder, SKELETON)?;
    let mut hint = String::from(
        "Fill in this skeleton and deliver again, with it and this call's other rationales in \
         --change-rationales-file. --skip-file-change-check delivers without, and the reviewer is told.",
    );
    if shortened {
        hint.push_str(
            "\nThe skeleton is shortened. One rationale whose `file_path` is a new folder explains every file \
             in it. In a session, `ovr protocol gaps > FILE` gives each file with its hunks; without one, \
             `ovr coverage` lists the files.",
        );
    }
    if files_left_out > 0 {
        _ = write!(hint, " It leaves out {}.", text::count(files_left_out, "file"));
    }
    Ok(Error::refused(cause).hint(format!("{hint}\n{entries:#}")))
}

fn file_list(paths: Vec<String>) -> Vec<String> {
    if paths.iter().map(|path| path.len() + "\n  ".len()).sum::<usize>() <= FILE_LIST_BYTES {
        return paths;
    }
    let line = |(name, files): (&str, usize)| match name.ends_with('/') {
        true => format!("{name} ({})", text::count(files, "file")),
        false => name.to_owned(),
    };
    let folders = count_by_folder(&Vec::from_iter(paths.iter().map(String::as_str)));
    first_lines(folders.into_iter().map(line), FILE_LIST_BYTES)
}
