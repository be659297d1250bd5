//! The command table as clap sees it, for help, completions and the man page.

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches};

use super::table::{COMMANDS, Flag, Form};

/// clap never yields one: `intercept` has taken every call that is not for help.
#[derive(Debug)]
pub enum Help {}

impl clap::Subcommand for Help {
    fn augment_subcommands(protocol: clap::Command) -> clap::Command {
        // These choose the reviewer's source, which agents do not have.
        let hidden = ["local", "overlord"]
            .map(|name| Arg::new(name).long(name).action(ArgAction::SetTrue).global(true).hide(true));
        protocol.args(hidden).subcommands(subcommands())
    }

    fn augment_subcommands_for_update(protocol: clap::Command) -> clap::Command {
        Self::augment_subcommands(protocol)
    }

    fn has_subcommand(name: &str) -> bool {
        COMMANDS.iter().any(|command| command.names.contains(&name))
    }
}

impl clap::FromArgMatches for Help {
    fn from_arg_matches(_: &ArgMatches) -> Result<Self, clap::Error> {
        Err(clap::Error::raw(ErrorKind::ArgumentConflict, "no flag can come before `protocol`"))
    }

    fn update_from_arg_matches(&mut self, _: &ArgMatches) -> Result<(), clap::Error> {
        Ok(())
    }
}

fn subcommands() -> impl Iterator<Item = clap::Command> {
    COMMANDS.iter().map(|command| {
        clap::Command::new(command.names[0])
            .visible_aliases(&command.names[1..])
            .about(command.about)
            .args(command.flags().flat_map(arguments))
    })
}

fn arguments(flag: &Flag) -> impl Iterator<Item = Arg> {
    // clap keeps names for good unless its `string` feature is on; these few are built once.
    let argument = |name: String| {
        let name: &'static str = name.leak();
        Arg::new(name).long(name)
    };
    let (inline, file) = flag.spellings();
    let mut help = flag.help.to_owned();
    if flag.required {
        help.push_str(" (required)");
    }
    if let Some(variable) = flag.variables.first() {
        help.push_str(&format!(" [env: {variable}]"));
    }
    let inline = argument(inline).help(help);
    let inline = match flag.form {
        Form::Switch => inline.action(ArgAction::SetTrue),
        Form::Text | Form::TextOrFile => inline.value_name("TEXT"),
        Form::Number => inline.value_name("N"),
        Form::List => inline.value_name("A,B"),
        Form::Json | Form::Rationales | Form::Payload | Form::Lenient => inline.value_name("JSON"),
    };
    let file = file.map(|name| {
        argument(name).value_name("FILE").help("The same from a file, or `-` for standard input")
    });
    [inline].into_iter().chain(file)
}
