//! Which git is installed.

use std::path::Path;
use std::sync::OnceLock;

use super::run::{Git, INSTALL_GIT};
use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u32, pub u32);

impl Version {
    /// The oldest on which the tests run; Ubuntu 22.04 has it. `INSTALL_GIT` names it too.
    const OLDEST: Self = Self(2, 34);

    /// An error if git is too old. It is asked once.
    pub fn installed() -> Result<Self> {
        static KNOWN: OnceLock<Version> = OnceLock::new();
        match KNOWN.get() {
            Some(&version) => Ok(version),
            None => Self::ask().map(|(version, _)| *KNOWN.get_or_init(|| version)),
        }
    }

    /// The version, and the line that `git --version` printed.
    pub fn ask() -> Result<(Self, String)> {
        let said = Git::new(Path::new("/")).args(["--version"]).text()?;
        let mut numbers = said.split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse().ok());
        match numbers.next().zip(numbers.next()).map(|(major, minor)| Self(major, minor)) {
            Some(version) if version >= Self::OLDEST => Ok((version, said)),
            _ => Err(Error::failed(format!("`{said}` is too old")).hint(INSTALL_GIT)),
        }
    }
}
