//! What the white space between two tokens of code means.

use super::language::Family;
use super::lexer::Lexer;
use super::token::{Gap, Kind, Token, is_blank};

/// A line break after one of these ends the statement in JavaScript or TypeScript.
const RESTRICTED: &str =
    "return throw break continue yield async let using type declare abstract namespace module interface";

const INFIX: &str = "= == != === !== <= >= && || + - / % += -= *= /= ||= &&= -> => . ?. ?: ?? &. << =~";

impl<'a> Lexer<'a> {
    pub fn gap_before(&self, next: &Token<'a>) -> Gap {
        match self.context.last {
            None => Gap::Nothing,
            Some(last) if self.context.broken && self.break_matters(&last, next) => Gap::Break,
            Some(last) if self.context.spaced && self.space_matters(&last, next) => Gap::Space,
            Some(_) => self.lopsided(next),
        }
    }

    fn break_matters(&self, last: &Token<'a>, next: &Token<'a>) -> bool {
        let after_operand = self.context.after_operand;
        let at_edge = last.is("( [ { , ;") || next.is(") ] }");
        match self.language.family {
            Family::C | Family::CSharp | Family::Swift
                if self.context.in_directive || next.text.starts_with(b"#") =>
            {
                true
            }
            Family::Python | Family::Toml if self.context.brackets.is_empty() => true,
            Family::Toml => self.inside(b"{"),
            Family::Shell => {
                let before_body = next.is("{")
                    && self.source[..=last.at].ends_with(b"()")
                    && !self.source[..=last.at].ends_with(b"=()");
                !(before_body || last.is("| || && |&") && !self.context.in_header)
            }
            Family::Sql => {
                let alone = |token: &Token<'_>| {
                    token.is("GO go / DELIMITER delimiter") || token.text.starts_with(b"\\")
                };
                last.kind == Kind::Literal && next.kind == Kind::Literal || alone(last) || alone(next)
            }
            Family::Go => {
                let ends_block =
                    next.is("}") && self.context.brackets.last().is_some_and(|open| open.statement);
                (last.kind != Kind::Mark || last.is(") ] } ++ --")) && !ends_block
            }
            Family::JavaScript => {
                let ends_type =
                    last.is(">") && (self.follows_its_operand(last) || self.starts_its_line(last));
                let starts = next.kind != Kind::Mark || next.is("( [ ! ~ @ # ++ -- =>");
                let goes_on = next.is("in instanceof extends implements")
                    || last.is("}") && next.is("else catch finally from");
                last.is(RESTRICTED) && !next.is(") ] } , ; : . ?. ? = == === != !== && || ??")
                    || (after_operand || ends_type || last.is("void const")) && starts && !goes_on
            }
            Family::Kotlin | Family::Swift => {
                let leads = next.is(". ?. ?: && || : else catch finally where")
                    && !(last.is("return") || self.sees("else ->"))
                    || self.language.family == Family::Swift
                        && (next.is(INFIX) || next.is("? * < > throws async"))
                    || next.is("{") && !last.is("return }");
                let awaits = last.is(INFIX)
                    || last.is(": else")
                    || last.is("* < >") && !self.follows_its_operand(last) && !self.starts_its_line(last);
                let bracketed = self.inside(b"([") && !(after_operand && next.is("( ["));
                let after_header =
                    last.is(")") && !after_operand || last.is("in") && self.language.family == Family::Swift;
                !(at_edge || leads || awaits || bracketed || after_header)
            }
            Family::Ruby => {
                !(at_edge
                    || last.is(INFIX)
                    || last.is("* | and or")
                    || next.is(". &.")
                    || last.is(":") && self.inside(b"({"))
            }
            _ => false,
        }
    }

    fn space_matters(&self, last: &Token<'a>, next: &Token<'a>) -> bool {
        let family = self.language.family;
        match family {
            Family::Css => return self.space_matters_in_css(last, next),
            Family::Shell => return self.space_matters_in_shell(last, next),
            Family::C if next.is("(") && self.before_last_is("define") => return true,
            Family::C if last.is("#") || self.context.in_directive && last.is("include") => return false,
            Family::Toml if self.context.brackets.len() == 1 && last.is("[") && next.is("[") => {
                return !self.before_last_is("=");
            }
            _ => {}
        }
        if last.is("( [ { , ;") || next.is(") ] } , ;") {
            return false;
        }
        let sided = match family {
            Family::Ruby => {
                last.is(":") && self.is_loose(last)
                    || last.is("? ! ::")
                    || next.is(": :: ? !") && !last.is(INFIX)
                    || last.kind == Kind::Word && next.is("( [")
            }
            Family::Swift => next.is("? !") && self.context.after_operand,
            Family::Kotlin => {
                next.is("@") && last.kind == Kind::Word
                    || last.is("!") && next.is("in is")
                    || last.is("as") && next.is("?")
            }
            Family::Sql => last.is(": & ?") || next.is("&"),
            _ => false,
        };
        sided
            || match (last.kind, next.kind) {
                (Kind::Mark, Kind::Mark)
                    if self.language.has_generics() && last.is("< >") && next.text == last.text =>
                {
                    !self.context.broken
                }
                (Kind::Literal, Kind::Literal) if family == Family::C => false,
                (Kind::Mark, _) if last.is("# \\") || last.is("@") && family != Family::Python => true,
                (Kind::Mark, Kind::Mark) => last
                    .text
                    .last()
                    .zip(next.text.first())
                    .is_some_and(|(&end, &start)| self.fuses(end, start)),
                (Kind::Mark, _) | (_, Kind::Mark) => false,
                // A word may be a string's prefix or suffix, unless it is a keyword.
                (Kind::Word, Kind::Literal) => !last.is(self.language.keywords),
                _ => true,
            }
    }

    /// With no space before it, a `>` closes type arguments and compares nothing.
    fn follows_its_operand(&self, mark: &Token<'a>) -> bool {
        !is_blank(self.byte(mark.at.saturating_sub(1)))
    }

    fn starts_its_line(&self, mark: &Token<'a>) -> bool {
        self.source[..mark.at].iter().rev().find(|byte| !b" \t".contains(byte)) == Some(&b'\n')
    }

    /// Whether a Ruby `:` stands apart from what is before it, as in `a ? b : c` and `puts :c`, unlike `key: c`.
    fn is_loose(&self, colon: &Token<'a>) -> bool {
        let before = self.byte(colon.at.saturating_sub(1));
        !before.is_ascii_alphanumeric() && !b"_\"'?".contains(&before)
    }

    fn space_matters_in_css(&self, last: &Token<'a>, next: &Token<'a>) -> bool {
        if last.is("{ } ; , (") || next.is("{ } ; , ) !") {
            return false;
        }
        let around = |marks| last.is(marks) || next.is(marks);
        match self.context.in_header {
            // `(min-width: 1px)` is a query, but `:not(a :hover)` is a selector.
            true if last.is(":") && self.inside(b"(") => next.kind == Kind::Word && !self.in_query(),
            true => !around(if self.inside(b"(") { "> ~" } else { "> ~ +" }),
            false => !around(": / *"),
        }
    }

    /// Whether the innermost `(` of CSS follows a space, and so is not a function's or a pseudo-class's.
    fn in_query(&self) -> bool {
        self.tokens.list.iter().rev().nth(2).is_some_and(|open| open.is("(") && open.gap == Gap::Space)
    }

    /// In Ruby and Swift, `a -b` is not `a - b`, though `a-b` is.
    fn lopsided(&self, next: &Token<'a>) -> Gap {
        let sided = matches!(self.language.family, Family::Ruby | Family::Swift);
        if !sided
            || !self.context.after_operand
            || next.kind != Kind::Mark
            || next.is("( ) [ ] { } , ; : . &. |")
        {
            return Gap::Nothing;
        }
        let following = self.byte(next.at + next.text.len());
        let open_after = is_blank(following) || following == b'\\';
        match (self.context.spaced, open_after) {
            (true, false) => Gap::Space,
            (false, true) if self.language.family == Family::Swift && !next.is("? ! > >> ?> <") => Gap::Space,
            _ => Gap::Nothing,
        }
    }

    /// A space parts the shell's words, except beside an operator that does so anyway.
    fn space_matters_in_shell(&self, last: &Token<'_>, next: &Token<'_>) -> bool {
        let is_operator = |token: &Token<'_>| token.kind == Kind::Mark && b";&|<>()".contains(&token.text[0]);
        let parts = last.is("; ;; | || && > >> < << <<- (") || next.is("; ;; | || && )");
        !parts
            || is_operator(last)
                && is_operator(next)
                && (!last.is(")") || next.is(")") && self.in_arithmetic())
    }
}
