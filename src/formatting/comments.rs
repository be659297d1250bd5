//! Reads comments. A comment's words always count. Its position counts too if a tool may read it.

use super::directives;
use super::language::Family;
use super::lexer::Lexer;
use super::token::{Kind, Spacing, find, is_blank, is_word, line_end, lines, skip};

impl Lexer<'_> {
    pub fn line_comment_at(&self, at: usize) -> Option<&'static str> {
        let rest = &self.source[at..];
        let marker = self.language.line_comments.iter().find(|marker| rest.starts_with(marker.as_bytes()))?;
        let starts = match self.language.family {
            Family::Shell => self.context.last.is_none() || self.context.spaced || self.last_is("; & |"),
            Family::Php => !rest.starts_with(b"#["),
            // In an f-string, `{n:#x}` is a format.
            Family::Python => self.depth == 0,
            _ => true,
        };
        starts.then_some(marker)
    }

    /// Reads a comment, if one starts here.
    pub fn comment(&mut self) -> Option<bool> {
        if let Some(marker) = self.line_comment_at(self.at) {
            // To Postgres and SQL Server `#` starts no comment, so a string may start after it.
            let line = &self.source[self.at..line_end(self.source, self.at)];
            let is_code = self.language.family == Family::Sql && marker == "#" && !line.starts_with(b"# ");
            (!is_code || memchr::memchr_iter(b'\'', line).count().is_multiple_of(2)).then_some(())?;
            self.line_comment(marker);
        } else if self.language.block_comments && self.is_at("/*") {
            self.block_comment()?;
        } else {
            return Some(false);
        }
        Some(true)
    }

    fn line_comment(&mut self, marker: &str) {
        let (start, family) = (self.at, self.language.family);
        self.at = line_end(self.source, start);
        let spacing = self.place_of_comment(start, marker);
        let continues = |end: usize| self.source[start..end].trim_ascii_end().ends_with(b"\\");
        if family == Family::C && continues(self.at) {
            while self.at < self.source.len() && continues(self.at) {
                self.at = line_end(self.source, self.at + 1);
            }
            return self.tokens.push_literal(start..self.at, spacing, false);
        }
        if family == Family::Php {
            self.at = find(&self.source[..self.at], start, b"?>").unwrap_or(self.at);
        }
        let text = skip(self.source, start + marker.len(), |byte| byte == b' ');
        if family == Family::Shell && self.byte(self.at - 1) == b'\r' {
            self.tokens.push(start..self.at, Kind::Comment, spacing);
        } else if is_word(self.byte(text))
            && !directives::starts_with_keyword(&self.source[text..self.at])
            && matches!(family, Family::Python | Family::Ruby | Family::C | Family::Java | Family::CSharp)
        {
            // Their formatters put a space after the marker. Elsewhere, `//go:embed` or `#SBATCH` needs none.
            self.tokens.push(start..start + marker.len(), Kind::Comment, spacing);
            self.tokens.push_trimmed(text..self.at, Kind::Comment, Spacing::Space);
        } else {
            self.tokens.push_trimmed(start..self.at, Kind::Comment, spacing);
        }
    }

    /// Tools read a comment as being about its own line or about the next one, and some look in the first
    /// column only, for a block with no blank line in it.
    fn place_of_comment(&mut self, start: usize, marker: &str) -> Spacing {
        let family = self.language.family;
        if !self.context.after_break && self.context.last.is_some() {
            return Spacing::Nothing;
        }
        let above = self.tokens.list.last().filter(|last| {
            last.kind == Kind::Comment
                && memchr::memchr_iter(b'\n', &self.source[last.at..start]).count() == 1
        });
        let in_first_column = start == 0 || self.byte(start - 1) == b'\n';
        let goes_on = above.is_some() && self.in_tool_comment;
        self.in_tool_comment = in_first_column
            && (goes_on || directives::looks_like_directive(marker, &self.source[start..self.at]));
        let is_heading = self.context.last.is_none() || family == Family::Sql && self.last_is(";");
        let column_counts = self.in_tool_comment || in_first_column && is_heading;
        // Go compiles the one block above `import "C"`, and tests against the one at the end of an example.
        let block_counts = goes_on || family == Family::Go && above.is_some();
        if column_counts || block_counts {
            Spacing::Break.and((column_counts, block_counts))
        } else {
            Spacing::Break
        }
    }

    fn block_comment(&mut self) -> Option<()> {
        let start = self.at;
        // A comment right after `#` would hide the name of a preprocessor directive.
        (self.language.family != Family::C || !self.last_is("#")).then_some(())?;
        let mut open = 1;
        self.at += 2;
        while open > 0 {
            match self.rest() {
                [] => return None,
                [b'*', b'/', ..] => (open, self.at) = (open - 1, self.at + 2),
                [b'/', b'*', ..] if self.language.comments_nest => (open, self.at) = (open + 1, self.at + 2),
                // Whether this nests depends on the database.
                [b'/', b'*', ..] if self.language.family == Family::Sql => return None,
                _ => self.at += 1,
            }
        }
        let next = &self.source[skip(self.source, self.at, is_blank)..];
        if self.language.family == Family::Go
            && (next.starts_with(b"import \"C\"") || next.starts_with(b"\"C\""))
        {
            let first = self.tokens.list.len();
            self.tokens.push_literal(start..self.at, Spacing::Space, false);
            self.tokens.list[first..].iter_mut().for_each(|line| line.kind = Kind::Comment);
            self.context.after_break |= self.source[start..self.at].contains(&b'\n');
            return Some(());
        }
        // Documentation tests and cgo are compiled from comments.
        let may_hold_code = matches!(self.language.family, Family::Rust | Family::Go);
        for line in lines(self.source, start..self.at) {
            self.context.after_break |= line.start > start && self.language.family != Family::C;
            let source = &self.source[..line.end];
            let mut text = skip(source, line.start, is_blank);
            // So are PHP's annotations and MySQL's `/*!`, with their strings.
            let may_hold_code = may_hold_code
                || matches!(self.language.family, Family::Php | Family::Sql)
                    && memchr::memchr2(b'"', b'\'', &source[text..]).is_some();
            while text < line.end {
                let end = if may_hold_code { line.end } else { skip(source, text, |byte| !is_blank(byte)) };
                self.tokens.push_trimmed(text..end, Kind::Comment, Spacing::Space);
                text = skip(source, end, is_blank);
            }
        }
        Some(())
    }
}
