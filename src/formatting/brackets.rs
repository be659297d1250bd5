//! Follows brackets, to know what a line break inside them means and whether a trailing comma is optional.

use super::language::Family;
use super::lexer::Lexer;
use super::token::{Bracket, Kind, Token, is_blank, skip};

/// Macros that are known to take a trailing comma as a function does.
const PLAIN_MACROS: &str = "vec format print println eprint eprintln write writeln panic assert assert_eq assert_ne \
                            debug_assert debug_assert_eq debug_assert_ne matches unreachable unimplemented todo \
                            format_args concat";

impl<'a> Lexer<'a> {
    /// `#if` branches and `case` patterns leave brackets unpaired.
    pub fn brackets_may_not_pair(&self) -> bool {
        matches!(self.language.family, Family::C | Family::CSharp | Family::Shell)
    }

    pub fn inside(&self, opens: &[u8]) -> bool {
        self.context.brackets.last().is_some_and(|bracket| opens.contains(&bracket.open))
    }

    /// Inside the shell's `((…))`.
    pub fn in_arithmetic(&self) -> bool {
        self.context.brackets.iter().rev().take(8).any(|bracket| self.source[bracket.at..].starts_with(b"(("))
    }

    /// Takes note of `token`, and tells whether it can end an expression.
    pub fn follow_brackets(&mut self, token: &Token<'a>) -> Option<bool> {
        let family = self.language.family;
        if family == Family::Rust && token.is("{ ;") && self.last_is(",") && self.ends_where_clause() {
            self.mark_optional_comma(b'}');
        }
        match (token.kind, token.text) {
            (Kind::Symbol, [b'[' | b']']) if family == Family::Shell => {}
            (Kind::Symbol, &[open @ (b'(' | b'[' | b'{')]) => self.open(open),
            (Kind::Symbol, &[close @ (b')' | b']' | b'}')]) => {
                let open = if close == b')' { b'(' } else { close - 2 };
                let Some(bracket) = self.context.brackets.pop_if(|bracket| bracket.open == open) else {
                    return self.brackets_may_not_pair().then_some(true);
                };
                if self.comma_is_optional(&bracket) {
                    self.mark_optional_comma(close);
                }
                return Some(!bracket.statement);
            }
            (Kind::Symbol, b">") if self.ends_type_arguments() => self.mark_optional_comma(b'>'),
            (Kind::Symbol, b"++" | b"--") => {
                return Some(self.context.after_operand && !self.context.after_break);
            }
            (Kind::Symbol, b"!" | b"!!" | b"?") if family != Family::Ruby => {
                let postfix = token.text != b"?" || matches!(family, Family::Kotlin | Family::Swift);
                return Some(postfix && self.context.after_operand && !self.context.spaced);
            }
            _ => {}
        }
        if let Some(bracket) = self.context.brackets.last_mut() {
            bracket.commas += usize::from(token.text == b"," && !bracket.unsure);
            bracket.unsure |= token.is("lambda < |");
            bracket.surely_list |= token.is(": =>");
            bracket.no_list |= token.text == b";" && !(family == Family::Rust && bracket.open == b'(')
                || family == Family::Python && token.text == b"for";
        }
        Some(match token.kind {
            // These languages have no rule that depends on what precedes an operator or a bracket.
            Kind::Word if matches!(family, Family::C | Family::Java | Family::CSharp) => true,
            Kind::Word => !token.is(self.language.keywords) || self.last_is(". ?."),
            // A Rust lifetime is followed by a type.
            Kind::Literal if family == Family::Rust => !token.text.starts_with(b"'"),
            kind => kind != Kind::Symbol,
        })
    }

    fn open(&mut self, open: u8) {
        let Self { context, language, tokens, .. } = &*self;
        let is_macro = language.family == Family::Rust && self.last_is("!") && context.after_operand;

        let defines_macro = language.family == Family::Rust
            && tokens.list.iter().rev().nth(2).is_some_and(|word| word.is("macro_rules"));
        let statement = match (language.family, open) {
            (Family::Go, b'{') => {
                let after_type =
                    self.before_last_is("]") || self.last_is("}") || self.inside(b"([") && !self.last_is(")");
                context.in_header && !self.last_is(", : {") && (context.spaced || !after_type)
            }
            // The condition of `do … while` has no statement after it.
            (Family::Kotlin, b'(') if self.last_is("while") => {
                !self.before_last_is("}") && !self.statement_has("do", "; { }")
            }
            (Family::JavaScript | Family::Kotlin, b'(') => {
                (self.last_is("if while for with") || self.last_is("await") && self.before_last_is("for"))
                    && !context.after_operand
            }
            (Family::JavaScript, b'{') => {
                self.last_is("else try finally") || self.last_is(")") && !context.after_operand
            }
            _ => false,
        };
        let after_generics = self.last_is("> >>")
            && !context.spaced
            && language.family != Family::Python
            && self.statement_has("<", "; && ||");
        // On a new line a bracket may start a statement, and after a brace it may start a pattern.
        let applied = match open {
            b'(' => context.after_operand && !context.after_break && !self.last_is("}") || after_generics,
            _ if language.family == Family::Python => {
                context.after_operand && (!context.after_break || !context.brackets.is_empty())
                    || self.last_is("match case")
            }
            _ => context.after_operand && !is_macro,
        };
        let in_macro = context.brackets.last().is_some_and(|outer| outer.in_macro)
            || defines_macro
            || language.family == Family::Rust
                && self.before_last_is("[")
                && !self.last_is("derive")
                && self.statement_has("#", "; ] { }")
            || language.family == Family::Ruby
                && (self.statement_has("in", "; then") || self.last_is("=>") && context.brackets.is_empty())
            || is_macro && !self.before_last_is(PLAIN_MACROS);
        let no_list = statement || self.opens_no_list(open);
        let surely_list = open == b'{' && self.opens_list();
        let bracket = Bracket {
            open,
            at: self.at,
            no_list,
            surely_list,
            applied,
            statement,
            commas: 0,
            unsure: false,
            in_macro,
        };
        self.context.brackets.push(bracket);
    }

    fn opens_no_list(&self, open: u8) -> bool {
        let context = &self.context;
        match (self.language.family, open) {
            // The braces around code in JSX.
            _ if context.last.is_none() && self.depth > 0 => true,
            (Family::JavaScript, b'{') => self.last_is(") => catch do static"),
            (Family::JavaScript, _) => self.last_is("catch switch") || open == b'[' && self.last_is("?."),
            (Family::Go, b'{') => self.last_is(")") || context.after_break && !self.last_is(", {"),
            (Family::Ruby, b'{') => context.after_operand && !context.after_break || self.last_is("->"),
            (Family::Ruby, b'(') => {
                context.spaced || !context.after_operand || self.statement_has("def defined?", "; ( =")
            }
            (Family::Php, b'{') => {
                !self.statement_has("match use", "; { } )") && !self.statement_has("match", "; { }")
            }
            (Family::Rust, b'[') => self.last_is("#") || self.before_last_is("#"),
            _ => false,
        }
    }

    /// Whether a `{` here starts a list, whatever it holds.
    fn opens_list(&self) -> bool {
        let after_type =
            self.context.last.is_some_and(|last| last.text.first().is_some_and(u8::is_ascii_uppercase));
        match self.language.family {
            Family::JavaScript => {
                !self.context.after_operand && !self.last_is("; { }") && self.context.last.is_some()
                    || self.last_is("let type")
                    || self.before_last_is("enum")
            }
            Family::Rust => {
                self.last_is("::")
                    || after_type
                        && !self.statement_has("fn if while for match impl trait mod", "; { } = let")
            }
            _ => true,
        }
    }

    /// Whether a `>` here ends a list of types after a comma.
    fn ends_type_arguments(&self) -> bool {
        self.last_is(",")
            && self.context.brackets.last().is_none_or(|bracket| !bracket.in_macro)
            && self.statement_has("<", "; && ||")
    }

    fn ends_where_clause(&self) -> bool {
        let mut angles = 0;
        let start = self.tokens.list.iter().rev().find(|token| {
            angles += i32::from(token.is("<")) - i32::from(token.is(">"));
            token.is("where { } ;")
        });
        start.is_some_and(|start| start.is("where"))
            && angles == 0
            && self.context.brackets.last().is_none_or(|bracket| !bracket.in_macro && bracket.open == b'{')
    }

    fn comma_is_optional(&self, bracket: &Bracket) -> bool {
        let several = bracket.commas > 1;
        let next = &self.source[skip(self.source, self.at + 1, is_blank)..];
        // A rest parameter or a rest element takes no comma, and a spread does.
        let after = |dots| self.tokens.list.iter().rev().nth(2).is_some_and(|token| token.is(dots));
        let is_rest = match self.language.family {
            Family::JavaScript => after("...") && matches!(next, [b'=' | b'{' | b':', ..]),
            Family::Rust => after("..") && bracket.open == b'{',
            _ => false,
        };
        !bracket.in_macro
            && !is_rest
            && !bracket.no_list
            && match (bracket.open, self.language.family) {
                (b'(', Family::JavaScript) if next.starts_with(b"=>") || next.starts_with(b":") => true,
                (b'(', Family::JavaScript) => bracket.applied || several && next.starts_with(b"{"),
                (b'(', _) => bracket.applied || several,
                (b'[', family) => !bracket.applied || several && family == Family::Python,
                _ => bracket.surely_list || several,
            }
    }

    /// Marks the comma before this closing bracket, unless it makes an array hole, as in `[a,,]`.
    fn mark_optional_comma(&mut self, close: u8) {
        if !self.last_is(",") || !self.language.optional_commas.contains(&close) {
            return;
        }
        let mut code = self.tokens.list.iter_mut().rev().filter(|token| token.kind != Kind::Comment);
        if let (Some(comma), Some(item)) = (code.next(), code.next()) {
            // In JSX, `<T>` is an element and `<T,>` is not.
            let marks_type =
                close == b'>' && self.language.jsx && code.next().is_some_and(|open| open.is("<"));
            comma.optional = comma.is(",") && !item.is(", ( [ { < .. ... ;") && !marks_type;
        }
    }
}
