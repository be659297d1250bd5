//! Finds the end of each kind of text in which every byte counts.

use super::language::{Family, Quote};
use super::lexer::Lexer;
use super::token::{Heredoc, Kind, Spacing, find, is_among, is_blank, is_word, line_end, lines, skip};

/// The tag after `<<`, as in `<<-'EOF'`, and where that ends.
pub fn heredoc_tag(source: &[u8], from: usize) -> Option<(&[u8], usize)> {
    let start = skip(source, from, |byte| b"-~\\".contains(&byte));
    match *source.get(start)? {
        mark @ (b'"' | b'\'' | b'`') => {
            let end = find(&source[..line_end(source, start)], start + 1, &[mark])?;
            Some((&source[start + 1..end], end + 1))
        }
        byte if is_word(byte) && !byte.is_ascii_digit() => {
            let end = skip(source, start, is_word);
            Some((&source[start..end], end))
        }
        _ => None,
    }
}

/// What closes text that `open` starts.
pub fn closer_of(open: u8) -> u8 {
    b"([{<".iter().position(|&known| known == open).map_or(open, |index| b")]}>"[index])
}

impl Lexer<'_> {
    /// Where the literal that starts here ends, if one does. This may move the lexer.
    pub fn literal(&mut self) -> Option<Option<usize>> {
        let (start, kept) = (self.at, self.tokens.list.len());
        let end = match self.special_literal()? {
            Some(end) => Some(end),
            None => self.quoted()?,
        };
        // Code inside a string was read only to find its end.
        self.tokens.list.truncate(kept);
        self.at = start;
        Some(end)
    }

    fn special_literal(&mut self) -> Option<Option<usize>> {
        use Family::{C, CSharp, Css, JavaScript, Php, Ruby, Rust, Shell, Sql, Swift};
        let (source, at) = (self.source, self.at);
        let starts_line = self.context.after_break || self.context.last.is_none();
        let after = |needle: &[u8], from: usize| Some(find(source, from, needle)? + needle.len());
        let rest_of_line = || at + source[at..line_end(source, at)].trim_ascii_end().len().max(1);
        Some(match (self.language.family, self.rest()) {
            (Rust, [b'\'', b'\\', ..]) => Some(after(b"'", at + 3)?),
            (Rust, [b'\'', first, ..]) => {
                let next = skip(source, at + 2, |byte| byte & 0xC0 == 0x80);
                let is_char = self.byte(next) == b'\'' || !is_word(*first);
                Some(if is_char { next + 1 } else { skip(source, at + 1, is_word) })
            }
            (Rust, [b'r', b'"' | b'#', ..] | [b'b' | b'c', b'r', b'"' | b'#', ..]) => {
                self.fenced(skip(source, at, is_word))?
            }
            (Swift, [b'#', ..]) => self.fenced(at)?,
            (C, [b'"', ..]) if !self.context.spaced && self.last_is("R LR uR UR u8R") => {
                let open = find(source, at, b"(")?;
                Some(after(&[b")", &source[at + 1..open], b"\""].concat(), open)?)
            }
            (C, [b'<', ..]) if self.names_header() => Some(after(b">", at)?),
            (C, [b'{', ..]) if self.last_is("__asm _asm") => Some(after(b"}", at)?),
            (C, [b'\\', b' ' | b'\t', ..]) => Some(line_end(source, at)),
            (C, _) if !starts_line && self.last_is("error warning") && self.before_last_is("#") => {
                Some(rest_of_line())
            }
            (CSharp, [b'#', ..]) if starts_line => Some(rest_of_line()),
            (CSharp, [b'"', b'"', b'"', ..]) if !self.has_prefix(b'@') => {
                let open = skip(source, at, |byte| byte == b'"');
                Some(after(&source[at..open], open)?)
            }
            (JavaScript | Swift, [b'/', ..]) if !self.context.after_operand || self.last_is("}") => {
                self.regex_end()
            }
            (Swift, [b'/', next, ..]) if self.context.spaced && !is_blank(*next) => self.regex_end(),
            (Ruby, _) => self.ruby_literal()?,
            (Php, _)
                if self
                    .context
                    .last
                    .is_some_and(|last| last.text.eq_ignore_ascii_case(b"__halt_compiler")) =>
            {
                Some(source.len())
            }
            (Php, [b'?', b'>', ..]) => Some(self.page_end()),
            (Php, [b'<', b'<', b'<', ..]) => {
                let (tag, end) = heredoc_tag(source, skip(source, at + 3, |byte| byte == b' '))?;
                let closes =
                    |&text: &usize| source[text..].starts_with(tag) && !is_word(self.byte(text + tag.len()));
                let body = lines(source, line_end(source, end)..source.len());
                Some(body.map(|line| skip(source, line.start, is_blank)).find(closes)? + tag.len())
            }
            (Css, [b'(', ..])
                if self.last_is("url URL")
                    && !b"\"'".contains(&self.byte(skip(source, at + 1, is_blank))) =>
            {
                Some(after(b")", at)?)
            }
            // A space after a hex escape belongs to the escape.
            (Css, [b'\\', ..]) => Some(skip(source, skip(source, at + 2, is_word), |byte| byte == b' ')),
            (Sql, [b'\\', ..]) => Some(rest_of_line()),
            // A command of SQLite's shell.
            (Sql, [b'.', b'a'..=b'z', ..]) if starts_line => Some(rest_of_line()),
            (Sql, _) => self.sql_literal()?,
            (Shell, _) => self.shell_literal()?,
            _ => None,
        })
    }

    /// Whether a `<` here starts the name of a C header.
    fn names_header(&self) -> bool {
        self.last_is("import")
            || self.context.in_directive
                && (self.last_is("include include_next embed")
                    || self.before_last_is("__has_include __has_include_next"))
    }

    fn sql_literal(&self) -> Option<Option<usize>> {
        let (source, at) = (self.source, self.at);
        let after = |needle: &[u8], from: usize| Some(find(source, from, needle)? + needle.len());
        let mut statement = self.tokens.list.iter().rev().take_while(|token| !token.text.starts_with(b";"));
        Some(match self.rest() {
            [b'$', ..] => {
                let tag = skip(source, at + 1, is_word);
                if self.byte(tag) == b'$' { Some(after(&source[at..=tag], tag + 1)?) } else { None }
            }
            // The rows of a `COPY`.
            [b';', ..] if statement.any(|token| token.is("stdin STDIN")) => {
                Some(after(b"\n\\.", at).unwrap_or(source.len()))
            }
            // A template's placeholder, which may be part of a name.
            [b'{', b'{', ..] => Some(after(b"}}", at)?),
            [b'{', mark @ (b'%' | b'#'), ..] => Some(after(&[*mark, b'}'], at + 2)?),
            [b'{', ..] => Some(after(b"}", at)?),
            // Oracle's `q'[…]'`.
            [b'\'', open, ..] if !self.context.spaced && self.last_is("q Q nq NQ") => {
                Some(after(&[closer_of(*open), b'\''], at + 2)?)
            }
            // In BigQuery this starts a long string, in which a lone quote ends nothing.
            [b'\'', b'\'', b'\'', first, ..] if *first != b'\'' => {
                let long = find(source, at + 3, b"'''");
                return (long.is_none() || long == find(source, at + 3, b"'")).then_some(None);
            }
            _ => None,
        })
    }

    /// `#"…"#`, with any number of hashes from `from` on.
    fn fenced(&self, from: usize) -> Option<Option<usize>> {
        let open = skip(self.source, from, |byte| byte == b'#');
        let swift = self.language.family == Family::Swift;
        let mark: &[u8] = match &self.source[open..] {
            [b'"', b'"', b'"', b'\r' | b'\n', ..] if swift => b"\"\"\"",
            [b'/', ..] if swift => b"/",
            [b'"', ..] => b"\"",
            _ => return Some(None),
        };
        let close = [mark, &self.source[from..open]].concat();
        Some(Some(find(self.source, open + mark.len(), &close)? + close.len()))
    }

    fn regex_end(&self) -> Option<usize> {
        let (mut at, mut in_class) = (self.at + 1, false);
        loop {
            match *self.source.get(at)? {
                b'\n' => return None,
                b'\\' => at += 1,
                b'[' => in_class = true,
                b']' => in_class = false,
                b'/' if !in_class => return Some(skip(self.source, at + 1, is_word)),
                _ => {}
            }
            at += 1;
        }
    }

    fn ruby_literal(&mut self) -> Option<Option<usize>> {
        let (source, at) = (self.source, self.at);
        let in_column_one = at == 0 || self.byte(at - 1) == b'\n';
        let after_word = self.context.last.is_some_and(|last| last.kind == Kind::Word);
        // `split /a b/` passes a pattern; `total / n` and `total/n` divide.
        let argument = after_word && self.context.spaced && !is_blank(self.byte(at + 1));
        let operand =
            (!self.context.after_operand || self.context.after_break || argument) && !self.last_is("def .");
        Some(match self.rest() {
            _ if in_column_one && self.is_at("=begin") => {
                Some(line_end(source, find(source, at, b"\n=end")? + 1))
            }
            _ if in_column_one && self.is_at("__END__") => Some(source.len()),
            [b'$', mark, ..] if mark.is_ascii_punctuation() && *mark != b'_' => Some(at + 2),
            [b':', b'[', b']', ..] if self.context.spaced || !self.context.after_operand => {
                Some(at + 3 + usize::from(self.byte(at + 3) == b'='))
            }
            [b':', mark, ..]
                if b"+-*/%<>=!&|^~`".contains(mark)
                    && (self.context.spaced || !self.context.after_operand) =>
            {
                Some(skip(source, at + 1, |byte| b"+-*/%<>=!&|^~`".contains(&byte)))
            }
            [b'?', b'\\', ..] if operand => Some(at + 3),
            [b'?', mark, ..] if operand && mark.is_ascii_punctuation() => Some(at + 2),
            [b'/', ..] if operand => Some(self.delimited(at, true)?),
            [b'%', kind, mark, ..]
                if operand && b"qQwWiIrsx".contains(kind) && mark.is_ascii_punctuation() =>
            {
                Some(self.delimited(at + 2, b"QWIrx".contains(kind))?)
            }
            [b'%', mark, ..] if operand && mark.is_ascii_punctuation() && *mark != b'=' => {
                Some(self.delimited(at + 1, true)?)
            }
            [b'<', b'<', ..] if operand => self.open_heredoc(at + 2),
            _ => None,
        })
    }

    /// Ruby's `%w(…)` and `/…/`, from the opening mark.
    fn delimited(&mut self, from: usize, has_holes: bool) -> Option<usize> {
        let open = self.byte(from);
        let close = closer_of(open);
        let mut unclosed = 1;
        self.at = from + 1;
        while unclosed > 0 {
            match *self.rest().first()? {
                b'\\' => self.at += 2,
                b'#' if has_holes && self.is_at("#{") => self.embedded_code(self.at + 1)?,
                byte if byte == close => (unclosed, self.at) = (unclosed - 1, self.at + 1),
                byte => (unclosed, self.at) = (unclosed + usize::from(byte == open), self.at + 1),
            }
        }
        Some(self.at)
    }

    fn shell_literal(&mut self) -> Option<Option<usize>> {
        let (source, at) = (self.source, self.at);
        let in_word = !self.context.spaced && self.context.last.is_some_and(|last| last.kind == Kind::Word);
        let code_end = |lexer: &mut Self, open: usize| lexer.embedded_code(open).map(|()| lexer.at);
        Some(match self.rest() {
            [b'\\', ..] => Some(at + 2),
            [b'$', b'{', ..] | [b'?' | b'*' | b'+' | b'@' | b'!', b'(', ..] => Some(code_end(self, at + 1)?),
            [b'=', b'~', b' ' | b'\t', ..] => Some(find(source, at, b" ]]").unwrap_or(at + 2)),
            // A subscript, or a key as in `a=([b c]=1)`.
            [b'[', ..] => {
                let end = skip(source, at + 1, |byte| !b"[]\n\"'".contains(&byte));
                (self.byte(end) == b']' && (in_word || self.byte(end + 1) == b'=')).then_some(end + 1)
            }
            // A pattern of zsh.
            [b'(', next, ..] if in_word && !b"() ".contains(next) => Some(code_end(self, at)?),
            [b'<', b'<', b'<', ..] => Some(at + 3),
            [b'<', b'<', ..] if !self.in_arithmetic() => {
                let tag = skip(source, at + 2 + usize::from(self.byte(at + 2) == b'-'), |byte| {
                    byte == b' ' || byte == b'\t'
                });
                // The shell's tag is the whole word, as in `<<END-1`.
                let end = self.open_heredoc(tag)?;
                b" \t\r\n;&|<>)".contains(&self.byte(end)).then_some(())?;
                None
            }
            _ => None,
        })
    }

    fn open_heredoc(&mut self, from: usize) -> Option<usize> {
        let (tag, end) = heredoc_tag(self.source, from)?;
        self.heredocs.push(Heredoc { tag, indented: b"-~".contains(&self.byte(self.at + 2)) });
        Some(end)
    }

    /// Reads the bodies of the heredocs that the last line opened.
    pub fn heredoc_bodies(&mut self) -> Option<()> {
        let shell = self.language.family == Family::Shell;
        for heredoc in std::mem::take(&mut self.heredocs) {
            let is_margin = |byte| heredoc.indented && (byte == b'\t' || byte == b' ' && !shell);
            let last = lines(self.source, self.at..self.source.len())
                .map(|line| skip(self.source, line.start, is_margin))
                .find(|&text| {
                    let after = self.source[text..].strip_prefix(heredoc.tag);
                    matches!(after, Some([] | [b'\n', ..] | [b'\r', b'\n', ..]))
                })?;
            // Unless the tag is quoted, a backslash joins the last line to the one before.
            (!(shell && self.source[..last].ends_with(b"\\\n"))).then_some(())?;
            let end = line_end(self.source, last);
            let text_end = if shell { end } else { last + heredoc.tag.len() };
            self.tokens.push_literal(self.at..text_end, Spacing::Break, shell);
            self.at = (end + 1).min(self.source.len());
        }
        Some(())
    }

    /// Reads the page that comes before `<?php`.
    pub fn page(&mut self) {
        let end = self.page_end();
        self.tokens.push_literal(self.at..end, Spacing::Nothing, true);
        self.at = end;
    }

    fn page_end(&self) -> usize {
        let mut opens = memchr::memmem::find_iter(self.rest(), b"<?").map(|found| self.at + found + 2);
        let code = opens.find_map(|tag| match &self.source[tag..] {
            [b'p', b'h', b'p', space, ..] if is_blank(*space) => Some(tag + 3),
            [b'=', ..] => Some(tag + 1),
            _ => None,
        });
        code.unwrap_or(self.source.len())
    }

    /// Whether a short word such as `rf` stands right before this quote, and holds `letter`.
    fn has_prefix(&self, letter: u8) -> bool {
        self.context.last.is_some_and(|last| {
            let prefix = last.text.len() <= 2 && last.kind == Kind::Word && !is_among(last.text, "if or");
            !self.context.spaced && prefix && last.text.iter().any(|byte| byte.eq_ignore_ascii_case(&letter))
        })
    }

    fn quoted(&mut self) -> Option<Option<usize>> {
        let verbatim = self.language.family == Family::CSharp && self.has_prefix(b'@');
        let Some(&(mut quote)) = self.language.quotes.iter().find(|quote| self.is_at(quote.open)) else {
            return Some(None);
        };
        quote = match self.language.family {
            Family::Python if self.has_prefix(b'f') || self.has_prefix(b't') => quote.holes(&["{"]),
            Family::CSharp if self.has_prefix(b'$') => quote.holes(&["{"]),
            Family::Dart if self.has_prefix(b'r') => quote.raw().holes(&[]),
            _ => quote,
        };
        if verbatim {
            quote = Quote { spans_lines: true, ..quote.raw() };
        }
        let start = self.at;
        match self.quote_end(quote, verbatim) {
            // An apostrophe may stand alone in text that the preprocessor skips.
            None if self.language.family == Family::C => Some(Some(line_end(self.source, start))),
            end => end.map(Some),
        }
    }

    fn quote_end(&mut self, quote: Quote, doubles: bool) -> Option<usize> {
        let family = self.language.family;
        self.at += quote.open.len();
        loop {
            let byte = *self.rest().first()?;
            if is_word(byte) || byte == b' ' {
                self.at += 1;
            } else if doubles && self.is_at("\"\"") || quote.holes == ["{"] && self.is_at("{{") {
                self.at += 2;
            } else if self.is_at(quote.close) {
                let spills = quote.close.len() == 3 && matches!(family, Family::Kotlin | Family::Toml);
                return Some(if spills {
                    skip(self.source, self.at, |mark| mark == byte)
                } else {
                    self.at + quote.close.len()
                });
            } else if let Some(hole) = quote.holes.iter().find(|hole| self.is_at(hole)) {
                self.embedded_code(self.at + hole.find(['{', '('])?)?;
            } else if family == Family::Sql
                && self.is_at("\\")
                && self.rest()[1..].starts_with(quote.close.as_bytes())
            {
                // Whether this ends the string depends on the database.
                return None;
            } else if byte == b'\\' && quote.escapes && !(quote.holes == ["{"] && self.is_at("\\{")) {
                self.at += if self.is_at("\\\r\n") { 3 } else { 2 };
            } else if byte == b'\n' && !quote.spans_lines {
                return None;
            } else {
                self.at += 1;
            }
        }
    }
}
