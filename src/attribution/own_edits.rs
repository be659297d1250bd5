//! Takes the agent's edits out of an incoming commit that mixes them with others', such as a squash with
//! additions. Otherwise those edits would join the base and escape review.

use std::collections::{HashMap, HashSet};

use git2::{FileFavor, Oid};

use crate::diff::{self, Lines};
use crate::error::Result;
use crate::git::{Change, Entry, Objects, Tree, Worktree, unless_missing};
use crate::model::RepoPath;

/// How many of the own commits are tried as the tip that was pushed and then squashed.
const TIPS_TRIED: usize = 5;

pub(super) struct OwnEditFilter<'a> {
    worktree: &'a Worktree,
    objects: &'a Objects,
    /// Own commits, the likeliest first, each with its time.
    own: Vec<(Oid, i64)>,
    /// The files that those changed, each with whether it was there before.
    paths: HashMap<RepoPath, bool>,
    /// The working tree.
    now: &'a Tree,
}

impl<'a> OwnEditFilter<'a> {
    pub fn new(worktree: &'a Worktree, objects: &'a Objects, own: &[Oid], now: &'a Tree) -> Result<Self> {
        let mut filter = Self { worktree, objects, own: Vec::new(), paths: HashMap::new(), now };
        for &id in own {
            let Some(header) = unless_missing(objects.commit(id))? else { continue };
            filter.own.push((id, header.second));
            if let [parent] = header.parents[..] {
                let changes = unless_missing(objects.changes_between(Some(parent), id))?.unwrap_or_default();
                filter.paths.extend(changes.into_iter().map(|change| (change.path, change.old.is_some())));
            }
        }
        Ok(filter)
    }

    /// The tree of `commit` without the work's edits; `None` if it holds none.
    pub fn without_own(&self, commit: Oid, parent: Oid) -> Result<Option<Tree>> {
        let (objects, second) = (self.objects, self.objects.commit(commit)?.second);
        let tips: Vec<Oid> =
            self.own.iter().filter(|own| own.1 <= second).map(|own| own.0).take(TIPS_TRIED).collect();
        if tips.is_empty() {
            return Ok(None);
        }
        let before = objects.tree_of(Some(parent))?;
        let mut theirs = objects.changes_between(Some(parent), commit)?;
        let mut may_be_renamed = false;
        for (path, _) in self.paths.iter().filter(|&(_, &was_there)| was_there) {
            may_be_renamed = may_be_renamed || objects.entry(&before, path)?.is_none();
        }
        if !may_be_renamed && !theirs.iter().any(|change| self.paths.contains_key(&change.path)) {
            return Ok(None);
        }
        theirs = objects.pair_renames(theirs)?;

        let mut tree = None;
        for tip in tips {
            // If one is an ancestor of the other, `commit` is no copy of `tip`.
            let fork = self.worktree.merge_base(tip, &[commit])?.filter(|fork| ![tip, commit].contains(fork));
            let Some(fork) = fork else { continue };
            for ours in objects.pair_renames(objects.changes_between(Some(fork), tip)?)? {
                let mut was_renamed = ours.old.is_some();
                for name in ours.names() {
                    was_renamed = was_renamed && objects.entry(&before, name)?.is_none();
                }
                let is_about_it = |change: &Change| {
                    was_renamed || change.names().any(|name| ours.names().any(|own| own == name))
                };
                for index in 0..theirs.len() {
                    if is_about_it(&theirs[index])
                        && let Some(rest) = self.subtract(&theirs[index], &ours)?
                    {
                        let change = theirs.remove(index);
                        let tree = match &mut tree {
                            Some(tree) => tree,
                            none => none.insert(objects.tree_of(Some(commit))?),
                        };
                        let same_rename = change.old_path.filter(|from| ours.old_path.as_ref() == Some(from));
                        tree.set(change.path.clone(), None);
                        tree.set(same_rename.unwrap_or(change.path), rest);
                        break;
                    }
                }
            }
        }
        Ok(tree)
    }

    /// The file with `theirs` applied but not `ours`; `None` if `theirs` does not contain `ours`. An edit that the
    /// agent has since undone is not subtracted, so that the review shows the undoing.
    fn subtract(&self, theirs: &Change, ours: &Change) -> Result<Option<Option<Entry>>> {
        let objects = self.objects;
        let now = objects.entry(self.now, &theirs.path)?;
        let (Some(own), Some(their)) = (ChangedLines::of(objects, ours)?, ChangedLines::of(objects, theirs)?)
        else {
            let is_same = theirs.path == ours.path
                && objects.alike(theirs.new.as_ref(), ours.new.as_ref())?
                && objects.alike(now.as_ref(), ours.new.as_ref())?;
            return Ok(is_same.then(|| theirs.old.clone()));
        };
        let now = objects.load(now.as_ref())?;
        let now: HashSet<&[u8]> = lines(now.text()).collect();
        let still_holds = |(is_added, line): &ChangedLine| now.contains(&line[..]) == *is_added;
        let shared: Vec<&ChangedLine> = own.distinctive.intersection(&their.distinctive).collect();
        if !own.distinctive.is_empty() && !shared.iter().copied().any(still_holds) {
            return Ok(None);
        }
        if own.all == their.all && !own.distinctive.is_empty() {
            return Ok(Some(theirs.old.clone()));
        }
        let is_whole = own.all.iter().all(|(line, count)| their.all.get(line) >= Some(count));
        if let (true, Some(after), Some(file)) = (is_whole, &ours.new, &theirs.new) {
            let empty = Entry::empty(file.mode);
            let rest =
                objects.merge_file(after, file, ours.old.as_ref().unwrap_or(&empty), FileFavor::Ours)?;
            // Where the edits touch, the merge has left ours in.
            let left = ChangedLines::of(objects, &Change { new: Some(rest.clone()), ..theirs.clone() })?;
            if left.is_none_or(|left| left.distinctive.is_disjoint(&own.distinctive)) {
                return Ok((!objects.alike(Some(&rest), Some(file))?).then_some(Some(rest)));
            }
        }
        // The edits cannot be separated, so both are reviewed if they are mostly the agent's. Shared removals
        // are weak evidence (any two edits of a line remove it), and count only if the agent added nothing.
        let added = |edit: &ChangedLines| edit.distinctive.iter().filter(|line| line.0).count();
        let is_mostly_own = match (added(&own), shared.iter().filter(|line| line.0).count()) {
            (0, _) => {
                !shared.is_empty()
                    && shared.len() == own.distinctive.len()
                    && their.distinctive.iter().all(still_holds)
            }
            (by_us, by_both) => by_both > 0 && by_both * 2 >= by_us.min(added(&their)),
        };
        Ok((is_whole || is_mostly_own).then(|| theirs.old.clone()))
    }
}

/// A line, with whether it was added.
type ChangedLine = (bool, Vec<u8>);

struct ChangedLines {
    all: HashMap<ChangedLine, usize>,
    /// The changed lines that contain a word, and occur nowhere in the file's other version.
    distinctive: HashSet<ChangedLine>,
}

impl ChangedLines {
    /// `None` for a deletion, and for a change without lines.
    fn of(objects: &Objects, change: &Change) -> Result<Option<Self>> {
        let sides = objects.sides(change)?;
        let texts = sides.each_ref().map(|side| side.text());
        let runs = diff::runs(texts[0], texts[1])?;
        let mut edit = Self { all: HashMap::new(), distinctive: HashSet::new() };
        for is_added in [false, true] {
            let (side, other) = (Lines::new(texts[usize::from(is_added)]), texts[usize::from(!is_added)]);
            let other: HashSet<&[u8]> = lines(other).collect();
            for run in &runs {
                for line in lines(side.slice(if is_added { &run.new } else { &run.old }.clone())) {
                    *edit.all.entry((is_added, line.to_vec())).or_default() += 1;
                    let has_word = line.iter().any(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii());
                    edit.distinctive
                        .extend((has_word && !other.contains(line)).then(|| (is_added, line.to_vec())));
                }
            }
        }
        Ok((change.new.is_some() && !edit.all.is_empty()).then_some(edit))
    }
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n')
}
