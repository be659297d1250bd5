//! Lays what commits explain over a file's coverage.

use super::blame::Words;
use super::spans::position_cards;
use super::{Card, FileCoverage, Placed, Span, State};
use crate::diff::Run;

/// What the commits of a range explain in one file.
pub struct ByCommits {
    /// The rationales that each number of `Words` stands for, newest first.
    pub rationales: Vec<Vec<usize>>,
    /// For each run, the words of its old lines and of its new.
    pub runs: Vec<[Vec<Words>; 2]>,
    /// The words for each kind of change without lines that the file has.
    pub lineless: Vec<Words>,
    /// Where on the new side committed lines were taken out again without a commit, and their words.
    pub taken_out: Vec<(usize, usize)>,
}

impl ByCommits {
    /// The file's coverage. `otherwise` gives that of what no commit explains, and is asked only if there is any.
    pub fn cover<E>(
        &self,
        runs: &[Run],
        otherwise: impl FnOnce() -> Result<FileCoverage, E>,
    ) -> Result<FileCoverage, E> {
        let is_whole = self.runs.iter().flatten().flatten().chain(&self.lineless).all(Option::is_some);
        let (rest, mut cards, mut lineless) = if is_whole {
            let unexplained =
                |run: &Run| Span { lines: run.clone(), state: State::Unexplained, rationales: Vec::new() };
            (runs.iter().map(unexplained).collect(), Vec::new(), None)
        } else {
            otherwise().map(|rest| (rest.spans, rest.cards, rest.lineless))?
        };
        let mut spans = Vec::new();
        rest.iter().for_each(|span| self.split(span, runs, &mut spans));
        for &(at, words) in &self.taken_out {
            insert_empty(&mut spans, at, self.rationales[words].clone());
        }
        let mut used = Vec::from_iter(spans.iter().flat_map(|span| &span.rationales).copied());
        if !self.lineless.is_empty() && self.lineless.iter().all(Option::is_some) {
            lineless = Some(State::Explained);
            used.extend(self.lineless.iter().flatten().flat_map(|&words| &self.rationales[words]));
        }
        used.sort_unstable();
        used.dedup();
        used.retain(|&rationale| cards.iter().all(|card: &Card| card.rationale != rationale));
        let card = |rationale| Card {
            rationale,
            placed: Placed::Hunk,
            span: None,
            missed_hunks: 0,
            claims_every_hunk: false,
        };
        cards.extend(used.into_iter().map(card));
        let state = spans.iter().map(|span| span.state).chain(lineless).max().unwrap_or(State::Explained);
        Ok(FileCoverage {
            state,
            cards: position_cards(cards, &spans),
            spans,
            lineless,
            explained_texts: Vec::new(),
            to_carry: None,
        })
    }

    /// Adds `span` in pieces, each of lines with the same words.
    fn split(&self, span: &Span, runs: &[Run], pieces: &mut Vec<Span>) {
        if span.is_empty() {
            return pieces.push(span.clone());
        }
        let Run { old, new } = &span.lines;
        let index = runs.partition_point(|run| run.old.end < old.end || run.new.end < new.end);
        let (run, [removed, added]) = (&runs[index], &self.runs[index]);
        let mut removed = &removed[old.start - run.old.start..old.end - run.old.start];
        let mut added = &added[new.start - run.new.start..new.end - run.new.start];
        // Removed lines come first, unless their replacement is further down.
        let waits = |words: &&Words, added: &[Words]| added.contains(words);
        while let Some(&words) = removed.first().filter(|words| !waits(words, added)).or(added.first()) {
            let start = [old.end - removed.len(), new.end - added.len()];
            for side in [&mut removed, &mut added] {
                *side = &side[side.iter().take_while(|each| **each == words).count()..];
            }
            let lines = Run { old: start[0]..old.end - removed.len(), new: start[1]..new.end - added.len() };
            pieces.push(match words {
                Some(words) => {
                    Span { lines, state: State::Explained, rationales: self.rationales[words].clone() }
                }
                None => Span { lines, ..span.clone() },
            });
        }
    }
}

/// Adds a drifted span without lines before line `at` of the new side.
fn insert_empty(spans: &mut Vec<Span>, at: usize, rationales: Vec<usize>) {
    let index = spans.partition_point(|span| span.lines.new.start < at);
    let before = index.checked_sub(1).map(|before| spans[before].lines.clone()).unwrap_or_default();
    let old = before.old.end + at.saturating_sub(before.new.end);
    if at < before.new.end {
        spans[index - 1].lines.new.end = at;
        spans.insert(
            index,
            Span { lines: Run { old: old..old, new: at..before.new.end }, ..spans[index - 1].clone() },
        );
    }
    spans
        .insert(index, Span { lines: Run { old: old..old, new: at..at }, state: State::Drifted, rationales });
}
