//! One file's outline: the definitions that its change adds, removes or changes.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use crate::assess::{Comparison, FileCategory, FileReview, Texts};
use crate::console::review::compared::File;
use crate::coverage::State;
use crate::diff::Lines;
use crate::model::{Rationale, Side, Wording};
use crate::symbols::{self, Definition, Edit, Kind, NotParsed, indentation};
use crate::text;

/// How much of a definition's first line a hunk's heading can hold.
const HEADING_BYTES: usize = 400;

#[derive(Default)]
pub struct FileOutline {
    /// In the order of the diff.
    pub entries: Vec<Entry>,
    /// Why it has none. Its headings then come from patterns.
    pub not_parsed: Option<NotParsed>,
    /// For the old side and the new, the entry that each changed line belongs to.
    owners: [HashMap<usize, usize>; 2],
    old: Vec<Definition>,
    /// For each of `old`, the indentation and the safe text of the line that has its name.
    headings: Vec<(usize, String)>,
}

pub struct Entry {
    pub edit: Edit,
    pub definition: Definition,
    /// Its first changed line.
    pub place: Option<(Side, usize)>,
}

/// Which of the changed definitions on a card's lines its words name.
pub struct Naming<'a> {
    pub changed: usize,
    pub unnamed: Vec<&'a Entry>,
}

impl FileOutline {
    /// It reads and parses, so it is not for the UI thread. A file that cannot be read has an empty outline.
    pub fn read(file: &File, comparison: &Comparison, index: usize) -> Self {
        if file.review.category == FileCategory::Docs && symbols::Language::of(&file.review.path).is_none() {
            return Self { not_parsed: Some(NotParsed::NoGrammar), ..Self::default() };
        }
        match file.whole_text(comparison, index) {
            Ok(Some(texts)) => Self::of(&file.review, &texts),
            _ => Self { not_parsed: Some(NotParsed::Unread), ..Self::default() },
        }
    }

    fn of(review: &FileReview, texts: &Texts) -> Self {
        let (old_lines, new_lines) = (Lines::new(&texts.old), Lines::new(&texts.new));
        let old_path = review.old_path.as_ref().unwrap_or(&review.path);
        let parsed = symbols::parse(old_path, &texts.old)
            .and_then(|old| Ok((old, symbols::parse(&review.path, &texts.new)?)));
        let mut outline = Self::default();
        match parsed {
            Ok((old, new)) => {
                outline.list(review, [(&old_lines, &old), (&new_lines, &new)]);
                outline.old = old;
            }
            Err(why) => {
                outline.not_parsed = Some(why);
                outline.old = symbols::by_patterns(old_path, &texts.old, &texts.old);
            }
        }
        let first_lines = outline.old.iter().map(|each| old_lines.line(each.line));
        let heading = |line: &[u8]| {
            (indentation(line).unwrap_or(0), text::safe(line[..line.len().min(HEADING_BYTES)].trim_ascii()))
        };
        outline.headings = first_lines.map(heading).collect();
        outline
    }

    fn list(&mut self, review: &FileReview, sides: [(&Lines<'_>, &[Definition]); 2]) {
        let mut entry_of = [HashMap::new(), HashMap::new()];
        for change in symbols::changes(sides[0], sides[1], &review.runs) {
            for (side, index) in [change.old, change.new].into_iter().enumerate() {
                entry_of[side].extend(index.map(|index| (index, self.entries.len())));
            }
            let definition =
                change.new.map(|new| &sides[1].1[new]).or(change.old.map(|old| &sides[0].1[old]));
            let entry =
                |each: &Definition| Entry { edit: change.edit(), definition: each.clone(), place: None };
            self.entries.extend(definition.map(entry));
        }
        for (side, changed) in
            review.runs.iter().flat_map(|run| [(Side::Old, &run.old), (Side::New, &run.new)])
        {
            let (lines, definitions) = sides[side as usize];
            for line in changed.clone().filter(|&line| !lines.line(line).trim_ascii().is_empty()) {
                let mut around = symbols::around(definitions, line);
                let Some(&owner) = around.find_map(|index| entry_of[side as usize].get(&index)) else {
                    continue;
                };
                self.owners[side as usize].insert(line, owner);
                let entry = &mut self.entries[owner];
                // One that is all new or all gone is shown at its name, not at the comment above it.
                if entry.place.is_none() || entry.edit != Edit::Changed && line == entry.definition.line {
                    entry.place = Some((side, line));
                }
            }
        }
    }

    /// The entry that a changed line belongs to.
    pub fn entry_at(&self, side: Side, line: usize) -> Option<usize> {
        self.owners[side as usize].get(&line).copied()
    }

    /// The first line of the definition that the hunk after the `skipped` old lines is in, if that line is above the hunk.
    pub fn heading_after(&self, skipped: &Range<usize>, review: &FileReview) -> Option<&str> {
        let run = review.runs.get(review.runs.partition_point(|run| run.old.start < skipped.end))?;
        let added = run.new.clone().find_map(|line| indentation(review.new.line(line)?));
        // Added lines are in the definition above them only if they are indented further than it.
        let line = if run.old.is_empty() { run.old.start.checked_sub(1)? } else { run.old.start };
        let holds = |index: usize| {
            !run.old.is_empty()
                || self.old[index].lines.end > run.old.start
                || added > Some(self.headings[index].0)
        };
        let mut around = symbols::around(&self.old, line).filter(|&index| holds(index));
        around.find(|&index| self.old[index].line < skipped.end).map(|index| self.headings[index].1.as_str())
    }

    /// For a reason, whose rationales' indexes pass `is_own`. `None` if its lines are in no definition.
    pub fn naming(
        &self,
        review: &FileReview,
        is_own: impl Fn(usize) -> bool,
        rationale: &Rationale,
    ) -> Option<Naming<'_>> {
        let spans = review.coverage.spans.iter();
        let own = spans
            .filter(|span| span.state == State::Explained && span.rationales.iter().any(|&it| is_own(it)));
        let sides =
            own.flat_map(|span| [(Side::Old, span.lines.old.clone()), (Side::New, span.lines.new.clone())]);
        let owners = sides.flat_map(|(side, lines)| lines.filter_map(move |line| self.entry_at(side, line)));
        let changed =
            BTreeSet::from_iter(owners.filter(|&entry| self.entries[entry].definition.kind != Kind::Suite));
        let wording = Wording::of(rationale);
        let is_unnamed = |entry: &&Entry| !entry.definition.names().iter().any(|name| wording.names(name));
        let unnamed = changed.iter().map(|&entry| &self.entries[entry]).filter(is_unnamed).collect();
        (!changed.is_empty()).then_some(Naming { changed: changed.len(), unnamed })
    }
}
