//! `ovr doctor`: what was found, and what to do about what was not.

use std::fmt::Write;
use std::path::Path;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use rustix::fs::Access;

use super::output;
use super::source::SourceFlags;
use crate::agents::setup::{Status, trust_advice};
use crate::config::{Config, Folders, SourceKind, is_on_path};
use crate::error::{Context, Error, Result};
use crate::git::{Version, Worktree};
use crate::history::tickets_with_damaged_checkpoints;
use crate::model::{Program, TicketId};
use crate::overlord::{Baseline, Client, Login, LoginEnvironment, ProjectLink, wire};
use crate::parallel::both;
use crate::store::{Disk, Store};
use crate::{console, text};

#[derive(Default)]
struct Report {
    lines: String,
    failures: usize,
}

impl Report {
    fn add(&mut self, mark: &str, name: &str, found: &str, advice: Option<&str>) {
        _ = writeln!(self.lines, "{mark:<4}  {name:<9}  {}", text::safe(found));
        if let Some(advice) = advice {
            _ = writeln!(self.lines, "{:17}{}", "", text::safe(advice));
        }
    }

    /// Something that `ovr` can work without.
    fn optional(&mut self, name: &str, found: Result<String>) {
        match found {
            Ok(found) => self.add("ok", name, &found, None),
            Err(error) => self.add("warn", name, &error.cause, error.hint.as_deref()),
        }
    }

    fn needed(&mut self, name: &str, found: Result<String>) {
        match found {
            Ok(found) => self.add("ok", name, &found, None),
            Err(error) => {
                self.failures += 1;
                self.add("FAIL", name, &error.cause, error.hint.as_deref());
            }
        }
    }
}

pub fn run(flags: SourceFlags) -> Result<()> {
    let folders = Folders::find()?;
    let here = std::env::current_dir().context(|| "cannot open the current folder")?;
    let store = Store::at(&folders.data);
    let config = Config::load(&folders);
    let kind = flags.kind(&config.clone().unwrap_or_default());
    let login = Login::find(&LoginEnvironment::of(&here));

    let mut report = Report::default();
    report.needed("config", config.and_then(|config| settings(&config, &folders)));
    if kind == SourceKind::Overlord {
        overlord(&mut report, login, &here);
    } else {
        report.needed("source", Ok("the local store; --overlord uses an Overlord server".into()));
        let unused = login.and_then(|login| Ok(format!("{} for {}", token(&login)?, login.url)));
        let unused = unused.unwrap_or_else(|missing| missing.cause);
        report.optional("login", Ok(format!("not needed here; {unused}")));
        report.optional("checkout", local_checkout(&store, &here));
    }
    let checked = integrity(&store);
    let is_whole = checked.is_ok() && store.file().exists();
    report.needed("store", checked);
    report.optional("disk", disk(&store, is_whole));
    report.needed("git", Version::ask().map(|(_, said)| said));
    Program::ALL.iter().for_each(|&program| agent(&mut report, program, &folders.data, &here));
    for console::Feature { name, found, advice } in console::features() {
        report.add(if advice.is_some() { "warn" } else { "ok" }, name, &found, advice);
    }
    output::print(report.lines.trim_end())?;
    match report.failures {
        0 => Ok(()),
        failures => Err(Error::refused(format!("{} failed", text::count(failures, "check")))),
    }
}

fn agent(report: &mut Report, program: Program, data_folder: &Path, here: &Path) {
    let status = match Status::of(program, data_folder, here) {
        Ok(status) => status,
        Err(error) => return report.optional(program.word(), Err(error)),
    };
    let set_up = format!("Run `ovr setup {program}`.");
    if !status.was_set_up {
        return match is_on_path(program.word()) {
            true => report.add("warn", program.word(), "hooks not installed", Some(&set_up)),
            false => report.add("ok", program.word(), "hooks not installed; it is not on PATH", None),
        };
    }
    let time = |time: Timestamp| time.to_zoned_datetime(TimeZone::system()).strftime("%F %R").to_string();
    let never = format!("Start a new conversation of `{program}` here, and send a prompt.");
    let fired = status.fired.as_ref().map(|(at, event)| format!("{event} last fired {}", time(*at)));
    let findings = [
        (status.is_installed, "hooks installed", "hooks missing or outdated", Some(&*set_up)),
        (status.is_on_here, "on here", "off here", Some(&*set_up)),
        (status.is_trusted, "trusted", "not trusted", trust_advice(program)),
        (fired.is_some(), fired.as_deref().unwrap_or_default(), "never fired", Some(&*never)),
    ];
    let found = findings.map(|(holds, yes, no, _)| if holds { yes } else { no }).join(", ");
    let advice = findings.iter().find(|(holds, ..)| !holds).and_then(|(.., advice)| *advice);
    report.add(if advice.is_some() { "warn" } else { "ok" }, program.word(), &found, advice);
    if let Some((at, failure)) = &status.failure {
        let is_newest = status.fired.is_none_or(|(fired, _)| fired <= *at);
        let found = format!("last failure {}: {failure}", time(*at));
        report.add(if is_newest { "warn" } else { "ok" }, "", &found, None);
    }
}

fn settings(config: &Config, folders: &Folders) -> Result<String> {
    console::check_settings(config, folders)?;
    crate::flags::Settings::load(folders)?;
    let file = folders.config_file();
    Ok(if file.exists() {
        file.display().to_string()
    } else {
        format!("the defaults; there is no {}", file.display())
    })
}

fn token(login: &Login) -> Result<String> {
    let credential = login.credential.as_ref().map_err(Error::clone)?;
    let until = credential.expires_at.map(|time| format!(", valid until {}", time.strftime("%F")));
    Ok(format!("a token from {}{}", credential.origin, until.unwrap_or_default()))
}

fn overlord(report: &mut Report, login: Result<Login>, here: &Path) {
    let client = match login {
        Ok(login) => Client::new(login),
        Err(error) => return report.needed("source", Err(error)),
    };
    let login = client.login();
    report.needed("source", Ok(format!("Overlord at {}, named by {}", login.url, login.url_origin)));
    report.needed("login", token(login));
    // A token with few scopes may read projects but not `meta`, so a failure of `meta` is ignored.
    let (meta, projects) =
        both(|| client.meta(), || client.projects().map_err(|fault| client.explain(fault)));
    let seen = projects.clone().and_then(|projects| {
        let first = projects.first().ok_or_else(|| {
            Error::not_found("it answers, but this login sees no project").hint(
                "Join a workspace. In several organizations, use a user token of the one that you mean.",
            )
        })?;
        client.missions(&first.id, false).map_err(|fault| client.explain(fault))?;
        let workspaces = meta.map(|meta| format!(" in {}", text::count(meta.workspaces.len(), "workspace")));
        Ok(format!(
            "it answers, with {}{}",
            text::count(projects.len(), "project"),
            workspaces.unwrap_or_default()
        ))
    });
    report.needed("server", seen);
    report.optional("checkout", linked_checkout(here, projects.ok()));
}

fn linked_checkout(here: &Path, projects: Option<Vec<wire::Project>>) -> Result<String> {
    const ELSEWHERE: &str = "A ticket's diff is then looked for at its project's path; you can also name the folder in the review.";
    let worktree = Worktree::discover(here)?.ok_or_else(|| {
        Error::not_found(format!("{} is not in a git repository", here.display())).hint(ELSEWHERE)
    })?;
    let root = worktree.root.display();
    let links = ProjectLink::all(here, &worktree.root);
    if links.is_empty() {
        let home = LoginEnvironment::of(here).home;
        if home.is_some_and(|home| Baseline::exists_for(&home, &[here, &worktree.root])) {
            return Ok(format!("{root}, for the tickets that `ovld` attached to there"));
        }
        return Err(Error::not_found(format!("{root} has no readable .overlord/project.json")).hint(
            "If it is a project's checkout, run `ovld add-cwd` in it, or name it in a ticket's review.",
        ));
    }
    let name = |link: ProjectLink| match &projects {
        Some(projects) => Some(projects.iter().find(|project| project.id == link.project_id)?.name.clone()),
        None => Some(link.project_id),
    };
    match &Vec::from_iter(links.into_iter().filter_map(name))[..] {
        [] => Err(Error::not_found(format!("{root} belongs to a project that this login does not see"))
            .hint("Check the server and the login, or run `ovld add-cwd` in it again.")),
        [name] => Ok(format!("{root}, of the project {name}")),
        names => Ok(format!("{root}, of the projects {}", names.join(", "))),
    }
}

fn local_checkout(store: &Store, here: &Path) -> Result<String> {
    if let Some(worktree) = Worktree::discover(here)? {
        return Ok(format!("the git repository at {}", worktree.root.display()));
    }
    let registered =
        store.file().exists().then(|| store.read(|db| db.plain_project_around(here)).ok()?).flatten();
    match registered.filter(|project| project.version_control == crate::store::VersionControl::Folder) {
        Some(project) => Ok(format!("the plain folder {}", project.root.display())),
        None => Err(Error::not_found(format!("{} is not in a git repository", here.display()))
            .hint("Go to one, or run `ovr init` to have this folder's changes reviewed.")),
    }
}

/// Only a store that `is_whole` is opened, to see its journal mode.
fn disk(store: &Store, is_whole: bool) -> Result<String> {
    let nearest = store.folder().ancestors().find(|path| path.exists());
    if Disk::of(nearest.unwrap_or(Path::new(".")))? == Disk::Local {
        Ok("the data folder is on a local disk".into())
    } else if is_whole && store.uses_wal()? {
        Err(Error::failed(
            "the store is on a network file system, and still in WAL mode, which is unsafe there",
        )
        .hint("Close every ovr that has it open. The next command then changes the mode."))
    } else {
        Ok("the data folder is on a network file system, so the store uses a rollback journal, not WAL"
            .into())
    }
}

fn integrity(store: &Store) -> Result<String> {
    let file = store.file();
    let nearest = file.ancestors().find(|path| path.exists()).unwrap_or(&file);
    let in_the_way = nearest != file && !nearest.is_dir();
    if in_the_way || rustix::fs::access(nearest, Access::WRITE_OK).is_err() {
        return Err(Error::failed(format!("cannot write in {}", nearest.display()))
            .hint("Make it a writable folder, or set OVR_HOME to one."));
    }
    if nearest != file {
        return Ok(format!("none yet; it will be {}", file.display()));
    }
    store.check()?;
    let lost = [
        ("checkpoints", tickets_with_damaged_checkpoints(store)?),
        ("uploaded files", store.tickets_with_damaged_uploads()?),
    ];
    // A server's ticket is not in the store.
    let name =
        |id: TicketId| store.read(|db| db.find_ticket(&id)).map_or(id.to_string(), |found| found.short_id);
    let lost: Vec<String> = (lost.into_iter().filter(|(_, tickets)| !tickets.is_empty()))
        .map(|(what, tickets)| {
            format!("{what} of {}", Vec::from_iter(tickets.into_iter().map(name)).join(", "))
        })
        .collect();
    if !lost.is_empty() {
        return Err(Error::failed(format!(
            "missing or damaged in {}: {}",
            store.folder().display(),
            lost.join("; ")
        ))
        .hint("Restore checkpoints/ and uploads/ there from a backup. Other tickets are not affected."));
    }
    Ok(format!("{} passed its integrity check", file.display()))
}
