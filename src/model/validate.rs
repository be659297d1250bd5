//! Rationales from JSON, with every fault reported at once.

use serde_json::{Map, Value};

use super::{Hunk, Json, Rationale, first_lines};
use crate::error::{Error, Result};

const LONGEST_LABEL: usize = 1_000;
/// Room for the longest path that a system allows, with each byte spelt as `\xE9`.
const LONGEST_PATH: usize = 32_768;
const LONGEST_TEXT: usize = 20_000;
pub const MOST_HUNKS: usize = 10_000;
/// The size of the list of faults. A longer one would hide the first fault.
const FAULT_BYTES: usize = 10_000;
/// Finding a fault's place is slow, and no more than these fit in `FAULT_BYTES`.
const MOST_PLACES: usize = 400;

const SHAPE: &str = "A rationale is {label, file_path, summary, why, impact}, all filled in, and optional hunks: [{\"header\": \"@@ -10,6 +10,14 @@\"}].";

/// `origin` names where the value came from, such as a flag.
pub fn parse_rationales(json: &Json, origin: &str) -> Result<Vec<Rationale>> {
    let mut reader = Reader::default();
    let locate = |_: &str| origin.to_owned();
    // To save memory, a list is parsed an entry at a time.
    for entry in json.items() {
        reader.rationale(&serde_json::from_str(entry.text())?, "", &locate);
    }
    if !json.is_array() {
        reader.document(&serde_json::from_str(json.text())?, &locate);
    }
    reader.finish()
}

#[derive(Default)]
pub(super) struct Reader {
    rationales: Vec<Rationale>,
    /// How many entries were seen, valid or not.
    seen: usize,
    pub faults: Vec<String>,
}

/// Names the place of the value at a JSON pointer, such as `notes.json:12:3`.
type Locate<'a> = &'a dyn Fn(&str) -> String;

impl Reader {
    /// Takes an array of rationales, one rationale, a deliver payload, or the sidecar file of `hunk`.
    pub fn document(&mut self, value: &Value, locate: Locate<'_>) {
        let Value::Object(object) = value else { return self.list(value, "", locate) };
        let is_one = ["file_path", "label", "why", "impact"].iter().any(|name| field(object, name).is_some());
        match (
            ["change_rationales", "rationales"].iter().find_map(|name| field(object, name)),
            field(object, "files"),
        ) {
            (Some((key, list)), _) => self.list(list, &format!("/{key}"), locate),
            (None, Some((key, Value::Array(files)))) if !is_one => {
                for (index, file) in files.iter().enumerate() {
                    self.sidecar(file, &format!("/{key}/{index}"), locate);
                }
            }
            _ if is_one => self.rationale(value, "", locate),
            // A deliver payload need not have any.
            _ if field(object, "summary").is_some() => {}
            _ => self.faults.push(format!(
                "{}: the object has no `changeRationales`, and is no rationale itself",
                locate("")
            )),
        }
    }

    pub fn rationale(&mut self, value: &Value, pointer: &str, locate: Locate<'_>) {
        self.entry(value, pointer, locate, Entry::rationale);
    }

    fn list(&mut self, value: &Value, pointer: &str, locate: Locate<'_>) {
        match value {
            Value::Array(entries) => {
                for (index, entry) in entries.iter().enumerate() {
                    self.rationale(entry, &format!("{pointer}/{index}"), locate);
                }
            }
            Value::Null if !pointer.is_empty() => {}
            _ => self.faults.push(format!("{}: expected an array of rationales", locate(pointer))),
        }
    }

    fn sidecar(&mut self, file: &Value, pointer: &str, locate: Locate<'_>) {
        let text = |name: &str| file.get(name).and_then(Value::as_str).map(str::trim).unwrap_or_default();
        if text("path").is_empty() {
            self.faults.push(format!("{}: `path` is missing", locate(pointer)));
        }
        for (index, note) in
            file.get("annotations").and_then(Value::as_array).into_iter().flatten().enumerate()
        {
            let read = |entry: &mut Entry<'_>| entry.annotation(text("path"), text("summary"));
            self.entry(note, &format!("{pointer}/annotations/{index}"), locate, read);
        }
    }

    fn entry<'a>(
        &mut self,
        value: &'a Value,
        pointer: &str,
        locate: Locate<'_>,
        read: impl Fn(&mut Entry<'a>) -> Rationale,
    ) {
        self.seen += 1;
        let mut file = String::new();
        let faults = match value {
            Value::Object(object) => {
                let mut entry = Entry { object, faults: Vec::new() };
                let rationale = read(&mut entry);
                if !entry.faults.is_empty() && !rationale.file_path.is_empty() {
                    file = format!(" ({})", crate::text::cut(&crate::text::safe(&rationale.file_path), 80));
                }
                self.rationales.push(rationale);
                entry.faults
            }
            _ => vec!["it is not an object".into()],
        };
        if !faults.is_empty() {
            let place = if self.faults.len() < MOST_PLACES { locate(pointer) } else { String::new() };
            self.faults.push(format!("{place}: rationale {}{file}: {}", self.seen, faults.join(", ")));
        }
    }

    pub fn finish(self) -> Result<Vec<Rationale>> {
        if self.faults.is_empty() {
            Ok(self.rationales)
        } else {
            Err(Error::invalid(first_lines(self.faults, FAULT_BYTES).join("\n")).hint(SHAPE))
        }
    }
}

/// A key as it is written, and its value. `filePath`, `FilePath` and `file-path` are all `file_path`.
fn field<'a>(object: &'a Map<String, Value>, name: &str) -> Option<(&'a String, &'a Value)> {
    fn letters(key: &str) -> impl Iterator<Item = u8> {
        key.bytes().filter(|byte| !b"_-".contains(byte)).map(|byte| byte.to_ascii_lowercase())
    }
    // There are few keys, so a look at each is quicker than a hash.
    let exact = object.iter().find(|(key, _)| *key == name);
    exact.or_else(|| object.iter().find(|(key, _)| letters(key).eq(letters(name))))
}

struct Entry<'a> {
    object: &'a Map<String, Value>,
    faults: Vec<String>,
}

impl<'a> Entry<'a> {
    fn value(&self, name: &str) -> Option<&'a Value> {
        field(self.object, name).map(|(_, value)| value).filter(|value| !value.is_null())
    }

    fn text(&mut self, name: &str, longest: usize) -> String {
        let fault = match self.value(name) {
            None => "is missing".into(),
            Some(Value::String(text)) if text.trim().is_empty() => "is empty".into(),
            Some(Value::String(text)) if text.len() > longest && text.chars().count() > longest => {
                format!("is over {longest} characters")
            }
            // A name may begin or end with a space.
            Some(Value::String(text)) => {
                return if name == "file_path" { text } else { text.trim() }.to_owned();
            }
            Some(_) => "is not a string".into(),
        };
        self.faults.push(format!("`{name}` {fault}"));
        String::new()
    }

    fn rationale(&mut self) -> Rationale {
        Rationale {
            label: self.text("label", LONGEST_LABEL),
            file_path: self.text("file_path", LONGEST_PATH),
            summary: self.text("summary", LONGEST_TEXT),
            why: self.text("why", LONGEST_TEXT),
            impact: self.text("impact", LONGEST_TEXT),
            hunks: self.hunks(),
        }
    }

    fn hunks(&mut self) -> Vec<Hunk> {
        let hunks = match self.value("hunks") {
            None => &[],
            Some(Value::Array(hunks)) if hunks.len() > MOST_HUNKS => {
                self.faults.push(format!("`hunks` has over {MOST_HUNKS} entries"));
                &[][..]
            }
            Some(Value::Array(hunks)) => hunks,
            Some(one) => std::slice::from_ref(one),
        };
        let read = hunks
            .iter()
            .enumerate()
            .map(|(index, value)| hunk(value).map_err(|fault| format!("`hunks[{index}]` {fault}")));
        let mut hunks = Vec::with_capacity(read.len());
        hunks.extend(read.filter_map(|hunk| hunk.map_err(|fault| self.faults.push(fault)).ok()));
        hunks
    }

    /// An annotation in a sidecar file. It has no label or impact. Its ranges count from 1 and include both ends.
    fn annotation(&mut self, path: &str, file_summary: &str) -> Rationale {
        let summary = self.text("summary", LONGEST_TEXT);
        let mut side = |name: &str| {
            let ends = self.value(name)?.as_array().map(|ends| ends.iter().map(number).collect::<Vec<_>>());
            match ends.as_deref() {
                Some(&[Some(first @ 1..), Some(last)]) if first <= last => Some((first, last - first + 1)),
                _ => {
                    self.faults.push(format!("`{name}` is not [first, last]"));
                    None
                }
            }
        };
        let ((old_start, old_lines), (new_start, new_lines)) =
            (side("oldRange").unzip(), side("newRange").unzip());
        let hunk = Hunk { header: None, old_start, old_lines, new_start, new_lines };
        Rationale {
            label: summary.lines().next().unwrap_or_default().chars().take(LONGEST_LABEL).collect(),
            file_path: path.to_owned(),
            why: self.value("rationale").and_then(Value::as_str).unwrap_or(file_summary).to_owned(),
            impact: String::new(),
            hunks: Some(hunk).filter(|hunk| *hunk != Hunk::default()).into_iter().collect(),
            summary,
        }
    }
}

/// `10`, `10.0` or `"10"`.
fn number(value: &Value) -> Option<u32> {
    let text = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned());
    text.strip_suffix(".0").unwrap_or(&text).parse().ok()
}

fn hunk(value: &Value) -> Result<Hunk, String> {
    let header = |value: &Value| match value.as_str().map(str::trim) {
        Some(text) if text.len() <= LONGEST_TEXT => Ok(Some(text.to_owned()).filter(|text| !text.is_empty())),
        _ => Err(format!("has a header that is not a string of at most {LONGEST_TEXT} characters")),
    };
    let hunk = match value {
        Value::Object(object) => {
            let entry = Entry { object, faults: Vec::new() };
            let count = |name: &str| {
                entry
                    .value(name)
                    .map(|value| {
                        number(value).ok_or_else(|| format!("has a `{name}` that is no line number"))
                    })
                    .transpose()
            };
            Hunk {
                header: entry.value("header").map(header).transpose()?.flatten(),
                old_start: count("old_start")?,
                old_lines: count("old_lines")?,
                new_start: count("new_start")?,
                new_lines: count("new_lines")?,
            }
        }
        _ => Hunk { header: header(value)?, ..Hunk::default() },
    };
    match hunk {
        Hunk { header: None, old_start: None, new_start: None, .. } => {
            Err("needs a `header`, `old_start` or `new_start`".into())
        }
        hunk => Ok(hunk),
    }
}
