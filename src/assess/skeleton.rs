//! Rationales with their words left blank, for an agent to fill in.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use super::assessment::Assessment;
use super::comparison::Comparison;
use super::file::FileReview;
use crate::coverage::State;
use crate::diff::{self, Run};
use crate::error::Result;
use crate::model::{Hunk, Json, MOST_HUNKS, Rationale, RepoPath};

/// How large a skeleton may be.
#[derive(Clone, Copy, Debug)]
pub struct SkeletonLimit {
    /// As indented JSON.
    pub bytes: usize,
    /// How many of those bytes to leave free in each entry, for the agent's words.
    pub words: usize,
}

pub struct Skeleton {
    /// An array of rationales.
    pub entries: Json,
    /// To fit the limit, files were merged into folders, lost their hunks or were left out.
    pub shortened: bool,
    pub files_left_out: usize,
}

/// The rationale for a file, or for a new folder.
struct BlankRationale {
    path: RepoPath,
    /// Empty for a claim on all of it.
    hunks: Vec<Run>,
    files: usize,
}

impl Assessment {
    /// An entry for each file that needs a rationale. Filled in as it stands, it is enough. Until it fits in
    /// `limit`, a new folder stands for its files, then files lose their hunks, then entries are left out.
    /// `folder` is the caller's, relative to the root.
    pub fn skeleton(&self, folder: &str, limit: SkeletonLimit) -> Result<Skeleton> {
        let open = self.files.iter().filter(|file| file.coverage.state.needs_rationale());
        let mut entries = Vec::from_iter(open.map(|file| BlankRationale {
            path: file.path.clone(),
            hunks: Some(open_hunks(file)).filter(|hunks| hunks.len() <= MOST_HUNKS).unwrap_or_default(),
            files: 1,
        }));
        let changed: HashSet<&RepoPath> =
            self.files.iter().flat_map(|file| file.old_path.iter().chain([&file.path])).collect();
        let spell = |entry: &BlankRationale| {
            let path = entry.path.to_string();
            // From the caller's folder, a path from the root could also mean a namesake below it.
            let below = || RepoPath::from(folder).join(entry.path.as_bytes());
            if !folder.is_empty() && (entry.files > 1 || changed.contains(&below())) {
                "../".repeat(folder.split('/').count()) + &path
            } else if path.trim().is_empty() {
                format!("./{path}")
            } else {
                path
            }
        };
        let size = |entry: &BlankRationale| indented_size(&spell(entry), &entry.hunks) + limit.words;

        let shortened = entries.iter().map(size).sum::<usize>() > limit.bytes;
        let mut files_left_out = 0;
        if shortened {
            let folders = new_folders(&self.comparison, &entries)?;
            files_left_out = shorten(&mut entries, folders, limit.bytes, &size);
        }
        let hunk = |run: &Run| Hunk { header: Some(run.header()), ..Hunk::default() };
        let blanks = entries.iter().map(|entry| Rationale {
            file_path: spell(entry),
            hunks: entry.hunks.iter().map(hunk).collect(),
            ..Rationale::default()
        });
        Ok(Skeleton { entries: Json::of(&Vec::from_iter(blanks))?, shortened, files_left_out })
    }
}

/// An upper bound on the bytes of an entry as indented JSON, however its path is escaped.
fn indented_size(path: &str, hunks: &[Run]) -> usize {
    const EMPTY_ENTRY: usize = 120;
    const EMPTY_HUNK: usize = 44;
    let escaped = |letter| if matches!(letter, ' '..='~') && !"\"\\".contains(letter) { 1 } else { 12 };
    let hunks = hunks.iter().map(|hunk| EMPTY_HUNK + hunk.header().len());
    EMPTY_ENTRY + path.chars().map(escaped).chain(hunks).sum::<usize>()
}

/// Each outermost new folder that holds several entries, with their indexes.
fn new_folders(comparison: &Comparison, entries: &[BlankRationale]) -> Result<Vec<(RepoPath, Vec<usize>)>> {
    let (objects, base) = (&comparison.objects, &comparison.old);
    let (mut existed, mut folders) = (HashMap::new(), BTreeMap::<RepoPath, Vec<usize>>::new());
    for (index, entry) in entries.iter().enumerate() {
        let path = entry.path.as_bytes();
        for folder in memchr::memchr_iter(b'/', path).map(|slash| &path[..slash]) {
            if !existed.contains_key(folder) {
                let name = RepoPath::from(folder);
                // Where a file had the folder's name, a rationale would mean that file.
                existed.insert(
                    folder,
                    objects.has_folder_in_places(base, &name)?
                        || objects.entry_in_places(base, &name)?.is_some(),
                );
            }
            if !existed[folder] {
                folders.entry(folder.into()).or_default().push(index);
                break;
            }
        }
    }
    Ok(folders.into_iter().filter(|(_, within)| within.len() > 1).collect())
}

/// Gives up as little as makes the entries fit in `bytes`. Returns how many files it left out.
fn shorten(
    entries: &mut Vec<BlankRationale>,
    mut folders: Vec<(RepoPath, Vec<usize>)>,
    bytes: usize,
    size: &dyn Fn(&BlankRationale) -> usize,
) -> usize {
    let mut total: usize = entries.iter().map(size).sum();
    folders.sort_by_key(|(_, within)| Reverse(within.len()));
    let mut replaced = HashSet::new();
    for (path, within) in folders {
        if total <= bytes {
            break;
        }
        total -= within.iter().map(|&index| size(&entries[index])).sum::<usize>();
        entries[within[0]] = BlankRationale { path, hunks: Vec::new(), files: within.len() };
        total += size(&entries[within[0]]);
        replaced.extend(within.into_iter().skip(1));
    }
    let mut indexes = 0..;
    entries.retain(|_| indexes.next().is_some_and(|index| !replaced.contains(&index)));

    let mut by_hunks = Vec::from_iter(entries.iter_mut());
    by_hunks.sort_by_key(|entry| Reverse(entry.hunks.len()));
    for entry in by_hunks {
        if total <= bytes {
            break;
        }
        total -= size(entry);
        entry.hunks.clear();
        total += size(entry);
    }

    let mut files_left_out = 0;
    while let Some(entry) = entries.pop_if(|_| total > bytes) {
        total -= size(&entry);
        files_left_out += entry.files;
    }
    files_left_out
}

/// The hunks that would close a file's gaps. Empty if only a claim on the whole file can.
fn open_hunks(file: &FileReview) -> Vec<Run> {
    let coverage = &file.coverage;
    if coverage.lineless.is_some_and(State::needs_rationale) {
        return Vec::new();
    }
    let mut open: Vec<Run> = Vec::new();
    for span in coverage.spans.iter().filter(|span| span.state.needs_rationale()) {
        match open.last_mut() {
            Some(last) if (last.old.end, last.new.end) == (span.lines.old.start, span.lines.new.start) => {
                (last.old.end, last.new.end) = (span.lines.old.end, span.lines.new.end);
            }
            _ => open.push(span.lines.clone()),
        }
    }
    // Context lines would reach into changes that have their rationales already.
    if open == file.runs { diff::hunks(&open, file.old.len()) } else { open }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folders_go_first_then_hunks_then_files() {
        let shortened = |bytes| {
            let entry = |(path, hunks): (&str, usize)| BlankRationale {
                path: path.into(),
                hunks: vec![Run { old: 0..1, new: 0..1 }; hunks],
                files: 1,
            };
            let mut entries = Vec::from([("a", 2), ("b", 5), ("new/x", 1), ("new/y", 1)].map(entry));
            let folders = vec![("new".into(), vec![2, 3])];
            let left_out = shorten(&mut entries, folders, bytes, &|entry| 10 + entry.hunks.len());
            let kept = entries.iter().map(|entry| format!("{}:{}", entry.path, entry.hunks.len()));
            (Vec::from_iter(kept).join(" "), left_out)
        };
        assert_eq!(shortened(49), ("a:2 b:5 new/x:1 new/y:1".into(), 0));
        assert_eq!(shortened(48), ("a:2 b:5 new:0".into(), 0));
        assert_eq!(shortened(36), ("a:2 b:0 new:0".into(), 0));
        assert_eq!(shortened(29), ("a:0 b:0".into(), 2));
    }

    #[test]
    fn an_entry_is_no_larger_than_its_estimate() {
        let (path, run) = ("\"\u{1}\u{1F600}", Run { old: 10..20, new: 10..30 });
        for count in [0, 1, 50] {
            let hunks = vec![Hunk { header: Some(run.header()), ..Hunk::default() }; count];
            let entry =
                Json::of(&[Rationale { file_path: path.into(), hunks, ..Rationale::default() }]).unwrap();
            assert!(format!("{entry:#}").len() <= indented_size(path, &vec![run.clone(); count]));
        }
    }
}
