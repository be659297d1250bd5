//! A project's `.claude` folder. Each part is read once, when it is first needed.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::files::{self, CONTEXT, Fault, GATES, SCHEMAS, SESSION, WORKFLOWS};
use super::kinds::{Kind, kebab};
use super::plan::{Plan, Step};
use super::record::Record;
use super::schema::{SchemaId, Schemas};
use super::session::Session;

pub fn is_used_in(root: &Path) -> bool {
    root.join(CONTEXT).is_dir()
}

/// The nearest folder at or above `start` that has workflow files. The search ends at a repository's root.
pub fn find_root(start: &Path) -> Option<&Path> {
    let has_files =
        |folder: &Path| [CONTEXT, SCHEMAS, WORKFLOWS].iter().any(|part| folder.join(part).is_dir());
    start
        .ancestors()
        .find(|folder| has_files(folder) || folder.join(".git").exists())
        .filter(|root| has_files(root))
}

/// What was read from a folder, and the files that could not be.
pub struct FolderContents<T> {
    pub good: Vec<T>,
    pub broken: Vec<(PathBuf, Fault)>,
    /// Files of another type.
    pub other: Vec<PathBuf>,
}

#[derive(Default)]
pub struct Project {
    pub root: PathBuf,
    pub schemas: Schemas,
    session: OnceCell<Result<Option<Session>, Fault>>,
    plans: OnceCell<FolderContents<Plan>>,
    records: OnceCell<FolderContents<Record>>,
    /// For each gated file, an index into the records.
    newest: OnceCell<HashMap<PathBuf, usize>>,
    active: OnceCell<Option<usize>>,
}

impl Project {
    pub fn at(root: &Path) -> Self {
        Self { root: root.to_owned(), ..Self::default() }
    }

    /// The project of `file`, else of `folder`. One without workflow files starts at its repository's root.
    pub fn around(file: &Path, folder: &Path) -> Self {
        let repository = || folder.ancestors().find(|above| above.join(".git").exists());
        Self::at(find_root(file).or_else(|| find_root(folder)).or_else(repository).unwrap_or(folder))
    }

    pub fn show(&self, path: &Path) -> String {
        files::relative(&self.root, path)
    }

    pub fn load<T>(
        &self,
        folder: &str,
        extensions: &[&str],
        read: impl Fn(&Path) -> Result<T, Fault>,
    ) -> FolderContents<T> {
        let mut loaded = FolderContents { good: Vec::new(), broken: Vec::new(), other: Vec::new() };
        for path in files::walk(&self.root.join(folder)) {
            match extensions.iter().any(|wanted| files::has_extension(&path, wanted)).then(|| read(&path)) {
                Some(Ok(item)) => loaded.good.push(item),
                Some(Err(fault)) => loaded.broken.push((path, fault)),
                None if path.is_dir() && !path.is_symlink() => {
                    loaded.broken.push((path, Fault::new("cannot be listed")))
                }
                None => loaded.other.push(path),
            }
        }
        loaded
    }

    pub fn session(&self) -> &Result<Option<Session>, Fault> {
        self.session.get_or_init(|| Session::read(&self.root.join(SESSION)))
    }

    pub fn plans(&self) -> &FolderContents<Plan> {
        let read = |path: &Path| Plan::parse(path, &files::read_text(path)?);
        self.plans.get_or_init(|| self.load(WORKFLOWS, &["yaml", "yml"], read))
    }

    pub fn records(&self) -> &FolderContents<Record> {
        self.records.get_or_init(|| self.load(GATES, &["json"], |path| Record::read(&self.root, path)))
    }

    pub fn newest_record(&self, input: &Path) -> Option<&Record> {
        let records = &self.records().good;
        let newest = self.newest.get_or_init(|| {
            let mut order = Vec::from_iter(records.iter().enumerate());
            order.sort_by_key(|(_, record)| record.at);
            order.into_iter().filter_map(|(index, record)| Some((record.input.clone()?, index))).collect()
        });
        records.get(*newest.get(input)?)
    }

    /// The workflow that the session names; else the one whose gate ran last, or the only one.
    pub fn active_plan(&self) -> Option<&Plan> {
        let plans = &self.plans().good;
        let called = |name: &str| plans.iter().position(|plan| plan.is_called(name));
        let active = self.active.get_or_init(|| {
            if let Some(name) = self.session().iter().flatten().find_map(Session::workflow) {
                return called(name);
            }
            let records = self.records().good.iter();
            let gated = records.filter_map(|record| Some((record.at, called(folder_name(&record.path)?)?)));
            gated.max().map(|(_, index)| index).or((plans.len() == 1).then_some(0))
        });
        plans.get((*active)?)
    }

    /// The steps that make `artifact`: the active workflow's if it has one, else those of all workflows.
    pub fn steps_producing(&self, artifact: &Path) -> Vec<&Step> {
        let name = self.show(artifact);
        match self.active_plan().and_then(|plan| plan.step_producing(&name)) {
            Some(step) => vec![step],
            None => self.plans().good.iter().filter_map(|plan| plan.step_producing(&name)).collect(),
        }
    }

    /// Who takes over when `input` fails. If no workflow is known to be active, all must name the same agent.
    pub fn escalation(&self, input: &Path, record: &Path) -> Option<String> {
        let named =
            folder_name(record).and_then(|name| self.plans().good.iter().find(|plan| plan.is_called(name)));
        if let Some(plan) = named.or_else(|| self.active_plan()) {
            let numbered = plan.steps.iter().find(|step| step.numbers(&files::stem(record)));
            let name = self.show(input);
            let step =
                numbered.filter(|step| step.makes(&name)).or(plan.step_producing(&name)).or(numbered)?;
            return step.escalate_to.clone();
        }
        let producers = self.steps_producing(input);
        let target = &producers.first()?.escalate_to;
        target.clone().filter(|_| producers.iter().all(|step| step.escalate_to == *target))
    }

    /// The schema for `artifact` as a `type_name`: a workflow's, else the project's by name, else the
    /// one that it was last gated with, else a built-in one.
    pub fn schema_for(&self, artifact: &Path, type_name: &str) -> Option<SchemaId> {
        let stem = files::stem(artifact);
        let kind = Kind::named(type_name).or_else(|| Kind::named(&stem));
        let declared = self.steps_producing(artifact).into_iter().find_map(|step| step.schema.as_ref());
        // A schema that a workflow names and the project lacks is an error, unless it is one of ours.
        let is_ours = |path: &Path| {
            kind.is_some_and(|kind| kind.built_in.is_some() && self.schema_file(kind.schema) == path)
        };
        let declared =
            declared.map(|path| files::join(&self.root, path)).filter(|path| path.exists() || !is_ours(path));
        let names = kind
            .map(|kind| kind.schema)
            .into_iter()
            .chain([type_name, &stem])
            .chain(kind.map(|kind| kind.name));
        let mut spellings = names.flat_map(|name| [kebab(name).replace('-', "_"), kebab(name)]);
        let by_name =
            || spellings.find_map(|name| Some(self.schema_file(&name)).filter(|path| path.exists()));
        let gated_with =
            || self.newest_record(artifact)?.schema.clone().filter(|id| self.schemas.get(id).is_ok());
        let built_in =
            || kind.filter(|kind| kind.built_in.is_some()).map(|kind| SchemaId::BuiltIn(kind.name.into()));
        declared.or_else(by_name).map(SchemaId::File).or_else(gated_with).or_else(built_in)
    }

    pub fn schema_file(&self, name: &str) -> PathBuf {
        self.root.join(SCHEMAS).join(format!("{name}.schema.json"))
    }
}

pub fn folder_name(file: &Path) -> Option<&str> {
    file.parent()?.file_name()?.to_str()
}
