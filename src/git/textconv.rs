//! Runs a binary file's textconv, unless the work under review could have chosen it.
//!
//! A textconv may print anything. So its settings and the file's attributes must be as they were before the work.

use std::collections::HashMap;
use std::sync::{Mutex, OnceLock, PoisonError};

use git2::{ObjectType, Oid};

use super::run::No;
use super::settings::{self, Settings};
use super::{Conversion, Worktree};
use crate::error::Result;
use crate::model::RepoPath;

pub(super) type Converted = Option<(Conversion, Vec<u8>)>;

pub(super) struct Textconv {
    /// The tree before the work, and `Settings::textconv_digest` then. A review without a ticket knows no digest.
    pub base: Option<Oid>,
    digest: Option<String>,
    /// Read when the first binary file turns up. `None` if no textconv is set or trusted.
    settings: OnceLock<Result<Option<Settings>>>,
    /// A review reads a file several times, and each conversion takes three processes.
    done: Mutex<HashMap<(RepoPath, Oid), Converted>>,
}

impl Textconv {
    pub fn new(base: Option<Oid>, digest: Option<String>) -> Self {
        Self { base, digest, settings: OnceLock::new(), done: Mutex::default() }
    }

    /// Converts the file at `path`. `has_old_attributes` tells whether its attributes are those of the base.
    pub fn run(
        &self,
        worktree: &Worktree,
        path: &RepoPath,
        bytes: &[u8],
        has_old_attributes: impl FnOnce() -> Result<bool>,
    ) -> Result<Converted> {
        let settings = self.settings.get_or_init(|| self.trusted_settings(worktree));
        let Some(settings) = settings.as_ref().map_err(Clone::clone)? else { return Ok(None) };
        let key = (path.clone(), Oid::hash_object_ext(ObjectType::Blob, bytes, worktree.format)?);
        let done = || self.done.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(converted) = done().get(&key) {
            return Ok(converted.clone());
        }
        let converted = if has_old_attributes()? { convert(worktree, settings, &key, bytes)? } else { None };
        done().insert(key, converted.clone());
        Ok(converted)
    }

    fn trusted_settings(&self, worktree: &Worktree) -> Result<Option<Settings>> {
        let listed = worktree.git(settings::COMMAND).start()?.answer(&[], No::UnknownOrNoMatch)?;
        let settings = Settings::parse(&listed.unwrap_or_default());
        let now = settings.textconv_digest(worktree)?;
        Ok((!now.is_empty() && self.digest.as_ref().is_none_or(|then| *then == now)).then_some(settings))
    }
}

/// `None` if the file has no textconv or that fails, which leaves it a binary change.
fn convert(
    worktree: &Worktree,
    settings: &Settings,
    (path, id): &(RepoPath, Oid),
    bytes: &[u8],
) -> Result<Converted> {
    let asked = [b"./", path.as_bytes(), b"\0"].concat();
    let said = worktree.git(&["check-attr", "-z", "--stdin", "diff"]).start()?.succeed(&asked)?.stdout;
    let driver = String::from_utf8_lossy(said.split(|&byte| byte == 0).nth(2).unwrap_or_default());
    if !settings.has_textconv(&driver) {
        return Ok(None);
    }
    // The bytes may be in no repository, so git gets them in a scratch folder.
    let scratch = tempfile::tempdir()?;
    let git = |args: &[&str]| worktree.git(args).env("GIT_OBJECT_DIRECTORY", scratch.path());
    git(&["hash-object", "-w", "--no-filters", "--stdin"]).start()?.succeed(bytes)?;
    // The cache is a ref in the repository.
    let no_cache = format!("diff.{driver}.cachetextconv=false");
    let printed = git(&["-c", &no_cache, "cat-file", "--textconv", "--path"])
        .args([path.as_path()])
        .args([id.to_string()])
        .start()?
        .finish(&[])?;
    Ok(printed.status.success().then(|| (Conversion::Textconv(driver.into_owned()), printed.stdout)))
}
