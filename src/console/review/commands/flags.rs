//! Going to a flag, marking it as seen, and asking the agent about it.

use crate::console::review::Review;
use crate::console::review::layout::{About, Section};
use crate::console::review::sidebar::Focus;
use crate::console::review::stream::Place;
use crate::console::view::Cx;
use crate::flags::{Flag, FlagKind};
use crate::history::Scope;
use crate::model::{AnchorLines, Mark};
use crate::review::side_of;

impl Review {
    /// Switches to the whole ticket first, because the flag may be outside the round that is showing.
    pub(super) fn go_to_flag(&mut self, index: usize, cx: &mut Cx) {
        let Some(flag) = self.content.flags.list().get(index) else { return };
        let (first, file) =
            (About::Flag(flag.key.clone(), 0), self.content.whole.comparison.find(&flag.path));
        self.sidebar.flags.visit(index);
        let Some(section) = file.map(Section::File) else { return };
        if self.content.part.is_some() {
            self.content.show(Scope::Current, cx);
            self.stream.open_at(None);
            cx.say("Showing everything: flags are counted over the whole ticket.");
        }
        self.unfold(section);
        let (stream, inputs) = self.view(cx);
        let rows = stream.layout(section, inputs).note_rows(|about| *about == first);
        stream.jump(Place { section, row: rows.first().copied().unwrap_or(0) }, inputs);
    }

    pub(super) fn next_flag(&mut self, forward: bool, cx: &mut Cx) {
        match self.sidebar.flags.neighbour(forward, self.content.flags.list().len()) {
            _ if !self.content.flags.is_known() => cx.say("The flags are not known."),
            None => cx.say("There are no flags."),
            Some(index) => self.go_to_flag(index, cx),
        }
    }

    /// The flag that is selected in the panel, or that the cursor is on, and which of its findings.
    pub(super) fn flag_here(&mut self, cx: &Cx) -> Option<(Flag, usize)> {
        let (place, layout) = self.cursor(cx);
        let (index, finding) = match self.focus {
            Focus::Flags => (self.sidebar.flags.list.selected, 0),
            Focus::Stream => {
                let (key, finding) = layout.flag_at(place.row)?;
                (self.content.flags.position(key)?, finding)
            }
            _ => return None,
        };
        Some((self.content.flags.list().get(index)?.clone(), finding))
    }

    pub(super) fn toggle_seen(&mut self, flag: Flag) {
        let on = !self.content.notes.has_seen(&flag);
        self.content.notes.mark(Mark::Seen, vec![flag.key], on);
        self.content.save_flag_count();
        self.stream.invalidate();
    }

    pub(super) fn ask_about_flag(&mut self, flag: Flag, finding: usize) {
        let Some(finding) = flag.findings.get(finding) else { return };
        let mut lines =
            finding.line.map(|line| AnchorLines { side: side_of(finding.side), first: line, last: line });
        // A comment on a line quotes it, and the message may go to a server or the clipboard.
        let unquoted = lines.take_if(|_| flag.kind == FlagKind::Secret);
        let place = unquoted.map(|lines| format!(" on line {}", lines.first)).unwrap_or_default();
        let body =
            format!("Please say why this is needed, or undo it ({}{place}: {}).", flag.kind, finding.detail);
        self.ask(flag.path.clone(), lines, None, body);
    }
}
