//! Tells a secret from a placeholder, a name or a reference. `rules/lines.toml` has the shapes.

use std::collections::HashSet;

use super::file::{FileChange, Side};

/// A value with one of these in it was made up.
const MADE_UP: &str = "example sample dummy fake mock placeholder changeme change-me change_me replace your xxxx **** \
                       redacted todo test invalid ...";
/// A value that is only words, one of them among these, names a secret or says what to do with one.
const ABOUT_SECRETS: &str = "password passwd pass pwd passphrase secret secrets token key true false null none required \
                             optional string include inherit hidden undefined";
const LOCAL_HOSTS: &[&str] = &["localhost", "127.0.0.1", "0.0.0.0", "host"];

pub fn is_token(value: &str) -> bool {
    let has = |class: fn(&u8) -> bool| value.as_bytes().iter().any(class);
    !is_made_up(value) && variety(value) >= 10 && (has(u8::is_ascii_digit) || has(u8::is_ascii_uppercase))
}

/// Whether a key follows its heading, which code that only looks for keys also has.
pub fn has_key_body(file: &FileChange<'_>, side: Side, line: usize) -> bool {
    let is_encoded = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/".contains(byte);
    (line..line + 5)
        .any(|line| file.line(side, line).split(|byte| !is_encoded(byte)).any(|it| it.len() >= 40))
}

/// `name` is what the value is given to, and `host` where it is sent. Either may be empty.
pub fn is_password(file: &FileChange<'_>, name: &str, value: &str, host: &str) -> bool {
    let is_reference = value.starts_with(['$', '%', '/', '.', '~', '!', '*', '&', '@', '-', ':', '\\'])
        || value.contains(['{', '<', '(', '[', '|'])
        || value.contains("://");
    if is_reference || is_made_up(value) || is_made_up(host) || !value.is_ascii() || variety(value) < 4 {
        return false;
    }
    let has_digit = value.contains(|c: char| c.is_ascii_digit());
    let pieces = Vec::from_iter(value.split(['_', '-', '.', ':', '/']));
    let is_random = has_digit && pieces.iter().any(|it| it.len() >= 16 && variety(it) >= 10);
    // Tests and samples are full of passwords that open nothing.
    if file.is_test || file.rule_path.is("sample") || LOCAL_HOSTS.contains(&host) {
        return is_random && value.len() >= 24;
    }
    let name = name.to_lowercase();
    // "Token" and "key" have other meanings, so their values must look drawn at random.
    if name.ends_with("token") || name.ends_with("key") && !name.contains("secret") {
        return is_random || has_digit && value.len() >= 12 && variety(value) >= 10 && pieces.len() <= 3;
    }
    let is_words = value.chars().all(|c| c.is_ascii_alphabetic() || "_-.:/".contains(c));
    let is_about = |word: &&str| ABOUT_SECRETS.split_whitespace().any(|it| it.eq_ignore_ascii_case(word));
    let is_name = pieces.iter().any(is_about) || value.contains(|c: char| c.is_ascii_uppercase() || c == '.');
    value.len() >= 6 && !(is_words && is_name)
}

fn is_made_up(value: &str) -> bool {
    let value = value.to_lowercase();
    MADE_UP.split_whitespace().any(|word| value.contains(word))
}

fn variety(value: &str) -> usize {
    HashSet::<u8>::from_iter(value.bytes()).len()
}
