//! Which definitions a change adds, removes or changes.

use std::collections::{HashMap, VecDeque};

use super::{Definition, Kind, around};
use crate::diff::{LineMap, Lines, Run};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    Added,
    Removed,
    Changed,
}

/// A definition on the old side, the new side or both, as indexes into their lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change {
    pub old: Option<usize>,
    pub new: Option<usize>,
}

impl Change {
    pub fn edit(&self) -> Edit {
        match (self.old, self.new) {
            (None, _) => Edit::Added,
            (_, None) => Edit::Removed,
            _ => Edit::Changed,
        }
    }
}

/// A text and its definitions.
type Side<'a> = (&'a Lines<'a>, &'a [Definition]);

/// In the order of the diff. A changed line counts for the innermost definition around it only.
pub fn changes(old: Side<'_>, new: Side<'_>, runs: &[Run]) -> Vec<Change> {
    let map = LineMap { runs: runs.to_vec() };
    let old_of = pair(old.1, new.1, &map);
    let old_touched = touched(old, runs.iter().flat_map(|run| run.old.clone()));
    let new_touched = touched(new, runs.iter().flat_map(|run| run.new.clone()));
    let mut remains = vec![false; old.1.len()];
    old_of.iter().flatten().for_each(|&index| remains[index] = true);

    let mut found = Vec::new();
    for (index, definition) in old.1.iter().enumerate() {
        if !remains[index] && is_listed_alone(old.1, index, |parent| remains[parent]) {
            let place = map.follow(definition.line).unwrap_or_else(|run| run.new.start);
            found.push((place, Change { old: Some(index), new: None }));
        }
    }
    for (index, definition) in new.1.iter().enumerate() {
        let is_listed = match old_of[index] {
            None => is_listed_alone(new.1, index, |parent| old_of[parent].is_some()),
            Some(before) => {
                let is_same =
                    old.0.slice(old.1[before].lines.clone()) == new.0.slice(definition.lines.clone());
                (old_touched[before] || new_touched[index]) && definition.kind != Kind::Scope && !is_same
            }
        };
        if is_listed {
            found.push((definition.line, Change { old: old_of[index], new: Some(index) }));
        }
    }
    found.sort_by_key(|&(place, _)| place);
    found.into_iter().map(|(_, change)| change).collect()
}

/// Whether a definition that only one side has is worth listing. A local helper of such a function is not.
fn is_listed_alone(definitions: &[Definition], index: usize, on_both_sides: impl Fn(usize) -> bool) -> bool {
    let is_local = |parent: usize| {
        !on_both_sides(parent) && matches!(definitions[parent].kind, Kind::Function | Kind::Test)
    };
    match definitions[index].kind {
        Kind::Scope | Kind::Suite => false,
        Kind::Test => true,
        Kind::Function | Kind::Type => !definitions[index].parent.is_some_and(is_local),
    }
}

/// For each new definition, the old one of the same name. Among overloads, an unchanged line decides.
fn pair(old: &[Definition], new: &[Definition], map: &LineMap) -> Vec<Option<usize>> {
    let places: HashMap<(&str, usize), usize> =
        new.iter().enumerate().map(|(index, each)| ((each.qualified.as_str(), each.line), index)).collect();
    let mut old_of = vec![None; new.len()];
    let mut left: HashMap<&str, VecDeque<usize>> = HashMap::new();
    for (index, definition) in old.iter().enumerate() {
        let name = definition.qualified.as_str();
        match map.follow(definition.line).ok().and_then(|line| places.get(&(name, line))) {
            Some(&after) if old_of[after].is_none() => old_of[after] = Some(index),
            _ => left.entry(name).or_default().push_back(index),
        }
    }
    for (before, definition) in old_of.iter_mut().zip(new).filter(|(before, _)| before.is_none()) {
        *before = left.get_mut(definition.qualified.as_str()).and_then(VecDeque::pop_front);
    }
    old_of
}

/// For each definition, whether it is the innermost around one of the `changed` lines that are not blank.
fn touched((lines, definitions): Side<'_>, changed: impl Iterator<Item = usize>) -> Vec<bool> {
    let mut touched = vec![false; definitions.len()];
    let written = changed.filter(|&line| !lines.line(line).trim_ascii().is_empty());
    written.filter_map(|line| around(definitions, line).next()).for_each(|index| touched[index] = true);
    touched
}
