//! Reads a JSON body into a typed request, and reports every fault at once, each with its field.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::str::FromStr;

use super::limits::{ITEMS, SHORT_TEXT};
use crate::error::{Error, Result};
use crate::model::{Json, Rationale, parse_rationales};
use crate::text;

const FAULTS_SHOWN: usize = 50;

pub(super) trait Request: Sized {
    /// A faulty field gives a placeholder, which `parse` never lets out.
    fn read(fields: &Fields<'_>) -> Self;

    fn parse(body: &Json) -> Result<Self> {
        if !body.is_object() {
            return Err(Error::invalid("the request must be a JSON object"));
        }
        let faults = RefCell::default();
        let request =
            Self::read(&Fields { members: possible_fields(body), path: String::new(), faults: &faults });
        all_of(faults.into_inner()).map_or(Ok(request), Err)
    }
}

fn all_of(mut faults: Vec<Error>) -> Option<Error> {
    let total = faults.len();
    if total <= 1 {
        return faults.pop();
    }
    let mut cause = format!("the request has {total} faults:");
    for fault in faults.iter().take(FAULTS_SHOWN) {
        cause.push_str(&format!("\n  {}", fault.to_string().replace('\n', "\n  ")));
    }
    if total > FAULTS_SHOWN {
        cause.push_str(&format!("\n  and {} more", total - FAULTS_SHOWN));
    }
    Some(Error::invalid(cause).hint("Nothing was stored. Correct them and call again."))
}

/// One JSON object of a request. Null counts as absent, and unknown fields are passed over.
pub(super) struct Fields<'a> {
    members: Vec<(String, Json)>,
    path: String,
    faults: &'a RefCell<Vec<Error>>,
}

impl<'a> Fields<'a> {
    /// A field as it came, null included.
    pub fn raw(&self, name: &str) -> Option<&Json> {
        let exact = self.members.iter().rfind(|(key, _)| key == name);
        exact.or_else(|| self.members.iter().find(|(key, _)| same_field(key, name))).map(|(_, value)| value)
    }

    fn get(&self, name: &str) -> Option<&Json> {
        self.raw(name).filter(|value| !value.is_null())
    }

    pub fn report(&self, error: Error) {
        self.faults.borrow_mut().push(error);
    }

    /// Notes that "`name` `problem`".
    pub fn fault<T>(&self, name: &str, problem: &str) -> Option<T> {
        self.report(Error::invalid(format!("`{}{name}` {problem}", self.path)));
        None
    }

    pub fn text(&self, name: &str, most: usize) -> String {
        match self.get(name) {
            None => self.fault(name, "is missing"),
            Some(value) if value.read::<String>().is_some_and(|text| tidy(&text).is_empty()) => {
                self.fault(name, "is empty")
            }
            Some(value) => self.as_text(name, value, most),
        }
        .unwrap_or_default()
    }

    /// `None` for blank text too.
    pub fn optional_text(&self, name: &str, most: usize) -> Option<String> {
        self.as_text(name, self.get(name)?, most).filter(|text| !text.is_empty())
    }

    /// Text in which spacing matters.
    pub fn verbatim(&self, name: &str, most: usize) -> Option<String> {
        let value = self.get(name)?;
        self.as_text(name, value, most).and(value.read())
    }

    fn as_text(&self, name: &str, value: &Json, most: usize) -> Option<String> {
        match value.read::<String>().as_deref().map(tidy) {
            None => self.fault(name, "must be a string"),
            Some(text) if text.len() > most && text.chars().count() > most => {
                self.fault(name, &format!("is too long: the limit is {most} characters"))
            }
            text => text,
        }
    }

    pub fn word<T: FromStr<Err = Error>>(&self, name: &str) -> Option<T> {
        self.as_word(name, &self.optional_text(name, SHORT_TEXT)?)
    }

    pub fn as_word<T: FromStr<Err = Error>>(&self, name: &str, word: &str) -> Option<T> {
        let parsed = text::cut(&text::safe(word), 60).parse();
        parsed
            .map_err(|error: Error| {
                self.report(Error { cause: format!("`{}{name}`: {}", self.path, error.cause), ..error });
            })
            .ok()
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.get(name)?.read::<bool>().or_else(|| self.fault(name, "must be true or false"))
    }

    pub fn number(&self, name: &str, range: RangeInclusive<u64>) -> Option<u64> {
        self.get(name)?.read::<u64>().filter(|number| range.contains(number)).or_else(|| {
            self.fault(name, &format!("must be a whole number from {} to {}", range.start(), range.end()))
        })
    }

    pub fn object(&self, name: &str) -> Option<Json> {
        Some(self.get(name)?)
            .filter(|value| value.is_object())
            .cloned()
            .or_else(|| self.fault(name, "must be a JSON object"))
    }

    /// Reads the object under `name`.
    pub fn nested<T>(&self, name: &str, read: impl FnOnce(&Fields<'_>) -> T) -> Option<T> {
        self.within(name, self.get(name)?).map(|fields| read(&fields))
    }

    /// Reads each object of the list under `name`.
    pub fn each<T>(&self, name: &str, read: impl Fn(&Fields<'_>) -> T) -> Vec<T> {
        self.items(name).filter_map(|(name, item)| Some(read(&self.within(&name, &item)?))).collect()
    }

    /// A list of short strings, without the blank ones.
    pub fn texts(&self, name: &str) -> Vec<String> {
        let texts = self.items(name).filter_map(|(name, item)| self.as_text(&name, &item, SHORT_TEXT));
        texts.filter(|text| !text.is_empty()).collect()
    }

    pub fn rationales(&self) -> Vec<Rationale> {
        let Some(rationales) = self.get("changeRationales") else { return Vec::new() };
        parse_rationales(rationales, "changeRationales")
            .map_err(|error| self.report(error))
            .unwrap_or_default()
    }

    fn items(&self, name: &str) -> impl Iterator<Item = (String, Json)> {
        let items = self.get(name).and_then(|value| match Vec::from_iter(value.items().take(ITEMS + 1)) {
            _ if !value.is_array() => self.fault(name, "must be a JSON array"),
            items if items.len() > ITEMS => {
                self.fault(name, &format!("has too many entries: the limit is {ITEMS}"))
            }
            items => Some(items),
        });
        items.into_iter().flatten().enumerate().map(move |(index, item)| (format!("{name}[{index}]"), item))
    }

    /// The fields with these names, as they came, in an object of their own.
    pub fn kept(&self, names: &[&str], keep: impl Fn(&Json) -> bool) -> Json {
        let sent = names.iter().filter_map(|&name| Some((name, self.raw(name).filter(|value| keep(value))?)));
        Json::of(&BTreeMap::from_iter(sent)).unwrap_or_default()
    }

    fn within(&self, name: &str, object: &Json) -> Option<Fields<'a>> {
        if !object.is_object() {
            return self.fault(name, "must be a JSON object");
        }
        let path = format!("{}{name}.", self.path);
        Some(Fields { members: possible_fields(object), path, faults: self.faults })
    }
}

/// A field's name is a word. Keeping only such keys saves memory on a free-form object, such as a snapshot by path.
fn possible_fields(object: &Json) -> Vec<(String, Json)> {
    let is_word = |key: &str| key.bytes().all(|byte| byte.is_ascii_alphabetic() || b"_-".contains(&byte));
    object.members().filter(|(key, _)| is_word(key)).collect()
}

/// Whether `key` is the camelCase `name` in any letter case, or in snake_case or kebab-case.
pub fn same_field(key: &str, name: &str) -> bool {
    let letters = key.bytes().filter(|byte| !b"_-".contains(byte));
    letters.map(|byte| byte.to_ascii_lowercase()).eq(name.bytes().map(|byte| byte.to_ascii_lowercase()))
}

fn tidy(text: &str) -> String {
    text.replace('\0', "").replace("\r\n", "\n").replace('\r', "\n").trim().to_owned()
}
