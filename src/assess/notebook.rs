//! Which lines of a Jupyter notebook are cells' source, and which are outputs.
//!
//! This only changes how lines are drawn. The diff, coverage and line numbers are those of the JSON.

use std::collections::HashMap;
use std::ops::Range;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::diff::Lines;
use crate::model::RepoPath;

/// One side of a notebook. It is empty for a side that is missing or is no notebook.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Notebook {
    /// The file ending of its code, such as `.py`.
    pub ending: Option<String>,
    sources: HashMap<usize, SourceLine>,
    /// In order.
    outputs: Vec<Range<usize>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLine {
    /// Without JSON's quotes and escapes, and with a line end.
    pub text: String,
    pub is_code: bool,
}

#[derive(Deserialize)]
struct Document<'a> {
    #[serde(borrow)]
    cells: Vec<Cell<'a>>,
    #[serde(default)]
    metadata: serde_json::Value,
}

#[derive(Deserialize)]
struct Cell<'a> {
    cell_type: String,
    #[serde(borrow)]
    source: &'a RawValue,
    #[serde(borrow)]
    outputs: Option<&'a RawValue>,
}

impl Notebook {
    /// Both sides of the file at `path`, if it is named like a notebook.
    pub(super) fn sides(path: &RepoPath, sides: [&Lines<'_>; 2]) -> Option<Box<[Self; 2]>> {
        let is_notebook =
            path.as_path().extension().is_some_and(|ending| ending.eq_ignore_ascii_case("ipynb"));
        is_notebook.then(|| Box::new(sides.map(|side| Self::read(side).unwrap_or_default())))
    }

    fn read(lines: &Lines<'_>) -> Option<Self> {
        let bytes = lines.bytes();
        let document: Document<'_> =
            serde_json::from_slice(bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes)).ok()?;
        let ends = Vec::from_iter(memchr::memchr_iter(b'\n', bytes));
        let lines_of = |raw: &RawValue| {
            let start = raw.get().as_ptr().addr() - bytes.as_ptr().addr();
            [start, start + raw.get().len()].map(|at| ends.partition_point(|&end| end < at))
        };
        let ending = document.metadata["language_info"]["file_extension"].as_str().map(str::to_owned);
        let mut notebook = Self { ending, ..Self::default() };
        for cell in document.cells {
            // The lines of the two brackets may hold other things.
            notebook.outputs.extend(cell.outputs.map(lines_of).map(|[first, last]| first + 1..last));
            let strings: Vec<&RawValue> = serde_json::from_str(cell.source.get()).unwrap_or_default();
            for (index, raw) in strings.iter().enumerate() {
                let [line, _] = lines_of(raw);
                let whole = lines.line(line).trim_ascii();
                let Ok(mut text) = serde_json::from_str::<String>(raw.get()) else { continue };
                if index + 1 == strings.len() && !text.ends_with('\n') {
                    text.push('\n');
                }
                // A string that is not exactly one line of code stays JSON: it would be drawn as what it is not.
                if whole.strip_suffix(b",").unwrap_or(whole) == raw.get().as_bytes()
                    && text.find('\n').is_some_and(|end| end + 1 == text.len())
                {
                    notebook.sources.insert(line, SourceLine { text, is_code: cell.cell_type == "code" });
                }
            }
        }
        Some(notebook)
    }

    pub fn source(&self, line: usize) -> Option<&SourceLine> {
        self.sources.get(&line)
    }

    pub fn is_output(&self, line: usize) -> bool {
        self.outputs
            .get(self.outputs.partition_point(|lines| lines.end <= line))
            .is_some_and(|lines| lines.contains(&line))
    }
}

#[test]
fn only_whole_lines_are_source_or_output() {
    let text = r##"{"cells": [{"cell_type": "code", "outputs": [
        {"text": "1"}
        ], "source": [
        "a = \"1\"\n",
        "# joined to ",
        "the next\n",
        "two\nlines\n",
        "b\n", "c\n",
        "last"
    ]}]}"##;
    let notebook = Notebook::read(&Lines::new(text.as_bytes())).unwrap_or_default();
    let sources = (0..10).filter_map(|line| Some((line, notebook.source(line)?.text.as_str())));
    assert_eq!(Vec::from_iter(sources), [(3, "a = \"1\"\n"), (5, "the next\n"), (8, "last\n")]);
    assert_eq!(Vec::from_iter((0..10).filter(|&line| notebook.is_output(line))), [1]);
}
