//! Theme files: the built-in ones and the user's.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ratatui::style::{Color, Modifier, Style};
use serde::Deserialize;
use toml::Spanned;

use super::depth::Depth;
use super::roles::Theme;
use crate::config::TomlFile;
use crate::console::keys::nearest;
use crate::error::{Error, Result};

const BUILT_IN: [(&str, &str); 5] = [
    ("dark", include_str!("../../../themes/dark.toml")),
    ("light", include_str!("../../../themes/light.toml")),
    ("high-contrast", include_str!("../../../themes/high-contrast.toml")),
    ("colour-blind", include_str!("../../../themes/colour-blind.toml")),
    ("ansi", include_str!("../../../themes/ansi.toml")),
];

const ANSI_NAMES: [&str; 8] = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];

type Table = BTreeMap<Spanned<String>, String>;
type RoleTable = fn(&Layer) -> &Table;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Layer {
    inherits: Option<Spanned<String>>,
    light: Option<bool>,
    /// Each name has one or more colours, the one that needs most colour depth first.
    palette: Table,
    roles: Table,
    /// Overrides this layer's `roles` on a terminal with 256 colours or fewer.
    roles_256: Table,
    /// Overrides `roles` on a terminal with 16 colours or none.
    roles_16: Table,
    /// Overrides both on a terminal with no colours.
    roles_mono: Table,
}

/// Finds themes by name and fits them to a colour depth.
#[derive(Clone, Copy, Debug)]
pub struct Themes<'a> {
    /// The user's `themes/` folder. A file there hides the built-in theme of its name.
    pub folder: &'a Path,
    pub depth: Depth,
}

impl Themes<'_> {
    pub fn load(self, name: &str) -> Result<Theme> {
        let layers = self.layers(name)?;
        let mut palette = BTreeMap::new();
        for (file, layer) in &layers {
            for (name, colours) in &layer.palette {
                let colour = self.best(colours).map_err(|cause| fault(file, name, &cause))?;
                palette.insert(name.get_ref().as_str(), colour);
            }
        }
        let mut theme = Theme::default();
        // Table by table, so that an inherited style for few colours wins over a later theme's full-colour one.
        let passes: [&[(Depth, RoleTable)]; 3] = [
            &[(Depth::True, |layer| &layer.roles), (Depth::Indexed, |layer| &layer.roles_256)],
            &[(Depth::Ansi, |layer| &layer.roles_16)],
            &[(Depth::None, |layer| &layer.roles_mono)],
        ];
        for tables in passes {
            for (file, layer) in &layers {
                theme.is_light = layer.light.unwrap_or(theme.is_light);
                let with_depth =
                    |&(deepest, table): &(Depth, RoleTable)| table(layer).iter().map(move |it| (deepest, it));
                for (deepest, (name, words)) in tables.iter().flat_map(with_depth) {
                    let role = theme.role_mut(&name.get_ref().to_lowercase()).ok_or_else(|| {
                        let nearest = nearest(name.get_ref(), Theme::ROLES.iter().copied());
                        file.fault(name.span().start, &format!("unknown role `{name}`"))
                            .hint(format!("The nearest is `{nearest}`."))
                    })?;
                    let style = self.style(words, &palette).map_err(|cause| fault(file, name, &cause))?;
                    if self.depth <= deepest {
                        *role = style;
                    }
                }
            }
        }
        Ok(theme)
    }

    /// The theme and its ancestors, oldest first. Every theme inherits from the built-in `dark` in the end.
    fn layers(self, name: &str) -> Result<Vec<(TomlFile, Layer)>> {
        let mut layers: Vec<(TomlFile, Layer)> = Vec::new();
        let mut name = name.to_owned();
        loop {
            let is_new = |file: &TomlFile| layers.iter().all(|(seen, _)| seen.name != file.name);
            let own = TomlFile::read(&self.own_file(&name))?.filter(is_new);
            let is_root = own.is_none() && name.eq_ignore_ascii_case("dark");
            let Some(file) = own.or_else(|| built_in(&name)) else {
                let cause = format!("there is no theme `{name}`");
                let error = match layers.last() {
                    Some((file, Layer { inherits: Some(parent), .. })) => {
                        file.fault(parent.span().start, &format!("{cause} to inherit from"))
                    }
                    _ => Error::not_found(cause),
                };
                let names = BUILT_IN.map(|(name, _)| name).join(", ");
                return Err(error.hint(format!("Use auto, {names}, or a file in {}.", self.folder.display())));
            };
            let layer: Layer = file.parse()?;
            name = match &layer.inherits {
                Some(parent) => parent.get_ref().clone(),
                None if layer.light == Some(true) || name.eq_ignore_ascii_case("light") => "light".into(),
                None => "dark".into(),
            };
            layers.push((file, layer));
            if is_root {
                layers.reverse();
                return Ok(layers);
            }
        }
    }

    /// The user's file for a theme. Letter case is ignored, unless `name` is exactly that of a built-in theme.
    fn own_file(self, name: &str) -> PathBuf {
        let wanted = format!("{name}.toml");
        let exact = self.folder.join(&wanted);
        if exact.exists() || BUILT_IN.iter().any(|(known, _)| *known == name) {
            return exact;
        }
        let files = std::fs::read_dir(self.folder).into_iter().flatten().flatten();
        let alike: Vec<_> = files.filter(|file| file.file_name().eq_ignore_ascii_case(&wanted)).collect();
        if let [only] = &alike[..] { only.path() } else { exact }
    }

    /// The first of `colours` that the terminal can show, else the nearest to the last.
    fn best(self, colours: &str) -> Result<Color, String> {
        let colours: Vec<Color> = colours.split_whitespace().map(colour).collect::<Result<_, _>>()?;
        let last = *colours.last().ok_or("no colour is given")?;
        Ok(colours
            .into_iter()
            .find(|c| Depth::of(*c) <= self.depth)
            .unwrap_or_else(|| self.depth.reduce(last)))
    }

    /// Reads `fg on bg bold`, in which every part is optional.
    fn style(self, words: &str, palette: &BTreeMap<&str, Color>) -> Result<Style, String> {
        let paint = |word: &str| in_palette(palette, word).map_or_else(|| self.best(word), Ok);
        let mut style = Style::new();
        let mut words = words.split_whitespace();
        while let Some(word) = words.next() {
            // The palette is asked first, since it may have a colour called `Dim`.
            let keyword = if palette.contains_key(word) { word.into() } else { word.to_lowercase() };
            style = match &*keyword {
                "bold" => style.add_modifier(Modifier::BOLD),
                "dim" => style.add_modifier(Modifier::DIM),
                "italic" => style.add_modifier(Modifier::ITALIC),
                "underline" => style.add_modifier(Modifier::UNDERLINED),
                "reverse" => style.add_modifier(Modifier::REVERSED),
                "on" => style.bg(paint(words.next().ok_or("`on` needs a colour after it")?)?),
                _ => style.fg(paint(word)?),
            };
        }
        Ok(style)
    }
}

/// Looks `word` up exactly, then in any letter case. Only a lower-case palette name overrides a standard colour
/// that is written in another case.
fn in_palette(palette: &BTreeMap<&str, Color>, word: &str) -> Option<Color> {
    let is_meant =
        |name: &str| name.eq_ignore_ascii_case(word) && colour(word).is_err() || name == word.to_lowercase();
    let in_another_case = || palette.iter().find(|(name, _)| is_meant(name)).map(|(_, found)| found);
    palette.get(word).or_else(in_another_case).copied()
}

fn built_in(name: &str) -> Option<TomlFile> {
    let name = name.to_lowercase().replace("color", "colour").replace("-safe", "");
    let (_, text) = BUILT_IN.iter().find(|(known, _)| *known == name)?;
    Some(TomlFile { name: format!("built-in theme {name}"), text: (*text).into() })
}

fn fault(file: &TomlFile, name: &Spanned<String>, cause: &str) -> Error {
    file.fault(name.span().start, cause).hint(
        "A colour is a palette name, #rrggbb, a number up to 255, a name such as bright-red, or default.",
    )
}

fn colour(written: &str) -> Result<Color, String> {
    let word = &*written.to_lowercase();
    let named = |name: &str, first: u8| Some((first..).zip(ANSI_NAMES).find(|(_, known)| *known == name)?.0);
    let colour = if word == "default" {
        Some(Color::Reset)
    } else if let Some(digits) = word.strip_prefix('#') {
        let mut rgb = [0; 3];
        hex::decode_to_slice(digits, &mut rgb).ok().map(|()| Color::Rgb(rgb[0], rgb[1], rgb[2]))
    } else if let Some(name) = word.strip_prefix("bright-") {
        named(name, 8).map(Color::Indexed)
    } else {
        named(word, 0).or_else(|| word.parse().ok()).map(Color::Indexed)
    };
    colour.ok_or_else(|| format!("`{written}` is not a colour"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const DEPTHS: [Depth; 4] = [Depth::True, Depth::Indexed, Depth::Ansi, Depth::None];

    fn own(name: &str, text: &str, depth: Depth) -> Result<Theme> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(format!("{name}.toml")), text).unwrap();
        Themes { folder: folder.path(), depth }.load(name)
    }

    #[test]
    fn built_in_themes_stay_within_each_depth_and_keep_things_apart() {
        let folder = tempfile::tempdir().unwrap();
        for ((name, _), depth) in BUILT_IN.iter().flat_map(|theme| DEPTHS.map(|depth| (theme, depth))) {
            let mut theme = Themes { folder: folder.path(), depth }.load(name).unwrap();
            for role in Theme::ROLES {
                let style = *theme.role_mut(role).unwrap();
                assert!(
                    [style.fg, style.bg].into_iter().flatten().all(|c| Depth::of(c) <= depth),
                    "{name} {role}"
                );
            }
            assert_ne!(theme.added_sign, theme.removed_sign, "{name} {depth:?}");
            assert_ne!(theme.added, theme.removed, "{name} {depth:?}");
            assert_ne!(theme.added, theme.added.patch(theme.added_word), "{name} {depth:?}");
            assert_ne!(theme.text, theme.text.patch(theme.selected), "{name} {depth:?}");
            assert!(theme.canvas.fg != Some(Color::Reset) || theme.canvas.bg == Some(Color::Reset), "{name}");
            assert_eq!(theme.is_light, *name == "light");
        }
    }

    #[test]
    fn the_dark_theme_sets_every_role() {
        let layer: Layer = built_in("dark").unwrap().parse().unwrap();
        assert!(Theme::ROLES.iter().all(|role| layer.roles.contains_key(*role)));
    }

    #[test]
    fn a_users_palette_recolours_the_inherited_roles() {
        let text = "[palette]\nleaf = '#00ff01 46'";
        assert_eq!(own("dark", text, Depth::True).unwrap().added_sign.fg, Some(Color::Rgb(0, 255, 1)));
        assert_eq!(own("mine", text, Depth::Indexed).unwrap().good.fg, Some(Color::Indexed(46)));
        assert_eq!(own("mine", text, Depth::Ansi).unwrap().good.fg, Some(Color::Indexed(10)));
        assert!(own("mine", "light = true", Depth::True).unwrap().is_light);
    }

    #[test]
    fn a_wrong_line_is_named() {
        for (text, message) in [
            ("[roles]\n\nadedd = 'red'", "mine.toml:3: unknown role `adedd`. The nearest is `added`."),
            ("[roles-16]\nadded = 'on gren'", "mine.toml:2: `gren` is not a colour"),
            ("[palette]\nleaf = '#12345'", "mine.toml:2: `#12345` is not a colour"),
            ("\ncolours = 1", "mine.toml:2: unknown field `colours`"),
            ("inherits = 'mine'", "mine.toml:1: there is no theme `mine` to inherit from"),
        ] {
            let error = own("mine", text, Depth::True).unwrap_err().to_string();
            assert!(error.contains(message), "{error}");
        }
    }

    #[test]
    fn any_words_make_a_style_or_a_fault() {
        let mut random = fastrand::Rng::with_seed(4);
        let themes = Themes { folder: Path::new(""), depth: Depth::Ansi };
        let pieces = ["on", " ", " ", "#", "ff", "é", "bright-", "red", "25", "bold"];
        for _ in 0..2000 {
            let words: String =
                (0..random.usize(..7)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            if let Ok(style) = themes.style(&words, &BTreeMap::new()) {
                assert!([style.fg, style.bg].into_iter().flatten().all(|c| Depth::of(c) <= Depth::Ansi));
            }
        }
    }
}
