//! How large some JSON text would be once parsed.

pub struct JsonSize {
    pub values: usize,
    pub depth: usize,
}

impl JsonSize {
    /// Rationales are parsed, which takes many times their bytes, so the count of values is bounded as well as the bytes.
    pub const MOST_VALUES: usize = 1_000_000;

    pub fn of(json: &[u8]) -> Self {
        let (mut values, mut depth, mut deepest, mut quoted, mut escaped) = (1, 0_usize, 0, false, false);
        // The zero bytes of UTF-16 would come between a backslash and its quote.
        for &byte in json.iter().filter(|&&byte| byte != 0) {
            match byte {
                _ if escaped => escaped = false,
                b'\\' if quoted => escaped = true,
                // No string holds a raw line break, so a stray quote in prose cannot hide what follows.
                b'\n' => quoted = false,
                b'"' => quoted = !quoted,
                _ if quoted => {}
                b',' => values += 1,
                b'[' | b'{' => (values, depth, deepest) = (values + 1, depth + 1, deepest.max(depth + 1)),
                b']' | b'}' => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
        Self { values, depth: deepest }
    }
}
