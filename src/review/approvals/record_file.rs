//! What an approval covers of one file.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::assess::FileReview;
use crate::coverage::State;
use crate::diff::Run;
use crate::error::Result;
use crate::git::FileContent;
use crate::patch::{FileVersion, LineHash, Patch, hash};
use crate::store::{ApprovedFile, ApprovedSpan};

/// By how many of its longest changed lines a file can be found under another name.
const LINE_KEYS: usize = 8;

/// A file's change without what another ticket did in it, and some of its changed lines.
pub(super) fn approved(
    review: &FileReview,
    contents: &[FileContent; 2],
) -> Result<Option<(ApprovedFile, Vec<LineHash>)>> {
    let ([old, new], coverage) = (contents.each_ref().map(FileVersion::of), &review.coverage);
    let is_others = coverage.lineless == Some(State::OtherTicket);
    let (patch, spans) = if review.conversion.is_none() && !review.runs.is_empty() {
        own_lines(review, old, new)
    } else if is_others || coverage.spans.iter().any(|span| span.state == State::OtherTicket) {
        // The review has no lines, or not the stored ones, so the change cannot be taken apart.
        return Ok(None);
    } else {
        let rationales = coverage.cards.iter().rev().map(|card| card.rationale).collect();
        let span = ApprovedSpan { lines: 0..new.lines.len(), state: coverage.state, rationales };
        (Patch::between(old, new)?, vec![span])
    };
    if patch.runs.is_empty() && coverage.state == State::OtherTicket {
        return Ok(None);
    }
    let (path, old_path) = (review.path.clone(), review.old_path.clone().filter(|_| !is_others));
    let keys = longest_lines(contents, &patch);
    Ok(Some((ApprovedFile { path, old_path, spans, patch, ..ApprovedFile::default() }, keys)))
}

fn own_lines(review: &FileReview, old: FileVersion, mut new: FileVersion) -> (Patch, Vec<ApprovedSpan>) {
    let (mut runs, mut spans, mut added, mut removed) = (Vec::<Run>::new(), Vec::new(), Vec::new(), 0);
    for span in review.coverage.spans.iter().filter(|it| it.state != State::OtherTicket && !it.is_empty()) {
        let Run { old: from, new: to } = &span.lines;
        let start = from.start + added.len() - removed;
        let lines = start..start + to.len();
        added.extend(&new.lines[to.clone()]);
        removed += from.len();
        match runs.last_mut().filter(|last| last.old.end == from.start) {
            Some(last) => (last.old.end, last.new.end) = (from.end, lines.end),
            None => runs.push(Run { old: from.clone(), new: lines.clone() }),
        }
        if !lines.is_empty() {
            spans.push(ApprovedSpan { lines, state: span.state, rationales: span.rationales.clone() });
        }
    }
    let is_partly_deleted = !new.exists() && removed < old.lines.len();
    if is_partly_deleted || old.exists() && review.coverage.lineless == Some(State::OtherTicket) {
        new.mode.clone_from(&old.mode);
    }
    if !(old.is_text && new.is_text) {
        // A link on one side has no lines in the review, and one here.
        let whole = Run { old: 0..old.lines.len(), new: 0..new.lines.len() };
        return (Patch { old, new, runs: vec![whole] }, spans);
    }
    (Patch::of_runs(old, FileVersion { lines: Vec::new(), ..new }, runs, &added), spans)
}

fn longest_lines(contents: &[FileContent; 2], patch: &Patch) -> Vec<LineHash> {
    let changed = BTreeSet::from_iter([patch.removed(), patch.added()].concat());
    if changed.len() <= LINE_KEYS {
        return changed.into_iter().collect();
    }
    let mut lines =
        Vec::from_iter(contents.iter().flat_map(|it| it.text().split_inclusive(|&byte| byte == b'\n')));
    lines.sort_by_key(|line| Reverse(line.len()));
    lines.into_iter().map(hash).filter(|line| changed.contains(line)).take(LINE_KEYS).collect()
}
