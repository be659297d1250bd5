//! Reads one file at each commit that changed it, and finds what explains each of its changes.

use std::rc::Rc;

use super::said::Claims;
use super::{CommitIndex, FileCommits};
use crate::coverage::{Blame, ByCommits, FileDiff, Origin, Parent, Step, Words};
use crate::diff;
use crate::error::Result;
use crate::git::{Change, Entry, Objects, Tree};
use crate::model::RecordedRationale;

/// A file in one tree.
#[derive(PartialEq)]
pub(super) struct Found {
    /// An index into the file's names.
    name: Option<usize>,
    entry: Option<Entry>,
}

impl FileCommits {
    pub(super) fn find(&self, objects: &Objects, tree: &Tree) -> Result<Found> {
        for (index, name) in self.names.iter().enumerate() {
            if let entry @ Some(_) = objects.entry_in_places(tree, name)? {
                return Ok(Found { name: Some(index), entry });
            }
        }
        Ok(Found { name: None, entry: None })
    }
}

struct Version {
    found: Found,
    text: Vec<u8>,
    origins: Vec<Origin>,
}

struct FileHistory<'a> {
    objects: &'a Objects,
    all: &'a [RecordedRationale],
    blame: Blame,
    /// What each number of `Words` stands for.
    words: Vec<Vec<usize>>,
    /// Of the newest changes of its name, its mode and its content.
    lineless: [Words; 3],
}

impl CommitIndex {
    /// `None` if no commit changed the file.
    pub fn explain(
        &self,
        objects: &Objects,
        all: &[RecordedRationale],
        change: &Change,
        reviewed: &FileDiff<'_>,
    ) -> Result<Option<ByCommits>> {
        let Some(file) = self.by_file.get(&change.path) else { return Ok(None) };
        let read = |found: &Found| -> Result<Vec<u8>> {
            let entry = found.entry.as_ref().filter(|_| !reviewed.runs.is_empty());
            Ok(objects.load_converted(&change.path, entry)?.into_text())
        };
        let text = if reviewed.runs.is_empty() { &[] } else { reviewed.old.bytes() };
        let (blame, origins) = Blame::new(text);
        let found =
            Found { name: change.old.as_ref().map(|_| file.names.len() - 1), entry: change.old.clone() };
        let base = Rc::new(Version { found, text: text.to_vec(), origins });
        let mut history = FileHistory { objects, all, blame, words: Vec::new(), lineless: [None; 3] };

        // A version is dropped once its commit's last child is read, so a long history holds only a few.
        let mut children = vec![0_usize; self.commits.len()];
        self.commits.iter().flat_map(|commit| &commit.parents).for_each(|&parent| children[parent] += 1);
        let mut versions: Vec<Rc<Version>> = Vec::with_capacity(self.commits.len());
        for (index, commit) in self.commits.iter().enumerate() {
            let version = match (&commit.parents[..], file.edits.get(&index)) {
                ([], _) => {
                    history.add(Step::Outside, &[&base], file.find(objects, &commit.tree)?, &[], read)?
                }
                ([first, ..], None) => Rc::clone(&versions[*first]),
                (parents, Some(own)) => {
                    let step = if parents.len() > 1 { Step::Merge } else { Step::Commit };
                    let parents = Vec::from_iter(parents.iter().map(|&parent| &versions[parent]));
                    history.add(step, &parents, file.find(objects, &commit.tree)?, own, read)?
                }
            };
            versions.push(version);
            for &parent in &commit.parents {
                children[parent] -= 1;
                if children[parent] == 0 {
                    versions[parent] = Rc::clone(&base);
                }
            }
        }
        let mut newest = versions.pop().unwrap_or_else(|| Rc::clone(&base));
        let now = Found { name: change.new.as_ref().map(|_| 0), entry: change.new.clone() };
        let mut taken_out = Vec::new();
        if newest.found != now {
            let text = if reviewed.runs.is_empty() { &[] } else { reviewed.new.bytes() };
            // A line that one commit removed and another put back is the old side's again, and may be removed now.
            let again = Parent { origins: &base.origins, runs: diff::runs(&base.text, &newest.text)? }.kept();
            let origins =
                Vec::from_iter(again.iter().zip(&newest.origins).map(|(again, own)| again.unwrap_or(*own)));
            taken_out = Parent { origins: &origins, runs: diff::runs(&newest.text, text)? }.taken_out();
            let found = Found { entry: newest.found.entry.clone(), ..newest.found };
            let committed = Rc::new(Version { found, text: newest.text.clone(), origins });
            newest = history.add(Step::Uncommitted, &[&committed], now, &[], |_| Ok(text.to_vec()))?;
        }
        let has = [reviewed.lineless.name, reviewed.lineless.mode, reviewed.lineless.content];
        Ok(Some(ByCommits {
            runs: history.blame.words_of_runs(reviewed, &newest.origins),
            lineless: history
                .lineless
                .into_iter()
                .zip(has)
                .filter(|&(_, has)| has)
                .map(|(words, _)| words)
                .collect(),
            rationales: history.words,
            taken_out,
        }))
    }
}

impl FileHistory<'_> {
    /// The version that is `found`, and that `own` rationales explain.
    fn add(
        &mut self,
        step: Step,
        parents: &[&Rc<Version>],
        found: Found,
        own: &[usize],
        read: impl Fn(&Found) -> Result<Vec<u8>>,
    ) -> Result<Rc<Version>> {
        if let Some(same) = parents.iter().find(|parent| parent.found == found) {
            return Ok(Rc::clone(same));
        }
        let text = read(&found)?;
        let mut compared = Vec::new();
        for parent in parents {
            compared.push(Parent { origins: &parent.origins, runs: diff::runs(&parent.text, &text)? });
        }
        let claims = Claims::new(own, self.all, &compared[0].runs);
        let others = self.number(claims.others);
        let by_line = claims.by_line.map(|side| {
            std::collections::HashMap::<_, _>::from_iter(
                side.into_iter().map(|(line, own)| (line, self.number(own))),
            )
        });
        let origins =
            self.blame.add(step, &compared, |side, line| by_line[side].get(&line).copied().unwrap_or(others));
        if step != Step::Outside {
            let whole = self.number(own.iter().rev().copied().collect());
            let mut changed = [true; 3];
            for before in parents.iter().map(|parent| &parent.found) {
                let [then, now] = [before, &found].map(|found| found.entry.as_ref());
                let id = |entry: Option<&Entry>| entry.map(|entry| self.objects.id_of(entry)).transpose();
                changed[0] &= before.name != found.name;
                changed[1] &= then.map(|entry| entry.mode) != now.map(|entry| entry.mode);
                changed[2] &= id(then)? != id(now)?
                    || then.map(|it| it.mode.is_file()) != now.map(|it| it.mode.is_file());
            }
            self.lineless
                .iter_mut()
                .zip(changed)
                .filter(|(_, changed)| *changed)
                .for_each(|(words, _)| *words = whole);
        }
        Ok(Rc::new(Version { found, text, origins }))
    }

    /// The number that stands for `rationales`.
    fn number(&mut self, rationales: Vec<usize>) -> Words {
        if rationales.is_empty() {
            return None;
        }
        self.words.iter().rposition(|known| *known == rationales).or_else(|| {
            self.words.push(rationales);
            Some(self.words.len() - 1)
        })
    }
}
