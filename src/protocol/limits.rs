//! How much one call may hold. `docs/limits.md` lists these; none is below `ovld`'s.

use std::io::Read;

use crate::assess::SkeletonLimit;
use crate::error::{Context, Error, Kind, Result};
use crate::model::{Json, JsonSize};

pub const BODY_BYTES: usize = 32 << 20;
const VALUES: usize = JsonSize::MOST_VALUES;
/// What `gaps` may print, so that it fits in a call once it is filled in. Indented, a JSON value of a skeleton
/// takes at least 24 bytes, so this keeps it below `VALUES` too.
pub const SKELETON: SkeletonLimit = SkeletonLimit { bytes: 22 << 20, words: 500 };
pub const DEPTH: usize = 64;
pub const FILE_BYTES: u64 = 1 << 30;
/// Characters in a title, label, key, tag, name or address, and in any text whose schema sets no other limit.
pub const SHORT_TEXT: usize = 2048;
/// Characters in the path of a folder.
pub const PATH: usize = 4096;
/// Characters in an objective, summary, question or reply.
pub const LONG_TEXT: usize = 100_000;
/// Characters in an artifact's content.
pub const CONTENT: usize = 1_000_000;
/// Entries in a list, and rows in an answer.
pub const ITEMS: usize = 10_000;

pub fn body_too_large(origin: &str) -> Error {
    Error::new(Kind::TooLarge, format!("{origin} is too large: the limit is {} MiB", BODY_BYTES >> 20))
        .hint("Split it over several calls, or upload large content with `artifact-upload-file`.")
}

pub fn file_too_large() -> Error {
    Error::new(Kind::TooLarge, format!("the file is too large: the limit is {} GiB", FILE_BYTES >> 30))
        .hint("Compress or split it, or deliver its address as a `url` artifact.")
}

fn too_deep(origin: &str) -> Error {
    Error::new(Kind::TooLarge, format!("{origin} is nested too deeply: the limit is {DEPTH} levels"))
        .hint("Flatten it, or send it as a string.")
}

/// Reads to the end, but no further than the limit.
pub fn read_bounded(input: impl Read, origin: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input.take(BODY_BYTES as u64 + 1).read_to_end(&mut bytes).context(|| format!("cannot read {origin}"))?;
    if bytes.len() > BODY_BYTES { Err(body_too_large(origin)) } else { Ok(bytes) }
}

/// Refuses JSON text with too many values or levels, before any is built.
pub fn check_text(json: &[u8], origin: &str) -> Result<()> {
    let JsonSize { values, depth } = JsonSize::of(json);
    if depth > DEPTH + 1 {
        return Err(too_deep(origin));
    }
    if values > VALUES {
        let cause = format!("{origin} holds too many JSON values: the limit is {VALUES}");
        return Err(Error::new(Kind::TooLarge, cause)
            .hint("Split it over several calls, or upload it with `artifact-upload-file`."));
    }
    Ok(())
}

/// What is stored must still parse when a response wraps it, so the limit is below the parser's.
pub fn check_depth(body: &Json) -> Result<()> {
    if JsonSize::of(body.text().as_bytes()).depth > DEPTH + 1 { Err(too_deep("the JSON")) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commas_in_strings_are_not_values() {
        let commas = ",".repeat(VALUES);
        assert!(check_text(format!(r#"["\"{commas}"]"#).as_bytes(), "it").is_ok());
        assert_eq!(
            check_text(format!(r#"["\\"{commas}]"#).as_bytes(), "it").unwrap_err().kind,
            Kind::TooLarge
        );
    }

    #[test]
    fn endless_input_is_refused() {
        assert_eq!(read_bounded(std::io::repeat(b' '), "it").unwrap_err().kind, Kind::TooLarge);
    }
}
