//! What surrounds every screen: keys become actions, and help and the status line are drawn.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Color;
use termina::event::{KeyCode, Modifiers};

use super::help::Help;
use super::keys::{Action, Context, Key, Lookup, TABLE};
use super::status::StatusLine;
use super::view::{Cx, Hint, Input, Request, View};
use super::widgets::draw;

/// A view that fills the console.
pub trait Screen: View {
    /// Handles the request, or returns it for the event loop to handle.
    fn serve(&mut self, request: Request, _cx: &mut Cx) -> Option<Request> {
        Some(request)
    }

    /// The groups of keys that apply where the view's own groups do not bind a key.
    fn outer_contexts(&self) -> &'static [Context] {
        &[Context::Global]
    }
}

pub struct Frame {
    pub screen: Box<dyn Screen>,
    pub status: StatusLine,
    help: Option<Help>,
    /// The keys so far of a sequence such as `]g`.
    pressed: Vec<Key>,
}

impl Frame {
    pub fn new(screen: Box<dyn Screen>) -> Self {
        Self { screen, status: StatusLine::default(), help: None, pressed: Vec::new() }
    }

    fn contexts(&self) -> Vec<Context> {
        let own =
            if self.help.is_some() { &[Context::Move, Context::Dialog] } else { self.screen.contexts() };
        let outer =
            if own.iter().any(|context| context.is_modal()) { &[] } else { self.screen.outer_contexts() };
        [own, outer, &[Context::Always]].concat()
    }

    /// Whether `input` need not wait for a screen to load: Ctrl-C, or a key that goes back and `is_first` in line.
    pub fn skips_loading(&self, input: &Input, is_first: bool, cx: &Cx) -> bool {
        let Input::Key(key) = input else { return false };
        match cx.keys.lookup(&[Context::Global, Context::Always], &[cx.keys.as_command(*key)]) {
            Lookup::Bound(Action::Quit | Action::Suspend) => true,
            Lookup::Bound(Action::Back | Action::Close) => is_first,
            _ => false,
        }
    }

    /// Returns the action, if it is one that the event loop must do, such as `Quit`.
    pub fn input(&mut self, input: &Input, cx: &mut Cx) -> Option<Action> {
        match (input, &mut self.help) {
            (Input::Key(key), _) => {
                self.status.key_pressed();
                return self.press(*key, cx);
            }
            (_, Some(help)) => help.input(input),
            (Input::Paste(_), _) if !self.screen.contexts().contains(&Context::Text) => {}
            _ => self.screen.input(input, cx),
        }
        None
    }

    fn press(&mut self, key: Key, cx: &mut Cx) -> Option<Action> {
        let contexts = self.contexts();
        let is_typing = contexts.contains(&Context::Text);
        let key = if is_typing && !key.modifiers.contains(Modifiers::CONTROL) {
            key
        } else {
            cx.keys.as_command(key)
        };
        self.pressed.push(key);
        let meaning = cx.keys.lookup(&contexts, &self.pressed);
        if meaning == Lookup::Pending {
            return None;
        }
        let pressed = std::mem::take(&mut self.pressed);
        let edits_words =
            matches!(key.code, KeyCode::Char('b' | 'f' | 'd') | KeyCode::Backspace | KeyCode::Delete);
        match meaning {
            Lookup::Bound(action) => return self.act(action, cx),
            // On a slow link Escape and the next key arrive together, which reads as Alt.
            _ if key.modifiers.contains(Modifiers::ALT) && !(is_typing && edits_words) => {
                if let KeyCode::Char(_) | KeyCode::Enter | KeyCode::Tab = key.code {
                    self.press(KeyCode::Escape.into(), cx);
                    return self.press(Key::new(key.code, key.modifiers - Modifiers::ALT), cx);
                }
            }
            _ if self.help.is_some() => self.help = None,
            _ if is_typing || pressed.len() == 1 => {
                pressed.into_iter().for_each(|key| self.screen.input(&Input::Key(key), cx));
            }
            _ => {}
        }
        None
    }

    fn act(&mut self, action: Action, cx: &mut Cx) -> Option<Action> {
        if action.entry().context == Context::Always {
            return Some(action);
        }
        if let Some(help) = &mut self.help {
            if !help.act(action) {
                self.help = None;
            }
        } else if !self.screen.act(action, cx) {
            match action {
                Action::Help => self.help = Some(Help::new(self.contexts())),
                _ => return Some(action),
            }
        }
        None
    }

    fn hints(&self, cx: &Cx) -> Vec<Hint> {
        let contexts = self.contexts();
        if !self.pressed.is_empty() {
            let continues = |action| cx.keys.chords(action).any(|chord| chord.0.starts_with(&self.pressed));
            let entries =
                TABLE.iter().filter(|entry| contexts.contains(&entry.context) && continues(entry.action));
            return entries.map(|entry| entry.action.into()).collect();
        }
        let mut hints = if self.help.is_some() { Vec::new() } else { self.screen.hints() };
        hints.extend(contexts.contains(&Context::Global).then(|| Hint::from(Action::Help)));
        hints
    }

    /// With `replaces_default_colours`, cells that have the terminal's default colours get the theme's `canvas`.
    pub fn draw(&mut self, buffer: &mut Buffer, replaces_default_colours: bool, cx: &Cx) {
        let area = buffer.area;
        let body = Rect { height: area.height.saturating_sub(1), ..area };
        cx.highlighter.new_frame();
        self.screen.draw(body, buffer, cx);
        if let Some(help) = &mut self.help {
            help.draw(draw::split_top(body, 1).1, buffer, cx);
        }
        self.status.draw(area, buffer, &self.hints(cx), cx);
        if replaces_default_colours {
            let or =
                |own: Color, canvas: Option<Color>| canvas.filter(|_| own == Color::Reset).unwrap_or(own);
            for cell in &mut buffer.content {
                (cell.fg, cell.bg) = (or(cell.fg, cx.theme.canvas.fg), or(cell.bg, cx.theme.canvas.bg));
            }
        }
    }
}
