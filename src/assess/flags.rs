//! The flags of an assessment. They are a step of their own, so that they never delay the count of gaps.

use super::assessment::Assessment;
use super::category::FileCategory;
use crate::coverage::State;
use crate::error::{Context, Result};
use crate::flags::{self, FlagKind, Flags, ReviewedFile, Settings};
use crate::git::FileStatus;
use crate::symbols::Language;

impl Assessment {
    /// Works on at most `threads` threads. `go_on` is asked before each file, and stops the work with false.
    pub fn flags(
        &self,
        settings: &Settings,
        threads: usize,
        go_on: &(dyn Fn() -> bool + Sync),
    ) -> Result<Flags> {
        // Files that vanished may have been dropped from the assessment, and not from the outline.
        let in_outline = |index: usize| match self.files.len() == self.comparison.outline.len() {
            true => index,
            false => self.comparison.find(&self.files[index].path).unwrap_or(index),
        };
        let files =
            Vec::from_iter((0..self.files.len()).map(|index| self.reviewed_file(index, in_outline(index))));
        let read = |index: usize| {
            let path = &self.files[index].path;
            let (holder, index) = self.comparison.holder_of_file(in_outline(index));
            let sides =
                holder.objects.sides(&holder.changes[index]).context(|| format!("cannot read {path}"))?;
            // A manifest in UTF-16, as PowerShell writes it, has no lines to show. Its parser can still read it.
            let is_utf16 = sides
                .iter()
                .any(|side| side.bytes.starts_with(b"\xFF\xFE") || side.bytes.starts_with(b"\xFE\xFF"));
            let is_manifest = is_utf16 && Language::of(path).is_none();
            Ok(sides.map(|side| if is_manifest { side.bytes } else { side.into_text() }))
        };
        let input =
            flags::Input { files: &files, rationales: &self.comparison.rationales, read: &read, settings };
        let mut found = flags::find(&input, threads, go_on)?;
        // One message for many files, with no why and no impact, is what a commit has.
        found.list.retain(|flag| flag.kind != FlagKind::Thin || self.comparison.commits.is_empty());
        Ok(found)
    }

    /// The same on every core, to the end.
    pub fn all_flags(&self, settings: &Settings) -> Result<Flags> {
        self.flags(settings, crate::parallel::cores(), &|| true)
    }

    fn reviewed_file(&self, index: usize, in_outline: usize) -> ReviewedFile<'_> {
        let file = &self.files[index];
        let (holder, index) = self.comparison.holder_of_file(in_outline);
        let (own, coverage) = (&holder.outline[index], &file.coverage);
        // A drifted span has rationales too, but they were written about other lines.
        let spans = Vec::from_iter(coverage.spans.iter().map(|span| {
            (&span.lines, if span.state == State::Explained { &span.rationales[..] } else { &[] })
        }));
        let of_lineless = coverage.cards.iter().filter(|_| coverage.lineless == Some(State::Explained));
        let of_spans = spans.iter().flat_map(|(_, rationales)| rationales.iter().copied());
        let mut rationales = Vec::from_iter(of_spans.chain(of_lineless.map(|card| card.rationale)));
        rationales.sort_unstable();
        rationales.dedup();
        ReviewedFile {
            path: &own.path,
            old_path: own.old_path.as_ref(),
            shown_path: &file.path,
            is_added: file.status == FileStatus::Added,
            is_deleted: file.status == FileStatus::Deleted,
            is_test: FileCategory::of_written(&own.path) == FileCategory::Test,
            runs: &file.runs,
            excerpts: [&file.old, &file.new],
            lineless_key: file.lineless.as_ref().map(|part| part.key.as_str()),
            is_binary: file.lineless.as_ref().is_some_and(|part| part.is_binary),
            spans,
            rationales,
        }
    }
}
