//! What the agent's test report says, in a few words for the header. It is a claim, so it is never green.

use ratatui::text::Span;

use super::summary::current_artifacts;
use crate::console::theme::Theme;
use crate::model::{Artifact, ArtifactKind, TestCounts, TicketDetail};

/// `None` if there is a report, but no clear counts could be found in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TestResults(Option<TestCounts>);

impl TestResults {
    pub fn of_newest_delivery(detail: &TicketDetail) -> Option<Self> {
        let report = |artifact: &Artifact| {
            let count = |word| Some(format!("{} {word}", artifact.metadata.get(word)?.read::<u64>()?));
            let counts = ["passed", "failed", "skipped"].into_iter().filter_map(count);
            let parts = counts.chain([artifact.label.clone()]).chain(artifact.content.clone());
            Self::read(&Vec::from_iter(parts).join("\n")).0
        };
        let reports = Vec::from_iter(current_artifacts(detail, ArtifactKind::TestResults).map(report));
        let sum = reports.iter().flatten().copied().reduce(TestCounts::plus);
        let is_clear = |sum: &TestCounts| sum.failed > 0 || reports.iter().all(Option::is_some);
        (!reports.is_empty()).then(|| Self(sum.filter(is_clear)))
    }

    /// A runner's own summaries give the tests that passed. Words around them can only add failed and skipped ones.
    fn read(report: &str) -> Self {
        let (said, has_doubt) = in_words(report);
        Self(match TestCounts::of_output(report) {
            Some(summed) => Some(TestCounts {
                passed: summed.passed,
                failed: summed.failed.max(said.failed),
                skipped: summed.skipped.max(said.skipped),
            }),
            None => Some(said).filter(|said| said.failed > 0 || !has_doubt && *said != TestCounts::default()),
        })
    }

    pub fn span(self, theme: &Theme) -> Span<'static> {
        let Some(counts) = self.0 else { return Span::styled("agent says tests ran", theme.dim) };
        let style = match counts {
            TestCounts { failed: 1.., .. } => theme.error,
            TestCounts { skipped: 1.., .. } => theme.warning,
            _ => theme.dim,
        };
        Span::styled(format!("agent says {counts}"), style)
    }
}

/// The largest counts in free text, and whether it leaves doubt, as a failure without a number does.
fn in_words(report: &str) -> (TestCounts, bool) {
    let (mut most, mut has_doubt) = (TestCounts::default(), false);
    for phrase in report.to_lowercase().replace(", ", "\n").replace(',', "").split(['\n', ';', '|']) {
        let words: Vec<&str> =
            phrase.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let number = |index: Option<usize>| match *words.get(index?)? {
            "no" => Some(0),
            word => word.parse::<u64>().ok(),
        };
        for (index, word) in words.iter().enumerate() {
            let Some(outcome) = TestCounts::named(word, 1) else { continue };
            let noun = usize::from(index > 0 && words[index - 1].starts_with("test"));
            let (before, after) = (number(index.checked_sub(1 + noun)), number(Some(index + 1)));
            // `Passed: 4 Failed: 1` has its numbers after its words.
            let count =
                if phrase.contains(&format!("{word}:")) { after.or(before) } else { before.or(after) };
            let earlier = index.checked_sub(2 + noun);
            match (outcome, count) {
                (TestCounts { failed: 1, .. }, None) => has_doubt = true,
                (_, None) => {}
                (TestCounts { failed: 1, .. }, Some(count)) => most.failed = most.failed.max(count),
                (TestCounts { skipped: 1, .. }, Some(count)) => most.skipped = most.skipped.max(count),
                // `40/41 passed` names the total last.
                (_, Some(count)) => match number(earlier) {
                    Some(part) if part < count => most.failed = most.failed.max(count - part),
                    _ if earlier.is_some_and(|at| words[at] == "of") => has_doubt = true,
                    _ => most.passed = most.passed.max(count),
                },
            }
        }
    }
    (most, has_doubt)
}

#[cfg(test)]
mod tests {
    use super::TestResults;

    #[test]
    fn a_report_is_called_passed_only_when_nothing_says_otherwise() {
        for (report, expected) in [
            ("test result: ok. 41 passed; 0 failed; 2 ignored", Some("41 passed, 2 skipped")),
            ("test result: ok. 4 passed; 0 failed\ntest result: ok. 3 passed; 0 failed", Some("7 passed")),
            ("Tests run: 8, Failures: 0, Errors: 0, Skipped: 1", Some("7 passed, 1 skipped")),
            ("8 examples, 0 failures, 1 pending", Some("7 passed, 1 skipped")),
            ("7 passed, 1 skipped", Some("7 passed, 1 skipped")),
            ("All 1,204 tests passed, no failures.", Some("1204 passed")),
            ("41/41 passed", Some("41 passed")),
            ("Tests: 2 failed, 39 passed, 41 total", Some("2 failed, 39 passed")),
            ("Passed: 4 Failed: 1", Some("1 failed, 4 passed")),
            ("40/41 passed", Some("1 failed")),
            ("40 of 41 tests passed", None),
            ("12 passed\nFAILED test_upload", None),
            ("Looks fine", None),
        ] {
            assert_eq!(TestResults::read(report).0.map(|it| it.to_string()).as_deref(), expected, "{report}");
        }
    }

    #[test]
    fn a_counted_failure_is_never_lost_among_other_words() {
        let mut random = fastrand::Rng::with_seed(8);
        let words = ["passed", "tests", "of", "7", "no", "İ", ":", "/", "99999999999999999999"];
        for _ in 0..2000 {
            let noise: Vec<_> = (0..random.usize(..7)).map(|_| words[random.usize(..words.len())]).collect();
            let counts = TestResults::read(&(noise.join(" ") + "\n3 failed")).0;
            assert!(counts.is_some_and(|counts| counts.failed >= 3), "{noise:?}");
        }
    }
}
