//! Asks where the checkout of a ticket from a server is.

use std::path::PathBuf;
use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::{Dialog, Outcome};
use crate::console::jobs::Jobs;
use crate::console::keys::Action;
use crate::console::review::content::Content;
use crate::console::view::{Cx, Hint, Input};
use crate::console::widgets::{TextBox, dialog};
use crate::history::Scope;
use crate::model::RepoPath;
use crate::text;

pub struct Checkout {
    /// Empty for the only place of a review.
    place: RepoPath,
    folder: TextBox,
    jobs: Jobs<()>,
}

impl Checkout {
    pub fn new(place: RepoPath, cx: &Cx) -> Self {
        Self { place, folder: TextBox::one_line("", "~/code/project"), jobs: cx.jobs() }
    }

    fn path(&self) -> PathBuf {
        let typed = PathBuf::from(self.folder.text().trim());
        let below_home = typed.strip_prefix("~").ok().zip(std::env::home_dir());
        below_home.map_or_else(|| typed.clone(), |(rest, home)| home.join(rest))
    }
}

impl Dialog for Checkout {
    fn hints(&self) -> Vec<Hint> {
        vec![Hint(Action::Submit, "use this folder"), Hint(Action::LeaveText, "cancel")]
    }

    fn act(&mut self, action: Action, content: &mut Content, cx: &mut Cx) -> Outcome {
        match (action, content.subject.ticket()) {
            (Action::LeaveText, _) => return Outcome::Closed,
            (Action::Submit, Some(ticket)) if !self.path().as_os_str().is_empty() => {
                let (source, ticket, place, path) =
                    (Arc::clone(&cx.reviewer.source), Arc::clone(ticket), self.place.clone(), self.path());
                self.jobs.write("Checking the folder", move || {
                    source.use_folder(&ticket, &place, &std::path::absolute(path)?)
                });
            }
            _ => {}
        }
        Outcome::Open
    }

    fn input(&mut self, input: &Input, _: &mut Content) {
        self.folder.input(input);
    }

    fn update(&mut self, content: &mut Content, cx: &mut Cx) -> Outcome {
        self.jobs.next().map_or(Outcome::Open, |()| {
            content.whole.reload(content.subject.compare(Scope::Current, &cx.reviewer));
            if let Some(scope) = content.part.as_ref().map(|part| part.scope.clone()) {
                content.show(scope, cx);
            }
            Outcome::Closed
        })
    }

    fn draw(&mut self, area: Rect, buffer: &mut Buffer, _: &Content, cx: &Cx) {
        let title = match self.place.as_bytes() {
            [] => "Folder of this ticket's checkout".into(),
            name => format!("Folder of the checkout of {}", text::safe(name)),
        };
        let inside = dialog::open(buffer, area, &title, (64, 1), &self.hints(), cx);
        self.folder.draw(inside, buffer, &cx.theme);
    }
}
