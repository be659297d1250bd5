//! A box to type in, with readline's keys.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::widgets::Widget;
use ratatui_textarea::{TextArea, WrapMode};
use termina::event::{KeyCode, Modifiers};

use super::wrap;
use crate::console::keys::{Action, Key};
use crate::console::theme::Theme;
use crate::console::view::Input;
use crate::text;

/// While one has the focus, its view's context is `Text`: it passes on `input` and `NewLine`,
/// and handles `Submit` and `LeaveText` itself.
#[derive(Debug)]
pub struct TextBox {
    area: TextArea<'static>,
    one_line: bool,
}

impl TextBox {
    /// A box of several lines that wrap, with the cursor after `text`.
    pub fn new(text: &str, placeholder: &str) -> Self {
        Self::with(text, placeholder, false)
    }

    /// A box of one line that scrolls sideways.
    pub fn one_line(text: &str, placeholder: &str) -> Self {
        Self::with(text, placeholder, true)
    }

    fn with(text: &str, placeholder: &str, one_line: bool) -> Self {
        let mut area = TextArea::default();
        area.set_cursor_line_style(Style::new());
        area.set_placeholder_text(placeholder);
        area.set_wrap_mode(if one_line { WrapMode::None } else { WrapMode::WordOrGlyph });
        let mut text_box = Self { area, one_line };
        text_box.insert(text);
        text_box
    }

    pub fn text(&self) -> String {
        self.area.lines().join("\n")
    }

    /// True if the text changed.
    pub fn input(&mut self, input: &Input) -> bool {
        match input {
            // In readline this deletes to the start of the line; the text area would undo instead.
            Input::Key(Key { code: KeyCode::Char('u'), modifiers: Modifiers::CONTROL }) => {
                self.area.delete_line_by_head()
            }
            Input::Key(key) => match key.typed() {
                Some(c) => self.area.insert_str(c.to_string()),
                None => {
                    let changed = self.area.input(editing_key(*key));
                    if self.one_line && self.area.lines().len() > 1 {
                        self.area.undo();
                    }
                    changed
                }
            },
            Input::Paste(text) => self.insert(text),
            Input::Mouse(_) => false,
        }
    }

    /// Handles `NewLine`. True if the text changed.
    pub fn act(&mut self, action: Action) -> bool {
        action == Action::NewLine && !self.one_line && self.area.insert_str("\n")
    }

    /// The rows that it needs at this width.
    pub fn height(&self, width: usize) -> usize {
        let rows = |line: &String| wrap::spans(&[line.as_str().into()], width.saturating_sub(1)).len();
        if self.one_line { 1 } else { self.area.lines().iter().map(rows).sum() }
    }

    pub fn draw(&mut self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        let area = area.intersection(buffer.area);
        if area.width > 1 && area.height > 0 {
            self.area.set_style(theme.text);
            self.area.set_placeholder_style(theme.dim);
            self.area.set_selection_style(theme.selected);
            self.area.render(area, buffer);
        }
    }

    fn insert(&mut self, pasted: &str) -> bool {
        // Terminals paste a line break as a carriage return.
        let pasted = pasted.replace("\r\n", "\n").replace('\r', "\n");
        let safe = |line: &str| line.split('\t').map(text::safe).collect::<Vec<_>>().join("\t");
        let lines: Vec<String> = pasted.split('\n').map(safe).collect();
        self.area.insert_str(lines.join(if self.one_line { " " } else { "\n" }))
    }
}

/// `key` as the text area names it.
fn editing_key(Key { code, modifiers }: Key) -> ratatui_textarea::Input {
    use ratatui_textarea::Key as Editing;
    let key = match code {
        KeyCode::Char(c) => Editing::Char(c),
        KeyCode::Backspace => Editing::Backspace,
        KeyCode::Delete => Editing::Delete,
        KeyCode::Enter => Editing::Enter,
        KeyCode::Tab | KeyCode::BackTab => Editing::Tab,
        KeyCode::Left => Editing::Left,
        KeyCode::Right => Editing::Right,
        KeyCode::Up => Editing::Up,
        KeyCode::Down => Editing::Down,
        KeyCode::Home => Editing::Home,
        KeyCode::End => Editing::End,
        KeyCode::PageUp => Editing::PageUp,
        KeyCode::PageDown => Editing::PageDown,
        _ => Editing::Null,
    };
    let [ctrl, alt, shift] =
        [Modifiers::CONTROL, Modifiers::ALT, Modifiers::SHIFT].map(|one| modifiers.contains(one));
    ratatui_textarea::Input { key, ctrl, alt, shift }
}
