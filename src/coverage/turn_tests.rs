//! Properties of histories with many turns: claims that are carried, and edits between turns.

use super::tests::{any_headers, common_word, edited, extent};
use super::*;
use crate::diff;

/// A checkpoint: the text, its rationales with their extents, and any claims that were carried to it.
type Step = (String, Vec<(usize, Extent)>, Option<CarriedClaims>);

struct History {
    base: String,
    text: String,
    steps: Vec<Step>,
    between_turns: Vec<[String; 2]>,
    rationales: usize,
}

impl History {
    /// Turns that each edit and explain something, until claims have been carried `times` times.
    fn any(random: &mut fastrand::Rng, times: usize) -> Self {
        let base: String = (0..20).map(|_| common_word(random) + "\n").collect();
        let mut history =
            Self { text: base.clone(), base, steps: Vec::new(), between_turns: Vec::new(), rationales: 0 };
        for _ in 0..times {
            history.add_turns(random);
            history.carry();
        }
        history
    }

    /// As many as it takes for the claims to be carried.
    fn add_turns(&mut self, random: &mut fastrand::Rng) {
        while self.steps.len() < CARRY_FROM {
            self.text = edited(random, &self.text, &mut common_word);
            self.explain(extent(&Vec::from_iter(any_headers(random).iter().map(String::as_str))));
        }
    }

    fn explain(&mut self, extent: Extent) {
        self.steps.push((self.text.clone(), vec![(self.rationales, extent)], None));
        self.rationales += 1;
    }

    /// By way of JSON, as the store does it.
    fn carry(&mut self) {
        let stored = serde_json::to_string(&self.coverage().to_carry.unwrap()).unwrap();
        let claims = (0..self.rationales).map(|number| (number, Extent::Carried(number))).collect();
        self.steps = vec![(self.text.clone(), claims, serde_json::from_str(&stored).unwrap())];
    }

    fn coverage(&self) -> FileCoverage {
        let (old, new) = (Lines::new(self.base.as_bytes()), Lines::new(self.text.as_bytes()));
        let (runs, lineless) = (diff::runs(old.bytes(), new.bytes()).unwrap(), LinelessChanges::default());
        let reviewed = FileDiff {
            path: &"f.c".into(),
            old: &old,
            new: &new,
            runs: &runs,
            on_both_sides: true,
            lineless,
        };
        let checkpoints = self.steps.iter().map(|(text, claims, carried)| FileAtCheckpoint {
            base: old.bytes(),
            text: text.as_bytes(),
            head: None,
            shows: lineless,
            foreign: false,
            claims: claims
                .iter()
                .map(|(rationale, extent)| Claim { rationale: *rationale, extent })
                .collect(),
            carried: carried.as_ref(),
        });
        let between_turns = self.between_turns.iter().map(|[before, after]| FileBetweenTurns {
            before: before.as_bytes(),
            after: after.as_bytes(),
            changed: lineless,
        });
        cover(&reviewed, &Vec::from_iter(checkpoints), &Vec::from_iter(between_turns)).unwrap()
    }

    /// Makes an edit, and says whether it changed more than layout.
    fn edit(&mut self, random: &mut fastrand::Rng, mut word: fn(&mut fastrand::Rng) -> String) -> bool {
        let before = self.text.clone();
        self.text = edited(random, &before, &mut word);
        !self.text.split_whitespace().eq(before.split_whitespace())
    }

    fn states_of(&self, line: &str) -> Vec<State> {
        let (lines, mut spans) = (Vec::from_iter(self.text.lines()), self.coverage().spans);
        spans.retain(|span| lines[span.lines.new.clone()].contains(&line));
        spans.iter().map(|span| span.state).collect()
    }
}

#[test]
fn carrying_changes_no_explained_line_and_no_card() {
    let mut random = fastrand::Rng::with_seed(12);
    let seen = |coverage: FileCoverage| {
        let explained = coverage.spans.into_iter().filter(|span| span.state == State::Explained);
        let lines = explained.flat_map(|span| {
            let sides = span.lines.old.map(|line| ('-', line)).chain(span.lines.new.map(|line| ('+', line)));
            sides.map(move |line| (line, span.rationales.clone()))
        });
        let cards =
            coverage.cards.iter().map(|card| (card.rationale, card.placed, card.badge(), card.missed_hunks));
        (std::collections::BTreeSet::from_iter(lines), std::collections::BTreeSet::from_iter(cards))
    };
    for round in 0..300 {
        let mut history = History::any(&mut random, round % 2);
        history.add_turns(&mut random);
        let before = history.coverage();
        history.carry();
        let after = history.coverage();
        assert!(after.state.is_gap() || !before.state.is_gap(), "round {round}");
        assert_eq!(seen(after), seen(before), "round {round}");
    }
}

#[test]
fn with_carried_claims_no_edit_after_the_last_rationale_is_explained() {
    let mut random = fastrand::Rng::with_seed(13);
    for round in 0..400 {
        let mut history = History::any(&mut random, round % 3);
        history.add_turns(&mut random);
        history.edit(&mut random, |_| "late();".into());
        history.carry();
        history.edit(&mut random, |_| "late();".into());
        assert!(history.states_of("late();").iter().all(|state| state.is_gap()), "round {round}");
    }
}

#[test]
fn with_carried_claims_any_real_change_after_a_whole_file_rationale_leaves_a_gap() {
    let mut random = fastrand::Rng::with_seed(14);
    for round in 0..600 {
        let mut history = History::any(&mut random, 1);
        history.add_turns(&mut random);
        history.explain(Extent::File);
        let is_carried_first = random.bool();
        if is_carried_first {
            history.carry();
        }
        assert!(!history.coverage().state.is_gap(), "round {round}");
        let is_real = history.edit(&mut random, common_word);
        if !is_carried_first {
            history.carry();
        }
        assert!(history.coverage().state.is_gap() || !is_real, "round {round}");
    }
}

#[test]
fn no_rationale_closes_the_gap_of_a_real_change_between_turns() {
    let mut random = fastrand::Rng::with_seed(15);
    for round in 0..1000 {
        let mut history = History::any(&mut random, 0);
        history.edit(&mut random, common_word);
        history.explain(Extent::File);
        let before = history.text.clone();
        let is_real =
            history.edit(&mut random, if round % 2 == 0 { common_word } else { |_| "mine();".into() });
        history.between_turns.push([before, history.text.clone()]);
        history.explain(Extent::File);
        assert!(history.coverage().state == State::BetweenTurns || !is_real, "round {round}");

        history.edit(&mut random, |_| "later();".into());
        history.explain(Extent::File);
        assert!(
            history.states_of("mine();").iter().all(|state| *state == State::BetweenTurns),
            "round {round}"
        );
    }
}
