//! Which two revisions of a repository hold a mission's work.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use bstr::ByteSlice;
use jiff::Timestamp;

use crate::error::Result;
use crate::git::{No, Objects, Worktree, unless_missing};
use crate::model::RepoPath;

/// The base before the first commit.
const NO_COMMIT: &str = "HEAD";

#[derive(Clone)]
pub(super) struct Revisions {
    pub worktree: Worktree,
    /// The folder in which the agent ran: the resource's, or with a branch the root.
    pub folder: RepoPath,
    /// A commit id, or `HEAD` before the first commit.
    pub base: String,
    /// The tip of a branch that is checked out nowhere; `None` for the working tree.
    pub commit: Option<String>,
    /// What is compared with what, as a sentence.
    pub words: String,
    /// The mission has a branch, which this repository lacks and may never have had.
    pub lacks_branch: bool,
    /// The base is from before the work, so that commits show too.
    has_fork_point: bool,
}

impl Revisions {
    /// Work that has no branch of its own.
    pub fn uncommitted(worktree: Worktree, folder: RepoPath) -> Result<Self> {
        let words = format!(
            "It has no branch, so {} is compared with HEAD: committed work does not show, and others' edits do.",
            worktree.root.display()
        );
        let base = head(&worktree)?.unwrap_or_else(|| NO_COMMIT.into());
        Ok(Self { worktree, folder, base, commit: None, words, lacks_branch: false, has_fork_point: false })
    }

    pub fn without_branch(self, words: String) -> Self {
        Self { words, lacks_branch: true, ..self }
    }

    /// For work without a branch, where hooks saw the commit `head` at its start.
    pub fn start_at(&mut self, head: &str) {
        if !self.has_fork_point && self.commit.is_none() {
            let root = self.worktree.root.display();
            self.words = format!(
                "It has no branch, so {root} is compared with the commit at which the agent began: others' edits and commits show too."
            );
            self.base = head.into();
        }
    }

    /// Whatever is checked out in a folder that the user named.
    pub fn of_head(worktree: Worktree, base_branch: Option<&str>) -> Result<Self> {
        let bases = base_tips(&worktree, base_branch)?;
        let fork = head(&worktree)?.map(|tip| fork_point(&worktree, &tip, &bases)).transpose()?;
        let Some(base) = fork.flatten() else {
            return Self::uncommitted(worktree, RepoPath::default());
        };
        let words = format!("Its branch was not found, so {} stands in for it.", worktree.root.display());
        Ok(Self {
            worktree,
            folder: RepoPath::default(),
            base,
            commit: None,
            words,
            lacks_branch: false,
            has_fork_point: true,
        })
    }

    /// `None` if the repository knows nothing of the branch.
    pub fn of_branch(repository: &Worktree, branch: &str, base_branch: Option<&str>) -> Result<Option<Self>> {
        let bases = base_tips(repository, base_branch)?;
        let checkout = checkout_of(repository, branch)?;
        let tip = match &checkout {
            Some(checkout) => head(checkout)?,
            None => match newest(repository, tips(repository, branch)?)? {
                None => merged_tip(repository, branch, &bases)?,
                tip => tip,
            },
        };
        let Some(tip) = tip else { return Ok(None) };
        let base_name = base_branch.unwrap_or("the default branch");
        let place = match &checkout {
            Some(checkout) => format!("The branch {branch} in {}", checkout.root.display()),
            None => format!("The branch {branch}, which is checked out nowhere here,"),
        };
        let fork = fork_point(repository, &tip, &bases)?;
        let has_fork_point = fork.is_some();
        let (base, words) = match fork {
            Some(base) => (base, format!("{place} is compared with its merge base with {base_name}.")),
            None => (
                tip.clone(),
                format!("{place} has no merge base with {base_name}, so its commits do not show."),
            ),
        };
        let commit = checkout.is_none().then_some(tip);
        let worktree = checkout.unwrap_or_else(|| repository.clone());
        Ok(Some(Self {
            worktree,
            folder: RepoPath::default(),
            base,
            commit,
            words,
            lacks_branch: false,
            has_fork_point,
        }))
    }

    /// A file of `folder`. Empty if there is none, or a partial clone lacks it.
    pub fn file_in_base(&self, path: &str) -> Result<String> {
        let objects = Objects::open(Some(&self.worktree), None);
        let tree = objects.tree_named(Some(&*self.base).filter(|&base| base != NO_COMMIT))?;
        let file =
            unless_missing(objects.load(objects.entry(&tree, &self.folder.join(path.as_bytes()))?.as_ref()))?;
        Ok(String::from_utf8_lossy(&file.unwrap_or_default().bytes).trim().to_owned())
    }

    /// How many commits since `began` are in the base although they may be the agent's.
    pub fn unseen_commits(&self, began: Timestamp) -> Result<usize> {
        if self.has_fork_point || self.base == NO_COMMIT {
            return Ok(0);
        }
        let since = format!("--since=@{} +0000", began.as_second());
        let commits = self.worktree.git(&["rev-list", "--min-parents=1", &since, &self.base, "--"]).text()?;
        Ok(commits.lines().count())
    }
}

/// `None` before the first commit.
fn head(worktree: &Worktree) -> Result<Option<String>> {
    Ok(worktree.rev_parse("HEAD^{commit}")?.map(|id| id.to_string()))
}

fn merge_base(repository: &Worktree, one: &str, others: &[impl AsRef<OsStr>]) -> Result<Option<String>> {
    repository.git(&["merge-base", one]).args(others).answer(No::UnknownOrNoMatch)
}

/// A branch's commits, here and at each remote. Its name came from a server, so git only sees it in a pattern.
fn tips(repository: &Worktree, branch: &str) -> Result<Vec<String>> {
    let (local, remote) = (format!("refs/heads/{branch}"), format!("refs/remotes/*/{branch}"));
    let also = format!("refs/remotes/{branch}");
    let refs = repository
        .git(&["for-each-ref", "--format=%(objectname) %(refname)", &local, &remote, &also])
        .text()?;
    let exact = |line: &str| {
        let (id, name) = line.split_once(' ')?;
        name.strip_suffix(branch)?.ends_with('/').then(|| id.to_owned())
    };
    Ok(refs.lines().filter_map(exact).collect())
}

fn base_tips(repository: &Worktree, base_branch: Option<&str>) -> Result<Vec<String>> {
    for name in base_branch.map_or_else(|| vec!["HEAD", "main", "master"], |name| vec![name]) {
        let tips = tips(repository, name)?;
        if !tips.is_empty() {
            return Ok(tips);
        }
    }
    Ok(Vec::new())
}

/// The first of `tips`, unless another is ahead of it.
fn newest(repository: &Worktree, tips: Vec<String>) -> Result<Option<String>> {
    let mut tips = tips.into_iter();
    let Some(mut best) = tips.next() else { return Ok(None) };
    for tip in tips {
        if merge_base(repository, &best, &[&tip])?.as_ref() == Some(&best) {
            best = tip;
        }
    }
    Ok(Some(best))
}

fn checkout_of(repository: &Worktree, branch: &str) -> Result<Option<Worktree>> {
    // `-z` takes git 2.36. Without it a path may run over several lines, up to the one with `HEAD`.
    let list = repository.git(&["worktree", "list", "--porcelain"]).bytes()?;
    let folder = list.find(format!("\nbranch refs/heads/{branch}\n")).and_then(|at| {
        let (before, _) = list[..at].rsplit_once_str("\nHEAD ")?;
        let start = before.rfind("\n\nworktree ").map_or(0, |at| at + 2);
        before[start..].strip_prefix(b"worktree ")
    });
    folder.map_or(Ok(None), |folder| Worktree::discover(Path::new(OsStr::from_bytes(folder))))
}

/// Where the branch at `tip` left its base, also after it was merged back.
fn fork_point(repository: &Worktree, tip: &str, bases: &[String]) -> Result<Option<String>> {
    if bases.is_empty() {
        return Ok(None);
    }
    let shared = merge_base(repository, tip, bases)?;
    if shared.as_deref() != Some(tip) {
        return Ok(shared);
    }
    let after = format!("^{tip}");
    let merges = repository
        .git(&["rev-list", "--merges", "--first-parent", "--parents", &after])
        .args(bases)
        .text()?;
    let into = merges.lines().rev().find_map(|line| {
        let mut parents = line.split(' ').skip(1);
        parents.next().filter(|_| parents.any(|parent| parent == tip))
    });
    Ok(into.map(|into| merge_base(repository, into, &[tip])).transpose()?.flatten().or(shared))
}

/// The tip of a branch that was merged and then deleted, from the merge that names it.
fn merged_tip(repository: &Worktree, branch: &str, bases: &[String]) -> Result<Option<String>> {
    if bases.is_empty() {
        return Ok(None);
    }
    let named = format!("--grep={branch}");
    let search =
        ["rev-list", "--merges", "--first-parent", "--no-commit-header", "--format=%P %s", "-F", &named];
    Ok(repository.git(&search).args(bases).text()?.lines().find_map(|line| {
        let mut words = line.split([' ', '\'', '"']);
        let tip = words.nth(1)?;
        words.any(|word| word == branch || word.ends_with(&format!("/{branch}"))).then(|| tip.to_owned())
    }))
}
