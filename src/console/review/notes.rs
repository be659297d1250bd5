//! The reviewer's marks and comments. Edits apply in memory at once, and are stored in the background.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use super::compared::File;
use crate::assess::{Comparison, Gap};
use crate::console::jobs::Jobs;
use crate::console::view::Cx;
use crate::error::Result;
use crate::flags::Flag;
use crate::model::{AnchorLines, Comment, CommentId, Mark};
use crate::review::{DeletedComment, Located, Notes, Reviewer};

enum Message {
    /// What the store held after this many edits.
    Loaded(usize, Box<Notes>, HashMap<CommentId, Located>),
    Saved,
}

pub struct CachedNotes {
    review: String,
    reviewer: Reviewer,
    notes: Notes,
    /// Where each comment stands in `shown`, by its id.
    places: HashMap<CommentId, Located>,
    shown: Option<Arc<Comparison>>,
    /// Oldest first. The write that deletes a comment fills in its last part.
    deleted: Vec<(Comment, Located, Arc<OnceLock<DeletedComment>>)>,
    edits: usize,
    jobs: Jobs<Message>,
}

impl CachedNotes {
    pub fn open(review: String, cx: &Cx) -> Self {
        let (notes, places, shown, deleted) = Default::default();
        let (reviewer, jobs) = (cx.reviewer.clone(), cx.jobs());
        let mut cached = Self { review, reviewer, notes, places, shown, deleted, edits: 0, jobs };
        cached.reload();
        cached
    }

    /// Finds the comments' places in another comparison.
    pub fn place_in(&mut self, shown: &Arc<Comparison>) {
        self.shown = Some(Arc::clone(shown));
        self.reload();
    }

    pub fn reload(&mut self) {
        let (reviewer, review, shown, edits) =
            (self.reviewer.clone(), self.review.clone(), self.shown.clone(), self.edits);
        self.jobs.read("notes", "", move |job| {
            job.after_writes();
            let notes = reviewer.notes(&review)?;
            let place = |comment: &Comment| {
                // A comment whose file cannot be read just now still shows, where it was written.
                let place = reviewer.locate(comment, shown.as_ref()?);
                Some((comment.id.clone(), place.unwrap_or_else(|_| Located::as_written(comment))))
            };
            let places = notes.comments.iter().take_while(|_| !job.is_stale()).filter_map(place).collect();
            Ok(Message::Loaded(edits, Box::new(notes), places))
        });
    }

    /// True if the notes differ now.
    pub fn update(&mut self) -> bool {
        let mut changed = false;
        while let Some(message) = self.jobs.next() {
            match message {
                Message::Loaded(edits, ..) if edits != self.edits => self.reload(),
                Message::Loaded(_, notes, places) => {
                    changed |= *notes != self.notes || places != self.places;
                    (self.notes, self.places) = (*notes, places);
                }
                Message::Saved => {}
            }
        }
        changed
    }

    pub fn has_read(&self, key: &str) -> bool {
        self.notes.read.contains(key)
    }

    pub fn has_read_all(&self, file: &File) -> bool {
        !self.notes.read.is_empty() && file.keys.iter().all(|key| self.has_read(key))
    }

    /// Whether a run was marked as read although some of its lines were never on screen.
    pub fn was_not_shown(&self, key: &str) -> bool {
        self.notes.not_shown.contains(key)
    }

    pub fn not_shown(&self) -> impl Iterator<Item = &String> {
        self.notes.not_shown.iter()
    }

    pub fn was_read_in_round(&self, key: &str) -> bool {
        self.notes.read_in_round.contains(key)
    }

    pub fn has_lines_not_shown(&self, file: &File) -> bool {
        !self.notes.not_shown.is_empty() && file.keys.iter().any(|key| self.was_not_shown(key))
    }

    pub fn has_accepted(&self, gap: &Gap) -> bool {
        self.notes.accepted.contains(&gap.key)
    }

    pub fn has_seen(&self, flag: &Flag) -> bool {
        self.notes.seen.contains(&flag.key)
    }

    pub fn mark(&mut self, mark: Mark, keys: Vec<String>, on: bool) {
        if keys.is_empty() {
            return;
        }
        let marks = self.notes.marks_mut(mark);
        for key in &keys {
            _ = if on { marks.insert(key.clone()) } else { marks.remove(key) };
        }
        self.write(move |reviewer, review| reviewer.mark(review, mark, &keys, on));
    }

    /// The comments whose places are known, oldest first.
    pub fn comments(&self) -> impl Iterator<Item = (&Comment, &Located)> {
        self.notes.comments.iter().filter_map(|comment| Some((comment, self.places.get(&comment.id)?)))
    }

    pub fn comment(&self, id: &CommentId) -> Option<(&Comment, &Located)> {
        self.comments().find(|(comment, _)| comment.id == *id)
    }

    /// The lines that a comment is on now.
    pub fn lines_of(&self, comment: &Comment) -> Option<AnchorLines> {
        self.comment(&comment.id).map_or(comment.anchor.lines, |(_, at)| at.lines)
    }

    /// The comments that a send-back would include.
    pub fn open_comments(&self) -> impl Iterator<Item = &Comment> {
        self.notes.comments.iter().filter(|comment| !comment.resolved)
    }

    /// Adds or changes a comment that was written on `shown`. An empty body deletes it.
    pub fn save(&mut self, comment: Comment, shown: &Arc<Comparison>) {
        self.places.entry(comment.id.clone()).or_insert_with(|| Located::as_written(&comment));
        match self.notes.comments.iter_mut().find(|kept| kept.id == comment.id) {
            Some(kept) => (kept.body, kept.resolved) = (comment.body.clone(), comment.resolved),
            None => self.notes.comments.push(comment.clone()),
        }
        self.notes.comments.retain(|kept| !kept.body.trim().is_empty());
        let shown = Arc::clone(shown);
        self.write(move |reviewer, review| reviewer.save_comment(review, &comment, &shown));
    }

    pub fn delete(&mut self, id: &CommentId) {
        let Some((comment, at)) = self.comment(id) else { return };
        let (id, stored) = (id.clone(), Arc::new(OnceLock::new()));
        self.deleted.push((comment.clone(), at.clone(), Arc::clone(&stored)));
        self.notes.comments.retain(|kept| kept.id != id);
        self.write(move |reviewer, review| {
            reviewer.delete_comment(review, &id)?.into_iter().for_each(|deleted| _ = stored.set(deleted));
            Ok(())
        });
    }

    /// Brings back the comment that was deleted last, and returns its place.
    pub fn undo_delete(&mut self) -> Option<Located> {
        let (comment, at, stored) = self.deleted.pop()?;
        self.places.insert(comment.id.clone(), at.clone());
        self.notes.comments.push(comment);
        self.write(move |reviewer, review| {
            stored.get().map_or(Ok(()), |deleted| reviewer.restore_comment(review, deleted))
        });
        self.reload();
        Some(at)
    }

    /// Runs a write about this review after all earlier ones.
    pub fn write(&mut self, work: impl FnOnce(&Reviewer, &str) -> Result<()> + Send + 'static) {
        self.edits += 1;
        let (reviewer, review) = (self.reviewer.clone(), self.review.clone());
        self.jobs.write("", move || work(&reviewer, &review).map(|()| Message::Saved));
    }
}
