//! Rationales by file, each with the trees at which it was recorded.

use std::collections::HashMap;

use super::moment::{Moment, Standing};
use super::resolve::{Orphan, Resolved, Resolver};
use crate::coverage::{self, Claim, FileAtCheckpoint, FileCoverage, Header, Parts, Reach, Subject};
use crate::error::Result;
use crate::git::{Change, Entry, Loaded, Objects, Tree, unless_missing};
use crate::model::{RecordedRationale, RepoPath};

#[derive(Default)]
pub(super) struct Testimony {
    /// Oldest first.
    moments: Vec<Moment>,
    /// For each of the review's rationales, an index into `moments`.
    moment_of: Vec<usize>,
    about: HashMap<RepoPath, Vec<Statement>>,
}

struct Statement {
    moment: usize,
    /// An index into the review's rationales; meaningless on another ticket.
    rationale: usize,
    reach: Reach,
}

impl Testimony {
    pub fn new(moments: Vec<Moment>, moment_of: Vec<usize>) -> Self {
        Self { moments, moment_of, about: HashMap::new() }
    }

    /// Finds each rationale's files, and returns those that have none.
    pub fn hear(&mut self, resolver: &Resolver<'_>, rationales: &[RecordedRationale]) -> Result<Vec<Orphan>> {
        let own = rationales.iter().enumerate().zip(self.moment_of.iter().copied());
        let others = self.moments.iter().enumerate().flat_map(|(index, moment)| match &moment.standing {
            Standing::OtherTicket(_, rationales) => {
                rationales.iter().enumerate().zip(std::iter::repeat(index))
            }
            _ => [].iter().enumerate().zip(std::iter::repeat(index)),
        });
        let mut orphans = Vec::new();
        for ((rationale, recorded), moment) in own.chain(others) {
            let standing = &self.moments[moment].standing;
            let header = |hunk| {
                let header = Header::of(hunk)?;
                let drop_old = *standing == Standing::InRound && header.new.is_some();
                Some(Header { old: header.old.filter(|_| !drop_old), ..header })
            };
            let resolved = match standing {
                Standing::OtherTicket(..) => resolver.resolve_exactly(recorded)?,
                _ => resolver.resolve_after(&self.moments[moment].renamed, recorded)?,
            };
            let (files, reach) = match (resolved, &recorded.rationale.hunks[..]) {
                (Resolved::File(file), []) => (vec![file], Reach::File),
                (Resolved::File(file), hunks) => {
                    (vec![file], Reach::Hunks(hunks.iter().map(header).collect()))
                }
                (Resolved::Folder(_, files), _) => (files, Reach::Folder),
                (Resolved::Orphan(reason, candidates), _) => {
                    orphans.extend((*standing == Standing::Own).then_some(Orphan {
                        rationale,
                        reason,
                        candidates,
                    }));
                    continue;
                }
            };
            for file in files {
                self.about.entry(file).or_default().push(Statement {
                    moment,
                    rationale,
                    reach: reach.clone(),
                });
            }
        }
        self.about.values_mut().for_each(|statements| statements.sort_by_key(|statement| statement.moment));
        Ok(orphans)
    }

    fn statements(&self, path: &RepoPath) -> impl Iterator<Item = (&Statement, &Standing)> {
        self.about
            .get(path)
            .into_iter()
            .flatten()
            .map(|statement| (statement, &self.moments[statement.moment].standing))
    }

    fn own_statements(&self, path: &RepoPath) -> impl Iterator<Item = &Statement> {
        let own =
            self.statements(path).filter(|(_, standing)| !matches!(standing, Standing::OtherTicket(..)));
        own.map(|(statement, _)| statement)
    }

    /// The first of this ticket's rationales that names the file.
    pub fn first_about(&self, path: &RepoPath) -> Option<usize> {
        self.own_statements(path).map(|statement| statement.rationale).min()
    }

    /// The short ids of the other tickets that have rationales for the file.
    pub fn others_about(&self, path: &RepoPath) -> impl Iterator<Item = &str> {
        self.statements(path).filter_map(|(_, standing)| match standing {
            Standing::OtherTicket(name, _) => Some(name.as_str()),
            _ => None,
        })
    }

    /// What changed after a rationale that neither lines nor the two sides would show: the mode of a new file,
    /// and whether a file with no lines is there at all.
    pub fn unseen_parts(&self, objects: &Objects, change: &Change, new: &Loaded) -> Result<Parts> {
        let mut parts = Parts::default();
        for statement in self.own_statements(&change.path).filter(|_| change.old_path.is_none()) {
            match (objects.entry(&self.moments[statement.moment].tree, &change.path)?, &change.old, new.mode)
            {
                (Some(then), None, Some(now)) => parts.mode |= then.mode != now,
                (Some(then), Some(old), None) if then != *old => {
                    parts.content |= objects.load(Some(&then))?.bytes.is_empty()
                }
                (None, Some(_), Some(_)) => parts.content |= new.bytes.is_empty(),
                _ => {}
            }
        }
        Ok(parts)
    }

    pub fn cover(
        &self,
        objects: &Objects,
        change: &Change,
        subject: &Subject<'_>,
        sides: [&Loaded; 2],
    ) -> Result<FileCoverage> {
        let statements = self.about.get(&change.path).map_or(&[][..], Vec::as_slice);
        let groups: Vec<&[Statement]> =
            statements.chunk_by(|one, other| one.moment == other.moment).collect();
        let mut versions = Versions { objects, change, sides, others: Vec::new() };
        let mut found = Vec::new();
        for group in &groups {
            let moment = &self.moments[group[0].moment];
            let (base, tree) = (versions.find(&moment.base)?, versions.find(&moment.tree)?);
            let has_headers = group.iter().any(|statement| matches!(statement.reach, Reach::Hunks(_)));
            // `HEAD` is only a second reading of the numbers, and may have been collected since.
            let head = match &moment.head {
                Some(head) if has_headers => unless_missing(versions.find(head))?,
                _ => None,
            };
            found.push((moment, base, tree, head));
        }
        let has_lines = sides.iter().all(|side| side.is_text()) || !subject.runs.is_empty();
        let text = |version: &Version| if has_lines { versions.get(version).text() } else { &[] };
        let witnesses = found.iter().zip(&groups).map(|((moment, base, tree, head), group)| {
            let (before, then, now) = (versions.get(base), versions.get(tree), sides[1]);
            let same = |one: &Loaded, other: &Loaded| {
                one.bytes == other.bytes
                    && one.mode.map(|mode| mode.is_file()) == other.mode.map(|mode| mode.is_file())
            };
            let foreign = matches!(moment.standing, Standing::OtherTicket(..));
            FileAtCheckpoint {
                base: text(base),
                text: text(tree),
                head: head.as_ref().map(text),
                shows: Parts {
                    name: tree.has_new_name && !base.has_new_name,
                    mode: then.mode == now.mode && before.mode != now.mode,
                    content: subject.lineless.content
                        && same(then, now)
                        && !same(before, now)
                        && (foreign || same(before, sides[0])),
                },
                foreign,
                claims: group
                    .iter()
                    .map(|each| Claim { rationale: each.rationale, reach: &each.reach })
                    .collect(),
            }
        });
        let mut coverage = coverage::cover(subject, &witnesses.collect::<Vec<_>>())?;
        coverage.cards.retain(|card| {
            card.span.is_some() || self.moments[self.moment_of[card.rationale]].standing != Standing::Earlier
        });
        Ok(coverage)
    }
}

/// One file as several trees have it, each content read once.
struct Versions<'a> {
    objects: &'a Objects,
    change: &'a Change,
    sides: [&'a Loaded; 2],
    others: Vec<(Option<Entry>, Loaded)>,
}

struct Version {
    /// 0 and 1 are the sides under review; the others follow.
    slot: usize,
    /// It is there under its present name, and no longer under the old one.
    has_new_name: bool,
}

impl Versions<'_> {
    fn find(&mut self, tree: &Tree) -> Result<Version> {
        let by_old_name =
            self.change.old_path.as_ref().map(|path| self.objects.entry(tree, path)).transpose()?.flatten();
        let by_new_name = self.objects.entry(tree, &self.change.path)?;
        let has_new_name = by_new_name.is_some() && by_old_name.is_none();
        let entry = by_new_name.or(by_old_name);
        let others = self.others.iter().map(|(entry, _)| entry);
        let slot =
            [&self.change.old, &self.change.new].into_iter().chain(others).position(|known| *known == entry);
        if let Some(slot) = slot {
            return Ok(Version { slot, has_new_name });
        }
        let loaded = self.objects.load(entry.as_ref())?;
        self.others.push((entry, loaded));
        Ok(Version { slot: self.others.len() + 1, has_new_name })
    }

    fn get(&self, version: &Version) -> &Loaded {
        self.sides.get(version.slot).copied().unwrap_or_else(|| &self.others[version.slot - 2].1)
    }
}
