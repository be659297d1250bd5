//! A layout and its parts: rows, and the notes among them.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use ratatui::text::{Line, Span};

use crate::assess::Gap;
use crate::console::review::code::wrap::{self, Part};
use crate::console::review::compared::{File, Moved};
use crate::console::review::content::Content;
use crate::console::review::folds::Folds;
use crate::console::view::Cx;
use crate::diff::{Excerpt, Run};
use crate::model::{CommentId, RepoPath, Side};

/// Below this width, one column of line numbers leaves more room for code.
const TWO_NUMBERS_FROM: usize = 100;

/// What a layout is made from.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub content: &'a Content,
    pub folds: &'a Folds,
    pub cx: &'a Cx,
}

/// The room and the options that rows are laid out for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shape {
    /// The width of the code with its gutters.
    pub width: usize,
    /// The width of the column of cards; 0 if cards go above their hunks.
    pub aside: usize,
    pub split: bool,
    pub hide_whitespace: bool,
    /// Folds are ignored, to count what a search would find in them.
    pub unfolded: bool,
    pub theme: usize,
}

/// The widths within a row of code. The cursor and the line's state take one more cell each.
#[derive(Clone, Copy, Debug, Default)]
pub struct Columns {
    pub digits: usize,
    pub two_numbers: bool,
    /// The width of one side in the split view, or of the whole row in the unified view.
    pub pane: usize,
    pub code: usize,
}

impl Columns {
    pub(super) fn new(shape: Shape, lines: usize) -> Self {
        let digits = lines.to_string().len().max(3);
        let two_numbers = !shape.split && shape.width >= TWO_NUMBERS_FROM;
        let inside = shape.width.saturating_sub(2);
        let pane = if shape.split { inside.saturating_sub(1) / 2 } else { inside };
        let gutter = (digits + 1) * if two_numbers { 2 } else { 1 } + 2;
        Self { digits, two_numbers, pane, code: pane.saturating_sub(gutter).max(8) }
    }
}

#[derive(Default)]
pub struct Layout {
    pub rows: Vec<Row>,
    pub notes: Vec<Note>,
    pub path: Option<RepoPath>,
    /// `None` at the two ends of the stream, and until the file is compared.
    pub text: Option<Text>,
    pub columns: Columns,
    pub folded: bool,
    /// For the header of a file under a heading: what a card's lower edge would say.
    pub claim: Vec<String>,
    /// The rows of the brief, below which the key for the top leaves the cursor.
    pub brief_rows: usize,
    pub moved: Vec<Moved>,
    /// The side and number of each long line whose fold hides a change.
    pub cut_lines: HashSet<(usize, usize)>,
    /// By the row at which a flagged line starts: its sign, and the index of the note below it.
    pub flagged: HashMap<usize, (Span<'static>, usize)>,
    /// The stretches of lines that have rows, on the old side and on the new.
    pub stretches: [Vec<Range<usize>>; 2],
}

/// A file and the lines that are loaded: those near its changes, or all once context was expanded.
pub struct Text {
    pub file: File,
    pub(super) whole: Option<Arc<[Excerpt; 2]>>,
    /// Every line ends in CRLF, so the header says so once and no line shows it.
    pub crlf: bool,
}

impl Text {
    /// With its line end.
    pub fn raw(&self, side: Side, line: usize) -> &[u8] {
        let held = [&self.file.review.old, &self.file.review.new][side as usize];
        self.whole.as_ref().map_or(held, |whole| &whole[side as usize]).line(line).unwrap_or_default()
    }

    pub fn line(&self, side: Side, line: usize) -> &[u8] {
        let source = self.file.review.notebook.as_ref().and_then(|sides| sides[side as usize].source(line));
        wrap::content(source.map_or_else(|| self.raw(side, line), |source| source.text.as_bytes()), self.crlf)
    }

    /// What the highlighter gets for a line, with its line end. Of a notebook it gets the code alone.
    pub fn to_colour(&self, side: Side, line: usize) -> &[u8] {
        let Some(sides) = &self.file.review.notebook else { return self.raw(side, line) };
        let code = sides[side as usize].source(line).filter(|source| source.is_code);
        code.map_or("\n", |code| &code.text).as_bytes()
    }

    /// A file name that tells the highlighter the language.
    pub fn language(&self) -> String {
        let review = &self.file.review;
        let Some(sides) = &review.notebook else { return review.path.to_string() };
        format!("cell{}", sides.iter().rev().find_map(|side| side.ending.as_deref()).unwrap_or(".py"))
    }
}

#[derive(Default)]
pub struct Row {
    pub body: Body,
    /// The content of the column of cards: indexes of a note and of one of its lines.
    pub aside: Option<(usize, usize)>,
    /// The note that describes this row. Its title stays pinned at the top once it has scrolled away.
    pub heading: Option<usize>,
    /// The index of the row's hunk within the file.
    pub hunk: Option<usize>,
    /// An index into the file's spans.
    pub span: Option<usize>,
}

#[derive(Default)]
pub enum Body {
    #[default]
    Blank,
    Header,
    /// Unchanged lines that are hidden, and the one among them that starts the enclosing definition.
    Skip(Run, Option<usize>),
    /// A note, and which of its lines.
    Note(usize, usize),
    /// The old side and the new. Unified, an unchanged line has both and a changed line has one.
    Code([Option<Piece>; 2]),
}

/// The part of a wrapped line that is on one row.
#[derive(Clone)]
pub struct Piece {
    pub line: usize,
    pub changed: bool,
    pub part: Part,
}

/// Text that is not code: a card, a comment, a gap or a remark.
pub struct Note {
    pub about: About,
    pub lines: Vec<Line<'static>>,
    /// A one-line form, for pinning at the top.
    pub title: Option<Line<'static>>,
    pub first_row: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum About {
    Nothing,
    /// A rationale, by its index: its card, or a reminder of it.
    Card(usize),
    Reminder(usize),
    Comment(CommentId),
    Gap(Box<Gap>),
    /// A flag by its key, and which of its findings.
    Flag(String, usize),
    /// The fold of a notebook's outputs, or of part of a very long line.
    Abridged(Run),
    /// The list of an edit's repeats, by the index of the edit.
    Repeats(usize),
    /// The line that stands for some of a file's own hunks, which are repeats.
    FoldedRepeats,
    /// The notice that offers to name a checkout.
    Checkout(RepoPath),
}

impl Row {
    /// The line that it shows, or begins to skip: the new side's if it has both.
    pub fn line(&self) -> Option<(Side, usize)> {
        self.line_on(Side::New)
            .map(|line| (Side::New, line))
            .or(self.line_on(Side::Old).map(|line| (Side::Old, line)))
    }

    pub fn line_on(&self, side: Side) -> Option<usize> {
        match &self.body {
            Body::Code(sides) => sides[side as usize].as_ref().map(|piece| piece.line),
            Body::Skip(lines, _) => Some([&lines.old, &lines.new][side as usize].start),
            _ => None,
        }
    }
}
