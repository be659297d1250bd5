//! Which two revisions of a repository hold a mission's work.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use jiff::Timestamp;

use crate::git::Worktree;

pub(super) struct Revisions {
    pub worktree: Worktree,
    /// A commit id, or `HEAD` before the first commit.
    pub base: String,
    /// The tip of a branch that is checked out nowhere; `None` for the working tree.
    pub commit: Option<String>,
    /// What is compared with what, as a sentence.
    pub words: String,
    /// The base is from before the work, so that commits show too.
    has_fork_point: bool,
}

impl Revisions {
    /// Work that has no branch of its own.
    pub fn uncommitted(worktree: Worktree) -> Self {
        let words = format!(
            "It has no branch, so {} is compared with HEAD: committed work does not show, and others' edits do.",
            worktree.root.display()
        );
        let base = commit(&worktree, "HEAD").unwrap_or_else(|| "HEAD".into());
        Self { worktree, base, commit: None, words, has_fork_point: false }
    }

    /// Whatever is checked out in a folder that the user named.
    pub fn of_head(worktree: Worktree, base_branch: Option<&str>) -> Self {
        let bases = base_tips(&worktree, base_branch);
        let Some(base) = commit(&worktree, "HEAD").and_then(|tip| fork_point(&worktree, &tip, &bases)) else {
            return Self::uncommitted(worktree);
        };
        let words = format!("Its branch was not found, so {} stands in for it.", worktree.root.display());
        Self { worktree, base, commit: None, words, has_fork_point: true }
    }

    /// `None` if the repository knows nothing of the branch.
    pub fn of_branch(repository: &Worktree, branch: &str, base_branch: Option<&str>) -> Option<Self> {
        let bases = base_tips(repository, base_branch);
        let checkout = checkout_of(repository, branch);
        let tip = match &checkout {
            Some(checkout) => commit(checkout, "HEAD"),
            None => newest(repository, tips(repository, branch))
                .or_else(|| merged_tip(repository, branch, &bases)),
        }?;
        let base_name = base_branch.unwrap_or("the default branch");
        let place = match &checkout {
            Some(checkout) => format!("The branch {branch} in {}", checkout.root.display()),
            None => format!("The branch {branch}, which is checked out nowhere here,"),
        };
        let fork = fork_point(repository, &tip, &bases);
        let has_fork_point = fork.is_some();
        let (base, words) = match fork {
            Some(base) => (base, format!("{place} is compared with its merge base with {base_name}.")),
            None => (
                tip.clone(),
                format!("{place} has no merge base with {base_name}, so its commits do not show."),
            ),
        };
        let commit = checkout.is_none().then_some(tip);
        Some(Self {
            worktree: checkout.unwrap_or_else(|| repository.clone()),
            base,
            commit,
            words,
            has_fork_point,
        })
    }

    /// Empty if there is none.
    pub fn file_in_base(&self, path: &str) -> String {
        ask(&self.worktree, &["cat-file", "blob", &format!("{}:{path}", self.base)]).unwrap_or_default()
    }

    /// How many commits since `began` are in the base although they may be the agent's.
    pub fn unseen_commits(&self, began: Timestamp) -> usize {
        let since = format!("--since=@{} +0000", began.as_second());
        let count = || ask(&self.worktree, &["rev-list", "--count", "--min-parents=1", &since, &self.base]);
        (!self.has_fork_point).then(count).flatten().and_then(|count| count.parse().ok()).unwrap_or(0)
    }
}

fn ask(worktree: &Worktree, args: &[&str]) -> Option<String> {
    Some(worktree.git(args).try_text()?.trim().to_owned()).filter(|answer| !answer.is_empty())
}

fn commit(worktree: &Worktree, revision: &str) -> Option<String> {
    ask(worktree, &["rev-parse", "--verify", "--quiet", &format!("{revision}^{{commit}}")])
}

/// A branch's commits, here and at each remote. Its name came from a server, so git only sees it in a pattern.
fn tips(repository: &Worktree, branch: &str) -> Vec<String> {
    let (local, remote) = (format!("refs/heads/{branch}"), format!("refs/remotes/*/{branch}"));
    let also = format!("refs/remotes/{branch}");
    let refs =
        ask(repository, &["for-each-ref", "--format=%(objectname) %(refname)", &local, &remote, &also]);
    let exact = |line: &str| {
        let (id, name) = line.split_once(' ')?;
        name.strip_suffix(branch)?.ends_with('/').then(|| id.to_owned())
    };
    refs.unwrap_or_default().lines().filter_map(exact).collect()
}

fn base_tips(repository: &Worktree, base_branch: Option<&str>) -> Vec<String> {
    let names = base_branch.map_or_else(|| vec!["HEAD", "main", "master"], |name| vec![name]);
    names.into_iter().map(|name| tips(repository, name)).find(|tips| !tips.is_empty()).unwrap_or_default()
}

/// The first of `tips`, unless another is ahead of it.
fn newest(repository: &Worktree, tips: Vec<String>) -> Option<String> {
    tips.into_iter().reduce(|best, tip| {
        if ask(repository, &["merge-base", &best, &tip]).as_ref() == Some(&best) { tip } else { best }
    })
}

fn checkout_of(repository: &Worktree, branch: &str) -> Option<Worktree> {
    let list = repository.git(&["worktree", "list", "--porcelain", "-z"]).bytes().ok()?;
    let wanted = format!("branch refs/heads/{branch}");
    let before = list.split(|&byte| byte == 0).collect::<Vec<_>>();
    let at = before.iter().position(|field| *field == wanted.as_bytes())?;
    let folder = before.iter().take(at).rev().find_map(|field| field.strip_prefix(b"worktree "))?;
    Worktree::discover(Path::new(OsStr::from_bytes(folder))).ok()?
}

/// Where the branch at `tip` left its base, also after it was merged back.
fn fork_point(repository: &Worktree, tip: &str, bases: &[String]) -> Option<String> {
    let bases = || bases.iter().map(String::as_str);
    bases().next()?;
    let shared = ask(repository, &["merge-base", tip].into_iter().chain(bases()).collect::<Vec<_>>())?;
    if shared != tip {
        return Some(shared);
    }
    let after = format!("^{tip}");
    let merges = ["rev-list", "--merges", "--first-parent", "--parents", &after].into_iter().chain(bases());
    let merges = ask(repository, &merges.collect::<Vec<_>>()).unwrap_or_default();
    let into = merges.lines().rev().find_map(|line| {
        let mut parents = line.split(' ').skip(1);
        parents.next().filter(|_| parents.any(|parent| parent == tip))
    });
    into.and_then(|into| ask(repository, &["merge-base", into, tip])).or(Some(shared))
}

/// The tip of a branch that was merged and then deleted, from the merge that names it.
fn merged_tip(repository: &Worktree, branch: &str, bases: &[String]) -> Option<String> {
    bases.first()?;
    let named = format!("--grep={branch}");
    let search =
        ["rev-list", "--merges", "--first-parent", "--no-commit-header", "--format=%P %s", "-F", &named];
    let merges =
        ask(repository, &search.into_iter().chain(bases.iter().map(String::as_str)).collect::<Vec<_>>())?;
    merges.lines().find_map(|line| {
        let mut words = line.split([' ', '\'', '"']);
        let tip = words.nth(1)?;
        words.any(|word| word == branch || word.ends_with(&format!("/{branch}"))).then(|| tip.to_owned())
    })
}
