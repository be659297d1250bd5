//! HTML and XML: it matters whether there is white space between two pieces, and not how much.

use super::token::{Spacing, Tokens, find, is_among, is_blank, skip};
use super::xml::Elements;

/// What starts a piece in which every byte counts, and what ends it.
const VERBATIM: &[(&str, &str)] =
    &[("<!--", "-->"), ("<![cdata[", "]]>"), ("<?", "?>"), ("<%", "%>"), ("{{", "}}"), ("{%", "%}")];

/// The elements of HTML whose text is shown or run as it is.
const RAW: &[&str] = &["pre", "textarea", "script", "style", "code", "xmp", "listing"];

/// Signs that any element may keep its white space.
const KEEPS_SPACE: &[&str] = &["white-space", "whitespace-", "xml:space", "{% blocktrans", "markdown="];

/// The elements of HTML that show no space at the start and the end of what they hold.
const BLOCKS: &str = "html head title body p h1 h2 h3 h4 h5 h6 div ul ol li dl dt dd table caption thead tbody tfoot \
                      tr th td form fieldset button select option header footer main nav section article aside \
                      blockquote figure figcaption";

/// Browsers show no space beside these either. Other blocks are too often styled as inline to rely on.
const FRAMES: &str = "head body thead tbody tfoot tr th td";

pub fn keeps_space(source: &[u8]) -> bool {
    KEEPS_SPACE.iter().any(|sign| find(source, 0, sign.as_bytes()).is_some())
}

/// In XML a program reads the text, so only a line break between two tags is layout.
pub fn lex(tokens: &mut Tokens<'_>, xml: bool) -> Option<()> {
    let source = &tokens.source.to_ascii_lowercase()[..];
    let (mut at, mut in_tag) = (0, false);
    let restyled = ["display", "inline"].iter().any(|sign| find(source, 0, sign.as_bytes()).is_some());
    // Where the tag starts that was read last, while no text has come since.
    let mut last_tag = None;
    let mut elements = Elements::default();
    loop {
        let mut start = skip(source, at, is_blank);
        let rest = &source[start..];
        let space = &source[at..start];
        let after = |close: &str| Some(find(source, start + 1, close.as_bytes())? + close.len());
        let after_quote = source[..at].ends_with(b"\"");
        let ends_tag = in_tag
            && (rest.starts_with(b">") && !source[..at].ends_with(b"/")
                || rest.starts_with(b"/>") && after_quote);
        let hidden = !xml
            && !in_tag
            && !restyled
            && space.contains(&b'\n')
            && is_at_edge(last_tag.map(|tag| &source[tag..]), rest);
        let spaced = at > 0 && !space.is_empty() && !ends_tag && !hidden;
        if !in_tag {
            last_tag = rest.starts_with(b"<").then_some(start);
        }
        let spacing = if spaced { Spacing::Space } else { Spacing::Nothing };
        let verbatim = VERBATIM.iter().find(|(open, _)| rest.starts_with(open.as_bytes()));
        let is_text = !rest.starts_with(b"<") || !space.is_empty() && !space.contains(&b'\n');
        if xml && !rest.is_empty() {
            elements.follow(tokens, at..start, in_tag, is_text);
        }
        at = match (rest, verbatim) {
            ([], _) => {
                elements.mark_text(tokens);
                return (!in_tag).then_some(());
            }
            _ if xml && !in_tag && is_text => {
                start = at;
                find(source, at, b"<").unwrap_or(source.len())
            }
            _ if xml && start == 0 && rest.starts_with(b"<?xml ") => {
                let end = after("?>")?;
                tokens.push_literal(0..source[..end - 2].trim_ascii_end().len(), spacing, false);
                start = end - 2;
                end
            }
            (_, Some((_, close))) => after(close)?,
            ([b'"', ..], _) if in_tag => after("\"")?,
            ([b'\'', ..], _) if in_tag => after("'")?,
            ([b'>', ..], _) => {
                in_tag = false;
                start + 1
            }
            ([b'<', first, ..], _) if !in_tag && !is_blank(*first) => {
                let name = skip(source, start + 1, is_in_word);
                in_tag = true;
                match RAW.iter().find(|raw| !xml && raw.as_bytes() == &source[start + 1..name]) {
                    Some(raw) => after(&format!("</{raw}"))?,
                    None => name,
                }
            }
            _ => skip(source, start + 1, is_in_word),
        };
        tokens.push_literal(start..at, spacing, false);
    }
}

fn is_in_word(byte: u8) -> bool {
    !is_blank(byte) && !b"<>{\"'".contains(&byte)
}

/// Whether the space between the tag `before` and what comes `next` is at the edge of a block that is not empty.
fn is_at_edge(before: Option<&[u8]>, next: &[u8]) -> bool {
    let is = |text: &[u8], start: &str, names| {
        let name = text.strip_prefix(start.as_bytes()).unwrap_or_default();
        is_among(&name[..skip(name, 0, |byte| !is_blank(byte) && byte != b'>')], names)
    };
    let before = before.unwrap_or_default();
    is(before, "<", BLOCKS) != is(next, "</", BLOCKS) && !(is(before, "<", BLOCKS) && next.starts_with(b"</"))
        || is(before, "</", FRAMES)
        || is(next, "<", FRAMES)
}
