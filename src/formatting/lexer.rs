//! Cuts code into tokens. A step that returns `None` has met something that it cannot read.

use super::language::{Family, Language};
use super::token::{
    Bracket, Heredoc, Kind, Spacing, Token, Tokens, find, is_among, is_blank, is_word, line_end, skip,
};
use super::{directives, shell, sql, stringified};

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
    /// The last comment on a line of its own may be meant for a tool.
    pub in_tool_comment: bool,
}

/// What came before the next token. Code inside a string has a context of its own.
#[derive(Default)]
pub struct Context<'a> {
    /// The last token that is no comment.
    pub last: Option<Token<'a>>,
    /// It can end an expression.
    pub after_operand: bool,
    /// No operand came before it, so as an operator it is a prefix.
    pub after_prefix: bool,
    /// White space has come since it.
    pub spaced: bool,
    /// A line has ended since it.
    pub after_break: bool,
    pub brackets: Vec<Bracket>,
    /// On a line of the preprocessor.
    pub in_directive: bool,
    /// In CSS, before a `{`. In Go, on a line whose `{` starts a block. In a shell, in a `case` pattern.
    /// In TOML, on the line that names a table. In Ruby, after `alias` or `undef`.
    pub in_header: bool,
}

pub fn lex<'a>(language: &'static Language, tokens: Tokens<'a>) -> Option<Vec<Token<'a>>> {
    let source = tokens.source;
    let context = Context::default();
    let mut lexer = Lexer {
        language,
        source,
        tokens,
        at: 0,
        context,
        heredocs: Vec::new(),
        depth: 0,
        false_starts: 0,
        in_tool_comment: false,
    };
    if source.starts_with("\u{FEFF}".as_bytes()) {
        lexer.at = 3;
        lexer.tokens.push(0..3, Kind::Literal, Spacing::Nothing);
    } else if source.starts_with(b"#!") && !source.starts_with(b"#![") {
        lexer.at = line_end(source, 0);
        lexer.tokens.push(0..lexer.at, Kind::Literal, Spacing::Nothing);
    }
    if language.family == Family::Php {
        lexer.page();
    }
    while lexer.skip_space()? {
        lexer.token()?;
    }
    (lexer.context.brackets.is_empty() || lexer.brackets_may_not_pair()).then_some(())?;
    let mut tokens = lexer.tokens;
    match language.family {
        Family::C => stringified::mark_in_c(source, &mut tokens.list),
        Family::Rust => stringified::mark_in_rust(source, &mut tokens.list),
        // This hands a method the text of its argument, byte for byte.
        Family::CSharp if find(source, 0, b"CallerArgumentExpression").is_some() => return None,
        Family::Shell => {
            shell::relax_arithmetic(&mut tokens.list);
            shell::keep_trailing_data(&mut tokens)?;
        }
        Family::Java if escapes_its_syntax(source) => return None,
        Family::Sql => sql::mark_names(&mut tokens.list),
        _ => {}
    }
    directives::mark_silenced_lines(source, &mut tokens.list);
    Some(tokens.list)
}

/// Java reads `\u0022` as a quote, and `\u000a` as a line end, before it reads anything else.
fn escapes_its_syntax(source: &[u8]) -> bool {
    memchr::memmem::find_iter(source, b"u00").any(|at| {
        let code = source.get(at + 3..at + 5).unwrap_or_default();
        matches!(source[..at], [.., b'\\' | b'u'])
            && is_among(&code.to_ascii_lowercase(), "0a 0d 22 27 2a 2f 5c")
    })
}

impl<'a> Lexer<'a> {
    pub fn rest(&self) -> &'a [u8] {
        self.source.get(self.at..).unwrap_or_default()
    }

    /// The byte at `at`, or 0 past the end.
    pub fn byte(&self, at: usize) -> u8 {
        self.source.get(at).copied().unwrap_or(0)
    }

    pub fn is_at(&self, text: &str) -> bool {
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
                    (self.context.spaced, self.context.after_break) = (true, true);
                    self.heredoc_bodies()?;
                }
                [b'\r', ..] if family == Shell => return Some(true),
                [b' ' | b'\t' | b'\r', ..] => (self.at, self.context.spaced) = (self.at + 1, true),
                [b'\\', b'\n', ..] if matches!(family, C | Python | Ruby | Shell) => self.continuation(2)?,
                [b'\\', b'\r', b'\n', ..] if matches!(family, C | Python | Ruby) => self.continuation(3)?,
                _ => return Some(true),
            }
        }
    }

    /// Passes a backslash and its line end. C and the shell drop them, even inside a token.
    fn continuation(&mut self, length: usize) -> Option<()> {
        let around = [self.byte(self.at.saturating_sub(1)), self.byte(self.at + length)];
        self.at += length;
        self.context.spaced |= matches!(self.language.family, Family::Python | Family::Ruby);
        (self.at < self.source.len() && !matches!(&around, b"/*" | b"//")).then_some(())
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
            None => (self.mark_end(), Kind::Symbol),
        };
        self.at = start;
        self.emit(end.min(self.source.len()), kind)
    }

    /// Adds the code from here to `end`.
    pub fn emit(&mut self, end: usize, kind: Kind) -> Option<()> {
        let start = self.at;
        let mut token = Token {
            at: start,
            text: &self.source[start..end],
            kind,
            spacing: Spacing::Nothing,
            optional: false,
        };
        if self.language.family == Family::Json && !self.fits_one_json_value(&token) {
            return None;
        }
        token.spacing = self.spacing_before(&token);
        let starts_line = self.context.after_break || self.context.last.is_none();
        if self.language.family == Family::Python && starts_line && self.context.brackets.is_empty() {
            // From the end of the last logical line, so that a line of only a backslash hides nothing.
            let before =
                self.source[..start].iter().rev().take_while(|&&byte| is_blank(byte) || byte == b'\\');
            let continued = before.clone().any(|&byte| byte == b'\\');
            let width = before.take_while(|&&byte| continued || byte != b'\n').count();
            let floor = self.tokens.list.last().map_or(0, |last| last.end());
            self.tokens.push_literal((start - width).max(floor).min(start)..start, token.spacing, false);
        }
        self.follow_headers(&token, starts_line);
        let after_operand = self.follow_brackets(&token)?;
        if kind == Kind::Literal {
            let keep_cr = self.language.strings_keep_cr || token.text.starts_with(b"__END__");
            self.tokens.push_literal(start..end, token.spacing, keep_cr);
        } else {
            self.tokens.list.push(token);
        }
        let context = &mut self.context;
        context.after_prefix =
            !context.after_operand || context.after_break || token.spacing == Spacing::Space;
        (context.last, context.after_operand, context.spaced, context.after_break) =
            (Some(token), after_operand, false, false);
        self.at = end;
        Some(())
    }

    /// False for JSON Lines, where line breaks matter, and for a template with text that is not JSON.
    fn fits_one_json_value(&self, token: &Token<'a>) -> bool {
        if self.context.after_operand {
            token.is(", : ] }") && !self.context.brackets.is_empty()
        } else {
            token.kind != Kind::Symbol || token.is("[ ] }") || token.is("{") && !self.last_is("{")
        }
    }

    fn follow_headers(&mut self, token: &Token<'a>, starts_line: bool) {
        match self.language.family {
            Family::C | Family::CSharp | Family::Swift if starts_line => {
                self.context.in_directive = token.text.starts_with(b"#");
            }
            Family::Go => {
                // A brace with a space before it is a block's, which ends the header.
                let in_block = self
                    .context
                    .last
                    .is_some_and(|last| last.is("{") && self.source[..last.at].ends_with(b" "));
                self.context.in_header &= !(starts_line || in_block);
                self.context.in_header |= token.is("func if else for switch select struct interface");
            }
            Family::Toml if starts_line && self.context.brackets.is_empty() => {
                self.context.in_header = token.is("[");
            }
            Family::Ruby => {
                self.context.in_header &= !(starts_line && !self.last_is(", alias undef") || token.is(";"));
                self.context.in_header |= token.is("alias undef") && !self.last_is(". &.");
            }
            Family::Shell if token.is("case ;; esac )") => self.context.in_header = token.is("case ;;"),
            Family::Css if self.context.last.is_none() || self.last_is("{ } ;") => {
                self.context.in_header = self.starts_selector();
            }
            _ => {}
        }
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
                b'.' if next.is_ascii_digit()
                    || !has_methods && (next != b'.' || self.language.family == Family::JavaScript) => {}
                b'+' | b'-'
                    if b"eEpP".contains(&before)
                        && (next.is_ascii_digit() || self.language.family == Family::C) => {}
                // Rust's `1.` is a number, unless a method or a range follows.
                b'.' if self.language.family == Family::Rust
                    && !is_word(next)
                    && next != b'.'
                    && !self.last_is(".") => {}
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
        if self.language.has_generics() && (self.is_at(">>") || self.is_at("<<")) {
            return end;
        }
        while self.form_one_operator(self.byte(end - 1), self.byte(end))
            && self.line_comment_at(end).is_none()
        {
            if self.language.block_comments && self.source[end..].starts_with(b"/*") {
                break;
            }
            end += 1;
        }
        end
    }

    /// Whether two characters with no space between them are one operator.
    pub fn form_one_operator(&self, first: u8, second: u8) -> bool {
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
}
