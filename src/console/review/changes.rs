//! One comparison as it arrives: its outline, then its files, then its gaps. It follows the working tree.

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use super::loader::{self, Loaded, Message};
use super::subject::{Compare, Glimpse};
use crate::assess::{Assessment, Comparison, FileReview, Gap, Texts};
use crate::console::highlight::key;
use crate::console::jobs::Jobs;
use crate::console::view::Cx;
use crate::diff::Lines;
use crate::error::{Error, Result};
use crate::model::Side;

/// A compared file, with what every frame would otherwise work out again.
#[derive(Clone)]
pub struct File {
    pub review: Arc<FileReview>,
    /// Its read marks: one for each run, then one for a change without lines.
    pub keys: Arc<[String]>,
    /// Differs whenever its text does.
    pub stamp: u64,
}

impl File {
    pub fn new(review: Arc<FileReview>, comparison: &Comparison) -> Self {
        let keys: Arc<[String]> = review.read_keys().into();
        let places: Vec<[usize; 4]> = review.runs.iter().map(|run| run.numbers()).collect();
        Self { stamp: key((&comparison.base, &keys, places, review.old.len())), review, keys }
    }

    /// Reads both sides of this file, which is file `index`. `None` if they are no longer what was compared.
    pub fn whole_text(&self, comparison: &Comparison, index: usize) -> Result<Option<Texts>> {
        let texts = comparison.texts(index)?;
        let (review, new) = (&self.review, Lines::new(&texts.new));
        let unchanged = |line: usize| review.new.line(line).is_none_or(|held| held == new.line(line));
        Ok((new.len() == review.new.len() && (0..new.len()).all(unchanged)).then_some(texts))
    }
}

/// Lines that left for, or came from, another place.
#[derive(Clone, Debug)]
pub struct Moved {
    pub side: Side,
    pub lines: Range<usize>,
    pub caption: String,
}

/// What is known only once every file is compared.
pub struct Findings {
    pub assessment: Arc<Assessment>,
    pub gaps: Vec<Gap>,
    /// By file.
    pub moved: Arc<HashMap<usize, Vec<Moved>>>,
    /// Workflow gates that fail or are stale.
    pub gates: Vec<String>,
}

/// What an update brought, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum News {
    None,
    Files,
    Findings,
    /// Another comparison: indexes into the old one mean nothing now.
    Comparison,
}

pub struct Changes {
    /// Until `outlined` it is empty, or has the first file alone.
    pub comparison: Arc<Comparison>,
    pub outlined: bool,
    pub files: Vec<Option<File>>,
    pub findings: Option<Arc<Findings>>,
    /// Why there are no findings, and will be none.
    pub failure: Option<Error>,
    compare: Compare,
    follows_tree: bool,
    watched: Option<PathBuf>,
    began: SystemTime,
    jobs: Jobs<Message>,
}

impl Changes {
    pub fn load(compare: Compare, glimpse: Option<Glimpse>, follows_tree: bool, cx: &Cx) -> Self {
        let (mut jobs, began) = (cx.jobs(), SystemTime::now());
        let first = Arc::clone(&compare);
        jobs.read("compare", "Comparing", move |job| Ok(loader::stream(&first, glimpse, job)));
        let comparison = Arc::default();
        Self {
            comparison,
            outlined: false,
            files: Vec::new(),
            findings: None,
            failure: None,
            compare,
            follows_tree,
            watched: None,
            began,
            jobs,
        }
    }

    pub fn file(&self, index: usize) -> Option<&File> {
        self.files.get(index)?.as_ref()
    }

    /// The one file that is there before the outline is.
    pub fn glimpse(&self) -> Option<&File> {
        self.file(0).filter(|_| !self.outlined)
    }

    pub fn drop_glimpse(&mut self) {
        if !self.outlined {
            (self.comparison, self.files) = Default::default();
        }
    }

    /// Empty while they are being worked out; `findings` tells which.
    pub fn gaps(&self) -> &[Gap] {
        self.findings.as_ref().map_or(&[], |findings| &findings.gaps)
    }

    /// Compares again, and shows the old result until the new one is whole.
    pub fn reload(&mut self, compare: Compare) {
        self.compare = Arc::clone(&compare);
        let known: Vec<File> = self.files.iter().flatten().cloned().collect();
        self.jobs.refresh("compare", move |job| Ok(loader::replacement(&compare, &known, job)));
    }

    pub fn update(&mut self, cx: &Cx) -> News {
        let mut news = News::None;
        while let Some(message) = self.jobs.next() {
            news = news.max(self.take(message));
        }
        if self.findings.is_some() || self.failure.is_some() {
            self.watch(cx);
        }
        news
    }

    fn take(&mut self, message: Message) -> News {
        match message {
            Message::Glimpsed(comparison, file) => {
                (self.comparison, self.files) = (comparison, vec![Some(file)]);
                News::Comparison
            }
            Message::Outlined(comparison, files) => {
                self.files = vec![None; comparison.outline.len()];
                files.into_iter().for_each(|(index, file)| self.files[index] = Some(file));
                (self.comparison, self.outlined) = (comparison, true);
                News::Comparison
            }
            Message::Files(files) => {
                files.into_iter().for_each(|(index, file)| self.files[index] = Some(file));
                News::Files
            }
            Message::Found(findings) if self.has_found(&findings) => News::None,
            Message::Replaced(loaded)
                if self.has_found(&loaded.findings)
                    && loader::same_outline(&self.comparison, &loaded.comparison) =>
            {
                News::None
            }
            Message::Found(findings) => {
                (self.findings, self.failure) = (Some(findings), None);
                News::Findings
            }
            Message::Replaced(Loaded { comparison, files, findings }) => {
                self.jobs.cancel("tree");
                (self.files, self.findings, self.failure) = (files, Some(findings), None);
                (self.comparison, self.outlined) = (comparison, true);
                News::Comparison
            }
            Message::Failed(error) => {
                self.drop_glimpse();
                (self.findings, self.failure) = (None, Some(error));
                News::Findings
            }
            Message::Watching if self.comparison.is_live() && self.findings.is_some() => {
                let (compare, shown, began) =
                    (Arc::clone(&self.compare), Arc::clone(&self.comparison), self.began);
                self.jobs.read("catch up", "", move |_| Ok(loader::catch_up(&compare, &shown, began)));
                News::None
            }
            Message::Watching | Message::TreeChanged => {
                self.follow_tree();
                News::None
            }
            Message::Nothing => News::None,
        }
    }

    fn has_found(&self, again: &Findings) -> bool {
        self.findings.as_ref().is_some_and(|found| {
            (&found.gaps, &found.gates, &found.assessment.files)
                == (&again.gaps, &again.gates, &again.assessment.files)
        })
    }

    /// Watching starts after the first comparison, so as not to slow it down.
    fn watch(&mut self, cx: &Cx) {
        let unwatched = |root: &PathBuf| self.follows_tree && self.watched.as_ref() != Some(root);
        let Some(root) = self.comparison.folder.clone().filter(unwatched) else { return };
        self.watched = Some(root.clone());
        let data = cx.reviewer.store.folder().to_owned();
        self.jobs.read("watch", "", move |job| {
            let mut first = true;
            crate::git::watch(&root, &data, &mut |changed| match (changed, std::mem::take(&mut first)) {
                (true, true) => job.send(Message::Watching),
                (true, false) => job.send(Message::TreeChanged),
                (false, _) => !job.is_stale(),
            });
            Ok(Message::Nothing)
        });
    }

    /// Looks at the working tree again.
    pub fn follow_tree(&mut self) {
        match self.findings.clone().filter(|_| !self.comparison.is_live()) {
            Some(findings) => {
                let comparison = Arc::clone(&self.comparison);
                self.jobs.refresh("tree", move |_| Ok(loader::recheck(&comparison, &findings)));
            }
            None => self.reload(Arc::clone(&self.compare)),
        }
    }
}
