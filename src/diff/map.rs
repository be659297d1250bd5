use std::ops::Range;

use super::Run;
use crate::error::Result;

/// Follows lines from one version of a file to another.
#[derive(Clone, Debug, Default)]
pub struct LineMap {
    pub runs: Vec<Run>,
}

impl LineMap {
    pub fn between(old: &[u8], new: &[u8]) -> Result<Self> {
        Ok(Self { runs: super::runs(old, new)? })
    }

    pub fn reversed(&self) -> Self {
        Self {
            runs: self.runs.iter().map(|run| Run { old: run.new.clone(), new: run.old.clone() }).collect(),
        }
    }

    /// Where an old line is now, or the run that changed it.
    pub fn follow(&self, line: usize) -> Result<usize, &Run> {
        let passed = self.runs.partition_point(|run| run.old.end <= line);
        match self.runs.get(passed) {
            Some(run) if run.old.start <= line => Err(run),
            _ => Ok(self.runs[..passed].last().map_or(line, |run| line - run.old.end + run.new.end)),
        }
    }

    /// Where old lines are now, together with whatever replaced some of them.
    pub fn follow_range(&self, lines: &Range<usize>) -> Range<usize> {
        let start = self.follow(lines.start).unwrap_or_else(|run| run.new.start);
        if lines.is_empty() {
            return start..start;
        }
        start..self.follow(lines.end - 1).map_or_else(|run| run.new.end, |last| last + 1)
    }
}
