//! White space in XML is layout only inside an element that holds other elements and no text.

use std::ops::Range;

use super::token::Tokens;

#[derive(Default)]
pub struct Elements {
    open: Vec<Element>,
    /// The white space that has turned out to be text.
    text: Vec<(usize, Range<usize>)>,
}

#[derive(Default)]
struct Element {
    has_text: bool,
    has_children: bool,
    /// Each stretch of white space, after the index of the token that follows it.
    spaces: Vec<(usize, Range<usize>)>,
}

impl Elements {
    /// Takes note of the piece that comes after `space`, before it is added to `tokens`.
    pub fn follow(&mut self, tokens: &Tokens<'_>, space: Range<usize>, in_tag: bool, is_text: bool) {
        let source = tokens.source;
        let piece = &source[space.end..];
        if in_tag {
            if piece.starts_with(b">") && source[..space.end].ends_with(b"/") {
                self.open.pop();
            }
            return;
        }
        let opens = !is_text && !matches!(piece, [b'<', b'/' | b'!' | b'?' | b'%', ..]);
        if let Some(element) = self.open.last_mut() {
            element.has_text |= !piece.starts_with(b"<") || piece.starts_with(b"<![");
            element.has_children |= opens || piece.starts_with(b"<!--");
            if !is_text && !space.is_empty() {
                element.spaces.push((tokens.list.len(), space));
            }
        }
        if opens {
            self.open.push(Element::default());
        } else if !is_text && piece.starts_with(b"</") {
            let closed = self.open.pop().filter(|element| element.has_text || !element.has_children);
            self.text.extend(closed.into_iter().flat_map(|element| element.spaces));
        }
    }

    pub fn mark_text(self, tokens: &mut Tokens<'_>) {
        for (index, space) in self.text {
            let bytes: Vec<&u8> = tokens.source[space].iter().filter(|&&byte| byte != b'\r').collect();
            tokens.list.iter_mut().skip(index).take(1).for_each(|token| token.also_means(&bytes));
        }
    }
}
