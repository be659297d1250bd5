//! The answers that an agent offers with its question.

use serde::Serialize;

use crate::error::{Error, Result};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Choices {
    pub labels: Vec<String>,
    /// Any other text is an answer too.
    pub allows_free_text: bool,
}

impl Choices {
    /// The index of the choice that `answer` names, or `None` for free text.
    /// A label wins over a number, since labels may themselves be numbers.
    pub fn pick(&self, answer: &str) -> Result<Option<usize>> {
        let (answer, count) = (answer.trim(), self.labels.len());
        let labelled =
            self.labels.iter().position(|label| label.trim().to_lowercase() == answer.to_lowercase());
        match labelled.or_else(|| (0..count).find(|index| (index + 1).to_string() == answer)) {
            None if !self.allows_free_text => {
                Err(Error::invalid("this question takes only one of its choices")
                    .hint(format!("Type its label, or its number from 1 to {count}.")))
            }
            picked => Ok(picked),
        }
    }

    /// A line for each choice. One gets no number if that number is another's label.
    pub fn lines(&self) -> Vec<String> {
        let line = |(index, label): (usize, &String)| match self.pick(&(index + 1).to_string()) {
            Ok(Some(picked)) if picked == index => format!("{}. {label}", index + 1),
            _ => format!("-  {label}"),
        };
        self.labels.iter().enumerate().map(line).collect()
    }

    pub fn how_to_answer(&self) -> &'static str {
        match self.allows_free_text {
            true => "Type a choice's number or label, or your own answer.",
            false => "Type a choice's number or label. Other text is not allowed.",
        }
    }
}
