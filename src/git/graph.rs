//! Commits, their parents, and the refs that point at them.

use git2::Oid;

use super::{Worktree, oid};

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
    pub fn merge_base(&self, one: Oid, others: &[Oid]) -> Option<Oid> {
        let ids = std::iter::once(&one).chain(others).map(Oid::to_string);
        oid(&self.git(&["merge-base"]).args(ids).try_text()?).ok()
    }

    /// The commits of `tips` that none of `without` has, parents first.
    pub(super) fn commits(&self, tips: &[Oid], without: &[Oid]) -> Option<Vec<Commit>> {
        self.rev_list(&["--topo-order", "--reverse"], tips, without)
    }

    /// The commits of `tips` that are dated `second` or later.
    pub(super) fn commits_since(&self, tips: &[Oid], second: i64) -> Option<Vec<Commit>> {
        self.rev_list(&[&format!("--max-age={second}")], tips, &[])
    }

    pub(super) fn rev_list(&self, options: &[&str], tips: &[Oid], without: &[Oid]) -> Option<Vec<Commit>> {
        let asked: String = without
            .iter()
            .map(|id| format!("^{id}\n"))
            .chain(tips.iter().map(|id| format!("{id}\n")))
            .collect();
        let git = self.git(&["rev-list", "--parents"]).args(options).args(["--stdin"]).start().ok()?;
        let listed = git.succeed(asked.as_bytes()).ok()?.stdout;
        let commit = |line: &str| {
            let mut ids = line.split(' ').filter_map(|id| oid(id).ok());
            Some(Commit { id: ids.next()?, parents: ids.collect() })
        };
        String::from_utf8_lossy(&listed).lines().map(commit).collect()
    }

    /// What the last fetch brought from another repository. git logs a merge of `FETCH_HEAD` by its bare id.
    pub(super) fn last_fetched(&self) -> Vec<Oid> {
        let listed = super::ignored::read(&self.git_dir.join("FETCH_HEAD"));
        let lines = listed.lines().filter(|line| !line.ends_with(" of .") && !line.ends_with("\t."));
        lines.filter_map(|line| oid(line.split('\t').next()?).ok()).collect()
    }

    /// The refs below each of `folders`.
    pub(super) fn refs(&self, folders: &[&str]) -> Vec<Ref> {
        let git = self.git(&["for-each-ref", "--format=%(objectname):%(HEAD):%(refname):%(symref)"]);
        let one = |line: &str| {
            let [id, mark, name, target] = line.split(':').collect::<Vec<_>>()[..] else { return None };
            let (is_checked_out, is_alias) = (mark == "*", !target.is_empty());
            Some(Ref { name: name.to_owned(), id: oid(id).ok()?, is_checked_out, is_alias })
        };
        git.args(folders).try_text().unwrap_or_default().lines().filter_map(one).collect()
    }
}
