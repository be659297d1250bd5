//! Reads a JSON body into a typed request, and reports every fault at once, each with its field.

use std::cell::RefCell;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde_json::{Map, Value};

use super::limits::{ITEMS, SHORT_TEXT};
use crate::error::{Error, Result};
use crate::model::{Rationale, parse_rationales};
use crate::text;

const FAULTS_SHOWN: usize = 50;

pub(super) trait Request: Sized {
    /// A faulty field gives a placeholder, which `parse` never lets out.
    fn read(fields: &Fields<'_>) -> Self;

    fn parse(body: &Value) -> Result<Self> {
        if !body.is_object() {
            return Err(Error::invalid("the request must be a JSON object"));
        }
        let faults = RefCell::default();
        let request = Self::read(&Fields { object: body, path: String::new(), faults: &faults });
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
    object: &'a Value,
    path: String,
    faults: &'a RefCell<Vec<Error>>,
}

impl<'a> Fields<'a> {
    /// A field as it came, null included.
    pub fn raw(&self, name: &str) -> Option<&'a Value> {
        let respelt = || self.object.as_object()?.iter().find(|(key, _)| same_field(key, name));
        self.object.get(name).or_else(|| Some(respelt()?.1))
    }

    fn get(&self, name: &str) -> Option<&'a Value> {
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
            Some(value) if value.as_str().is_some_and(|text| tidy(text).is_empty()) => {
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
        self.as_text(name, value, most).and(value.as_str().map(str::to_owned))
    }

    fn as_text(&self, name: &str, value: &Value, most: usize) -> Option<String> {
        match value.as_str().map(tidy) {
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
        self.get(name)?.as_bool().or_else(|| self.fault(name, "must be true or false"))
    }

    pub fn number(&self, name: &str, range: RangeInclusive<u64>) -> Option<u64> {
        self.get(name)?.as_u64().filter(|number| range.contains(number)).or_else(|| {
            self.fault(name, &format!("must be a whole number from {} to {}", range.start(), range.end()))
        })
    }

    pub fn object(&self, name: &str) -> Option<Map<String, Value>> {
        self.get(name)?.as_object().cloned().or_else(|| self.fault(name, "must be a JSON object"))
    }

    /// Reads the object under `name`.
    pub fn nested<T>(&self, name: &str, read: impl FnOnce(&Fields<'_>) -> T) -> Option<T> {
        self.within(name, self.get(name)?).map(|fields| read(&fields))
    }

    /// Reads each object of the list under `name`.
    pub fn each<T>(&self, name: &str, read: impl Fn(&Fields<'_>) -> T) -> Vec<T> {
        self.items(name).filter_map(|(name, item)| Some(read(&self.within(&name, item)?))).collect()
    }

    /// A list of short strings, without the blank ones.
    pub fn texts(&self, name: &str) -> Vec<String> {
        let texts = self.items(name).filter_map(|(name, item)| self.as_text(&name, item, SHORT_TEXT));
        texts.filter(|text| !text.is_empty()).collect()
    }

    pub fn rationales(&self) -> Vec<Rationale> {
        let Some(rationales) = self.get("changeRationales") else { return Vec::new() };
        parse_rationales(rationales, "changeRationales")
            .map_err(|error| self.report(error))
            .unwrap_or_default()
    }

    fn items(&self, name: &str) -> impl Iterator<Item = (String, &'a Value)> {
        let items = self.get(name).and_then(|value| match value.as_array() {
            None => self.fault(name, "must be a JSON array"),
            Some(items) if items.len() > ITEMS => {
                self.fault(name, &format!("has too many entries: the limit is {ITEMS}"))
            }
            items => items,
        });
        items.into_iter().flatten().enumerate().map(move |(index, item)| (format!("{name}[{index}]"), item))
    }

    fn within(&self, name: &str, object: &'a Value) -> Option<Fields<'a>> {
        if !object.is_object() {
            return self.fault(name, "must be a JSON object");
        }
        Some(Fields { object, path: format!("{}{name}.", self.path), faults: self.faults })
    }
}

/// Whether `key` is the camelCase `name` in any letter case, or in snake_case or kebab-case.
pub fn same_field(key: &str, name: &str) -> bool {
    let letters = key.bytes().filter(|byte| !b"_-".contains(byte));
    letters.map(|byte| byte.to_ascii_lowercase()).eq(name.bytes().map(|byte| byte.to_ascii_lowercase()))
}

fn tidy(text: &str) -> String {
    text.replace('\0', "").replace("\r\n", "\n").replace('\r', "\n").trim().to_owned()
}
