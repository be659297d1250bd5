//! Rationales that say the same, as one reason.

use foldhash::{HashMap, HashMapExt};

use super::RecordedRationale;

/// For each rationale, the index of the first one with the same words. That index stands for their reason.
pub fn reasons_of(rationales: &[RecordedRationale]) -> Vec<usize> {
    // Most repeats are exact, and those are found without a copy of their words.
    let (mut by_text, mut by_words) = (HashMap::new(), HashMap::new());
    let mut reasons = Vec::new();
    for (index, RecordedRationale { rationale, .. }) in rationales.iter().enumerate() {
        let first = || *by_words.entry(rationale.same_words()).or_insert(index);
        reasons.push(*by_text.entry(rationale.texts()).or_insert_with(first));
    }
    reasons
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Rationale;

    #[test]
    fn case_spacing_and_punctuation_make_no_new_reason() {
        let said = |why: &str| RecordedRationale {
            rationale: Rationale { label: "Bump".into(), why: why.into(), ..Rationale::default() },
            ..RecordedRationale::default()
        };
        let all = ["For the release.", "For the demo.", "for the  release", "For the demo."].map(said);
        assert_eq!(reasons_of(&all), [0, 1, 0, 1]);
    }
}
