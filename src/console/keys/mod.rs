//! Keys, the actions that they run, and the user's remapping.

mod action;
mod key;
mod layouts;
#[cfg(test)]
mod manual;

pub use action::{Action, Context, Entry, TABLE};
pub use key::{Chord, Key};

use crate::config::{Config, Folders, TomlFile};
use crate::error::Result;

#[derive(Clone, Debug)]
pub struct Keymap {
    /// The user's bindings come first, so they win.
    bindings: Vec<(Chord, Action)>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Lookup {
    Bound(Action),
    /// The start of a chord.
    Pending,
    Unbound,
}

impl Default for Keymap {
    fn default() -> Self {
        let defaults = |entry: &'static Entry| {
            entry.keys.iter().filter_map(|name| Some((Chord::parse(name)?, entry.action)))
        };
        Self { bindings: TABLE.iter().flat_map(defaults).collect() }
    }
}

impl Keymap {
    pub fn load(config: &Config, folders: &Folders) -> Result<Self> {
        let file = if config.keys.is_empty() { None } else { TomlFile::read(&folders.config_file())? };
        file.map_or_else(|| Ok(Self::default()), |file| Self::remapped(config, &file))
    }

    /// The defaults, with the `[keys]` of `config`, which was read from `file`, in their place.
    pub fn remapped(config: &Config, file: &TomlFile) -> Result<Self> {
        let mut chosen: Vec<(Chord, Action)> = Vec::new();
        let mut defaults = Self::default().bindings;
        for (name, value) in &config.keys {
            let fault = |cause: String| file.fault(name.span().start, &cause);
            let entry = TABLE
                .iter()
                .find(|entry| entry.name.eq_ignore_ascii_case(name.get_ref()))
                .ok_or_else(|| {
                    let nearest = nearest(name.get_ref(), TABLE.iter().map(|entry| entry.name));
                    fault(format!("unknown action `{name}`")).hint(format!("The nearest is `{nearest}`."))
                })?;
            defaults.retain(|(_, action)| *action != entry.action);
            let keys = match value.get_ref() {
                toml::Value::Array(keys) => keys.as_slice(),
                key => std::slice::from_ref(key),
            };
            for key in keys {
                let chord = key.as_str().and_then(Chord::parse).ok_or_else(|| {
                    fault(format!("{key} is not a key"))
                        .hint(r#"Write keys as "j", "]g", "ctrl-d", "pagedown" or "space f"."#)
                })?;
                let clashes = |(other, action): &(Chord, Action)| {
                    overlap(other, &chord) && action.entry().context == entry.context
                };
                if let Some((other, action)) = chosen.iter().find(|binding| clashes(binding)) {
                    return Err(fault(format!("`{other}` is already the key of `{}`", action.entry().name)));
                }
                defaults.retain(|binding| !clashes(binding));
                chosen.push((chord, entry.action));
            }
        }
        chosen.extend(defaults);
        Ok(Self { bindings: chosen })
    }

    /// What `pressed` means where `contexts` are active. Among the defaults, an earlier context wins.
    pub fn lookup(&self, contexts: &[Context], pressed: &[Key]) -> Lookup {
        let rank = |(chord, action): &&(Chord, Action)| {
            let entry = action.entry();
            let is_default = entry.keys.iter().any(|name| Chord::parse(name).as_ref() == Some(chord));
            (is_default, contexts.iter().position(|context| *context == entry.context))
        };
        let applies = |(chord, action): &&(Chord, Action)| {
            chord.0.starts_with(pressed) && contexts.contains(&action.entry().context)
        };
        match self.bindings.iter().filter(applies).min_by_key(rank) {
            Some((chord, action)) if chord.0.len() == pressed.len() => Lookup::Bound(*action),
            Some(_) => Lookup::Pending,
            None => Lookup::Unbound,
        }
    }

    /// `key` as a command: on a layout such as Russian, the Latin key in its position, unless the user bound it.
    pub fn as_command(&self, key: Key) -> Key {
        key.latin().filter(|_| !self.bindings.iter().any(|(chord, _)| chord.0.contains(&key))).unwrap_or(key)
    }

    pub fn chords(&self, action: Action) -> impl Iterator<Item = &Chord> {
        self.bindings.iter().filter(move |(_, bound)| *bound == action).map(|(chord, _)| chord)
    }

    /// An action's first key, for a sentence such as "Press r".
    pub fn name(&self, action: Action) -> String {
        self.chords(action).next().map_or_else(|| format!("<{}>", action.entry().name), Chord::to_string)
    }
}

/// Whether one is the start of the other, so that only the shorter could ever be pressed.
fn overlap(one: &Chord, other: &Chord) -> bool {
    one.0.starts_with(&other.0) || other.0.starts_with(&one.0)
}

/// The known name that a mistyped one is most like.
pub fn nearest<'a>(wrong: &str, known: impl Iterator<Item = &'a str>) -> &'a str {
    known.min_by_key(|name| strsim::damerau_levenshtein(wrong, name)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn remapped(text: &str) -> Result<Keymap> {
        let file = TomlFile { name: "config.toml".into(), text: text.into() };
        Keymap::remapped(&file.parse()?, &file)
    }

    fn press(keymap: &Keymap, keys: &str) -> Lookup {
        keymap.lookup(&[Context::Review, Context::Move], &Chord::parse(keys).unwrap().0)
    }

    #[test]
    fn default_keys_and_names_are_valid_and_distinct() {
        let bindings = Keymap::default().bindings;
        assert_eq!(bindings.len(), TABLE.iter().map(|entry| entry.keys.len()).sum::<usize>());
        for (n, (chord, action)) in bindings.iter().enumerate() {
            for (other_chord, other) in &bindings[..n] {
                let (entry, other_entry) = (action.entry(), other.entry());
                assert!(entry.context != other_entry.context || !overlap(chord, other_chord), "{chord}");
                assert!(action == other || entry.name != other_entry.name, "{}", entry.name);
            }
        }
    }

    #[test]
    fn a_remapped_key_replaces_the_default_and_wins_over_other_contexts() {
        let keymap = remapped("[keys]\ndown = ['a', 'ctrl-n']\nnext-gap = 'space g'\nup = []").unwrap();
        assert_eq!(press(&keymap, "a"), Lookup::Bound(Action::Down));
        assert_eq!(press(&keymap, "j"), Lookup::Unbound);
        assert_eq!(press(&keymap, "k"), Lookup::Unbound);
        assert_eq!(press(&keymap, "space"), Lookup::Pending);
        assert_eq!(press(&keymap, "space g"), Lookup::Bound(Action::NextGap));
    }

    #[test]
    fn a_wrong_line_is_named() {
        for (text, message) in [
            ("[keys]\n\naprove = 'x'", "config.toml:3: unknown action `aprove`. The nearest is `approve`."),
            ("[keys]\napprove = 'ctlr-a'", "config.toml:2: \"ctlr-a\" is not a key"),
            ("[keys]\napprove = 1", "config.toml:2: 1 is not a key"),
            ("[keys]\ndown = 'x'\nup = 'x'", "config.toml:3: `x` is already the key of `down`"),
        ] {
            let error = remapped(text).unwrap_err().to_string();
            assert!(error.starts_with(message), "{error}");
        }
    }
}
