use super::*;
use crate::diff;
use crate::model::Hunk;

/// A file's text at a checkpoint, and the headers of the one rationale recorded there.
type Said<'a> = (&'a str, &'a [&'a str]);

pub(super) fn extent(headers: &[&str]) -> Extent {
    let header = |text: &&str| Header::of(&Hunk { header: Some(text.to_string()), ..Hunk::default() });
    if headers.is_empty() { Extent::File } else { Extent::Hunks(headers.iter().map(header).collect()) }
}

fn covered_from(base: &str, head: Option<&str>, said: &[Said<'_>], last: &str) -> FileCoverage {
    let (old, new) = (Lines::new(base.as_bytes()), Lines::new(last.as_bytes()));
    let runs = diff::runs(old.bytes(), new.bytes()).unwrap();
    let reviewed = FileDiff {
        path: &"f.c".into(),
        old: &old,
        new: &new,
        runs: &runs,
        on_both_sides: true,
        lineless: LinelessChanges::default(),
    };
    let extents: Vec<Extent> = said.iter().map(|(_, headers)| extent(headers)).collect();
    let checkpoints =
        said.iter().zip(&extents).enumerate().map(|(rationale, ((text, _), extent))| FileAtCheckpoint {
            base: base.as_bytes(),
            text: text.as_bytes(),
            head: head.map(str::as_bytes),
            shows: LinelessChanges::default(),
            foreign: false,
            carried: None,
            claims: vec![Claim { rationale, extent }],
        });
    cover(&reviewed, &checkpoints.collect::<Vec<_>>(), &[]).unwrap()
}

fn covered(base: &str, said: &[Said<'_>], last: &str) -> FileCoverage {
    covered_from(base, None, said, last)
}

fn spans(coverage: &FileCoverage) -> Vec<String> {
    coverage
        .spans
        .iter()
        .map(|span| format!("{} {} {:?}", span.lines.header(), span.state, span.rationales))
        .collect()
}

/// Forty statements, with some replaced: `(5, "")` removes the fifth.
fn file(edits: &[(usize, &str)]) -> String {
    let line = |n: usize| {
        edits.iter().find(|edit| edit.0 == n).map_or(format!("f({n});\n"), |edit| edit.1.to_owned())
    };
    (1..=40).map(line).collect()
}

#[test]
fn a_header_claims_its_own_run_only() {
    let last = file(&[(5, "a;\n"), (30, "b;\n")]);
    let coverage = covered(&file(&[]), &[(&last, &["@@ -2,7 +2,7 @@"])], &last);
    assert_eq!(spans(&coverage), ["@@ -5 +5 @@ explained [0]", "@@ -30 +30 @@ unclaimed []"]);
    assert_eq!((coverage.state, coverage.cards[0].placed), (State::Unclaimed, Placed::Hunk));
}

#[test]
fn a_run_may_stick_out_by_three_lines() {
    let last = file(&[(10, "f(10);\na;\nb;\nc;\nd;\ne;\n")]);
    let with = |header| spans(&covered(&file(&[]), &[(&last, &[header])], &last));
    assert_eq!(with("@@ -10,0 +11,2 @@"), ["@@ -10,0 +11,5 @@ explained [0]"]);
    assert_eq!(with("@@ -10,0 +11 @@"), ["@@ -10,0 +11 @@ explained [0]", "@@ -10,0 +12,4 @@ unclaimed []"]);
}

#[test]
fn a_header_that_misses_takes_the_one_run_nearby_and_never_guesses() {
    let last = file(&[(10, "a;\n"), (16, "b;\n")]);
    let with = |header| {
        let coverage = covered(&file(&[]), &[(&last, &[header])], &last);
        (coverage.cards[0].placed, coverage.spans.iter().map(|span| span.state).collect::<Vec<_>>())
    };
    assert_eq!(with("@@ -7 +7 @@"), (Placed::Hunk, vec![State::Explained, State::Unclaimed]));
    for header in ["@@ -6 +6 @@", "@@ -13 +13 @@", "@@ -900,4 +900,4 @@", "@@ somewhere @@"] {
        assert_eq!(with(header), (Placed::None, vec![State::Unclaimed; 2]), "{header}");
    }
}

#[test]
fn numbers_from_head_claim_no_deletion_that_they_would_hit_in_the_base() {
    let top = "f(1);\n".to_owned() + &"n;\n".repeat(10);
    let head = file(&[(1, &top), (30, "")]);
    let last = file(&[(1, &top), (20, "a;\n"), (30, "")]);
    let coverage = covered_from(&file(&[]), Some(&head), &[(&last, &["@@ -30 +30 @@"])], &last);
    assert_eq!(
        spans(&coverage),
        ["@@ -1,0 +2,10 @@ unclaimed []", "@@ -20 +30 @@ explained [0]", "@@ -30 +39,0 @@ unclaimed []"]
    );
}

#[test]
fn a_later_edit_drifts_where_it_touches_and_is_unclaimed_elsewhere() {
    let then = file(&[(5, "a;\nb;\n")]);
    let last = file(&[(5, "a;\nB;\n"), (30, "c;\n")]);
    assert_eq!(
        spans(&covered(&file(&[]), &[(&then, &["@@ -5 +5,2 @@"])], &last)),
        ["@@ -5 +5 @@ explained [0]", "@@ -5,0 +6 @@ drifted [0]", "@@ -30 +31 @@ unclaimed []"]
    );
    assert_eq!(spans(&covered(&file(&[]), &[(&then, &[])], &last))[2], "@@ -30 +31 @@ drifted [0]");
}

#[test]
fn taking_out_an_explained_line_is_drift_until_new_words_point_there() {
    let then = file(&[(5, "f(5);\na;\ncheck();\nb;\n")]);
    let last = file(&[(5, "f(5);\na;\nb;\n")]);
    assert_eq!(
        spans(&covered(&file(&[]), &[(&then, &[])], &last)),
        ["@@ -5,0 +6 @@ explained [0]", "@@ -5,0 +6,0 @@ drifted [0]", "@@ -5,0 +7 @@ explained [0]"]
    );
    let after = |headers| covered(&file(&[]), &[(&then, &[]), (&last, headers)], &last).state;
    assert_eq!(
        [after(&[]), after(&["@@ -5,0 +6,0 @@"]), after(&["@@ -30 +30 @@"])],
        [State::Explained, State::Explained, State::Drifted]
    );
}

#[test]
fn a_formatter_neither_undoes_a_rationale_nor_extends_it() {
    let then = file(&[(5, "g(a, b);\n"), (30, "h(a, b);\n")]);
    let last = file(&[(5, "g(a,\n  b);\n"), (20, "  f(20);\n"), (30, "h(a,\n  b);\n")]);
    assert_eq!(
        spans(&covered(&file(&[]), &[(&then, &["@@ -5 +5 @@"])], &last)),
        ["@@ -5 +5,2 @@ explained [0]", "@@ -20 +21 @@ formatting []", "@@ -30 +31,2 @@ unclaimed []"]
    );
}

#[test]
fn a_card_for_the_whole_file_stands_at_what_is_new() {
    let (then, last) = (file(&[(5, "a;\n")]), file(&[(5, "a;\n"), (30, "b;\n")]));
    let coverage = covered(&file(&[]), &[(&then, &[]), (&last, &[])], &last);
    assert_eq!(spans(&coverage), ["@@ -5 +5 @@ explained [1, 0]", "@@ -30 +30 @@ explained [1]"]);
    assert_eq!(
        coverage.cards.iter().map(|card| (card.rationale, card.span)).collect::<Vec<_>>(),
        [(0, Some(0)), (1, Some(1))]
    );
}

/// Inserts, removes, replaces and swaps lines. New lines come from `word`.
pub(super) fn edited(
    random: &mut fastrand::Rng,
    text: &str,
    word: &mut impl FnMut(&mut fastrand::Rng) -> String,
) -> String {
    let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
    for _ in 0..random.usize(1..4) {
        let at = random.usize(..=lines.len());
        let end = (at + random.usize(..3)).min(lines.len());
        if random.u8(..6) == 0 && end > at {
            let other = random.usize(..lines.len());
            lines.swap(at, other);
        } else {
            lines.splice(at..end, (0..random.usize(..4)).map(|_| word(random)).collect::<Vec<_>>());
        }
    }
    lines.iter().map(|line| format!("{line}\n")).collect()
}

/// Few different lines, so that diffs are ambiguous.
pub(super) fn common_word(random: &mut fastrand::Rng) -> String {
    ["a;", "b;", "}", "", " a;", "c;", "d;"][random.usize(..7)].to_owned()
}

pub(super) fn any_headers(random: &mut fastrand::Rng) -> Vec<String> {
    let side = |random: &mut fastrand::Rng| format!("{},{}", random.usize(..25), random.usize(..9));
    (0..random.usize(..3)).map(|_| format!("@@ -{} +{} @@", side(random), side(random))).collect()
}

/// A base, then up to three checkpoints with a rationale each.
fn any_history(random: &mut fastrand::Rng) -> (String, Vec<(String, Vec<String>)>) {
    let base: String = (0..20).map(|_| common_word(random) + "\n").collect();
    let mut steps: Vec<(String, Vec<String>)> = Vec::new();
    for _ in 0..random.usize(1..4) {
        let text = edited(random, steps.last().map_or(&base, |step| &step.0), &mut common_word);
        steps.push((text, any_headers(random)));
    }
    (base, steps)
}

fn covered_history(base: &str, steps: &[(String, Vec<String>)], last: &str) -> FileCoverage {
    let headers: Vec<Vec<&str>> =
        steps.iter().map(|step| step.1.iter().map(String::as_str).collect()).collect();
    covered(
        base,
        &steps.iter().zip(&headers).map(|(step, headers)| (&*step.0, &headers[..])).collect::<Vec<_>>(),
        last,
    )
}

#[test]
fn every_changed_line_has_exactly_one_state() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..1500 {
        let (base, steps) = any_history(&mut random);
        let last = edited(&mut random, &steps.last().unwrap().0, &mut common_word);
        let coverage = covered_history(&base, &steps, &last);
        let runs = diff::runs(base.as_bytes(), last.as_bytes()).unwrap();
        let lines = |runs: Vec<&Run>| -> [Vec<usize>; 2] {
            [
                runs.iter().flat_map(|run| run.old.clone()).collect(),
                runs.iter().flat_map(|run| run.new.clone()).collect(),
            ]
        };
        assert_eq!(
            lines(coverage.spans.iter().map(|span| &span.lines).collect()),
            lines(runs.iter().collect())
        );
        assert!(
            coverage.spans.is_sorted_by_key(|span| (span.lines.old.start, span.lines.new.start)),
            "{coverage:?}"
        );
        assert_eq!(
            coverage.state,
            coverage.spans.iter().map(|span| span.state).max().unwrap_or(State::Formatting)
        );
    }
}

#[test]
fn an_edit_after_the_last_rationale_is_never_explained() {
    let mut random = fastrand::Rng::with_seed(8);
    for _ in 0..1500 {
        let (base, steps) = any_history(&mut random);
        let last = edited(&mut random, &steps.last().unwrap().0, &mut |_| "late();".into());
        let lines: Vec<&str> = last.lines().collect();
        for span in covered_history(&base, &steps, &last).spans {
            assert!(
                span.state.is_gap() || !lines[span.lines.new].contains(&"late();"),
                "{base:?} {steps:?} {last:?}"
            );
        }
    }
}

#[test]
fn any_real_change_after_a_whole_file_rationale_leaves_a_gap() {
    let mut random = fastrand::Rng::with_seed(9);
    for _ in 0..3000 {
        let (base, mut steps) = any_history(&mut random);
        steps.last_mut().unwrap().1.clear();
        let then = &steps.last().unwrap().0;
        assert!(!covered_history(&base, &steps, then).state.is_gap(), "{base:?} {steps:?}");
        let last = edited(&mut random, then, &mut common_word);
        if !last.split_whitespace().eq(then.split_whitespace()) {
            assert!(covered_history(&base, &steps, &last).state.is_gap(), "{base:?} {steps:?} {last:?}");
        }
    }
}

#[test]
fn inserting_lines_above_never_moves_a_card_to_other_code() {
    let mut random = fastrand::Rng::with_seed(10);
    let mut serial = 0;
    let mut unique = |_: &mut fastrand::Rng| {
        serial += 1;
        format!("g({serial});")
    };
    for _ in 0..1000 {
        let base = file(&[]);
        let steps = [(edited(&mut random, &base, &mut unique), any_headers(&mut random))];
        let explained = |last: &str| -> Vec<String> {
            let (coverage, lines) = (covered_history(&base, &steps, last), last.lines().collect::<Vec<_>>());
            let spans = coverage.spans.iter().filter(|span| span.state == State::Explained);
            let added = spans.flat_map(|span| lines[span.lines.new.clone()].to_vec());
            added.filter(|line| line.starts_with('g')).map(str::to_owned).collect()
        };
        let above: String = (0..random.usize(1..30)).map(|_| unique(&mut random) + "\n").collect();
        assert_eq!(explained(&(above + &steps[0].0)), explained(&steps[0].0), "{steps:?}");
    }
}

#[test]
fn the_headers_of_the_diff_itself_explain_all_of_it() {
    let mut random = fastrand::Rng::with_seed(11);
    for _ in 0..1000 {
        let (base, mut steps) = any_history(&mut random);
        let last = edited(&mut random, &steps.last().unwrap().0, &mut common_word);
        let open = covered_history(&base, &steps, &last).spans.into_iter().filter(|span| span.state.is_gap());
        steps.push((last.clone(), open.map(|span| span.lines.header()).chain(["@@".into()]).collect()));
        assert!(!covered_history(&base, &steps, &last).state.is_gap(), "{base:?} {steps:?}");
    }
}

#[test]
fn a_header_whose_sides_point_at_different_changes_claims_one_at_most() {
    let top = "f(1);\n".to_owned() + &"n;\n".repeat(10);
    let last = file(&[(1, &top), (20, "a;\n"), (30, "")]);
    let explained = |header| {
        spans(&covered(&file(&[]), &[(&last, &[header])], &last))
            .into_iter()
            .filter(|span| span.contains(" explained"))
            .collect::<Vec<_>>()
    };
    assert_eq!(explained("@@ -27,7 +27,7 @@"), ["@@ -20 +30 @@ explained [0]"]);
    assert_eq!(explained("@@ -27,7 +27,6 @@"), ["@@ -30 +39,0 @@ explained [0]"]);
    let last = file(&[(5, "a;\n"), (30, "b;\n")]);
    assert_eq!(covered(&file(&[]), &[(&last, &["@@ -5 +30 @@"])], &last).cards[0].placed, Placed::None);
}
