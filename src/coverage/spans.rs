//! From what is known of each line to states, spans and cards.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use super::carry::{Evidence, Findings};
use super::claim::distance;
use super::{Card, FileCoverage, Parts, Placed, Span, State, Subject};
use crate::diff::{LineMap, Run};
use crate::formatting;

/// A state, and the rationales behind it, newest first.
type Label = (State, Vec<usize>);

pub(super) fn conclude(subject: &Subject<'_>, mut findings: Findings<'_>) -> FileCoverage {
    let all_explained = |lines: &Range<usize>, known: &BTreeMap<usize, Evidence>| {
        known.range(lines.clone()).filter(|(_, evidence)| !evidence.explained_by.is_empty()).count()
            == lines.len()
    };
    let settled =
        |run: &Run| all_explained(&run.old, &findings.old) && all_explained(&run.new, &findings.new);
    let only_layout = if subject.on_both_sides && !subject.runs.iter().all(settled) {
        formatting::only_layout(subject.path, subject.old, subject.new, subject.runs)
    } else {
        vec![false; subject.runs.len()]
    };
    let mut marks = unseen_drift(subject, &mut findings, &only_layout);
    let back = LineMap { runs: subject.runs.to_vec() }.reversed();
    let mut spans = Vec::new();
    let lone_marks = |marks: BTreeMap<usize, Label>| {
        marks.into_iter().map(|(place, (state, rationales))| {
            let lines = Run { old: back.follow_range(&(place..place)), new: place..place };
            Span { lines, state, rationales }
        })
    };
    for (run, &only_layout) in subject.runs.iter().zip(&only_layout) {
        let mut within = marks.split_off(&run.new.start);
        let after = within.split_off(&(run.new.end + 1));
        spans.extend(lone_marks(std::mem::replace(&mut marks, after)));
        let old = stretches(
            &run.old,
            |line| label(&findings, findings.old.get(&line), only_layout),
            BTreeMap::new(),
        );
        let new = stretches(&run.new, |line| label(&findings, findings.new.get(&line), only_layout), within);
        pair(run, old, new, &mut spans);
    }
    spans.extend(lone_marks(marks));
    let lineless = lineless_state(subject.lineless, &findings);
    let state = spans.iter().map(|span| span.state).chain(lineless).max().unwrap_or(State::Formatting);
    FileCoverage { state, lineless, cards: stand(findings.cards, &spans), spans }
}

fn label(findings: &Findings<'_>, evidence: Option<&Evidence>, only_layout: bool) -> Label {
    let nothing = Evidence::default();
    let evidence = evidence.unwrap_or(&nothing);
    match evidence {
        _ if !evidence.explained_by.is_empty() => {
            (State::Explained, newest_first(evidence.explained_by.clone()))
        }
        _ if evidence.other_ticket => (State::OtherTicket, Vec::new()),
        _ if only_layout || evidence.relaid => (State::Formatting, Vec::new()),
        _ => uncovered(findings, newest_first([&evidence.drifted_from[..], &findings.whole_file].concat())),
    }
}

fn uncovered(findings: &Findings<'_>, drifted_from: Vec<usize>) -> Label {
    match () {
        () if !drifted_from.is_empty() => (State::Drifted, drifted_from),
        () if !findings.cards.is_empty() => (State::Unclaimed, drifted_from),
        () => (State::Unexplained, drifted_from),
    }
}

fn newest_first(mut rationales: Vec<usize>) -> Vec<usize> {
    rationales.sort_unstable_by(|one, other| other.cmp(one));
    rationales.dedup();
    rationales
}

/// Where explained work was taken out again and the diff has no line to show for it, by place on the new side.
fn unseen_drift(
    subject: &Subject<'_>,
    findings: &mut Findings<'_>,
    only_layout: &[bool],
) -> BTreeMap<usize, Label> {
    let mut marks: BTreeMap<usize, Label> = BTreeMap::new();
    for edit in std::mem::take(&mut findings.disturbances) {
        let label_of = |line: usize, side: fn(&Run) -> &Range<usize>, known: &BTreeMap<usize, Evidence>| {
            let index = subject.runs.partition_point(|run| side(run).end <= line);
            let changed = subject.runs.get(index).is_some_and(|run| side(run).contains(&line));
            changed.then(|| label(findings, known.get(&line), only_layout[index]))
        };
        let added = edit.new.clone().filter_map(|line| label_of(line, |run| &run.new, &findings.new));
        let removed = edit.old.iter().filter_map(|&line| label_of(line, |run| &run.old, &findings.old));
        let shown: Vec<Label> = added.chain(removed).collect();
        if shown.iter().any(|(state, _)| !matches!(state, State::Explained | State::Formatting)) {
            continue;
        }
        // Newer words clear it if they point there or explain its lines, and it was already as it is now.
        let saw_it =
            |witness: usize| findings.later_edits[witness].iter().all(|later| distance(later, &edit.new) > 0);
        let mut cleared = false;
        for region in &mut findings.regions {
            let rationale = findings.cards[region.card].rationale;
            let points_there = distance(&region.lines, &edit.new) == 0;
            let explains =
                || !region.missed && shown.iter().any(|(_, rationales)| rationales.contains(&rationale));
            if region.witness > edit.witness && (points_there || explains()) && saw_it(region.witness) {
                cleared = true;
                if std::mem::take(&mut region.missed) {
                    let card = &mut findings.cards[region.card];
                    (card.placed, card.missed_hunks) = (Placed::Hunk, card.missed_hunks - 1);
                }
            }
        }
        if !cleared {
            let (_, rationales) = marks.entry(edit.new.start).or_insert((State::Drifted, Vec::new()));
            *rationales = newest_first([&rationales[..], &edit.rationales].concat());
        }
    }
    marks
}

/// One side of a run as lengths that share a label. `marks` go between them, with no length.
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

fn lineless_state(changed: Parts, findings: &Findings<'_>) -> Option<State> {
    let parts: [fn(Parts) -> bool; 3] = [|parts| parts.name, |parts| parts.mode, |parts| parts.content];
    let state = |part: fn(Parts) -> bool| match findings.parts.map(part) {
        [true, _] => State::Explained,
        [_, true] => State::OtherTicket,
        _ => uncovered(findings, findings.whole_file.clone()).0,
    };
    parts.into_iter().filter(|part| part(changed)).map(state).max()
}

/// A card stands at its first line. One for a whole file skips what earlier rationales explain.
fn stand(mut cards: Vec<Card>, spans: &[Span]) -> Vec<Card> {
    for card in &mut cards {
        let mentions = |span: &Span| span.rationales.contains(&card.rationale);
        let explains = |span: &Span| span.state == State::Explained && mentions(span);
        let first_to =
            |span: &Span| card.placed == Placed::Hunk || span.rationales.last() == Some(&card.rationale);
        card.span = (spans.iter().position(|span| explains(span) && first_to(span)))
            .or_else(|| spans.iter().position(explains))
            .or_else(|| spans.iter().position(mentions));
    }
    cards.sort_by_key(|card| (card.span, std::cmp::Reverse(card.rationale)));
    cards
}
