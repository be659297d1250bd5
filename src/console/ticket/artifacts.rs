//! The Artifacts tab: what came with the deliveries, and uploaded files.

use std::path::PathBuf;
use std::sync::Arc;

use bstr::ByteSlice;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::files;
use super::text_tab::heading;
use crate::console::highlight::Tokens;
use crate::console::jobs::Jobs;
use crate::console::keys::{Action, Context};
use crate::console::theme::Theme;
use crate::console::view::{Cx, Hint, Input, View};
use crate::console::widgets::{Browser, TextBox, dialog, draw, json, markdown, time, wrap};
use crate::error::Result;
use crate::model::{Artifact, ArtifactFile, ArtifactKind, TicketDetail, Word};
use crate::text;

/// Longer previews stay plain.
const MOST_COLOURED: usize = 64 << 10;

pub struct ArtifactsTab {
    detail: Arc<TicketDetail>,
    jobs: Jobs<Message>,
    browser: Browser,
    preview: Preview,
    /// The artifact to save, and the box for its path.
    saving: Option<(Artifact, TextBox)>,
}

#[derive(Default)]
struct Preview {
    /// The id of the artifact that it is of.
    of: String,
    /// `None` while it loads; then safe text, or `None` for a file that is not text.
    text: Option<Result<Option<String>>>,
    colours: Option<Vec<Tokens>>,
}

enum Message {
    Previewed(Result<Option<String>>),
    Saved(PathBuf),
}

impl ArtifactsTab {
    pub fn new(detail: Arc<TicketDetail>, cx: &Cx) -> Self {
        let (browser, preview, saving) = Default::default();
        Self { detail, jobs: cx.jobs(), browser, preview, saving }
    }

    fn selected(&self) -> Option<&Artifact> {
        self.detail.artifacts.get(self.browser.list.selected)
    }

    fn save(&mut self, cx: &Cx) {
        if let Some((artifact, path)) = self.saving.take_if(|(_, path)| !path.text().trim().is_empty()) {
            let (source, path) = (cx.reviewer.source.clone(), path.text());
            self.jobs.write("Saving the file", move || {
                files::save(&*source, &artifact, path.trim()).map(Message::Saved)
            });
        }
    }
}

/// The address that an artifact stands for.
fn address(artifact: &Artifact) -> Option<&str> {
    let content = artifact.content.as_deref().filter(|_| artifact.kind == Word::Known(ArtifactKind::Url));
    artifact.uri.as_deref().or(content).map(str::trim)
}

/// An artifact's text, formatted for its type.
pub fn content(artifact: &Artifact, width: usize, theme: &Theme) -> Vec<Line<'static>> {
    let text = artifact.content.as_deref().unwrap_or_default();
    let is_markdown =
        text.contains("```") || text.contains("|--") || text.contains("| --") || text.contains("**");
    let mut lines = match artifact.kind {
        Word::Known(ArtifactKind::Url) if address(artifact) == Some(text.trim()) => Vec::new(),
        // Tools' output and SQL keep their columns, stars and underscores.
        Word::Known(ArtifactKind::TestResults) if !is_markdown => wrap::text(text, theme.text, width),
        Word::Known(ArtifactKind::Migration) if !is_markdown => wrap::text(text, theme.code, width),
        _ => markdown::render(text, width, theme),
    };
    lines.extend(wrap::text(address(artifact).unwrap_or_default(), theme.link, width));
    lines
}

fn size(bytes: u64) -> String {
    match bytes {
        ..1024 => format!("{bytes} B"),
        1024..1_048_576 => format!("{:.1} KiB", bytes as f64 / 1024.0),
        _ => format!("{:.1} MiB", bytes as f64 / 1_048_576.0),
    }
}

impl Preview {
    fn lines(&self, file: &ArtifactFile, width: usize, cx: &Cx) -> Vec<Line<'static>> {
        let (theme, save) = (&cx.theme, cx.keys.name(Action::SaveFile));
        let text = match &self.text {
            None => return Vec::new(),
            Some(Err(error)) => return wrap::text(&error.to_string(), theme.error, width),
            Some(Ok(None)) => {
                let advice = format!("This file is not text. Press {save} to save it.");
                return wrap::text(&advice, theme.dim, width);
            }
            Some(Ok(Some(text))) => text,
        };
        let coloured = |(index, line): (usize, &str)| {
            let (mut spans, mut start) = (Vec::new(), 0);
            for token in
                self.colours.iter().filter_map(|colours| colours.get(index)).flat_map(|tokens| tokens.iter())
            {
                if let Some(piece) = line.get(start..token.end) {
                    spans.push(Span::styled(piece, theme.syntax(token.syntax)));
                    start = token.end;
                }
            }
            spans.push(Span::styled(&line[start..], theme.text));
            wrap::spans(&spans, width)
        };
        let mut lines = if file.name.ends_with(".md") {
            markdown::render(text, width, theme)
        } else {
            text.lines().enumerate().flat_map(coloured).collect()
        };
        if file.size > files::PREVIEW_BYTES {
            let end = size(files::PREVIEW_BYTES);
            let rest = format!("\nThe preview ends at {end}. Press {save} to save all of it.");
            lines.extend(wrap::text(&rest, theme.warning, width));
        }
        lines
    }
}

fn details(artifact: &Artifact, preview: &Preview, width: usize, cx: &Cx) -> Vec<Line<'static>> {
    let theme = &cx.theme;
    let mut facts = vec![artifact.kind.to_string().replace('_', " "), time::clock(artifact.created_at)];
    facts.extend(
        artifact.file.iter().flat_map(|file| [file.name.clone(), file.content_type.clone(), size(file.size)]),
    );
    let mut lines = wrap::text(&facts.join(" · "), theme.dim, width);
    lines.push(Line::default());
    match &artifact.file {
        Some(file) => lines.extend(preview.lines(file, width, cx)),
        None => lines.extend(content(artifact, width, theme)),
    }
    if artifact.metadata.members().next().is_some() {
        lines.extend(heading("Metadata", "", width, theme));
        lines.extend(json::render(&artifact.metadata, width, theme));
    }
    lines
}

impl View for ArtifactsTab {
    fn contexts(&self) -> &'static [Context] {
        if self.saving.is_some() {
            &[Context::Text]
        } else {
            &[Context::Artifacts, Context::Item, Context::Move]
        }
    }

    fn hints(&self) -> Vec<Hint> {
        let Some(artifact) = self.selected().filter(|_| self.saving.is_none()) else { return Vec::new() };
        let copy = Hint(Action::CopyItem, if address(artifact).is_some() { "copy URL" } else { "copy text" });
        vec![Action::SwitchPane.into(), copy, Action::SaveFile.into()]
    }

    fn act(&mut self, action: Action, cx: &mut Cx) -> bool {
        let Some(artifact) = self.selected() else { return false };
        match action {
            Action::SaveFile => {
                self.saving =
                    Some((artifact.clone(), TextBox::one_line(&files::suggested_name(artifact), "A path")));
            }
            Action::Submit => self.save(cx),
            Action::LeaveText => self.saving = None,
            Action::CopyItem => match (address(artifact), &artifact.content, &self.preview.text) {
                (Some(address), ..) => cx.copy("the URL", address),
                (_, Some(text), _) | (.., Some(Ok(Some(text)))) => cx.copy("the text", text),
                _ => cx.say_press("There is no text to copy.", Action::SaveFile, "to save it"),
            },
            _ => return self.browser.act(action, self.detail.artifacts.len()),
        }
        true
    }

    fn input(&mut self, input: &Input, _: &mut Cx) {
        match &mut self.saving {
            Some((_, path)) => path.input(input),
            None => self.browser.input(input, self.detail.artifacts.len()),
        };
    }

    fn update(&mut self, cx: &mut Cx) {
        if let Some(Artifact { id, file, .. }) =
            self.selected().filter(|artifact| artifact.id != self.preview.of).cloned()
        {
            self.preview = Preview { of: id, ..Preview::default() };
            self.jobs.cancel("preview");
            if let Some(file) = file {
                let source = cx.reviewer.source.clone();
                let safe = |bytes: Vec<u8>| bytes.lines().map(text::safe).collect::<Vec<_>>().join("\n");
                self.jobs.read("preview", "TextTab the file", move |_| {
                    Ok(Message::Previewed(files::preview(&*source, &file).map(|bytes| bytes.map(safe))))
                });
            }
        }
        while let Some(message) = self.jobs.next() {
            match message {
                Message::Previewed(text) => {
                    self.preview.text = Some(text);
                    self.browser.details.invalidate();
                }
                Message::Saved(path) => cx.say(format!("Saved {}", path.display())),
            }
        }
    }

    fn draw(&mut self, area: Rect, buffer: &mut Buffer, cx: &Cx) {
        let (theme, all) = (&cx.theme, &self.detail.artifacts);
        if all.is_empty() {
            let next = "An agent sends notes, links and test results with its delivery, and files with `ovr protocol artifact-upload-file`.";
            return draw::empty_state(buffer, area, "No artifacts.", next, theme);
        }
        let (list, beside) = Browser::panes(area, all.len(), (area.width / 3).max(38));
        self.browser.draw_list(list, buffer, ("Artifacts", all.len()), theme, |index| {
            let Artifact { kind, label, file, .. } = &all[index];
            let word = || text::cut(&kind.to_string(), 12).replace('_', " ");
            let kind = file.as_ref().map_or_else(word, |file| size(file.size));
            (vec![Span::styled(label.clone(), theme.text)], vec![Span::styled(format!(" {kind}"), theme.dim)])
        });
        let artifact = &all[self.browser.list.selected];
        if let (Some(file), Some(Ok(Some(text))), None) =
            (&artifact.file, &self.preview.text, &self.preview.colours)
            && text.len() <= MOST_COLOURED
            && let Some(colours) = cx.highlighter.text(&file.name, text)
        {
            self.preview.colours = Some(colours);
            self.browser.details.invalidate();
        }
        self.browser.draw_details(beside, buffer, &artifact.label, theme, |width| {
            details(artifact, &self.preview, width, cx)
        });
        if let Some((_, path)) = &mut self.saving {
            let keys = [Hint(Action::Submit, "save"), Hint(Action::LeaveText, "cancel")];
            path.draw(dialog::open(buffer, area, "Save as", (64, 1), &keys, cx), buffer, theme);
        }
    }

    fn ticket_changed(&mut self, detail: &Arc<TicketDetail>, _: &mut Cx) {
        self.detail = Arc::clone(detail);
        self.browser.changed(detail.artifacts.iter().position(|artifact| artifact.id == self.preview.of));
    }
}
