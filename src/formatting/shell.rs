//! The parts of a shell script that are not commands: arithmetic, and data after its end.

use super::token::{Kind, Spacing, Token, Tokens, find, is_among, is_word, line_end, lines};

const OWN_PATH: &[&str] = &["$0", "${0}", "BASH_SOURCE"];

const READERS: &str = "tail head sed awk grep dd cat cut perl ruby python python3 wc cksum md5sum sha256sum";

const ARITHMETIC: &str = "< > <= >= == != = + - * / % && || += -= << >> ; , ( )";

/// In `((…))`, a space beside an operator separates no words.
pub fn relax_arithmetic(tokens: &mut [Token<'_>]) {
    let mut at = 0;
    while let Some([first, second, ..]) = tokens.get(at..) {
        let is_double = first.is("(") && second.is("(") && first.end() == second.at;
        at += 1;
        let Some(length) = is_double.then(|| arithmetic_length(&tokens[at..])).flatten() else { continue };
        for index in at + 1..at + length {
            let (last, next) = (tokens[index - 1], &mut tokens[index]);
            let is_operand = |token: &Token<'_>| token.kind != Kind::Symbol;
            if next.spacing == Spacing::Space
                && (last.is(ARITHMETIC) && (is_operand(next) || next.is("$ ("))
                    || next.is(ARITHMETIC) && !next.is("(") && (is_operand(&last) || last.is(")"))
                    || next.is(")") && last.is("++ --"))
            {
                next.spacing = Spacing::Nothing;
            }
        }
        at += length;
    }
}

/// How many tokens run from the inner `(` through its partner. `None` for two subshells, or with a command inside.
fn arithmetic_length(tokens: &[Token<'_>]) -> Option<usize> {
    let mut depth = 0;
    for (index, pair) in tokens.windows(2).enumerate().take(200) {
        (!(pair[0].is("$") && pair[1].is("("))).then_some(())?;
        depth += i32::from(pair[0].is("(")) - i32::from(pair[0].is(")"));
        if depth == 0 {
            return (pair[1].is(")") && pair[0].end() == pair[1].at).then_some(index + 1);
        }
    }
    None
}

/// Turns everything after the script's `exit` into a literal. `None` if the script reads itself, by line or by offset.
pub fn keep_trailing_data(tokens: &mut Tokens<'_>) -> Option<()> {
    let source = tokens.source;
    let Some(first) = trailing_data(&tokens.list) else {
        return (!reads_itself(source)).then_some(());
    };
    let start = line_end(source, tokens.list.get(first.checked_sub(1)?)?.at) + 1;
    let is_data = tokens.list[first..].iter().any(|token| token.kind != Kind::Comment);
    if reads_itself(source) || is_data && own_paths(source).next().is_some() {
        return None;
    }
    tokens.list.truncate(first);
    tokens.push_literal(start.min(source.len())..source.len(), Spacing::Break, true);
    Some(())
}

/// The first token after the line of an `exit` or `exec` that nothing encloses.
fn trailing_data(tokens: &[Token<'_>]) -> Option<usize> {
    let starts_line = |token: &Token<'_>| !matches!(token.spacing, Spacing::Nothing | Spacing::Space);
    let mut opens: Vec<&[u8]> = Vec::new();
    let mut last: Option<&Token<'_>> = None;
    let is_code = |token: &Token<'_>| token.kind != Kind::Comment && !token.text.starts_with(b"#!");
    for (at, token) in tokens.iter().enumerate().filter(|(_, token)| is_code(token)) {
        let unconditional = starts_line(token) || last.is_none_or(|last| last.is("; &"));
        let is_command = unconditional || last.is_some_and(|last| last.is("&& || | ( ) { ! ;; then else do"));
        let next = tokens.get(at + 1);
        let is_whole =
            next.is_none_or(|next| next.spacing != Spacing::Nothing || next.is("; ) | & && || > <"));
        if token.is("( {") || is_command && is_whole && token.is("if case do") {
            opens.push(token.text);
        } else if token.is(")") {
            opens.pop_if(|open| *open == b"(");
        } else if token.is("}") || is_command && is_whole && token.is("fi esac done") {
            opens.pop();
        } else if unconditional && is_whole && opens.is_empty() && ends_script(token, next) {
            return (at + 1..tokens.len()).find(|&later| starts_line(&tokens[later]));
        }
        last = Some(token);
    }
    None
}

/// With only redirections, `exec` goes on. In a file that is also in another language, it is quoted.
fn ends_script(command: &Token<'_>, next: Option<&Token<'_>>) -> bool {
    let runs =
        |next: &Token<'_>| next.kind != Kind::Number && !next.text.iter().all(|byte| b"<>&{".contains(byte));
    command.is("exit") || matches!(command.text, b"exec" | b"\"exec\"" | b"'exec'") && next.is_some_and(runs)
}

/// Where the script names its own file, other than for its name or its folder.
fn own_paths(source: &[u8]) -> impl Iterator<Item = usize> {
    let found = OWN_PATH.iter().flat_map(|name| memchr::memmem::find_iter(source, name));
    found.filter(|&at| find(&source[at.saturating_sub(16)..at], 0, b"name ").is_none())
}

fn reads_itself(source: &[u8]) -> bool {
    let reads = |line: &[u8]| {
        // In single quotes, `$0` is awk's.
        let unquoted: Vec<u8> = line.split(|&byte| byte == b'\'').step_by(2).flatten().copied().collect();
        own_paths(&unquoted).last().is_some_and(|at| {
            unquoted[..at].split(|&byte| !is_word(byte)).any(|word| is_among(word, READERS))
                || [&b"< \""[..], b"<\"", b"< ", b"<"].iter().any(|from| unquoted[..at].ends_with(from))
        })
    };
    own_paths(source).next().is_some() && lines(source, 0..source.len()).any(|line| reads(&source[line]))
}
