//! A screen in a form that is quick to compare, with invisible differences, such as the text colour of a space, removed.

use std::collections::HashMap;

use ratatui::buffer::Buffer;
use ratatui::style::{Color, Modifier};
use unicode_width::UnicodeWidthStr;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CellStyle {
    pub fg: Colour,
    pub bg: Colour,
    pub modifiers: Modifier,
}

/// A colour packed into 32 bits: the default, a number, or red, green and blue.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Colour(pub u32);

impl Colour {
    pub const DEFAULT: Self = Self(0);
    pub const NUMBERED: u8 = 1;
    pub const RGB: u8 = 2;
}

impl From<Color> for Colour {
    /// Themes make no other kinds of colour.
    fn from(colour: Color) -> Self {
        Self(u32::from_be_bytes(match colour {
            Color::Indexed(number) => [Self::NUMBERED, 0, 0, number],
            Color::Rgb(red, green, blue) => [Self::RGB, red, green, blue],
            _ => [0; 4],
        }))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    /// An ASCII character, `COVERED`, or a number from `Symbols`.
    pub glyph: u32,
    pub style: CellStyle,
}

/// The glyph of a cell that the wide character to its left covers.
pub const COVERED: u32 = 0;
const SPACE: u32 = b' ' as u32;
const FIRST_SYMBOL: u32 = 128;

/// The modifiers that show on a space.
pub const VISIBLE_ON_SPACES: Modifier =
    Modifier::UNDERLINED.union(Modifier::REVERSED).union(Modifier::CROSSED_OUT);

impl Cell {
    pub const EMPTY: Self = Self {
        glyph: SPACE,
        style: CellStyle { fg: Colour::DEFAULT, bg: Colour::DEFAULT, modifiers: Modifier::empty() },
    };

    /// It shows nothing but its background.
    pub fn is_blank(self) -> bool {
        self.glyph == SPACE && self.style.modifiers.is_empty()
    }
}

/// Numbers for the graphemes beyond ASCII.
#[derive(Default)]
pub struct Symbols {
    numbers: HashMap<Box<str>, u32>,
    known: Vec<(Box<str>, usize)>,
}

impl Symbols {
    /// A symbol's text and width; `None` for ASCII.
    pub fn get(&self, glyph: u32) -> Option<(&str, usize)> {
        self.known.get(glyph.checked_sub(FIRST_SYMBOL)? as usize).map(|(text, width)| (&**text, *width))
    }

    fn number(&mut self, symbol: &str) -> u32 {
        if let [byte @ b' '..=b'~'] = symbol.as_bytes() {
            return u32::from(*byte);
        }
        if let Some(number) = self.numbers.get(symbol) {
            return *number;
        }
        // Whatever a screen puts in a cell, no control character reaches the terminal.
        if symbol.contains(char::is_control) || symbol.width() == 0 {
            return u32::from(b'?');
        }
        let number = FIRST_SYMBOL + self.known.len() as u32;
        self.known.push((symbol.into(), symbol.width()));
        self.numbers.insert(symbol.into(), number);
        number
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Grid {
    pub width: usize,
    pub height: usize,
    cells: Vec<Cell>,
}

impl Grid {
    pub fn empty(width: usize, height: usize) -> Self {
        Self { width, height, cells: vec![Cell::EMPTY; width * height] }
    }

    pub fn of(buffer: &Buffer, symbols: &mut Symbols) -> Self {
        let (width, height) = (usize::from(buffer.area.width), usize::from(buffer.area.height));
        let mut cells = Vec::with_capacity(width * height);
        for row in buffer.content.chunks(width.max(1)) {
            let mut x = 0;
            while let Some(cell) = row.get(x) {
                let mut glyph = symbols.number(cell.symbol());
                let mut cover = symbols.get(glyph).map_or(1, |(_, width)| width);
                // A wide character becomes a space if it would cross the edge, or its right half was drawn over.
                if row.get(x + 1..x + cover).is_none_or(|rest| rest.iter().any(|cell| cell.symbol() != " ")) {
                    (glyph, cover) = (SPACE, 1);
                }
                let style = if glyph == SPACE && !cell.modifier.intersects(VISIBLE_ON_SPACES) {
                    CellStyle { bg: cell.bg.into(), ..CellStyle::default() }
                } else {
                    CellStyle { fg: cell.fg.into(), bg: cell.bg.into(), modifiers: cell.modifier }
                };
                cells.push(Cell { glyph, style });
                cells.extend(std::iter::repeat_n(Cell { glyph: COVERED, style }, cover - 1));
                x += cover;
            }
        }
        Self { width, height, cells }
    }

    pub fn row(&self, y: usize) -> &[Cell] {
        &self.cells[y * self.width..][..self.width]
    }
}
