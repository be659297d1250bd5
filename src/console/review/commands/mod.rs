//! What each key and the mouse do on the review screen.

mod feedback;
mod files;
mod flags;
mod marks;
mod navigation;
mod outline;
mod search;
mod why;

use ratatui::layout::Position;
use termina::event::{MouseButton, MouseEvent, MouseEventKind};

use super::Review;
use super::dialogs::{Checkout, SearchBox};
use super::file_list::FileList;
use super::layout::About;
use super::saved_view::Options;
use super::sidebar::Focus;
use crate::console::keys::Action;
use crate::console::view::{Cx, Input};
use crate::history::Scope;

impl Review {
    /// False leaves the action to the frame.
    pub(super) fn command(&mut self, action: Action, cx: &mut Cx) -> bool {
        match action {
            Action::NextFile | Action::PreviousFile => self.next_file(action == Action::NextFile, cx),
            Action::NextHunk | Action::PreviousHunk => self.next_hunk(action == Action::NextHunk, cx),
            Action::NextGap | Action::PreviousGap => self.next_gap(action == Action::NextGap, cx),
            Action::NextFlag | Action::PreviousFlag => self.next_flag(action == Action::NextFlag, cx),
            Action::NextCard | Action::PreviousCard => self.next_card(action == Action::NextCard, cx),
            Action::NextComment | Action::PreviousComment => {
                self.next_comment(action == Action::NextComment, cx)
            }
            Action::NextUnread | Action::PreviousUnread => self.next_unread(action == Action::NextUnread, cx),
            Action::NextMatch | Action::PreviousMatch => self.find(action == Action::NextMatch, cx),
            Action::Search => self.dialog = Some(Box::new(SearchBox::new())),
            Action::NextPane | Action::PreviousPane => self.move_focus(action == Action::NextPane),
            Action::OpenRow => self.open_row(cx),
            Action::MarkRead => self.mark_file(cx),
            Action::MarkReasonRead => self.mark_reason(cx),
            Action::MarkHunkRead => self.mark_hunk(cx),
            Action::Select if self.stream.clear_selection() => {}
            Action::Select => {
                let (stream, inputs) = self.view(cx);
                stream.start_selection(inputs);
                self.focus = Focus::Stream;
            }
            Action::Comment | Action::CommentOnFile | Action::CommentOnCard => self.comment(action, cx),
            Action::DeleteComment => self.delete_comment(cx),
            Action::UndoDelete => self.undo_delete(cx),
            Action::Settle => self.resolve_or_accept(cx),
            Action::AskToExplain => self.ask_to_explain(cx),
            Action::Approve | Action::SendBack => self.give_verdict(action, cx),
            Action::Why => self.ask_why(cx),
            Action::CopyComments => self.copy_comments(cx),
            Action::ToggleRound => self.toggle_round(cx),
            Action::ToggleSplit => self.save_options(Options { split: !self.options.split, ..self.options }),
            Action::ToggleSidebar => {
                self.focus = Focus::Stream;
                self.save_options(Options { hide_sidebar: !self.options.hide_sidebar, ..self.options });
            }
            Action::ArrangeFiles => {
                let arrangement = Some(FileList::arrangement(self.options.arrangement, &self.content).next());
                self.save_options(Options { arrangement, hide_sidebar: false, ..self.options });
            }
            Action::FilterFiles => {
                self.dialog = Some(Box::new(SearchBox::for_filter(&self.sidebar.files.filter)))
            }
            Action::ToggleOutline => self.toggle_outline(),
            Action::ToggleWhitespace => self.options.hide_whitespace ^= true,
            Action::ToggleFold => self.toggle_fold(cx),
            Action::MoreContext | Action::LessContext | Action::WholeFile => self.change_context(action, cx),
            Action::Edit => self.edit(cx),
            Action::NameCheckout => self.name_checkout(cx),
            Action::Back if self.focus != Focus::Stream => self.focus = Focus::Stream,
            Action::Back => {
                return self.stream.clear_selection()
                    || self.search.take().is_some()
                    || !std::mem::take(&mut self.sidebar.files.filter).is_empty()
                    || self.go_back(cx);
            }
            Action::Redraw => {
                self.content.whole.reload(self.content.subject.compare(Scope::Current, &cx.reviewer));
                self.content.flags.retry();
                self.content.notes.reload();
                return false;
            }
            _ => return self.step(action, cx),
        }
        true
    }

    /// Moves in the pane that has the focus. The stream follows the lists.
    fn step(&mut self, action: Action, cx: &mut Cx) -> bool {
        let focus = self.focus;
        let moved = match focus {
            Focus::Files => {
                let length = self.update_file_list();
                self.sidebar.files.list.act(action, length)
            }
            Focus::Gaps => self.sidebar.gaps.list.act(action, self.content.whole.gaps().len()),
            Focus::Flags => self.sidebar.flags.list.act(action, self.content.flags.list().len()),
            Focus::Outline => {
                let length = self.outline_length(cx);
                self.sidebar.outline.list.act(action, length)
            }
            Focus::Stream => {
                let (stream, inputs) = self.view(cx);
                return stream.act(action, inputs);
            }
        };
        if moved {
            self.follow_list(focus, cx);
        }
        moved
    }

    /// Keys may come faster than frames, so the list cannot wait for a frame to catch up. Gives its length.
    pub(super) fn update_file_list(&mut self) -> usize {
        let files = &mut self.sidebar.files;
        files.arrange(self.options.arrangement, None, &self.content);
        files.follow(self.stream.section());
        files.length()
    }

    fn follow_list(&mut self, list: Focus, cx: &mut Cx) {
        match list {
            Focus::Files => {
                if let Some(section) = self.sidebar.files.choose(&self.content) {
                    self.go_to_section(section, cx);
                }
            }
            Focus::Gaps => self.go_to_gap(self.sidebar.gaps.list.selected, cx),
            Focus::Flags => self.go_to_flag(self.sidebar.flags.list.selected, cx),
            Focus::Outline => self.go_to_definition(self.sidebar.outline.list.selected, cx),
            Focus::Stream => {}
        }
    }

    fn move_focus(&mut self, forward: bool) {
        let mut panes = vec![Focus::Stream, Focus::Files, Focus::Gaps];
        panes.extend((!self.content.flags.list().is_empty()).then_some(Focus::Flags));
        panes.extend(self.sidebar.outline.is_open.then_some(Focus::Outline));
        let at = panes.iter().position(|&pane| pane == self.focus).unwrap_or(0);
        self.focus = panes[(at + if forward { 1 } else { panes.len() - 1 }) % panes.len()];
    }

    fn save_options(&mut self, options: Options) {
        self.options = options;
        self.content.notes.write(move |reviewer, _| options.save(reviewer));
    }

    /// For the place under the cursor, or else the first that lacks one.
    fn name_checkout(&mut self, cx: &mut Cx) {
        let (cursor, layout) = self.cursor(cx);
        let pointed_at = match layout.about(cursor.row) {
            Some(About::Checkout(place)) => Some(place.clone()),
            Some(About::Gap(gap)) => Some(gap.path.as_str().into()),
            _ => None,
        };
        let places = self.content.places_without_checkout();
        match pointed_at.filter(|place| places.contains(place)).or(places.into_iter().next()) {
            Some(place) => self.dialog = Some(Box::new(Checkout::new(place, cx))),
            None => cx.say("This review needs no checkout to be named."),
        }
    }

    fn toggle_round(&mut self, cx: &mut Cx) {
        self.stream.invalidate();
        match (&self.content.part, self.content.subject.since_verdict()) {
            (Some(_), _) => self.content.show(Scope::Current, cx),
            (None, Some(_)) => self.content.show_round(cx),
            (None, None) => cx.say("This is everything: there is no earlier verdict to start from."),
        }
    }

    pub(super) fn mouse(&mut self, input: &Input, cx: &mut Cx) {
        let Input::Mouse(MouseEvent { kind, column, row, .. }) = *input else { return };
        let at = Position::new(column, row);
        if let Some(gap) = input.click().and_then(|at| self.sidebar.gaps.entry_at(at)) {
            return self.go_to_gap(gap, cx);
        }
        if let Some(flag) = input.click().and_then(|at| self.sidebar.flags.entry_at(at)) {
            return self.go_to_flag(flag, cx);
        }
        let definitions = self.outline_length(cx);
        let files = self.sidebar.files.length();
        let lists = [
            (Focus::Outline, &mut self.sidebar.outline.list, definitions),
            (Focus::Files, &mut self.sidebar.files.list, files),
            (Focus::Gaps, &mut self.sidebar.gaps.list, self.content.whole.gaps().len()),
            (Focus::Flags, &mut self.sidebar.flags.list, self.content.flags.list().len()),
        ];
        let pointed_at = lists.into_iter().find(|(_, list, _)| list.contains(at));
        if let Some((name, list, length)) = pointed_at {
            list.input(input, length);
            if input.click().is_some() || input.wheel().is_some() {
                self.follow_list(name, cx);
            }
            return;
        }
        let (stream, inputs) = self.view(cx);
        match (kind, input.wheel(), stream.place_at(at, inputs)) {
            (_, Some((_, rows)), _) => stream.scroll(rows, inputs),
            (MouseEventKind::Drag(MouseButton::Left), _, Some(place)) if place != stream.here(inputs).0 => {
                stream.start_selection(inputs);
                stream.put_cursor(place, inputs);
            }
            (MouseEventKind::Down(MouseButton::Left), _, Some(place)) => {
                let again = place == stream.here(inputs).0;
                stream.clear_selection();
                stream.put_cursor(place, inputs);
                self.focus = Focus::Stream;
                if again {
                    self.open_row(cx);
                }
            }
            _ => {}
        }
    }
}
