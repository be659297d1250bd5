//! JSX, whose text keeps its spaces within a line and loses those around a line break.

use super::lexer::Lexer;
use super::token::{Kind, Spacing, Token, find, is_blank, is_word, skip};

/// A `<` that turns out not to start JSX is read twice, so their number is limited to keep lexing linear.
const MAX_FALSE_STARTS: usize = 200;

impl Lexer<'_> {
    /// Reads an element, if the `<` here starts one and not a list of type parameters.
    pub fn jsx(&mut self) -> Option<bool> {
        let (start, kept) = (self.at, self.tokens.list.len());
        let next = self.byte(start + 1);
        if !is_word(next) && next != b'>' {
            return Some(false);
        }
        let opening =
            Token { at: start, text: b"<", kind: Kind::Literal, spacing: Spacing::Nothing, optional: false };
        let spacing =
            if self.spacing_before(&opening) == Spacing::Break { Spacing::Break } else { Spacing::Nothing };
        if self.element(spacing).is_none() {
            self.at = start;
            self.tokens.list.truncate(kept);
            self.false_starts += 1;
            let generic = next.is_ascii_uppercase() || self.source[start + 1..].starts_with(b"const ");
            return (generic && self.false_starts < MAX_FALSE_STARTS && self.starts_type_parameters())
                .then_some(false);
        }
        let context = &mut self.context;
        (context.last, context.after_operand, context.spaced, context.after_break) =
            (Some(opening), true, false, false);
        Some(true)
    }

    /// `<T,`, `<T extends`, `<T =` or `<T>(`.
    fn starts_type_parameters(&self) -> bool {
        let after = &self.source[skip(self.source, skip(self.source, self.at + 1, is_word), is_blank)..];
        self.is_at("<const ")
            || [",", "extends ", "=", ">("].iter().any(|text| after.starts_with(text.as_bytes()))
    }

    fn element(&mut self, spacing: Spacing) -> Option<()> {
        let mut unclosed = 0_usize;
        let mut spacing = spacing;
        loop {
            let closing = self.is_at("</");
            self.take(self.at + 1, Kind::Symbol, std::mem::replace(&mut spacing, Spacing::Nothing));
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
                    self.tokens.push_literal(self.at..end, Spacing::Nothing, false);
                    self.at = end;
                }
                b'>' if type_arguments == 0 => {
                    let empty = self.tokens.list.last().is_some_and(|last| last.is("/"));
                    self.take(self.at + 1, Kind::Symbol, Spacing::Nothing);
                    return Some(empty);
                }
                mark @ (b'<' | b'>') => {
                    type_arguments += if mark == b'<' { 1 } else { -1 };
                    self.take(self.at + 1, Kind::Symbol, Spacing::Nothing);
                }
                b'/' | b'=' => self.take(self.at + 1, Kind::Symbol, Spacing::Nothing),
                b',' | b'[' | b']' | b'|' if type_arguments > 0 => {
                    self.take(self.at + 1, Kind::Symbol, Spacing::Nothing)
                }
                _ => {
                    let end = skip(self.source, self.at, |byte| is_word(byte) || b"$-.:".contains(&byte));
                    (end > self.at).then_some(())?;
                    self.take(end, Kind::Word, Spacing::Nothing);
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
                self.take(end, Kind::Literal, Spacing::Nothing);
            }
            self.at = end;
            after_text = next != b'{';
            match next {
                b'<' => return Some(()),
                b'>' | b'}' => return None,
                b'{' => self.embedded_code(end)?,
                _ => {
                    let word = skip(self.source, end, |byte| !is_blank(byte) && !b"<>{}".contains(&byte));
                    self.take(word, Kind::Literal, Spacing::Nothing);
                }
            }
        }
    }

    fn take(&mut self, end: usize, kind: Kind, spacing: Spacing) {
        self.tokens.push(self.at..end, kind, spacing);
        self.at = end;
    }
}
