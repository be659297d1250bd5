//! The commits of a range, for a review in which their messages are the rationales.

use std::collections::HashMap;

use crate::assess::{Place, RangeCommit};
use crate::error::Result;
use crate::git::{Commit, Objects, Oid, Tree, Worktree, unless_missing};
use crate::parallel;

/// Each commit's tree is compared before the first file is shown.
const MOST_COMMITS: usize = 5000;

/// Gives `place` the commits that `tip` has and `base` lacks. Where it cannot, it adds a notice.
pub(super) fn add_commits(worktree: &Worktree, place: &mut Place, base: Option<Oid>, tip: Oid) -> Result<()> {
    let objects = &*place.objects;
    for end in base.into_iter().chain([tip]) {
        if unless_missing(objects.commit(end))?.is_none() {
            place
                .notices
                .push("One end of the range is a tree, so there are no commit messages to show.".into());
            return Ok(());
        }
    }
    let most = format!("--max-count={}", MOST_COMMITS + 1);
    let listed = worktree.known_commits(&["--topo-order", "--reverse", &most], &[tip], base.as_slice())?;
    if listed.len() > MOST_COMMITS {
        place
            .notices
            .push(format!("The range has over {MOST_COMMITS} commits, so their messages are not shown."));
        return Ok(());
    }
    match unless_missing(read(objects, &listed, &mut place.notices))? {
        Some(commits) => place.commits = commits,
        None => place.notices.push("This clone lacks trees of the range's commits, so their messages are not shown. Run `git fetch --refetch --no-filter`.".into()),
    }
    Ok(())
}

/// `listed` has parents first. Their parents outside the range come before them all.
fn read(objects: &Objects, listed: &[Commit], notices: &mut Vec<String>) -> Result<Vec<RangeCommit>> {
    let mut inside = Vec::new();
    for commit in listed {
        if commit.parents.is_empty() && !objects.commit(commit.id)?.parents.is_empty() {
            notices.push(format!(
                "This shallow clone ends at {:.8}, so what that commit and older ones wrote is unexplained. Run `git fetch --unshallow`.",
                commit.id.to_string()
            ));
        } else {
            inside.push(commit);
        }
    }
    // A root commit's parent is `None`, the empty tree.
    let parents = |commit: &Commit| match &commit.parents[..] {
        [] => vec![None],
        parents => parents.iter().copied().map(Some).collect(),
    };
    let mut outside = Vec::from_iter(inside.iter().flat_map(|commit| parents(commit)));
    let ids = std::collections::HashSet::<_>::from_iter(inside.iter().map(|commit| Some(commit.id)));
    outside.retain(|id| !ids.contains(id));
    outside.sort();
    outside.dedup();
    let all = Vec::from_iter(outside.iter().copied().chain(inside.iter().map(|commit| Some(commit.id))));
    let trees: Vec<Tree> = all.iter().map(|&id| objects.tree_of(id)).collect::<Result<_>>()?;
    let positions: HashMap<Option<Oid>, usize> = all.into_iter().zip(0..).collect();
    parallel::map(trees.len(), parallel::cores().min(trees.len() / 16), |index| {
        let tree = trees[index].clone();
        let Some(commit) = index.checked_sub(outside.len()).map(|index| inside[index]) else {
            return Ok(RangeCommit { tree, ..RangeCommit::default() });
        };
        let parents = Vec::from_iter(parents(commit).iter().map(|id| positions[id]));
        let changes = objects.changes(&trees[parents[0]], &tree)?;
        Ok(RangeCommit { tree, message: Some(objects.message(commit.id)?), parents, changes })
    })
}
