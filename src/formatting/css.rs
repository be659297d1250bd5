//! CSS, SCSS and Less, where a space in a selector is a combinator.

use super::lexer::Lexer;
use super::token::{Kind, Spacing, Token, find, skip};

impl<'a> Lexer<'a> {
    /// Only a plain `name: value;` is certain to be no selector.
    pub fn starts_selector(&self) -> bool {
        let stop = skip(self.source, self.at, |byte| !b"{};".contains(&byte));
        let text = &self.source[self.at..stop];
        let odd = |mark: u8| memchr::memchr_iter(mark, text).count() % 2 == 1;
        self.byte(stop) == b'{'
            || odd(b'"')
            || odd(b'\'')
            || matches!(text, [b'@' | b'&', ..])
            || find(text, 0, b"/*").is_some()
    }

    pub fn space_matters_in_css(&self, last: &Token<'a>, next: &Token<'a>) -> bool {
        if last.is("{ } ; , (") || next.is("{ } ; , ) !") {
            return false;
        }
        let around = |marks| last.is(marks) || next.is(marks);
        match self.context.in_header {
            true if self.is_in_nth_formula(last, next) => false,
            // `(min-width: 1px)` is a query, but `:not(a :hover)` is a selector.
            true if last.is(":") && self.inside(b"(") => next.kind == Kind::Word && !self.in_query(),
            true => !around(if self.inside(b"(") { "> ~" } else { "> ~ +" }),
            false => !around(": / *"),
        }
    }

    /// Whether this is beside the `+` of `:nth-child(2n + 1)` or its like.
    fn is_in_nth_formula(&self, last: &Token<'a>, next: &Token<'a>) -> bool {
        let mut earlier = self.tokens.list.iter().rev().skip(usize::from(last.is("+")));
        (next.is("+") || last.is("+") && next.kind == Kind::Number)
            && earlier.next().is_some_and(|step| step.text.ends_with(b"n"))
            && earlier.nth(1).is_some_and(|name| name.text.starts_with(b"nth-"))
    }

    /// Whether the innermost `(` of CSS follows a space, and so is not a function's or a pseudo-class's.
    fn in_query(&self) -> bool {
        self.tokens
            .list
            .iter()
            .rev()
            .nth(2)
            .is_some_and(|open| open.is("(") && open.spacing == Spacing::Space)
    }
}
