//! What an installation needs beside the binary: completions, the man page and licence notices.

use std::io::{Write, stdout};

use clap_complete::Shell;

use super::output;
use crate::error::Result;

pub fn completions(shell: Shell, mut root: clap::Command) -> Result<()> {
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut root, "ovr", &mut script);
    Ok(stdout().lock().write_all(&script)?)
}

/// One page, with a section for each command.
pub fn man(root: clap::Command) -> Result<()> {
    let mut root = root.disable_help_subcommand(true);
    root.build();
    let page = clap_mangen::Man::new(root.clone());
    let mut roff = Vec::new();
    page.render_title(&mut roff)?;
    page.render_name_section(&mut roff)?;
    page.render_synopsis_section(&mut roff)?;
    page.render_options_section(&mut roff)?;
    roff.extend(b".SH COMMANDS\n");
    root.get_subcommands().try_for_each(|command| describe(command, &mut roff))?;
    roff.extend(ENDING.as_bytes());
    Ok(stdout().lock().write_all(&roff)?)
}

fn describe(command: &clap::Command, roff: &mut Vec<u8>) -> Result<()> {
    if command.has_subcommands() {
        return command.get_subcommands().try_for_each(|below| describe(below, roff));
    }
    writeln!(roff, ".SS \"{}\"\n.nf", command.get_bin_name().unwrap_or(command.get_name()))?;
    for line in command.clone().term_width(72).render_help().to_string().lines() {
        writeln!(roff, "\\&{}", line.replace('\\', "\\e").replace('-', "\\-"))?;
    }
    Ok(writeln!(roff, ".fi")?)
}

const ENDING: &str = r".SH EXIT STATUS
0 when done, 1 when a check said no, and 2 for bad usage, bad input or any other error.
\fBovr protocol\fR exits with 1 on every failure.
.SH ENVIRONMENT
.TP
\fBOVR_HOME\fR
One folder for data, config and themes, in place of the XDG folders.
.TP
\fBOVR_REVIEWER\fR
The name on verdicts, in place of \fBUSER\fR.
.TP
\fBOVR_URL\fR, \fBOVR_TOKEN\fR
Send \fBovr protocol\fR to an \fBovr serve\fR.
.SH FILES
\fI~/.config/ovr/config.toml\fR, \fI~/.config/ovr/themes/\fR, \fI~/.local/share/ovr/\fR
";

pub fn notices() -> Result<()> {
    let listing = two_face::acknowledgement::listing();
    output::print("ovr bundles syntax grammars under these licences.")?;
    listing.for_syntaxes().iter().try_for_each(|licence| {
        output::print(&format!("\n== {} ==\n\n{}", licence.rel_path.display(), licence.text.trim_end()))
    })
}
