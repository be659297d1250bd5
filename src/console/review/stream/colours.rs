//! What is layered on a line when it is drawn: syntax roles, and emphasis on the words that changed.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use crate::console::highlight::{Snippet, Tokens, Urgency, key};
use crate::console::review::code::words::{self, Emphasis, Marks};
use crate::console::review::layout::{Inputs, Layout, Text};
use crate::model::Side;

/// A line this far down is coloured from a nearby start only: a parse from the top would take seconds.
const DEEPEST_FULL_PARSE: usize = 10_000;
/// A long stretch of lines is coloured, and a long run is paired, in blocks of these sizes.
const COLOURED_TOGETHER: usize = 200;
const PAIRED_TOGETHER: usize = 64;

/// A line's tokens: from a parse of the whole file if that has got so far, else from the start of its hunk.
pub fn tokens(layout: &Layout, index: usize, side: Side, line: usize, inputs: Inputs<'_>) -> Option<Tokens> {
    let (text, highlighter) = (layout.text.as_ref()?, &inputs.cx.highlighter);
    let stretches = &layout.stretches[side as usize];
    let stretch = stretches.get(stretches.partition_point(|stretch| stretch.end <= line))?;
    let first = line - line.checked_sub(stretch.start)? % COLOURED_TOGETHER;
    let near = first..stretch.end.min(first + COLOURED_TOGETHER);
    let snippet = |urgency, read| Snippet { language: text.language(), urgency, text: read };
    let exact = || {
        highlighter.line(key((text.file.version, side)), line, || {
            let (file, comparison) = (text.file.clone(), Arc::clone(&inputs.content.shown().comparison));
            let read = move || {
                let texts = file.whole_text(&comparison, index).ok().flatten().unwrap_or_default();
                let whole = if side == Side::Old { texts.old } else { texts.new };
                let lines = whole.split_inclusive(|&byte| byte == b'\n');
                lines.take(DEEPEST_FULL_PARSE).collect::<Vec<_>>().concat()
            };
            snippet(Urgency::Later, Box::new(read))
        })
    };
    // That parse would take a core from the count of gaps.
    let is_counted = inputs.content.shown().findings.is_some();
    let from_top =
        is_counted && first > 0 && line < DEEPEST_FULL_PARSE && text.file.review.notebook.is_none();
    from_top.then(exact).flatten().or_else(|| {
        highlighter.line(key((text.file.version, side, &near)), line - first, || {
            let lines = near.clone().map(|line| text.to_colour(side, line)).collect::<Vec<_>>().concat();
            snippet(Urgency::Now, Box::new(move || lines))
        })
    })
}

/// By the file's version, the run, and the block within it. Without a block, it is by an explained text's index.
#[derive(Default)]
pub struct EmphasisCache(HashMap<(u64, usize, Option<usize>), Emphasis>);

impl EmphasisCache {
    /// What stands out in a changed line of run `run`.
    pub fn of(&mut self, text: &Text, run: usize, side: Side, line: usize) -> Option<&Marks> {
        if self.0.len() > 1000 {
            self.0.clear();
        }
        let explained = &text.file.review.coverage.explained_texts;
        let at = explained.partition_point(|each| each.now.end <= line);
        if let Some(drift) = explained.get(at).filter(|each| side == Side::New && each.now.contains(&line)) {
            let emphasis =
                self.0.entry((text.file.version, at, None)).or_insert_with(|| text.emphasis_since(drift));
            return emphasis.new.get(line - drift.now.start);
        }
        let lines = &text.file.review.runs[run];
        let offset = line.saturating_sub([&lines.old, &lines.new][side as usize].start);
        if lines.old.is_empty() || lines.new.is_empty() {
            return None;
        }
        let block = offset / PAIRED_TOGETHER;
        let emphasis = self.0.entry((text.file.version, run, Some(block))).or_insert_with(|| {
            let read = |side: Side, lines: &Range<usize>| -> Vec<&[u8]> {
                let lines = lines.clone().skip(block * PAIRED_TOGETHER).take(PAIRED_TOGETHER);
                lines.map(|line| text.line(side, line)).collect()
            };
            words::emphasis(&read(Side::Old, &lines.old), &read(Side::New, &lines.new))
        });
        [&emphasis.old, &emphasis.new][side as usize].get(offset % PAIRED_TOGETHER)
    }
}
