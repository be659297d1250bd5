//! The shortest escape sequences for moving, colouring, erasing and scrolling.

use ratatui::style::Modifier;

use super::grid::{COVERED, Cell, CellStyle, Colour, Symbols, VISIBLE_ON_SPACES};
use super::scroll::Scroll;

/// Each modifier, with the codes that turn it on and off.
const MODIFIERS: [(Modifier, u8, u8); 6] = [
    (Modifier::BOLD, 1, 22),
    (Modifier::DIM, 2, 22),
    (Modifier::ITALIC, 3, 23),
    (Modifier::UNDERLINED, 4, 24),
    (Modifier::REVERSED, 7, 27),
    (Modifier::CROSSED_OUT, 9, 29),
];
const WEIGHTS: Modifier = Modifier::BOLD.union(Modifier::DIM);
/// From this many spaces up, erasing and stepping over them is shorter than writing them.
const LONG_RUN: usize = 10;

pub struct Encoder<'a> {
    pub bytes: Vec<u8>,
    pub style: CellStyle,
    /// Column and row, when they are certain.
    cursor: Option<(usize, usize)>,
    symbols: &'a Symbols,
    erases_in_colour: bool,
}

impl<'a> Encoder<'a> {
    pub fn new(style: CellStyle, symbols: &'a Symbols, erases_in_colour: bool) -> Self {
        Self { bytes: Vec::new(), style, cursor: None, symbols, erases_in_colour }
    }

    /// Scrolls by deleting or inserting lines, which more terminals support than scroll-up and scroll-down.
    pub fn scroll(&mut self, scroll: &Scroll) {
        self.set_style(Cell::EMPTY);
        self.bytes.extend(b"\x1b[");
        number(&mut self.bytes, scroll.rows.start + 1);
        self.bytes.push(b';');
        number(&mut self.bytes, scroll.rows.end);
        self.bytes.push(b'r');
        self.move_to(0, scroll.rows.start);
        self.command(scroll.by.unsigned_abs(), if scroll.by > 0 { b'M' } else { b'L' });
        self.bytes.extend(b"\x1b[r");
        self.cursor = None;
    }

    /// Turns row `y` from `old` into `new`.
    pub fn row(&mut self, y: usize, old: &[Cell], new: &[Cell]) {
        let differs = |x: &usize| old[*x] != new[*x];
        let mut next = 0;
        while let Some(x) = (next..new.len()).find(differs) {
            let cell = new[x];
            self.move_or_rewrite_to(x, y, new);
            self.set_style(cell);
            let erasable = cell.is_blank() && (self.erases_in_colour || cell.style.bg == Colour::DEFAULT);
            let run = if erasable { new[x..].iter().take_while(|other| **other == cell).count() } else { 0 };
            // A coloured last cell is written, or tmux would leave the erased ones out of its copies.
            let run = run.min(new.len() - x - usize::from(cell != Cell::EMPTY));
            let stale = (x..x + run).rfind(differs).map_or(0, |last| last + 1 - x);
            if x + run == new.len() && stale > 2 {
                return self.bytes.extend(b"\x1b[K");
            } else if stale >= LONG_RUN || stale > 4 && run - stale > 4 {
                self.command(stale, b'X');
                next = x + run;
            } else {
                next = x + self.write(cell, x, y, new.len());
                next += new[next..].iter().take_while(|cell| cell.glyph == COVERED).count();
            }
        }
    }

    /// Writes one cell, and returns its width.
    fn write(&mut self, cell: Cell, x: usize, y: usize, row_width: usize) -> usize {
        let ascii = [cell.glyph as u8];
        let (text, width) =
            self.symbols.get(cell.glyph).map_or((&ascii[..], 1), |(text, width)| (text.as_bytes(), width));
        self.bytes.extend(text);
        // Terminals disagree on the width of emoji and clusters, and on where the last column leaves them.
        self.cursor = (width == 1 && text.len() <= 3 && x + 1 < row_width).then_some((x + 1, y));
        width
    }

    /// Gets to column `x`, by writing the cells on the way again if that is shorter than a move.
    fn move_or_rewrite_to(&mut self, x: usize, y: usize, row: &[Cell]) {
        if let Some((from, _)) = self.cursor.filter(|&(from, at)| at == y && from <= x && x - from <= 3)
            && row[from..x].iter().all(|cell| (32..127).contains(&cell.glyph) && self.has_style_for(*cell))
        {
            self.bytes.extend(row[from..x].iter().map(|cell| cell.glyph as u8));
            self.cursor = Some((x, y));
        } else {
            self.move_to(x, y);
        }
    }

    fn move_to(&mut self, x: usize, y: usize) {
        match self.cursor {
            Some((from, at)) if at == y && from < x => self.command(x - from, b'C'),
            Some((_, at)) if at + 1 == y && x == 0 => self.bytes.extend(b"\r\n"),
            Some((from, at)) if at + 1 == y && (x..x + 4).contains(&from) => {
                self.bytes.extend(std::iter::repeat_n(b'\x08', from - x));
                self.command(1, b'B');
            }
            _ if x == 0 => self.command(y + 1, b'H'),
            _ => {
                self.bytes.extend(b"\x1b[");
                number(&mut self.bytes, y + 1);
                self.bytes.push(b';');
                number(&mut self.bytes, x + 1);
                self.bytes.push(b'H');
            }
        }
        self.cursor = Some((x, y));
    }

    fn command(&mut self, count: usize, letter: u8) {
        self.bytes.extend(b"\x1b[");
        if count != 1 {
            number(&mut self.bytes, count);
        }
        self.bytes.push(letter);
    }

    /// A blank needs only the right background.
    fn has_style_for(&self, cell: Cell) -> bool {
        self.style == cell.style
            || cell.is_blank()
                && self.style.bg == cell.style.bg
                && !self.style.modifiers.intersects(VISIBLE_ON_SPACES)
    }

    fn set_style(&mut self, cell: Cell) {
        if self.has_style_for(cell) {
            return;
        }
        let kept = CellStyle {
            bg: cell.style.bg,
            modifiers: self.style.modifiers - VISIBLE_ON_SPACES,
            ..self.style
        };
        let wanted = if cell.is_blank() { kept } else { cell.style };
        let changes = codes(self.style, wanted);
        let from_reset = codes(CellStyle::default(), cell.style);
        self.bytes.extend(b"\x1b[");
        if from_reset.is_empty() {
            self.style = cell.style;
        } else if from_reset.len() + 1 < changes.len() {
            self.bytes.push(b'0');
            self.bytes.extend(from_reset);
            self.style = cell.style;
        } else {
            self.bytes.extend(&changes[1..]);
            self.style = wanted;
        }
        self.bytes.push(b'm');
    }
}

/// The codes that lead from one style to another, each after a semicolon.
fn codes(from: CellStyle, to: CellStyle) -> Vec<u8> {
    let mut codes = Vec::with_capacity(48);
    let mut push = |parts: &[u8]| {
        for part in parts {
            codes.push(b';');
            number(&mut codes, usize::from(*part));
        }
    };
    let mut active = from.modifiers;
    for (modifier, _, off) in MODIFIERS {
        if active.contains(modifier) && !to.modifiers.contains(modifier) {
            push(&[off]);
            active -= if WEIGHTS.contains(modifier) { WEIGHTS } else { modifier };
        }
    }
    for (_, on, _) in MODIFIERS.iter().filter(|(modifier, ..)| (to.modifiers - active).contains(*modifier)) {
        push(&[*on]);
    }
    for (_, colour, base) in
        [(from.fg, to.fg, 30), (from.bg, to.bg, 40)].into_iter().filter(|(from, to, _)| from != to)
    {
        match colour.0.to_be_bytes() {
            [Colour::NUMBERED, .., number @ 0..8] => push(&[base + number]),
            [Colour::NUMBERED, .., number @ 8..16] => push(&[base + 52 + number]),
            [Colour::NUMBERED, .., number] => push(&[base + 8, 5, number]),
            [Colour::RGB, red, green, blue] => push(&[base + 8, 2, red, green, blue]),
            _ => push(&[base + 9]),
        }
    }
    codes
}

fn number(bytes: &mut Vec<u8>, value: usize) {
    if value >= 10 {
        number(bytes, value / 10);
    }
    bytes.push(b'0' + (value % 10) as u8);
}
