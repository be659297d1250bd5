//! `ovr init`

use super::output;
use crate::agents::moved_project::{self, Recognise};
use crate::config::Folders;
use crate::error::{Context, Result};
use crate::protocol;
use crate::store::{Store, VersionControl};
use crate::text;

/// Other commands follow a project that has moved too. A fault of the store is theirs to report.
pub fn follow_move(store: &Store) {
    if let Ok(Some(said)) = moved_project::follow(store, std::path::Path::new("."), Recognise::ByFolder) {
        output::note(&said);
    }
}

pub fn run(folders: &Folders) -> Result<()> {
    let store = Store::at(&folders.data);
    let folder = std::env::current_dir().context(|| "cannot find the working directory")?;
    moved_project::follow(&store, &folder, Recognise::ByCommits)?
        .iter()
        .try_for_each(|said| output::print(&text::safe_lines(said)))?;
    let project = protocol::register(&store, &folder, VersionControl::Folder)?;
    let (name, root) = (text::safe(&project.name), text::safe(project.root.as_os_str().as_encoded_bytes()));
    output::print(&match project.version_control {
        VersionControl::Git => {
            format!("Registered {name}: the git repository at {root}, with all its worktrees.")
        }
        _ => format!(
            "Registered {name}: version control is on for {root}.\nCheckpoints go to ovr's data folder; nothing is written here."
        ),
    })?;
    store.read(|db| {
        for ticket in db.tickets()? {
            if ticket.project_id.as_ref() == Some(&project.id)
                && ticket.status.is_being_worked_on()
                && !db.has_checkpoints(&ticket.id)?
            {
                output::note(&format!(
                    "warning: {} is under way and has no baseline, so every file counts as its work. \
                     If its agent attaches again, its diff starts from there",
                    ticket.short_id
                ));
            }
        }
        Ok(())
    })
}
