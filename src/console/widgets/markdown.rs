//! CommonMark, with tables and task lists, as styled rows.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::{draw, wrap};
use crate::console::theme::Theme;

type Spans = Vec<Span<'static>>;

/// Lays `markdown` out in rows of at most `width` cells. Line breaks stay, as in a chat message.
pub fn render(markdown: &str, width: usize, theme: &Theme) -> Vec<Line<'static>> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut page = Page { width, ..Page::default() };
    for event in Parser::new_ext(markdown, options) {
        page.take(event, theme);
    }
    page.end_line();
    page.rows
}

/// Text that Markdown shows as it is.
pub fn escape(text: &str) -> String {
    crate::text::safe(text)
        .chars()
        .flat_map(|c| c.is_ascii_punctuation().then_some('\\').into_iter().chain([c]))
        .collect()
}

#[derive(Default)]
struct Page {
    width: usize,
    rows: Vec<Line<'static>>,
    /// The line that is being gathered.
    line: Spans,
    styles: Vec<Style>,
    /// For each enclosing quote or item: what starts its next row, and the rows after that.
    indents: Vec<(Span<'static>, Span<'static>)>,
    /// The next number of each enclosing list.
    lists: Vec<Option<u64>>,
    links: Vec<String>,
    table: Vec<Vec<Spans>>,
    wants_gap: bool,
}

impl Page {
    fn take(&mut self, event: Event<'_>, theme: &Theme) {
        let style = self.styles.last().copied().unwrap_or(theme.text);
        match event {
            Event::Start(tag) => {
                let inner = self.start(tag, theme);
                self.styles.push(style.patch(inner));
            }
            Event::End(tag) => {
                self.styles.pop();
                self.end(tag, theme);
            }
            // HTML is shown as it was written: a comment in it would otherwise hide from the reviewer.
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                for piece in text.split_inclusive('\n') {
                    self.line.push(Span::styled(piece.trim_end_matches('\n').to_owned(), style));
                    if piece.ends_with('\n') {
                        self.end_line();
                    }
                }
            }
            Event::Code(code) => self.line.push(Span::styled(code.into_string(), style.patch(theme.code))),
            Event::SoftBreak | Event::HardBreak => self.end_line(),
            Event::Rule => {
                self.end_line();
                self.line.push(Span::styled("─".repeat(self.room().min(40)), theme.border));
                self.end_block();
            }
            Event::TaskListMarker(true) => self.line.push(Span::styled("[x] ", theme.good)),
            Event::TaskListMarker(false) => self.line.push(Span::styled("[ ] ", theme.dim)),
            _ => {}
        }
    }

    /// Returns the style of the tag's text.
    fn start(&mut self, tag: Tag<'_>, theme: &Theme) -> Style {
        match tag {
            Tag::Heading { level, .. } => {
                self.end_line();
                return if level <= HeadingLevel::H2 { theme.title } else { theme.strong };
            }
            Tag::Strong | Tag::TableHead => return theme.strong,
            Tag::Emphasis => return Style::new().italic(),
            Tag::Strikethrough => return Style::new().crossed_out(),
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                self.links.push(dest_url.into_string());
                return theme.link;
            }
            Tag::CodeBlock(_) => {
                self.indent(Span::raw("  "), None);
                return theme.code;
            }
            Tag::BlockQuote(_) => self.indent(Span::styled("│ ", theme.border), None),
            Tag::List(first) => {
                self.end_line();
                self.lists.push(first);
            }
            Tag::Item => {
                let marker = match self.lists.last_mut() {
                    Some(Some(number)) => format!("{}. ", std::mem::replace(number, *number + 1)),
                    _ => "• ".into(),
                };
                let blank = Span::raw(" ".repeat(marker.chars().count()));
                self.indent(blank, Some(Span::styled(marker, theme.accent)));
            }
            Tag::Table(_) => {
                self.end_line();
                self.table = vec![Vec::new()];
            }
            Tag::TableRow => self.table.push(Vec::new()),
            _ => {}
        }
        Style::new()
    }

    fn end(&mut self, tag: TagEnd, theme: &Theme) {
        match tag {
            TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::HtmlBlock => self.end_block(),
            TagEnd::CodeBlock | TagEnd::BlockQuote(_) => {
                self.end_block();
                self.indents.pop();
            }
            TagEnd::Item => {
                self.end_line();
                self.indents.pop();
            }
            TagEnd::List(_) => {
                self.lists.pop();
                self.wants_gap |= self.lists.is_empty();
            }
            TagEnd::Link | TagEnd::Image => {
                let address = self.links.pop().unwrap_or_default();
                if self.line.last().is_none_or(|text| text.content != address) {
                    self.line.push(Span::styled(format!(" ({address})"), theme.dim));
                }
            }
            TagEnd::TableCell => {
                if let Some(row) = self.table.last_mut() {
                    row.push(std::mem::take(&mut self.line));
                }
            }
            TagEnd::Table => {
                let rows = table(&std::mem::take(&mut self.table), self.room(), theme);
                self.push(rows);
                self.wants_gap = true;
            }
            _ => {}
        }
    }

    fn indent(&mut self, rest: Span<'static>, first: Option<Span<'static>>) {
        self.end_line();
        self.gap();
        self.indents.push((first.unwrap_or_else(|| rest.clone()), rest));
    }

    /// The indents that are drawn. Nesting stops at half the width, so that text always has room.
    fn shown_indents(&self) -> &[(Span<'static>, Span<'static>)] {
        let mut used = 0;
        let fits = |(_, rest): &&(_, Span<'_>)| {
            used += rest.width();
            used <= self.width / 2
        };
        &self.indents[..self.indents.iter().take_while(fits).count()]
    }

    fn room(&self) -> usize {
        self.width - self.shown_indents().iter().map(|(_, rest)| rest.width()).sum::<usize>()
    }

    fn end_block(&mut self) {
        self.end_line();
        self.wants_gap = true;
    }

    fn end_line(&mut self) {
        if !self.line.is_empty() {
            let rows = wrap::spans(&std::mem::take(&mut self.line), self.room());
            self.push(rows);
        }
    }

    fn gap(&mut self) {
        if std::mem::take(&mut self.wants_gap) && !self.rows.is_empty() {
            self.rows.push(self.shown_indents().iter().map(|(_, rest)| rest.clone()).collect());
        }
    }

    fn push(&mut self, rows: Vec<Line<'static>>) {
        self.gap();
        let (first, rest): (Spans, Spans) = self.shown_indents().iter().cloned().unzip();
        self.rows.extend(wrap::hang(rows, &first, &rest));
        self.indents.iter_mut().take(first.len()).for_each(|(first, rest)| *first = rest.clone());
    }
}

/// Columns two cells apart, with a line under the headings. The widest are narrowed first, and their cells wrap.
fn table(cells: &[Vec<Spans>], room: usize, theme: &Theme) -> Vec<Line<'static>> {
    let widest =
        |column: usize| cells.iter().filter_map(|row| row.get(column)).map(|cell| draw::width(cell)).max();
    let natural: Vec<usize> = (0..).map_while(widest).collect();
    let total =
        |limit: usize| natural.iter().map(|width| width.min(&limit) + 2).sum::<usize>().saturating_sub(2);
    let Some(limit) = (4..=room).rev().find(|limit| total(*limit) <= room) else {
        let bar = [Span::styled(" │ ", theme.border)];
        return cells.iter().flat_map(|row| wrap::spans(&row.join(&bar[..]), room)).collect();
    };
    let mut rows = Vec::new();
    for (index, row) in cells.iter().enumerate() {
        let wrapped: Vec<_> = row.iter().map(|cell| wrap::spans(cell, limit)).collect();
        for line in 0..wrapped.iter().map(Vec::len).max().unwrap_or(0) {
            let mut spans = Vec::new();
            for (cell, width) in wrapped.iter().zip(&natural) {
                let text = cell.get(line).map_or(&[][..], |line| &line.spans);
                spans.extend_from_slice(text);
                spans.push(Span::raw(" ".repeat((width.min(&limit) + 2).saturating_sub(draw::width(text)))));
            }
            spans.pop();
            rows.push(Line::from(spans));
        }
        if index == 0 {
            rows.push(Span::styled("─".repeat(total(limit)), theme.border).into());
        }
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(markdown: &str, width: usize) -> Vec<String> {
        render(markdown, width, &Theme::default())
            .iter()
            .map(|row| row.to_string().trim_end().to_owned())
            .collect()
    }

    #[test]
    fn blocks_are_laid_out() {
        let markdown = "# Title\nSee [docs](http://x) and `code`.\n\n1. one two three four five six\n   - [x] done\n\n\
            > quoted\n\n```sh\nls\n\npwd\n```\n\n| a | b |\n|---|---|\n| long cell | 2 |\n\n<!-- hidden -->";
        let expected = "Title\n\nSee docs (http://x) and\ncode.\n\n1. one two three four\n   five six\n   • [x] done\n\n\
            │ quoted\n\n  ls\n\n  pwd\n\na          b\n────────────\nlong cell  2\n\n<!-- hidden -->";
        assert_eq!(shown(markdown, 24).join("\n"), expected);
    }

    #[test]
    fn any_text_fits_and_is_safe() {
        let mut random = fastrand::Rng::with_seed(6);
        let pieces = [
            "\n", "\n", "> ", "- ", "1. ", "```", "|", "|-|-|\n", "*", "[a](b)", "界", "\x1b", "word ",
            "&#27;",
        ];
        for _ in 0..1500 {
            let markdown: String =
                (0..random.usize(..30)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let width = random.usize(..30);
            for row in shown(&markdown, width) {
                assert!(!row.contains(char::is_control), "{markdown:?}");
                assert!(width < 4 || crate::text::width(&row) <= width, "{markdown:?} at {width}");
            }
        }
    }
}
