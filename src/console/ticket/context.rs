//! The Context tab: what agents noted for each other, with each key's history.

use std::collections::BTreeMap;
use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::text_tab::heading;
use crate::console::keys::{Action, Context};
use crate::console::theme::Theme;
use crate::console::view::{Cx, Hint, Input, View};
use crate::console::widgets::{Browser, draw, json, time};
use crate::model::{ContextEntry, TicketDetail};

/// No further value of a key is laid out once its history has this many rows.
const HISTORY_ROWS: usize = 10_000;

pub struct ContextTab {
    /// By key. Each has at least one value, the newest first.
    keys: Vec<Vec<ContextEntry>>,
    browser: Browser,
}

impl ContextTab {
    pub fn new(detail: Arc<TicketDetail>) -> Self {
        Self { keys: by_key(&detail), browser: Browser::default() }
    }

    fn selected(&self) -> Option<&ContextEntry> {
        self.keys.get(self.browser.list.selected)?.first()
    }
}

fn by_key(detail: &TicketDetail) -> Vec<Vec<ContextEntry>> {
    let mut keys: BTreeMap<&str, Vec<ContextEntry>> = BTreeMap::new();
    for entry in detail.context.iter().rev() {
        keys.entry(&entry.key).or_default().push(entry.clone());
    }
    keys.into_values().collect()
}

fn tags(entry: &ContextEntry) -> String {
    entry.tags.iter().map(|tag| format!(" #{tag}")).collect()
}

fn history(values: &[ContextEntry], width: usize, theme: &Theme) -> Vec<Line<'static>> {
    let mut rows = Vec::new();
    for (index, entry) in values.iter().enumerate() {
        if rows.len() > HISTORY_ROWS {
            rows.extend(json::cut_note(width, theme));
            break;
        }
        let note = time::clock(entry.created_at) + &tags(entry);
        rows.extend(heading(if index == 0 { "Now" } else { "Earlier" }, &note, width, theme));
        rows.extend(json::render(&entry.value, width, theme));
    }
    rows.into_iter().skip(1).collect()
}

impl View for ContextTab {
    fn contexts(&self) -> &'static [Context] {
        &[Context::Item, Context::Move]
    }

    fn hints(&self) -> Vec<Hint> {
        self.selected()
            .map(|_| vec![Action::SwitchPane.into(), Hint(Action::CopyItem, "copy value")])
            .unwrap_or_default()
    }

    fn act(&mut self, action: Action, cx: &mut Cx) -> bool {
        match (action, self.selected()) {
            (Action::CopyItem, Some(entry)) => cx.copy("the value", &format!("{:#}", entry.value)),
            _ => return self.browser.act(action, self.keys.len()),
        }
        true
    }

    fn input(&mut self, input: &Input, _: &mut Cx) {
        self.browser.input(input, self.keys.len());
    }

    fn draw(&mut self, area: Rect, buffer: &mut Buffer, cx: &Cx) {
        let theme = &cx.theme;
        if self.keys.is_empty() {
            let next = "An agent notes facts for later sessions with `ovr protocol write-context`.";
            return draw::empty_state(buffer, area, "No shared context.", next, theme);
        }
        let (list, details) = Browser::panes(area, self.keys.len(), (area.width / 3).max(38));
        self.browser.draw_list(list, buffer, ("Keys", self.keys.len()), theme, |index| {
            let values = &self.keys[index];
            let count =
                (values.len() > 1).then(|| Span::styled(format!(" {} values", values.len()), theme.dim));
            let key = Span::styled(values[0].key.clone(), theme.text);
            (vec![key, Span::styled(tags(&values[0]), theme.code)], count.into_iter().collect())
        });
        let values = &self.keys[self.browser.list.selected];
        self.browser
            .draw_details(details, buffer, &values[0].key, theme, |width| history(values, width, theme));
    }

    fn ticket_changed(&mut self, detail: &Arc<TicketDetail>, _: &mut Cx) {
        let selected = self.selected().map(|entry| entry.key.clone());
        self.keys = by_key(detail);
        self.browser.changed(self.keys.iter().position(|values| Some(&values[0].key) == selected.as_ref()));
    }
}
