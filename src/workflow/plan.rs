//! A workflow file: its steps, what each makes, and who takes over when one fails.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::files::{self, ARTIFACTS, Fault, items, scalar};
use super::yaml;

#[derive(Debug)]
pub struct Plan {
    pub path: PathBuf,
    pub name: String,
    pub steps: Vec<Step>,
}

/// Paths count from the project's root, and may hold `{{placeholders}}`.
#[derive(Clone, Debug, Default)]
pub struct Step {
    pub id: String,
    pub name: String,
    pub agent: String,
    pub position: Option<(usize, usize)>,
    /// Its first JSON output, which is the one that is gated.
    pub artifact: Option<String>,
    pub schema: Option<String>,
    pub gate: Option<String>,
    pub renderer: Option<String>,
    pub markdown: Option<String>,
    pub depends_on: Vec<String>,
    /// It is optional, or runs on a condition.
    pub may_be_skipped: bool,
    pub escalate_to: Option<String>,
}

impl Plan {
    pub fn parse(path: &Path, text: &str) -> Result<Self, Fault> {
        let document = yaml::parse(text)?;
        let mut steps = Vec::new();
        collect_steps(&document, "", false, &mut steps);
        if steps.is_empty() {
            let message =
                "not a workflow: it has no steps under `sequence`, `steps` or `parallel_groups`".into();
            return Err(Fault { message, position: yaml::position(&document).or(Some((1, 1))) });
        }
        let name = scalar(&document["workflow"]["name"]).or(scalar(&document["name"]));
        Ok(Self { path: path.to_owned(), name: name.unwrap_or_else(|| files::stem(path)), steps })
    }

    pub fn is_called(&self, name: &str) -> bool {
        self.name == name || files::stem(&self.path) == name
    }

    pub fn step(&self, id: &str) -> Option<&Step> {
        self.steps.iter().find(|step| step.id == id)
    }

    pub fn step_producing(&self, artifact: &str) -> Option<&Step> {
        self.steps.iter().find(|step| step.makes(artifact))
    }

    /// Steps that repeat an id, or depend on one that does not exist or that waits for them.
    pub fn faults(&self) -> Vec<Fault> {
        let mut by_id = HashMap::new();
        let mut faults = Vec::new();
        let mut report = |step: &Step, what: String| {
            faults.push(Fault { message: format!("step {} {what}", step.id), position: step.position });
        };
        for step in &self.steps {
            if by_id.insert(step.id.as_str(), step).is_some() && !step.may_be_skipped {
                report(step, "is defined twice".into());
            }
        }
        for step in &self.steps {
            for id in step.depends_on.iter().filter(|id| !by_id.contains_key(id.as_str())) {
                report(step, format!("has {id} in depends_on, and there is no such step"));
            }
            let (mut unseen, mut reached) = (by_id.clone(), Vec::from_iter(&step.depends_on));
            while let Some(id) = reached.pop() {
                reached.extend(unseen.remove(id.as_str()).iter().flat_map(|found| &found.depends_on));
            }
            if !unseen.contains_key(step.id.as_str()) {
                report(step, "waits for itself: its depends_on makes a cycle".into());
            }
        }
        faults
    }
}

/// Steps may be nested in phases, branches, loops and parallel groups.
fn collect_steps(value: &Value, list: &str, may_be_skipped: bool, steps: &mut Vec<Step>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| collect_steps(item, list, may_be_skipped, steps)),
        Value::Object(map) => {
            let may_be_skipped = may_be_skipped || value["optional"] == true || !value["condition"].is_null();
            let named = scalar(&value["id"]).filter(|_| matches!(list, "steps" | "sequence"));
            match scalar(&value["step"]).or(named) {
                Some(id) => steps.push(Step { may_be_skipped, ..Step::parse(id, value, steps) }),
                None => map.iter().for_each(|(key, inner)| {
                    collect_steps(inner, key, may_be_skipped || key.starts_with("if_"), steps);
                }),
            }
        }
        _ => {}
    }
}

impl Step {
    fn parse(id: String, step: &Value, earlier: &[Self]) -> Self {
        let texts = |key: &str| items(&step[key]).iter().filter_map(scalar);
        let in_project = |path: String| match path.trim_start_matches("./") {
            nested if nested.contains('/') => nested.to_owned(),
            name => format!("{ARTIFACTS}/{name}"),
        };
        let mut depends_on: Vec<String> = texts("depends_on").collect();
        // Some workflows say it in prose: `prd.json (from step 2.1)`.
        for input in texts("inputs").filter(|input| !input.contains("optional")) {
            let from = input.split("from step ").nth(1).and_then(|rest| rest.split([')', ',', ' ']).next());
            let known = from.filter(|id| earlier.iter().any(|step| step.id == *id)).map(String::from);
            depends_on.extend(known.filter(|from| *from != id && !depends_on.contains(from)));
        }
        let escalations = ["on_fail", "execution", "retry"].map(|key| &step[key]["escalate_to"]);
        let to_human = (step["retry"]["on_failure"] == "escalate_to_human").then(|| "human".to_owned());
        let mut validators = items(&step["validators"]).iter().chain([&step["validation"]]);
        Self {
            id,
            name: scalar(&step["name"]).or(scalar(&step["task"])).unwrap_or_default(),
            agent: scalar(&step["agent"]).unwrap_or_default(),
            position: yaml::position(step),
            artifact: texts("creates")
                .chain(texts("outputs"))
                .find(|path| path.ends_with(".json"))
                .map(in_project),
            schema: validators.find_map(|validator| scalar(&validator["schema"])),
            gate: scalar(&step["validation"]["gate"]),
            renderer: scalar(&step["render"]["renderer"]),
            markdown: scalar(&step["render"]["to"]).map(in_project),
            depends_on,
            may_be_skipped: false,
            escalate_to: escalations.into_iter().chain([&step["escalate_to"]]).find_map(scalar).or(to_human),
        }
    }

    pub fn makes(&self, artifact: &str) -> bool {
        self.artifact.as_ref().is_some_and(|pattern| fits(pattern, artifact))
    }

    /// Whether a record or log is this step's, by the number that starts a name such as `02-pm`.
    pub fn numbers(&self, stem: &str) -> bool {
        let number = stem.split('-').next().unwrap_or_default();
        !number.is_empty() && number.trim_start_matches('0') == self.id.trim_start_matches('0')
    }
}

/// Whether `path` is `pattern` with a part of a name in the place of each `{{placeholder}}`.
pub fn fits(pattern: &str, path: &str) -> bool {
    let mut pieces = pattern.split("{{");
    let Some(mut rest) = path.strip_prefix(pieces.next().unwrap_or_default()) else { return false };
    let mut pieces = pieces.map(|piece| piece.split_once("}}").map_or(piece, |(_, after)| after)).peekable();
    while let Some(piece) = pieces.next() {
        let found = if pieces.peek().is_some() { rest.split_once(piece) } else { rest.rsplit_once(piece) };
        match found {
            Some((filled, after)) if !filled.contains('/') => rest = after,
            _ => return false,
        }
    }
    rest.is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;

    const NESTED: &str = "\
# Café
name: Nested
phases:
  - steps:
      - { step: 1.1, agent: pm, outputs: [notes.md, 'plan-{{workflow_id}}.json', { reasoning: r.json }] }
  - optional: true
    loop:
      steps:
        - step: 1.10
          inputs: [plan.json (from step 1.1)]
          depends_on: [1.20]
          retry: { on_failure: escalate_to_human }
        - { id: ship, depends_on: ship }
";

    #[test]
    fn nested_steps_keep_their_ids_as_text() {
        let plan = Plan::parse("n.yaml".as_ref(), NESTED).unwrap();
        assert_eq!(plan.steps.iter().map(|step| &step.id).collect::<Vec<_>>(), ["1.1", "1.10", "ship"]);
        assert_eq!(plan.step_producing(".claude/context/artifacts/plan-7.json").unwrap().id, "1.1");
        let second = &plan.steps[1];
        assert_eq!(second.depends_on, ["1.20", "1.1"]);
        assert!(second.may_be_skipped && second.escalate_to.as_deref() == Some("human"));
        assert_eq!(
            plan.faults().iter().map(Fault::to_string).collect::<Vec<_>>(),
            [
                "step 1.10 has 1.20 in depends_on, and there is no such step at line 9 column 11",
                "step ship waits for itself: its depends_on makes a cycle at line 13 column 11"
            ]
        );
    }

    #[test]
    fn any_damage_gives_steps_or_a_fault_with_a_position() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..500 {
            let mut bytes = NESTED.as_bytes().to_vec();
            for _ in 0..random.usize(1..5) {
                let at = random.usize(..bytes.len());
                bytes[at] =
                    if random.bool() { random.u8(..) } else { b"{}[]:-&*!|'\"\n "[random.usize(..14)] };
            }
            let text = String::from_utf8_lossy(&bytes);
            match Plan::parse("n.yaml".as_ref(), &text) {
                Ok(plan) => assert!(plan.faults().iter().all(|fault| fault.position.is_some()), "{text}"),
                Err(fault) => assert!(fault.position.is_some(), "{fault} {text}"),
            }
        }
    }
}
