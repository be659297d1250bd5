//! The story of a ticket's newest delivery, and the three forms in which it leaves `ovr`.

mod commit_message;
mod markdown;

pub use commit_message::rationales_in_commit_message;

use super::{Hunk, Rationale};

/// Any text in it may be an agent's.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    pub short_id: String,
    pub title: String,
    pub summary: String,
    pub reasons: Vec<ReportedReason>,
    /// These three have a line for each item.
    pub checks: Vec<String>,
    pub flags: Vec<String>,
    /// Accepted if there is an approval, and else open.
    pub gaps: Vec<String>,
    pub approval: Option<ReportedApproval>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReportedReason {
    /// The label, summary, why and impact.
    pub texts: [String; 4],
    pub files: Vec<ReportedFile>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReportedFile {
    pub path: String,
    /// What the reason explains, each as `-10,2 +10,4`. `None` for all of the file's change.
    pub lines: Option<Vec<String>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReportedApproval {
    pub reviewer: String,
    /// When it was given, and whatever casts doubt on it.
    pub facts: String,
    pub message: Option<String>,
}

impl Report {
    pub fn rationales(&self) -> Vec<Rationale> {
        self.reasons.iter().flat_map(ReportedReason::rationales).collect()
    }

    fn gap_title(&self) -> &'static str {
        if self.approval.is_some() { "Accepted gap" } else { "Open gap" }
    }
}

impl ReportedReason {
    /// One for each file in which it explains something.
    fn rationales(&self) -> impl Iterator<Item = Rationale> {
        let hunk = |lines: &String| Hunk { header: Some(format!("@@ {lines} @@")), ..Hunk::default() };
        let explained = self.files.iter().filter(|file| !file.lines.as_ref().is_some_and(Vec::is_empty));
        explained.map(move |file| {
            let [label, summary, why, impact] = self.texts.clone();
            let hunks = file.lines.iter().flatten().map(hunk).collect();
            Rationale { label, file_path: file.path.clone(), summary, why, impact, hunks }
        })
    }
}

#[cfg(test)]
mod tests;
