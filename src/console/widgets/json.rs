//! A JSON value, indented and coloured.

use ratatui::text::{Line, Span};
use serde_json::Value;

use super::wrap;
use crate::console::theme::Theme;

pub fn render(value: &Value, width: usize, theme: &Theme) -> Vec<Line<'static>> {
    let rows = |line: &str| {
        let text = line.trim_start();
        let indent = " ".repeat((line.len() - text.len()).min(width / 2));
        let rows = wrap::spans(&coloured(text, theme), width.saturating_sub(indent.len() + 2));
        wrap::hang(rows, &[indent.clone().into()], &[(indent + "  ").into()])
    };
    format!("{value:#}").lines().flat_map(rows).collect()
}

/// One line of indented JSON, which holds at most a key and a value.
fn coloured<'a>(line: &'a str, theme: &Theme) -> Vec<Span<'a>> {
    let mut values = serde_json::Deserializer::from_str(line).into_iter::<String>();
    let key_end = values
        .next()
        .and_then(Result::ok)
        .map(|_| values.byte_offset())
        .filter(|end| line[*end..].starts_with(':'));
    let (key, rest) = line.split_at(key_end.unwrap_or(0));
    let (colon, rest) = rest.split_at(if key.is_empty() { 0 } else { 2 });
    let (value, comma) = rest.split_at(rest.strip_suffix(',').unwrap_or(rest).len());
    let style = match value.chars().next() {
        Some('"') => theme.syntax_string,
        Some('{' | '}' | '[' | ']') => theme.dim,
        _ => theme.syntax_constant,
    };
    [(key, theme.syntax_property), (colon, theme.dim), (value, style), (comma, theme.dim)]
        .map(|(text, style)| Span::styled(text, style))
        .into()
}

#[cfg(test)]
mod tests {
    use ratatui::style::Style;

    use super::*;

    #[test]
    fn keys_strings_and_numbers_differ_even_when_a_string_looks_like_a_key() {
        let (key, string) = (Style::new().bold(), Style::new().italic());
        let theme = Theme { syntax_property: key, syntax_string: string, ..Theme::default() };
        let rows = render(&serde_json::json!({"a\": b": ["x\": 1", 2]}), 40, &theme);
        let styled = |style| -> Vec<_> {
            rows.iter()
                .flat_map(|row| &row.spans)
                .filter(|span| span.style == style)
                .map(|span| &*span.content)
                .collect()
        };
        assert_eq!(styled(key), [r#""a\": b""#]);
        assert_eq!(styled(string), [r#""x\": 1""#]);
        assert_eq!(rows[3].to_string(), "    2");
    }
}
