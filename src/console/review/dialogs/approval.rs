//! The dialog that confirms an approval. It approves only what it has listed.

use std::collections::HashSet;
use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;

use super::approval_list::ApprovalList;
use super::{Dialog, Outcome};
use crate::assess::Gap;
use crate::console::check_status::CheckStatus;
use crate::console::jobs::Jobs;
use crate::console::keys::{Action, Context};
use crate::console::review::compared::Findings;
use crate::console::review::content::Content;
use crate::console::review::loader;
use crate::console::theme::Theme;
use crate::console::view::{Cx, Hint, Input, Request};
use crate::console::widgets::{Pager, dialog, wrap};
use crate::error::Error;
use crate::flags::Flags;
use crate::model::{Comment, TicketDetail, Verdict};
use crate::review::{Located, OpenGaps};

pub struct Approval {
    /// As it was when the dialog opened: its newest delivery is the only one that `y` can approve.
    ticket: Arc<TicketDetail>,
    /// The gaps and flags that the dialog last listed.
    listed: Option<(Arc<Findings>, Arc<Flags>)>,
    /// The gaps that were open when the dialog first listed them.
    first: Option<HashSet<String>>,
    /// Gaps that appeared later, and have already stopped an approval once.
    warned_of: HashSet<String>,
    /// The status line says that the list is not known yet.
    was_too_early: bool,
    overflows: bool,
    outdated: bool,
    sending: bool,
    pager: Pager,
    /// `None` for an approval that was refused.
    jobs: Jobs<Option<Verdict>>,
    /// Checked again on opening, since git often ignores the files and so reports no change to them.
    gates: Option<Vec<String>>,
    gate_check: Jobs<Vec<String>>,
    /// The open comments in the delivery itself, since the review may be showing an earlier tree.
    followed: Vec<(Comment, Located)>,
    /// `None` until the delivery's files are listed.
    following: Option<Jobs<Vec<(Comment, Located)>>>,
}

impl Approval {
    pub fn new(ticket: Arc<TicketDetail>, content: &Content, cx: &Cx) -> Self {
        let listed = listing(content);
        let mut gate_check = cx.jobs();
        let comparison = Arc::clone(&content.whole.comparison);
        gate_check.read("gates", "", move |_| Ok(loader::gates(&comparison)));
        Self {
            ticket,
            first: listed.is_some().then(|| open_gaps(content)),
            warned_of: HashSet::new(),
            was_too_early: false,
            overflows: false,
            listed,
            gates: None,
            gate_check,
            followed: Vec::new(),
            following: None,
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
            None => {
                self.was_too_early = true;
                let what = if content.whole.findings.is_none() { "gaps" } else { "flags" };
                cx.show_error(Error::refused(format!("nothing was approved: the {what} are not known yet")))
            }
            // The user may have pressed the key before the new gap was drawn.
            Some(_) if content.open_gaps().any(is_unseen) => {
                self.warned_of.extend(open_gaps(content));
                self.pager.act(Action::Top);
                let again = format!("Press {} again to accept it.", cx.keys.name(Action::Confirm));
                cx.show_error(Error::refused("nothing was approved: a gap is new").hint(again));
            }
            Some((listed, flags)) => {
                self.sending = true;
                let (reviewer, ticket, comparison) =
                    (cx.reviewer.clone(), Arc::clone(&self.ticket), Arc::clone(&content.whole.comparison));
                let approve = move || {
                    reviewer.approve(
                        &ticket,
                        (&comparison, &listed.assessment),
                        Some(&*flags),
                        OpenGaps::AcceptListed,
                        None,
                    )
                };
                self.jobs.try_write("Approving", move || approve().map(Some), None);
            }
        }
    }

    fn is_late(&self, gap: &Gap) -> bool {
        self.first.as_ref().is_some_and(|first| !first.contains(&identity(gap)))
    }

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
        let Some((findings, flags)) = &self.listed else {
            let (what, failure) = match content.whole.findings {
                None => ("gaps", &content.whole.failure),
                Some(_) => ("flags", &content.flags.failure),
            };
            return match failure {
                Some(error) => wrap::text(&format!("The {what} are not known: {error}"), theme.error, width),
                None => wrap::text(
                    &format!("Still checking for {what}. Approval waits for that."),
                    theme.dim,
                    width,
                ),
            };
        };
        let gates = self.gates.as_ref().unwrap_or(&findings.gates);
        ApprovalList::new(content, width, theme).lines(
            (findings, flags),
            gates,
            &self.followed,
            |gap| self.is_late(gap),
            height,
        )
    }
}

fn follow_comments(content: &Content, cx: &Cx) -> Jobs<Vec<(Comment, Located)>> {
    let (reviewer, review, mut jobs) = (cx.reviewer.clone(), content.subject.review(), cx.jobs());
    let whole = Arc::clone(&content.whole.comparison);
    jobs.read("comments", "", move |job| {
        job.after_writes();
        reviewer.open_comments(&review, &whole)
    });
    jobs
}

fn listing(content: &Content) -> Option<(Arc<Findings>, Arc<Flags>)> {
    content.whole.findings.clone().zip(content.flags.current().cloned())
}

/// Identifies a gap by kind and place. By `Gap::key`, a growing log would be a new gap on every change.
fn identity(gap: &Gap) -> String {
    format!("{} {}", gap.kind, gap.place())
}

fn open_gaps(content: &Content) -> HashSet<String> {
    content.open_gaps().map(identity).collect()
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
        if listing(content).is_some() && std::mem::take(&mut self.was_too_early) {
            cx.say_press("The list is complete.", Action::Confirm, "to approve");
        }
        if content.whole.outlined {
            let following = self.following.get_or_insert_with(|| follow_comments(content, cx));
            following.next().into_iter().for_each(|followed| self.followed = followed);
        }
        match self.jobs.next() {
            Some(Some(verdict)) => {
                cx.request(Request::VerdictGiven(Box::new(verdict)));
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
        self.listed = listing(content);
        if self.first.is_none() && self.listed.is_some() {
            self.first = Some(open_gaps(content));
        }
        let height = usize::from(area.height.saturating_sub(2));
        let width = dialog::inner_width(area, if content.unseen_flags().next().is_some() { 110 } else { 72 });
        let checks = content.subject.ticket().filter(|_| !self.outdated).map(|it| CheckStatus::of(it, cx));
        let mut lines = checks.map(|it| it.approval_lines(width.saturating_sub(2), cx)).unwrap_or_default();
        let room = height.saturating_sub(lines.len());
        lines.extend(self.lines(width.saturating_sub(2), room, content, &cx.theme));
        self.overflows = lines.len() > height;
        self.pager.invalidate();
        let title =
            format!("Approve {}, round {}", self.ticket.ticket.short_id, self.ticket.deliveries.len());
        let inside = dialog::open(buffer, area, &title, (width, lines.len()), &self.hints(), cx);
        self.pager.draw(inside, buffer, &cx.theme, |_| lines);
    }
}
