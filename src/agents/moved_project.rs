//! Finds a project again after its folder was moved or renamed, with its tickets, its vault and its hooks.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::activation::Activation;
use crate::error::Result;
use crate::git::{Vault, Worktree, find_git_dir, oid};
use crate::model::Program;
use crate::store::{Move, Project, Store, VersionControl, folder_id};

#[derive(Clone, Copy, PartialEq)]
pub enum Recognise {
    /// It is the very same folder. Until one is found this runs no git, so every command can ask.
    ByFolder,
    /// Or it has a commit that the project's checkpoints name, as after a move to another disk. So has a clone,
    /// and the original may only be unmounted, so the user must ask for this.
    ByCommits,
}

/// Follows each project that has moved to around `folder`, and says so.
pub fn follow(store: &Store, folder: &Path, how: Recognise) -> Result<Option<String>> {
    let (true, Ok(folder)) = (store.file().exists(), folder.canonicalize()) else { return Ok(None) };
    let mut said = Vec::new();
    for project in store.read(|db| db.projects())?.into_iter().filter(is_gone) {
        let Some((identity, root)) = new_place(store, &project, &folder, how)? else { continue };
        let joined = match store.read(|db| db.project_by_identity(&identity))? {
            Some(_) => ", together with those that were made there since",
            None => "",
        };
        let (from, to) = (project.root.display(), root.display());
        said.push(format!("The project at {from} has moved to {to}. Its tickets are kept{joined}."));
        // The store comes last, so that the next command finishes a move that was interrupted.
        Vault::follow(&project.identity, &identity, store.folder())?;
        for &program in Program::ALL {
            let mut activation = Activation::load(store.folder(), program)?;
            if activation.move_project(&project.identity, &identity) {
                activation.save(store.folder(), program)?;
            }
        }
        store.write(|db| db.move_project(&Move { project, identity, root }))?;
    }
    Ok((!said.is_empty()).then(|| said.join("\n")))
}

/// A link that was left in its place does not count.
fn is_gone(project: &Project) -> bool {
    match project.identity.canonicalize() {
        Ok(real) => real != project.identity,
        Err(error) => error.kind() == ErrorKind::NotFound,
    }
}

/// The project's identity and root, if `folder` lies in it.
fn new_place(
    store: &Store,
    project: &Project,
    folder: &Path,
    how: Recognise,
) -> Result<Option<(PathBuf, PathBuf)>> {
    let is_it = |folder: &&Path| project.folder_id.is_some() && folder_id(folder) == project.folder_id;
    if project.version_control != VersionControl::Git {
        return Ok(folder.ancestors().find(is_it).map(|root| (root.to_owned(), root.to_owned())));
    }
    // A linked worktree's git directory lies within the common one.
    let is_same_folder = find_git_dir(folder).is_some_and(|found| found.ancestors().any(|each| is_it(&each)));
    if !is_same_folder && how == Recognise::ByFolder {
        return Ok(None);
    }
    let Some(here) = Worktree::look_at(folder)?.usable() else { return Ok(None) };
    if !is_it(&here.identity.as_path())
        && (how == Recognise::ByFolder || !has_its_commits(store, project, &here)?)
    {
        return Ok(None);
    }
    let was_main_worktree = project.identity == project.root.join(".git");
    let root = match here.identity.parent() {
        Some(main) if was_main_worktree && here.identity.ends_with(".git") => main.to_owned(),
        // It was first seen in a linked worktree, which has stayed where it was.
        _ if project.root.is_dir() && !project.root.is_symlink() => project.root.clone(),
        _ => here.root.clone(),
    };
    Ok(Some((here.identity, root)))
}

fn has_its_commits(store: &Store, project: &Project, here: &Worktree) -> Result<bool> {
    let heads = store.read(|db| db.heads_of(project))?;
    let heads = heads.iter().map(|id| oid(id)).collect::<Result<Vec<_>>>()?;
    Ok(!heads.is_empty() && !here.known_commits(&["--max-count=1"], &heads, &[])?.is_empty())
}
