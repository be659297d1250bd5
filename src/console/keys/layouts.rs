//! Keyboard layouts without Latin letters, on which a key acts by its position.

use termina::event::KeyCode;

use super::Key;

/// What each layout types, and what a US keyboard types with the same keys.
const LAYOUTS: [(&str, &str); 6] = [
    // Russian, then the keys that differ in Ukrainian and Belarusian.
    ("йцукенгшщзхъфывапролджэячсмитьбюё", "qwertyuiop[]asdfghjkl;'zxcvbnm,.`"),
    ("ЙЦУКЕНГШЩЗХЪФЫВАПРОЛДЖЭЯЧСМИТЬБЮЁ№", "QWERTYUIOP{}ASDFGHJKL:\"ZXCVBNM<>~#"),
    ("іїєўІЇЄЎ", "s]'oS}\"O"),
    // Greek.
    ("ςερτυθιοπασδφγηξκλζχψωβνμ", "wertyuiopasdfghjklzxcvbnm"),
    ("ΕΡΤΥΘΙΟΠΑΣΔΦΓΗΞΚΛΖΧΨΩΒΝΜ", "ERTYUIOPASDFGHJKLZXCVBNM"),
    // Hebrew, which types Latin capitals with Shift.
    ("קראטוןםפשדגכעיחלךףזסבהנמצתץ", "ertyuiopasdfghjkl;zxcvbnm,."),
];

impl Key {
    /// The key in its position on a US keyboard, if it types a letter of another alphabet.
    pub(super) fn latin(self) -> Option<Self> {
        let KeyCode::Char(typed) = self.code else { return None };
        let mut pairs = LAYOUTS.iter().flat_map(|(own, latin)| own.chars().zip(latin.chars()));
        pairs.find(|&(own, _)| own == typed).map(|(_, latin)| Self::new(KeyCode::Char(latin), self.modifiers))
    }
}

#[test]
fn each_letter_has_its_key() {
    for (own, latin) in LAYOUTS {
        assert_eq!(own.chars().count(), latin.len(), "{own}");
    }
    let latin = |typed| Key::from(KeyCode::Char(typed)).latin().and_then(Key::typed);
    assert_eq!(String::from_iter("осйПїξחj".chars().filter_map(latin)), "jcqG]jj");
}
