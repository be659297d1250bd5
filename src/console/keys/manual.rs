//! Writes `docs/keys.md` from the action table.

use super::{Keymap, TABLE};

const INTRODUCTION: &str = "# Keys

<!-- Generated from src/console/keys/action.rs by `UPDATE_DOCS=1 cargo test keys_page`. -->

The footer offers the keys that apply now, and `?` lists all those of the screen that you are on.
Keys such as `]g` are pressed in turn; after the first, the footer shows what can follow.
To change a key, put the action's name under `[keys]` in the [config](config.md#keys).

Text boxes also take the arrows, `Home`, `End`, `Ctrl-a`, `Ctrl-e`, `Ctrl-k`, `Ctrl-u`, `Ctrl-w`, `Alt-b` and `Alt-f`.
Pasted text only ever goes into a text box.
On a Russian, Ukrainian, Belarusian, Greek or Hebrew layout, a letter acts as the US key in its position: `о` is `j`.
";

fn page() -> String {
    let keymap = Keymap::default();
    let mut page = INTRODUCTION.to_owned();
    for section in TABLE.chunk_by(|one, next| one.context == next.context) {
        page += &format!(
            "\n## {}\n\n| Keys | What it does | Name |\n|---|---|---|\n",
            section[0].context.title()
        );
        for entry in section {
            let keys: Vec<_> = keymap.chords(entry.action).map(|chord| format!("`{chord}`")).collect();
            page +=
                &format!("| {} | {} | `{}` |\n", keys.join(" ").replace('|', "\\|"), entry.help, entry.name);
        }
    }
    page
}

#[test]
fn the_keys_page_is_up_to_date() {
    let root = std::env::var("CARGO_MANIFEST_DIR").unwrap_or_else(|_| env!("CARGO_MANIFEST_DIR").into());
    let path = std::path::Path::new(&root).join("docs/keys.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, page()).unwrap();
    }
    let written = std::fs::read_to_string(path).unwrap();
    assert!(written == page(), "docs/keys.md is out of date: run `UPDATE_DOCS=1 cargo test keys_page`");
}
