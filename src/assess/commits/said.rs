//! What one commit's message says of a file, and of which of its lines.

use std::collections::{BTreeMap, HashMap};

use crate::coverage::Header;
use crate::diff::Run;
use crate::git::CommitMessage;
use crate::model::{Rationale, RecordedRationale, RepoPath, rationales_in_commit_message};

pub(super) struct Said<'a> {
    message: &'a CommitMessage,
    /// By path, if `ovr commit` wrote the message.
    reasons: HashMap<String, Vec<Rationale>>,
}

impl<'a> Said<'a> {
    pub fn new(message: &'a CommitMessage) -> Self {
        let mut reasons = HashMap::<_, Vec<_>>::new();
        for rationale in rationales_in_commit_message(&message.text) {
            reasons.entry(rationale.file_path.clone()).or_default().push(rationale);
        }
        Self { message, reasons }
    }

    /// Adds its rationales for the file at `path`, which has had `names`. An empty message explains nothing.
    pub fn add_about(&self, path: &RepoPath, names: &[RepoPath], all: &mut Vec<RecordedRationale>) {
        let (subject, body) = self.message.subject_and_body();
        let whole = || Rationale { label: subject.into(), summary: body.into(), ..Rationale::default() };
        let own = names.iter().filter_map(|name| self.reasons.get(&name.to_string())).flatten().cloned();
        for said in own.chain((self.reasons.is_empty() && !subject.is_empty()).then(whole)) {
            let summary =
                format!("`{}` by {}\n{}", self.message.short_id(), self.message.author, said.summary);
            all.push(RecordedRationale {
                id: format!("{}:{}", self.message.id, all.len()).into(),
                rationale: Rationale {
                    file_path: path.to_string(),
                    summary: summary.trim_end().into(),
                    ..said
                },
                ..RecordedRationale::default()
            });
        }
    }
}

/// Which of a commit's rationales for a file explain which lines of its diff.
pub(super) struct Claims {
    /// For the lines of the parent, and those of the commit.
    pub by_line: [BTreeMap<usize, Vec<usize>>; 2],
    /// For all other lines.
    pub others: Vec<usize>,
}

impl Claims {
    /// `own` are indexes into `all`, and `runs` the commit's diff of the file.
    pub fn new(own: &[usize], all: &[RecordedRationale], runs: &[Run]) -> Self {
        let changed: [Vec<usize>; 2] = [
            runs.iter().flat_map(|run| run.old.clone()).collect(),
            runs.iter().flat_map(|run| run.new.clone()).collect(),
        ];
        let (mut by_line, mut others) = (<[BTreeMap<usize, Vec<usize>>; 2]>::default(), Vec::new());
        for &index in own.iter().rev() {
            let hunks = &all[index].rationale.hunks;
            others.extend(hunks.is_empty().then_some(index));
            for Header { old, new } in hunks.iter().filter_map(Header::of) {
                for (side, lines) in [old, new].into_iter().enumerate() {
                    // One line too many is enough to tell that a header does not fit.
                    let lines = lines.unwrap_or_default().take(changed[side].len() + 1);
                    lines.for_each(|line| by_line[side].entry(line).or_default().push(index));
                }
            }
        }
        let sides = || by_line.iter().zip(&changed);
        if sides().all(|(claimed, changed)| claimed.keys().all(|line| changed.binary_search(line).is_ok())) {
            Self { by_line, others }
        } else if sides().all(|(claimed, changed)| claimed.len() == changed.len()) {
            // A rebase has shifted the lines, which leaves their order as it was.
            let in_order =
                |side: usize| changed[side].iter().copied().zip(by_line[side].values().cloned()).collect();
            Self { by_line: [0, 1].map(in_order), others }
        } else {
            // The commit was amended or squashed, so its reasons can only stand together, as any message does.
            Self { by_line: Default::default(), others: own.iter().rev().copied().collect() }
        }
    }
}
