//! One key press, and its names.

use std::fmt;

use termina::event::{KeyCode, Modifiers};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key {
    pub code: KeyCode,
    /// A capital letter and `BackTab` carry no `SHIFT`.
    pub modifiers: Modifiers,
}

/// Each key's name in the config, and on screen.
const NAMED: [(&str, &str, KeyCode); 16] = [
    ("enter", "Enter", KeyCode::Enter),
    ("esc", "Esc", KeyCode::Escape),
    ("space", "Space", KeyCode::Char(' ')),
    ("tab", "Tab", KeyCode::Tab),
    ("backtab", "Shift-Tab", KeyCode::BackTab),
    ("backspace", "Backspace", KeyCode::Backspace),
    ("delete", "Delete", KeyCode::Delete),
    ("insert", "Insert", KeyCode::Insert),
    ("up", "Up", KeyCode::Up),
    ("down", "Down", KeyCode::Down),
    ("left", "Left", KeyCode::Left),
    ("right", "Right", KeyCode::Right),
    ("home", "Home", KeyCode::Home),
    ("end", "End", KeyCode::End),
    ("pageup", "PageUp", KeyCode::PageUp),
    ("pagedown", "PageDown", KeyCode::PageDown),
];

const MODIFIERS: [(&str, Modifiers); 3] =
    [("Ctrl-", Modifiers::CONTROL), ("Alt-", Modifiers::ALT), ("Shift-", Modifiers::SHIFT)];

impl Key {
    pub fn new(code: KeyCode, modifiers: Modifiers) -> Self {
        let unshifted = modifiers - Modifiers::SHIFT;
        let (code, modifiers) = match code {
            // A terminal sends the same byte for Ctrl-a and Ctrl-A.
            KeyCode::Char(c) if modifiers.contains(Modifiers::CONTROL) => {
                (KeyCode::Char(c.to_ascii_lowercase()), unshifted)
            }
            KeyCode::Char(c) if modifiers != unshifted => (KeyCode::Char(c.to_ascii_uppercase()), unshifted),
            KeyCode::Tab if modifiers != unshifted => (KeyCode::BackTab, unshifted),
            KeyCode::BackTab => (code, unshifted),
            _ => (code, modifiers),
        };
        Self { code, modifiers }
    }

    /// The character that it types, if any.
    pub fn typed(self) -> Option<char> {
        match self.code {
            KeyCode::Char(c) if self.modifiers.is_empty() => Some(c),
            _ => None,
        }
    }

    /// Reads `j`, `ctrl-d` or `pagedown`.
    fn parse(mut name: &str) -> Option<Self> {
        let mut modifiers = Modifiers::NONE;
        while let Some((prefix, modifier)) = MODIFIERS.iter().find(|(prefix, _)| {
            name.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
        }) {
            modifiers |= *modifier;
            name = &name[prefix.len()..];
        }
        let mut chars = name.chars();
        let code = match (chars.next()?, chars.as_str()) {
            (c, "") if !c.is_control() => KeyCode::Char(c),
            ('f' | 'F', digits) => KeyCode::Function(digits.parse().ok().filter(|n| (1..=12).contains(n))?),
            _ => NAMED.iter().find(|(known, ..)| known.eq_ignore_ascii_case(name))?.2,
        };
        Some(Self::new(code, modifiers))
    }
}

impl From<KeyCode> for Key {
    fn from(code: KeyCode) -> Self {
        Self::new(code, Modifiers::NONE)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (prefix, _) in MODIFIERS.iter().filter(|(_, modifier)| self.modifiers.contains(*modifier)) {
            out.write_str(prefix)?;
        }
        match (NAMED.iter().find(|(.., code)| *code == self.code), self.code) {
            (Some((_, shown, _)), _) => out.write_str(shown),
            (None, KeyCode::Char(c)) => write!(out, "{c}"),
            (None, KeyCode::Function(number)) => write!(out, "F{number}"),
            (None, code) => write!(out, "{code:?}"),
        }
    }
}

/// One key, or several pressed in turn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chord(pub Vec<Key>);

impl Chord {
    /// Reads one key's name, two characters such as `]g`, or names with spaces between them.
    pub fn parse(text: &str) -> Option<Self> {
        let mut keys = Vec::new();
        for word in text.split_whitespace() {
            match Key::parse(word) {
                Some(key) => keys.push(key),
                None if word.chars().count() == 2 && !word.contains(char::is_control) => {
                    keys.extend(word.chars().map(|c| Key::from(KeyCode::Char(c))));
                }
                None => return None,
            }
        }
        (!keys.is_empty()).then_some(Self(keys))
    }
}

impl fmt::Display for Chord {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<String> = self.0.iter().map(Key::to_string).collect();
        let short = names.iter().all(|name| name.chars().count() == 1);
        out.pad(&names.join(if short { "" } else { " " }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_read_and_shown() {
        for (name, shown) in [
            ("G", "G"),
            ("shift-g", "G"),
            ("]g", "]g"),
            ("ff", "ff"),
            ("up", "Up"),
            ("CTRL-D", "Ctrl-d"),
            ("shift-tab", "Shift-Tab"),
            ("space f", "Space f"),
            ("f5", "F5"),
            ("alt--", "Alt--"),
        ] {
            assert_eq!(Chord::parse(name).unwrap().to_string(), shown);
        }
        for name in ["", "ctlr-d", "ctrl-", "f13", "pgdn", "\x1b"] {
            assert_eq!(Chord::parse(name), None, "{name}");
        }
    }

    #[test]
    fn whatever_is_read_can_be_shown_and_read_again() {
        let mut random = fastrand::Rng::with_seed(3);
        let pieces = ["ctrl-", "Alt-", "shift-", "-", " ", "é", "界", "G", "]", "tab", "\0"];
        for _ in 0..3000 {
            let name: String = (0..random.usize(..4)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            if let Some(chord) = Chord::parse(&name).filter(|chord| chord.0.len() < 3) {
                assert_eq!(Chord::parse(&chord.to_string()), Some(chord), "{name}");
            }
        }
    }
}
