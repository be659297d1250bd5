//! Which project a folder is, and in which worktree a ticket's checkpoints are taken.

use std::path::{Path, PathBuf};

use super::session::{Attached, Credentials};
use super::{Caller, Handler};
use crate::error::{Error, Result};
use crate::git::Worktree;
use crate::model::{ProjectId, TicketId, spelling};
use crate::store::{Project, Store, VersionControl};

/// Where one call does its git work.
#[derive(Default)]
pub struct Workspace {
    /// `None` without version control.
    pub worktree: Option<Worktree>,
    /// The caller's folder relative to the root, for the paths in its rationales.
    pub folder: String,
    /// The caller's folder, if it lies outside the worktree.
    pub outside: Option<String>,
    pub warnings: Vec<String>,
}

impl Workspace {
    /// The caller's folder in full.
    pub fn path(&self) -> Option<PathBuf> {
        self.worktree.as_ref().map(|worktree| worktree.root.join(&self.folder).components().collect())
    }
}

/// Registers the repository around `folder`, or else the plain folder, with version control as `plain` says.
pub fn register(store: &Store, folder: &Path, plain: VersionControl) -> Result<Project> {
    let folder = real_path(folder)?;
    if let Some(worktree) = Worktree::discover(&folder)? {
        return store
            .write(|db| db.register_project(&worktree.identity, &worktree.root, VersionControl::Git));
    }
    store.write(|db| match db.plain_project_around(&folder)? {
        Some(known) if plain == VersionControl::Off || known.version_control == plain => Ok(known),
        _ => db.register_project(&folder, &folder, plain),
    })
}

impl Handler {
    /// The project of a caller's folder. Over HTTP that is a registered one or none, and no git runs to find it.
    pub(super) fn project_of(&self, folder: &Path) -> Result<Option<Project>> {
        if self.caller == Caller::Direct {
            return register(&self.store, folder, VersionControl::Off).map(Some);
        }
        let Ok(folder) = real_path(folder) else { return Ok(None) };
        let projects = self.store.read(|db| db.projects())?.into_iter();
        let holding = projects.filter_map(|project| Some((root_around(&project, &folder)?, project)));
        let innermost = holding
            .max_by_key(|(root, project)| (project.version_control != VersionControl::Off, root.clone()));
        Ok(innermost.map(|(_, project)| project))
    }

    /// The ticket's id and the workspace, for a call by an attached agent.
    pub(super) fn workspace_of(&self, credentials: &Credentials) -> Result<(TicketId, Workspace)> {
        let Attached { ticket, session } = self.store.read(|db| credentials.check(db))?;
        let (project_id, called_in) = (ticket.project_id.as_ref(), credentials.folder.path());
        let workspace =
            self.workspace(&ticket.id, project_id, session.folder.as_deref(), called_in.as_deref())?;
        Ok((ticket.id, workspace))
    }

    /// A session stays in the worktree where it attached. Without one, the caller's worktree is used
    /// if it belongs to the ticket's project, else the one that the ticket was last seen in.
    pub(super) fn workspace(
        &self,
        ticket_id: &TicketId,
        project_id: Option<&ProjectId>,
        attached_in: Option<&Path>,
        called_in: Option<&Path>,
    ) -> Result<Workspace> {
        let (project, last_seen, began_without_git) = self.store.read(|db| {
            let project = project_id.map(|id| db.project(id)).transpose()?;
            Ok((project, db.ticket_folder(ticket_id)?, db.began_in_plain_folder(ticket_id)?))
        })?;
        let Some(mut project) = project.filter(|project| project.version_control != VersionControl::Off)
        else {
            return Ok(Workspace::default());
        };
        // Its checkpoints stay comparable if the folder becomes a repository during the work.
        if began_without_git {
            project.version_control = VersionControl::Folder;
        }
        let called_in = called_in.and_then(|folder| real_path(folder).ok());
        let candidates = [attached_in, called_in.as_deref(), last_seen.as_deref(), Some(&project.root)];
        // A session's worktree that has gone is an error: another one would show other work.
        let candidates = &candidates[..if attached_in.is_some() { 1 } else { candidates.len() }];
        let root = candidates.iter().flatten().find_map(|folder| root_around(&project, folder));
        let worktree =
            root.map(|root| self.open(&project, &root)).transpose()?.flatten().ok_or_else(|| {
                let missing = attached_in.unwrap_or(&project.root).display();
                Error::failed(format!("{missing} is no longer a folder of the project `{}`", project.name))
                    .hint("If the project has moved, run `ovr init` in its new folder. Else attach again from one of its worktrees.")
            })?;

        let within = |folder: &Path| {
            let root = root_around(&project, folder).filter(|root| *root == worktree.root)?;
            Some(folder.strip_prefix(root).ok()?.to_string_lossy().into_owned())
        };
        let folder = called_in.as_deref().or(attached_in).map(within);
        let outside = called_in.as_deref().filter(|_| folder == Some(None)).map(spelling::spelt);
        let warnings = Vec::from_iter((folder == Some(None)).then(|| {
            format!(
                "this call came from outside {}, where the ticket is reviewed. Changes elsewhere are not reviewed. To work in another worktree of that repository, attach there",
                worktree.root.display()
            )
        }));
        let folder = folder.flatten().unwrap_or_default();
        Ok(Workspace { worktree: Some(worktree), folder, outside, warnings })
    }

    fn open(&self, project: &Project, root: &Path) -> Result<Option<Worktree>> {
        match project.version_control {
            VersionControl::Off => Ok(None),
            VersionControl::Folder => Worktree::plain(root, self.store.folder()).map(Some),
            VersionControl::Git => Ok(Worktree::discover(root)?
                .filter(|found| found.identity == project.identity && found.root == root)),
        }
    }
}

/// The innermost of a project's worktrees that holds `folder`. The repository itself lists them,
/// so a folder cannot become one by pointing at it.
pub(super) fn root_around(project: &Project, folder: &Path) -> Option<PathBuf> {
    let mut roots = vec![project.root.clone()];
    if project.version_control == VersionControl::Git {
        if project.identity.ends_with(".git") {
            roots.extend(project.identity.parent().map(Path::to_owned));
        }
        for entry in std::fs::read_dir(project.identity.join("worktrees")).into_iter().flatten().flatten() {
            let link = std::fs::read_to_string(entry.path().join("gitdir")).ok();
            let link =
                link.and_then(|link| entry.path().join(link.trim_end_matches('\n')).canonicalize().ok());
            roots.extend(link.as_deref().and_then(Path::parent).map(Path::to_owned));
        }
    }
    roots.into_iter().filter(|root| folder.starts_with(root) && root.is_dir()).max()
}

pub(super) fn unregistered(folder: &Path) -> Error {
    Error::invalid(format!(
        "{} is not a registered project folder, so the server takes no checkpoints there",
        folder.display()
    ))
    .hint("Run `ovr init` in it on the server's machine, or name a project with --project-id.")
}

fn real_path(folder: &Path) -> Result<PathBuf> {
    folder.canonicalize().ok().filter(|folder| folder.is_dir()).ok_or_else(|| {
        Error::invalid(format!("the working directory {} is not a folder", folder.display()))
            .hint("Run the command in the project's folder.")
    })
}
