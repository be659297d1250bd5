//! JSON-first artifacts under `.claude/context`: their gates, renderings, session and reasoning logs.
//!
//! No stored verdict is trusted. Whatever is reported was validated when it was asked for.

mod autofix;
mod files;
mod gate;
mod kinds;
mod manifest;
mod plan;
mod project;
mod reasoning;
mod record;
mod render;
mod schema;
mod session;
mod session_update;
mod sweep;
mod watch;
mod yaml;

pub use files::base_name;
pub use gate::{Gate, gate};
pub use manifest::{parse_manifest, read_manifest};
pub use project::is_used_in;
pub use reasoning::Log;
pub use render::{Render, render};
pub use session_update::{SessionUpdate, update_session};
pub use sweep::{
    Artifact, Finding, GateState, Report, Severity, StepReport, gate_warnings, sweep, sweep_and_fix,
};
pub use watch::watch;
