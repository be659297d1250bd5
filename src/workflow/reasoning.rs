//! Reasoning logs: what an agent assumed, weighed, decided and left open at one step.

use serde::Serialize;
use serde_json::Value;

use super::files::{Fault, items, scalar};

/// Each list, and how many items it may have.
const LISTS: [(&str, usize); 4] =
    [("assumptions", 5), ("decision_criteria", 7), ("tradeoffs", 3), ("open_questions", 5)];
const DECISION: &str = "final_decision";
const DECISION_WORDS: usize = 120;

/// The keys of a second log format, which lists its decisions and has no limits.
const LISTED_DECISIONS: [&str; 4] = ["agent", "step", "timestamp", "decisions"];

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Log {
    pub path: String,
    pub open_questions: Vec<String>,
    /// Where it breaks the protocol.
    #[serde(skip)]
    pub faults: Vec<String>,
    /// All but its open questions.
    #[serde(skip)]
    pub markdown: String,
}

impl Log {
    /// Its workflow's folder and its own name, as `bakery/02-pm`.
    pub fn name(&self) -> &str {
        let name = self.path.trim_start_matches(super::files::REASONING);
        name.trim_start_matches('/').trim_end_matches(".json")
    }

    pub(super) fn parse(path: String, mut log: Value) -> Result<Self, Fault> {
        let faults = faults(&log);
        let fields = log.as_object_mut().ok_or_else(|| Fault::new("a reasoning log must be an object"))?;
        let questions = fields.shift_remove("open_questions");
        let as_text =
            |item: &Value| scalar(item).or(scalar(&item["question"])).unwrap_or_else(|| item.to_string());
        let open_questions = items(&questions.unwrap_or_default()).iter().map(as_text).collect();
        Ok(Self { path, open_questions, faults, markdown: super::render::sections(&log) })
    }
}

fn faults(log: &Value) -> Vec<String> {
    let missing = |key: &str| log[key].is_null().then(|| format!("{key} is missing"));
    if log.get("decisions").is_some() && log.get(DECISION).is_none() {
        return LISTED_DECISIONS.into_iter().filter_map(missing).collect();
    }
    let lists = LISTS.into_iter().filter_map(|(key, limit)| match &log[key] {
        Value::Array(list) => {
            (list.len() > limit).then(|| format!("{key} has {} items; the limit is {limit}", list.len()))
        }
        _ => missing(key).or(Some(format!("{key} is not a list"))),
    });
    let decision = match log[DECISION].as_str().map(|text| text.split_whitespace().count()) {
        Some(0) => Some(format!("{DECISION} is empty")),
        Some(words) => (words > DECISION_WORDS)
            .then(|| format!("{DECISION} has {words} words; the limit is {DECISION_WORDS}")),
        None => missing(DECISION).or(Some(format!("{DECISION} is not text"))),
    };
    let is_known = |key: &str| {
        key == DECISION || LISTS.iter().any(|(known, _)| *known == key) || LISTED_DECISIONS.contains(&key)
    };
    let keys = log.as_object().into_iter().flat_map(|log| log.keys());
    let unknown = keys.filter(|key| !is_known(key) && *key != "workflow");
    lists.chain(decision).chain(unknown.map(|key| format!("{key} is not a key of a reasoning log"))).collect()
}
