//! Which commit wrote a line, and which commits changed some files.

use std::path::Path;

use git2::{ObjectType, Oid};

use super::run::{Git, No, Running, not_understood};
use super::{Objects, Worktree, disk, oid, unless_missing};
use crate::diff::content_key;
use crate::error::Result;
use crate::model::RepoPath;

/// Reading this many commits is quicker than starting git to list them.
const SHORT_LINE: usize = 64;

/// A line as one commit has it.
pub struct CommittedLine {
    pub commit: Oid,
    pub path: RepoPath,
    /// From 0.
    pub line: usize,
}

/// `git blame` of one line. It is stopped if nobody waits for it.
pub struct Blame(Option<Running>);

impl Blame {
    /// Of a line, from 0, as `HEAD` has the file. `real` is its path without links.
    pub fn start_at_head(real: &Path, line: usize) -> Option<Self> {
        Self::start(Git::new(real.parent()?), "HEAD", Path::new(real.file_name()?), line).ok()
    }

    fn start(git: Git, commit: &str, path: &Path, line: usize) -> Result<Self> {
        let git = git.args(["blame", "--porcelain", "--no-ignore-revs-file", "--no-textconv"]);
        Ok(Self(Some(git.args([&format!("-L{0},{0}", line + 1), commit, "--"]).args([path]).start()?)))
    }

    /// The line as the commit that wrote it has it.
    pub fn finish(mut self) -> Result<CommittedLine> {
        let output = self.0.take().map(|git| git.succeed(&[])).transpose()?;
        let output = output.map(|output| output.stdout).unwrap_or_default();
        parse(&output).ok_or_else(|| not_understood(&output, "blame"))
    }
}

impl Drop for Blame {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(Running::stop);
    }
}

impl Worktree {
    pub fn start_blame(&self, at: &CommittedLine) -> Result<Blame> {
        Blame::start(self.git(&[]), &at.commit.to_string(), at.path.as_path(), at.line)
    }

    /// Whether it is a shallow clone that lacks the parents of `commit`.
    pub fn is_cut_off_at(&self, commit: Oid) -> Result<bool> {
        Ok(disk::optional_text(&self.common_dir().join("shallow"))?.contains(&commit.to_string()))
    }

    /// The commits of `tips` that `start` lacks and that change one of `paths`, or anything if there are none.
    /// Parents come first, and merges are left out. A `start` that the repository no longer has is ignored.
    pub fn commits_changing(&self, tips: &[Oid], start: Option<Oid>, paths: &[RepoPath]) -> Result<Vec<Oid>> {
        let asked = start.iter().map(|id| format!("^{id}\n")).chain(tips.iter().map(|id| format!("{id}\n")));
        let git = self.git(&["--literal-pathspecs", "rev-list", "--ignore-missing", "--full-history"]);
        let git = git.args(["--no-merges", "--topo-order", "--reverse", "--stdin", "--"]);
        let running = git.args(paths.iter().map(RepoPath::as_path)).start()?;
        let listed = running.succeed(String::from_iter(asked).as_bytes())?.stdout;
        String::from_utf8_lossy(&listed).lines().map(oid).collect()
    }

    /// The tips of the branch that work is merged into, here and on its remote, and those of all other local work.
    pub fn main_and_other_tips(&self) -> Result<[Vec<Oid>; 2]> {
        let refs = self.refs(&["refs/heads", "refs/remotes"])?;
        let default =
            self.git(&["symbolic-ref", "-q", "refs/remotes/origin/HEAD"]).answer(No::UnknownOrNoMatch)?;
        let default = default.as_deref().and_then(|name| name.strip_prefix("refs/remotes/origin/"));
        let tips_of = |branch: &str| {
            let names = [format!("refs/heads/{branch}"), format!("refs/remotes/origin/{branch}")];
            Vec::from_iter(refs.iter().filter(|each| names.contains(&each.name)).map(|each| each.id))
        };
        let mut mains = default.into_iter().chain(["main", "master", "trunk"]).map(tips_of);
        let others = refs.iter().map(|each| each.id).chain(self.rev_parse("HEAD")?);
        Ok([mains.find(|tips| !tips.is_empty()).unwrap_or_default(), others.collect()])
    }
}

impl Objects {
    /// The commits after `start` up to `tip`, oldest first, if they are few and none is a merge.
    pub fn short_line_of_commits(&self, start: Oid, tip: Oid) -> Result<Option<Vec<Oid>>> {
        let mut commits = vec![tip];
        while let Some(&oldest) = commits.last().filter(|_| commits.len() <= SHORT_LINE) {
            if oldest == start {
                return Ok(Some(commits.into_iter().rev().skip(1).collect()));
            }
            let Some(&[parent]) = unless_missing(self.commit(oldest))?.as_ref().map(|it| &it.parents[..])
            else {
                break;
            };
            commits.push(parent);
        }
        Ok(None)
    }

    /// Stands for a commit's author, author's time and message, which a rebase or a cherry-pick keeps.
    pub fn commit_key(&self, commit: Oid) -> Result<String> {
        let text = self.read(commit, ObjectType::Commit)?;
        let author = text.split(|&byte| byte == b'\n').find(|line| line.starts_with(b"author "));
        Ok(content_key(&[author.unwrap_or_default(), self.message(commit)?.text.as_bytes()]))
    }
}

fn parse(output: &[u8]) -> Option<CommittedLine> {
    let mut lines = output.split(|&byte| byte == b'\n');
    let mut header = std::str::from_utf8(lines.next()?).ok()?.split(' ');
    Some(CommittedLine {
        commit: oid(header.next()?).ok()?,
        line: header.next()?.parse::<usize>().ok()?.checked_sub(1)?,
        path: unquote(lines.find_map(|line| line.strip_prefix(b"filename "))?),
    })
}

/// `git blame` has no `-z`, and quotes an unusual name as C does.
fn unquote(name: &[u8]) -> RepoPath {
    let Some(quoted) = name.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\"")) else {
        return name.into();
    };
    let (mut bytes, mut plain) = (quoted.iter().copied(), Vec::new());
    while let Some(byte) = bytes.next() {
        plain.push(match (byte == b'\\').then(|| bytes.next()).flatten() {
            None => byte,
            Some(first @ b'0'..=b'3') => {
                bytes.by_ref().take(2).fold(first & 7, |sum, digit| sum << 3 | digit & 7)
            }
            Some(letter) => b"abtnvfr".iter().position(|&it| it == letter).map_or(letter, |at| 7 + at as u8),
        });
    }
    plain[..].into()
}
