//! JSON as agents and people save it: in any Unicode encoding, as JSON Lines, in Markdown fences, or with comments.

use std::collections::HashMap;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use serde_json::Value;
use serde_json::value::RawValue;

use super::loose_json::without_comments_and_trailing_commas;
use super::validate::Reader;
use super::{Json, JsonSize, Rationale};
use crate::error::{Context, Error, Kind, Result};
use crate::text;

const LARGEST_FILE: u64 = 64 << 20;

/// One JSON value. `origin` names where the bytes came from.
pub fn read_json(bytes: &[u8], origin: &str) -> Result<Json> {
    let mut file = JsonFile::as_written(bytes, origin)?;
    file.make_strict();
    let mut faults = Vec::new();
    match (&file.values(&mut faults)[..], faults.is_empty()) {
        ([only], true) => Json::parse(only).map_err(|(part, error)| broken(file.fault(part, &error))),
        ([_, second, ..], true) => {
            Err(broken(format!("{}: there is more than one JSON value", file.place(second))))
        }
        _ => Err(broken(faults.join("\n"))),
    }
}

fn broken(cause: String) -> Error {
    Error::invalid(cause).hint("Correct the JSON there and try again.")
}

pub fn read_rationales(bytes: &[u8], origin: &str) -> Result<Vec<Rationale>> {
    if bytes.len() > JsonSize::MOST_VALUES && JsonSize::of(bytes).values > JsonSize::MOST_VALUES {
        let cause = format!("{origin} holds too many JSON values: the limit is {}", JsonSize::MOST_VALUES);
        return Err(Error::new(Kind::TooLarge, cause).hint("Split it into several files."));
    }
    let mut file = JsonFile::as_written(bytes, origin)?;
    let mut reader = Reader::default();
    // Most files are one strict list, and then this one pass is enough to find the entries.
    if let Ok(entries) = serde_json::from_str::<Vec<&RawValue>>(&file.text) {
        entries.iter().for_each(|entry| file.read(entry.get(), true, &mut reader));
        return reader.finish();
    }
    file.make_strict();
    for raw in file.values(&mut reader.faults) {
        // To save memory, a list is parsed an entry at a time, and the rest of a deliver payload not at all.
        match serde_json::from_str::<Vec<&RawValue>>(descend(raw, "/changeRationales").unwrap_or(raw)) {
            Ok(entries) => entries.iter().for_each(|entry| file.read(entry.get(), true, &mut reader)),
            Err(_) => file.read(raw, false, &mut reader),
        }
    }
    reader.finish()
}

/// `-` is standard input. A pipe can be read only once, so what it held is kept for the next call.
pub fn read_rationale_file(path: &Path) -> Result<Vec<Rationale>> {
    static PIPES: std::sync::Mutex<Vec<(std::path::PathBuf, Vec<u8>)>> = std::sync::Mutex::new(Vec::new());
    let path = if path == Path::new("-") { Path::new("/dev/stdin") } else { path };
    let origin = text::safe(path.as_os_str().as_encoded_bytes());
    let mut pipes = PIPES.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    if let Some((_, bytes)) = pipes.iter().find(|(pipe, _)| pipe == path) {
        return read_rationales(bytes, &origin);
    }
    let too_large = || {
        Error::new(Kind::TooLarge, format!("{origin} is over {} MiB", LARGEST_FILE >> 20))
            .hint("Split it into several files.")
    };
    if path.metadata().is_ok_and(|found| found.len() > LARGEST_FILE) {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes))
        .context(|| format!("cannot read {origin}"))
        .map_err(|error| Error {
            hint: error.hint.clone().or_else(|| Some("Give the path of a JSON file of rationales.".into())),
            ..error
        })?;
    if bytes.len() as u64 > LARGEST_FILE {
        return Err(too_large());
    }
    let rationales = read_rationales(&bytes, &origin);
    pipes.extend((!path.is_file()).then(|| (path.to_owned(), bytes)));
    rationales
}

struct JsonFile<'a> {
    origin: &'a str,
    text: String,
    /// Most files are one strict value, which is far quicker to tell than to search for values.
    is_one_value: bool,
}

impl<'a> JsonFile<'a> {
    fn as_written(bytes: &[u8], origin: &'a str) -> Result<Self> {
        Ok(Self { origin, text: text::decode(bytes).context(|| origin)?, is_one_value: false })
    }

    fn make_strict(&mut self) {
        self.is_one_value = serde_json::from_str::<&RawValue>(&self.text).is_ok();
        if !self.is_one_value {
            for stretch in self.stretches() {
                let strict = without_comments_and_trailing_commas(&self.text[stretch.clone()]);
                self.text.replace_range(stretch, &strict);
            }
        }
    }

    /// `raw` is a part of the text: an entry of a list, or else a whole document.
    fn read(&self, raw: &str, is_entry: bool, reader: &mut Reader) {
        let locate = |pointer: &str| self.place(descend(raw, pointer).unwrap_or(raw));
        match serde_json::from_str::<Value>(raw) {
            Ok(value) if is_entry => reader.rationale(&value, "", &locate),
            Ok(value) => reader.document(&value, &locate),
            Err(error) => reader.faults.push(self.fault(raw, &error)),
        }
    }

    /// The text of each value. After a syntax error it continues only if the file looks like JSON Lines.
    fn values(&self, faults: &mut Vec<String>) -> Vec<&str> {
        if self.is_one_value {
            return vec![self.text.trim()];
        }
        let mut values = Vec::new();
        for mut rest in self.stretches().into_iter().map(|stretch| &self.text[stretch]) {
            while !rest.trim().is_empty() {
                let mut stream = serde_json::Deserializer::from_str(rest).into_iter::<&RawValue>();
                if let Some(value) = stream
                    .next()
                    .and_then(|read| read.map_err(|error| faults.push(self.fault(rest, &error))).ok())
                {
                    values.push(value.get());
                    // Files that were joined by `cat` each bring their byte-order mark.
                    rest = rest[stream.byte_offset()..]
                        .trim_start_matches(|c: char| c.is_whitespace() || c == '\u{FEFF}');
                    continue;
                }
                let is_a_line = rest.trim_start().starts_with("{\"");
                match rest.trim_start().split_once('\n') {
                    Some((_, next)) if is_a_line && next.starts_with('{') && faults.len() < 100 => {
                        rest = next
                    }
                    _ => break,
                }
            }
        }
        if values.is_empty() && faults.is_empty() {
            faults.push(format!("{}: it is empty, where JSON was expected", self.origin));
        }
        values
    }

    /// The fenced blocks that hold JSON, if it is Markdown; else all of it.
    fn stretches(&self) -> Vec<Range<usize>> {
        let (mut blocks, mut opened, mut at) = (Vec::new(), None, 0);
        for line in self.text.split_inclusive('\n') {
            if ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence)) {
                match opened.take() {
                    Some(start) => blocks.push(start..at),
                    None => opened = Some(at + line.len()),
                }
            }
            at += line.len();
        }
        blocks.extend(opened.map(|start| start..at));
        blocks.retain(|block| {
            let text = self.text[block.clone()].trim_start();
            let is_json = |text: &str| text.trim_start().starts_with(['[', '{']);
            is_json(text) || text.starts_with('/') && is_json(&without_comments_and_trailing_commas(text))
        });
        if blocks.is_empty() {
            blocks.push(0..at);
        }
        blocks
    }

    /// `error` came from parsing `part`, a slice of the text.
    fn fault(&self, part: &str, error: &serde_json::Error) -> String {
        let (line, column) = self.position(part);
        let column = error.column() + if error.line() == 1 { column - 1 } else { 0 };
        let message = error.to_string();
        let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
        let (line, column) = (line + error.line().saturating_sub(1), column.max(1));
        format!("{}:{line}:{column}: invalid JSON: {message}", self.origin)
    }

    fn position(&self, part: &str) -> (usize, usize) {
        let before = &self.text.as_bytes()[..part.as_ptr().addr() - self.text.as_ptr().addr()];
        let line_start = memchr::memrchr(b'\n', before).map_or(0, |end| end + 1);
        (memchr::memchr_iter(b'\n', before).count() + 1, before.len() - line_start + 1)
    }

    fn place(&self, part: &str) -> String {
        let (line, column) = self.position(part);
        format!("{}:{line}:{column}", self.origin)
    }
}

/// The text of the value at a JSON pointer.
fn descend<'a>(raw: &'a str, pointer: &str) -> Option<&'a str> {
    pointer.split('/').skip(1).try_fold(raw, |raw, step| match step.parse::<usize>() {
        Ok(index) => Some(serde_json::from_str::<Vec<&RawValue>>(raw).ok()?.get(index)?.get()),
        Err(_) => Some(serde_json::from_str::<HashMap<String, &RawValue>>(raw).ok()?.get(step)?.get()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const ONE: &str = r#"{"label": "L", "file_path": "a", "summary": "S", "why": "W", "impact": "I"}"#;

    fn read(text: &str) -> Result<Vec<Rationale>> {
        read_rationales(text.as_bytes(), "r.json")
    }

    #[test]
    fn every_saved_form_gives_the_same_rationales() {
        let clean = read(&format!("[{ONE}, {ONE}]")).unwrap();
        assert_eq!(clean.len(), 2);
        let respelt =
            ONE.replace("file_path", "filePath").replace("\"label\"", "\"hunks\": null, \"x\": 1, \"Label\"");
        for form in [
            format!("\u{FEFF}[\r\n{ONE},\r\n{respelt}]\r\n"),
            format!("{ONE}\n\n{ONE}\n"),
            format!(
                "// Why, in détail\n[{ONE}, /* and */ {}, // last\n]",
                ONE.replace('}', ", \"x\": \"//,]\",}")
            ),
            format!("See http://x/\n```jsonc\n// r.json\n[{ONE}, {ONE},]\n```\n"),
            format!("\u{FEFF}[{ONE}]\r\n\u{FEFF}[{ONE}]\r\n"),
            format!(r#"{{"summary": "Done", "changeRationales": [{ONE}, {ONE}]}}"#),
            format!("Here:\n```sh\nls\n```\n```json\n[{ONE}]\n```\nand\n~~~\n{ONE}\n~~~\n"),
        ] {
            assert_eq!(read(&form).unwrap(), clean, "{form}");
        }
    }

    #[test]
    fn a_sidecar_gives_a_rationale_for_each_annotation() {
        let sidecar = r#"{"files": [{"path": "a", "summary": "F", "annotations": [
            {"summary": "S", "rationale": "W", "newRange": [3, 5]}, {"summary": "T"}]}]}"#;
        let [first, second] = &read(sidecar).unwrap()[..] else { panic!() };
        assert_eq!(
            (first.hunks[0].new_start, first.hunks[0].new_lines, &*first.why),
            (Some(3), Some(3), "W")
        );
        assert_eq!((second.hunks.len(), &*second.label, &*second.why), (0, "T", "F"));
    }

    #[test]
    fn every_fault_is_named_with_its_place() {
        let text = format!(
            "[\n {},\n {ONE},\n 7,\n {}]",
            ONE.replace("\"W\"", "\" \""),
            r#"{"label": 1, "hunks": [{}]}"#
        );
        assert_eq!(
            read(&text).unwrap_err().cause,
            "r.json:2:2: rationale 1 (a): `why` is empty\n\
             r.json:4:2: rationale 3: it is not an object\n\
             r.json:5:2: rationale 4: `label` is not a string, `file_path` is missing, `summary` is missing, \
             `why` is missing, `impact` is missing, `hunks[0]` needs a `header`, `old_start` or `new_start`"
        );
        let lines = format!("{ONE}\n{{\"label\" 1}}\n{}\n", ONE.replace("\"I\"", "null"));
        assert_eq!(
            read(&lines).unwrap_err().cause,
            "r.json:2:10: invalid JSON: expected `:`\nr.json:3:1: rationale 2 (a): `impact` is missing"
        );
    }

    #[test]
    fn any_bytes_are_read_or_refused_by_name() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..3000 {
            let mut bytes = format!("```\n[{ONE}]\n{ONE}\n```").into_bytes();
            for _ in 0..random.usize(1..5) {
                let at = random.usize(..bytes.len());
                bytes[at] = if random.bool() { random.u8(..) } else { b"[]{}\"\n,`"[random.usize(..8)] };
            }
            for error in [read_rationales(&bytes, "r.json").err(), read_json(&bytes, "r.json").err()]
                .into_iter()
                .flatten()
            {
                assert!(error.cause.starts_with("r.json"), "{error}");
            }
        }
    }
}
