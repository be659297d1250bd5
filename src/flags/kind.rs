use crate::model::words;

words!(
    /// In the order in which flags are listed.
    FlagKind, "kind of flag" {
        Secret = "secret",
        Sensitive = "sensitive",
        Hidden = "hidden",
        TestRemoved = "test-removed",
        TestSkipped = "test-skipped",
        TestWeakened = "test-weakened",
        Stub = "stub",
        CheckSilenced = "check-silenced",
        Guardrail = "guardrail",
        Dependency = "dependency",
        Thin = "thin",
    }
);
