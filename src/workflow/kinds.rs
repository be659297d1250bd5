//! The artifacts that the context protocol names.

pub struct Kind {
    /// The canonical file name, without `.json`.
    pub name: &'static str,
    /// Older file names.
    pub aliases: &'static [&'static str],
    /// There is one for each id, as `story-us-001`.
    numbered: bool,
    /// Its schema's file name, without `.schema.json`.
    pub schema: &'static str,
    /// For projects that have no such file.
    pub built_in: Option<&'static str>,
    /// See `render::template`.
    pub template: Option<&'static str>,
}

macro_rules! kind {
    ($name:literal, $schema:literal) => {
        Kind { name: $name, aliases: &[], numbered: false, schema: $schema, built_in: None, template: None }
    };
    ($name:literal, $schema:literal, template) => {
        Kind { template: Some(include_str!(concat!("templates/", $name, ".txt"))), ..kind!($name, $schema) }
    };
    ($name:literal, $schema:literal, template, built_in) => {
        Kind {
            built_in: Some(include_str!(concat!("schemas/", $name, ".json"))),
            ..kind!($name, $schema, template)
        }
    };
}

pub static KINDS: &[Kind] = &[
    kind!("project-brief", "project_brief", template, built_in),
    kind!("prd", "product_requirements", template, built_in),
    Kind {
        aliases: &["front-end-spec", "ui-enhancement-spec"],
        ..kind!("ux-spec", "ux_spec", template, built_in)
    },
    Kind {
        aliases: &["architecture", "frontend-architecture"],
        ..kind!("system-architecture", "system_architecture", template, built_in)
    },
    kind!("test-plan", "test_plan", template, built_in),
    kind!("review-notes", "review_notes", template, built_in),
    Kind { numbered: true, ..kind!("story", "user_story", template) },
    Kind { numbered: true, ..kind!("epic", "epic", template) },
    kind!("backlog", "backlog", template),
    kind!("enhancement-classification", "enhancement_classification", template),
    kind!("route-decision", "route_decision"),
    kind!("dev-manifest", "artifact_manifest"),
];

impl Kind {
    /// By a render type or a file's stem, in any letter case and with any separator.
    pub fn named(name: &str) -> Option<&'static Self> {
        let name = kebab(name);
        KINDS.iter().find(|kind| {
            let has_id = kind.numbered && name.strip_prefix(kind.name).is_some_and(|id| id.starts_with('-'));
            name == kind.name || has_id || kind.aliases.contains(&&*name) || name == kebab(kind.schema)
        })
    }

    /// The name that a file of this kind with `stem` should have.
    pub fn canonical(&self, stem: &str) -> String {
        if self.numbered { kebab(stem) } else { self.name.into() }
    }
}

pub fn kebab(name: &str) -> String {
    let mut kebab = String::new();
    let mut after_lower = false;
    for c in name.chars() {
        if c.is_uppercase() && after_lower {
            kebab.push('-');
        }
        after_lower = c.is_lowercase();
        if matches!(c, '_' | ' ') { kebab.push('-') } else { kebab.extend(c.to_lowercase()) }
    }
    kebab
}
