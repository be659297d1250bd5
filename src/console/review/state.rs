//! The review screen's state.

use std::rc::Rc;

use super::content::Content;
use super::dialogs::Dialog;
use super::folds::Folds;
use super::layout::{Inputs, Layout};
use super::matches::Search;
use super::saved_view::{self, Options, Position};
use super::sidebar::{Focus, Sidebar};
use super::stream::{Place, Stream};
use super::subject::Subject;
use crate::console::jobs::Jobs;
use crate::console::keys::Action;
use crate::console::view::Cx;
use crate::git::CommitMessage;
use crate::model::{DeliveryId, RepoPath};
use crate::review::Feedback;

pub struct Review {
    pub(super) content: Content,
    pub(super) waiting: Waiting,
    pub(super) folds: Folds,
    pub(super) stream: Stream,
    pub(super) sidebar: Sidebar,
    pub(super) focus: Focus,
    pub(super) options: Options,
    pub(super) search: Option<Search>,
    pub(super) dialog: Option<Box<dyn Dialog>>,
    pub(super) jobs: Jobs<Message>,
}

pub(super) enum Message {
    Restored(Option<Options>, Option<Position>),
    Copy(Feedback),
}

/// What keys wait for while the comparison loads.
#[derive(Default)]
pub struct Waiting {
    /// The file in which the reader left off, until it has loaded.
    pub resumed_file: Option<RepoPath>,
    /// An action that needs something still loading. Later keys wait behind it.
    pub deferred: Option<Action>,
}

impl Review {
    pub fn open(subject: Subject, cx: &Cx) -> Self {
        let (reviewer, review) = (cx.reviewer.clone(), subject.review());
        let (content, mut jobs) = (Content::open(subject, cx), cx.jobs());
        jobs.read("saved view", "", move |job| {
            job.after_writes();
            saved_view::load(&reviewer, &review)
                .map(|(options, position)| Message::Restored(options, position))
        });
        let (waiting, stream, sidebar, focus, options, search, dialog) = Default::default();
        Self {
            content,
            waiting,
            folds: Folds::new(cx),
            stream,
            sidebar,
            focus,
            options,
            search,
            dialog,
            jobs,
        }
    }

    /// The commits whose messages are its cards, oldest first.
    pub fn commits(&self) -> &[CommitMessage] {
        &self.content.whole.comparison.commits
    }

    /// Does not go to where the reader left off, which is a place in another diff.
    pub fn start_at_top(&mut self) {
        self.jobs.cancel("saved view");
    }

    /// Reads the marks and comments again, after another view may have changed them.
    pub fn reload_notes(&mut self) {
        self.content.notes.reload();
    }

    /// The stream, and what it needs to lay rows out.
    pub(super) fn view<'a>(&'a mut self, cx: &'a Cx) -> (&'a mut Stream, Inputs<'a>) {
        (&mut self.stream, Inputs { content: &self.content, folds: &self.folds, cx })
    }

    pub(super) fn delivery_id(&self) -> Option<DeliveryId> {
        self.content.subject.delivery().map(|delivery| delivery.id.clone())
    }

    /// The cursor, and the layout that its row is in.
    pub(super) fn cursor(&mut self, cx: &Cx) -> (Place, Rc<Layout>) {
        let (stream, inputs) = self.view(cx);
        stream.here(inputs)
    }
}
