//! Which theme is in use, given the user's choice and what is known of the terminal.

use serde::Deserialize;
use toml::Spanned;

use super::depth::Depth;
use super::file::Themes;
use super::roles::Theme;
use crate::config::{Config, Folders, TomlFile};
use crate::error::{Error, Kind, Result};

pub struct ThemeChoice {
    folders: Folders,
    depth: Depth,
    /// `None` to follow the terminal.
    chosen: Option<String>,
    terminal_is_light: Option<bool>,
}

impl ThemeChoice {
    pub fn new(config: &Config, folders: &Folders) -> Self {
        let variable = |name: &str| std::env::var(name).ok();
        let chosen = variable("OVR_THEME").filter(|name| !name.is_empty()).or_else(|| config.theme.clone());
        Self {
            folders: folders.clone(),
            depth: Depth::detect(variable),
            chosen: chosen.filter(|name| !name.eq_ignore_ascii_case("auto")),
            // Some terminals state their background here, so that even the first frame has the right theme.
            terminal_is_light: variable("COLORFGBG")
                .map(|pair| pair.ends_with(";7") || pair.ends_with(";15")),
        }
    }

    pub fn theme(&self) -> Result<Theme> {
        let is_light = self.terminal_is_light == Some(true);
        let name = self.chosen.as_deref().unwrap_or(if is_light { "light" } else { "dark" });
        let themes = Themes { folder: &self.folders.config.join("themes"), depth: self.depth };
        let theme = themes.load(name).map_err(|error| self.at_config_line(&error, name).unwrap_or(error))?;
        Ok(Theme { id: usize::from(is_light), ..theme })
    }

    /// The error at its line of the config, if the config names a theme that does not exist.
    fn at_config_line(&self, error: &Error, name: &str) -> Option<Error> {
        #[derive(Deserialize)]
        struct Choice {
            theme: Spanned<String>,
        }
        let file =
            TomlFile::read(&self.folders.config_file()).ok()?.filter(|_| error.kind == Kind::NotFound)?;
        let Choice { theme } = file.parse().ok().filter(|choice: &Choice| choice.theme.get_ref() == name)?;
        Some(Error { hint: error.hint.clone(), ..file.fault(theme.span().start, &error.cause) })
    }

    /// Records the terminal's reply about its background. True if that changes the theme.
    pub fn set_background(&mut self, is_light: bool) -> bool {
        self.terminal_is_light.replace(is_light).unwrap_or(false) != is_light && self.chosen.is_none()
    }

    /// Whether `theme` would be unreadable on the terminal's own background.
    pub fn clashes_with(&self, theme: &Theme) -> bool {
        self.terminal_is_light.unwrap_or(false) != theme.is_light
    }
}
