use std::ffi::OsStr;
use std::fmt::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A path below a project's root, in bytes as git has it.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RepoPath(Arc<[u8]>);

impl RepoPath {
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn as_path(&self) -> &Path {
        Path::new(OsStr::from_bytes(&self.0))
    }

    pub fn base_name(&self) -> &[u8] {
        self.0.rsplit(|&byte| byte == b'/').next().unwrap_or_default()
    }

    pub fn join(&self, name: &[u8]) -> Self {
        Self(if self.0.is_empty() { name.into() } else { [&self.0[..], b"/", name].concat().into() })
    }

    /// Whether this is `folder`, or lies somewhere below it.
    pub fn is_within(&self, folder: &Self) -> bool {
        self.as_path().starts_with(folder.as_path())
    }
}

impl From<&[u8]> for RepoPath {
    fn from(bytes: &[u8]) -> Self {
        Self(bytes.into())
    }
}

impl From<&str> for RepoPath {
    fn from(text: &str) -> Self {
        text.as_bytes().into()
    }
}

impl From<&Path> for RepoPath {
    fn from(path: &Path) -> Self {
        path.as_os_str().as_bytes().into()
    }
}

/// The path's spelling in JSON and in rationales: itself, with bytes that are not UTF-8 as `\xE9`.
/// It may still hold control characters, so a terminal gets it through `text::safe`.
impl fmt::Display for RepoPath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Ok(text) = std::str::from_utf8(&self.0) {
            return out.pad(text);
        }
        let mut spelt = String::new();
        for chunk in self.0.utf8_chunks() {
            spelt.push_str(chunk.valid());
            chunk.invalid().iter().try_for_each(|byte| write!(spelt, "\\x{byte:02X}"))?;
        }
        out.pad(&spelt)
    }
}

impl fmt::Debug for RepoPath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:?}", self.to_string())
    }
}

impl Serialize for RepoPath {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for RepoPath {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let spelt = String::deserialize(deserializer)?;
        let mut pieces = spelt.split("\\x");
        let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
        for piece in pieces {
            match piece
                .get(..2)
                .and_then(|digits| u8::from_str_radix(digits, 16).ok())
                .filter(|byte| !byte.is_ascii())
            {
                Some(byte) => bytes.extend([&[byte], &piece.as_bytes()[2..]].concat()),
                None => bytes.extend([b"\\x", piece.as_bytes()].concat()),
            }
        }
        Ok(Self(bytes.into()))
    }
}

/// Any path as text, in the spelling of a `RepoPath`, so that bytes that are not UTF-8 survive JSON and the store.
pub mod spelling {
    use std::path::{Path, PathBuf};

    use serde::{Deserialize, Deserializer, Serializer};

    use super::RepoPath;

    pub fn spelt(path: &Path) -> String {
        RepoPath::from(path).to_string()
    }

    pub fn unspelt(text: String) -> PathBuf {
        deserialize(serde_json::Value::from(text)).unwrap_or_default()
    }

    pub fn serialize<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&spelt(path))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<PathBuf, D::Error> {
        Ok(RepoPath::deserialize(deserializer)?.as_path().to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_path_survives_json() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..2000 {
            let bytes: Vec<u8> = std::iter::repeat_with(|| random.u8(1..)).take(12).collect();
            let path = RepoPath::from(&bytes[..]);
            assert_eq!(
                serde_json::from_str::<RepoPath>(&serde_json::to_string(&path).unwrap()).unwrap(),
                path
            );
        }
    }
}
