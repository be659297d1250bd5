//! How many tests passed, failed and were skipped, as the summaries of the usual runners say.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestCounts {
    pub passed: u64,
    pub failed: u64,
    /// Also those that are ignored, pending, deselected or expected to fail.
    pub skipped: u64,
}

impl TestCounts {
    /// The sum of the summaries in `output`; `None` if it has none.
    pub fn of_output(output: &str) -> Option<Self> {
        let mut counter = TestCounter::default();
        output.lines().for_each(|line| counter.read(line));
        counter.total
    }

    /// There were tests, and none failed or was skipped.
    pub fn all_passed(self) -> bool {
        self.passed > 0 && self.failed == 0 && self.skipped == 0
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            passed: self.passed.saturating_add(other.passed),
            failed: self.failed.saturating_add(other.failed),
            skipped: self.skipped.saturating_add(other.skipped),
        }
    }

    /// `count` tests of the outcome that a runner calls `word`.
    pub fn named(word: &str, count: u64) -> Option<Self> {
        let none = Self::default();
        Some(match &*word.to_ascii_lowercase() {
            "pass" | "passed" | "passing" | "xpassed" => Self { passed: count, ..none },
            "fail" | "fails" | "failed" | "failing" | "failure" | "failures" | "error" | "errors"
            | "cancelled" => Self { failed: count, ..none },
            "skip" | "skips" | "skipped" | "ignored" | "pending" | "todo" | "xfailed" | "deselected" => {
                Self { skipped: count, ..none }
            }
            _ => return None,
        })
    }

    /// For a runner that gives the number of all tests, and not of those that passed.
    fn out_of(self, all: u64) -> Self {
        Self { passed: all.saturating_sub(self.failed).saturating_sub(self.skipped), ..self }
    }
}

/// As in `2 failed, 7 passed, 1 skipped`, without the zeros.
impl std::fmt::Display for TestCounts {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let counts = [(self.failed, "failed"), (self.passed, "passed"), (self.skipped, "skipped")];
        let parts =
            counts.iter().filter(|(count, _)| *count > 0).map(|(count, word)| format!("{count} {word}"));
        let text = Vec::from_iter(parts).join(", ");
        out.write_str(if text.is_empty() { "0 tests" } else { &text })
    }
}

/// Adds up the summaries in a runner's output, a line at a time.
#[derive(Default)]
pub struct TestCounter {
    pub total: Option<TestCounts>,
    /// Python's unittest says how many tests ran, and on a later line how they ended.
    ran: Option<u64>,
}

impl TestCounter {
    pub fn read(&mut self, line: &str) {
        if let Some(counts) = self.summary(line) {
            self.total = Some(self.total.unwrap_or_default().plus(counts));
        }
    }

    fn summary(&mut self, line: &str) -> Option<TestCounts> {
        let line = line.replace("expected failures=", "xfailed=");
        let words = line.split(|c: char| c.is_whitespace() || ",;:|=()[]".contains(c));
        let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
        let is_time = |word: &str| word.starts_with(|c: char| c.is_ascii_digit()) && word.ends_with('s');
        match words[..] {
            // cargo
            ["test", "result", ..] => numbers_first(&words),
            // maven, whose line for each class also has a time
            [
                "INFO" | "WARNING" | "ERROR",
                "Tests",
                "run",
                all,
                "Failures",
                _,
                "Errors",
                _,
                "Skipped",
                _,
                ..,
            ]
            | ["Tests", "run", all, "Failures", _, "Errors", _, "Skipped", _, ..] => {
                Some(words_first(&words)?.out_of(all.parse().ok()?))
                    .filter(|_| !line.contains("Time elapsed"))
            }
            // jest and vitest
            ["Tests", count, ..] if count.parse::<u64>().is_ok() => numbers_first(&words),
            // node --test
            ["#" | "ℹ", word, count] => TestCounts::named(word, count.parse().ok()?),
            // go test
            ["---", word @ ("PASS" | "FAIL" | "SKIP"), _, time] if is_time(time) => {
                TestCounts::named(word, 1)
            }
            // rspec and minitest
            [all, "example" | "examples" | "runs", ..] => {
                Some(numbers_first(&words)?.out_of(all.parse().ok()?))
            }
            // mocha
            [count, word @ ("pending" | "failing")] | [count, word @ "passing", _] => {
                TestCounts::named(word, count.parse().ok()?)
            }
            // unittest
            ["Ran", all, "test" | "tests", "in", _] => {
                self.ran = all.parse().ok();
                None
            }
            ["OK" | "FAILED", ..] => Some(words_first(&words).unwrap_or_default().out_of(self.ran.take()?)),
            // pytest, which after a minute gives the time twice
            ["no", "tests", "ran", "in", ..] => Some(TestCounts::default()),
            [count, .., "in", time] | [count, .., "in", time, _, _, _]
                if count.parse::<u64>().is_ok() && is_time(time) =>
            {
                numbers_first(&words)
            }
            _ => None,
        }
    }
}

/// The sum of pairs such as `7 passed`.
fn numbers_first(words: &[&str]) -> Option<TestCounts> {
    let count = |pair: &[&str]| TestCounts::named(pair[1], pair[0].parse().ok()?);
    words.windows(2).filter_map(count).reduce(TestCounts::plus)
}

/// The sum of pairs such as `Failures: 2`.
fn words_first(words: &[&str]) -> Option<TestCounts> {
    numbers_first(&Vec::from_iter(words.iter().rev().copied()))
}
