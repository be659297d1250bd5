//! `ovr commit`.

use std::process::ExitCode;

use super::output;
use super::source::SourceFlags;
use crate::error::Result;
use crate::review::CommitNews;
use crate::text;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Its UUID or short id
    ticket: String,
    /// For the console, whose screen would cover what git and its hooks print
    #[arg(long, hide = true)]
    pause: bool,
}

pub fn run(args: &Args, flags: SourceFlags) -> Result<ExitCode> {
    let committed = commit(args, flags);
    if !args.pause {
        return committed.map(|()| ExitCode::SUCCESS);
    }
    committed.as_ref().err().into_iter().for_each(output::report);
    output::print("Press Enter to go back.")?;
    std::io::stdin().read_line(&mut String::new())?;
    Ok(if committed.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn commit(args: &Args, flags: SourceFlags) -> Result<()> {
    let reviewer = flags.open()?.reviewer;
    reviewer.commit(&reviewer.source.open(&args.ticket)?, &mut |news| {
        match news {
            CommitNews::Done(sentence) => output::print(&text::safe(sentence))?,
            CommitNews::Note(sentence) => output::note(&format!("note: {}", text::safe(sentence))),
        }
        Ok(())
    })
}
