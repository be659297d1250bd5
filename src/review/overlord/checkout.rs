//! Finds a mission's repository on this machine. The server's paths may be another machine's.

use std::path::{Path, PathBuf};

use super::Overlord;
use super::revisions::Revisions;
use super::snapshot::Snapshot;
use crate::assess::NoDiff;
use crate::error::{Context, Error, Result};
use crate::git::{Found, Worktree};
use crate::overlord::{Baseline, ProjectLink, wire};
use crate::review::memo;

/// The memo for a checkout that the user named. It is also the last resort for the project's other tickets.
const NAMED: &str = "overlord-folder";

impl Snapshot {
    /// The branch that the work is on. A `pending` branch does not exist yet, so it does not count.
    pub fn branch(&self) -> Option<&str> {
        let prepared = self.mission.branch.as_ref().filter(|branch| branch.status != "pending");
        let launched_on = self.worked_on().and_then(|objective| objective.branch.as_deref());
        launched_on.or(prepared.map(|branch| &*branch.name)).filter(|name| !name.is_empty())
    }

    fn base_branch(&self) -> Option<&str> {
        let named = self.mission.branch.as_ref().and_then(|branch| branch.base_branch.as_deref());
        named.or(self.project.default_branch.as_deref())
    }

    pub fn resource(&self) -> Option<&wire::Resource> {
        match self.worked_on().and_then(|objective| objective.resource_key.as_ref()) {
            Some(key) => self.resources.iter().find(|resource| &resource.resource_key == key),
            None => self.resources.iter().find(|resource| resource.is_primary).or(self.resources.first()),
        }
    }

    /// The memo's name includes the resource, since a project can have several repositories.
    fn folder_memo(&self) -> String {
        format!("{NAMED}:{}", self.resource().map_or("", |resource| &resource.resource_key))
    }

    /// Whether `.overlord/project.json` names this work's project and resource; `None` without one.
    fn is_linked(&self, folder: &Path, worktree: &Worktree) -> Option<bool> {
        let links = ProjectLink::all(folder, &worktree.root);
        let names_this_work = |link: &ProjectLink| {
            let keys = link.resource_key.as_ref().zip(self.resource());
            let same_resource = keys.is_none_or(|(key, resource)| key == &resource.resource_key);
            link.project_id == self.mission.project_id && same_resource
        };
        (!links.is_empty()).then(|| links.iter().any(names_this_work))
    }
}

impl Overlord {
    pub(super) fn find_work(&self, snapshot: &Snapshot) -> Result<Result<Revisions, NoDiff>> {
        let named = self.store.read(|db| memo::read::<PathBuf>(db, &snapshot.mission.id, NAMED))?;
        let named = usable(named.as_deref())?;
        let (checkouts, refusal) = self.checkouts(snapshot)?;
        let Some(branch) = snapshot.branch() else {
            let checkout = named.or_else(|| checkouts.into_iter().next());
            return Ok(checkout
                .map(Revisions::uncommitted)
                .transpose()?
                .ok_or_else(|| no_checkout(snapshot, refusal)));
        };
        // A repository that has this branch is accepted even if it is not linked to the project.
        let hinted = snapshot.mission.branch.as_ref().and_then(|branch| branch.worktree_path.as_deref());
        let unlinked = hinted.map(Path::new).into_iter().chain([&*self.folder]).map(|folder| {
            Ok(usable(Some(folder))?.filter(|worktree| snapshot.is_linked(folder, worktree) != Some(false)))
        });
        let base = snapshot.base_branch();
        let linked = named.iter().chain(&checkouts).cloned().map(Ok::<_, Error>);
        for repository in linked.chain(unlinked.filter_map(Result::transpose)) {
            if let Some(found) = Revisions::of_branch(&repository?, branch, base)? {
                return Ok(Ok(found));
            }
        }
        Ok(named.map(|named| Revisions::of_head(named, base)).transpose()?.ok_or_else(|| {
            let Some(checkout) = checkouts.first() else { return no_checkout(snapshot, refusal) };
            let root = checkout.root.display();
            let reason =
                format!("The branch {branch} is not in {root}. Fetch it, or name the folder that has it in the review.");
            NoDiff { reason, wants_folder: true }
        }))
    }

    /// The project's checkouts, likeliest first, and the error of the first one that git refused.
    fn checkouts(&self, snapshot: &Snapshot) -> Result<(Vec<Worktree>, Option<Error>)> {
        let (project_id, name) = (&snapshot.mission.project_id, snapshot.folder_memo());
        let remembered = self.store.read(|db| memo::read::<PathBuf>(db, project_id, &name))?;
        let paths = resource_paths(snapshot).map(|folder| (folder, true));
        let (mut found, mut refusal) = (Vec::new(), None);
        for (folder, from_server) in
            paths.chain([(&*self.folder, false)]).filter(|(folder, _)| folder.is_dir())
        {
            match Worktree::look_at(folder)? {
                Found::Worktree(worktree) => {
                    let is_here = self.client.login().is_local() || self.folder.starts_with(&worktree.root);
                    let attached = self.baseline(snapshot, &worktree).is_some();
                    if snapshot.is_linked(folder, &worktree).unwrap_or(attached || from_server && is_here) {
                        found.push((!attached, worktree));
                    }
                }
                Found::OutsideGit => {}
                Found::Refused(error) => refusal = refusal.or(Some(error)),
            }
        }
        // Checkouts with an `ovld` baseline for this mission come first: the agent worked in them.
        found.sort_by_key(|(unvisited, _)| *unvisited);
        let remembered = usable(remembered.as_deref())?;
        Ok((found.into_iter().map(|(_, worktree)| worktree).chain(remembered).collect(), refusal))
    }

    /// What `ovld` found dirty in `worktree` when the agent last attached.
    pub(super) fn baseline(&self, snapshot: &Snapshot, worktree: &Worktree) -> Option<Baseline> {
        let inside = resource_paths(snapshot)
            .chain([&*self.folder])
            .filter(|folder| folder.canonicalize().is_ok_and(|folder| folder.starts_with(&worktree.root)));
        let names = [&*snapshot.mission.id, &snapshot.mission.display_id];
        Baseline::find(self.ovld_home.as_ref()?, inside.chain([&*worktree.root]), &names)
    }

    pub(super) fn name_folder(&self, snapshot: &Snapshot, folder: &Path) -> Result<()> {
        let folder = folder.canonicalize().context(|| format!("cannot use {}", folder.display()))?;
        let worktree = Worktree::discover(&folder)?.ok_or_else(|| {
            Error::invalid(format!("{} is not in a git repository", folder.display()))
                .hint("Name the checkout in which the agent worked.")
        })?;
        self.store.write(|db| {
            memo::write(db, &snapshot.mission.id, NAMED, &worktree.root)?;
            memo::write(db, &snapshot.mission.project_id, &snapshot.folder_memo(), &worktree.root)
        })
    }
}

/// The working tree around `folder`, unless there is none or git refuses it.
fn usable(folder: Option<&Path>) -> Result<Option<Worktree>> {
    Ok(folder.filter(|folder| folder.is_dir()).map(Worktree::look_at).transpose()?.and_then(Found::usable))
}

fn resource_paths(snapshot: &Snapshot) -> impl Iterator<Item = &Path> {
    let paths = snapshot.resource().into_iter().flat_map(|resource| {
        resource.path.iter().chain(resource.sources.iter().flat_map(|source| &source.descriptor.path))
    });
    let mut paths: Vec<_> = paths.map(Path::new).filter(|path| path.is_absolute()).collect();
    paths.dedup();
    paths.into_iter()
}

fn no_checkout(snapshot: &Snapshot, refusal: Option<Error>) -> NoDiff {
    let known =
        resource_paths(snapshot).next().map(|path| format!(" (Overlord has it at {})", path.display()));
    let reason = format!(
        "No checkout of {} was found on this machine{}. Name its folder in the review, or run `ovld add-cwd` there.{}",
        snapshot.project.name,
        known.unwrap_or_default(),
        refusal.map_or_else(String::new, |error| format!(" Also: {error}")),
    );
    NoDiff { reason, wants_folder: true }
}
