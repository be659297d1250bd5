//! Commits, their parents, and the refs that point at them.

use std::collections::HashSet;
use std::os::unix::fs::MetadataExt;

use git2::Oid;
use jiff::Timestamp;

use super::run::{No, not_understood};
use super::{Worktree, disk, oid};
use crate::error::{Error, Result};
use crate::model::RefTips;

pub struct Commit {
    pub id: Oid,
    pub parents: Vec<Oid>,
}

pub struct Ref {
    pub name: String,
    pub id: Oid,
    pub is_checked_out: bool,
    /// It stands for another ref, as `origin/HEAD` does.
    pub is_alias: bool,
}

impl Worktree {
    /// The best common ancestor of `one` and a merge of `others`.
    pub fn merge_base(&self, one: Oid, others: &[Oid]) -> Result<Option<Oid>> {
        if others.is_empty() {
            return Ok(None);
        }
        let ids = std::iter::once(&one).chain(others).map(Oid::to_string);
        self.git(&["merge-base"]).args(ids).answer(No::UnknownOrNoMatch)?.as_deref().map(oid).transpose()
    }

    /// The commits of `tips` that none of `without` has, parents first. `None` if the repository no longer has one of them.
    pub fn commits(&self, tips: &[Oid], without: &[Oid]) -> Result<Option<Vec<Commit>>> {
        self.rev_list(&["--topo-order", "--reverse"], tips, without)
    }

    /// As `git rev-list` lists them with `options`, from those of `tips` and `without` that the repository still has.
    pub fn known_commits(&self, options: &[&str], tips: &[Oid], without: &[Oid]) -> Result<Vec<Commit>> {
        self.rev_list(&[options, &["--ignore-missing"]].concat(), tips, without)?.ok_or_else(|| {
            Error::failed("the repository lacks a commit of its history").hint("Run `git fsck`.")
        })
    }

    fn rev_list(&self, options: &[&str], tips: &[Oid], without: &[Oid]) -> Result<Option<Vec<Commit>>> {
        let asked: String = without
            .iter()
            .map(|id| format!("^{id}\n"))
            .chain(tips.iter().map(|id| format!("{id}\n")))
            .collect();
        let git = self.git(&["rev-list", "--parents"]).args(options).args(["--stdin"]).start()?;
        let commit = |line: &str| {
            let (id, parents) = line.split_once(' ').unwrap_or((line, ""));
            Ok(Commit { id: oid(id)?, parents: parents.split_whitespace().map(oid).collect::<Result<_>>()? })
        };
        let listed = git.answer(asked.as_bytes(), No::Unknown)?;
        listed.map(|listed| String::from_utf8_lossy(&listed).lines().map(commit).collect()).transpose()
    }

    /// What the last fetch brought from another repository. git logs a merge of `FETCH_HEAD` by its bare id.
    pub fn last_fetched(&self) -> Result<Vec<Oid>> {
        let listed = disk::optional_text(&self.git_dir.join("FETCH_HEAD"))?;
        let lines = listed.lines().filter(|line| !line.ends_with(" of .") && !line.ends_with("\t."));
        // A fetch that is under way may have written half a line.
        Ok(lines.filter_map(|line| oid(line.split('\t').next()?).ok()).collect())
    }

    /// The refs below each of `folders`.
    pub fn refs(&self, folders: &[&str]) -> Result<Vec<Ref>> {
        let git = self.git(&["for-each-ref", "--format=%(objectname):%(HEAD):%(refname):%(symref)"]);
        let one = |line: &str| {
            let [id, mark, name, target] = line.split(':').collect::<Vec<_>>()[..] else {
                return Err(not_understood(line.as_bytes(), "for-each-ref"));
            };
            let (is_checked_out, is_alias) = (mark == "*", !target.is_empty());
            Ok(Ref { name: name.to_owned(), id: oid(id)?, is_checked_out, is_alias })
        };
        git.args(folders).text()?.lines().map(one).collect()
    }

    /// The commits that all refs and all worktrees' heads point at now.
    pub fn ref_tips(&self) -> Result<RefTips> {
        let at = Timestamp::now();
        let listed = self.git(&["rev-list", "--no-walk", "--ignore-missing", "--all"]).text()?;
        Ok(RefTips { at, newest: listed.lines().take(RefTips::MOST).map(str::to_owned).collect() })
    }

    /// As `commits`, those from `since` on whose author has the user's address. It leaves out merges.
    pub fn commits_by_user(&self, tips: &[Oid], without: &[Oid], since: Timestamp) -> Result<HashSet<Oid>> {
        let Some(address) = self.git(&["config", "--get", "user.email"]).answer(No::UnknownOrNoMatch)? else {
            return Ok(HashSet::new());
        };
        let (author, age) = (format!("--author=<{address}>"), format!("--max-age={}", since.as_second()));
        let options = ["--no-merges", "--fixed-strings", "--regexp-ignore-case", &author, &age];
        Ok(self.known_commits(&options, tips, without)?.iter().map(|commit| commit.id).collect())
    }

    /// Whether a remote-tracking branch may have been added or deleted. A deleted one leaves no other trace than
    /// the time of the folder that held its reflog.
    pub fn remote_branches_came_or_went(&self, since: Timestamp) -> bool {
        let logs =
            ignore::WalkBuilder::new(self.identity.join("logs/refs/remotes")).standard_filters(false).build();
        let since = (since.as_second(), i64::from(since.subsec_nanosecond()));
        logs.map(|entry| entry.ok()?.metadata().ok()).any(|found| {
            found.is_none_or(|found| found.is_dir() && (found.mtime(), found.mtime_nsec()) >= since)
        })
    }

    pub fn is_of_bare_repository(&self) -> Result<bool> {
        let bare = self.git(&["config", "--type=bool", "--get", "core.bare"]).answer(No::UnknownOrNoMatch)?;
        Ok(bare.as_deref() == Some("true"))
    }

    /// The commits that a merge in progress is merging.
    pub fn merge_heads(&self) -> Result<Vec<Oid>> {
        disk::optional_text(&self.git_dir.join("MERGE_HEAD"))?.lines().map(oid).collect()
    }

    /// The parent of the newest (up to ten) commits that only this branch has, which an amend or a rebase may drop.
    pub fn beneath_unshared(&self, head: Oid) -> Result<Option<Oid>> {
        const MOST: &str = "--max-count=10";
        let refs = self.refs(&["refs/heads", "refs/remotes"])?;
        let others: Vec<Oid> = refs.iter().filter(|each| !each.is_checked_out).map(|each| each.id).collect();
        let oldest = self.known_commits(&["--first-parent", MOST], &[head], &others)?.pop();
        Ok(oldest.map(|oldest| oldest.parents.first().copied().unwrap_or(oldest.id)))
    }

    /// Whether a merge or a rebase is in progress, so that `HEAD` does not hold its result yet.
    pub(super) fn is_midway(&self) -> bool {
        ["MERGE_HEAD", "rebase-merge", "rebase-apply"].iter().any(|name| self.git_dir.join(name).exists())
    }

    /// How many commits the work started with on `branch`, and `head` lacks after a switch to another branch.
    pub fn left_behind(&self, branch: &str, began_on: Oid, head: Oid) -> Result<usize> {
        let Some(tip) = self.find(&format!("refs/heads/{branch}"))?.filter(|_| !self.is_midway()) else {
            return Ok(0);
        };
        let Some(kept) = self.merge_base(tip, &[began_on])? else { return Ok(0) };
        Ok(self.known_commits(&[], &[kept], &[head])?.len())
    }
}
