//! The terminal's bytes as keys, pastes, mouse events and replies.
//!
//! crossterm's reader is not used: it takes a late colour reply for keys, and spins after a hang-up.

use std::time::Duration;

use crossterm::event::{KeyCode, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};

use crate::console::keys::Key;
use crate::console::view::Input;

const ESC: u8 = 0x1b;
const PASTE_START: &[u8] = b"\x1b[200~";
const PASTE_END: &[u8] = b"\x1b[201~";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Decoded {
    Input(Input),
    Background {
        is_light: bool,
    },
    /// The reply to the last of our questions. No other follows it.
    Attributes,
}

/// How many bytes were read, and what they meant, if anything. `None` while more are needed.
type Step = Option<(usize, Option<Decoded>)>;

#[derive(Default)]
pub struct Decoder {
    unread: Vec<u8>,
}

impl Decoder {
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<Decoded> {
        self.unread.extend(bytes);
        let (mut at, mut decoded) = (0, Vec::new());
        while let Some((length, meaning)) = step(&self.unread[at..]) {
            at += length;
            decoded.extend(meaning);
        }
        self.unread.drain(..at);
        decoded
    }

    /// How long to wait for the rest of an unfinished sequence, if there is one.
    pub fn patience(&self, expects_reply: bool) -> Option<Duration> {
        Some(Duration::from_millis(match &self.unread[..] {
            [] => return None,
            [ESC] | [ESC, _] if expects_reply => 250,
            [ESC] | [ESC, _] => 30,
            paste if paste.starts_with(PASTE_START) => 10_000,
            _ => 2_000,
        }))
    }

    /// The rest never came: a lone Escape was a key, and half a sequence is dropped.
    pub fn give_up(&mut self) -> Vec<Decoded> {
        let unread = std::mem::take(&mut self.unread);
        match (&unread[..], unread.strip_prefix(PASTE_START)) {
            (_, Some(text)) => vec![paste(text)],
            ([ESC, rest @ ..], _) if rest.len() < 2 => {
                [vec![key(KeyCode::Esc.into())], self.feed(rest)].concat()
            }
            _ => Vec::new(),
        }
    }
}

fn key(key: Key) -> Decoded {
    Decoded::Input(Input::Key(key))
}

fn paste(text: &[u8]) -> Decoded {
    Decoded::Input(Input::Paste(String::from_utf8_lossy(text).into_owned()))
}

fn step(bytes: &[u8]) -> Step {
    let escape = Some((1, Some(key(KeyCode::Esc.into()))));
    match bytes {
        [] | [ESC] | [ESC, b'[' | b']' | b'O'] => None,
        _ if bytes.starts_with(PASTE_START) => {
            let end = memchr::memmem::find(bytes, PASTE_END)?;
            Some((end + PASTE_END.len(), Some(paste(&bytes[PASTE_START.len()..end]))))
        }
        // The Linux console's F1 to F5.
        [ESC, b'[', b'[', rest @ ..] => {
            let number = rest.first()?.wrapping_sub(b'@');
            Some((4, (1..=5).contains(&number).then(|| key(KeyCode::F(number).into()))))
        }
        // The old mouse report, from a terminal that lacks the newer one.
        [ESC, b'[', b'M', rest @ ..] => {
            let fields = rest.first_chunk::<3>()?.map(|byte| u32::from(byte.saturating_sub(32)));
            Some((6, mouse(&fields, fields[0] & 3 == 3)))
        }
        // On a slow link, Escape and a chord such as `[g` arrive together.
        [ESC, b'[', b'e'..=b'z', ..] => escape,
        [ESC, b'[', rest @ ..] => {
            let length = rest.iter().position(|byte| !(0x20..0x40).contains(byte))?;
            if !(0x40..0x7f).contains(&rest[length]) {
                return Some((2 + length, None));
            }
            Some((3 + length, control_sequence(&rest[..length], rest[length])))
        }
        [ESC, b']', b'0'..=b'9', ..] => {
            let end = 2 + memchr::memchr2(0x07, ESC, &bytes[2..])?;
            let terminator =
                if bytes[end] == 0x07 { 1 } else { 2 * usize::from(*bytes.get(end + 1)? == b'\\') };
            Some((end + terminator, background(&bytes[2..end])))
        }
        [ESC, b'O', letter, ..] => Some((3, control_sequence(&[], *letter))),
        [ESC, ESC | b']', ..] => escape,
        [ESC, rest @ ..] => {
            let (length, plain) = plain_key(rest)?;
            Some((
                1 + length,
                plain.map(|plain| key(Key::new(plain.code, plain.modifiers | KeyModifiers::ALT))),
            ))
        }
        _ => plain_key(bytes).map(|(length, plain)| (length, plain.map(key))),
    }
}

fn plain_key(bytes: &[u8]) -> Option<(usize, Option<Key>)> {
    let start = &bytes[..bytes.len().min(4)];
    match start.utf8_chunks().next()?.valid().chars().next() {
        Some(c) => Some((c.len_utf8(), character(c))),
        None => Some((std::str::from_utf8(start).err()?.error_len()?, None)),
    }
}

fn character(c: char) -> Option<Key> {
    let control = |c| Key::new(KeyCode::Char(c), KeyModifiers::CONTROL);
    Some(match c {
        '\r' => KeyCode::Enter.into(),
        '\t' => KeyCode::Tab.into(),
        '\x1b' => KeyCode::Esc.into(),
        '\x7f' | '\x08' => KeyCode::Backspace.into(),
        '\0' => control(' '),
        '\x01'..='\x1f' => control(char::from(c as u8 + b'@')),
        _ if c.is_control() => return None,
        _ => KeyCode::Char(c).into(),
    })
}

fn control_sequence(parameters: &[u8], letter: u8) -> Option<Decoded> {
    let parameters = std::str::from_utf8(parameters).ok()?;
    let numbers: Vec<u32> =
        parameters.trim_start_matches('<').split(';').map(|n| n.parse().unwrap_or(0)).collect();
    let held = numbers.get(1).map_or(0, |held| held.saturating_sub(1));
    let modifiers = [(1, KeyModifiers::SHIFT), (2, KeyModifiers::ALT), (4, KeyModifiers::CONTROL)];
    let modifiers =
        modifiers.into_iter().filter(|(bit, _)| held & bit != 0).map(|(_, modifier)| modifier).collect();
    let code = match (letter, numbers[0]) {
        (b'c', _) => return Some(Decoded::Attributes),
        (b'M' | b'm', _) if parameters.starts_with('<') => return mouse(&numbers, letter == b'm'),
        (b'A', _) => KeyCode::Up,
        (b'B', _) => KeyCode::Down,
        (b'C', _) => KeyCode::Right,
        (b'D', _) => KeyCode::Left,
        (b'H', _) | (b'~', 1 | 7) => KeyCode::Home,
        (b'F', _) | (b'~', 4 | 8) => KeyCode::End,
        (b'Z', _) => KeyCode::BackTab,
        (b'P'..=b'S', 0 | 1) => KeyCode::F(letter - b'O'),
        (b'~', 2) => KeyCode::Insert,
        (b'~', 3) => KeyCode::Delete,
        (b'~', 5) => KeyCode::PageUp,
        (b'~', 6) => KeyCode::PageDown,
        (b'~', number @ 11..=15) => KeyCode::F(number as u8 - 10),
        (b'~', number @ 17..=21) => KeyCode::F(number as u8 - 11),
        (b'~', number @ 23..=24) => KeyCode::F(number as u8 - 12),
        (b'u', number) if number > 0 => character(char::from_u32(number)?)?.code,
        _ => return None,
    };
    Some(key(Key::new(code, modifiers)))
}

fn mouse(fields: &[u32], released: bool) -> Option<Decoded> {
    let &[button, column, row] = fields else { return None };
    // Without the bits for Shift, Alt and Ctrl.
    let kind = match button & !0b1_1100 {
        64 => MouseEventKind::ScrollUp,
        65 => MouseEventKind::ScrollDown,
        0 | 3 if released => MouseEventKind::Up(MouseButton::Left),
        0 => MouseEventKind::Down(MouseButton::Left),
        32 => MouseEventKind::Drag(MouseButton::Left),
        _ => return None,
    };
    let cell = |number: u32| u16::try_from(number.checked_sub(1)?).ok();
    let event = MouseEvent { kind, column: cell(column)?, row: cell(row)?, modifiers: KeyModifiers::NONE };
    Some(Decoded::Input(Input::Mouse(event)))
}

/// Reads `11;rgb:ffff/ffff/dddd`.
fn background(reply: &[u8]) -> Option<Decoded> {
    let (_, channels) = std::str::from_utf8(reply).ok()?.strip_prefix("11;rgb")?.split_once(':')?;
    let mut brightness = 0.0;
    for (digits, share) in channels.split('/').zip([0.299, 0.587, 0.114]) {
        let level = f64::from(u16::from_str_radix(digits, 16).ok()?);
        brightness += share * level / (16_f64.powi(digits.len().min(4) as i32) - 1.0);
    }
    Some(Decoded::Background { is_light: brightness > 0.5 })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(decoded: &[Decoded]) -> String {
        let name = |decoded: &Decoded| match decoded {
            Decoded::Input(Input::Key(key)) => key.to_string(),
            Decoded::Input(Input::Paste(text)) => format!("{text:?}"),
            Decoded::Input(Input::Mouse(mouse)) => format!("{:?}@{},{}", mouse.kind, mouse.column, mouse.row),
            Decoded::Background { is_light } => if *is_light { "light" } else { "dark" }.into(),
            Decoded::Attributes => "attributes".into(),
        };
        decoded.iter().map(name).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn sequences_mean_the_same_however_they_are_split() {
        for (bytes, meaning) in [
            ("jG界\r\n\x04\x7f", "j G 界 Enter Ctrl-j Ctrl-d Backspace"),
            (
                "\x1b[B\x1bOA\x1b[6~\x1b[1;5C\x1b[Z\x1b[15~\x1b[[A",
                "Down Up PageDown Ctrl-Right Shift-Tab F5 F1",
            ),
            ("\x1bm\x1b\r\x1b[27u\x1b\x1b[A", "Alt-m Alt-Enter Esc Esc Up"),
            ("\x1b]g\x1b[g\x1b", "Esc ] g Esc [ g Esc"),
            ("\x1b[200~ay\r\x1b[B\x1b[201~q", "\"ay\\r\\u{1b}[B\" q"),
            ("\x1b]11;rgb:ffff/fafa/eeee\x1b\\\x1b[?62;22cj", "light attributes j"),
            ("\x1b]11;rgb:1a/1b/26\x07\x1b]10;rgb:aaaa/aaaa/aaaa\x07\x1b[12;1R\x1b[I", "dark"),
            ("\x1b[<0;5;7M\x1b[<65;1;1M\x1b[M !\"", "Down(Left)@4,6 ScrollDown@0,0 Down(Left)@0,1"),
            ("\x1b]11;rgb:aa", ""),
        ] {
            for size in [1, 2, 5, 1000] {
                let mut decoder = Decoder::default();
                let mut decoded: Vec<_> =
                    bytes.as_bytes().chunks(size).flat_map(|part| decoder.feed(part)).collect();
                decoded.extend(decoder.give_up());
                assert_eq!(names(&decoded), meaning, "{bytes:?} in parts of {size}");
            }
        }
    }

    #[test]
    fn no_bytes_leave_it_stuck() {
        let mut random = fastrand::Rng::with_seed(7);
        let likely = b"\x1b\x1b\x1b[[]O<;0129~Mmu\x07\\\xe7\x95";
        let mut decoder = Decoder::default();
        for _ in 0..20_000 {
            let byte =
                |_| if random.u8(..5) == 0 { random.u8(..) } else { likely[random.usize(..likely.len())] };
            decoder.feed(&(0..10).map(byte).collect::<Vec<_>>());
            decoder.give_up();
            decoder.give_up();
            assert_eq!(names(&decoder.feed(b"q")), "q");
        }
    }
}
