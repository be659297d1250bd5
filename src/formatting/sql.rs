//! Names in SQL that hold what is elsewhere an operator: BigQuery's `my-project.data.t`, Snowflake's `@stage/path`.

use super::token::{Kind, Token, is_among};

const BEFORE_A_NAME: &str = "from join into table update merge using view exists function procedure schema model \
                             like clone copy call insert delete references to list";

pub fn mark_names(tokens: &mut [Token<'_>]) {
    let is_part = |token: &Token<'_>| matches!(token.kind, Kind::Word | Kind::Number);
    // A number takes in the dots after it, as in `project-1.data`.
    let joins =
        |token: &Token<'_>| token.is("- . /") || token.kind == Kind::Number && token.text.ends_with(b".");
    let mut before: Option<Token<'_>> = None;
    let mut rest = tokens;
    while let Some(first) = rest.first() {
        let linked = |pair: &&[Token<'_>]| {
            joins(&pair[0]) && is_part(&pair[1])
                || is_part(&pair[0]) && (joins(&pair[1]) || pair[1].text.starts_with(b"."))
        };
        let length = if is_part(first) { 1 + rest.windows(2).take_while(linked).count() } else { 1 };
        let (path, after) = rest.split_at_mut(length);
        if length > 2 && before.is_some_and(|before| is_name(&before, path)) {
            for at in 1..length {
                let is_beside_operator = path[at].is("- /") || path[at - 1].is("- /");
                if is_beside_operator && path[at - 1].end() < path[at].at {
                    path[at].also_means("the end of a name");
                }
            }
        }
        before = path.last().filter(|last| last.kind != Kind::Comment).copied().or(before);
        rest = after;
    }
}

fn is_name(before: &Token<'_>, path: &[Token<'_>]) -> bool {
    let word = before.text.to_ascii_lowercase();
    // These come before a value more often, and that seldom has a hyphen ahead of its first dot.
    let has_project = path[1].is("-") && path.iter().any(|part| part.text.contains(&b'.'));
    is_among(&word, BEFORE_A_NAME) || has_project && is_among(&word, ", on (")
}
