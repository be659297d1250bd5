//! The command that opens a file at a line in the user's editor.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use crate::error::{Error, Result};

/// The user's choice: `$VISUAL`, `$EDITOR`, or `vi`.
pub fn chosen() -> String {
    let set = |name| std::env::var(name).ok().filter(|value| !value.trim().is_empty());
    ["VISUAL", "EDITOR"].into_iter().find_map(set).unwrap_or_else(|| "vi".into())
}

pub fn command(editor: &str, path: &Path, line: Option<usize>) -> Result<Command> {
    let words = shlex::split(editor).unwrap_or_default();
    let (program, flags) = words.split_first().ok_or_else(|| {
        Error::invalid(format!("cannot make out the editor `{editor}`"))
            .hint("Check the quotes in $VISUAL or $EDITOR.")
    })?;
    // Absolute, so that no file's name can pass for a flag.
    let mut file = OsString::from(std::path::absolute(path)?);
    let mut command = Command::new(program);
    command.args(flags);
    match (line, program.rsplit('/').next().unwrap_or_default()) {
        (None, _) => {}
        (Some(line), "code" | "code-insiders" | "codium" | "cursor") => {
            command.arg("--goto");
            file.push(format!(":{line}"));
        }
        (Some(line), "hx" | "helix" | "subl" | "zed") => file.push(format!(":{line}")),
        (Some(line), _) => _ = command.arg(format!("+{line}")),
    }
    command.arg(file);
    Ok(command)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_editor_is_told_the_line_in_its_own_way() {
        for (editor, expected) in [
            ("vim", &["+7", "/p/a $b.rs"][..]),
            ("'/my tools/code' --wait", &["--wait", "--goto", "/p/a $b.rs:7"]),
            ("hx", &["/p/a $b.rs:7"]),
        ] {
            let command = command(editor, Path::new("/p/a $b.rs"), Some(7)).unwrap();
            assert_eq!(command.get_args().collect::<Vec<_>>(), expected);
        }
    }
}
