//! Switches between the inbox and tickets, and reloads whichever is showing when the source changes.

use std::collections::HashMap;
use std::sync::Arc;
use std::thread::JoinHandle;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::frame::Screen;
use super::inbox::{Group, Inbox, Listing};
use super::jobs::Jobs;
use super::keys::{Action, Context};
use super::notifier::Notifier;
use super::purpose::Purpose;
use super::ticket::TicketScreen;
use super::ticket_editor::TicketEditor;
use super::view::{Cx, Hint, Input, Request, View};
use super::widgets::{bars, draw};
use crate::config::Notify;
use crate::error::{Error, Result};
use crate::model::{TicketDetail, TicketId, Verdict, VerdictKind};
use crate::review::{Reviewer, Signal};

const OPENING: &str = "Opening the ticket";

pub struct Navigator {
    jobs: Jobs<Message>,
    inbox: Inbox,
    page: Page,
    editor: TicketEditor,
    notifier: Notifier,
    /// The console was opened on a ticket and the user never asked for the inbox, so closing quits.
    is_direct: bool,
    /// The tab on which each ticket was left, by its id and round.
    tabs: HashMap<(TicketId, usize), usize>,
    /// Something changed while a ticket was being opened.
    needs_reload: bool,
    /// Why changes are not arriving.
    lost: Option<String>,
}

enum Page {
    Inbox,
    /// `is_first` if the command line named the ticket, so that not finding it fails the command.
    Opening {
        is_first: bool,
    },
    Ticket(Box<TicketScreen>),
}

enum Message {
    /// `None` if there was no next ticket to open.
    Opened(Result<Option<TicketDetail>>),
    Reloaded(TicketDetail),
    Offer(Purpose),
    Signal(Signal),
}

/// Starts to read a ticket while the console is still being set up.
pub fn open_early(reviewer: &Reviewer, name: String) -> JoinHandle<Result<TicketDetail>> {
    let source = Arc::clone(&reviewer.source);
    std::thread::spawn(move || source.open(&name))
}

impl Navigator {
    /// On the inbox, or on the ticket that is being opened.
    pub fn new(ticket: Option<JoinHandle<Result<TicketDetail>>>, notify: Notify, cx: &mut Cx) -> Self {
        let mut navigator = Self {
            jobs: cx.jobs(),
            inbox: Inbox::new(cx),
            page: Page::Inbox,
            editor: TicketEditor::new(cx),
            notifier: Notifier::new(notify, cx),
            is_direct: ticket.is_some(),
            tabs: HashMap::new(),
            needs_reload: false,
            lost: None,
        };
        match ticket {
            Some(opening) => {
                navigator.switch_to(Page::Opening { is_first: true }, cx);
                navigator.jobs.read("ticket", OPENING, move |_| {
                    let detail =
                        opening.join().unwrap_or_else(|_| Err(Error::failed("opening the ticket crashed")));
                    Ok(Message::Opened(detail.map(Some)))
                });
            }
            None => navigator.inbox.reload(cx),
        }
        let source = cx.reviewer.source.clone();
        navigator.jobs.read("watch", "", move |job| {
            source.watch(&mut |signal| match signal {
                Signal::Quiet => !job.is_stale(),
                signal => job.send(Message::Signal(signal)),
            });
            Ok(Message::Signal(Signal::Quiet))
        });
        navigator
    }

    fn switch_to(&mut self, page: Page, cx: &mut Cx) {
        self.jobs.cancel("ticket");
        if let Page::Ticket(mut screen) = std::mem::replace(&mut self.page, page) {
            screen.leave(cx);
            let ticket = &screen.detail().ticket;
            self.tabs.insert((ticket.id.clone(), ticket.round), screen.tab());
        }
        if let Page::Inbox = self.page {
            self.inbox.reload(cx);
        }
        cx.needs_layout = true;
    }

    fn open(&mut self, name: String, cx: &mut Cx) {
        self.switch_to(Page::Opening { is_first: false }, cx);
        let source = cx.reviewer.source.clone();
        self.jobs.read("ticket", OPENING, move |job| {
            job.after_writes();
            Ok(Message::Opened(source.open(&name).map(Some)))
        });
    }

    fn open_next(&mut self, verdict: Verdict, cx: &mut Cx) {
        let Page::Ticket(screen) = &self.page else { return };
        let judged = Arc::clone(screen.detail());
        self.editor.verdict_given(judged.ticket.clone(), verdict.clone(), cx);
        self.switch_to(Page::Opening { is_first: false }, cx);
        let source = cx.reviewer.source.clone();
        self.jobs.read("ticket", "Opening the next ticket", move |job| {
            if verdict.kind == VerdictKind::SendBack
                && let Some(agent) = source.launchable_agent(&judged.ticket.id, &verdict)
            {
                let (ticket, verdict) = (judged.ticket.clone(), Box::new(verdict));
                job.send(Message::Offer(Purpose::Launch { ticket, verdict, agent }));
            }
            let next = source.tickets().map(Listing::new).and_then(|listing| {
                let waiting = &listing.tickets[listing.group(Group::Review)];
                let next = waiting.iter().find(|next| next.id != judged.ticket.id);
                next.map(|next| source.open(&next.id)).transpose()
            });
            Ok(Message::Opened(next))
        });
    }

    fn opened(&mut self, detail: Result<Option<TicketDetail>>, cx: &mut Cx) {
        match detail {
            Ok(Some(detail)) => {
                let tab = self.tabs.get(&(detail.ticket.id.clone(), detail.ticket.round)).copied();
                self.inbox.select_soon(detail.ticket.id.clone());
                self.page = Page::Ticket(Box::new(TicketScreen::new(Arc::new(detail), tab, cx)));
                cx.needs_layout = true;
            }
            Ok(None) => self.switch_to(Page::Inbox, cx),
            Err(error) => self.failed_to_open(error, cx),
        }
    }

    fn failed_to_open(&mut self, error: Error, cx: &mut Cx) {
        if let Page::Opening { is_first: true } = self.page {
            return cx.request(Request::Fail(error));
        }
        cx.show_error(error);
        self.switch_to(Page::Inbox, cx);
    }

    fn reload(&mut self, cx: &Cx) {
        let id = match &self.page {
            Page::Inbox => return self.inbox.reload(cx),
            Page::Opening { .. } => return,
            Page::Ticket(screen) => screen.detail().ticket.id.clone(),
        };
        let source = cx.reviewer.source.clone();
        self.jobs.refresh("ticket", move |_| source.reload(&id).map(Message::Reloaded));
    }

    fn on_signal(&mut self, signal: Signal, cx: &Cx) {
        match signal {
            Signal::Changed => {
                self.lost = None;
                self.notifier.reload(cx);
                self.needs_reload = matches!(self.page, Page::Opening { .. });
                self.reload(cx);
            }
            Signal::Poll if matches!(self.page, Page::Ticket(_)) => self.reload(cx),
            Signal::Lost(reason) => self.lost = Some(reason),
            Signal::Poll | Signal::Quiet => {}
        }
    }

    fn view(&self) -> Option<&dyn View> {
        match &self.page {
            Page::Inbox => Some(&self.inbox),
            Page::Opening { .. } => None,
            Page::Ticket(screen) => Some(&**screen),
        }
    }

    fn view_mut(&mut self) -> Option<&mut dyn View> {
        match &mut self.page {
            Page::Inbox => Some(&mut self.inbox),
            Page::Opening { .. } => None,
            Page::Ticket(screen) => Some(&mut **screen),
        }
    }
}

impl View for Navigator {
    fn contexts(&self) -> &'static [Context] {
        match &self.editor.prompt {
            Some(prompt) => prompt.contexts(),
            None => self.view().map_or(&[], View::contexts),
        }
    }

    fn hints(&self) -> Vec<Hint> {
        self.view().filter(|_| self.editor.prompt.is_none()).map(View::hints).unwrap_or_default()
    }

    fn is_loading(&self) -> bool {
        self.editor.prompt.is_none() && self.view().is_none_or(View::is_loading)
    }

    fn act(&mut self, action: Action, cx: &mut Cx) -> bool {
        // The offer to resume follows a send-back, which can still be undone.
        let prompt = self.editor.prompt.as_mut().filter(|_| action != Action::UndoVerdict);
        if let Some(outcome) = prompt.map(|prompt| prompt.act(action)) {
            self.editor.handle_outcome(outcome, cx);
            return true;
        }
        if self.view_mut().is_some_and(|view| view.act(action, cx)) {
            return true;
        }
        let open = if let Page::Ticket(screen) = &self.page { Some(screen.detail()) } else { None };
        match action {
            Action::Close if self.is_direct || matches!(self.page, Page::Inbox) => return false,
            Action::Back | Action::Close => {
                self.is_direct = false;
                self.switch_to(Page::Inbox, cx);
            }
            Action::UndoVerdict => self.editor.undo(open.map(|detail| &**detail), cx),
            _ => {
                let ticket = open.map(|detail| &detail.ticket).or(self.inbox.selected());
                return self.editor.act(action, ticket, cx);
            }
        }
        true
    }

    fn input(&mut self, input: &Input, cx: &mut Cx) {
        if let Some(outcome) = self.editor.prompt.as_mut().map(|prompt| prompt.input(input)) {
            self.editor.handle_outcome(outcome, cx);
        } else if let Some(view) = self.view_mut() {
            view.input(input, cx);
        }
    }

    fn update(&mut self, cx: &mut Cx) {
        while let Some(message) = self.jobs.next() {
            match (message, &mut self.page) {
                (Message::Opened(detail), _) => {
                    self.opened(detail, cx);
                    if std::mem::take(&mut self.needs_reload) {
                        self.reload(cx);
                    }
                }
                (Message::Reloaded(detail), Page::Ticket(screen)) if **screen.detail() != detail => {
                    screen.ticket_changed(&Arc::new(detail), cx);
                }
                (Message::Reloaded(_), _) => {}
                (Message::Offer(purpose), _) => self.editor.ask(purpose),
                (Message::Signal(signal), _) => self.on_signal(signal, cx),
            }
        }
        self.notifier.update(cx);
        while let Some(outcome) = cx.checks.next_ended() {
            cx.say(outcome);
            self.reload(cx);
        }
        let is_modal =
            self.view().is_some_and(|view| view.contexts().iter().any(|context| context.is_modal()));
        if let Some(created) = self.editor.update(is_modal, cx) {
            self.inbox.select_soon(created);
        }
        self.inbox.update(cx);
        if let Page::Ticket(screen) = &mut self.page {
            screen.update(cx);
        }
    }

    fn draw(&mut self, mut area: Rect, buffer: &mut Buffer, cx: &Cx) {
        if let Some(reason) = &self.lost {
            let (above, row) = draw::split_top(area, area.height.saturating_sub(1));
            let warning = Span::styled(format!("! Not up to date: {reason}"), cx.theme.warning);
            draw::spans(buffer, draw::padded(row), &[warning]);
            area = above;
        }
        match self.view_mut() {
            Some(view) => view.draw(area, buffer, cx),
            None => bars::header(buffer, draw::row(area, 0), &[], &[], &cx.theme),
        }
        if let Some(prompt) = &mut self.editor.prompt {
            prompt.draw(area, buffer, cx);
        }
    }

    fn leave(&mut self, cx: &mut Cx) {
        self.view_mut().into_iter().for_each(|view| view.leave(cx));
    }
}

impl Screen for Navigator {
    fn serve(&mut self, request: Request, cx: &mut Cx) -> Option<Request> {
        match (request, &mut self.page) {
            (Request::OpenTicket(id), _) => self.open(id.to_string(), cx),
            (Request::VerdictGiven(verdict), _) => self.open_next(*verdict, cx),
            (Request::Reload, Page::Ticket(screen)) => {
                screen.look_at_branches_again();
                self.reload(cx);
            }
            (Request::Reload, _) => self.reload(cx),
            (Request::ShowChanges(scope), Page::Ticket(screen)) => screen.show_changes(scope, cx),
            (request, _) => return Some(request),
        }
        None
    }

    fn outer_contexts(&self) -> &'static [Context] {
        match self.page {
            Page::Ticket(_) => &[Context::Checks, Context::Tabs, Context::Ticket, Context::Global],
            _ => &[Context::Ticket, Context::Global],
        }
    }
}
