//! Puts a comparison's files in reading order: by reason, and source first.

use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};

use super::category::has_binary_name;
use super::comparison::Comparison;
use super::reading_order::{FileGroup, ReadingOrder};
use crate::model::reasons_of;

impl Comparison {
    /// Sorts the outline and fills in `order`. Joined places stay apart.
    pub fn sort_for_reading(&mut self) {
        let reason_of = reasons_of(&self.rationales);
        let mut groups = if self.joined.is_empty() { self.sort_files(&reason_of, 0) } else { Vec::new() };
        for place in &mut self.joined {
            let one = Arc::make_mut(&mut place.comparison);
            let before = one.outline.iter().map(|file| file.path.clone());
            let joined: HashMap<_, _> = before.zip(self.outline[place.files.clone()].to_vec()).collect();
            groups.extend(one.sort_files(&reason_of[place.rationales.clone()], place.files.start));
            let sorted = one.outline.iter().map(|file| joined[&file.path].clone());
            self.outline.splice(place.files.clone(), sorted);
        }
        let last_first = groups.iter().enumerate().rev();
        let group_of = last_first.filter_map(|(index, group)| Some((group.reason?, index))).collect();
        let has_headings = groups.iter().any(|group| group.reason.is_some() && group.files.len() > 1);
        self.order = ReadingOrder { groups, has_headings, reason_of, group_of };
    }

    /// The groups count their files from `start`.
    fn sort_files(&mut self, reason_of: &[usize], start: usize) -> Vec<FileGroup> {
        let mut files =
            Vec::from_iter(self.outline.drain(..).zip(self.changes.drain(..)).map(|(file, change)| {
                let mut about = self.index.newest_about(&file.path);
                about.extend(self.commit_index.newest_about(&file.path));
                (Vec::from_iter(about.into_iter().map(|rationale| reason_of[rationale])), file, change)
            }));
        files.sort_by_cached_key(|(reasons, file, _)| {
            (reasons.is_empty(), has_binary_name(&file.path), file.category)
        });
        let mut ranks = HashMap::with_capacity(files.len());
        for (reasons, ..) in &files {
            let next = ranks.len();
            ranks.entry(reasons.first().copied()).or_insert(next);
        }
        files.sort_by_key(|(reasons, ..)| ranks[&reasons.first().copied()]);

        let mut groups: HashMap<Option<usize>, FileGroup> = HashMap::with_capacity(ranks.len());
        for (index, (reasons, file, change)) in (start..).zip(files) {
            let own = reasons.first().copied();
            for reason in reasons.into_iter().map(Some).chain([own]) {
                let new = || FileGroup { reason, files: index + 1..index + 1, elsewhere: Vec::new() };
                let group = groups.entry(reason).or_insert_with(new);
                if reason == own {
                    group.files = if group.files.is_empty() { index } else { group.files.start }..index + 1;
                } else if group.elsewhere.last() != Some(&index) {
                    group.elsewhere.push(index);
                }
            }
            self.outline.push(file);
            self.changes.push(change);
        }
        let mut groups = Vec::from_iter(groups.into_values());
        groups.sort_by_key(|group| (group.files.end, group.files.is_empty(), group.reason));
        // One with no files of its own goes after the group that holds its first file, not before it.
        let ends = Vec::from_iter(groups.iter().filter(|it| !it.files.is_empty()).map(|it| it.files.end));
        for group in groups.iter_mut().filter(|group| group.files.is_empty()) {
            let end = ends[ends.partition_point(|&end| end < group.files.end)];
            group.files = end..end;
        }
        groups.sort_by_key(|group| (group.files.end, group.files.is_empty()));
        groups
    }
}
