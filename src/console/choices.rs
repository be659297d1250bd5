//! The choices that come with a question.

use ratatui::text::Line;

use super::theme::Theme;
use super::widgets::wrap;
use crate::model::Choices;

pub fn lines(choices: &Choices, width: usize, theme: &Theme) -> Vec<Line<'static>> {
    choices.lines().iter().flat_map(|line| wrap::labelled("  ".into(), line, theme.text, width)).collect()
}

/// Says which choice the `typed` text stands for, or else how to answer.
pub fn advice(choices: &Choices, typed: &str, width: usize, theme: &Theme) -> Vec<Line<'static>> {
    match choices.pick(typed) {
        Ok(Some(index)) => wrap::text(&format!("Your choice: {}", choices.labels[index]), theme.dim, width),
        Err(_) if !typed.trim().is_empty() => wrap::text(choices.how_to_answer(), theme.warning, width),
        _ => wrap::text(choices.how_to_answer(), theme.dim, width),
    }
}
