//! Where an objective runs, and who runs it.

use serde::{Deserialize, Serialize};

use super::wire;

/// Overlord's agent names for a person, and for an agent that attached without giving its name.
const NOT_PROGRAMS: [&str; 2] = ["manual", "unknown"];

/// These fields of an objective, as the server takes them. A new objective inherits none from earlier ones.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Assignment {
    /// `None` is the project's primary resource.
    pub resource_key: Option<String>,
    pub assigned_agent: Option<String>,
    pub model: Option<String>,
    pub reasoning_effort: Option<String>,
}

impl Assignment {
    pub fn of(objective: &wire::Objective) -> Self {
        let wire::Objective { resource_key, assigned_agent, model, reasoning_effort, .. } = objective.clone();
        Self { resource_key, assigned_agent, model, reasoning_effort }
    }

    /// That of the work which `delivery` reports.
    pub fn of_delivery(delivery: &wire::Delivery, objectives: &[wire::Objective]) -> Self {
        let objective = objectives.iter().find(|row| Some(&row.id) == delivery.objective_id.as_ref());
        let mut assignment = objective.map(Self::of).unwrap_or_default();
        assignment.assigned_agent = assignment.assigned_agent.or_else(|| delivery.agent_identifier.clone());
        assignment
    }

    /// Its agent, if a runner can start that one.
    pub fn launchable_agent(&self) -> Option<&str> {
        self.assigned_agent.as_deref().filter(|agent| !NOT_PROGRAMS.contains(agent))
    }
}
