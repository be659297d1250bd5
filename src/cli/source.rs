//! Where the reviewer's commands get their tickets.

use std::path::Path;
use std::sync::Arc;

use crate::config::{Config, Folders, SourceKind};
use crate::error::{Context, Error, Result};
use crate::git::Worktree;
use crate::review::{Overlord, Reviewer};
use crate::store::Store;

#[derive(Clone, Copy, Debug, clap::Args)]
pub struct SourceFlags {
    /// Use the tickets of an Overlord server, with the login of `ovld`
    #[arg(long, global = true, display_order = 900)]
    overlord: bool,
    /// Use the local store, whatever the config says
    #[arg(long, global = true, display_order = 900, conflicts_with = "overlord")]
    local: bool,
}

pub struct Setup {
    pub reviewer: Reviewer,
    pub config: Config,
    pub folders: Folders,
}

impl SourceFlags {
    pub const LOCAL: Self = Self { overlord: false, local: true };

    pub fn kind(self, config: &Config) -> SourceKind {
        match self {
            Self { overlord: true, .. } => SourceKind::Overlord,
            Self { local: true, .. } => SourceKind::Local,
            _ => config.source,
        }
    }

    pub fn open(self) -> Result<Setup> {
        self.open_in(Folders::find()?)
    }

    /// Approvals are in the local store whichever source has the tickets, so a server is reached only on request.
    pub fn open_for_approvals(self) -> Result<Reviewer> {
        if self.overlord {
            return Ok(self.open()?.reviewer);
        }
        let store = Store::at(&Folders::find()?.data);
        super::init::follow_move(&store);
        Ok(Reviewer::local(Arc::new(store)))
    }

    pub fn open_in(self, folders: Folders) -> Result<Setup> {
        let config = Config::load(&folders)?;
        let store = Arc::new(Store::at(&folders.data));
        let flag_settings = Arc::new(crate::flags::Settings::load(&folders)?);
        let reviewer = match self.kind(&config) {
            SourceKind::Local => {
                super::init::follow_move(&store);
                Reviewer { flag_settings, ..Reviewer::local(store) }
            }
            SourceKind::Overlord => Reviewer {
                source: Arc::new(Overlord::connect(store.clone(), &std::env::current_dir()?)?),
                store,
                flag_settings,
            },
        };
        Ok(Setup { reviewer, config, folders })
    }
}

/// The git working tree around the current folder.
pub fn worktree_here() -> Result<Worktree> {
    let folder = Path::new(".").canonicalize().context(|| "cannot open the current folder")?;
    Worktree::discover_quickly(&folder)?.ok_or_else(|| {
        Error::invalid(format!("{} is not in a git repository", folder.display()))
            .hint("Run it in one. A plain folder has diffs only on tickets, after `ovr init`: use --ticket-id or `ovr review`.")
    })
}
