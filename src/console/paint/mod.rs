//! Turns each frame into the fewest bytes that change the last one into it.

mod encode;
mod grid;
mod scroll;
#[cfg(test)]
mod tests;

use ratatui::buffer::Buffer;

use encode::Encoder;
use grid::{Cell, CellStyle, Grid, Symbols};
use scroll::Scroll;

/// A synchronised update: a terminal that supports it shows the whole frame at once, without flicker.
const BEGIN_UPDATE: &[u8] = b"\x1b[?2026h";
const END_UPDATE: &[u8] = b"\x1b[?2026l";
const CLEAR: &[u8] = b"\x1b[m\x1b[2J";

pub struct Painter {
    /// What the terminal shows, if we know.
    shown: Option<Grid>,
    style: CellStyle,
    symbols: Symbols,
    /// Erasing fills with the current background, as it does everywhere but in GNU screen.
    erases_in_colour: bool,
}

impl Painter {
    pub fn new(erases_in_colour: bool) -> Self {
        Self { shown: None, style: CellStyle::default(), symbols: Symbols::default(), erases_in_colour }
    }

    /// Something else has drawn on the terminal, so the next frame is painted whole.
    pub fn invalidate(&mut self) {
        self.shown = None;
    }

    /// The bytes to send; none if nothing changed.
    pub fn paint(&mut self, frame: &Buffer) -> Vec<u8> {
        let new = Grid::of(frame, &mut self.symbols);
        let known = self.shown.take().filter(|old| (old.width, old.height) == (new.width, new.height));
        let (start, scroll) = match &known {
            Some(old) => (&[][..], Scroll::find(old, &new)),
            None => {
                self.style = CellStyle::default();
                (CLEAR, None)
            }
        };
        let old = known.unwrap_or_else(|| Grid::empty(new.width, new.height));
        let scrolled = scroll.map(|scroll| self.encode(&old, &new, Some(&scroll), usize::MAX));
        let to_beat = scrolled.as_ref().map_or(usize::MAX, |(bytes, _)| bytes.len());
        let plain = self.encode(&old, &new, None, to_beat);
        let (bytes, style) = scrolled.filter(|_| plain.0.len() > to_beat).unwrap_or(plain);
        self.style = style;
        self.shown = Some(new);
        if start.is_empty() && bytes.is_empty() {
            bytes
        } else {
            [BEGIN_UPDATE, start, &bytes, END_UPDATE].concat()
        }
    }

    /// The bytes, and the style that the terminal has after them. It stops early past `limit` bytes.
    fn encode(&self, old: &Grid, new: &Grid, scroll: Option<&Scroll>, limit: usize) -> (Vec<u8>, CellStyle) {
        let mut encoder = Encoder::new(self.style, &self.symbols, self.erases_in_colour);
        let empty = vec![Cell::EMPTY; new.width];
        if let Some(scroll) = scroll {
            encoder.scroll(scroll);
        }
        for y in 0..new.height {
            let source = scroll.map_or(Some(y), |scroll| scroll.source(y));
            encoder.row(y, source.map_or(&empty, |source| old.row(source)), new.row(y));
            if encoder.bytes.len() > limit {
                break;
            }
        }
        (encoder.bytes, encoder.style)
    }
}
