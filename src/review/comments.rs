//! Comments, and how they follow their code.

use std::ops::Range;

use sha2::{Digest, Sha256};

use super::Reviewer;
use crate::assess::{Comparison, Texts};
use crate::diff::{LineMap, Lines};
use crate::error::Result;
use crate::model::{Anchor, AnchorLines, Comment, CommentId, RepoPath, Side};
use crate::store;

/// Where a comment is in one comparison.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Located {
    /// An index into the outline; `None` if its file is not among the changes.
    pub file: Option<usize>,
    /// The file's present name.
    pub path: RepoPath,
    pub lines: Option<AnchorLines>,
    /// Its code is not what it was when the comment was written.
    pub code_changed: bool,
    /// Its code could be compared at all.
    pub is_followed: bool,
}

/// All that it takes to bring a comment back.
pub struct DeletedComment {
    comment: Comment,
    /// The stored copies of its file, with their ids.
    texts: Vec<(String, Vec<u8>)>,
}

impl Located {
    /// Where the comment was written, for when it cannot be followed.
    pub fn as_written(comment: &Comment) -> Self {
        Self { path: comment.anchor.path.clone(), lines: comment.anchor.lines, ..Self::default() }
    }

    /// What became of the comment's code by `round`, where that is known and worth saying.
    pub fn code_state(&self, comment: &Comment, round: usize) -> Option<&'static str> {
        match self.code_changed {
            true => Some("code changed"),
            false => (self.is_followed && comment.round < round).then_some("code untouched"),
        }
    }

    /// `path:line`, or the path alone.
    pub fn place(&self) -> String {
        self.lines.map_or_else(|| self.path.to_string(), |lines| format!("{}:{}", self.path, lines.first))
    }
}

/// A comment with an empty body. It reads nothing: `save_comment` adds the quoted code.
pub fn new_comment(
    path: RepoPath,
    lines: Option<AnchorLines>,
    card: Option<String>,
    round: usize,
) -> Comment {
    Comment {
        id: CommentId::fresh(),
        anchor: Anchor { path, lines, card, ..Anchor::default() },
        body: String::new(),
        round,
        resolved: false,
        sent_at: None,
        replies: Vec::new(),
        created_at: store::now(),
    }
}

impl Reviewer {
    /// Stores a comment's body and whether it is resolved; an empty body deletes it. Only the first call
    /// reads and stores the code that `shown` has there, so this is cheap enough for every keystroke.
    pub fn save_comment(&self, review: &str, comment: &Comment, shown: &Comparison) -> Result<()> {
        if comment.body.trim().is_empty() {
            return self.store.write(|db| db.delete_comment(&comment.id));
        }
        if self.store.write(|db| db.update_comment(comment))? {
            return Ok(());
        }
        let mut comment = comment.clone();
        // The comment is saved even if its file cannot be read just now.
        let texts = shown.find(&comment.anchor.path).and_then(|file| shown.texts(file).ok());
        let text = texts.as_ref().map(|texts| side(texts, comment.anchor.lines));
        if let Some((text, lines)) = text.zip(comment.anchor.lines) {
            let quoted = Lines::new(text).slice(lines.first.saturating_sub(1)..lines.last);
            comment.anchor.quote = String::from_utf8_lossy(quoted).trim_end_matches(['\r', '\n']).to_owned();
        }
        let is_removed = comment.anchor.lines.is_some_and(|lines| lines.side == Side::Old);
        let new_text = texts.as_ref().filter(|_| is_removed).map(|texts| &texts.new[..]);
        self.store.write(|db| {
            let keep = |text: &[u8]| {
                let id = hex::encode(Sha256::digest(text));
                db.keep_text(&id, text).map(|()| id)
            };
            comment.anchor.text_id = text.map(keep).transpose()?;
            comment.anchor.new_text_id = new_text.map(keep).transpose()?;
            db.add_comment(review, &comment)
        })
    }

    /// `None` if there was no such comment.
    pub fn delete_comment(&self, review: &str, id: &CommentId) -> Result<Option<DeletedComment>> {
        self.store.write(|db| {
            let Some(comment) = db.comments(review)?.into_iter().find(|each| each.id == *id) else {
                return Ok(None);
            };
            let mut texts = Vec::new();
            for id in comment.anchor.text_id.iter().chain(&comment.anchor.new_text_id) {
                texts.extend(db.text(id)?.map(|text| (id.clone(), text)));
            }
            db.delete_comment(id)?;
            Ok(Some(DeletedComment { comment, texts }))
        })
    }

    pub fn restore_comment(&self, review: &str, deleted: &DeletedComment) -> Result<()> {
        self.store.write(|db| {
            deleted.texts.iter().try_for_each(|(id, text)| db.keep_text(id, text))?;
            db.add_comment(review, &deleted.comment)
        })
    }

    /// The comments that are not resolved, each with its place in `shown`.
    pub fn open_comments(&self, review: &str, shown: &Comparison) -> Result<Vec<(Comment, Located)>> {
        let open = self.read_store(|db| db.comments(review))?.into_iter().filter(|comment| !comment.resolved);
        let with_place = |comment: Comment| {
            let place = self.locate(&comment, shown).unwrap_or_else(|_| Located::as_written(&comment));
            (comment, place)
        };
        Ok(open.map(with_place).collect())
    }

    /// Follows a comment from the text that it was written on to the text that `shown` has.
    pub fn locate(&self, comment: &Comment, shown: &Comparison) -> Result<Located> {
        let anchor = &comment.anchor;
        let file = shown.find(&anchor.path);
        let path = file.map_or(&anchor.path, |file| &shown.outline[file].path).clone();
        let unmoved = Located { file, path, lines: anchor.lines, ..Located::default() };
        let stored =
            |id: &Option<String>| self.read_store(|db| id.as_ref().map_or(Ok(None), |id| db.text(id)));
        let Some(then) = stored(&anchor.text_id)? else { return Ok(unmoved) };
        let texts = match file {
            Some(file) => shown.texts(file)?,
            None if shown.no_diff.is_some() => return Ok(unmoved),
            None => shown.unchanged_texts(&anchor.path)?,
        };
        let (lines, code_changed) = match anchor.lines {
            None => (None, then != texts.new),
            Some(lines) if lines.side == Side::New => follow(&then, &texts.new, lines)?,
            Some(lines) => follow_removed(&then, stored(&anchor.new_text_id)?.as_deref(), &texts, lines)?,
        };
        Ok(Located { lines, code_changed, is_followed: true, ..unmoved })
    }
}

/// Removed lines count as changed once they are restored, or what replaced them changes. A comment from an earlier
/// version of `ovr` has no `new_then`, the new side as it was.
fn follow_removed(
    old_then: &[u8],
    new_then: Option<&[u8]>,
    now: &Texts,
    lines: AnchorLines,
) -> Result<(Option<AnchorLines>, bool)> {
    let on_new_side = AnchorLines { side: Side::New, ..lines };
    let (mut place, is_gone) = follow(old_then, &now.new, on_new_side)?;
    let mut changed = !is_gone;
    if let Some(new_then) = new_then {
        // Lines that were only moved were never gone.
        let is_restored = !is_gone && follow(old_then, new_then, lines)?.1;
        let instead = replacement(&LineMap::between(old_then, new_then)?, lines);
        let later = LineMap::between(new_then, &now.new)?;
        let is_filled = instead.is_empty() && later.runs.iter().any(|run| run.old == instead);
        let anchor = AnchorLines { first: instead.start + 1, last: instead.end, ..on_new_side };
        let (followed, is_edited) = follow(new_then, &now.new, anchor)?;
        changed = is_restored || is_filled || is_edited;
        if !is_restored && !is_filled {
            place = followed;
        }
    }
    // A later round's old side lacks them.
    let (on_old_side, is_missing) = follow(old_then, &now.old, lines)?;
    Ok((if changed || is_missing { place } else { on_old_side }, changed))
}

/// The new lines that stand for old `lines`: line for line where a run has as many of each, else the whole run.
fn replacement(diff: &LineMap, lines: AnchorLines) -> Range<usize> {
    let instead = |line: usize| match diff.follow(line.saturating_sub(1)) {
        Ok(same) => same..same + 1,
        Err(run) if run.old.len() == run.new.len() => {
            let end = run.new.start + line - run.old.start;
            end - 1..end
        }
        Err(run) => run.new.clone(),
    };
    instead(lines.first).start..instead(lines.last).end
}

fn side(texts: &Texts, lines: Option<AnchorLines>) -> &[u8] {
    if lines.is_some_and(|lines| lines.side == Side::Old) { &texts.old } else { &texts.new }
}

/// Where `lines` of `then` are in `now`, and whether they changed on the way.
fn follow(then: &[u8], now: &[u8], lines: AnchorLines) -> Result<(Option<AnchorLines>, bool)> {
    let before = lines.first.saturating_sub(1)..lines.last;
    let after = LineMap::between(then, now)?.follow_range(&before);
    let (then, now) = (Lines::new(then), Lines::new(now));
    let quoted = then.slice(before.clone());
    let (mut after, mut changed) = (after.clone(), quoted != now.slice(after));
    if changed && quoted.trim_ascii().len() >= 8 {
        // The diff shows moved code as deleted, so look for the quote's only other place.
        let places = |text: &Lines<'_>| -> Vec<usize> {
            (0..text.len()).filter(|&line| text.slice(line..line + before.len()) == quoted).take(2).collect()
        };
        if let ([_], &[start]) = (&places(&then)[..], &places(&now)[..]) {
            (after, changed) = (start..start + before.len(), false);
        }
    }
    let first = (after.start + 1).min(now.len());
    Ok(((first > 0).then(|| AnchorLines { first, last: after.end.max(first), ..lines }), changed))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn followed(then: &str, now: &str, line: usize) -> (usize, bool) {
        let lines = AnchorLines { side: Side::New, first: line, last: line };
        let (lines, changed) = follow(then.as_bytes(), now.as_bytes(), lines).unwrap();
        (lines.unwrap().first, changed)
    }

    #[test]
    fn a_comment_on_a_removed_line_follows_what_replaced_it() {
        let followed = |new_then: &str, old: &str, new: &str| {
            let (now, lines) = (
                Texts { old: old.into(), new: new.into() },
                AnchorLines { side: Side::Old, first: 2, last: 2 },
            );
            let (at, changed) =
                follow_removed(b"a\nb\nc\nd\n", Some(new_then.as_bytes()), &now, lines).unwrap();
            (at.unwrap().side, at.unwrap().first, changed)
        };
        let (base, first) = ("a\nb\nc\nd\n", "a\nB\nC\nd\n");
        assert_eq!(followed(first, base, first), (Side::Old, 2, false));
        assert_eq!(followed(first, first, "x\na\nB\nCC\nd\n"), (Side::New, 3, false));
        assert_eq!(followed(first, base, "x\na\nBB\nC\nd\n"), (Side::New, 3, true));
        assert_eq!(followed(first, first, base), (Side::New, 2, true));
        let deleted = "a\nc\nd\n";
        assert_eq!(followed(deleted, base, "a\nc\nD\n"), (Side::Old, 2, false));
        assert_eq!(followed(deleted, deleted, "a\nother\nc\nd\n"), (Side::New, 2, true));
    }

    #[test]
    fn a_comment_follows_its_code() {
        assert_eq!(followed("a\nb\nc\n", "x\ny\na\nb\nc\n", 2), (4, false));
        assert_eq!(followed("a\nb\nc\n", "x\na\nB\nc\n", 2), (3, true));
        assert_eq!(followed("a\nb\nc\n", "a\nb\n", 3), (2, true));
        assert_eq!(followed("moved line\na\nb\nc\n", "a\nb\nc\nmoved line\n", 1), (4, false));
    }
}
