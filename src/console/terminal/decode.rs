//! The terminal's bytes as keys, pastes, mouse events and replies.
//!
//! termina's parser says what a sequence means. Where one ends is decided here, because that parser
//! takes Escape and `]g` for the start of a reply, and cannot say when it holds half a sequence.

use std::time::Duration;

use bstr::ByteSlice;
use termina::Event;
use termina::escape::csi::{Csi, Device};
use termina::escape::osc::{ColorOrQuery, DynamicColorNumber, Osc};
use termina::event::{KeyCode, KeyEvent, Modifiers};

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
    /// The device attributes, which are the terminal's last reply.
    Attributes,
}

#[derive(Default)]
pub struct Decoder {
    unread: Vec<u8>,
}

impl Decoder {
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<Decoded> {
        self.unread.extend(bytes);
        let (mut at, mut decoded) = (0, Vec::new());
        while let Some(length) = sequence_length(&self.unread[at..]) {
            decoded.extend(meaning(&self.unread[at..at + length]));
            at += length;
        }
        self.unread.drain(..at);
        decoded
    }

    /// How long to wait for the rest of an unfinished sequence, if there is one.
    pub fn timeout(&self, expects_reply: bool) -> Option<Duration> {
        Some(Duration::from_millis(match &self.unread[..] {
            [] => return None,
            [ESC] | [ESC, _] if expects_reply => 250,
            [ESC] | [ESC, _] => 30,
            paste if paste.starts_with(PASTE_START) => 10_000,
            _ => 2_000,
        }))
    }

    /// Called when `timeout` has passed: a lone Escape was a key, and half a sequence is dropped.
    pub fn flush(&mut self) -> Vec<Decoded> {
        let unread = std::mem::take(&mut self.unread);
        match &unread[..] {
            paste if paste.starts_with(PASTE_START) => Vec::from_iter(meaning(&[paste, PASTE_END].concat())),
            [ESC, rest @ ..] if rest.len() < 2 => {
                meaning(&[ESC]).into_iter().chain(self.feed(rest)).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// The length of the key, paste or reply that `bytes` start with. `None` while more are needed.
fn sequence_length(bytes: &[u8]) -> Option<usize> {
    let length = match bytes {
        [] | [ESC] | [ESC, b'[' | b']'] => return None,
        _ if bytes.starts_with(PASTE_START) => bytes.find(PASTE_END)? + PASTE_END.len(),
        // The Linux console's F1 to F5.
        [ESC, b'[', b'[', ..] => 4,
        // The old mouse report, from a terminal that lacks the newer one.
        [ESC, b'[', b'M', ..] => 6,
        [ESC, b']', b'0'..=b'9', ..] => {
            let end = 2 + bytes[2..].find_byteset([0x07, ESC])?;
            end + if bytes[end] == 0x07 { 1 } else { 2 * usize::from(*bytes.get(end + 1)? == b'\\') }
        }
        // On a slow link, Escape arrives together with the next keys, such as `[g` or `]g`.
        [ESC, b'[', b'e'..=b'z', ..] | [ESC, ESC | b']', ..] => 1,
        [ESC, b'[', rest @ ..] => {
            let parameters = rest.iter().position(|byte| !(0x20..0x40).contains(byte))?;
            2 + parameters + usize::from((0x40..0x7f).contains(&rest[parameters]))
        }
        [ESC, b'O', ..] => 3,
        [ESC, rest @ ..] => 1 + sequence_length(rest)?,
        _ => match bstr::decode_utf8(bytes) {
            (Some(_), length) => length,
            (None, _) => std::str::from_utf8(bytes).err()?.error_len()?,
        },
    };
    (length <= bytes.len()).then_some(length)
}

fn meaning(sequence: &[u8]) -> Option<Decoded> {
    let key = |code, modifiers| Some(Decoded::Input(Input::Key(Key::new(code, modifiers))));
    let mut parser = termina::Parser::default();
    match *sequence {
        // termina names these keys otherwise than a config does, or takes them for a reply.
        [0x08] => return key(KeyCode::Backspace, Modifiers::NONE),
        [ESC, 0x08] => return key(KeyCode::Backspace, Modifiers::ALT),
        [byte @ 0x1c..=0x1f] => return key(KeyCode::Char((byte + b'@').into()), Modifiers::CONTROL),
        [ESC, b'P'] => return key(KeyCode::Char('P'), Modifiers::ALT),
        [ESC, b'[', b'1', b';', held, b'R'] => {
            parser.parse(&[ESC, b'[', b'1', b'3', b';', held, b'~'], false)
        }
        // rxvt adds an alpha channel to its reply.
        [ESC, b']', ..] => parser.parse(&sequence.replace("rgba:", "rgb:"), false),
        _ => parser.parse(sequence, false),
    }
    match parser.pop()? {
        Event::Key(KeyEvent { code: KeyCode::Char(c), .. }) if c.is_control() => None,
        Event::Key(event) => {
            key(event.code, event.modifiers & (Modifiers::SHIFT | Modifiers::ALT | Modifiers::CONTROL))
        }
        Event::Mouse(event) => Some(Decoded::Input(Input::Mouse(event))),
        Event::Paste(text) => Some(Decoded::Input(Input::Paste(text))),
        Event::Csi(Csi::Device(Device::DeviceAttributes(()))) => Some(Decoded::Attributes),
        Event::Osc(Osc::ChangeDynamicColors(DynamicColorNumber::TextBackgroundColor, colours)) => {
            let [ColorOrQuery::Color(colour)] = colours[..] else { return None };
            let [red, green, blue] = [colour.red, colour.green, colour.blue].map(f64::from);
            Some(Decoded::Background { is_light: 0.299 * red + 0.587 * green + 0.114 * blue > 127.5 })
        }
        _ => None,
    }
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
            ("\x08\x1d\x1bP\x1b[1;2R\x1b]11;rgba:ff/ff/ff/ff\x07", "Backspace Ctrl-] Alt-P Shift-F3 light"),
        ] {
            for size in [1, 2, 5, 1000] {
                let mut decoder = Decoder::default();
                let mut decoded: Vec<_> =
                    bytes.as_bytes().chunks(size).flat_map(|part| decoder.feed(part)).collect();
                decoded.extend(decoder.flush());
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
            decoder.flush();
            decoder.flush();
            assert_eq!(names(&decoder.feed(b"q")), "q");
        }
    }
}
