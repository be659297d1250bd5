//! Comments, and how they follow their code.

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
}

impl Located {
    /// Where the comment was written, for when it cannot be followed.
    pub fn as_written(comment: &Comment) -> Self {
        Self { path: comment.anchor.path.clone(), lines: comment.anchor.lines, ..Self::default() }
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
        anchor: Anchor { path, lines, card, quote: String::new(), text_id: None },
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
        comment.anchor.text_id = text.map(|text| hex::encode(Sha256::digest(text)));
        self.store.write(|db| {
            comment.anchor.text_id.iter().zip(text).try_for_each(|(id, text)| db.keep_text(id, text))?;
            db.add_comment(review, &comment)
        })
    }

    /// Follows a comment from the text that it was written on to the text that `shown` has.
    pub fn locate(&self, comment: &Comment, shown: &Comparison) -> Result<Located> {
        let anchor = &comment.anchor;
        let file = shown.find(&anchor.path);
        let path = file.map_or(&anchor.path, |file| &shown.outline[file].path).clone();
        let unmoved = Located { file, path, lines: anchor.lines, code_changed: false };
        let Some(then) = self.read_store(|db| anchor.text_id.as_ref().map_or(Ok(None), |id| db.text(id)))?
        else {
            return Ok(unmoved);
        };
        let texts = match file {
            Some(file) => shown.texts(file)?,
            None if shown.no_diff.is_some() => return Ok(unmoved),
            None => shown.unchanged_texts(&anchor.path)?,
        };
        let Some(lines) = anchor.lines else {
            return Ok(Located { code_changed: then != texts.new, ..unmoved });
        };
        let (followed, mut code_changed) = follow(&then, side(&texts, anchor.lines), lines)?;
        if lines.side == Side::Old {
            // Removed lines count as changed once they are restored. A later round's old side lacks them.
            let back = !follow(&then, &texts.new, lines)?.1;
            if code_changed || back {
                let (followed, _) = follow(&then, &texts.new, AnchorLines { side: Side::New, ..lines })?;
                return Ok(Located { lines: followed, code_changed: back, ..unmoved });
            }
            code_changed = false;
        }
        Ok(Located { lines: followed, code_changed, ..unmoved })
    }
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
    fn a_comment_follows_its_code() {
        assert_eq!(followed("a\nb\nc\n", "x\ny\na\nb\nc\n", 2), (4, false));
        assert_eq!(followed("a\nb\nc\n", "x\na\nB\nc\n", 2), (3, true));
        assert_eq!(followed("a\nb\nc\n", "a\nb\n", 3), (2, true));
        assert_eq!(followed("moved line\na\nb\nc\n", "a\nb\nc\nmoved line\n", 1), (4, false));
    }
}
