//! What nobody explained, as one list.

use std::sync::Arc;

use super::assessment::Assessment;
use super::category::FileCategory;
use super::file::FileReview;
use crate::coverage::{Span, State};
use crate::diff::content_key;
use crate::model::{AcceptedGap, Tally, Uncaptured, words};

words!(
    /// In the order in which a reviewer should look at them.
    GapKind, "gap" {
        Unknown = "unknown",
        Unexplained = "unexplained",
        Drifted = "drifted",
        Unclaimed = "unclaimed",
        BetweenTurns = "between-turns",
        SinceDelivery = "since-delivery",
        NotCaptured = "not-captured",
        Orphan = "orphan",
        Manifest = "manifest",
    }
);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gap {
    pub kind: GapKind,
    /// Untrusted text; empty where coverage as a whole is unknown.
    pub path: String,
    /// Counts from 1, on the new side.
    pub line: Option<usize>,
    /// An index into the assessment's files.
    pub file: Option<usize>,
    /// An index into that file's spans: where the gap starts. `None` for a part without lines.
    pub span: Option<usize>,
    /// An orphan's index in the assessment's rationales.
    pub rationale: Option<usize>,
    /// What is wrong, as a phrase. It may hold untrusted text.
    pub detail: String,
    /// What an acceptance is stored under. It survives a line shift, but not a change of content.
    pub key: String,
}

impl Gap {
    fn new(kind: GapKind, path: String, detail: &str, content: &str) -> Self {
        let key = content_key(&[kind.word().as_bytes(), path.as_bytes(), content.as_bytes()]);
        Self { kind, path, line: None, file: None, span: None, rationale: None, detail: detail.into(), key }
    }

    /// `path:line`, or the path alone.
    pub fn place(&self) -> String {
        self.line.map_or_else(|| self.path.clone(), |line| format!("{}:{line}", self.path))
    }

    /// One safe line for plain output.
    pub fn describe(&self) -> String {
        let place = if self.path.is_empty() { String::new() } else { format!("{}: ", self.place()) };
        crate::text::safe(format!("{:<14}  {place}{}", self.kind, self.detail))
    }

    pub fn accepted(&self) -> AcceptedGap {
        AcceptedGap { kind: self.kind.word().into(), path: self.path.clone(), line: self.line }
    }
}

impl Assessment {
    /// Source before tests, docs and generated files; within each, the worst kind first.
    pub fn gaps(&self) -> Vec<Gap> {
        let comparison = &self.comparison;
        let whole =
            if comparison.joined.is_empty() { self.unknown() } else { self.since_delivery_unknown.as_ref() };
        let places = comparison.unknown_places().map(|(name, reason)| (name.to_string(), reason));
        let unknown = whole.map(|reason| (String::new(), reason)).into_iter().chain(places);
        let mut gaps =
            Vec::from_iter(unknown.map(|(path, reason)| Gap::new(GapKind::Unknown, path, reason, reason)));
        let files = self.files.iter().map(Arc::as_ref).enumerate().filter(|(_, file)| !file.has_vanished());
        gaps.extend(files.flat_map(|(index, file)| file.gaps(index)));
        gaps.extend(self.since_delivery.iter().map(|later| {
            Gap::new(GapKind::SinceDelivery, later.path.to_string(), "changed since the delivery", &later.key)
        }));
        gaps.extend(comparison.not_captured.iter().map(|missed| {
            let detail = match missed.reason {
                Uncaptured::Unmerged => "has an unresolved merge conflict",
                Uncaptured::NestedRepository => "is a nested repository with uncommitted work",
                Uncaptured::Unreadable => "cannot be read",
                Uncaptured::TooLarge => "is too large to capture",
                Uncaptured::Ignored => "is hidden by a new ignore rule",
                Uncaptured::Deleted => "was deleted, and no checkpoint holds it",
                Uncaptured::Filtered => "is read through a git filter that changed during the work",
                Uncaptured::PutBack => "is changed in a commit or the index, and put back on disk",
            };
            let content =
                format!("{} {:?}{}", missed.reason, comparison.head, comparison.stamp(&missed.path));
            Gap::new(GapKind::NotCaptured, missed.path.to_string(), detail, &content)
        }));
        gaps.extend(comparison.orphans.iter().map(|orphan| {
            let said = &comparison.rationales[orphan.rationale].rationale;
            let detail = format!("\"{}\" {}", said.label, orphan.problem());
            let content = format!("{detail} {}", said.why);
            let gap = Gap::new(GapKind::Orphan, said.file_path.clone(), &detail, &content);
            Gap { rationale: Some(orphan.rationale), ..gap }
        }));
        for wrong in &self.manifest {
            gaps.push(Gap::new(GapKind::Manifest, wrong.path.clone(), &wrong.problem, &wrong.problem));
        }
        let by_name = |gap: &Gap| FileCategory::of(&gap.path.as_str().into());
        let category = |gap: &Gap| gap.file.map_or_else(|| by_name(gap), |file| self.files[file].category);
        gaps.sort_by_cached_key(|gap| (category(gap), gap.kind));
        gaps
    }

    pub fn tally(&self) -> Tally {
        Tally {
            files: self.files.iter().filter(|file| !file.has_vanished()).count(),
            added: self.files.iter().map(|file| file.added()).sum(),
            removed: self.files.iter().map(|file| file.removed()).sum(),
            gaps: self.gaps().len(),
        }
    }
}

impl FileReview {
    /// Its gaps, if it is file `index` of a review: one for all that is unexplained, and one for each other place.
    pub fn gaps(&self, index: usize) -> Vec<Gap> {
        let gap = |kind: GapKind, detail: &str, span: Option<usize>, content: &str| Gap {
            file: Some(index),
            span,
            ..Gap::new(kind, self.path.to_string(), detail, content)
        };
        let spans = &self.coverage.spans;
        if !self.coverage.state.is_gap() {
            return Vec::new();
        }
        let mut gaps = Vec::new();
        if self.coverage.state == State::Unexplained {
            let first = spans.iter().position(|span| span.state == State::Unexplained);
            let label = self.label.as_ref().map(|label| format!(" ({label})")).unwrap_or_default();
            // Only commits' messages explain a part of a file that is unexplained.
            let is_part = spans.iter().any(|span| span.state == State::Explained);
            let problem = if is_part {
                "no commit's message explains all of its changes"
            } else {
                "no rationale names this file"
            };
            let line =
                first.filter(|_| is_part).map(|span| (spans[span].lines.new.start + 1).min(self.new.len()));
            let gap =
                gap(GapKind::Unexplained, &format!("{problem}{label}"), first, &self.read_keys().concat());
            gaps.push(Gap { line: line.filter(|&line| line > 0), ..gap });
        }
        let has_own_gap = |state: &State| state.is_gap() && *state != State::Unexplained;
        let words = |state: State| match state {
            State::Drifted => (GapKind::Drifted, "changed after its rationale"),
            State::BetweenTurns => (GapKind::BetweenTurns, "changed between the agent's turns"),
            _ => (GapKind::Unclaimed, "no rationale points here"),
        };
        let open = self.coverage.lineless.filter(has_own_gap);
        if let Some((state, part)) = open.zip(self.lineless.as_ref()) {
            let (kind, detail) = words(state);
            gaps.push(gap(kind, &format!("{}: {detail}", part.phrases.join(", ")), None, &part.key));
        }
        if !spans.iter().any(|span| has_own_gap(&span.state)) {
            return gaps;
        }
        let keys = self.keys(spans.iter().map(|span| &span.lines));
        let together = |a: &Span, b: &Span| {
            a.state == b.state && a.lines.old.end == b.lines.old.start && a.lines.new.end == b.lines.new.start
        };
        let mut first = 0;
        for group in spans.chunk_by(together) {
            let span = &group[0];
            if has_own_gap(&span.state) {
                let (kind, detail) = words(span.state);
                let mut content = keys[first..first + group.len()].concat();
                let detail = if group.iter().all(Span::is_empty) {
                    content.push_str(&self.run_keys().concat());
                    match span.state {
                        State::BetweenTurns => "an earlier edit was undone between the agent's turns",
                        _ => "explained lines were taken out after their rationale",
                    }
                } else {
                    detail
                };
                let line = (span.lines.new.start + 1).min(self.new.len());
                gaps.push(Gap {
                    line: (line > 0).then_some(line),
                    ..gap(kind, detail, Some(first), &content)
                });
            }
            first += group.len();
        }
        gaps
    }
}
