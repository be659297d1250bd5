//! Whether a line break between two tokens of code means more than a space.

use super::language::Family;
use super::lexer::Lexer;
use super::spacing::INFIX;
use super::token::{Kind, Spacing, Token, is_blank, skip};

/// A line break after one of these ends the statement in JavaScript or TypeScript.
const RESTRICTED: &str =
    "return throw break continue yield async let using type declare abstract namespace module interface";

const DECLARES: &str =
    "fun func val var let class struct enum init public private protected internal override static";

const CASTS: &str = "int integer float double string bool boolean array object binary";

impl<'a> Lexer<'a> {
    pub fn break_matters(&self, last: &Token<'a>, next: &Token<'a>) -> bool {
        let after_operand = self.context.after_operand;
        let at_edge = last.is("( [ { , ;") || next.is(") ] }");
        match self.language.family {
            Family::C | Family::CSharp | Family::Swift
                if self.context.in_directive || next.text.starts_with(b"#") =>
            {
                true
            }
            Family::Python | Family::Toml if self.context.brackets.is_empty() => true,
            Family::Toml => self.inside(b"{") || self.context.in_header,
            Family::Shell => {
                let before_body = next.is("{")
                    && self.source[..=last.at].ends_with(b"()")
                    && !self.source[..=last.at].ends_with(b"=()");
                !(before_body || last.is("| || && |&") && !self.context.in_header)
            }
            Family::Sql => {
                let alone = |token: &Token<'_>| {
                    token.is("GO go / DELIMITER delimiter")
                        || token.text.starts_with(b"\\")
                        || token.kind == Kind::Literal && token.text.starts_with(b".")
                };
                last.kind == Kind::Literal && next.kind == Kind::Literal || alone(last) || alone(next)
            }
            Family::Go => {
                let ends_block =
                    next.is("}") && self.context.brackets.last().is_some_and(|open| open.statement);
                (last.kind != Kind::Symbol || last.is(") ] } ++ --")) && !ends_block
            }
            Family::JavaScript => self.breaks_javascript(last, next),
            // A cast is one token, which may hold spaces.
            Family::Php => {
                last.is("(") && next.is(CASTS) && self.after(next).starts_with(b")")
                    || next.is(")") && last.is(CASTS) && self.before_last_is("(")
            }
            Family::Kotlin if last.is(".") && self.statement_has("import package", ";") => true,
            Family::Kotlin | Family::Swift => {
                let starts_branch = next.is("else") && self.after(next).starts_with(b"->");
                let leads = next.is(". ?. ?: && || : else") && !(last.is("return") || starts_branch)
                    || next.is("catch finally") && last.is("}")
                    || next.is("where") && !self.after(next).starts_with(b"(")
                    || self.language.family == Family::Swift
                        && (next.is(INFIX) || next.is("? * < > throws async"))
                    || next.is("{")
                        && !last.is("return }")
                        && (self.language.family == Family::Swift || self.expects_body(last));
                let awaits = last.is(INFIX)
                    || next.is(DECLARES) && self.is_annotation(last)
                    || last.is(": else")
                    || last.is("* < >") && !self.may_close_generics(last);
                let bracketed = self.inside(b"([") && !(after_operand && next.is("( ["));
                let after_header =
                    last.is(")") && !after_operand || last.is("in") && self.language.family == Family::Swift;
                !(at_edge || leads || awaits || bracketed || after_header || self.starts_getter(next))
            }
            Family::Ruby => {
                !(at_edge
                    || (last.is(INFIX) || last.is("* | and or"))
                        && !last.is("->")
                        && !self.names_method(last)
                    || next.is(". &.") && !self.blank_line_between(last, next)
                    || last.is(":") && self.inside(b"({"))
            }
            _ => false,
        }
    }

    fn breaks_javascript(&self, last: &Token<'a>, next: &Token<'a>) -> bool {
        let ends_type = last.is(">") && self.may_close_generics(last);
        // These are keywords in one place, and names anywhere else.
        let is_name = last.is("from") && next.kind != Kind::Literal
            || last.is("of as satisfies keyof implements await") && next.is("++ --");
        let starts = next.kind != Kind::Symbol || next.is("( [ < ! ~ @ # ++ -- =>");
        let is_member = || matches!(self.after(next), [b':' | b'?', ..]);
        let goes_on = next.is("in instanceof") && !is_member()
            || next.is("extends implements")
                && !is_member()
                && self.statement_has("class interface", "; type")
            || last.is("}") && next.is("else catch finally from");
        last.is(RESTRICTED) && !next.is(") ] } , ; : . ?. ? = == === != !== && || ??")
            || (self.context.after_operand || ends_type || is_name || last.is("void const"))
                && starts
                && !goes_on
    }

    /// Whether a Kotlin `{` on the next line is certain to be a body, or the lambda of a call.
    fn expects_body(&self, last: &Token<'a>) -> bool {
        last.is(") try finally do init when")
            || self.statement_has("class object interface fun", "= { } ; val var")
    }

    /// Whether one of `words` has come since the last line break that ends a statement, and since any of `stops`.
    pub fn statement_has(&self, words: &str, stops: &str) -> bool {
        let mut earlier = self.tokens.list.iter().rev().take(64).filter(|token| token.kind != Kind::Comment);
        earlier
            .find(|token| token.is(words) || token.is(stops) || token.spacing == Spacing::Break)
            .is_some_and(|token| token.is(words))
    }

    /// The text from the token after `token` on.
    pub fn after(&self, token: &Token<'a>) -> &'a [u8] {
        &self.source[skip(self.source, token.end(), is_blank)..]
    }

    /// Whether a Ruby operator or keyword is here the name of a method, as in `a.*`, `def +` and `:and`.
    pub fn names_method(&self, last: &Token<'a>) -> bool {
        self.before_last_is(". &. def") || self.source[..last.at].ends_with(b":") && last.kind == Kind::Word
    }

    pub fn may_close_generics(&self, mark: &Token<'a>) -> bool {
        self.follows_its_operand(mark) || self.starts_its_line(mark)
    }

    /// Kotlin's `get() =` after `val a: T`, which is no statement on whatever line it stands.
    fn starts_getter(&self, next: &Token<'a>) -> bool {
        let after = self.source[next.at..].strip_prefix(b"get()").map(<[u8]>::trim_ascii_start);
        let mut earlier = self.tokens.list.iter().rev().take(32);
        after.is_some_and(|after| after.starts_with(b"=") && !after.starts_with(b"=="))
            && earlier.find(|token| token.is("val var = by { } ;")).is_some_and(|token| token.is("val var"))
    }

    /// With no space before it, a `>` closes type arguments and compares nothing.
    fn follows_its_operand(&self, mark: &Token<'a>) -> bool {
        self.source[..mark.at]
            .iter()
            .rev()
            .take(16)
            .find(|&&byte| byte != b'>')
            .is_some_and(|&byte| !is_blank(byte))
    }

    fn starts_its_line(&self, mark: &Token<'a>) -> bool {
        self.source[..mark.at].iter().rev().find(|byte| !b" \t>".contains(byte)) == Some(&b'\n')
    }
}
