//! Runs a binary file's textconv, unless the work under review could have chosen it.
//!
//! A textconv may print anything. So its settings and the file's attributes must be as they were before the work.

use std::collections::HashMap;
use std::sync::{Mutex, OnceLock, PoisonError};

use git2::Oid;

use super::filter_rules::ATTRIBUTES;
use super::run::No;
use super::settings::{self, Settings};
use super::{Conversion, Objects, Tree, Worktree, disk, unless_missing};
use crate::error::Result;
use crate::model::RepoPath;

type Converted = Option<(Conversion, Vec<u8>)>;

pub(super) struct Textconv {
    /// The tree before the work, and `Settings::textconv_digest` then. A review without a ticket knows no digest.
    base: Option<Oid>,
    digest: Option<String>,
    /// Read when the first binary file turns up. `None` if no textconv is set or trusted.
    settings: OnceLock<Result<Option<Settings>>>,
    /// A review reads a file several times, and each conversion takes three processes.
    done: Mutex<HashMap<(RepoPath, Oid), Converted>>,
}

impl Objects {
    /// Allows the textconvs that applied when the working tree was `base`, and the settings had `digest`.
    pub fn trust_textconvs(&self, base: Option<Oid>, digest: Option<String>) {
        self.textconv.get_or_init(|| Textconv {
            base,
            digest,
            settings: OnceLock::new(),
            done: Mutex::default(),
        });
    }

    pub(super) fn run_textconv(&self, path: &RepoPath, bytes: &[u8]) -> Result<Converted> {
        let (Some(textconv), Some(worktree)) = (self.textconv.get(), &self.worktree) else { return Ok(None) };
        let settings = textconv.settings.get_or_init(|| textconv.trusted_settings(worktree));
        let Some(settings) = settings.as_ref().map_err(Clone::clone)? else { return Ok(None) };
        let key = (path.clone(), self.blob_id(bytes)?);
        let done = || textconv.done.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(converted) = done().get(&key) {
            return Ok(converted.clone());
        }
        let same_attributes =
            self.tree_of(textconv.base).and_then(|base| self.attributes_match(worktree, &base, path));
        let converted = match unless_missing(same_attributes)? {
            Some(true) => convert(worktree, settings, &key, bytes)?,
            _ => None,
        };
        done().insert(key, converted.clone());
        Ok(converted)
    }

    /// git reads attributes from the disk, so those of each folder above `path` must still be as in `base`.
    fn attributes_match(&self, worktree: &Worktree, base: &Tree, path: &RepoPath) -> Result<bool> {
        for folder in path.as_path().ancestors().skip(1) {
            let file = RepoPath::from(folder).join(ATTRIBUTES);
            let then = self.load(self.entry(base, &file)?.as_ref())?.bytes;
            let now = disk::optional_text(&worktree.root.join(file.as_path()))?;
            if !String::from_utf8_lossy(&then).lines().eq(now.lines()) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl Textconv {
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
