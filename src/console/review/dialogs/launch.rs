//! After a send-back, offers to start the agent. It is never started unasked.

use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::{Dialog, Outcome};
use crate::console::keys::{Action, Context};
use crate::console::review::dossier::Dossier;
use crate::console::view::{Cx, Hint, Request};
use crate::console::widgets::{dialog, draw, wrap};
use crate::model::Verdict;

pub struct Launch {
    pub agent: String,
    pub verdict: Verdict,
}

impl Dialog for Launch {
    fn contexts(&self) -> &'static [Context] {
        &[Context::Dialog]
    }

    fn hints(&self) -> Vec<Hint> {
        vec![Hint(Action::Confirm, "start it"), Hint(Action::Cancel, "not now")]
    }

    fn act(&mut self, action: Action, dossier: &mut Dossier, cx: &mut Cx) -> Outcome {
        match action {
            Action::Confirm => {
                let (source, ticket, verdict) =
                    (Arc::clone(&cx.desk.source), dossier.subject.review(), self.verdict.clone());
                cx.jobs().write("Starting the agent", move || source.launch(&ticket, &verdict));
            }
            Action::Cancel => {}
            _ => return Outcome::Open,
        }
        cx.request(Request::Judged(self.verdict.clone()));
        Outcome::Closed
    }

    fn draw(&mut self, area: Rect, buffer: &mut Buffer, _: &Dossier, cx: &Cx) {
        let width = dialog::inner_width(area, 56);
        let lines =
            wrap::text(&format!("Start {} on the new objective now?", self.agent), cx.theme.text, width);
        let inside = dialog::open(buffer, area, "Sent back", (width, lines.len()), &self.hints(), cx);
        draw::lines(buffer, inside, &lines);
    }
}
