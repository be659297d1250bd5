//! JSX, whose text keeps its spaces within a line and loses those around a line break.

use super::lexer::Lexer;
use super::token::{Gap, Kind, Token, find, is_blank, is_word, skip};

/// Each false start is read twice, so a file may have only so many.
const MAX_FALSE_STARTS: usize = 200;

impl Lexer<'_> {
    /// Reads an element, if the `<` here starts one and not a list of type parameters.
    pub fn jsx(&mut self) -> Option<bool> {
        let (start, kept) = (self.at, self.tokens.list.len());
        let next = self.byte(start + 1);
        if !is_word(next) && next != b'>' {
            return Some(false);
        }
        let opening = Token { at: start, text: b"<", kind: Kind::Literal, gap: Gap::Nothing, spare: false };
        let gap = if self.gap_before(&opening) == Gap::Break { Gap::Break } else { Gap::Nothing };
        if self.element(gap).is_none() {
            self.at = start;
            self.tokens.list.truncate(kept);
            self.false_starts += 1;
            let generic = next.is_ascii_uppercase() || self.source[start + 1..].starts_with(b"const ");
            return (generic && self.false_starts < MAX_FALSE_STARTS && self.starts_type_parameters())
                .then_some(false);
        }
        let context = &mut self.context;
        (context.last, context.after_operand, context.spaced, context.broken) =
            (Some(opening), true, false, false);
        Some(true)
    }

    /// `<T,`, `<T extends`, `<T =` or `<T>(`.
    fn starts_type_parameters(&self) -> bool {
        let after = &self.source[skip(self.source, skip(self.source, self.at + 1, is_word), is_blank)..];
        self.sees("<const ")
            || [",", "extends ", "=", ">("].iter().any(|text| after.starts_with(text.as_bytes()))
    }

    fn element(&mut self, gap: Gap) -> Option<()> {
        let mut unclosed = 0_usize;
        let mut gap = gap;
        loop {
            let closing = self.sees("</");
            self.take(self.at + 1, Kind::Mark, std::mem::replace(&mut gap, Gap::Nothing));
            let empty = self.tag()? && !closing;
            unclosed = if closing { unclosed.checked_sub(1)? } else { unclosed + usize::from(!empty) };
            if unclosed == 0 {
                return Some(());
            }
            self.children()?;
        }
    }

    /// Reads the rest of a tag, and tells whether it ends in `/>`.
    fn tag(&mut self) -> Option<bool> {
        let mut type_arguments = 0;
        loop {
            self.at = skip(self.source, self.at, is_blank);
            if self.comment()? {
                continue;
            }
            match *self.rest().first()? {
                b'{' => self.embedded_code(self.at)?,
                mark @ (b'"' | b'\'') => {
                    let end = find(self.source, self.at + 1, &[mark])? + 1;
                    self.tokens.push_literal(self.at..end, Gap::Nothing, false);
                    self.at = end;
                }
                b'>' if type_arguments == 0 => {
                    let empty = self.tokens.list.last().is_some_and(|last| last.is("/"));
                    self.take(self.at + 1, Kind::Mark, Gap::Nothing);
                    return Some(empty);
                }
                mark @ (b'<' | b'>') => {
                    type_arguments += if mark == b'<' { 1 } else { -1 };
                    self.take(self.at + 1, Kind::Mark, Gap::Nothing);
                }
                b'/' | b'=' => self.take(self.at + 1, Kind::Mark, Gap::Nothing),
                b',' | b'[' | b']' | b'|' if type_arguments > 0 => {
                    self.take(self.at + 1, Kind::Mark, Gap::Nothing)
                }
                _ => {
                    let end = skip(self.source, self.at, |byte| is_word(byte) || b"$-.:".contains(&byte));
                    (end > self.at).then_some(())?;
                    self.take(end, Kind::Word, Gap::Nothing);
                }
            }
        }
    }

    /// Reads up to the next tag.
    fn children(&mut self) -> Option<()> {
        let mut after_text = false;
        loop {
            let end = skip(self.source, self.at, is_blank);
            let (space, next) = (&self.source[self.at..end], *self.source.get(end)?);
            // Between two words, a line break is one space.
            let between_words = after_text && next != b'<' && next != b'{';
            if !(space.is_empty() || space.contains(&b'\n') || between_words && space == b" ") {
                self.take(end, Kind::Literal, Gap::Nothing);
            }
            self.at = end;
            after_text = next != b'{';
            match next {
                b'<' => return Some(()),
                b'>' | b'}' => return None,
                b'{' => self.embedded_code(end)?,
                _ => {
                    let word = skip(self.source, end, |byte| !is_blank(byte) && !b"<>{}".contains(&byte));
                    self.take(word, Kind::Literal, Gap::Nothing);
                }
            }
        }
    }

    fn take(&mut self, end: usize, kind: Kind, gap: Gap) {
        self.tokens.push(self.at..end, kind, gap);
        self.at = end;
    }
}
