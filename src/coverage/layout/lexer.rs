//! Cuts code into tokens. A step that returns `None` has met something that it cannot read.

use super::brackets::Bracket;
use super::language::{Family, Language};
use super::strings::Heredoc;
use super::token::{Gap, Kind, Token, Tokens, find, is_among, is_blank, is_word, line_end, lines, skip};

/// Strings and JSX may hold code this many levels deep.
const MAX_DEPTH: usize = 64;

const PAIRS: &str = "++ -- += -= *= /= %= &= |= ^= == != <= >= << >> && || -> => :: .. **";

pub struct Lexer<'a> {
    pub language: &'static Language,
    pub source: &'a [u8],
    pub tokens: Tokens<'a>,
    pub at: usize,
    pub context: Context<'a>,
    pub heredocs: Vec<Heredoc<'a>>,
    pub depth: usize,
    /// How often a `<` turned out not to start JSX.
    pub false_starts: usize,
}

/// What the next token is read against. Code inside a string has its own.
#[derive(Default)]
pub struct Context<'a> {
    /// The last token that is no comment.
    pub last: Option<Token<'a>>,
    /// It can end an expression.
    pub after_operand: bool,
    /// White space has come since it.
    pub spaced: bool,
    /// A line has ended since it.
    pub broken: bool,
    pub brackets: Vec<Bracket>,
    /// On a line of the preprocessor.
    pub in_directive: bool,
    /// In CSS, before a `{`. In Go, on a line whose `{` starts a block. In a shell, in a `case` pattern.
    /// In TOML, on the line that names a table.
    pub in_header: bool,
}

pub fn lex<'a>(language: &'static Language, tokens: Tokens<'a>) -> Option<Vec<Token<'a>>> {
    let source = tokens.source;
    let context = Context::default();
    let mut lexer =
        Lexer { language, source, tokens, at: 0, context, heredocs: Vec::new(), depth: 0, false_starts: 0 };
    if source.starts_with("\u{FEFF}".as_bytes()) {
        lexer.at = 3;
        lexer.tokens.push(0..3, Kind::Literal, Gap::Nothing);
    } else if source.starts_with(b"#!") && !source.starts_with(b"#![") {
        lexer.at = line_end(source, 0);
        lexer.tokens.push(0..lexer.at, Kind::Literal, Gap::Nothing);
    }
    if language.family == Family::Php {
        lexer.page();
    }
    while lexer.skip_space()? {
        lexer.token()?;
    }
    (lexer.context.brackets.is_empty() || lexer.brackets_may_not_pair()).then_some(lexer.tokens.list)
}

impl<'a> Lexer<'a> {
    pub fn rest(&self) -> &'a [u8] {
        self.source.get(self.at..).unwrap_or_default()
    }

    /// The byte at `at`, or 0 past the end.
    pub fn byte(&self, at: usize) -> u8 {
        self.source.get(at).copied().unwrap_or(0)
    }

    pub fn sees(&self, text: &str) -> bool {
        self.rest().starts_with(text.as_bytes())
    }

    #[inline(always)]
    pub fn last_is(&self, choices: &str) -> bool {
        self.context.last.is_some_and(|last| last.is(choices))
    }

    pub fn before_last_is(&self, choices: &str) -> bool {
        let mut code = self.tokens.list.iter().rev().filter(|token| token.kind != Kind::Comment);
        code.nth(1).is_some_and(|token| token.is(choices))
    }

    /// Reads code from the bracket at `open` to its partner, and stops after that.
    pub fn embedded_code(&mut self, open: usize) -> Option<()> {
        (self.depth < MAX_DEPTH).then_some(())?;
        let outer = std::mem::take(&mut self.context);
        self.depth += 1;
        self.at = open;
        let mut read = self.token();
        while read.is_some() && !self.context.brackets.is_empty() {
            read = self.skip_space().filter(|&more| more).and_then(|_| self.token());
        }
        self.depth -= 1;
        self.context = outer;
        read
    }

    /// Moves to the next token, and tells whether there is one.
    fn skip_space(&mut self) -> Option<bool> {
        use Family::{C, Python, Ruby, Shell};
        let family = self.language.family;
        loop {
            match self.rest() {
                [] => return Some(false),
                [b'\n', ..] => {
                    self.at += 1;
                    (self.context.spaced, self.context.broken) = (true, true);
                    self.heredoc_bodies()?;
                }
                [b'\r', ..] if family == Shell => return Some(true),
                [b' ' | b'\t' | b'\r', ..] => (self.at, self.context.spaced) = (self.at + 1, true),
                [b'\\', b'\n', ..] if matches!(family, C | Python | Ruby | Shell) => self.at += 2,
                [b'\\', b'\r', b'\n', ..] if matches!(family, C | Python | Ruby) => self.at += 3,
                _ => return Some(true),
            }
        }
    }

    fn token(&mut self) -> Option<()> {
        let byte = self.byte(self.at);
        if !is_word(byte) && self.comment()? {
            return Some(());
        }
        let start = self.at;
        if byte == b'<' && self.language.jsx && !self.context.after_operand && self.jsx()? {
            return Some(());
        }
        let (end, kind) = match self.literal()? {
            Some(end) => (end, Kind::Literal),
            None if self.starts_number() => (self.number_end(), Kind::Number),
            None if self.is_word(byte) => (self.word_end(), Kind::Word),
            None => (self.mark_end(), Kind::Mark),
        };
        self.at = start;
        self.emit(end.min(self.source.len()), kind)
    }

    /// Adds the code from here to `end`.
    pub fn emit(&mut self, end: usize, kind: Kind) -> Option<()> {
        let start = self.at;
        let mut token =
            Token { at: start, text: &self.source[start..end], kind, gap: Gap::Nothing, spare: false };
        token.gap = self.gap_before(&token);
        let starts_line = self.context.broken || self.context.last.is_none();
        if self.language.family == Family::Python && starts_line && self.context.brackets.is_empty() {
            // From the end of the last logical line, so that a line of only a backslash hides nothing.
            let before =
                self.source[..start].iter().rev().take_while(|&&byte| is_blank(byte) || byte == b'\\');
            let continued = before.clone().any(|&byte| byte == b'\\');
            let width = before.take_while(|&&byte| continued || byte != b'\n').count();
            let floor = self.tokens.list.last().map_or(0, |last| last.at + last.text.len());
            self.tokens.push_literal((start - width).max(floor).min(start)..start, token.gap, false);
        }
        self.follow_headers(&token, starts_line);
        let after_operand = self.follow_brackets(&token)?;
        if kind == Kind::Literal {
            self.tokens.push_literal(start..end, token.gap, self.language.strings_keep_cr);
        } else {
            self.tokens.list.push(token);
        }
        let context = &mut self.context;
        (context.last, context.after_operand, context.spaced, context.broken) =
            (Some(token), after_operand, false, false);
        self.at = end;
        Some(())
    }

    fn follow_headers(&mut self, token: &Token<'a>, starts_line: bool) {
        match self.language.family {
            Family::C | Family::CSharp | Family::Swift if starts_line => {
                self.context.in_directive = token.text.starts_with(b"#");
            }
            Family::Go => {
                self.context.in_header &= !starts_line;
                self.context.in_header |= token.is("func if else for switch select struct interface");
            }
            Family::Toml if starts_line && self.context.brackets.is_empty() => {
                self.context.in_header = token.is("[");
            }
            Family::Shell if token.is("case ;; esac )") => self.context.in_header = token.is("case ;;"),
            Family::Css if self.context.last.is_none() || self.last_is("{ } ;") => {
                self.context.in_header = self.starts_selector();
            }
            _ => {}
        }
    }

    /// Only a plain `name: value;` is certain to be no selector.
    fn starts_selector(&self) -> bool {
        let stop = skip(self.source, self.at, |byte| !b"{};".contains(&byte));
        let text = &self.source[self.at..stop];
        let odd = |mark: u8| memchr::memchr_iter(mark, text).count() % 2 == 1;
        self.byte(stop) == b'{'
            || odd(b'"')
            || odd(b'\'')
            || text.starts_with(b"@")
            || find(text, 0, b"/*").is_some()
    }

    fn is_word(&self, byte: u8) -> bool {
        is_word(byte) || self.language.word_bytes.contains(&byte)
    }

    pub fn word_end(&self) -> usize {
        let end = skip(self.source, self.at, |byte| self.is_word(byte));
        let asks = self.language.family == Family::Ruby
            && b"?!".contains(&self.byte(end))
            && self.byte(end + 1) != b'=';
        end + usize::from(asks)
    }

    fn starts_number(&self) -> bool {
        match self.rest() {
            [b'.', digit, ..] => digit.is_ascii_digit() && self.language.family != Family::Rust,
            rest => rest.first().is_some_and(u8::is_ascii_digit),
        }
    }

    fn number_end(&self) -> usize {
        let has_methods =
            matches!(self.language.family, Family::Rust | Family::Ruby | Family::Kotlin | Family::Swift);
        let mut end = self.at + 1;
        loop {
            let (before, next) = (self.byte(end - 1), self.byte(end + 1));
            match self.byte(end) {
                b'.' if next.is_ascii_digit() || next != b'.' && !has_methods => {}
                b'+' | b'-' if b"eEpP".contains(&before) && next.is_ascii_digit() => {}
                b'\'' if self.language.family == Family::C && next.is_ascii_alphanumeric() => {}
                byte if self.is_word(byte) => {}
                _ => return end,
            }
            end += 1;
        }
    }

    fn mark_end(&self) -> usize {
        let mut end = self.at + 1;
        // A re-wrap may put each `>` of nested generics on a line of its own.
        if self.language.has_generics() && (self.sees(">>") || self.sees("<<")) {
            return end;
        }
        while self.fuses(self.byte(end - 1), self.byte(end)) && self.line_comment_at(end).is_none() {
            if self.language.block_comments && self.source[end..].starts_with(b"/*") {
                break;
            }
            end += 1;
        }
        end
    }

    /// Whether two characters with no space between them are one operator.
    pub fn fuses(&self, first: u8, second: u8) -> bool {
        let among = |bytes: &[u8]| bytes.contains(&first) && bytes.contains(&second);
        match self.language.family {
            _ if !second.is_ascii_punctuation()
                || b"(){},".contains(&first)
                || b"(){},".contains(&second) =>
            {
                false
            }
            // These let a program define its own operators.
            Family::Swift if among(b"/=-+!*%<>&|^~?") => true,
            Family::Sql
                if among(b"/=-+!*%<>&|^~?@#") && !(b"=<>*/".contains(&first) && b"+-".contains(&second)) =>
            {
                true
            }
            _ => is_among(&[first, second], PAIRS) || is_among(&[first, second], self.language.pairs),
        }
    }

    fn line_comment_at(&self, at: usize) -> Option<&'static str> {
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
            self.line_comment(marker);
        } else if self.language.block_comments && self.sees("/*") {
            self.block_comment()?;
        } else {
            return Some(false);
        }
        Some(true)
    }

    fn line_comment(&mut self, marker: &str) {
        let (start, family) = (self.at, self.language.family);
        self.at = line_end(self.source, start);
        // Tools read a comment as being about its own line or about the next one.
        let gap = if self.context.broken || self.context.last.is_none() { Gap::Break } else { Gap::Nothing };
        let continues = |end: usize| self.source[start..end].trim_ascii_end().ends_with(b"\\");
        if family == Family::C && continues(self.at) {
            while self.at < self.source.len() && continues(self.at) {
                self.at = line_end(self.source, self.at + 1);
            }
            return self.tokens.push_literal(start..self.at, gap, false);
        }
        if family == Family::Php {
            self.at = find(&self.source[..self.at], start, b"?>").unwrap_or(self.at);
        }
        let text = skip(self.source, start + marker.len(), |byte| byte == b' ');
        if family == Family::Shell && self.byte(self.at - 1) == b'\r' {
            self.tokens.push(start..self.at, Kind::Comment, gap);
        } else if is_word(self.byte(text))
            && matches!(family, Family::Python | Family::Ruby | Family::C | Family::Java | Family::CSharp)
        {
            // Their formatters put a space after the marker. Elsewhere, `//go:embed` or `#SBATCH` needs none.
            self.tokens.push(start..start + marker.len(), Kind::Comment, gap);
            self.tokens.push_trimmed(text..self.at, Kind::Comment, Gap::Space);
        } else {
            self.tokens.push_trimmed(start..self.at, Kind::Comment, gap);
        }
    }

    fn block_comment(&mut self) -> Option<()> {
        let start = self.at;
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
        // Documentation tests and cgo are compiled from comments.
        let may_hold_code = matches!(self.language.family, Family::Rust | Family::Go);
        for line in lines(self.source, start..self.at) {
            self.context.broken |= line.start > start && self.language.family != Family::C;
            let source = &self.source[..line.end];
            let mut text = skip(source, line.start, is_blank);
            // So are PHP's annotations and MySQL's `/*!`, with their strings.
            let may_hold_code = may_hold_code
                || matches!(self.language.family, Family::Php | Family::Sql)
                    && memchr::memchr2(b'"', b'\'', &source[text..]).is_some();
            while text < line.end {
                let end = if may_hold_code { line.end } else { skip(source, text, |byte| !is_blank(byte)) };
                self.tokens.push_trimmed(text..end, Kind::Comment, Gap::Space);
                text = skip(source, end, is_blank);
            }
        }
        Some(())
    }
}
