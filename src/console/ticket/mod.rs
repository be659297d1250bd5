//! One ticket: a header, a row of tabs, and the tab that is showing.

mod artifacts;
mod banner;
mod checkpoints;
mod checks;
mod context;
mod files;
mod summary;
mod test_results;
mod text_tab;
mod timeline;

use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::check_status::CheckStatus;
use super::keys::{Action, Context};
use super::review::{Review, Subject};
use super::theme::Theme;
use super::view::{Cx, Hint, Input, View};
use super::widgets::{bars, draw};
use super::work_states::WorkStates;
use super::workflow::{WorkflowHome, WorkflowTab};
use crate::history::Scope;
use crate::model::{Status, TicketDetail};
pub(super) use test_results::TestResults;
use text_tab::TextTab;

type Make = fn(Arc<TicketDetail>, &mut Cx) -> Box<dyn View>;

/// The tabs after Review. Each is made when it is first shown.
const TABS: &[(Action, &str, Make)] = &[
    (Action::SummaryTab, "Summary", |detail, _| Box::new(TextTab::new(detail, summary::lay_out))),
    (Action::ContextTab, "Context", |detail, _| Box::new(context::ContextTab::new(detail))),
    (Action::ArtifactsTab, "Artifacts", |detail, cx| Box::new(artifacts::ArtifactsTab::new(detail, cx))),
    (Action::CheckpointsTab, "Checkpoints", |detail, _| Box::new(checkpoints::CheckpointsTab::new(detail))),
    (Action::TimelineTab, "Timeline", |detail, _| Box::new(TextTab::new(detail, timeline::lay_out))),
];
const SUMMARY: usize = 1;
/// It shows only in a project that has workflow files.
const WORKFLOW: usize = TABS.len() + 1;
/// It shows only once checks are set or were asked for.
const CHECKS: usize = WORKFLOW + 1;

pub struct TicketScreen {
    detail: Arc<TicketDetail>,
    tests: Option<TestResults>,
    checks: CheckStatus,
    work_states: WorkStates,
    review: Review,
    others: Vec<Option<Box<dyn View>>>,
    workflow: WorkflowHome,
    /// 0 is Review.
    tab: usize,
    /// Each tab that is listed, and where.
    tab_places: Vec<(usize, Rect)>,
}

impl TicketScreen {
    /// Opens on `tab`; else on Review, unless no work has begun.
    pub fn new(detail: Arc<TicketDetail>, tab: Option<usize>, cx: &mut Cx) -> Self {
        let is_unstarted = detail.ticket.status == Status::Draft && detail.deliveries.is_empty();
        let mut screen = Self {
            review: Review::open(Subject::Ticket(Arc::clone(&detail)), cx),
            tests: TestResults::of_newest_delivery(&detail),
            checks: CheckStatus::of(&detail, cx),
            work_states: WorkStates::new(cx),
            workflow: WorkflowHome::new(&detail, cx),
            detail,
            others: (0..CHECKS).map(|_| None).collect(),
            tab: 0,
            tab_places: Vec::new(),
        };
        screen.show(tab.unwrap_or(if is_unstarted { SUMMARY } else { 0 }), cx);
        screen
    }

    pub fn detail(&self) -> &Arc<TicketDetail> {
        &self.detail
    }

    pub fn tab(&self) -> usize {
        self.tab
    }

    pub fn look_at_branches_again(&mut self) {
        self.work_states.ask_again();
    }

    pub fn show_changes(&mut self, scope: Scope, cx: &mut Cx) {
        self.review.show(scope, self.tab, cx);
        self.show(0, cx);
    }

    fn show(&mut self, tab: usize, cx: &mut Cx) {
        if tab == WORKFLOW {
            self.workflow.look(&self.detail, cx);
            let Some(root) = self.workflow.root() else {
                return cx.say("This project has no .claude/context, so it has no Workflow tab.");
            };
            self.others[tab - 1].get_or_insert_with(|| Box::new(WorkflowTab::new(root.to_owned(), cx)));
        } else if tab == CHECKS {
            self.others[tab - 1]
                .get_or_insert_with(|| Box::new(checks::ChecksTab::new(Arc::clone(&self.detail))));
        } else if let Some(index) = tab.checked_sub(1) {
            self.others[index].get_or_insert_with(|| TABS[index].2(Arc::clone(&self.detail), cx));
        }
        self.tab = tab;
        cx.needs_layout = true;
    }

    fn view(&self) -> &dyn View {
        self.tab.checked_sub(1).and_then(|index| self.others[index].as_deref()).unwrap_or(&self.review)
    }

    fn view_mut(&mut self) -> &mut dyn View {
        self.tab
            .checked_sub(1)
            .and_then(|index| self.others[index].as_deref_mut())
            .unwrap_or(&mut self.review)
    }

    fn each_view(&mut self, mut visit: impl FnMut(&mut dyn View)) {
        visit(&mut self.review);
        self.others.iter_mut().flatten().for_each(|view| visit(&mut **view));
    }

    fn is_modal(&self) -> bool {
        self.contexts().iter().any(|context| context.is_modal())
    }
}

impl View for TicketScreen {
    fn contexts(&self) -> &'static [Context] {
        self.view().contexts()
    }

    fn hints(&self) -> Vec<Hint> {
        let mut hints = self.view().hints();
        if self.tab > 0 && !self.is_modal() {
            hints.extend([Action::ReviewTab.into(), Hint(Action::Back, "inbox")]);
        }
        hints
    }

    fn is_loading(&self) -> bool {
        self.view().is_loading()
    }

    fn act(&mut self, action: Action, cx: &mut Cx) -> bool {
        let tabs = || std::iter::once(Action::ReviewTab).chain(TABS.iter().map(|(action, ..)| *action));
        match tabs().chain([Action::WorkflowTab, Action::ChecksTab]).position(|opens| opens == action) {
            Some(tab) => self.show(tab, cx),
            None if action == Action::RunChecks => {
                cx.checks.start(&self.detail, &cx.reviewer, &cx.runner);
                self.show(CHECKS, cx);
            }
            None if action == Action::StopChecks => match cx.checks.is_running(&self.detail.ticket.id) {
                true => cx.checks.stop(&self.detail.ticket.id),
                false => cx.say("No check is running on this ticket."),
            },
            None if action == Action::Back && self.tab == 0 => {
                let origin = self.review.origin_tab();
                let is_handled = self.review.act(action, cx);
                origin
                    .filter(|_| self.review.origin_tab().is_none())
                    .into_iter()
                    .for_each(|tab| self.show(tab, cx));
                return is_handled;
            }
            None => return self.view_mut().act(action, cx),
        }
        true
    }

    fn input(&mut self, input: &Input, cx: &mut Cx) {
        let clicked = input
            .click()
            .and_then(|at| self.tab_places.iter().find(|(_, place)| place.contains(at)).copied());
        match clicked.filter(|_| !self.is_modal()) {
            Some((tab, _)) => self.show(tab, cx),
            None => self.view_mut().input(input, cx),
        }
    }

    fn update(&mut self, cx: &mut Cx) {
        self.workflow.update();
        cx.checks.stop_if_outdated(&self.detail);
        self.checks = CheckStatus::of(&self.detail, cx);
        self.each_view(|view| view.update(cx));
        self.work_states.update();
        let is_shown = !self.review.is_loading();
        self.work_states.ask_next(is_shown.then_some(&self.detail.ticket).into_iter(), cx);
    }

    fn draw(&mut self, area: Rect, buffer: &mut Buffer, cx: &Cx) {
        let theme = &cx.theme;
        let (header, rest) = draw::split_top(area, 1);
        let (tabs, rest) = draw::split_top(rest, 1);
        let work = self.work_states.of(&self.detail.ticket);
        let body = banner::draw(&self.detail, work, rest, buffer, cx);
        self.view_mut().draw(body, buffer, cx);

        let names =
            std::iter::once((Action::ReviewTab, "Review")).chain(TABS.iter().map(|tab| (tab.0, tab.1)));
        let names = names.chain([(Action::WorkflowTab, "Workflow"), (Action::ChecksTab, "Checks")]);
        let is_listed = |tab: usize| match tab {
            WORKFLOW => self.workflow.root().is_some(),
            CHECKS => cx.checks.are_set || !self.detail.checks.is_empty() || self.others[tab - 1].is_some(),
            _ => true,
        };
        let label = |(action, name): (Action, &str)| format!("{} {name}", cx.keys.name(action));
        let (listed, labels): (Vec<_>, Vec<_>) =
            names.map(label).enumerate().filter(|(tab, _)| is_listed(*tab)).unzip();
        let active = listed.iter().filter(|tab| **tab < self.tab).count().min(listed.len() - 1);
        self.tab_places = listed.into_iter().zip(bars::tabs(buffer, tabs, &labels, active, theme)).collect();
        let ticket = &self.detail.ticket;
        let title = [
            Span::styled(&ticket.short_id, theme.accent),
            "  ".into(),
            Span::styled(&ticket.title, theme.strong),
        ];
        bars::header(buffer, header, &title, &self.headline(theme), theme);
    }

    fn headline(&self, theme: &Theme) -> Vec<Span<'static>> {
        let ticket = &self.detail.ticket;
        let mut facts = vec![Span::styled(ticket.status.word(), theme.status(ticket.status))];
        let standing = self.work_states.of(ticket).and_then(|work| work.standing);
        facts.extend(standing.map(|standing| Span::raw(standing.word())));
        facts.extend((ticket.round > 0).then(|| Span::raw(format!("round {}", ticket.round))));
        let (progress, findings) = (self.review.progress_facts(theme), self.review.finding_facts(theme));
        let (mut said, checked) = (self.tests.map(|tests| tests.span(theme)), self.checks.header(theme));
        // Beside the reviewer's own check, the agent's word is the first to go when room is short.
        facts.splice(..0, said.take_if(|_| checked.is_some()));
        facts.extend(progress.into_iter().chain(said).chain(checked).chain(findings));
        facts
    }

    fn ticket_changed(&mut self, detail: &Arc<TicketDetail>, cx: &mut Cx) {
        self.detail = Arc::clone(detail);
        self.tests = TestResults::of_newest_delivery(detail);
        self.workflow.look(detail, cx);
        self.work_states.ask_again();
        self.each_view(|view| view.ticket_changed(detail, cx));
    }

    fn leave(&mut self, cx: &mut Cx) {
        self.each_view(|view| view.leave(cx));
    }
}
