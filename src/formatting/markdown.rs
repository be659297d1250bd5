//! Markdown: words, each with the structure that a CommonMark parser finds at it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::discriminant;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};

use super::token::{Kind, Spacing, Tokens, find, is_blank, lines, skip};

pub fn lex(tokens: &mut Tokens<'_>) -> Option<()> {
    let source = tokens.source;
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_MATH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_DEFINITION_LIST
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS
        | Options::ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS;
    let parser = Parser::new_ext(std::str::from_utf8(source).ok()?, options);
    let (mut starts, mut verbatim) = (Vec::new(), extensions(source));
    for (_, definition) in parser.reference_definitions().iter() {
        let span = definition.span.clone();
        // A plain address may move to the next line.
        let is_plain = definition.title.is_none() && !definition.dest.contains(' ');
        let label_end = find(&source[..span.end], span.start, b"]:").filter(|_| is_plain);
        verbatim.push(span.start..label_end.map_or(span.end, |end| end + 2));
    }
    let mut depth = 0_usize;
    let mut lists: Vec<Range<usize>> = Vec::new();
    for (event, range) in parser.into_offset_iter() {
        let tag = if let Event::Start(tag) = &event { Some(discriminant(tag)) } else { None };
        depth += usize::from(tag.is_some());
        match event {
            Event::End(_) => depth = depth.saturating_sub(1),
            Event::Text(_) | Event::SoftBreak | Event::Html(_) => {}
            _ => starts.push((range.start, (discriminant(&event), tag, depth, is_inline(&event)))),
        }
        match event {
            Event::Start(Tag::List(_)) if lists.last().is_none_or(|outer| outer.end <= range.start) => {
                lists.push(range)
            }
            // An unclosed block would include any blank lines at the end of the file.
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) if !is_closed(&source[range.clone()]) => {
                return None;
            }
            Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock | Tag::MetadataBlock(_)) => {
                // With the indentation of its first line, and without its last line end.
                let margin =
                    source[..range.start].iter().rev().take_while(|byte| b" \t".contains(byte)).count();
                let text = &source[range.clone()];
                let text = text.strip_suffix(b"\r\n").or(text.strip_suffix(b"\n")).unwrap_or(text);
                verbatim.push(range.start - margin..range.start + text.len());
            }
            Event::Code(_) | Event::InlineHtml(_) | Event::InlineMath(_) | Event::DisplayMath(_) => {
                verbatim.push(range)
            }
            Event::Start(Tag::Link { dest_url, title, .. } | Tag::Image { dest_url, title, .. })
                if !title.is_empty() || dest_url.contains(' ') =>
            {
                verbatim.push(range)
            }
            _ => {}
        }
    }
    verbatim.sort_by_key(|range| range.start);
    starts.sort_by_key(|&(at, _)| at);
    let (mut starts, mut verbatim) = (starts.into_iter().peekable(), verbatim.into_iter().peekable());
    let mut at = 0;
    loop {
        let word = skip(source, at, is_blank);
        let literal = verbatim.next_if(|range| range.start <= word);
        let limit = verbatim.peek().map_or(source.len(), |range| range.start);
        let range = match &literal {
            Some(range) => range.start.max(at)..range.end.max(at),
            None if word == source.len() => return Some(()),
            None => word..skip(&source[..limit], word, |byte| !is_blank(byte)),
        };
        let mut shape = DefaultHasher::new();
        // Markdown's dialects disagree on what indentation nests, so it always counts.
        let space = &source[at..range.start];
        let margin = space.rsplit(|&byte| byte == b'\n').next().filter(|_| space.contains(&b'\n') || at == 0);
        (space.is_empty() && at > 0, literal.is_some()).hash(&mut shape);
        // A `>` quotes only at the start of a line.
        (source[range.clone()].starts_with(b">") && margin.is_some()).hash(&mut shape);
        // Indented, an underline, the rule of a table or a link's definition is text.
        let text = &source[range.clone()];
        let is_markup =
            text.iter().all(|byte| b"=-|:".contains(byte)) || literal.is_some() && text.ends_with(b"]:");
        margin.filter(|_| is_markup).hash(&mut shape);
        // One blank line between the blocks of a list makes paragraphs of all its items.
        let list = lists.get(lists.partition_point(|list| list.end <= range.start));
        let loosens =
            list.is_some_and(|list| list.start < at) && memchr::memchr_iter(b'\n', space).count() > 1;
        loosens.hash(&mut shape);
        while let Some((_, structure @ (.., inline))) = starts.next_if(|&(start, _)| start < range.end) {
            (structure, margin.filter(|_| !inline).unwrap_or_default()).hash(&mut shape);
        }
        at = range.end;
        match literal {
            Some(_) => tokens.push_literal(range, Spacing::Shape(shape.finish()), false),
            None => tokens.push(range, Kind::Word, Spacing::Shape(shape.finish())),
        }
    }
}

fn is_inline(event: &Event<'_>) -> bool {
    matches!(
        event,
        Event::Code(_)
            | Event::InlineHtml(_)
            | Event::InlineMath(_)
            | Event::FootnoteReference(_)
            | Event::Start(Tag::Emphasis | Tag::Strong | Tag::Link { .. } | Tag::Image { .. })
    )
}

fn is_closed(fenced: &[u8]) -> bool {
    let block = fenced.trim_ascii_end();
    block.contains(&b'\n') && (block.ends_with(b"```") || block.ends_with(b"~~~"))
}

/// What a site's generator reads and CommonMark does not: the lines of containers, and all between template tags.
fn extensions(source: &[u8]) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = lines(source, 0..source.len())
        .filter(|line| {
            [b":::", b"!!!", b"???"]
                .iter()
                .any(|mark| source[line.clone()].trim_ascii_start().starts_with(*mark))
        })
        .map(|line| line.start..line.start + source[line].trim_ascii_end().len())
        .collect();
    for (open, close) in [("{%", "%}"), ("{{<", ">}}")] {
        let tags = find(source, 0, open.as_bytes()).zip(memchr::memmem::rfind(source, close.as_bytes()));
        found
            .extend(tags.filter(|(first, last)| first < last).map(|(first, last)| first..last + close.len()));
    }
    found
}
