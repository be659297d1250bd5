//! How many colours the terminal has, and the nearest one that it can show.

use ratatui::style::Color;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    None,
    Ansi,
    Indexed,
    True,
}

/// The colours that xterm gives the first sixteen numbers.
const ANSI: [[u8; 3]; 16] = [
    [0, 0, 0],
    [205, 0, 0],
    [0, 205, 0],
    [205, 205, 0],
    [0, 0, 238],
    [205, 0, 205],
    [0, 205, 205],
    [229, 229, 229],
    [127, 127, 127],
    [255, 0, 0],
    [0, 255, 0],
    [255, 255, 0],
    [92, 92, 255],
    [255, 0, 255],
    [0, 255, 255],
    [255, 255, 255],
];

impl Depth {
    /// The depth that the environment variables state; 16 colours when they say nothing.
    pub fn detect(variable: impl Fn(&str) -> Option<String>) -> Self {
        let value = |name| variable(name).unwrap_or_default();
        let term = value("TERM");
        if !value("NO_COLOR").is_empty()
            || term == "dumb"
            || term.starts_with("vt")
            || term.ends_with("-mono")
        {
            Self::None
        } else if term == "linux" {
            Self::Ansi
        } else if matches!(&*value("COLORTERM"), "truecolor" | "24bit")
            // GNU screen passes on the variable of the terminal around it, but not its colours.
            && value("STY").is_empty()
            || ["direct", "kitty", "alacritty", "ghostty", "wezterm", "foot"]
                .iter()
                .any(|name| term.contains(name))
        {
            Self::True
        } else if term.contains("256") {
            Self::Indexed
        } else {
            Self::Ansi
        }
    }

    /// The least depth that can show `colour`.
    pub fn of(colour: Color) -> Self {
        match colour {
            Color::Reset => Self::None,
            Color::Rgb(..) => Self::True,
            Color::Indexed(16..) => Self::Indexed,
            _ => Self::Ansi,
        }
    }

    /// The nearest colour at this depth.
    pub fn reduce(self, colour: Color) -> Color {
        let wanted = match colour {
            _ if Self::of(colour) <= self => return colour,
            Color::Rgb(red, green, blue) => [red, green, blue],
            Color::Indexed(number) => rgb(number),
            _ => return Color::Reset,
        };
        let numbers = match self {
            Self::None => return Color::Reset,
            Self::Ansi => 0..=15,
            Self::Indexed | Self::True => 16..=255,
        };
        let distance = |number: &u8| -> u32 {
            rgb(*number).iter().zip(wanted).map(|(have, want)| u32::from(have.abs_diff(want)).pow(2)).sum()
        };
        numbers.min_by_key(distance).map_or(Color::Reset, Color::Indexed)
    }
}

/// A numbered colour as xterm shows it.
pub fn rgb(number: u8) -> [u8; 3] {
    let level = |step: u8| if step == 0 { 0 } else { 55 + 40 * step };
    match number {
        0..16 => ANSI[usize::from(number)],
        16..232 => [(number - 16) / 36, (number - 16) / 6 % 6, (number - 16) % 6].map(level),
        232.. => [8 + 10 * (number - 232); 3],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_environment_sets_the_depth() {
        for (environment, depth) in [
            ("TERM=xterm-256color COLORTERM=truecolor", Depth::True),
            ("TERM=xterm-kitty", Depth::True),
            ("TERM=screen-256color", Depth::Indexed),
            ("TERM=screen-256color COLORTERM=truecolor STY=1.x", Depth::Indexed),
            ("TERM=xterm-256color NO_COLOR=", Depth::Indexed),
            ("TERM=linux COLORTERM=truecolor", Depth::Ansi),
            ("TERM=xterm", Depth::Ansi),
            ("TERM=vt100", Depth::None),
            ("TERM=xterm-256color COLORTERM=truecolor NO_COLOR=1", Depth::None),
        ] {
            let variable = |name: &str| {
                environment
                    .split(' ')
                    .find_map(|pair| Some(pair.strip_prefix(name)?.strip_prefix('=')?.into()))
            };
            assert_eq!(Depth::detect(variable), depth, "{environment}");
        }
    }

    #[test]
    fn colours_reduce_to_their_nearest() {
        assert_eq!(Depth::Indexed.reduce(Color::Rgb(0x87, 0xd7, 0x86)), Color::Indexed(114));
        assert_eq!(Depth::Ansi.reduce(Color::Indexed(160)), Color::Indexed(1));
        assert_eq!(Depth::None.reduce(Color::Indexed(1)), Color::Reset);
    }
}
