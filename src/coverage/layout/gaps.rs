//! What the white space between two tokens of code means.

use super::language::Family;
use super::lexer::Lexer;
use super::token::{Gap, Kind, Token, is_among, is_blank, lines, skip};

/// A line break after one of these ends the statement in JavaScript or TypeScript.
const RESTRICTED: &str =
    "return throw break continue yield async let using type declare abstract namespace module interface";

const INFIX: &str = "= == != === !== <= >= && || + - / % += -= *= /= ||= &&= -> => . ?. ?: ?? &. << =~";

/// MySQL reads these as names, not calls, when a space follows.
const TIGHT_CALLS: &str = "count sum min max cast extract position substr substring trim now curdate curtime \
                           date_add date_sub group_concat";

const DECLARES: &str =
    "fun func val var let class struct enum init public private protected internal override static";

impl<'a> Lexer<'a> {
    pub fn gap_before(&self, next: &Token<'a>) -> Gap {
        match self.context.last {
            _ if self.language.family == Family::Go && self.follows_go_preamble(next) => Gap::Shape(0),
            None => Gap::Nothing,
            // One space parts a date from its time, and nothing else does.
            Some(last)
                if self.language.family == Family::Toml
                    && (last.kind, next.kind) == (Kind::Number, Kind::Number)
                    && !self.context.broken =>
            {
                Gap::Space.and(&self.source[last.end()..next.at])
            }
            Some(last) if self.context.broken && self.break_matters(&last, next) => Gap::Break,
            Some(last) if self.context.spaced && self.space_matters(&last, next) => Gap::Space,
            Some(_) => self.lopsided(next),
        }
    }

    /// Right above `import "C"` a comment is compiled, and right above `package` it is no build constraint.
    /// `//export` works only right above its function.
    fn follows_go_preamble(&self, next: &Token<'a>) -> bool {
        let rest = &self.source[skip(self.source, next.at + next.text.len(), is_blank)..];
        let exported = self.tokens.list.last().is_some_and(|last| last.text.starts_with(b"//export "));
        (exported
            || next.is("package")
            || next.text == b"\"C\""
            || next.is("import") && rest.starts_with(b"\"C\""))
            && self
                .tokens
                .list
                .last()
                .is_some_and(|last| last.kind == Kind::Comment && !self.blank_line_between(last, next))
    }

    fn blank_line_between(&self, last: &Token<'a>, next: &Token<'a>) -> bool {
        lines(self.source, (last.at + last.text.len()).min(next.at)..next.at)
            .skip(1)
            .any(|line| self.source[line.end - 1] == b'\n' && self.source[line].trim_ascii().is_empty())
    }

    /// Whether `last` is the name in `@Name`, and not a label as in `this@Name`.
    fn is_annotation(&self, last: &Token<'a>) -> bool {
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
                let starts_branch = next.is("else")
                    && self.source[skip(self.source, next.at + 4, is_blank)..].starts_with(b"->");
                let leads = next.is(". ?. ?: && || : else catch finally where")
                    && !(last.is("return") || starts_branch)
                    || self.language.family == Family::Swift
                        && (next.is(INFIX) || next.is("? * < > throws async"))
                    || next.is("{") && !last.is("return }");
                let awaits = last.is(INFIX)
                    || next.is(DECLARES) && self.is_annotation(last)
                    || last.is(": else")
                    || last.is("* < >") && !self.follows_its_operand(last) && !self.starts_its_line(last);
                let bracketed = self.inside(b"([") && !(after_operand && next.is("( ["));
                let after_header =
                    last.is(")") && !after_operand || last.is("in") && self.language.family == Family::Swift;
                !(at_edge || leads || awaits || bracketed || after_header || self.starts_getter(next))
            }
            Family::Ruby => {
                !(at_edge
                    || last.is(INFIX)
                    || last.is("* | and or")
                    || next.is(". &.") && !self.blank_line_between(last, next)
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
                last.is(":") && self.is_loose(last)
                    || last.is("? ! ::")
                    || next.is("=") && self.names_setter(last)
                    || next.is(": :: ? !") && !last.is(INFIX)
                    || last.kind == Kind::Word && next.is("( [")
            }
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

    /// Kotlin's `get() =` after `val a: T`, which is no statement on whatever line it stands.
    fn starts_getter(&self, next: &Token<'a>) -> bool {
        let after = self.source[next.at..].strip_prefix(b"get()").map(<[u8]>::trim_ascii_start);
        let mut earlier = self.tokens.list.iter().rev().take(32);
        after.is_some_and(|after| after.starts_with(b"=") && !after.starts_with(b"=="))
            && earlier.find(|token| token.is("val var = by { } ;")).is_some_and(|token| token.is("val var"))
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
            true if self.in_nth()
                && (next.is("+") && last.text.ends_with(b"n")
                    || last.is("+")
                        && next.kind == Kind::Number
                        && self
                            .tokens
                            .list
                            .iter()
                            .rev()
                            .nth(1)
                            .is_some_and(|step| step.text.ends_with(b"n"))) =>
            {
                false
            }
            // `(min-width: 1px)` is a query, but `:not(a :hover)` is a selector.
            true if last.is(":") && self.inside(b"(") => next.kind == Kind::Word && !self.in_query(),
            true => !around(if self.inside(b"(") { "> ~" } else { "> ~ +" }),
            false => !around(": / *"),
        }
    }

    /// Whether this is close after the `(` of `:nth-child(2n + 1)` or its like.
    fn in_nth(&self) -> bool {
        self.inside(b"(")
            && self.tokens.list.iter().rev().take(4).any(|token| token.text.starts_with(b"nth-"))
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
