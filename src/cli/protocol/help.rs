//! The command table as clap sees it, for help, completions and the man page.

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches};

use super::flag::{Flag, Form};
use super::table::COMMANDS;

/// Never constructed: `intercept` runs every protocol call that does not ask for help.
#[derive(Debug)]
pub enum Help {}

impl clap::Subcommand for Help {
    fn augment_subcommands(protocol: clap::Command) -> clap::Command {
        // These choose the reviewer's source, which agents do not have.
        let hidden = ["local", "overlord"]
            .map(|name| Arg::new(name).long(name).action(ArgAction::SetTrue).global(true).hide(true));
        protocol.args(hidden).subcommands(COMMANDS.iter().map(|command| {
            let named = clap::Command::new(command.names[0]).visible_aliases(&command.names[1..]);
            named.about(command.about).defer(with_flags)
        }))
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

/// clap calls this only when it needs the flags, so other commands do not wait for the schemas.
fn with_flags(built: clap::Command) -> clap::Command {
    let command = COMMANDS.iter().find(|command| command.names[0] == built.get_name());
    built.args(command.into_iter().flat_map(|command| command.flags()).flat_map(arguments))
}

fn arguments(flag: Flag) -> impl Iterator<Item = Arg> {
    // Without its `string` feature, clap takes only static names. These few are built once.
    let argument = |name: String| {
        let name: &'static str = name.leak();
        Arg::new(name).long(name)
    };
    let (inline, file) = flag.spellings();
    let mut help = flag.help;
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
        Form::Json | Form::Rationales | Form::Payload | Form::JsonOrText => inline.value_name("JSON"),
    };
    let file = file.map(|name| {
        argument(name).value_name("FILE").help("The same from a file, or `-` for standard input")
    });
    [inline].into_iter().chain(file)
}
