//! Words without their case, spacing and punctuation.

use super::Rationale;

/// Equal for texts that differ only in case, spacing or punctuation.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SameWords(String);

impl SameWords {
    pub fn of(text: &str) -> Self {
        Self(letters(text))
    }

    /// Its letters and digits, in lower case.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Rationale {
    /// Its label, summary, why and impact.
    pub fn texts(&self) -> [&str; 4] {
        [&self.label, &self.summary, &self.why, &self.impact]
    }

    /// Equal for two rationales that say the same, wherever they point.
    pub fn same_words(&self) -> SameWords {
        SameWords::of(&self.texts().concat())
    }
}

fn letters(text: &str) -> String {
    let mut letters = String::with_capacity(text.len());
    for c in text.chars().filter(|c| c.is_alphanumeric()) {
        if c.is_ascii() { letters.push(c.to_ascii_lowercase()) } else { letters.extend(c.to_lowercase()) }
    }
    letters
}

/// A text that can be asked whether it names something.
pub struct Wording {
    letters: String,
    /// Where words start and end in `letters`, in order. `isAdmin` is two words.
    bounds: Vec<usize>,
}

impl Wording {
    pub fn of(rationale: &Rationale) -> Self {
        Self::new(&rationale.texts().join(" "))
    }

    pub fn new(text: &str) -> Self {
        let (mut letters, mut bounds, mut last) = (String::new(), Vec::new(), ' ');
        for c in text.chars() {
            // Scripts without case, such as Chinese, may put no space around a name.
            let is_caseless = |c: char| c.is_alphabetic() && !c.is_lowercase() && !c.is_uppercase();
            let is_hump = c.is_uppercase() && !last.is_uppercase();
            if !last.is_alphanumeric() || is_hump || is_caseless(c) || is_caseless(last) {
                bounds.push(letters.len());
            }
            letters.extend(c.to_lowercase().filter(|_| c.is_alphanumeric()));
            last = c;
        }
        bounds.push(letters.len());
        Self { letters, bounds }
    }

    /// Whether some whole words in a row spell `name`, or its plural: "left pad" names `left-pad`.
    pub fn names(&self, name: &str) -> bool {
        let SameWords(name) = SameWords::of(name);
        let is_bound = |at: usize| self.bounds.binary_search(&at).is_ok();
        let ends_word = |at: usize| is_bound(at) || self.letters[at..].starts_with('s') && is_bound(at + 1);
        !name.is_empty()
            && self
                .bounds
                .iter()
                .any(|&at| self.letters[at..].starts_with(&name) && ends_word(at + name.len()))
    }
}
