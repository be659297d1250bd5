//! Everything that the commands print. Foreign text in it cannot drive the terminal.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io::{BufWriter, Write, stderr, stdout};

use serde::Serialize;

use crate::error::{Error, Result};
use crate::model::{Json, JsonLine};
use crate::text;

/// Prints lines. A foreign value that must stay on its line goes through `text::safe` first.
pub fn print(lines: &str) -> Result<()> {
    Ok(writeln!(stdout().lock(), "{}", text::safe_lines(lines))?)
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    print_json_text(&Json::of(value)?)
}

/// Prints indented JSON, a line at a time.
pub fn print_json_text(json: &Json) -> Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, stdout().lock());
    for line in json.lines() {
        writeln!(out, "{}", JsonLine { key: &escaped(line.key), value: &escaped(line.value), ..line })?;
    }
    Ok(out.flush()?)
}

/// Writes what a terminal would obey or hide as a `\u` escape.
fn escaped(json: &str) -> Cow<'_, str> {
    if text::is_plain(json.as_bytes()) {
        return json.into();
    }
    let mut escaped = String::with_capacity(json.len());
    text::glyphs(json.as_bytes(), |glyph| match json[glyph.at..].chars().next().filter(|_| glyph.stand_in) {
        Some(hidden) => {
            hidden.encode_utf16(&mut [0; 2]).iter().for_each(|unit| _ = write!(escaped, "\\u{unit:04x}"));
        }
        None => escaped.push_str(&glyph.text),
    });
    escaped.into()
}

/// Prints lines on standard error. If that fails there is nobody left to tell.
pub fn note(lines: &str) {
    _ = writeln!(stderr().lock(), "{}", text::safe_lines(lines));
}

pub fn report(error: &Error) {
    note(&format!("error: {}", error.cause));
    if let Some(hint) = &error.hint {
        note(&format!("hint: {hint}"));
    }
}

/// Rows of foreign text as safe lines, in columns.
pub fn table<const COLUMNS: usize>(rows: Vec<[String; COLUMNS]>) -> String {
    let rows: Vec<[String; COLUMNS]> = rows.into_iter().map(|row| row.map(text::safe)).collect();
    let widths: [usize; COLUMNS] = std::array::from_fn(|column| {
        rows.iter().map(|row| text::width(&row[column])).max().unwrap_or_default()
    });
    let line = |row: &[String; COLUMNS]| {
        let cells = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| cell.clone() + &" ".repeat(width + 2 - text::width(cell)));
        cells.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
