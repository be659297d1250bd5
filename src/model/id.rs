//! A type for each kind of id, so that one cannot be passed for another. Ours are UUIDs; a server's are any text.

pub fn new_id() -> String {
    uuid::Uuid::new_v4().to_string()
}

macro_rules! ids {
    ($($name:ident),+) => {$(
        #[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(transparent)]
        pub struct $name(String);

        impl $name {
            pub fn fresh() -> Self {
                Self(new_id())
            }
        }

        impl<Text: Into<String>> From<Text> for $name {
            fn from(text: Text) -> Self {
                Self(text.into())
            }
        }

        impl std::ops::Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.pad(self)
            }
        }
    )+};
}

ids!(CheckpointId, CommentId, DeliveryId, ObjectiveId, ProjectId, RationaleId, TicketId, VerdictId);
