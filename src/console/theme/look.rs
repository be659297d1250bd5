//! Which theme is in use, given the user's choice and what is known of the terminal.

use std::path::PathBuf;

use super::{Depth, Theme, Themes};
use crate::config::{Config, Folders};
use crate::error::Result;

pub struct Look {
    folder: PathBuf,
    depth: Depth,
    /// `None` to follow the terminal.
    chosen: Option<String>,
    terminal_is_light: Option<bool>,
}

impl Look {
    pub fn new(config: &Config, folders: &Folders) -> Self {
        let variable = |name: &str| std::env::var(name).ok();
        let chosen = variable("OVR_THEME").filter(|name| !name.is_empty()).or_else(|| config.theme.clone());
        Self {
            folder: folders.config.join("themes"),
            depth: Depth::detect(variable),
            chosen: chosen.filter(|name| name != "auto"),
            // Some terminals put their colours' numbers here, which saves a first frame in the wrong theme.
            terminal_is_light: variable("COLORFGBG")
                .map(|pair| pair.ends_with(";7") || pair.ends_with(";15")),
        }
    }

    pub fn theme(&self) -> Result<Theme> {
        let is_light = self.terminal_is_light == Some(true);
        let name = self.chosen.as_deref().unwrap_or(if is_light { "light" } else { "dark" });
        let theme = Themes { folder: &self.folder, depth: self.depth }.load(name)?;
        Ok(Theme { id: usize::from(is_light), ..theme })
    }

    /// Takes in the terminal's reply. True if that changes the theme.
    pub fn learn(&mut self, is_light: bool) -> bool {
        self.terminal_is_light.replace(is_light).unwrap_or(false) != is_light && self.chosen.is_none()
    }

    /// Whether `theme` would be unreadable on the terminal's own background.
    pub fn clashes_with(&self, theme: &Theme) -> bool {
        self.terminal_is_light.unwrap_or(false) != theme.is_light
    }
}
