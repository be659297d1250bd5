//! Which commit wrote a line, and which commits changed some files.

use git2::{ObjectType, Oid};

use super::run::{No, not_understood};
use super::{Objects, Worktree, disk, oid, unless_missing};
use crate::diff::{LineMap, content_key};
use crate::error::Result;
use crate::model::RepoPath;

/// Following a line through this many commits takes about as long as starting git, which is quicker from there on.
const MOST_STEPS: usize = 64;

/// A line as one commit has it.
pub struct CommittedLine {
    pub commit: Oid,
    pub path: RepoPath,
    /// From 0.
    pub line: usize,
}

impl Worktree {
    /// The line as the commit that wrote it has it.
    pub fn blame(&self, objects: &Objects, mut at: CommittedLine) -> Result<CommittedLine> {
        // Only git knows where a shallow clone's history ends.
        let is_shallow = self.common_dir().join("shallow").exists();
        for _ in 0..if is_shallow { 0 } else { MOST_STEPS } {
            match unless_missing(objects.in_a_parent(&at))? {
                Some(Some(earlier)) => at = earlier,
                Some(None) => return Ok(at),
                None => break,
            }
        }
        let git = self.git(&["blame", "--porcelain", "--no-ignore-revs-file", "--no-textconv"]);
        let git = git.args([format!("-L{0},{0}", at.line + 1), at.commit.to_string(), "--".into()]);
        let output = git.args([at.path.as_path()]).bytes()?;
        parse(&output).ok_or_else(|| not_understood(&output, "blame"))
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
    /// One step of a blame. As in git, a parent with the same file comes before one that only has the line.
    fn in_a_parent(&self, at: &CommittedLine) -> Result<Option<CommittedLine>> {
        let tree = self.tree_of(Some(at.commit))?;
        let (now, mut differing) = (self.entry(&tree, &at.path)?, Vec::new());
        for commit in self.commit(at.commit)?.parents {
            let before = self.tree_of(Some(commit))?;
            let path = self.other_name([&tree, &before], &at.path)?.unwrap_or_else(|| at.path.clone());
            let then = self.entry(&before, &path)?;
            if then == now {
                return Ok(Some(CommittedLine { commit, path, line: at.line }));
            }
            differing.push((commit, path, then));
        }
        for (commit, path, then) in differing {
            let map = LineMap::between(&self.load(then.as_ref())?.bytes, &self.load(now.as_ref())?.bytes)?;
            if let Ok(line) = map.reversed().follow(at.line) {
                return Ok(Some(CommittedLine { commit, path, line }));
            }
        }
        Ok(None)
    }

    /// The commits after `start` up to `tip`, oldest first, if they are few and none is a merge.
    pub fn short_line_of_commits(&self, start: Oid, tip: Oid) -> Result<Option<Vec<Oid>>> {
        let mut commits = vec![tip];
        while let Some(&oldest) = commits.last().filter(|_| commits.len() <= MOST_STEPS) {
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
