//! A sweep that gates again with autofix, and renders again.

use std::path::Path;

use super::report::{Artifact, GateState, Report};
use super::{Sweep, project_of};
use crate::error::Result;
use crate::workflow::files::{self, ARTIFACTS, CONTEXT, GATES};
use crate::workflow::gate::{Gate, gate_in};
use crate::workflow::project::Project;

/// Returns what is still wrong afterwards.
pub fn sweep_and_fix(folder: &Path) -> Result<Report> {
    let project = project_of(folder)?;
    let root = &project.root;
    let mut written = Vec::new();
    let is_current = |artifact: &&Artifact| {
        let record = project.newest_record(&root.join(&artifact.path));
        artifact.gate == GateState::Pass && record.is_some_and(|record| record.input_hash.is_some())
    };
    for artifact in Sweep::run(&project).artifacts.iter().filter(|artifact| !is_current(artifact)) {
        let Some(schema) = &artifact.schema else { continue };
        let name = artifact.path.strip_prefix(ARTIFACTS).unwrap_or(artifact.name()).trim_start_matches('/');
        let record = artifact.record.clone().unwrap_or_else(|| format!("{GATES}/ci/{name}.gate.json"));
        if !may_write(root, &root.join(&record)) {
            continue;
        }
        let autofix = may_write(root, &root.join(&artifact.path));
        let request = Gate {
            folder: root,
            schema: schema.as_ref(),
            input: artifact.path.as_ref(),
            record: record.as_ref(),
            autofix,
        };
        if gate_in(&project, &request)?.passed() && artifact.gate == GateState::Fail {
            written.push(artifact.path.clone());
        }
        written.push(record);
    }
    for artifact in Sweep::run(&Project::at(root)).artifacts {
        let Some(markdown) = &artifact.markdown else { continue };
        for file in
            artifact.to_render.iter().filter(|file| files::has_extension(file, "md") && may_write(root, file))
        {
            files::write(file, markdown)?;
            written.push(project.show(file));
        }
    }
    Ok(Report { written, ..Sweep::run(&Project::at(root)) })
}

/// Agents write the records and workflows, so no path in them, and no link, may take a fix outside the context folder.
fn may_write(root: &Path, path: &Path) -> bool {
    let path = files::join(root, path);
    let real = path.ancestors().find_map(|existing| existing.canonicalize().ok());
    real.zip(root.canonicalize().ok()).is_some_and(|(real, root)| real.starts_with(root.join(CONTEXT)))
}
