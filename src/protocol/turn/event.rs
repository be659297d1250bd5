//! What an agent's hook reports, and what it is told.

use std::path::PathBuf;

use crate::model::Program;

/// How a refusal starts. By this a hook knows it, when the agent hands it back as a prompt.
pub(super) const REFUSAL_START: &str = "[ovr] Not delivered yet";

pub struct HookEvent {
    pub program: Program,
    pub conversation_id: String,
    pub folder: PathBuf,
    pub model: Option<String>,
    pub kind: HookKind,
}

pub enum HookKind {
    Prompt {
        text: String,
        /// What a person typed. `None` for a prompt that the agent's program made.
        typed: Option<String>,
        /// The ticket that the agent was started for.
        ticket: Option<String>,
        /// The short id of the Overlord mission that the agent was started for.
        mission: Option<String>,
    },
    /// An edit tool or a shell command has run.
    Tool {
        edited: Vec<PathBuf>,
    },
    Stop {
        last_message: Option<String>,
    },
    /// The agent's program exits.
    End {
        last_message: Option<String>,
    },
}

#[derive(Debug, Default)]
pub struct Reply {
    /// For the model.
    pub context: Option<String>,
    /// Why the model must go on.
    pub refusal: Option<String>,
    /// For the person.
    pub notice: Option<String>,
}
