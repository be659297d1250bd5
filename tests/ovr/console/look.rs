use vt100::Color;

use super::{SIZE, configure, create};
use crate::support::Sandbox;
use crate::support::pty::Pty;

fn colours(pty: &Pty) -> impl Iterator<Item = Color> {
    let cells =
        (0..SIZE.1).flat_map(move |row| (0..SIZE.0).filter_map(move |column| pty.screen().cell(row, column)));
    cells.flat_map(|cell| [cell.fgcolor(), cell.bgcolor()])
}

#[test]
fn no_terminal_gets_colours_that_it_lacks_and_changes_stay_apart() {
    let sandbox = Sandbox::new();
    sandbox.write("b/g", "new words\n");
    sandbox.replace("a/f", "\n20\n", "\n");
    type Case<'a> = (&'a [(&'a str, &'a str)], fn(Color) -> bool);
    let cases: [Case<'_>; 3] = [
        (&[("TERM", "screen-256color"), ("COLORTERM", "")], |colour| !matches!(colour, Color::Rgb(..))),
        (&[("TERM", "linux")], |colour| matches!(colour, Color::Default | Color::Idx(..16))),
        (&[("NO_COLOR", "1")], |colour| colour == Color::Default),
    ];
    for (variables, allowed) in cases {
        let mut pty = sandbox.console_with(&["diff"], SIZE, variables);
        pty.wait("+ new words").wait("- 20");
        assert!(colours(&pty).all(allowed), "{variables:?}");
        let style = |text| Some(pty.cell(text)).map(|cell| (cell.fgcolor(), cell.bgcolor(), cell.bold()));
        assert_ne!(style("+ new words"), style("- 20"), "{variables:?}");
    }
}

#[test]
fn at_256_colours_an_added_line_is_green() {
    let sandbox = Sandbox::new();
    sandbox.write("b/g", "new words\n");
    let mut pty = sandbox.console_with(&["diff"], SIZE, &[("TERM", "tmux-256color"), ("COLORTERM", "")]);
    assert_eq!(pty.wait("+ new words").cell("new words").bgcolor(), Color::Idx(22));
}

#[test]
fn a_late_colour_reply_turns_the_theme_light_and_types_nothing() {
    let sandbox = Sandbox::new();
    let mut pty = sandbox.console(&[], SIZE);
    pty.answers = false;
    let dark = pty.wait("No tickets yet.").keys("nx").wait("New ticket").cell("Inbox").bgcolor();
    pty.keys("\x1b]11;rgb:ffff/").keys("ffff/ffff\x1b\\\x1b[?62;22cy").wait("│ xy ");
    assert_ne!(pty.cell("Inbox").bgcolor(), dark);
    assert_eq!(pty.cell("xy").bgcolor(), Color::Default);
}

#[test]
fn the_config_sets_the_theme_the_keys_and_the_mouse() {
    let sandbox = Sandbox::new();
    create(&sandbox, "Plan the migration", "low");
    configure(&sandbox, "config.toml", "theme = 'mine'\nmouse = false\n[keys]\nopen = 'space o'\n");
    configure(&sandbox, "themes/mine.toml", "light = true\n[roles]\nheader = 'on #010203'\n");
    let mut pty = sandbox.console(&[], SIZE);
    assert_eq!(pty.wait("Space o open").cell("Inbox").bgcolor(), Color::Rgb(1, 2, 3));
    assert_ne!(pty.cell("Drafts").bgcolor(), Color::Default, "a light theme paints over a dark terminal");
    assert_eq!(pty.screen().mouse_protocol_mode(), vt100::MouseProtocolMode::None);
    pty.keys(" o").wait("2 Summary");
}

#[test]
fn a_wrong_key_in_the_config_or_a_theme_names_the_file_and_line() {
    let sandbox = Sandbox::new();
    configure(&sandbox, "themes/mine.toml", "[roles]\nheadr = 'red'\n");
    for (config, message) in [
        ("\nthem = 'dark'", "config.toml:2: unknown field `them`"),
        ("[keys]\n\nopne = 'o'", "config.toml:3: unknown action `opne`"),
        ("theme = 'mine'", "mine.toml:2: unknown role `headr`"),
        ("\ntheme = 'drak'", "config.toml:2: there is no theme `drak`"),
    ] {
        configure(&sandbox, "config.toml", config);
        sandbox.ovr(&[]).fails(2, message);
    }
}

#[test]
fn the_config_and_themes_may_have_any_letter_case() {
    let sandbox = Sandbox::new();
    sandbox.write("../data/config.toml", "Source = 'Local'\nTHEME = 'Mine'\n[Keys]\nHelp = 'f2'\n");
    sandbox.write(
        "../data/themes/mine.toml",
        "Inherits = 'DARK'\n[Palette]\nRosso = '#FF0001'\n[Roles]\nTitle = 'rosso ON Blue Bold'\n",
    );
    let mut pty = sandbox.console_with(&["diff"], (100, 30), &[("COLORTERM", "truecolor")]);
    let title = pty.wait("Files").wait("F2 help").cell("Files").clone();
    assert_eq!((title.fgcolor(), title.bold()), (Color::Rgb(255, 0, 1), true));
    pty.quit();
}
