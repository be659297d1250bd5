//! From syntect's scopes to our few syntax roles.

use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxReference, SyntaxSet};

use super::token::{Syntax, Token};

/// Grammars compile each pattern on first use. This touches the common ones in most languages.
pub const WARM_UP: &str = "if (!a.b) { const c: d = e('f', 1); }\n";

/// The first prefix that fits a scope decides. Operators and punctuation stay plain: each
/// change of colour costs bytes on a slow link, and colouring them helps the reader little.
const ROLES: &[(&str, Syntax)] = &[
    ("comment", Syntax::Comment),
    ("meta.mapping.key", Syntax::Property),
    ("support.type.property-name", Syntax::Property),
    ("entity.name.tag.yaml", Syntax::Property),
    ("entity.name.tag.toml", Syntax::Property),
    ("string", Syntax::String),
    ("markup.raw.inline", Syntax::String),
    ("meta.interpolation", Syntax::Plain),
    ("meta.template.expression", Syntax::Plain),
    ("constant", Syntax::Constant),
    ("support.constant", Syntax::Constant),
    ("variable.language", Syntax::Constant),
    ("keyword.operator.word", Syntax::Keyword),
    ("keyword.operator.new", Syntax::Keyword),
    ("keyword.operator.expression", Syntax::Keyword),
    ("keyword.operator.logical.python", Syntax::Keyword),
    ("keyword.operator", Syntax::Plain),
    ("storage.type.function.arrow", Syntax::Plain),
    ("keyword", Syntax::Keyword),
    ("storage", Syntax::Keyword),
    ("meta.annotation", Syntax::Attribute),
    ("meta.decorator", Syntax::Attribute),
    ("variable.annotation", Syntax::Attribute),
    ("entity.other.attribute-name", Syntax::Attribute),
    ("entity.name.function", Syntax::Function),
    ("variable.function", Syntax::Function),
    ("support.function", Syntax::Function),
    ("support.macro", Syntax::Function),
    ("entity.name.tag", Syntax::Tag),
    ("entity.name.section", Syntax::Heading),
    ("markup.heading", Syntax::Heading),
    ("entity.name", Syntax::Type),
    ("entity.other.inherited-class", Syntax::Type),
    ("support.type", Syntax::Type),
    ("support.class", Syntax::Type),
    ("markup.underline.link", Syntax::Link),
];

pub struct Grammars {
    set: SyntaxSet,
    roles: Vec<(Scope, Syntax)>,
}

/// A parse under way.
pub struct Parser {
    state: ParseState,
    scopes: ScopeStack,
}

impl Grammars {
    pub fn load() -> Self {
        let roles = ROLES.iter().filter_map(|&(name, syntax)| Some((Scope::new(name).ok()?, syntax)));
        Self { roles: roles.collect(), set: two_face::syntax::extra_newlines() }
    }

    /// `None` for a language that we have no grammar for.
    pub fn parser(&self, language: &str, first_line: &str) -> Option<Parser> {
        let state = ParseState::new(self.find(language, first_line)?);
        Some(Parser { state, scopes: ScopeStack::new() })
    }

    fn find(&self, language: &str, first_line: &str) -> Option<&SyntaxReference> {
        let name = language.rsplit('/').next()?;
        let extension = match name.rsplit('.').next()? {
            "jsx" => "tsx",
            "mjs" | "cjs" => "js",
            "shell" | "console" => "sh",
            other => other,
        };
        (self.set.find_syntax_by_extension(name))
            .or_else(|| self.set.find_syntax_by_token(extension))
            .or_else(|| {
                first_line.starts_with("#!").then(|| self.set.find_syntax_by_first_line(first_line))?
            })
    }

    /// `line` ends in a newline. `None` if the grammar fails on it.
    pub fn colour(&self, parser: &mut Parser, line: &str) -> Option<Vec<Token>> {
        let mut tokens: Vec<Token> = Vec::new();
        let mut reach = |end: usize, scopes: &ScopeStack| {
            if end > tokens.last().map_or(0, |last| last.end) {
                let syntax = self.role(scopes.as_slice());
                match tokens.last_mut() {
                    Some(last) if last.syntax == syntax => last.end = end,
                    _ => tokens.push(Token { end, syntax }),
                }
            }
        };
        for (at, operation) in parser.state.parse_line(line, &self.set).ok()? {
            reach(at, &parser.scopes);
            parser.scopes.apply(&operation).ok()?;
        }
        reach(line.len(), &parser.scopes);
        Some(tokens)
    }

    /// The innermost scope with a role wins, but a comment or a key is one colour throughout.
    fn role(&self, scopes: &[Scope]) -> Syntax {
        let mut role = Syntax::Plain;
        for &scope in scopes {
            if let Some(&(_, syntax)) = self.roles.iter().find(|(prefix, _)| prefix.is_prefix_of(scope)) {
                role = syntax;
                if matches!(syntax, Syntax::Comment | Syntax::Property) {
                    break;
                }
            }
        }
        role
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each coloured piece of the text's last line.
    fn pieces(grammars: &Grammars, language: &str, text: &str) -> Vec<String> {
        let mut parser = grammars.parser(language, text).unwrap();
        let mut pieces = Vec::new();
        for line in text.split_inclusive('\n') {
            pieces.clear();
            let mut start = 0;
            for Token { end, syntax } in grammars.colour(&mut parser, line).unwrap() {
                if syntax != Syntax::Plain {
                    pieces.push(format!("{syntax} {}", line[start..end].trim()));
                }
                start = end;
            }
        }
        pieces
    }

    #[test]
    fn scopes_become_roles() {
        let grammars = Grammars::load();
        assert_eq!(
            pieces(&grammars, "src/a.ts", "const a = retry('x', 3); // why\n"),
            ["keyword const", "function retry", "string 'x'", "constant 3", "comment // why"]
        );
        assert_eq!(pieces(&grammars, "json", "{\"a\": \"b\"}\n"), ["property \"a\"", "string \"b\""]);
        assert_eq!(pieces(&grammars, "bin/run", "#!/usr/bin/env python3\npass\n"), ["keyword pass"]);
        assert!(grammars.parser("notes.unheard-of", "").is_none());
    }
}
