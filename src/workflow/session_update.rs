//! `ovr workflow session`: changes `session.json` under a lock.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::files::{self, CONTEXT, SESSION};
use super::project::Project;
use super::schema::SchemaId;
use super::session::Session;
use crate::error::{Context, Error, Result};

#[derive(Debug, Default)]
pub struct SessionUpdate {
    pub workflow: Option<String>,
    pub step: Option<String>,
    /// A route decision to embed.
    pub route: Option<PathBuf>,
    pub artifacts: Vec<String>,
    pub schemas: Vec<String>,
}

pub fn update_session(folder: &Path, update: &SessionUpdate) -> Result<()> {
    let project = Project::around(folder, folder);
    let route = update.route.as_ref().map(|path| read_route(&project, folder, path)).transpose()?;
    let (context, path) = (project.root.join(CONTEXT), project.root.join(SESSION));
    // The file itself is replaced, so its folder holds the lock, which ends with the process.
    let _lock = fs::create_dir_all(&context)
        .and_then(|()| fs::File::open(&context))
        .and_then(|folder| folder.lock().map(|()| folder))
        .context(|| format!("cannot lock {}", context.display()))?;
    let found = Session::read(&path).map_err(|fault| {
        fault.in_file(SESSION.as_ref()).hint("It was left as it is. Mend it, or move it away.")
    })?;
    let mut session = found.unwrap_or_else(Session::fresh);
    if let Some(workflow) = update.workflow.as_deref() {
        session.0["project"]["workflow"] = workflow.into();
        session.0["current_context"]["active_workflow"] = workflow.into();
    }
    if let Some(step) = update.step.as_deref() {
        // Stored as a number only if that keeps its spelling: 1.10 would come back as 1.1.
        let is_number = step.parse::<f64>().is_ok_and(|number| number.to_string() == step);
        let step = step.parse().ok().filter(|_| is_number).map_or_else(|| step.into(), Value::Number);
        session.0["current_context"]["current_step"] = step.clone();
        session.0["workflow_progress"]["current_step"] = step;
    }
    if let Some(route) = route {
        session.0["route_decision"] = route;
    }
    update.artifacts.iter().for_each(|name| session.append("generated", name));
    update.schemas.iter().for_each(|name| session.append("schemas_used", name));
    session.0["last_updated"] = files::now().into();
    files::write(&path, &files::json_text(&session.0)?)
}

fn read_route(project: &Project, folder: &Path, path: &Path) -> Result<Value> {
    let route = files::read_json(&folder.join(path)).map_err(|fault| fault.in_file(path))?;
    let mut errors = Vec::from_iter((!route.is_object()).then(|| "$: is not an object".to_owned()));
    let schema = project.schema_file("route_decision");
    if schema.exists() {
        let compiled = project.schemas.get(&SchemaId::File(schema.clone()));
        errors = compiled.map_err(|fault| fault.in_file(&schema))?.check(&route);
    }
    if errors.is_empty() {
        return Ok(route);
    }
    let cause = format!("{} is not a valid route decision:\n  {}", path.display(), errors.join("\n  "));
    Err(Error::refused(cause).hint("The session was left as it is."))
}
