//! Rationales that say the same, as one reason.

use foldhash::{HashMap, HashMapExt};

use super::RecordedRationale;

/// For each rationale, the index of the first one with the same words. That index stands for their reason.
pub fn reasons_of(rationales: &[RecordedRationale]) -> Vec<usize> {
    let mut firsts = HashMap::with_capacity(rationales.len());
    let each = rationales.iter().enumerate();
    each.map(|(index, recorded)| *firsts.entry(recorded.rationale.same_words()).or_insert(index)).collect()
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
