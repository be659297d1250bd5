//! Finds a place's repository on this machine. The server's paths may be another machine's.

use std::path::{Path, PathBuf};

use super::Overlord;
use super::places::Place;
use super::revisions::Revisions;
use super::snapshot::Snapshot;
use crate::assess::NoDiff;
use crate::error::{Context, Error, Result};
use crate::git::{Found, Worktree};
use crate::model::RepoPath;
use crate::overlord::{Baseline, ProjectLink};
use crate::review::memo;

/// The memo for a checkout that the user named. It is also the last resort for the project's other tickets.
const NAMED: &str = "overlord-folder";

#[derive(Clone)]
struct Checkout {
    worktree: Worktree,
    /// The resource's folder in it.
    folder: RepoPath,
}

impl Checkout {
    /// The resource is where the server says, if that is in `worktree`. Otherwise it is the nearest folder from
    /// `start` up that is linked to a project, or is named as on the server.
    fn new(place: &Place, start: &Path, worktree: Worktree) -> Self {
        let root = &worktree.root;
        let is_namesake =
            |folder: &Path| place.server_paths().any(|path| path.file_name() == folder.file_name());
        let is_resource = |folder: &&Path| {
            !ProjectLink::in_folder(folder).is_empty() || is_namesake(folder) && !is_namesake(root)
        };
        let start = start.canonicalize().unwrap_or_default();
        let nearest = start.ancestors().take_while(|folder| folder.starts_with(root)).find(is_resource);
        let stated = place.server_paths().filter_map(|path| path.canonicalize().ok());
        let mut folders = stated.chain(nearest.map(Path::to_owned));
        let folder = folders.find_map(|folder| Some(folder.strip_prefix(root).ok()?.into()));
        Self { folder: folder.unwrap_or_default(), worktree }
    }

    /// `None` if `folder` is in no working tree, or git refuses it.
    fn around(place: &Place, folder: Option<&Path>) -> Result<Option<Self>> {
        let Some(folder) = folder.filter(|folder| folder.is_dir()) else { return Ok(None) };
        Ok(Worktree::look_at(folder)?.usable().map(|worktree| Self::new(place, folder, worktree)))
    }

    fn uncommitted(self) -> Result<Revisions> {
        Revisions::uncommitted(self.worktree, self.folder)
    }
}

impl Place {
    /// The memo's name includes the resource, since a project can have several repositories.
    fn project_memo(&self) -> String {
        format!("{NAMED}:{}", self.resource.as_ref().map_or("", |resource| &resource.resource_key))
    }

    /// Whether `.overlord/project.json` names this project and resource; `None` if it does not tell.
    fn is_linked(&self, snapshot: &Snapshot, folder: &Path, worktree: &Worktree) -> Option<bool> {
        let links = ProjectLink::all(folder, &worktree.root);
        let names_it = |link: &ProjectLink| match link.resource_key.as_ref().zip(self.resource.as_ref()) {
            _ if link.project_id != snapshot.mission.project_id => Some(false),
            Some((key, resource)) => Some(*key == resource.resource_key),
            None => (!self.is_among_resources).then_some(true),
        };
        let answers = Vec::from_iter(links.iter().map(names_it));
        let is_clear = !answers.is_empty() && !answers.contains(&None);
        if answers.contains(&Some(true)) { Some(true) } else { is_clear.then_some(false) }
    }
}

impl Overlord {
    pub(super) fn find_work(&self, snapshot: &Snapshot, place: &Place) -> Result<Result<Revisions, NoDiff>> {
        let mission = &snapshot.mission;
        let (named, remembered) = self.store.read(|db| {
            let named = memo::read::<PathBuf>(db, &mission.id, &place.memo_name(NAMED))?;
            Ok((named, memo::read::<PathBuf>(db, &mission.project_id, &place.project_memo())?))
        })?;
        // The first place's memo may have been written for whichever resource was then the newest.
        let is_doubtful = place.is_first && place.is_among_resources && remembered.is_none();
        let named = Checkout::around(place, named.as_deref().filter(|_| !is_doubtful))?;
        let (mut checkouts, refusal) = self.checkouts(snapshot, place)?;
        checkouts.extend(Checkout::around(place, remembered.as_deref())?);
        let Some(branch) = &place.id.branch else {
            let work =
                named.or_else(|| checkouts.into_iter().next()).map(Checkout::uncommitted).transpose()?;
            return Ok(work.ok_or_else(|| no_checkout(snapshot, place, refusal)));
        };
        // A repository that has this branch is accepted even if it is not linked to the project, unless it
        // might be another resource's.
        let hinted = mission.branch.as_ref().and_then(|branch| branch.worktree_path.as_deref());
        let guesses = hinted.map(Path::new).into_iter().chain([&*self.folder]);
        let unlinked = guesses.filter(|_| !place.is_among_resources).map(|folder| {
            let found = Checkout::around(place, Some(folder))?;
            Ok(found.filter(|found| place.is_linked(snapshot, folder, &found.worktree) != Some(false)))
        });
        let base = mission.branch.as_ref().and_then(|branch| branch.base_branch.as_deref());
        let base = base.or(snapshot.project.default_branch.as_deref());
        let linked = named.iter().chain(&checkouts).cloned().map(Ok::<_, Error>);
        for checkout in linked.chain(unlinked.filter_map(Result::transpose)) {
            if let Some(found) = Revisions::of_branch(&checkout?.worktree, branch, base)? {
                return Ok(Ok(found));
            }
        }
        if let Some(named) = named {
            return Revisions::of_head(named.worktree, base).map(Ok);
        }
        let Some(checkout) = checkouts.into_iter().next() else {
            return Ok(Err(no_checkout(snapshot, place, refusal)));
        };
        let missing = format!("The branch {branch} is not in {}.", checkout.worktree.root.display());
        if place.is_among_resources && !place.branch_is_certain {
            let words =
                format!("{missing} Its working tree is compared with HEAD, so committed work does not show.");
            return Ok(Ok(checkout.uncommitted()?.without_branch(words)));
        }
        let reason = format!("{missing} Fetch it, or name the folder that has it in the review.");
        Ok(Err(NoDiff { reason, wants_folder: true }))
    }

    /// The resource's checkouts, likeliest first, and the error of the first one that git refused.
    fn checkouts(&self, snapshot: &Snapshot, place: &Place) -> Result<(Vec<Checkout>, Option<Error>)> {
        let paths = place.server_paths().map(|folder| (folder, true));
        let (mut found, mut refusal) = (Vec::new(), None);
        for (folder, from_server) in
            paths.chain([(&*self.folder, false)]).filter(|(folder, _)| folder.is_dir())
        {
            match Worktree::look_at(folder)? {
                Found::Worktree(worktree) => {
                    let is_here = self.client.login().is_local() || self.folder.starts_with(&worktree.root);
                    // `ovld` does not note for which resource it attached.
                    let attached = (from_server || !place.is_among_resources)
                        && self.baseline(snapshot, place, &worktree).is_some();
                    if place
                        .is_linked(snapshot, folder, &worktree)
                        .unwrap_or(attached || from_server && is_here)
                    {
                        found.push((!attached, Checkout::new(place, folder, worktree)));
                    }
                }
                Found::OutsideGit => {}
                Found::Refused(error) => refusal = refusal.or(Some(error)),
            }
        }
        // Checkouts with an `ovld` baseline for this mission come first: the agent worked in them.
        found.sort_by_key(|(unvisited, _)| *unvisited);
        let hooked = if place.is_only() { self.hook_folder(snapshot)? } else { None };
        let hooked = Checkout::around(place, hooked.as_deref())?;
        Ok((hooked.into_iter().chain(found.into_iter().map(|(_, checkout)| checkout)).collect(), refusal))
    }

    /// What `ovld` found dirty in `worktree` when the agent last attached.
    pub(super) fn baseline(
        &self,
        snapshot: &Snapshot,
        place: &Place,
        worktree: &Worktree,
    ) -> Option<Baseline> {
        let inside = (place.server_paths().chain([&*self.folder]))
            .filter(|folder| folder.canonicalize().is_ok_and(|folder| folder.starts_with(&worktree.root)));
        let names = [&*snapshot.mission.id, &snapshot.mission.display_id];
        Baseline::find(self.ovld_home.as_ref()?, inside.chain([&*worktree.root]), &names)
    }

    pub(super) fn name_folder(&self, snapshot: &Snapshot, place: &Place, folder: &Path) -> Result<()> {
        let folder = folder.canonicalize().context(|| format!("cannot use {}", folder.display()))?;
        let worktree = Worktree::discover(&folder)?.ok_or_else(|| {
            Error::invalid(format!("{} is not in a git repository", folder.display()))
                .hint("Name the checkout in which the agent worked.")
        })?;
        let Checkout { worktree, folder } = Checkout::new(place, &folder, worktree);
        let folder = PathBuf::from_iter(worktree.root.iter().chain(folder.as_path()));
        self.store.write(|db| {
            memo::write(db, &snapshot.mission.id, &place.memo_name(NAMED), &folder)?;
            memo::write(db, &snapshot.mission.project_id, &place.project_memo(), &folder)
        })
    }
}

fn no_checkout(snapshot: &Snapshot, place: &Place, refusal: Option<Error>) -> NoDiff {
    let known = place.server_paths().next().map(|path| format!(" (Overlord has it at {})", path.display()));
    let reason = format!(
        "No checkout of {} was found on this machine{}. Name its folder in the review, or run `ovld add-cwd` there.{}",
        if place.is_among_resources { &place.id.resource } else { &snapshot.project.name },
        known.unwrap_or_default(),
        refusal.map_or_else(String::new, |error| format!(" Also: {error}")),
    );
    NoDiff { reason, wants_folder: true }
}
