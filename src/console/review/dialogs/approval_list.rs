//! What the approval dialog lists: open gaps and comments, unseen flags, unread and reverted files, and gates.

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::assess::Gap;
use crate::console::review::compared::{File, Findings};
use crate::console::review::content::Content;
use crate::console::review::signs;
use crate::console::theme::Theme;
use crate::console::widgets::wrap;
use crate::flags::{Flag, Flags};
use crate::model::{Comment, RepoPath};
use crate::review::Located;
use crate::text;

/// Files beyond this many are only counted. Gaps and flags are always listed in full.
const FILES_LISTED: usize = 8;

type Lines = Vec<Line<'static>>;

pub struct ApprovalList<'a> {
    content: &'a Content,
    theme: &'a Theme,
    width: usize,
    lines: Lines,
    /// Of the sections so far.
    titles: Vec<String>,
}

impl<'a> ApprovalList<'a> {
    pub fn new(content: &'a Content, width: usize, theme: &'a Theme) -> Self {
        Self { content, theme, width, lines: Vec::new(), titles: Vec::new() }
    }

    /// If the lines exceed `height`, they start with a summary of every section's count.
    pub fn lines(
        mut self,
        (findings, flags): (&Findings, &Flags),
        gates: &[String],
        followed: &[(Comment, Located)],
        is_late: impl Fn(&Gap) -> bool,
        height: usize,
    ) -> Lines {
        let Self { content, theme, width, .. } = self;
        self.remark(findings.assessment.missing_rationales().map(|missing| {
            format!("There are {missing}. A file that is only listed is no gap, but nobody explained it.")
        }));
        let mut gaps = Vec::from_iter(content.open_gaps());
        gaps.sort_by_cached_key(|gap| !is_late(gap));
        let items = gaps.iter().flat_map(|gap| self.gap(gap, is_late(gap))).collect();
        self.section(text::count(gaps.len(), "open gap"), theme.error, items);

        let (sent, unsent): (Vec<_>, Vec<_>) =
            content.notes.open_comments().partition(|it| it.sent_at.is_some());
        for (comments, name) in [(&sent, "unresolved comment"), (&unsent, "unsent comment")] {
            let items = comments.iter().flat_map(|comment| self.comment(comment, followed)).collect();
            self.section(text::count(comments.len(), name), theme.comment, items);
        }

        let unseen = Vec::from_iter(content.unseen_flags());
        self.section(text::count(unseen.len(), "unseen flag"), theme.flag, self.flags(&unseen));

        let files = content.whole.files.iter().flatten();
        let unread = Vec::from_iter(files.filter(|file| !content.notes.has_read_all(file)));
        self.section(text::count(unread.len(), "unread file"), theme.warning, self.files(&unread));
        let not_shown = Vec::from_iter(content.files_not_shown());
        let title =
            format!("{} marked read with lines never on screen", text::count(not_shown.len(), "file"));
        self.section(title, theme.warning, self.files(&not_shown));

        let items = gates.iter().flat_map(|gate| self.item(&text::safe(gate), theme.text)).collect();
        self.section(text::count(gates.len(), "workflow warning"), theme.warning, items);

        let is_clear = self.lines.is_empty();
        let reverted = Vec::from_iter(content.whole.comparison.reverted.iter().map(|file| &file.path));
        self.section(text::count(reverted.len(), "reverted file"), theme.dim, self.paths(&reverted));
        self.remark(flags.notice().map(text::safe));
        let mut outcome = match (gaps.len(), findings.gaps.len() - gaps.len()) {
            (0, 0) if is_clear => "No gaps, and every file is read.".into(),
            (0, 0) => "No gaps.".into(),
            (0, accepted) => format!("You accepted {}; none is open.", text::count(accepted, "gap")),
            _ => "Approving accepts the open gaps, and records them.".into(),
        };
        match (flags.list.len(), unseen.len()) {
            (0, _) => {}
            (all, 0) => outcome += &format!(" You have seen {}.", text::count(all, "flag")),
            _ => outcome += " The verdict records which flags you have not seen.",
        }
        let comments = sent.len() + unsent.len();
        if comments > 0 {
            outcome += &format!(" Approving leaves {} unresolved.", text::count(comments, "comment"));
        }
        let style =
            if gaps.len() + unseen.len() + not_shown.len() + comments == 0 { theme.good } else { theme.dim };
        self.lines.extend(wrap::text(&outcome, style, width));
        if self.lines.len() > height && self.titles.len() > 1 {
            let summary = wrap::text(&self.titles.join(" · "), theme.warning, width);
            self.lines.splice(..0, summary.into_iter().chain([Line::default()]));
        }
        self.lines
    }

    fn remark(&mut self, words: Option<String>) {
        if let Some(words) = words {
            self.lines.extend(wrap::text(&words, self.theme.warning, self.width));
            self.lines.push(Line::default());
        }
    }

    fn section(&mut self, title: String, style: Style, items: Lines) {
        if !items.is_empty() {
            self.lines.extend(wrap::text(&title, style.bold(), self.width));
            self.lines.extend(items.into_iter().chain([Line::default()]));
            self.titles.push(title);
        }
    }

    fn item(&self, words: &str, style: Style) -> Lines {
        wrap::labelled("  ".into(), words, style, self.width)
    }

    fn files(&self, files: &[&File]) -> Lines {
        self.paths(&Vec::from_iter(files.iter().map(|file| &file.review.path)))
    }

    fn paths(&self, files: &[&RepoPath]) -> Lines {
        let names = files.iter().take(FILES_LISTED).map(|path| text::safe(path.as_bytes()));
        let mut lines = Vec::from_iter(names.flat_map(|name| self.item(&name, self.theme.text)));
        if let more @ 1.. = files.len().saturating_sub(FILES_LISTED) {
            lines.extend(self.item(&format!("and {more} more"), self.theme.dim));
        }
        lines
    }

    /// Its place and what became of its code, then a line each for its words and the last reply.
    fn comment(&self, comment: &Comment, followed: &[(Comment, Located)]) -> Lines {
        let (theme, written) = (self.theme, Located::as_written(comment));
        let at = followed.iter().find(|(each, _)| each.id == comment.id).map_or(&written, |(_, at)| at);
        let mut head = vec![Span::styled(at.place(), theme.text)];
        let style = if at.code_changed { theme.dim } else { theme.warning };
        let state = at.code_state(comment, self.content.subject.round());
        head.extend(state.map(|state| Span::styled(format!("  {state}"), style)));
        let indent = ["  ".into()];
        let mut lines = wrap::hang(wrap::spans(&head, self.width.saturating_sub(2)), &indent, &indent);
        let reply = comment.replies.last().map(|reply| format!("↳ {}: {}", reply.author, reply.body.trim()));
        for words in [comment.body.trim()].into_iter().chain(reply.as_deref()) {
            let words = text::safe(format!("    {}", words.replace('\n', " ")));
            lines.push(Span::styled(text::cut(&words, self.width).into_owned(), theme.dim).into());
        }
        lines
    }

    fn gap(&self, gap: &Gap, is_late: bool) -> Lines {
        let (glyph, style) = signs::gap_sign(gap.kind, self.theme);
        let place = if gap.path.is_empty() { &gap.detail } else { &gap.place() };
        let (suffix, place_style) =
            if is_late { (" (new)", self.theme.warning) } else { ("", self.theme.text) };
        let kind = Span::styled(format!("  {glyph} {:15}", gap.kind), style);
        wrap::labelled(kind, &(text::safe(place) + suffix), place_style, self.width)
    }

    /// Neighbours that differ only in their place share an item.
    fn flags(&self, flags: &[&Flag]) -> Lines {
        let theme = self.theme;
        let item = |alike: &[&Flag]| {
            let (flag, places) = (alike[0], Vec::from_iter(alike.iter().map(|flag| flag.place())));
            let (glyph, style) = signs::flag_sign(flag.mentioned, false, theme);
            let kind = format!("  {glyph} {:15}", flag.kind);
            let mentioned = if flag.mentioned { " (mentioned)" } else { "" };
            let words = [
                Span::styled(places.join(", "), theme.text),
                Span::styled(format!("  {}{mentioned}", flag.detail), theme.dim),
            ];
            let indent = text::width(&kind);
            let lines = wrap::spans(&words, self.width.saturating_sub(indent));
            wrap::hang(lines, &[Span::styled(kind, style)], &[" ".repeat(indent).into()])
        };
        let are_alike = |one: &&Flag, next: &&Flag| {
            (one.kind, &one.detail, one.mentioned) == (next.kind, &next.detail, next.mentioned)
        };
        flags.chunk_by(are_alike).flat_map(item).collect()
    }
}
