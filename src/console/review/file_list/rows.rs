//! The rows of the list of files, for each arrangement.

use foldhash::{HashMap, HashMapExt};
use serde::{Deserialize, Serialize};

use crate::assess::Comparison;
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Arrangement {
    Reasons,
    Folders,
    Flat,
}

impl Arrangement {
    pub fn next(self) -> Self {
        match self {
            Self::Reasons => Self::Folders,
            Self::Folders => Self::Flat,
            Self::Flat => Self::Reasons,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    pub kind: Kind,
    /// The file that it is, or the first under it.
    pub file: usize,
    /// The index of the group that it is listed under, when arranged by reason.
    pub group: Option<usize>,
    pub depth: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    Reason,
    Folder(String),
    File,
    /// A reason's file that stands under another reason.
    FileElsewhere,
}

/// `filter` keeps the files whose path or reason's label has it, in any case.
pub fn rows(comparison: &Comparison, arrangement: Arrangement, filter: &str) -> Vec<Row> {
    let filter = filter.trim().to_lowercase();
    let has = |words: &str| filter.is_empty() || words.to_lowercase().contains(&filter);
    let mut rows = Vec::new();
    for (index, group) in comparison.order.groups.iter().enumerate() {
        let is_named = group.reason.is_some_and(|reason| has(&comparison.rationales[reason].rationale.label));
        let own = group.files.clone().map(|file| (file, Kind::File));
        let files = own.chain(group.elsewhere.iter().map(|&file| (file, Kind::FileElsewhere)));
        let files = files.filter(|&(file, _)| is_named || has(&comparison.outline[file].path.to_string()));
        let files =
            Vec::from_iter(files.map(|(file, kind)| Row { kind, file, group: Some(index), depth: 1 }));
        rows.extend(files.first().map(|first| Row { kind: Kind::Reason, depth: 0, ..first.clone() }));
        rows.extend(files);
    }
    if arrangement == Arrangement::Reasons {
        return rows;
    }
    let mut files = Vec::from_iter(rows.iter().filter(|row| row.kind != Kind::Reason).map(|row| row.file));
    files.sort_unstable();
    files.dedup();
    if arrangement == Arrangement::Flat {
        return files.into_iter().map(|file| Row { kind: Kind::File, file, group: None, depth: 0 }).collect();
    }
    let mut files = Vec::from_iter(files.into_iter().map(|file| (folders(comparison, file), file)));
    files.sort_by_key(|(folders, file)| (folders.clone(), comparison.outline[*file].path.base_name()));
    rows.clear();
    add_tree(&mut rows, &files, 0, 0);
    rows
}

fn folders(comparison: &Comparison, file: usize) -> Vec<&[u8]> {
    let mut parts = Vec::from_iter(comparison.outline[file].path.as_bytes().split(|&byte| byte == b'/'));
    parts.pop();
    parts
}

/// `files` are sorted, and share their first `level` folders. Folders that hold only one other share its row.
fn add_tree(rows: &mut Vec<Row>, files: &[(Vec<&[u8]>, usize)], level: usize, depth: usize) {
    for within in files.chunk_by(|one, next| one.0.get(level) == next.0.get(level)) {
        let ((first, file), (last, _)) = (&within[0], &within[within.len() - 1]);
        let shared = first.iter().zip(last).take_while(|(one, other)| one == other).count();
        if shared == level {
            rows.extend(within.iter().map(|&(_, file)| Row { kind: Kind::File, file, group: None, depth }));
        } else {
            let name = text::safe(first[level..shared].join(&b'/'));
            rows.push(Row { kind: Kind::Folder(name), file: *file, group: None, depth });
            add_tree(rows, within, shared, depth + 1);
        }
    }
}

/// For each file that shares its name with another, the folders that tell them apart.
pub fn telling_folders(comparison: &Comparison) -> HashMap<usize, String> {
    let mut by_name: HashMap<&[u8], Vec<usize>> = HashMap::with_capacity(comparison.outline.len());
    for (index, file) in comparison.outline.iter().enumerate() {
        by_name.entry(file.path.base_name()).or_default().push(index);
    }
    let mut telling = HashMap::new();
    for files in by_name.into_values().filter(|files| files.len() > 1) {
        let mut uses: HashMap<&[u8], usize> = HashMap::new();
        files
            .iter()
            .flat_map(|&file| folders(comparison, file))
            .for_each(|it| *uses.entry(it).or_default() += 1);
        for &file in &files {
            let folders = folders(comparison, file);
            let own = folders.iter().find(|folder| uses[*folder] == 1).map(|folder| folder.to_vec());
            let own = own.unwrap_or_else(|| folders.join(&b'/'));
            telling.insert(file, if own.is_empty() { "./".into() } else { text::safe(own) });
        }
    }
    telling
}
