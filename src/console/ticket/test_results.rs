//! What the agent's test report says, in a few words for the header.

use ratatui::text::Span;

use super::summary::current_artifacts;
use crate::console::theme::Theme;
use crate::model::{ArtifactKind, TicketDetail};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestResults {
    Passed(u64),
    Failed(u64),
    /// There is a report, but no clear counts could be found in it.
    Reported,
}

impl TestResults {
    pub fn of_newest_delivery(detail: &TicketDetail) -> Option<Self> {
        let report = |artifact: &crate::model::Artifact| {
            let count = |word| Some(format!("{} {word}", artifact.metadata.get(word)?.read::<u64>()?));
            let counts = ["passed", "failed"].into_iter().filter_map(count);
            let parts = counts.chain([artifact.label.clone()]).chain(artifact.content.clone());
            Self::read(&Vec::from_iter(parts).join("\n"))
        };
        let reports = current_artifacts(detail, ArtifactKind::TestResults).map(report);
        reports.reduce(|one, other| match (one, other) {
            (Self::Failed(one), Self::Failed(other)) => Self::Failed(one.saturating_add(other)),
            (failed @ Self::Failed(_), _) | (_, failed @ Self::Failed(_)) => failed,
            (Self::Passed(one), Self::Passed(other)) => Self::Passed(one.saturating_add(other)),
            _ => Self::Reported,
        })
    }

    /// Takes the largest counts. It says "passed" only if every mention of failure comes with a zero.
    fn read(report: &str) -> Self {
        let (mut passed, mut failed, mut doubt) = (0, 0, false);
        for phrase in report.to_lowercase().replace(", ", "\n").replace(',', "").split(['\n', ';', '|']) {
            let words: Vec<&str> =
                phrase.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
            let number = |index: Option<usize>| match *words.get(index?)? {
                "no" => Some(0),
                word => word.parse::<u64>().ok(),
            };
            for (index, word) in words.iter().enumerate() {
                let skipped = usize::from(index > 0 && words[index - 1].starts_with("test"));
                let before = number(index.checked_sub(1 + skipped));
                let after = number(Some(index + 1));
                // `Passed: 4 Failed: 1` has its numbers after its words.
                let count =
                    if phrase.contains(&format!("{word}:")) { after.or(before) } else { before.or(after) };
                match (*word, count) {
                    // `40/41 passed` names the total last.
                    ("passed" | "passing" | "pass", Some(count)) => {
                        match number(index.checked_sub(2 + skipped)) {
                            Some(part) if part < count => failed = failed.max(count - part),
                            _ if index.checked_sub(2 + skipped).is_some_and(|at| words[at] == "of") => {
                                doubt = true
                            }
                            _ => passed = passed.max(count),
                        }
                    }
                    (
                        "failed" | "failing" | "fail" | "fails" | "failure" | "failures" | "error" | "errors",
                        count,
                    ) => {
                        doubt |= count.is_none();
                        failed = failed.max(count.unwrap_or(0));
                    }
                    _ => {}
                }
            }
        }
        match (passed, failed) {
            (_, 1..) => Self::Failed(failed),
            (1.., _) if !doubt => Self::Passed(passed),
            _ => Self::Reported,
        }
    }

    pub fn span(self, theme: &Theme) -> Span<'static> {
        match self {
            Self::Passed(count) => Span::styled(format!("tests {count} passed"), theme.good),
            Self::Failed(count) => Span::styled(format!("tests {count} failed"), theme.error),
            Self::Reported => Span::styled("tests reported", theme.dim),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::TestResults::{self, *};

    #[test]
    fn a_report_is_called_passed_only_when_nothing_says_otherwise() {
        for (report, expected) in [
            ("test result: ok. 41 passed; 0 failed; 2 ignored", Passed(41)),
            ("All 1,204 tests passed, no failures.", Passed(1204)),
            ("41/41 passed", Passed(41)),
            ("Tests: 2 failed, 39 passed, 41 total", Failed(2)),
            ("Passed: 4 Failed: 1", Failed(1)),
            ("40/41 passed", Failed(1)),
            ("40 of 41 tests passed", Reported),
            ("12 passed\nFAILED test_upload", Reported),
            ("Looks fine", Reported),
        ] {
            assert_eq!(TestResults::read(report), expected, "{report}");
        }
    }

    #[test]
    fn a_counted_failure_is_never_lost_among_other_words() {
        let mut random = fastrand::Rng::with_seed(8);
        let words = ["passed", "tests", "of", "7", "no", "İ", ":", "/", "99999999999999999999"];
        for _ in 0..2000 {
            let noise: Vec<_> = (0..random.usize(..7)).map(|_| words[random.usize(..words.len())]).collect();
            assert!(matches!(TestResults::read(&(noise.join(" ") + "\n3 failed")), Failed(3..)), "{noise:?}");
        }
    }
}
