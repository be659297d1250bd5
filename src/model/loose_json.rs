//! What agents write into JSON that JSON does not allow: comments and trailing commas.

use std::ops::Range;

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

/// Where `text` has comments and trailing commas, up to the first thing that is no token of JSON.
fn comments_and_trailing_commas(text: &str) -> Vec<Range<usize>> {
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    let (mut found, mut comma, mut follows_value) = (Vec::new(), None, false);
    while let Ok(Some(token)) = scanner.scan() {
        let place = scanner.token_start()..scanner.token_end();
        match token {
            Token::CommentLine(_) | Token::CommentBlock(_) => {
                found.push(place);
                continue;
            }
            Token::Comma => comma = follows_value.then_some(place),
            Token::CloseBrace | Token::CloseBracket => found.extend(comma.take()),
            _ => comma = None,
        }
        follows_value = !matches!(token, Token::Comma | Token::Colon | Token::OpenBrace | Token::OpenBracket);
    }
    found
}

/// `text` with spaces in their place, so that every other character keeps its line and column.
pub fn without_comments_and_trailing_commas(text: &str) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for place in comments_and_trailing_commas(text) {
        bytes[place].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
