//! The Checkpoints tab: lists the checkpoints, and opens the diff between any two.

use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::text_tab::heading;
use crate::console::keys::{Action, Context};
use crate::console::theme::Theme;
use crate::console::view::{Cx, Hint, Input, Request, View};
use crate::console::widgets::{Browser, draw, markdown, time, wrap};
use crate::history::Scope;
use crate::model::{Checkpoint, CheckpointKind, TicketDetail};
use crate::text;

pub struct CheckpointsTab {
    detail: Arc<TicketDetail>,
    browser: Browser,
    /// The index of the checkpoint to compare the selected one with.
    marked: Option<usize>,
}

impl CheckpointsTab {
    pub fn new(detail: Arc<TicketDetail>) -> Self {
        let mut browser = Browser::default();
        browser.list.selected = detail.checkpoints.len().saturating_sub(1);
        Self { detail, browser, marked: None }
    }

    /// The two that `Open` compares, the older first: the marked one, or else the one before.
    fn pair(&self) -> Option<(usize, usize)> {
        let selected = self.browser.list.selected;
        let other = self.marked.filter(|marked| *marked != selected).or(selected.checked_sub(1))?;
        Some((other.min(selected), other.max(selected))).filter(|(_, to)| *to < self.detail.checkpoints.len())
    }

    fn open(&self, cx: &mut Cx) {
        let id = |index: usize| self.detail.checkpoints[index].id.clone();
        match self.pair() {
            Some((from, to)) => {
                cx.request(Request::ShowChanges(Scope::Between { from: id(from), to: id(to) }))
            }
            None => cx.say("Nothing comes before this checkpoint. Select a later one."),
        }
    }
}

fn short(commit: &str) -> String {
    commit.chars().take(8).collect()
}

fn details(
    checkpoint: &Checkpoint,
    detail: &TicketDetail,
    width: usize,
    theme: &Theme,
) -> Vec<Line<'static>> {
    let capture = &checkpoint.capture;
    let head = capture.head_sha.as_deref().map(|head| match &capture.branch {
        Some(branch) => format!("{} on {branch}", short(head)),
        None => short(head),
    });
    let left_out: Vec<_> = capture
        .not_captured
        .iter()
        .map(|each| format!("{} ({})", text::safe(each.path.as_bytes()), each.reason))
        .collect();
    let folder = text::safe(capture.worktree.as_os_str().as_encoded_bytes());
    let first_line = |text: &str| markdown::render(text, 200, theme).first().map(Line::to_string);
    let facts = [
        ("Summary", checkpoint.summary.as_deref().and_then(first_line)),
        ("Commit", Some(capture.git_commit_id.clone())),
        ("HEAD", head),
        ("Changes", Some(capture.diff_stat.clone())),
        ("Folder", Some(text::cut_start(&folder, width.saturating_sub(10)).into())),
        ("Left out", Some(left_out.join("\n"))),
    ];
    let fact = |(name, value): (&str, Option<String>)| {
        let value = value.filter(|value| !value.is_empty())?;
        Some(wrap::labelled(Span::styled(format!("{name:10}"), theme.dim), &value, theme.text, width))
    };
    let mut lines: Vec<_> = facts.into_iter().filter_map(fact).flatten().collect();
    let recorded =
        || detail.rationales.iter().filter(|each| each.checkpoint_id.as_ref() == Some(&checkpoint.id));
    if recorded().next().is_some() {
        lines.extend(heading("Rationales recorded here", "", width, theme));
    }
    for rationale in recorded().map(|each| &each.rationale) {
        let path = Span::styled(format!("  {}", rationale.file_path), theme.dim);
        lines.extend(wrap::spans(&[Span::styled(&rationale.label, theme.strong), path], width));
        lines.extend(wrap::labelled("  ".into(), &rationale.summary, theme.text, width));
    }
    lines
}

impl View for CheckpointsTab {
    fn contexts(&self) -> &'static [Context] {
        &[Context::Checkpoints, Context::Item, Context::Move]
    }

    fn hints(&self) -> Vec<Hint> {
        let against =
            if self.marked.is_some() { "diff with the marked one" } else { "diff with the one before" };
        let open = self.pair().map(|_| Hint(Action::Open, against));
        let others = [Hint(Action::MarkCheckpoint, "mark"), Hint(Action::CopyItem, "copy commit")];
        open.into_iter().chain(others).filter(|_| !self.detail.checkpoints.is_empty()).collect()
    }

    fn act(&mut self, action: Action, cx: &mut Cx) -> bool {
        let selected = self.browser.list.selected;
        let Some(checkpoint) = self.detail.checkpoints.get(selected) else { return false };
        match action {
            Action::Open => self.open(cx),
            Action::MarkCheckpoint => self.marked = Some(selected).filter(|_| self.marked != Some(selected)),
            Action::Back if self.marked.is_some() => self.marked = None,
            Action::CopyItem => cx.copy("the commit id", &checkpoint.capture.git_commit_id),
            _ => return self.browser.act(action, self.detail.checkpoints.len()),
        }
        true
    }

    fn input(&mut self, input: &Input, cx: &mut Cx) {
        if self.browser.input(input, self.detail.checkpoints.len()) {
            self.open(cx);
        }
    }

    fn draw(&mut self, area: Rect, buffer: &mut Buffer, cx: &Cx) {
        let (theme, all) = (&cx.theme, &self.detail.checkpoints);
        if all.is_empty() {
            let next = "One is taken whenever an agent attaches, updates or delivers in a git repository. In a plain folder, run `ovr init` first.";
            return draw::empty_state(buffer, area, "No checkpoints.", next, theme);
        }
        let (list, below) = Browser::panes(area, all.len(), 96);
        self.browser.draw_list(list, buffer, ("Checkpoints", all.len()), theme, |index| {
            let Checkpoint { kind, capture, created_at, .. } = &all[index];
            let left = vec![
                Span::styled(if self.marked == Some(index) { "◆ " } else { "  " }, theme.warning),
                Span::styled(
                    format!("{kind:11}"),
                    if *kind == CheckpointKind::Delivery { theme.title } else { theme.text },
                ),
                Span::styled(time::clock(*created_at), theme.dim),
                Span::styled(format!("  {}  ", short(&capture.git_commit_id)), theme.code),
            ];
            ([left, diff_stat(&capture.diff_stat, theme)].concat(), Vec::new())
        });
        let checkpoint = &all[self.browser.list.selected];
        let lay_out = |width| details(checkpoint, &self.detail, width, theme);
        self.browser.draw_details(below, buffer, checkpoint.kind.word(), theme, lay_out);
    }

    fn ticket_changed(&mut self, detail: &Arc<TicketDetail>, _: &mut Cx) {
        self.detail = Arc::clone(detail);
        self.browser.changed(None);
    }
}

/// git's `3 files changed, 14 insertions(+), 2 deletions(-)` as `3 files +14 -2`.
fn diff_stat(stat: &str, theme: &Theme) -> Vec<Span<'static>> {
    let part = |part: &str| match part.split_once(' ') {
        Some((count, _)) if part.ends_with("(+)") => Span::styled(format!(" +{count}"), theme.added_sign),
        Some((count, _)) if part.ends_with("(-)") => Span::styled(format!(" -{count}"), theme.removed_sign),
        None if part.is_empty() => Span::styled("no changes", theme.dim),
        _ => Span::styled(part.trim_end_matches(" changed").to_owned(), theme.text),
    };
    stat.trim().split(", ").map(part).collect()
}
