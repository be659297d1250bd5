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
    bytes: Vec<u8>,
    /// Each held line's index, and where it ends in `bytes`.
    held: Vec<(u32, u32)>,
    length: usize,
}

impl Excerpt {
    /// `ranges` are in order and do not overlap.
    pub fn of(lines: &Lines<'_>, ranges: impl IntoIterator<Item = Range<usize>>) -> Self {
        let indexes: Vec<usize> =
            ranges.into_iter().flatten().take_while(|&index| index < lines.len()).collect();
        // Sized exactly: thousands of these are held, and growing them leaves holes in the heap.
        let bytes = Vec::with_capacity(indexes.iter().map(|&index| lines.line(index).len()).sum());
        let mut excerpt = Self { bytes, held: Vec::with_capacity(indexes.len()), length: lines.len() };
        for index in indexes {
            excerpt.bytes.extend_from_slice(lines.line(index));
            excerpt.held.push((index as u32, excerpt.bytes.len() as u32));
        }
        excerpt
    }

    pub fn whole(bytes: &[u8]) -> Self {
        let lines = Lines::new(bytes);
        Self::of(&lines, std::iter::once(0..lines.len()))
    }

    /// The length of the whole file, in lines.
    pub fn len(&self) -> usize {
        self.length
    }

    /// The text of the held lines among `lines`.
    pub fn slice(&self, lines: Range<usize>) -> &[u8] {
        let offset = |line: usize| {
            let before = self.held.partition_point(|&(held, _)| (held as usize) < line).checked_sub(1);
            before.map_or(0, |slot| self.held[slot].1 as usize)
        };
        &self.bytes[offset(lines.start)..offset(lines.end)]
    }

    /// A line with its line end, if it is held.
    pub fn line(&self, index: usize) -> Option<&[u8]> {
        let slot = self.held.binary_search_by_key(&index, |&(held, _)| held as usize).ok()?;
        let start = slot.checked_sub(1).map_or(0, |before| self.held[before].1);
        Some(&self.bytes[start as usize..self.held[slot].1 as usize])
    }
}
