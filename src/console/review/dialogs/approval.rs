//! The dialog that confirms an approval. It lists open gaps, unread files, unsent comments and gates.

use std::collections::HashSet;
use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::{Dialog, Outcome};
use crate::assess::Gap;
use crate::console::jobs::Jobs;
use crate::console::keys::{Action, Context};
use crate::console::review::compared::Findings;
use crate::console::review::content::Content;
use crate::console::review::{loader, signs};
use crate::console::theme::Theme;
use crate::console::view::{Cx, Hint, Input, Request};
use crate::console::widgets::{Pager, dialog, wrap};
use crate::error::Error;
use crate::model::{TicketDetail, Verdict};
use crate::review::OpenGaps;
use crate::text;

/// Unread files beyond this many are only counted. Gaps are always listed in full.
const UNREAD_LISTED: usize = 8;

pub struct Approval {
    /// As it was when the dialog opened: its newest delivery is the only one that `y` can approve.
    ticket: Arc<TicketDetail>,
    /// The gaps that the dialog last listed.
    listed: Option<Arc<Findings>>,
    /// The gaps that were open when the dialog first listed them.
    first: Option<HashSet<String>>,
    /// Gaps that appeared later, and have already stopped an approval once.
    warned_of: HashSet<String>,
    overflows: bool,
    outdated: bool,
    sending: bool,
    pager: Pager,
    /// `None` for an approval that was refused.
    jobs: Jobs<Option<Verdict>>,
    /// Checked again on opening, since git often ignores the files and so reports no change to them.
    gates: Option<Vec<String>>,
    gate_check: Jobs<Vec<String>>,
}

impl Approval {
    pub fn new(ticket: Arc<TicketDetail>, content: &Content, cx: &Cx) -> Self {
        let listed = content.whole.findings.clone();
        let mut gate_check = cx.jobs();
        let comparison = Arc::clone(&content.whole.comparison);
        gate_check.read("gates", "", move |_| Ok(loader::gates(&comparison)));
        Self {
            ticket,
            first: listed.is_some().then(|| open_gaps(content)),
            warned_of: HashSet::new(),
            overflows: false,
            listed,
            gates: None,
            gate_check,
            outdated: false,
            sending: false,
            pager: Pager::default(),
            jobs: cx.jobs(),
        }
    }

    fn confirm(&mut self, content: &Content, cx: &mut Cx) {
        let is_unseen = |gap| self.is_late(gap) && !self.warned_of.contains(&identity(gap));
        match self.listed.clone() {
            _ if self.sending => {}
            _ if self.outdated => {
                cx.show_error(Error::refused("nothing was approved: this is no longer the newest delivery"))
            }
            None => cx.show_error(Error::refused("nothing was approved: the gaps are not known yet")),
            // The user may have pressed the key before the new gap was drawn.
            Some(_) if content.open_gaps().any(is_unseen) => {
                self.warned_of.extend(open_gaps(content));
                self.pager.act(Action::Top);
                let again = format!("Press {} again to accept it.", cx.keys.name(Action::Confirm));
                cx.show_error(Error::refused("nothing was approved: a gap is new").hint(again));
            }
            Some(listed) => {
                self.sending = true;
                let (reviewer, ticket, comparison) =
                    (cx.reviewer.clone(), Arc::clone(&self.ticket), Arc::clone(&content.whole.comparison));
                let approve = move || {
                    reviewer.approve(&ticket, (&comparison, &listed.assessment), OpenGaps::AcceptListed, None)
                };
                self.jobs.try_write("Approving", move || approve().map(Some), None);
            }
        }
    }

    fn is_late(&self, gap: &Gap) -> bool {
        self.first.as_ref().is_some_and(|first| !first.contains(&identity(gap)))
    }

    /// If the lines exceed `height`, they start with a summary of every section's count.
    fn lines(&self, width: usize, height: usize, content: &Content, theme: &Theme) -> Vec<Line<'static>> {
        if self.outdated {
            let words = match content.subject.delivery() {
                Some(_) => {
                    "A newer delivery arrived while this was open, so nothing can be approved here. Close this and review it."
                }
                None => "The agent is at work again, so nothing can be approved here.",
            };
            return wrap::text(words, theme.warning, width);
        }
        let Some(findings) = &self.listed else {
            return match &content.whole.failure {
                Some(error) => wrap::text(&format!("The gaps are not known: {error}"), theme.error, width),
                None => wrap::text("Still checking for gaps. Approval waits for that.", theme.dim, width),
            };
        };
        let (mut lines, mut counts) = (Vec::new(), Vec::new());
        let mut section = |count: usize, noun: &str, style: Style, items: Vec<Vec<Line<'static>>>| {
            if count > 0 {
                counts.push(text::count(count, noun));
                lines.push(Span::styled(text::count(count, noun), style.bold()).into());
                lines.extend(items.into_iter().flatten());
                lines.push(Line::default());
            }
        };
        let item = |words: &str, style: Style| wrap::labelled("  ".into(), words, style, width);
        let mut gaps: Vec<_> = content.open_gaps().collect();
        gaps.sort_by_cached_key(|gap| !self.is_late(gap));
        let gaps: Vec<_> =
            gaps.into_iter().map(|gap| gap_item(gap, self.is_late(gap), width, theme)).collect();
        let open_gaps = gaps.len();
        section(open_gaps, "open gap", theme.error, gaps);

        let files = content.whole.files.iter().flatten();
        let unread = Vec::from_iter(files.filter(|file| !content.notes.has_read_all(file)));
        let names = unread.iter().take(UNREAD_LISTED).map(|file| text::safe(file.review.path.as_bytes()));
        let mut items = Vec::from_iter(names.map(|name| item(&name, theme.text)));
        if let more @ 1.. = unread.len().saturating_sub(UNREAD_LISTED) {
            items.push(item(&format!("and {more} more"), theme.dim));
        }
        section(unread.len(), "unread file", theme.warning, items);

        let unsent = content.notes.open_comments().filter(|comment| comment.sent_at.is_none());
        let unsent = Vec::from_iter(unsent.map(|comment| {
            let line = content.notes.lines_of(comment).map(|lines| format!(":{}", lines.first));
            let (path, body) = (&comment.anchor.path, comment.body.trim().replace('\n', " "));
            let words = text::safe(format!("{path}{}  {body}", line.unwrap_or_default()));
            item(&text::cut(&words, width.saturating_sub(2)), theme.text)
        }));
        section(unsent.len(), "unsent comment", theme.comment, unsent);
        let gates = self.gates.as_ref().unwrap_or(&findings.gates);
        let items = gates.iter().map(|gate| item(&text::safe(gate), theme.text)).collect();
        section(gates.len(), "workflow warning", theme.warning, items);
        if let Some(missing) = findings.assessment.missing_rationales() {
            let words = format!(
                "There are {missing}. A file that is only listed is no gap, but nobody explained it."
            );
            lines.splice(..0, wrap::text(&words, theme.warning, width).into_iter().chain([Line::default()]));
        }
        let accepted = findings.gaps.len() - open_gaps;
        let (verdict, style) = match (open_gaps, accepted) {
            (0, 0) if lines.is_empty() => ("No gaps, and every file is read.".into(), theme.good),
            (0, 0) => ("No gaps.".into(), theme.good),
            (0, _) => (format!("You accepted {}; none is open.", text::count(accepted, "gap")), theme.good),
            _ => ("Approving accepts the open gaps, and records them.".into(), theme.dim),
        };
        lines.extend(wrap::text(&verdict, style, width));
        if lines.len() > height && counts.len() > 1 {
            let summary = wrap::text(&counts.join(" · "), theme.warning, width);
            lines.splice(..0, summary.into_iter().chain([Line::default()]));
        }
        lines
    }
}

/// Identifies a gap by kind and place. By `Gap::key`, a growing log would be a new gap on every change.
fn identity(gap: &Gap) -> String {
    format!("{} {}", gap.kind, gap.place())
}

fn open_gaps(content: &Content) -> HashSet<String> {
    content.open_gaps().map(identity).collect()
}

fn gap_item(gap: &Gap, is_late: bool, width: usize, theme: &Theme) -> Vec<Line<'static>> {
    let (glyph, style) = signs::gap_sign(gap.kind, theme);
    let place = if gap.path.is_empty() { &gap.detail } else { &gap.place() };
    let (suffix, place_style) = if is_late { (" (new)", theme.warning) } else { ("", theme.text) };
    let kind = Span::styled(format!("  {glyph} {:15}", gap.kind), style);
    wrap::labelled(kind, &(text::safe(place) + suffix), place_style, width)
}

impl Dialog for Approval {
    fn contexts(&self) -> &'static [Context] {
        &[Context::Dialog, Context::Move]
    }

    fn hints(&self) -> Vec<Hint> {
        let approve = (self.listed.is_some() && !self.outdated).then_some(Hint(Action::Confirm, "approve"));
        let more = self.overflows.then_some(Hint(Action::Down, "more"));
        approve.into_iter().chain(more).chain([Action::Cancel.into()]).collect()
    }

    fn act(&mut self, action: Action, content: &mut Content, cx: &mut Cx) -> Outcome {
        match action {
            Action::Cancel if !self.sending => return Outcome::Closed,
            Action::Confirm => self.confirm(content, cx),
            _ => _ = self.pager.act(action),
        }
        Outcome::Open
    }

    fn input(&mut self, input: &Input, _: &mut Content) {
        self.pager.input(input);
    }

    fn update(&mut self, content: &mut Content, cx: &mut Cx) -> Outcome {
        let newest = content.subject.delivery().map(|delivery| &delivery.id);
        self.outdated |= newest != self.ticket.delivery_to_judge().ok().map(|delivery| &delivery.id);
        self.gates = self.gate_check.next().or(self.gates.take());
        match self.jobs.next() {
            Some(Some(verdict)) => {
                cx.request(Request::VerdictGiven(verdict));
                return Outcome::Closed;
            }
            Some(None) => {
                self.sending = false;
                content.whole.follow_tree();
            }
            None => {}
        }
        Outcome::Open
    }

    fn draw(&mut self, area: Rect, buffer: &mut Buffer, content: &Content, cx: &Cx) {
        self.listed = content.whole.findings.clone();
        if self.first.is_none() && self.listed.is_some() {
            self.first = Some(open_gaps(content));
        }
        let height = usize::from(area.height.saturating_sub(2));
        let width = dialog::inner_width(area, 72);
        let lines = self.lines(width.saturating_sub(2), height, content, &cx.theme);
        self.overflows = lines.len() > height;
        self.pager.invalidate();
        let title =
            format!("Approve {}, round {}", self.ticket.ticket.short_id, self.ticket.deliveries.len());
        let inside = dialog::open(buffer, area, &title, (width, lines.len()), &self.hints(), cx);
        self.pager.draw(inside, buffer, &cx.theme, |_| lines);
    }
}
