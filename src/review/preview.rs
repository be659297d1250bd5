//! What the inbox shows of one ticket before it is opened. Reading it changes nothing, here or on a server.

use super::Reviewer;
use crate::assess::FileReview;
use crate::error::Result;
use crate::history::Scope;
use crate::model::{RepoPath, TicketDetail, TicketId};

/// No preview has rows for more.
const MOST_FILES: usize = 24;

pub struct Preview {
    pub detail: TicketDetail,
    /// The first files of the newest delivery.
    pub files: Vec<PreviewFile>,
    pub file_count: usize,
}

pub struct PreviewFile {
    pub path: RepoPath,
    /// `None` if it is only listed, or cannot be read.
    pub review: Option<FileReview>,
}

impl Reviewer {
    /// It stops comparing files once `go_on` is false.
    pub fn preview(&self, ticket_id: &TicketId, go_on: &dyn Fn() -> bool) -> Result<Preview> {
        let detail = self.source.reload(ticket_id)?;
        if let Some(paths) = self.source.listed_files(&detail)? {
            let files =
                paths.iter().take(MOST_FILES).map(|path| PreviewFile { path: path.clone(), review: None });
            return Ok(Preview { files: files.collect(), file_count: paths.len(), detail });
        }
        // Why a comparison fails is told when the ticket is opened.
        let compare = || self.source.comparison(&detail, &Scope::Delivered).ok();
        let mut comparison =
            (!detail.deliveries.is_empty() && go_on()).then(compare).flatten().unwrap_or_default();
        comparison.edit().sort_for_reading();
        let first = comparison.outline.iter().enumerate().take(MOST_FILES).take_while(|_| go_on());
        let files = first
            .map(|(at, file)| PreviewFile { path: file.path.clone(), review: comparison.review(at).ok() });
        Ok(Preview { files: files.collect(), file_count: comparison.outline.len(), detail })
    }
}
