/// An enum whose variants have fixed words, the same in JSON, flags and the store.
macro_rules! words {
    ($(#[$meta:meta])* $name:ident, $noun:literal { $($(#[$variant_meta:meta])* $variant:ident = $word:literal),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $($(#[$variant_meta])* #[serde(rename = $word)] $variant),+
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn word(self) -> &'static str {
                match self {
                    $(Self::$variant => $word),+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.pad(self.word())
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::error::Error;

            fn from_str(word: &str) -> $crate::error::Result<Self> {
                let trimmed = word.trim();
                Self::ALL.iter().copied().find(|known| known.word().eq_ignore_ascii_case(trimmed)).ok_or_else(|| {
                    $crate::error::Error::invalid(format!("unknown {} `{word}`", $noun))
                        .hint(format!("Use one of: {}.", [$($word),+].join(", ")))
                })
            }
        }
    };
}
pub(crate) use words;
