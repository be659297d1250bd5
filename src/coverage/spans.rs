//! From what is known of each line to states, spans and cards.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use super::claim::distance;
use super::evidence::{FileEvidence, LineEvidence};
use super::{Card, FileCoverage, FileDiff, LinelessChanges, Placed, Span, State};
use crate::diff::{LineMap, Run};
use crate::formatting;

/// A state, and the rationales behind it, newest first.
type Label = (State, Vec<usize>);

pub(super) fn build(reviewed: &FileDiff<'_>, file: &mut FileEvidence) -> FileCoverage {
    let all_explained = |lines: &Range<usize>, known: &BTreeMap<usize, LineEvidence>| {
        let is_explained = |line: &LineEvidence| {
            !(line.explained_by.is_empty() || line.between_turns || line.reformatted_between_turns)
        };
        known.range(lines.clone()).filter(|(_, evidence)| is_explained(evidence)).count() == lines.len()
    };
    let settled = |run: &Run| all_explained(&run.old, &file.old) && all_explained(&run.new, &file.new);
    let only_layout = if reviewed.on_both_sides && !reviewed.runs.iter().all(settled) {
        formatting::only_layout(reviewed.path, reviewed.old, reviewed.new, reviewed.runs)
    } else {
        vec![false; reviewed.runs.len()]
    };
    let mut marks = marks(reviewed, file, &only_layout);
    let back = LineMap { runs: reviewed.runs.to_vec() }.reversed();
    let mut spans = Vec::new();
    let lone_marks = |marks: BTreeMap<usize, Label>| {
        marks.into_iter().map(|(place, (state, rationales))| {
            let lines = Run { old: back.follow_range(&(place..place)), new: place..place };
            Span { lines, state, rationales }
        })
    };
    for (run, &only_layout) in reviewed.runs.iter().zip(&only_layout) {
        let mut within = marks.split_off(&run.new.start);
        let after = within.split_off(&(run.new.end + 1));
        spans.extend(lone_marks(std::mem::replace(&mut marks, after)));
        let old = stretches(&run.old, |line| label(file, file.old.get(&line), only_layout), BTreeMap::new());
        let new = stretches(&run.new, |line| label(file, file.new.get(&line), only_layout), within);
        pair(run, old, new, &mut spans);
    }
    spans.extend(lone_marks(marks));
    let lineless = lineless_state(reviewed.lineless, file);
    let state = spans.iter().map(|span| span.state).chain(lineless).max().unwrap_or(State::Formatting);
    FileCoverage {
        state,
        lineless,
        cards: position_cards(file.cards.clone(), &spans),
        spans,
        explained_texts: Vec::new(),
        to_carry: None,
    }
}

fn label(file: &FileEvidence, evidence: Option<&LineEvidence>, only_layout: bool) -> Label {
    let nothing = LineEvidence::default();
    let evidence = evidence.unwrap_or(&nothing);
    let is_not_the_agents = evidence.between_turns || evidence.reformatted_between_turns && only_layout;
    match evidence {
        _ if !evidence.explained_by.is_empty() && !is_not_the_agents => {
            (State::Explained, newest_first(evidence.explained_by.clone()))
        }
        _ if evidence.other_ticket => (State::OtherTicket, Vec::new()),
        _ if evidence.between_turns && !only_layout => (State::BetweenTurns, Vec::new()),
        _ if only_layout || evidence.reformatted => (State::Formatting, Vec::new()),
        _ => uncovered(file, newest_first([&evidence.drifted_from[..], &file.whole_file].concat())),
    }
}

fn uncovered(file: &FileEvidence, drifted_from: Vec<usize>) -> Label {
    match () {
        () if !drifted_from.is_empty() => (State::Drifted, drifted_from),
        () if !file.cards.is_empty() => (State::Unclaimed, drifted_from),
        () => (State::Unexplained, drifted_from),
    }
}

fn newest_first(mut rationales: Vec<usize>) -> Vec<usize> {
    rationales.sort_unstable_by(|one, other| other.cmp(one));
    rationales.dedup();
    rationales
}

/// The labels of those of the lines that the diff shows as changed.
fn shown_labels(
    reviewed: &FileDiff<'_>,
    file: &FileEvidence,
    only_layout: &[bool],
    old: &[usize],
    new: impl Iterator<Item = usize>,
) -> Vec<Label> {
    let label_of = |line: usize, side: fn(&Run) -> &Range<usize>, known: &BTreeMap<usize, LineEvidence>| {
        let index = reviewed.runs.partition_point(|run| side(run).end <= line);
        let changed = reviewed.runs.get(index).is_some_and(|run| side(run).contains(&line));
        changed.then(|| label(file, known.get(&line), only_layout[index]))
    };
    let added = new.filter_map(|line| label_of(line, |run| &run.new, &file.new));
    added.chain(old.iter().filter_map(|&line| label_of(line, |run| &run.old, &file.old))).collect()
}

/// Finds the edits that undid earlier ones, so that the diff has no line for them. Keyed by new line.
/// It drops the drifts that a later rationale has cleared.
fn marks(reviewed: &FileDiff<'_>, file: &mut FileEvidence, only_layout: &[bool]) -> BTreeMap<usize, Label> {
    let mut between_turns = BTreeMap::new();
    for edit in &file.edits_between_turns {
        let shown = shown_labels(reviewed, file, only_layout, &edit.old, edit.new.iter().copied());
        if shown.iter().all(|(state, _)| *state == State::Formatting) {
            between_turns.insert(edit.place, (State::BetweenTurns, Vec::new()));
        }
    }
    let mut marks: BTreeMap<usize, Label> = BTreeMap::new();
    for edit in std::mem::take(&mut file.drifts) {
        let shown = shown_labels(reviewed, file, only_layout, &edit.old, edit.new.clone());
        if shown.iter().any(|(state, _)| !matches!(state, State::Explained | State::Formatting)) {
            file.drifts.push(edit);
            continue;
        }
        // A later rationale clears the drift if it points there or explains its lines, and no edit followed.
        let was_final = |checkpoint: usize| {
            file.later_edits[checkpoint].iter().all(|later| distance(later, &edit.new) > 0)
        };
        let mut cleared = false;
        for region in &mut file.regions {
            let rationale = file.cards[region.card].rationale;
            let points_there = distance(&region.lines, &edit.new) == 0;
            let explains =
                || !region.missed && shown.iter().any(|(_, rationales)| rationales.contains(&rationale));
            if region.checkpoint > edit.checkpoint
                && (points_there || explains())
                && was_final(region.checkpoint)
            {
                cleared = true;
                if std::mem::take(&mut region.missed) {
                    let card = &mut file.cards[region.card];
                    (card.placed, card.missed_hunks) = (Placed::Hunk, card.missed_hunks - 1);
                }
            }
        }
        if cleared {
            continue;
        }
        if between_turns.range(edit.new.start..=edit.new.end).next().is_none() {
            let (_, rationales) = marks.entry(edit.new.start).or_insert((State::Drifted, Vec::new()));
            *rationales = newest_first([&rationales[..], &edit.rationales].concat());
        }
        file.drifts.push(edit);
    }
    marks.extend(between_turns);
    marks
}

/// Groups one side of a run into (length, label) stretches. Each of `marks` becomes a stretch of length 0.
fn stretches(
    lines: &Range<usize>,
    label: impl Fn(usize) -> Label,
    mut marks: BTreeMap<usize, Label>,
) -> VecDeque<(usize, Label)> {
    let mut stretches: VecDeque<(usize, Label)> = VecDeque::new();
    for line in lines.clone() {
        stretches.extend(marks.remove(&line).map(|mark| (0, mark)));
        match (stretches.back_mut(), label(line)) {
            (Some((length @ 1.., last)), label) if *last == label => *length += 1,
            (_, label) => stretches.push_back((1, label)),
        }
    }
    stretches.extend(marks.into_values().map(|mark| (0, mark)));
    stretches
}

/// Joins removed and added lines that share a label into one span, keeping each side in order.
fn pair(
    run: &Run,
    mut old: VecDeque<(usize, Label)>,
    mut new: VecDeque<(usize, Label)>,
    spans: &mut Vec<Span>,
) {
    let (mut old_at, mut new_at) = (run.old.start, run.new.start);
    loop {
        let partner = old
            .front()
            .and_then(|(_, label)| new.iter().position(|(length, other)| *length > 0 && other == label));
        let (removed, added) = match partner {
            Some(0) => (old.pop_front(), new.pop_front()),
            None if !old.is_empty() => (old.pop_front(), None),
            _ => (None, new.pop_front()),
        };
        let length = |stretch: &Option<(usize, Label)>| stretch.as_ref().map_or(0, |stretch| stretch.0);
        let lines = Run { old: old_at..old_at + length(&removed), new: new_at..new_at + length(&added) };
        let Some((_, (state, rationales))) = removed.or(added) else { return };
        (old_at, new_at) = (lines.old.end, lines.new.end);
        spans.push(Span { lines, state, rationales });
    }
}

fn lineless_state(changed: LinelessChanges, file: &FileEvidence) -> Option<State> {
    let parts: [fn(LinelessChanges) -> bool; 3] =
        [|parts| parts.name, |parts| parts.mode, |parts| parts.content];
    let state = |part: fn(LinelessChanges) -> bool| match file.parts.map(part) {
        [true, _] if !part(file.parts_between_turns) => State::Explained,
        [_, true] => State::OtherTicket,
        _ if part(file.parts_between_turns) => State::BetweenTurns,
        _ => uncovered(file, file.whole_file.clone()).0,
    };
    parts.into_iter().filter(|part| part(changed)).map(state).max()
}

/// Puts each card at its first span. A whole-file card skips the spans that earlier rationales explain.
pub(super) fn position_cards(mut cards: Vec<Card>, spans: &[Span]) -> Vec<Card> {
    for card in &mut cards {
        let mentions =
            |span: &Span| span.rationales.binary_search_by(|other| card.rationale.cmp(other)).is_ok();
        let explains = |span: &Span| span.state == State::Explained && mentions(span);
        let first_to =
            |span: &Span| card.placed == Placed::Hunk || span.rationales.last() == Some(&card.rationale);
        card.span = (spans.iter().position(|span| first_to(span) && explains(span)))
            .or_else(|| spans.iter().position(explains))
            .or_else(|| spans.iter().position(mentions));
    }
    cards.sort_by_key(|card| (card.span, std::cmp::Reverse(card.rationale)));
    cards
}
