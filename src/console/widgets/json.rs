//! A JSON value, indented and coloured.

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::wrap;
use crate::console::theme::Theme;
use crate::model::{Json, JsonLine};

/// How much indented text is laid out. Styled rows take about 100 times its bytes.
const SHOWN_BYTES: usize = 64 << 10;

pub fn render(json: &Json, width: usize, theme: &Theme) -> Vec<Line<'static>> {
    let (mut rows, mut room) = (Vec::new(), SHOWN_BYTES);
    for line in json.lines() {
        let indent = " ".repeat(line.indent.min(width / 2));
        room = room.saturating_sub(line.indent);
        let spans = coloured(line, theme).map(|(text, style)| {
            let shown = &text[..text.floor_char_boundary(room)];
            room = room.saturating_sub(text.len());
            Span::styled(shown, style)
        });
        let wrapped = wrap::spans(&spans, width.saturating_sub(indent.len() + 2));
        rows.extend(wrap::hang(wrapped, &[indent.clone().into()], &[(indent + "  ").into()]));
        if room == 0 {
            rows.extend(cut_note(width, theme));
            break;
        }
    }
    rows
}

pub fn cut_note(width: usize, theme: &Theme) -> Vec<Line<'static>> {
    wrap::text("Cut here. `ovr show TICKET --json` prints all of it.", theme.dim, width)
}

fn coloured<'a>(line: JsonLine<'a>, theme: &Theme) -> [(&'a str, Style); 4] {
    let JsonLine { key, colon, value, comma, .. } = line;
    let style = match value.chars().next() {
        Some('"') => theme.syntax_string,
        Some('{' | '}' | '[' | ']') => theme.dim,
        _ => theme.syntax_constant,
    };
    [(key, theme.syntax_property), (colon, theme.dim), (value, style), (comma, theme.dim)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_strings_and_numbers_differ_even_when_a_string_looks_like_a_key() {
        let (key, string) = (Style::new().bold(), Style::new().italic());
        let theme = Theme { syntax_property: key, syntax_string: string, ..Theme::default() };
        let rows = render(&serde_json::json!({"a\": b": ["x\": 1", 2]}).into(), 40, &theme);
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

    #[test]
    fn a_large_value_is_cut_with_a_note() {
        for large in [Json::from(vec![0; 100_000]), Json::from("é".repeat(100_000))] {
            let rows = render(&large, 80, &Theme::default());
            assert!(rows.iter().map(Line::width).sum::<usize>() < SHOWN_BYTES + 100);
            assert!(rows.last().unwrap().to_string().starts_with("Cut here."));
        }
    }
}
