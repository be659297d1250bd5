//! A check's output as plain lines, in bounded memory. Escape sequences are dropped, and a line that is drawn
//! again and again, as a progress bar is, keeps its last form.

use std::collections::VecDeque;

use anstyle_parse::{Params, Parser, Perform};

use crate::model::TestCounter;

/// How much of the end of the output is kept.
const KEPT_BYTES: usize = 64 << 10;
const LONGEST_LINE: usize = 4 << 10;

#[derive(Default)]
pub(super) struct Output {
    parser: Parser,
    line: Line,
    /// The bytes since the last line break or carriage return.
    unbroken: usize,
    kept: VecDeque<String>,
    kept_bytes: usize,
    /// How many lines came before those that are kept.
    pub left_out: usize,
    /// It has read every line, also those that were left out.
    pub counter: TestCounter,
}

impl Output {
    /// Returns the lines that `bytes` complete.
    pub fn take(&mut self, bytes: &[u8]) -> Vec<String> {
        let mut lines = Vec::new();
        for &byte in bytes {
            if matches!(byte, b'\n' | b'\r') {
                // An escape sequence that is never closed must not hide the rest of the output.
                (self.parser, self.unbroken) = (Parser::default(), 0);
            }
            self.unbroken = self.unbroken.saturating_add(1);
            match self.unbroken {
                _ if byte == b'\n' => lines.push(self.end_line()),
                ..LONGEST_LINE => self.parser.advance(&mut self.line, byte),
                LONGEST_LINE => self.line.print('…'),
                _ => {}
            }
        }
        lines
    }

    /// Returns the last line, if no line break ended it.
    pub fn finish(&mut self) -> Vec<String> {
        Vec::from_iter((!self.line.text.is_empty()).then(|| self.end_line()))
    }

    /// The kept lines, and the one that is still being written.
    pub fn text(&self) -> String {
        self.kept.iter().flat_map(|line| [line, "\n"]).chain([&*self.line.text]).collect()
    }

    fn end_line(&mut self) -> String {
        let line = std::mem::take(&mut self.line).text.trim_end().to_owned();
        self.counter.read(&line);
        self.kept_bytes += line.len() + 1;
        self.kept.push_back(line.clone());
        while self.kept_bytes > KEPT_BYTES
            && let Some(oldest) = self.kept.pop_front()
        {
            self.kept_bytes -= oldest.len() + 1;
            self.left_out += 1;
        }
        line
    }
}

#[derive(Default)]
struct Line {
    text: String,
    /// The cursor has gone back to the first column, so the next character replaces the text.
    is_rewound: bool,
}

impl Perform for Line {
    fn print(&mut self, character: char) {
        if std::mem::take(&mut self.is_rewound) {
            self.text.clear();
        }
        self.text.push(character);
    }

    fn execute(&mut self, control: u8) {
        match control {
            b'\t' => self.print('\t'),
            b'\r' => self.is_rewound = true,
            b'\x08' => _ = self.text.pop(),
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, parameters: &Params, _: &[u8], _: bool, action: u8) {
        self.is_rewound |= action == b'G' && parameters.iter().flatten().all(|column| *column <= 1);
    }
}
