//! An assessment as `ovr coverage --json` prints it.

use serde::{Serialize, Serializer};

use super::assessment::{Assessment, LaterChange};
use super::manifest::ManifestMismatch;
use super::resolve::OrphanReason;
use crate::coverage::{Placed, Span, State};
use crate::flags::{Flag, Flags};
use crate::git::FileStatus;
use crate::model::{NotCaptured, RepoPath};

#[derive(Serialize)]
struct Report<'a> {
    base: &'a Option<String>,
    head: &'a Option<String>,
    files: Vec<File<'a>>,
    rationales: Vec<Placement<'a>>,
    orphans: Vec<Orphan<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    reverted: Vec<Reverted<'a>>,
    flags: &'a [Flag],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    flags_by_patterns: &'a [RepoPath],
    since_delivery: &'a [LaterChange],
    not_captured: &'a [NotCaptured],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    manifest: &'a [ManifestMismatch],
    #[serde(serialize_with = "as_map")]
    lines: Vec<(State, usize)>,
    unknown: Option<&'a String>,
    notices: &'a [String],
}

#[derive(Serialize)]
struct File<'a> {
    path: &'a RepoPath,
    old_path: &'a Option<RepoPath>,
    status: FileStatus,
    state: State,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: &'a Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    converted: Option<String>,
    spans: Vec<NumberedSpan<'a>>,
}

#[derive(Serialize)]
struct NumberedSpan<'a> {
    old_start: usize,
    old_lines: usize,
    new_start: usize,
    new_lines: usize,
    state: State,
    rationales: Vec<&'a str>,
}

#[derive(Serialize)]
struct Placement<'a> {
    label: &'a str,
    file_path: &'a str,
    placed: Placed,
    #[serde(skip_serializing_if = "Option::is_none")]
    commit: Option<&'a str>,
}

#[derive(Serialize)]
struct Orphan<'a> {
    label: &'a str,
    file_path: &'a str,
    reason: OrphanReason,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    candidates: &'a [RepoPath],
}

#[derive(Serialize)]
struct Reverted<'a> {
    path: &'a RepoPath,
    rationales: Vec<&'a str>,
}

fn as_map<S: Serializer>(counts: &[(State, usize)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(counts.iter().copied())
}

impl Assessment {
    /// Added and removed lines by state. `listed` and `between-turns` are there only where they occur.
    pub fn line_counts(&self) -> Vec<(State, usize)> {
        use State::{
            BetweenTurns, Drifted, Explained, Formatting, Listed, OtherTicket, Unclaimed, Unexplained,
        };
        let spans = || self.files.iter().flat_map(|file| &file.coverage.spans);
        let any_listed = self.files.iter().any(|file| file.coverage.state == Listed);
        let any_between_turns = spans().any(|span| span.state == BetweenTurns);
        [Explained, Listed, OtherTicket, Formatting, BetweenTurns, Drifted, Unclaimed, Unexplained]
            .into_iter()
            .filter(|&state| (state != Listed || any_listed) && (state != BetweenTurns || any_between_turns))
            .map(|state| (state, spans().filter(|span| span.state == state).map(Span::len).sum()))
            .collect()
    }

    /// How each rationale found its lines.
    pub fn placements(&self) -> Vec<Placed> {
        let mut placed = vec![Placed::None; self.comparison.rationales.len()];
        for card in self.files.iter().flat_map(|file| &file.coverage.cards) {
            placed[card.rationale] = placed[card.rationale].max(card.placed);
        }
        placed
    }

    pub fn report<'a>(&'a self, flags: &'a Flags) -> impl Serialize {
        let said = |index: usize| &self.comparison.rationales[index].rationale;
        let number = |span: &Span| {
            let [old_start, old_lines, new_start, new_lines] = span.lines.numbers();
            let rationales = span.rationales.iter().map(|&index| said(index).label.as_str()).collect();
            NumberedSpan { old_start, old_lines, new_start, new_lines, state: span.state, rationales }
        };
        let files = self.files.iter().map(|file| File {
            path: &file.path,
            old_path: &file.old_path,
            status: file.status,
            state: file.coverage.state,
            label: &file.label,
            converted: file.conversion.as_ref().map(ToString::to_string),
            spans: file.coverage.spans.iter().map(number).collect(),
        });
        let rationales = self.placements().into_iter().enumerate().map(|(index, placed)| Placement {
            label: &said(index).label,
            file_path: &said(index).file_path,
            placed,
            commit: self.comparison.commit_index.commit_of(index),
        });
        let orphans = self.comparison.orphans.iter().map(|orphan| Orphan {
            label: &said(orphan.rationale).label,
            file_path: &said(orphan.rationale).file_path,
            reason: orphan.reason,
            candidates: &orphan.candidates,
        });
        let reverted = self.comparison.reverted.iter().map(|file| Reverted {
            path: &file.path,
            rationales: file.rationales.iter().map(|&index| said(index).label.as_str()).collect(),
        });
        Report {
            base: &self.comparison.base,
            head: &self.comparison.head,
            files: files.collect(),
            rationales: rationales.collect(),
            orphans: orphans.collect(),
            reverted: reverted.collect(),
            flags: &flags.list,
            flags_by_patterns: &flags.by_patterns,
            since_delivery: &self.since_delivery,
            not_captured: &self.comparison.not_captured,
            manifest: &self.manifest,
            lines: self.line_counts(),
            unknown: self.unknown(),
            notices: &self.comparison.notices,
        }
    }
}
