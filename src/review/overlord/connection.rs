//! The client for one server, and a cache of what it last answered.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::snapshot::Snapshot;
use crate::error::Result;
use crate::model::TicketId;
use crate::overlord::{Client, Login, LoginEnvironment, wire};
use crate::store::Store;

pub struct Overlord {
    pub(super) client: Client,
    pub(super) store: Arc<Store>,
    /// Where `ovr` was started.
    pub(super) folder: PathBuf,
    /// `ovld`'s data folder.
    pub(super) ovld_home: Option<PathBuf>,
    cache: Mutex<Cache>,
    /// Something changed locally, such as a new checkpoint, and `watch` has not reported it yet.
    pub(super) changed: AtomicBool,
}

/// The server's latest answers.
#[derive(Default)]
pub(super) struct Cache {
    pub(super) projects: Option<Vec<wire::Project>>,
    /// By project.
    pub(super) lists: HashMap<String, Vec<wire::Mission>>,
    /// By project.
    pub(super) statuses: HashMap<String, Vec<wire::Status>>,
    /// By mission.
    pub(super) snapshots: HashMap<TicketId, Arc<Snapshot>>,
}

impl Overlord {
    /// Finds the server and the login as `ovld` would in `folder`. Nothing is sent yet.
    pub fn connect(store: Arc<Store>, folder: &Path) -> Result<Self> {
        let around = LoginEnvironment::of(folder);
        Ok(Self {
            client: Client::new(Login::find(&around)?),
            store,
            folder: folder.to_owned(),
            ovld_home: around.home,
            cache: Mutex::default(),
            changed: AtomicBool::new(false),
        })
    }

    /// Never hold the guard across a request.
    pub(super) fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
