//! Follows the edits that were made between two turns to the tree under review. No agent was at work then,
//! so this ticket's rationales do not explain them.

use std::collections::HashSet;
use std::ops::Range;

use super::claim::{distance, overlap};
use super::evidence::{FileEvidence, StandingEdit};
use super::{FileBetweenTurns, FileDiff};
use crate::diff::{LineMap, Lines, Run};
use crate::error::Result;

impl FileEvidence {
    pub fn add_between_turns(&mut self, reviewed: &FileDiff<'_>, file: &FileBetweenTurns<'_>) -> Result<()> {
        self.parts_between_turns.name |= file.changed.name;
        self.parts_between_turns.mode |= file.changed.mode;
        self.parts_between_turns.content |= file.changed.content;

        let (before, after) = (Lines::new(file.before), Lines::new(file.after));
        let edits = LineMap::between(file.before, file.after)?.runs;
        let to_old = LineMap::between(file.before, reviewed.old.bytes())?;
        let later = LineMap::between(file.after, reviewed.new.bytes())?;
        let later_is_layout = reviewed.only_layout(&after, reviewed.new, &later.runs);
        let common = trimmed(&before, 0..before.len());
        for (edit, is_layout) in edits.iter().zip(reviewed.only_layout(&before, &after, &edits)) {
            let mut old = Vec::from_iter(edit.old.clone().filter_map(|line| to_old.follow(line).ok()));
            let mut new = Vec::from_iter(edit.new.clone().filter_map(|line| later.follow(line).ok()));
            if is_layout {
                self.note(old, new, |evidence| evidence.reformatted_between_turns = true);
                continue;
            }
            // To indent, wrap or move a line is not to rewrite it. A line that was there before, such as `}`, is
            // too common to be told again in another place.
            let gone = trimmed(&after, edit.new.clone().filter(|&line| later.follow(line).is_err()));
            for (run, &is_layout) in later.runs.iter().zip(&later_is_layout).filter(|_| !gone.is_empty()) {
                let is_here = overlap(&run.old, &edit.new);
                let is_kept = |text: &[u8]| gone.contains(text) && (is_here || !common.contains(text));
                let is_same =
                    |&line: &usize| is_here && is_layout || is_kept(reviewed.new.line(line).trim_ascii());
                new.extend(run.new.clone().filter(is_same));
            }
            let place = match edit.new.is_empty() {
                true => place_of_deletion(edit, &before, &later, reviewed.new),
                false => new.iter().min().copied(),
            };
            old.extend(lookalikes(&old, reviewed.old, reviewed.runs, |run| &run.old));
            new.extend(lookalikes(&new, reviewed.new, reviewed.runs, |run| &run.new));
            self.note(old.clone(), new.clone(), |evidence| evidence.between_turns = true);
            self.edits_between_turns.extend(place.map(|place| StandingEdit { old, new, place }));
        }
        Ok(())
    }
}

/// Without blank lines.
fn trimmed<'a>(text: &'a Lines<'_>, lines: impl Iterator<Item = usize>) -> HashSet<&'a [u8]> {
    lines.map(|line| text.line(line).trim_ascii()).filter(|line| !line.is_empty()).collect()
}

/// `None` if a later edit put the lines back, or rewrote what was on both sides of them.
fn place_of_deletion(edit: &Run, before: &Lines<'_>, later: &LineMap, now: &Lines<'_>) -> Option<usize> {
    let is_undone = later.runs.iter().any(|run| {
        (run.old.start + 1..run.old.end).contains(&edit.new.start)
            || run.old == edit.new && now.slice(run.new.clone()) == before.slice(edit.old.clone())
    });
    (!is_undone).then(|| later.follow_range(&edit.new).start)
}

/// Among equal lines, two diffs may disagree on which one changed. For those of `lines` that the reviewed diff
/// takes for unchanged, these are the equal lines nearby that it shows instead.
fn lookalikes(
    lines: &[usize],
    text: &Lines<'_>,
    runs: &[Run],
    side: fn(&Run) -> &Range<usize>,
) -> Vec<usize> {
    let Some((&first, &last)) = lines.iter().min().zip(lines.iter().max()) else { return Vec::new() };
    let is_near = |changed: &&Range<usize>| distance(changed, &(first..last + 1)) <= lines.len();
    let near = Vec::from_iter(runs.iter().map(side).filter(is_near));
    let hidden = lines.iter().filter(|line| !near.iter().any(|changed| changed.contains(line)));
    let hidden: HashSet<&[u8]> = hidden.map(|&line| text.line(line)).collect();
    near.into_iter().cloned().flatten().filter(|&line| hidden.contains(text.line(line))).collect()
}
