//! Commits, their parents, and the refs that point at them.

use git2::Oid;

use super::run::{No, not_understood};
use super::{Worktree, disk, oid};
use crate::error::{Error, Result};

pub(super) struct Commit {
    pub id: Oid,
    pub parents: Vec<Oid>,
}

pub(super) struct Ref {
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
    pub(super) fn commits(&self, tips: &[Oid], without: &[Oid]) -> Result<Option<Vec<Commit>>> {
        self.rev_list(&["--topo-order", "--reverse"], tips, without)
    }

    /// As `git rev-list` lists them with `options`, from those of `tips` and `without` that the repository still has.
    pub(super) fn known_commits(
        &self,
        options: &[&str],
        tips: &[Oid],
        without: &[Oid],
    ) -> Result<Vec<Commit>> {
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
    pub(super) fn last_fetched(&self) -> Result<Vec<Oid>> {
        let listed = disk::optional_text(&self.git_dir.join("FETCH_HEAD"))?;
        let lines = listed.lines().filter(|line| !line.ends_with(" of .") && !line.ends_with("\t."));
        // A fetch that is under way may have written half a line.
        Ok(lines.filter_map(|line| oid(line.split('\t').next()?).ok()).collect())
    }

    /// The refs below each of `folders`.
    pub(super) fn refs(&self, folders: &[&str]) -> Result<Vec<Ref>> {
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
}
