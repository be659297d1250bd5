//! Which approved ticket wrote a line. git says which commit did, and the line is a ticket's if that commit is
//! where the ticket's change landed.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::evidence::Share;
use super::lookup::{Edit, Project, earlier_names};
use super::why_answer::{Credit, Why};
use super::writer::{AskedLine, Writer};
use crate::assess::Comparison;
use crate::error::{Error, Result};
use crate::git::{Blame, Objects, Oid, Tree, Worktree, oid};
use crate::model::{Checkpoint, RepoPath, Side};
use crate::patch::{Alignment, Origin, Replay};
use crate::review::Reviewer;
use crate::store::{ApprovedFile, VersionControl};

/// So many lines that are new to a file, together and in their place, are no coincidence.
const TELLING_LINES: usize = 3;
/// How many of an approval's files are looked at, to tell whether it landed.
const MOST_FILES: u32 = 24;

struct Question<'a> {
    writer: &'a Writer,
    /// What the writer did to the file.
    edit: Edit<'a>,
    /// The tree in which the line was asked about.
    now: &'a Tree,
}

/// A line of a file on disk. git is at work on it already, since that takes as long as all the rest.
pub struct LineOnDisk {
    real: PathBuf,
    number: usize,
    blame: Option<Blame>,
}

impl LineOnDisk {
    /// `number` counts from 1.
    pub fn new(file: &Path, number: usize) -> Result<Self> {
        let real = file.canonicalize().ok().filter(|real| real.is_file()).ok_or_else(|| {
            Error::not_found(format!("there is no file {}", file.display()))
                .hint("Give a file's path from the current folder, as in src/upload.ts:40.")
        })?;
        Ok(Self { blame: Blame::start_at_head(&real, number.saturating_sub(1)), real, number })
    }
}

impl Reviewer {
    pub fn why(&self, LineOnDisk { real, number, blame }: LineOnDisk) -> Result<Why> {
        let worktree = &self.worktree_around(real.parent().unwrap_or(&real))?;
        let path = &real.strip_prefix(&worktree.root).map(RepoPath::from).unwrap_or_default();
        let (objects, head) = (&Objects::open(Some(worktree), None), worktree.head()?);
        let asked = AskedLine {
            worktree,
            objects,
            now: &objects.tree_of(head)?,
            heads: head.as_slice(),
            path,
            number,
        };
        self.answer(&AskedLine { now: &asked.tree_on_disk(self.store.folder())?, ..asked }, blame)
    }

    /// As `why`, for a line on one side of a review. `checkpoints` are those of its ticket.
    pub fn why_in(
        &self,
        (shown, checkpoints): (&Comparison, &[Checkpoint]),
        path: &RepoPath,
        (side, line): (Side, usize),
    ) -> Result<Why> {
        let old_name = shown.find(path).and_then(|file| shown.outline[file].old_path.as_ref());
        let (one, path) = shown.holder_of_path(old_name.filter(|_| side == Side::Old).unwrap_or(path));
        let (path, (objects, trees)) = (RepoPath::from(path), one.trees());
        let root = one.folder.as_ref().filter(|root| root.is_dir()).ok_or_else(|| {
            Error::not_found("this review's checkout is gone").hint("Run `ovr why FILE:LINE` in another one.")
        })?;
        let place = one.places.iter().rfind(|place| path.is_within(place));
        let inner = place.map(|place| Worktree::at(&root.join(place.as_path()))).transpose()?.flatten();
        let is_inner = inner.is_some();
        let worktree = inner.map_or_else(|| self.worktree_around(root), Ok)?;
        let mut tree = trees[side as usize].clone();
        let mut heads = Vec::from_iter(checkpoints.iter().filter_map(|each| each.capture.head_sha.as_ref()));
        heads.extend([&one.base, &one.head][side as usize].iter().filter(|_| checkpoints.is_empty()));
        let mut heads: Vec<Oid> = heads.into_iter().map(|id| oid(id)).collect::<Result<_>>()?;
        heads.dedup();
        if side == Side::New {
            heads.reverse();
        }
        heads.retain(|_| !is_inner);
        // Another branch may be checked out by now, and a `}` there is not this one.
        let entry = objects.entry_in_places(&tree, &path)?;
        if let Some(head) = worktree.head()?
            && (heads.is_empty() || objects.entry(&objects.tree_of(Some(head))?, &path)? == entry)
        {
            heads.push(head);
        }
        let within =
            place.and_then(|place| path.as_path().strip_prefix(place.as_path()).ok()).map(RepoPath::from);
        if let Some(within) = &within {
            tree = objects.tree_of(heads.last().copied())?;
            tree.set(within.clone(), entry);
        }
        let name = within.as_ref().unwrap_or(&path);
        let asked =
            AskedLine { worktree: &worktree, objects, now: &tree, heads: &heads, path: name, number: line };
        Ok(Why { path: path.clone(), ..self.answer(&asked, None)? })
    }

    fn answer(&self, asked: &AskedLine<'_>, started: Option<Blame>) -> Result<Why> {
        let project = Project::new(self, asked.worktree, asked.objects)?;
        let notices = self.record_earlier_approvals(&project.vaults)?;
        // These are read while git is still at work.
        project.lines_named(asked.path)?;
        let (answer, writer) = asked.writer(started)?;
        let answer = Why { notices, ..answer };
        let Some(writer) = writer else { return Ok(answer) };
        let edit = project.edit(&writer.trees, writer.names.clone())?;
        answer.credited(project.credits(&Question { writer: &writer, edit, now: asked.now })?, self)
    }

    fn worktree_around(&self, folder: &Path) -> Result<Worktree> {
        if let Some(worktree) = Worktree::discover_quickly(folder)? {
            return Ok(worktree);
        }
        let project = self.read_store(|db| db.plain_project_around(folder))?;
        let project =
            project.filter(|project| project.version_control == VersionControl::Folder).ok_or_else(|| {
                Error::invalid(format!("{} is in no git repository", folder.display()))
                    .hint("A plain folder has a history only after `ovr init`.")
            })?;
        Worktree::plain(&project.root, self.store.folder())
    }
}

impl Project<'_> {
    /// The approvals that have the line, each with how well it fits.
    fn credits(&self, question: &Question<'_>) -> Result<Vec<Credit>> {
        let Question { writer: Writer { line, commit, .. }, edit, .. } = question;
        let (old, new) = (&edit.change.old, &edit.change.new);
        let (files, mut credits, mut barred) = (self.candidates(edit)?, Vec::new(), HashSet::new());
        let key = commit.map(|commit| self.objects.commit_key(commit)).transpose()?;
        let all_parts = |index: usize| (0..files[index].patch.parts()).map(move |part| (index, part));
        for (index, file) in files.iter().enumerate() {
            if !file.patch.added().iter().any(|added| Some(added) == new.lines.get(*line)) {
                continue;
            }
            let approval = self.reviewer.store.read(|db| db.approval(&file.verdict_id))?;
            // An agent's own commit may hold any stage of the work.
            let own = match key.as_ref().is_some_and(|key| approval.own_commits.contains(key)) {
                true => Alignment::of(&new.lines, &file.patch.new.lines)?.follow(*line),
                false => None,
            };
            if let Some(line) = own.filter(|&line| file.patch.run_adding(line).is_some()) {
                credits.push(Credit { file: file.clone(), line, is_own_commit: true, is_whole: true });
            } else if let Some(line) = file.patch.fit(new)?.added_line(*line) {
                let credit = self.credit(question, file, line)?;
                barred.extend(all_parts(index).filter(|_| credit.is_none()));
                credits.extend(credit);
            }
        }
        // Its run may have been amended, or changed by a later ticket in the same commit.
        let patches = Vec::from_iter(files.iter().map(|file| &file.patch));
        while credits.is_empty()
            && let Some(Origin::Added { patch, line }) =
                Replay::nearest([old, new], &patches, &barred)?.origin_of(*line)
        {
            credits.extend(self.credit(question, &files[patch], line)?);
            barred.extend(all_parts(patch));
        }
        Ok(credits)
    }

    /// Whether the writer is where `line` of `file` landed, and not another change that looks like it.
    fn credit(&self, question: &Question<'_>, file: &ApprovedFile, line: usize) -> Result<Option<Credit>> {
        let Question { writer: Writer { commit, parent, .. }, edit, now } = question;
        let Some(run) = file.patch.run_adding(line) else { return Ok(None) };
        let shares = self.shares(file, edit)?;
        if !shares[run].is_most() {
            return Ok(None);
        }
        if parent.map(|id| id.to_string()) != file.start {
            let mut since =
                self.commits_since(file, commit.or(*parent).as_slice(), &earlier_names(file, edit))?;
            let is_older_than_the_work = commit.is_some() && since.is_empty();
            since.retain(|each| Some(*each) != *commit);
            if is_older_than_the_work || self.made_in(file, edit, &since)?[run] {
                return Ok(None);
            }
        }
        let (here, others) = (Share::sum(shares.iter().copied()), self.other_files(file)?);
        let share_in = |trees: &[Tree; 2]| {
            let of_file = |other: &ApprovedFile| {
                self.shares(other, &self.edit(trees, other.names().cloned().collect())?)
            };
            let shares: Vec<Vec<Share>> = others.iter().map(of_file).collect::<Result<_>>()?;
            Ok::<_, Error>(Share::sum(shares.concat().into_iter().chain([here])))
        };
        let all = share_in(edit.trees)?;
        // The ticket may have been committed a file at a time.
        let has_landed = shares[run].found >= TELLING_LINES
            || all.is_most()
            || here.is_whole() && share_in(&[(*now).clone(), (*now).clone()])?.is_most();
        Ok(has_landed.then(|| Credit {
            file: file.clone(),
            line,
            is_own_commit: false,
            is_whole: all.is_whole(),
        }))
    }

    fn other_files(&self, file: &ApprovedFile) -> Result<Vec<ApprovedFile>> {
        let mut files = self.reviewer.store.read(|db| db.files_of_approval(&file.verdict_id, MOST_FILES))?;
        files
            .retain(|other| other.project == file.project && other.path != file.path && !other.follows_round);
        Ok(files)
    }
}

/// Reads `FILE:LINE`.
pub fn file_and_line(place: &[u8]) -> Result<(&Path, usize)> {
    let parts = memchr::memrchr(b':', place).map(|colon| (&place[..colon], &place[colon + 1..]));
    let read = |(file, line)| {
        Some((Path::new(OsStr::from_bytes(file)), std::str::from_utf8(line).ok()?.parse().ok()?))
    };
    parts.and_then(read).ok_or_else(|| {
        Error::invalid(format!("`{}` names no line", RepoPath::from(place)))
            .hint("Give a file and a line, as in src/upload.ts:40.")
    })
}
