//! Changes named as `path:lines`, with lines of the file as it is now. An agent is told what is unexplained
//! in this form, and says in this form what a rationale covers.

use std::collections::HashMap;
use std::ops::Range;

use super::assessment::Assessment;
use super::comparison::Comparison;
use super::file::FileReview;
use super::input::WorktreeRoot;
use super::resolve::{Orphan, PathResolver, ResolvedPath};
use crate::coverage::{Span, State};
use crate::error::Result;
use crate::model::{Hunk, Rationale, RecordedRationale, RepoPath};
use crate::text;

/// What one location claims.
#[derive(Debug)]
pub struct LocationClaim {
    pub path: RepoPath,
    /// Empty for a whole file or a new folder.
    pub hunks: Vec<Hunk>,
}

impl FileReview {
    /// Where it has gaps that a rationale can close, as `path:3,10-12`, or as the path alone if that takes a
    /// claim on the whole file.
    pub fn open_location(&self) -> Option<String> {
        let path = text::safe(self.path.as_bytes());
        let is_open = |span: &&Span| span.state.needs_rationale();
        if self.coverage.lineless.is_some_and(State::needs_rationale) {
            return Some(path);
        }
        self.coverage.spans.iter().find(is_open)?;
        if self.new.len() == 0 {
            return Some(path);
        }
        let mut ranges: Vec<Range<usize>> = Vec::new();
        for Range { start, end } in
            self.coverage.spans.iter().filter(is_open).map(|span| span.lines.new.clone())
        {
            // A deletion is named by the line after it, or at the end of the file by the line before.
            let start = start.min(self.new.len() - 1);
            match ranges.last_mut() {
                Some(last) if start <= last.end => last.end = last.end.max(end).max(start + 1),
                _ => ranges.push(start..end.max(start + 1)),
            }
        }
        let numbers = |range: Range<usize>| match range.len() {
            1 => range.end.to_string(),
            _ => format!("{}-{}", range.start + 1, range.end),
        };
        Some(format!("{path}:{}", Vec::from_iter(ranges.into_iter().map(numbers)).join(",")))
    }

    /// Hunks for the changes in `lines`, and for the deletions that border on them. Empty if there are none.
    fn hunks_at(&self, lines: &Range<usize>) -> Vec<Hunk> {
        let spans = || self.coverage.spans.iter().map(|span| &span.lines);
        let deletions =
            spans().filter(|span| span.new.is_empty() && (lines.start..=lines.end).contains(&span.new.start));
        let mut hunks =
            Vec::from_iter(deletions.map(|span| Hunk { header: Some(span.header()), ..Hunk::default() }));
        if spans().any(|span| span.new.start.max(lines.start) < span.new.end.min(lines.end)) {
            let (first, count) = (lines.start + 1, lines.end.min(self.new.len()) - lines.start);
            hunks.push(Hunk {
                new_start: first.try_into().ok(),
                new_lines: count.try_into().ok(),
                ..Hunk::default()
            });
        }
        hunks
    }
}

impl Assessment {
    /// What each location claims, or what is wrong with it. A path counts from the root, else from `folder`, else from a place.
    pub fn claims_at(
        &self,
        locations: &[String],
        folder: &str,
    ) -> Result<Vec<Result<LocationClaim, String>>> {
        let Comparison { objects, old, new, changes, .. } = &*self.comparison;
        let root = WorktreeRoot { folder: self.comparison.folder.clone(), ..WorktreeRoot::default() };
        let resolver = PathResolver::new(objects, [old, new], changes, &root);
        let resolve = |path: &str, folder: &str| {
            let rationale = Rationale { file_path: path.into(), ..Rationale::default() };
            resolver
                .resolve(&RecordedRationale { rationale, folder: folder.into(), ..Default::default() }, &[])
        };
        let places = Vec::from_iter(self.comparison.places.iter().map(RepoPath::to_string));
        let find = |path: &str| {
            for folder in ["", folder].into_iter().chain(places.iter().map(String::as_str)) {
                if let found @ (ResolvedPath::File(_) | ResolvedPath::Folder(..)) = resolve(path, folder)? {
                    return Ok(found);
                }
            }
            resolve(path, "")
        };
        let files = HashMap::<_, _>::from_iter(self.files.iter().map(|file| (&file.path, file)));
        let claim = |location: &String| {
            // A file's own name may end like a line number.
            let (path, numbers) = match files.contains_key(&RepoPath::from(&**location)) {
                true => (&**location, ""),
                false => split(location),
            };
            let claimed = match find(path)? {
                ResolvedPath::Orphan(reason, candidates) => {
                    Err(Orphan { rationale: 0, reason, candidates }.problem())
                }
                ResolvedPath::Folder(path, _) => Ok(LocationClaim { path, hunks: Vec::new() }),
                ResolvedPath::File(path) => match files.get(&path) {
                    Some(file) => hunks_of(file, numbers).map(|hunks| LocationClaim { path, hunks }),
                    None => Err("names a file that is gone".into()),
                },
            };
            Ok(claimed.map_err(|problem| format!("`{}` {problem}", text::safe(location))))
        };
        locations.iter().map(claim).collect()
    }
}

/// The path, and the line numbers after its last colon.
fn split(location: &str) -> (&str, &str) {
    let is_numbers =
        |text: &str| text.chars().all(|letter| letter.is_ascii_digit() || "-–, L".contains(letter));
    location.rsplit_once(':').filter(|(_, numbers)| is_numbers(numbers)).unwrap_or((location, ""))
}

fn hunks_of(file: &FileReview, numbers: &str) -> Result<Vec<Hunk>, String> {
    let mut hunks = Vec::new();
    // A deleted file has no lines to tell apart.
    for range in numbers.split(',').filter(|range| !range.trim().is_empty() && file.new.len() > 0) {
        let (first, last) = range.split_once(['-', '–']).unwrap_or((range, range));
        let number = |text: &str| text.trim().trim_start_matches('L').parse::<usize>().ok();
        let lines = number(first).zip(number(last)).filter(|(first, last)| (1..=*last).contains(first));
        let (first, last) = lines.ok_or("has no range of lines such as 40-52, counted from 1")?;
        match file.hunks_at(&(first - 1..last)) {
            found if found.is_empty() => return Err(format!("has no changed line at {}", range.trim())),
            found => hunks.extend(found),
        }
    }
    Ok(hunks)
}
