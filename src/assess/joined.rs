//! One comparison made of several, for work in several checkouts. Each place keeps its own objects and
//! rationales, so nothing in one can explain a change in another.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::comparison::{ChangedFile, Comparison, JoinedPlace};
use super::resolve::Orphan;
use super::reverted::Reverted;
use super::round::{RationaleChange, RoundRationale};
use crate::model::{NotCaptured, RepoPath};

impl Comparison {
    /// The caller sets `base` and `head`.
    pub fn join(places: Vec<(RepoPath, Arc<Self>)>) -> Self {
        let (mut all, mut rationales) = (Self::default(), Vec::new());
        for (name, one) in places {
            let named = |path: &RepoPath| name.join(path.as_bytes());
            let (first_file, first_rationale) = (all.outline.len(), rationales.len());
            all.outline.extend(one.outline.iter().map(|file| ChangedFile {
                path: named(&file.path),
                old_path: file.old_path.as_ref().map(named),
                ..file.clone()
            }));
            rationales.extend(one.rationales.iter().cloned().map(|mut each| {
                if !each.rationale.file_path.starts_with('/') {
                    each.rationale.file_path.insert_str(0, &format!("{name}/"));
                }
                each
            }));
            all.orphans.extend(one.orphans.iter().map(|orphan| Orphan {
                rationale: first_rationale + orphan.rationale,
                reason: orphan.reason,
                candidates: orphan.candidates.iter().map(named).collect(),
            }));
            all.reverted.extend(one.reverted.iter().map(|file| Reverted {
                path: named(&file.path),
                rationales: file.rationales.iter().map(|index| first_rationale + index).collect(),
            }));
            all.round_rationales.extend(one.round_rationales.iter().map(|each| RoundRationale {
                rationale: first_rationale + each.rationale,
                change: match each.change {
                    RationaleChange::Reworded(earlier) => {
                        RationaleChange::Reworded(first_rationale + earlier)
                    }
                    other => other,
                },
            }));
            all.not_captured.extend(
                one.not_captured
                    .iter()
                    .map(|each| NotCaptured { path: named(&each.path), reason: each.reason }),
            );
            all.stamps.extend(one.stamps.iter().map(|(path, stamp)| (named(path), stamp.clone())));
            all.places.extend(one.places.iter().map(named));
            let (files, rationales) = (first_file..all.outline.len(), first_rationale..rationales.len());
            all.joined.push(JoinedPlace { name, comparison: one, files, rationales });
        }
        all.notices = notices_of(&all.joined);
        let unknown = Vec::from_iter(all.unknown_places().map(|(name, reason)| format!("{name}: {reason}")));
        all.unknown = (!unknown.is_empty()).then(|| unknown.join(" "));
        Self { rationales: rationales.into(), ..all }
    }

    /// The joined places whose coverage cannot be told, each with the reason.
    pub fn unknown_places(&self) -> impl Iterator<Item = (&RepoPath, &String)> {
        self.joined.iter().filter_map(|place| Some((&place.name, place.comparison.unknown.as_ref()?)))
    }

    /// The checkpoint commit of each joined place that has one.
    pub fn place_commits(&self) -> BTreeMap<RepoPath, String> {
        let commit = |place: &JoinedPlace| Some((place.name.clone(), place.comparison.head.clone()?));
        self.joined.iter().filter_map(commit).collect()
    }

    /// The indexes of the rationales that have no diff to stand beside.
    pub fn rationales_without_diff(&self) -> impl Iterator<Item = usize> {
        let unread = self.joined.iter().filter(|place| place.comparison.no_diff.is_some());
        let own = (0..self.rationales.len()).filter(|_| self.no_diff.is_some());
        own.chain(unread.flat_map(|place| place.rationales.clone()))
    }

    /// The roots of its working trees.
    pub fn folders(&self) -> Vec<PathBuf> {
        let joined = self.joined.iter().flat_map(|place| &place.comparison.folder);
        let mut folders = Vec::from_iter(self.folder.iter().chain(joined).cloned());
        folders.sort();
        folders.dedup();
        folders
    }

    pub fn file_on_disk(&self, path: &RepoPath) -> Option<PathBuf> {
        let (comparison, path) = self.holder_of_path(path);
        Some(comparison.folder.as_ref()?.join(path))
    }

    pub(super) fn place_of_file(&self, index: usize) -> Option<&JoinedPlace> {
        self.joined.iter().find(|place| place.files.contains(&index))
    }

    /// The comparison that holds file `index` of the outline, and the file's index there.
    pub(super) fn holder_of_file(&self, index: usize) -> (&Self, usize) {
        self.place_of_file(index)
            .map_or((self, index), |place| (&place.comparison, index - place.files.start))
    }

    /// The comparison that `path` lies in, and the path there. One without a place's name, as in a comment
    /// from the time when there was only one place, lies in the first.
    pub fn holder_of_path<'a>(&self, path: &'a RepoPath) -> (&Self, &'a Path) {
        let within = |place: &JoinedPlace| path.as_path().strip_prefix(place.name.as_path()).ok();
        let named = self.joined.iter().find_map(|place| Some((&*place.comparison, within(place)?)));
        named.unwrap_or((self.joined.first().map_or(self, |first| &first.comparison), path.as_path()))
    }
}

/// Each notice once, after the names of the places that have it.
fn notices_of(places: &[JoinedPlace]) -> Vec<String> {
    let mut seen = HashSet::new();
    let distinct =
        places.iter().flat_map(|place| &place.comparison.notices).filter(|notice| seen.insert(*notice));
    let named = |notice: &String| {
        let with_it = places.iter().filter(|place| place.comparison.notices.contains(notice));
        format!("{}: {notice}", Vec::from_iter(with_it.map(|place| place.name.to_string())).join(", "))
    };
    distinct.map(named).collect()
}
