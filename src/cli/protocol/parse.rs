//! Turns a command line into a request's fields, by `ovld`'s rules, which agents already follow:
//! `--k v` or `--k=v`, a bare flag is true, the last repeat wins, and unknown flags do no harm.

use std::collections::{BTreeMap, HashMap};
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::flag::{Flag, Form};
use super::table::{Command, IGNORED};
use crate::error::{Context, Error, Result};
use crate::model::{Json, read_json, read_rationales};
use crate::protocol::limits;
use crate::text;

/// A request's fields, by their names in JSON.
pub type Fields = BTreeMap<String, Json>;

/// The flags on a command line, by name. A bare one has no value.
#[derive(Debug, Default)]
pub struct CommandLine {
    flags: HashMap<String, Option<OsString>>,
    /// A warning for each word that was ignored.
    pub ignored: Vec<String>,
}

impl CommandLine {
    pub fn parse(command: &Command, words: &[OsString]) -> Self {
        let flags = command.flags();
        let spellings = flags.iter().map(Flag::spellings).flat_map(|(inline, file)| [Some(inline), file]);
        let known: Vec<String> = spellings.flatten().collect();
        let (mut line, mut words) = (Self::default(), words.iter().peekable());
        while let Some(word) = words.next() {
            let Some((name, value)) = as_flag(word) else {
                let word = text::safe(word.as_bytes());
                line.ignored.push(format!("`{}` follows no flag, and was ignored", text::cut(&word, 40)));
                continue;
            };
            let value =
                value.or_else(|| words.next_if(|next| as_flag(next).is_none()).map(OsString::as_os_str));
            if !known.iter().any(|known| known == name) && !IGNORED.contains(&name) {
                let (command, nearest) = (command.names[0], nearest(known.iter().map(String::as_str), name));
                let guess = nearest.map(|known| format!(". Did you mean --{known}?")).unwrap_or_default();
                line.ignored.push(format!("--{name} is not a flag of `{command}`, and was ignored{guess}"));
            }
            line.flags.insert(name.to_owned(), value.map(OsStr::to_owned));
        }
        line
    }

    pub fn has(&self, name: &str) -> bool {
        self.flags.contains_key(name)
    }

    /// A flag's value as it came, which need not be UTF-8.
    pub fn path(&self, name: &str) -> Option<&Path> {
        self.flags.get(name)?.as_deref().map(Path::new)
    }

    pub fn fields(&self, command: &Command) -> Result<Fields> {
        let files = self.flags.iter().filter(|(name, _)| name.ends_with("-file"));
        if files.filter(|(_, value)| value.as_deref() == Some("-".as_ref())).count() > 1 {
            return Err(
                Error::invalid("only one flag can read standard input").hint("Put the others in files.")
            );
        }
        let mut fields = Fields::new();
        for flag in command.flags() {
            match self.value(&flag)? {
                Some(value) => _ = fields.insert(flag.field, value),
                None if flag.required => {
                    let or_set =
                        String::from_iter(flag.variables.first().map(|name| format!(", or set {name}")));
                    let help = format!("`ovr protocol {} --help` lists the flags.", command.names[0]);
                    let error = Error::invalid(format!("--{} is required", flag.spellings().0));
                    return Err(error.hint(format!("Pass it{or_set}. {help}")));
                }
                None => {}
            }
        }
        Ok(fields)
    }

    /// From its file, else the command line, else the environment.
    fn value(&self, flag: &Flag) -> Result<Option<Json>> {
        let (inline, file) = flag.spellings();
        let needs_value = |name: &str| {
            Error::invalid(format!("--{name} needs a value")).hint(format!("Write --{name}=VALUE."))
        };
        if let Some(name) = file.filter(|name| self.has(name)) {
            let (bytes, origin) = read(self.path(&name).ok_or_else(|| needs_value(&name))?)?;
            if matches!(flag.form, Form::TextOrFile | Form::JsonOrText) {
                return convert(flag.form, text::decode(&bytes).context(|| &origin)?.as_bytes(), &origin)
                    .map(Some);
            }
            return convert(flag.form, &bytes, &origin).map(Some);
        }
        match self.flags.get(&inline) {
            Some(Some(value)) => convert(flag.form, value.as_bytes(), &format!("--{inline}")).map(Some),
            Some(None) if matches!(flag.form, Form::Switch | Form::JsonOrText) => Ok(Some(true.into())),
            Some(None) => Err(needs_value(&inline)),
            None => {
                let mut set = flag.variables.iter().filter_map(|name| Some((std::env::var_os(name)?, name)));
                let first = set.find(|(value, _)| !value.is_empty());
                first.map(|(value, name)| convert(flag.form, value.as_bytes(), name)).transpose()
            }
        }
    }
}

/// The known name that a mistyped one most likely means.
pub fn nearest<'a>(known: impl Iterator<Item = &'a str>, name: &str) -> Option<&'a str> {
    known.min_by_key(|known| strsim::levenshtein(known, name)).filter(|known| strsim::jaro(known, name) > 0.8)
}

/// Text such as `--force was removed` or `--- a/file` is a value, though it starts like a flag.
fn as_flag(word: &OsStr) -> Option<(&str, Option<&OsStr>)> {
    let mut parts = word.as_bytes().strip_prefix(b"--")?.splitn(2, |&byte| byte == b'=');
    let name = str::from_utf8(parts.next()?).ok()?;
    let plain = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter));
    plain.then(|| (name, parts.next().map(OsStr::from_bytes)))
}

/// A file, or standard input for `-`, and what to call it.
fn read(path: &Path) -> Result<(Vec<u8>, String)> {
    if path == Path::new("-") {
        let origin = "standard input";
        return Ok((limits::read_bounded(std::io::stdin().lock(), origin)?, origin.into()));
    }
    let origin = text::safe(path.as_os_str().as_bytes());
    let file = File::open(path).context(|| format!("cannot read {origin}"))?;
    if file.metadata()?.len() > limits::BODY_BYTES as u64 {
        return Err(limits::body_too_large(&origin));
    }
    Ok((limits::read_bounded(file, &origin)?, origin))
}

fn convert(form: Form, bytes: &[u8], origin: &str) -> Result<Json> {
    let is_structured = matches!(bytes.trim_ascii_start().first(), Some(b'[' | b'{'));
    if matches!(form, Form::Json | Form::Rationales | Form::Payload)
        || (form == Form::JsonOrText && is_structured)
    {
        limits::check_text(bytes, origin)?;
    }
    let words = || String::from_utf8_lossy(bytes);
    let not = |what: &str| {
        Error::invalid(format!("{origin} must be {what}, not `{}`", text::cut(&text::safe(bytes), 40)))
    };
    match form {
        Form::Text | Form::TextOrFile => Ok(words().into()),
        Form::List => Ok(Vec::from_iter(words().split(',').map(str::trim)).into()),
        Form::Number => {
            words().trim().parse::<serde_json::Number>().map(Json::from).map_err(|_| not("a number"))
        }
        Form::Switch => match words().to_lowercase().as_str() {
            "true" | "yes" | "1" => Ok(true.into()),
            "false" | "no" | "0" => Ok(false.into()),
            _ => Err(not("true or false")),
        },
        Form::Json => read_json(bytes, origin),
        Form::Payload => {
            let payload = read_json(bytes, origin)?;
            // The handler would refuse them too, but only here can a fault be given its line.
            if payload.get("changeRationales").is_some_and(|list| list.is_array()) {
                read_rationales(bytes, origin)?;
            }
            Ok(payload)
        }
        Form::Rationales => match read_rationales(bytes, origin)? {
            // Only a sidecar file may lack an impact, so the handler has to see that it is one.
            read if read.iter().any(|rationale| rationale.impact.is_empty()) => read_json(bytes, origin),
            read => Ok(Json::of(&read)?),
        },
        Form::JsonOrText => Ok(serde_json::from_slice(bytes).unwrap_or_else(|_| words().into())),
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::ffi::OsStringExt;

    use serde_json::{Value, json};

    use super::super::table::COMMANDS;
    use super::*;

    fn parse(name: &str, words: &[&str]) -> (Result<Fields>, Vec<String>) {
        let command = COMMANDS.iter().find(|command| command.names[0] == name).unwrap();
        let words = [&["--session-key", "k", "--ticket-id=t"], words].concat();
        let line = CommandLine::parse(command, &Vec::from_iter(words.iter().map(OsString::from)));
        (line.fields(command), line.ignored)
    }

    #[test]
    fn flags_follow_the_rules_of_ovld() {
        let value = |words: &[&str]| {
            parse("write-context", &[&["--key", "k"], words].concat()).0.unwrap()["value"]
                .read::<Value>()
                .unwrap()
        };
        assert_eq!(value(&["--value", "1", "--value=2"]), json!(2));
        assert_eq!(value(&["--value", "--tags", "a"]), json!(true));
        assert_eq!(value(&["--value", "-5"]), json!(-5));
        assert_eq!(value(&["--value", "--force was removed"]), json!("--force was removed"));
        assert_eq!(value(&["--value=a=b"]), json!("a=b"));
        assert_eq!(value(&["--value", ""]), json!(""));
    }

    #[test]
    fn an_unknown_flag_is_passed_over_with_a_guess() {
        let (fields, ignored) = parse("update", &["--summary", "s", "--change-rationale-json", "[]"]);
        assert!(!fields.unwrap().contains_key("changeRationales"));
        assert!(ignored[0].ends_with("Did you mean --change-rationales-json?"), "{ignored:?}");
    }

    #[test]
    fn arbitrary_bytes_give_fields_or_a_message() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..3000 {
            let command = &COMMANDS[random.usize(..COMMANDS.len())];
            let mut words = Vec::new();
            for flag in command.flags() {
                if flag.required || random.u8(..4) == 0 {
                    words.push(format!("--{}", flag.spellings().0).into());
                    let length = random.usize(..6);
                    let mut byte = || random.choice(*b"-=[{\"1,\xff\xc3a }]").unwrap();
                    words.push(OsString::from_vec(std::iter::repeat_with(&mut byte).take(length).collect()));
                }
            }
            match CommandLine::parse(command, &words).fields(command) {
                Ok(fields) => {
                    assert!(
                        command.flags().iter().all(|flag| !flag.required || fields.contains_key(&flag.field))
                    )
                }
                Err(error) => assert!(error.cause.contains("--"), "{error}"),
            }
        }
    }
}
