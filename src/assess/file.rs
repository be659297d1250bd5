//! One file's diff and coverage.

use foldhash::{HashMap, HashMapExt};

use super::category::FileCategory;
use super::comparison::{ChangedFile, Comparison, JoinedPlace};
use super::notebook::Notebook;
use crate::coverage::{self, FileCoverage, State};
use crate::diff::{self, Excerpt, Lines, Run, content_key};
use crate::error::{Context, Result};
use crate::git::{Change, Conversion, FileContent, FileStatus, Mode, unless_missing};
use crate::model::RepoPath;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileReview {
    pub path: RepoPath,
    pub old_path: Option<RepoPath>,
    pub status: FileStatus,
    pub category: FileCategory,
    /// As in the outline.
    pub label: Option<String>,
    /// Its lines are not its stored bytes.
    pub conversion: Option<Conversion>,
    /// The old side and the new, if it is a notebook.
    pub notebook: Option<Box<[Notebook; 2]>>,
    pub runs: Vec<Run>,
    /// The lines of `diff::hunks` with their headings, and those around spans without lines.
    /// `Comparison::texts` has the rest.
    pub old: Excerpt,
    pub new: Excerpt,
    /// What changed that has no lines. `coverage.lineless` is its state.
    pub lineless: Option<LinelessChange>,
    pub coverage: FileCoverage,
}

/// A change that has no lines: a rename, a mode, an encoding, binary content or a link.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LinelessChange {
    /// A phrase for each part, such as `mode 100644 → 100755`. It holds untrusted text.
    pub phrases: Vec<String>,
    /// For a read mark: made of its names, blob ids and modes.
    pub key: String,
    /// It is a file with new content, which could not be compared as text.
    pub is_binary: bool,
}

impl FileReview {
    pub fn added(&self) -> usize {
        self.runs.iter().map(|run| run.new.len()).sum()
    }

    pub fn removed(&self) -> usize {
        self.runs.iter().map(|run| run.old.len()).sum()
    }

    /// It was listed as new and was gone when it was read, so it has no change and no gap.
    pub fn has_vanished(&self) -> bool {
        self.status == FileStatus::Added && self.runs.is_empty() && self.lineless.is_none()
    }

    /// A key for each run, for its read mark. It survives a line shift, but not a change of content.
    pub fn run_keys(&self) -> Vec<String> {
        self.keys(self.runs.iter())
    }

    /// The keys of its runs, then of its change without lines. The file counts as read once all are marked.
    pub fn read_keys(&self) -> Vec<String> {
        self.run_keys().into_iter().chain(self.lineless.iter().map(|part| part.key.clone())).collect()
    }

    pub(super) fn keys<'a>(&self, runs: impl Iterator<Item = &'a Run>) -> Vec<String> {
        let mut seen = HashMap::new();
        runs.map(|run| {
            let (old, new) = (self.old.slice(run.old.clone()), self.new.slice(run.new.clone()));
            // The same edit twice in a file is two things to read.
            let (key, twins) =
                seen.entry((old, new)).or_insert_with(|| (content_key(&[self.path.as_bytes(), old, new]), 0));
            *twins += 1;
            format!("{key}.{twins}")
        })
        .collect()
    }
}

impl JoinedPlace {
    /// `index` is in the joined outline.
    fn review(&self, index: usize) -> Result<FileReview> {
        let mut file = self.comparison.review(index - self.files.start)?;
        file.path = self.name.join(file.path.as_bytes());
        file.old_path = file.old_path.map(|path| self.name.join(path.as_bytes()));
        if let Some(part) = &mut file.lineless {
            part.key = content_key(&[self.name.as_bytes(), part.key.as_bytes()]);
        }
        let of_spans = file.coverage.spans.iter_mut().flat_map(|span| span.rationales.iter_mut());
        for rationale in of_spans.chain(file.coverage.cards.iter_mut().map(|card| &mut card.rationale)) {
            *rationale += self.rationales.start;
        }
        Ok(file)
    }
}

impl Comparison {
    /// Diffs file `index` of the outline and runs coverage on it.
    pub fn review(&self, index: usize) -> Result<FileReview> {
        if let Some(place) = self.place_of_file(index) {
            return place.review(index).context(|| format!("in {}", place.name));
        }
        let change = &self.changes[index];
        self.review_change(change, &self.outline[index]).context(|| format!("cannot compare {}", change.path))
    }

    fn review_change(&self, change: &Change, outline: &ChangedFile) -> Result<FileReview> {
        let [old, new] = self.objects.converted_sides(change)?;
        if change.old.is_some() && change.new.is_some() && new.mode.is_none() {
            // It has vanished since it was listed, which leaves the deletion of its old side.
            let path = change.old_path.as_ref().unwrap_or(&change.path).clone();
            let deletion = Change { path, old_path: None, old: change.old.clone(), new: None };
            return self.review_change(&deletion, outline);
        }
        let (old_lines, new_lines) = (Lines::new(old.text()), Lines::new(new.text()));
        let runs = diff::runs_of_lines(&old_lines, &new_lines)?;
        let opaque = old.bytes != new.bytes && (runs.is_empty() || !(old.is_text() && new.is_text()))
            || old.is_stored_unlike(&new)
            || old.mode.map(Mode::is_file) != new.mode.map(Mode::is_file) && runs.is_empty()
            || old.mode.zip(new.mode).is_some_and(|(old, new)| old.is_file() != new.is_file());
        let unseen = self.index.unseen_parts(&self.objects, change, &new)?;
        let subject = coverage::FileDiff {
            path: &change.path,
            old: &old_lines,
            new: &new_lines,
            runs: &runs,
            on_both_sides: old.mode.is_some() && new.mode.is_some(),
            lineless: coverage::LinelessChanges {
                name: change.old_path.is_some(),
                mode: unseen.mode || old.mode.zip(new.mode).is_some_and(|(old, new)| old != new),
                content: unseen.content || opaque,
            },
        };
        let lineless = self.describe(change, &subject, [&old, &new])?;
        let by_rationales = || {
            self.index.cover(
                &self.objects,
                &self.rationales,
                change,
                &subject,
                [&old, &new],
                &self.between_turns,
            )
        };
        // A partial clone may lack the file's versions between the two sides. Then no commit explains it.
        let by_commits =
            unless_missing(self.commit_index.explain(&self.objects, &self.rationales, change, &subject))?;
        let mut coverage =
            by_commits.flatten().map_or_else(by_rationales, |found| found.cover(&runs, by_rationales))?;
        let conversion = new.conversion().or(old.conversion()).filter(|_| !runs.is_empty()).cloned();
        // What a textconv leaves out may be more than layout.
        if matches!(conversion, Some(Conversion::Textconv(_))) && coverage.state == State::Formatting {
            coverage.restate(State::Formatting, State::Unexplained);
        }
        if change.names().any(|path| self.listed.contains(path)) {
            coverage.restate(State::Unexplained, State::Listed);
        }
        if change.names().all(|path| self.reverted.binary_search_by_key(&path, |file| &file.path).is_ok()) {
            State::ALL.iter().for_each(|&state| coverage.restate(state, State::Reverted));
            coverage.explained_texts.clear();
        }
        let mut places = runs.clone();
        places.extend(coverage.spans.iter().filter(|span| span.is_empty()).map(|span| span.lines.clone()));
        places.sort_by_key(|run| (run.old.start, run.new.start));
        let hunks = diff::hunks(&places, old_lines.len());
        Ok(FileReview {
            path: change.path.clone(),
            old_path: change.old_path.clone(),
            status: change.status(),
            category: if self.generated.includes(&self.objects, &self.old, change, [&old, &new])? {
                FileCategory::Generated
            } else {
                FileCategory::of_written(&change.path)
            },
            label: outline.label.clone(),
            old: Excerpt::of(&old_lines, diff::with_headings(&old_lines, &hunks)),
            new: Excerpt::of(&new_lines, hunks.iter().map(|hunk| hunk.new.clone())),
            conversion,
            notebook: Notebook::sides(&change.path, [&old_lines, &new_lines]),
            runs,
            lineless,
            coverage,
        })
    }

    fn describe(
        &self,
        change: &Change,
        subject: &coverage::FileDiff<'_>,
        [old, new]: [&FileContent; 2],
    ) -> Result<Option<LinelessChange>> {
        let mut phrases = Vec::new();
        phrases.extend(change.old_path.iter().map(|from| format!("renamed from {from}")));
        let modes = old.mode.zip(new.mode).filter(|(old, new)| old != new && old.is_file() && new.is_file());
        phrases.extend(modes.map(|(old, new)| format!("mode {} → {}", old.octal(), new.octal())));
        let new_mode = new.mode.filter(|_| subject.lineless.mode && old.mode.is_none());
        phrases.extend(new_mode.map(|mode| format!("mode {}", mode.octal())));
        let mut content = String::new();
        if subject.lineless.content {
            phrases.push(match (old.mode, new.mode) {
                (None, _) => format!("added {}", new.summary()),
                (_, None) => format!("deleted {}", old.summary()),
                _ => format!("{} → {}", old.summary(), new.summary()),
            });
            content = format!("{} {}", self.objects.blob_id(&old.bytes)?, self.objects.blob_id(&new.bytes)?);
        }
        let key =
            || content_key(&[change.path.as_bytes(), phrases.join("\n").as_bytes(), content.as_bytes()]);
        let is_binary = old.bytes != new.bytes && new.mode.is_some_and(Mode::is_file) && !new.is_text();
        Ok((!phrases.is_empty()).then(key).map(|key| LinelessChange { phrases, key, is_binary }))
    }
}
