//! The background work behind `ComparisonState`.

use std::collections::HashMap;
use std::ops::Range;
use std::os::unix::fs::MetadataExt;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use super::compared::{File, Findings, Moved};
use super::subject::Compare;
use crate::assess::{Assessment, ChangedFile, Comparison, FileReview, FileStatus};
use crate::console::jobs::Job;
use crate::diff::moved::{self, Block, Move, Place};
use crate::diff::{Excerpt, Run};
use crate::error::{Error, Result};
use crate::history::LoadedComparison;
use crate::model::Side;
use crate::{parallel, text};

/// The files that fill a first screen go out one by one. The rest go in batches, each of which costs a frame.
const EAGER_FILES: usize = 3;
/// After each of these, the first frames get the core if they need it.
const YIELDING_FILES: usize = 32;
const BATCH_TIME: Duration = Duration::from_millis(60);

pub enum Message {
    Outlined(Arc<LoadedComparison>),
    Files(Vec<(usize, File)>),
    Found(Arc<Findings>),
    Replaced(Replacement),
    Failed(Error),
    /// The watch on the working tree has started.
    Watching,
    TreeChanged,
    Nothing,
}

pub struct Replacement {
    pub comparison: Arc<LoadedComparison>,
    pub files: Vec<Option<File>>,
    pub findings: Arc<Findings>,
}

/// What has not gone to the screen yet.
struct Unsent {
    files: Vec<(usize, File)>,
    sent: Instant,
}

impl Unsent {
    fn send(&mut self, job: &Job<Message>) {
        job.send(Message::Files(std::mem::take(&mut self.files)));
        self.sent = Instant::now();
    }
}

/// Sends each piece as soon as it is known.
pub fn stream(compare: &Compare, job: &Job<Message>) -> Message {
    let comparison = match compare() {
        Ok(comparison) => Arc::new(comparison),
        Err(error) => return Message::Failed(error),
    };
    job.send(Message::Outlined(Arc::clone(&comparison)));
    let unsent = Mutex::new(Unsent { files: Vec::new(), sent: Instant::now() });
    let assessed = comparison.assess_with(parallel::cores(), &|index, review| {
        let file = File::new(Arc::clone(review), &comparison);
        let mut unsent = unsent.lock().unwrap_or_else(PoisonError::into_inner);
        unsent.files.push((index, file));
        let is_due = index < EAGER_FILES
            || index + 1 == comparison.outline.len()
            || unsent.sent.elapsed() > BATCH_TIME;
        if is_due {
            job.progress(format!("Comparing file {} of {}", index + 1, comparison.outline.len()));
            unsent.send(job);
        }
        drop(unsent);
        if index < YIELDING_FILES {
            std::thread::yield_now();
        }
        !job.is_stale()
    });
    unsent.into_inner().unwrap_or_else(PoisonError::into_inner).send(job);
    match assessed {
        Ok(assessment) => Message::Found(findings(assessment, &comparison)),
        Err(error) => {
            // One file that cannot be read must not hide the others.
            let readable =
                (0..comparison.outline.len()).take_while(|_| !job.is_stale()).filter_map(|index| {
                    Some((index, File::new(Arc::new(comparison.review(index).ok()?), &comparison)))
                });
            job.send(Message::Files(readable.collect()));
            Message::Failed(error)
        }
    }
}

/// Compares everything before any of it is shown. Unchanged files share their memory with `known`.
pub fn replacement(compare: &Compare, known: &[File], job: &Job<Message>) -> Message {
    let load = || -> Result<Replacement> {
        let comparison = Arc::new(compare()?);
        let known: HashMap<_, _> = known.iter().map(|file| (&file.review.path, &file.review)).collect();
        let assessment = comparison.assess_with(parallel::cores(), &|_, review| {
            if let Some(&same) = known.get(&review.path).filter(|&&known| known == review) {
                *review = Arc::clone(same);
            }
            !job.is_stale()
        })?;
        let file = |review: &Arc<FileReview>| Some(File::new(Arc::clone(review), &comparison));
        let files = assessment.files.iter().map(file).collect();
        Ok(Replacement { files, findings: findings(assessment, &comparison), comparison })
    };
    load().map_or_else(Message::Failed, Message::Replaced)
}

/// Whether the working tree changed between `began` and the start of the watch, without diffing it all again.
pub fn check_missed_changes(compare: &Compare, shown: &Comparison, began: SystemTime) -> Message {
    // File times are as coarse as two seconds.
    let since =
        began.duration_since(SystemTime::UNIX_EPOCH).map_or(0, |time| time.as_secs().saturating_sub(2));
    let untouched = |file: &ChangedFile| {
        let found = shown.file_on_disk(&file.path).and_then(|path| path.symlink_metadata().ok());
        found.map_or(file.status == FileStatus::Deleted, |found| {
            !found.is_dir() && found.ctime().unsigned_abs() < since
        })
    };
    let is_same =
        shown.outline.iter().all(untouched) && compare().is_ok_and(|again| same_outline(shown, &again));
    if is_same { Message::Nothing } else { Message::TreeChanged }
}

/// Whether two comparisons agree in all that is known before any file is read.
pub fn same_outline(one: &Comparison, other: &Comparison) -> bool {
    let [said, said_again] =
        [one, other].map(|each| each.rationales.iter().map(|recorded| &recorded.rationale));
    (&one.base, &one.head, one.folders(), &one.outline)
        == (&other.base, &other.head, other.folders(), &other.outline)
        && (&one.notices, &one.no_diff, &one.not_captured, &one.orphans)
            == (&other.notices, &other.no_diff, &other.not_captured, &other.orphans)
        && one.reverted == other.reverted
        && one.place_commits() == other.place_commits()
        && said.eq(said_again)
}

/// Updates only the changes made since the delivery, since the delivered files cannot change.
pub fn recheck(comparison: &LoadedComparison, earlier: &Findings) -> Message {
    comparison.since_delivery().map_or_else(Message::Failed, |since_delivery| {
        let assessment = Arc::new(Assessment { since_delivery, ..Assessment::clone(&earlier.assessment) });
        let (gaps, moved) = (assessment.gaps(), Arc::clone(&earlier.moved));
        Message::Found(Arc::new(Findings { assessment, gaps, moved, gates: gates(comparison) }))
    })
}

fn findings(assessment: Assessment, comparison: &Comparison) -> Arc<Findings> {
    let (gaps, moved) = (assessment.gaps(), Arc::new(moved_by_file(&assessment.files)));
    Arc::new(Findings { assessment: Arc::new(assessment), gaps, moved, gates: gates(comparison) })
}

pub fn gates(comparison: &Comparison) -> Vec<String> {
    comparison.folders().iter().flat_map(|folder| crate::workflow::gate_warnings(folder)).collect()
}

fn moved_by_file(files: &[Arc<FileReview>]) -> HashMap<usize, Vec<Moved>> {
    let removed: Vec<Block<'_>> = blocks(files, |file, run| (&file.old, &run.old)).collect();
    let mut by_file: HashMap<usize, Vec<Moved>> = HashMap::new();
    for Move { from, to, reindented } in
        moved::find(&removed, blocks(files, |file, run| (&file.new, &run.new)))
    {
        let mut note = |side: Side, here: &Place, way: &str, there: &Place| {
            let file =
                if here.file == there.file { "line ".into() } else { format!("{}:", files[there.file].path) };
            let (count, line) = (text::count(here.lines.len(), "line"), there.lines.start + 1);
            let caption =
                format!("{count} moved {way} {file}{line}{}", if reindented { ", re-indented" } else { "" });
            by_file.entry(here.file).or_default().push(Moved { side, lines: here.lines.clone(), caption });
        };
        note(Side::Old, &from, "to", &to);
        note(Side::New, &to, "from", &from);
    }
    by_file
}

fn blocks<'a>(
    files: &'a [Arc<FileReview>],
    side: fn(&'a FileReview, &'a Run) -> (&'a Excerpt, &'a Range<usize>),
) -> impl Iterator<Item = Block<'a>> {
    files.iter().enumerate().flat_map(move |(file, review)| {
        review.runs.iter().enumerate().map(move |(run, lines)| {
            let (text, lines) = side(review, lines);
            let (first_line, lines) = (lines.start, lines.clone().filter_map(|line| text.line(line)));
            Block { file, run, first_line, lines: lines.collect() }
        })
    })
}
