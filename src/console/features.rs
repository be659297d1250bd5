//! What the terminal and the environment support, for `ovr doctor`. Nothing here touches the screen.

use std::path::Path;

use super::keys::Keymap;
use super::terminal::editor;
use super::theme::{Depth, ThemeChoice};
use crate::config::{Config, Folders, is_on_path};
use crate::error::Result;

/// The smallest window in which every screen is whole.
const SMALLEST: (u16, u16) = (80, 24);

pub struct Feature {
    pub name: &'static str,
    pub found: String,
    /// What to do, where it falls short.
    pub advice: Option<&'static str>,
}

/// Fails as the console would on a fault in the keys or the theme.
pub fn check_settings(config: &Config, folders: &Folders) -> Result<()> {
    Keymap::load(config, folders)?;
    ThemeChoice::new(config, folders).theme().map(drop)
}

pub fn features() -> Vec<Feature> {
    vec![window(), colour(), characters(), clipboard(), editor()]
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn window() -> Feature {
    let size = rustix::termios::tcgetwinsize(std::io::stdout())
        .or_else(|_| rustix::termios::tcgetwinsize(std::io::stdin()))
        .map(|size| (size.ws_col, size.ws_row));
    let term = variable("TERM").unwrap_or_else(|| "unset".into());
    let (found, advice) = match size {
        Err(_) => {
            ("none".to_owned(), Some("The console needs one; over SSH, use `ssh -t`. Other commands do not."))
        }
        Ok((columns, rows)) => {
            let small = columns < SMALLEST.0 || rows < SMALLEST.1;
            (format!("{columns}x{rows}, TERM is {term}"), small.then_some("Make it 80x24 or larger."))
        }
    };
    Feature { name: "terminal", found, advice }
}

fn colour() -> Feature {
    let (found, advice) = match Depth::detect(variable) {
        Depth::True => ("true colour", None),
        Depth::Indexed => {
            ("256 colours", Some("If the terminal has true colour, set COLORTERM=truecolor: SSH drops it."))
        }
        Depth::Ansi => ("16 colours", Some("If the terminal has more, set TERM=xterm-256color.")),
        Depth::None if variable("NO_COLOR").is_some() => ("none, as NO_COLOR asks", None),
        Depth::None => ("none", Some("If the terminal has colours, set TERM=xterm-256color.")),
    };
    Feature { name: "colour", found: found.into(), advice }
}

fn characters() -> Feature {
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(variable).unwrap_or_else(|| "C".into());
    let is_utf8 = locale.to_lowercase().replace('-', "").contains("utf8");
    let advice =
        (!is_utf8).then_some("The console draws in UTF-8. If its borders look wrong, set LANG=C.UTF-8.");
    Feature { name: "locale", found: locale, advice }
}

fn clipboard() -> Feature {
    // Terminals do not confirm a copy, so this is a guess.
    let (found, advice) = match (variable("TMUX"), variable("TERM").as_deref()) {
        (Some(_), _) => ("tmux's buffer, and OSC 52", None),
        (_, None | Some("linux" | "dumb")) => ("none", Some("Copying needs a terminal with OSC 52.")),
        _ => ("OSC 52, if the terminal allows it", None),
    };
    Feature { name: "clipboard", found: found.into(), advice }
}

fn editor() -> Feature {
    let chosen = editor::chosen();
    let program = shlex::split(&chosen).and_then(|words| words.into_iter().next()).unwrap_or_default();
    let exists = match program.contains('/') {
        true => Path::new(&program).is_file(),
        false => is_on_path(&program),
    };
    let found = if exists { chosen } else { format!("{chosen} was not found") };
    Feature { name: "editor", found, advice: (!exists).then_some("Set $EDITOR to the one that you use.") }
}
