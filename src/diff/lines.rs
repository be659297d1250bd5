use std::borrow::Cow;
use std::ops::Range;

/// A buffer, by line. A line includes its line end.
#[derive(Clone, Debug)]
pub struct Lines<'a> {
    bytes: &'a [u8],
    /// Where each line starts, and where the last one ends.
    bounds: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let mut bounds = vec![0];
        bounds.extend(memchr::memchr_iter(b'\n', bytes).map(|end| end + 1));
        if bounds.last() != Some(&bytes.len()) {
            bounds.push(bytes.len());
        }
        Self { bytes, bounds }
    }

    /// The lines of `bytes`. They are not sought again if that is the very buffer that these are of.
    pub fn or_of(&'a self, bytes: &'a [u8]) -> Cow<'a, Self> {
        if std::ptr::eq(self.bytes, bytes) { Cow::Borrowed(self) } else { Cow::Owned(Self::new(bytes)) }
    }

    pub fn iter(&self) -> impl Iterator<Item = &'a [u8]> {
        self.bounds.windows(2).map(|ends| &self.bytes[ends[0]..ends[1]])
    }

    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// Empty past the end.
    pub fn line(&self, index: usize) -> &'a [u8] {
        self.slice(index..index + 1)
    }

    pub fn slice(&self, lines: Range<usize>) -> &'a [u8] {
        let end = lines.end.min(self.len());
        &self.bytes[self.bounds[lines.start.min(end)]..self.bounds[end]]
    }
}

/// Some lines of a file. A review of thousands of files holds only what its hunks show.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Excerpt {
    bytes: Box<[u8]>,
    /// Where each held line starts in `bytes`, and where the last one ends.
    bounds: Box<[u32]>,
    /// Each stretch of held lines, with the count of held lines before it.
    stretches: Box<[(Range<u32>, u32)]>,
    length: usize,
}

impl Excerpt {
    /// `ranges` are in order and do not overlap.
    pub fn of(lines: &Lines<'_>, ranges: impl IntoIterator<Item = Range<usize>>) -> Self {
        let ranges = Vec::from_iter(ranges.into_iter().map(|range| range.start..range.end.min(lines.len())));
        // Sized exactly: thousands of these are held, and growing them leaves holes in the heap.
        let mut bytes = Vec::with_capacity(ranges.iter().map(|range| lines.slice(range.clone()).len()).sum());
        let mut bounds = Vec::with_capacity(1 + ranges.iter().map(Range::len).sum::<usize>());
        let mut stretches = Vec::with_capacity(ranges.len());
        bounds.push(0);
        for range in ranges {
            stretches.push((range.start as u32..range.end as u32, bounds.len() as u32 - 1));
            for line in range {
                bytes.extend_from_slice(lines.line(line));
                bounds.push(bytes.len() as u32);
            }
        }
        Self { bytes: bytes.into(), bounds: bounds.into(), stretches: stretches.into(), length: lines.len() }
    }

    pub fn whole(bytes: &[u8]) -> Self {
        let lines = Lines::new(bytes);
        Self::of(&lines, std::iter::once(0..lines.len()))
    }

    /// The length of the whole file, in lines.
    pub fn len(&self) -> usize {
        self.length
    }

    /// How many of the lines above `line` are held.
    fn held_above(&self, line: usize) -> usize {
        let begun =
            &self.stretches[..self.stretches.partition_point(|(held, _)| (held.start as usize) < line)];
        begun.last().map_or(0, |(held, before)| *before as usize + held.len().min(line - held.start as usize))
    }

    fn text(&self, held: Range<usize>) -> &[u8] {
        let offset = |line: usize| self.bounds.get(line).map_or(0, |&offset| offset as usize);
        &self.bytes[offset(held.start)..offset(held.end)]
    }

    /// The text of the held lines among `lines`.
    pub fn slice(&self, lines: Range<usize>) -> &[u8] {
        self.text(self.held_above(lines.start)..self.held_above(lines.end))
    }

    /// The text of `lines`, if all of them are held.
    pub fn lines(&self, lines: Range<usize>) -> Option<&[u8]> {
        let held = self.held_above(lines.start)..self.held_above(lines.end);
        (held.len() == lines.len()).then(|| self.text(held))
    }

    /// A line with its line end, if it is held.
    pub fn line(&self, index: usize) -> Option<&[u8]> {
        self.lines(index..index.checked_add(1)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_has_the_lines_of_its_ranges_and_no_others() {
        let excerpt = Excerpt::of(&Lines::new(b"0\n1\n2\n3\n4\n5"), [1..2, 2..3, 3..3, 5..9, 9..11]);
        let held = Vec::from_iter((0..12).filter_map(|line| Some((line, excerpt.line(line)?))));
        assert_eq!(held, [(1, &b"1\n"[..]), (2, b"2\n"), (5, b"5")]);
        assert_eq!([excerpt.slice(0..20), excerpt.slice(2..5)], [&b"1\n2\n5"[..], b"2\n"]);
        assert_eq!([excerpt.lines(1..3), excerpt.lines(1..4)], [Some(&b"1\n2\n"[..]), None]);
        assert_eq!(Excerpt::default().slice(0..3), b"");
    }
}
