//! What the white space between two tokens of code means.

use super::language::Family;
use super::lexer::Lexer;
use super::token::{Kind, Spacing, Token, is_among, is_blank, lines};

pub const INFIX: &str = "= == != === !== <= >= && || + - / % += -= *= /= ||= &&= -> => . ?. ?: ?? &. << =~";

/// MySQL reads these as names, not calls, when a space follows.
const TIGHT_CALLS: &str = "count sum min max cast extract position substr substring trim now curdate curtime \
                           date_add date_sub group_concat";

impl<'a> Lexer<'a> {
    pub fn spacing_before(&self, next: &Token<'a>) -> Spacing {
        match self.context.last {
            _ if self.language.family == Family::Go && self.follows_go_preamble(next) => Spacing::Shape(0),
            None => Spacing::Nothing,
            // TOML allows exactly one space between a date and its time.
            Some(last)
                if self.language.family == Family::Toml
                    && (last.kind, next.kind) == (Kind::Number, Kind::Number)
                    && !self.context.after_break =>
            {
                Spacing::Space.and(&self.source[last.end()..next.at])
            }
            Some(last) if self.context.after_break && self.break_matters(&last, next) => Spacing::Break,
            Some(last) if self.context.spaced && self.space_matters(&last, next) => Spacing::Space,
            Some(_) => self.has_uneven_spacing(next),
        }
    }

    /// Right above `import "C"` a comment is compiled, and right above `package` it is no build constraint.
    /// `//export` works only right above its function.
    fn follows_go_preamble(&self, next: &Token<'a>) -> bool {
        let exported = self.tokens.list.last().is_some_and(|last| last.text.starts_with(b"//export "));
        (exported
            || next.is("package")
            || next.text == b"\"C\""
            || next.is("import") && self.after(next).starts_with(b"\"C\""))
            && self
                .tokens
                .list
                .last()
                .is_some_and(|last| last.kind == Kind::Comment && !self.blank_line_between(last, next))
    }

    pub fn blank_line_between(&self, last: &Token<'a>, next: &Token<'a>) -> bool {
        lines(self.source, last.end().min(next.at)..next.at)
            .skip(1)
            .any(|line| self.source[line.end - 1] == b'\n' && self.source[line].trim_ascii().is_empty())
    }

    /// Whether `last` is the name in `@Name`, and not a label as in `this@Name`.
    pub fn is_annotation(&self, last: &Token<'a>) -> bool {
        last.kind == Kind::Word
            && self.source[..last.at]
                .strip_suffix(b"@")
                .is_some_and(|before| before.last().is_none_or(|&byte| is_blank(byte)))
    }

    /// Whether a Ruby `=` here would be part of a method's name, as in `def a=`, `def self.a=` and `:a=`.
    fn names_setter(&self, last: &Token<'a>) -> bool {
        last.kind == Kind::Word
            && (self.before_last_is("def")
                || self.source[..last.at].ends_with(b":") && !self.before_last_is("::")
                || self.before_last_is(".")
                    && self.tokens.list.iter().rev().nth(3).is_some_and(|word| word.is("def")))
    }

    fn space_matters(&self, last: &Token<'a>, next: &Token<'a>) -> bool {
        let family = self.language.family;
        match family {
            Family::Css => return self.space_matters_in_css(last, next),
            Family::Shell => return self.space_matters_in_shell(last, next),
            Family::Ruby if self.context.in_header && !last.is(",") && !next.is(", ;") => return true,
            Family::C if next.is("(") && self.before_last_is("define") => return true,
            Family::C if last.is("#") || self.context.in_directive && last.is("include") => return false,
            Family::Toml if self.context.in_header && last.is("[ ]") && next.text == last.text => {
                return true;
            }
            Family::Kotlin | Family::Swift | Family::Dart if next.is("(") && self.is_annotation(last) => {
                return true;
            }
            _ => {}
        }
        if last.is("( [ { , ;") || next.is(") ] } , ;") {
            return false;
        }
        let sided = match family {
            Family::Ruby => {
                last.is(":") && self.colon_is_detached(last)
                    || last.is("? ! ::")
                    || last.is("- +") && self.context.after_prefix && next.kind == Kind::Number
                    || last.kind == Kind::Symbol && self.names_method(last) && next.is("( [")
                    || next.is("=") && self.names_setter(last)
                    || next.is(": :: ? !") && !last.is(INFIX)
                    || last.kind == Kind::Word && next.is("( [")
            }
            Family::Rust => {
                last.is("r") && next.is("#") || last.kind == Kind::Word && next.text.starts_with(b"'")
            }
            Family::Java => last.is("non") && next.is("-") || last.is("-") && next.is("sealed"),
            Family::Swift => next.is("? !") && (self.context.after_operand || last.is("try")),
            Family::Kotlin => {
                next.is("@") && last.kind == Kind::Word
                    || last.is("!") && next.is("in is")
                    || last.is("as") && next.is("?")
            }
            Family::Sql => {
                last.is(": & ?")
                    || next.is("&")
                    || next.is("(") && is_among(&last.text.to_ascii_lowercase(), TIGHT_CALLS)
            }
            _ => false,
        };
        sided
            || match (last.kind, next.kind) {
                (Kind::Symbol, Kind::Symbol)
                    if self.language.has_generics() && last.is("< >") && next.text == last.text =>
                {
                    !(self.context.after_break && self.may_close_generics(last))
                }
                (Kind::Literal, Kind::Literal) if family == Family::C => false,
                (Kind::Symbol, _) if last.is("# \\") || last.is("@") && family != Family::Python => true,
                (Kind::Symbol, Kind::Symbol) => last
                    .text
                    .last()
                    .zip(next.text.first())
                    .is_some_and(|(&end, &start)| self.form_one_operator(end, start)),
                (Kind::Symbol, _) | (_, Kind::Symbol) => false,
                // A word may be a string's prefix or suffix, unless it is a keyword.
                (Kind::Word, Kind::Literal) => !last.is(self.language.keywords),
                _ => true,
            }
    }

    /// Whether a Ruby `:` stands apart from what is before it, as in `a ? b : c` and `puts :c`, unlike `key: c`.
    fn colon_is_detached(&self, colon: &Token<'a>) -> bool {
        let before = self.byte(colon.at.saturating_sub(1));
        !before.is_ascii_alphanumeric() && !b"_\"'?".contains(&before)
    }

    /// In Ruby and Swift, `a -b` is not `a - b`, though `a-b` is.
    fn has_uneven_spacing(&self, next: &Token<'a>) -> Spacing {
        let sided = matches!(self.language.family, Family::Ruby | Family::Swift);
        if !sided
            || !self.context.after_operand
            || next.kind != Kind::Symbol
            || next.is("( ) [ ] { } , ; : . &. |")
        {
            return Spacing::Nothing;
        }
        let following = self.byte(next.at + next.text.len());
        let open_after = is_blank(following) || following == b'\\';
        match (self.context.spaced, open_after) {
            (true, false) => Spacing::Space,
            (false, true) if self.language.family == Family::Swift && !next.is("? ! > >> ?> <") => {
                Spacing::Space
            }
            _ => Spacing::Nothing,
        }
    }

    /// A space separates the shell's words, except beside an operator that does so anyway.
    fn space_matters_in_shell(&self, last: &Token<'_>, next: &Token<'_>) -> bool {
        let is_operator =
            |token: &Token<'_>| token.kind == Kind::Symbol && b";&|<>()".contains(&token.text[0]);
        let parts = last.is("; ;; | || && > >> < << <<- (") || next.is("; ;; | || && )");
        !parts
            || is_operator(last)
                && is_operator(next)
                && (!last.is(")") || next.is(")") && self.in_arithmetic())
    }
}
