//! For each grammar, the nodes that are definitions.

use super::Kind::{self, Function, Scope, Test, Type};
use super::Language;

/// Where a node has its name and its body.
#[derive(Clone, Copy)]
pub enum Shape {
    /// In the fields `name` and `body`.
    Named,
    /// Rust's `impl`, which is named after its type.
    Impl,
    /// A C function or `typedef`, whose name is inside nested declarators.
    Declarator,
    /// A C `struct` or the like. Without a body it only refers to one.
    Tagged,
    /// A name in the first field that is given the function in the second.
    Bound(&'static str, &'static str),
    /// A call such as `it("title", () => {})`.
    Call,
}
use Shape::{Bound, Call, Declarator, Impl, Named, Tagged};

pub type Row = (&'static str, Kind, Shape);

const RUST: &[Row] = &[
    ("function_item", Function, Named),
    ("function_signature_item", Function, Named),
    ("macro_definition", Function, Named),
    ("struct_item", Type, Named),
    ("enum_item", Type, Named),
    ("union_item", Type, Named),
    ("trait_item", Type, Named),
    ("type_item", Type, Named),
    ("mod_item", Scope, Named),
    ("impl_item", Scope, Impl),
];

const PYTHON: &[Row] = &[("function_definition", Function, Named), ("class_definition", Type, Named)];

const GO: &[Row] = &[
    ("function_declaration", Function, Named),
    ("method_declaration", Function, Named),
    ("type_spec", Type, Named),
    ("type_alias", Type, Named),
];

/// JavaScript and TypeScript. A row that a grammar lacks never matches.
const SCRIPT: &[Row] = &[
    ("function_declaration", Function, Named),
    ("generator_function_declaration", Function, Named),
    ("method_definition", Function, Named),
    ("class_declaration", Type, Named),
    ("abstract_class_declaration", Type, Named),
    ("interface_declaration", Type, Named),
    ("type_alias_declaration", Type, Named),
    ("enum_declaration", Type, Named),
    ("internal_module", Scope, Named),
    ("variable_declarator", Function, Bound("name", "value")),
    ("public_field_definition", Function, Bound("name", "value")),
    ("field_definition", Function, Bound("property", "value")),
    ("assignment_expression", Function, Bound("left", "right")),
    ("pair", Function, Bound("key", "value")),
    ("call_expression", Test, Call),
];

const JAVA: &[Row] = &[
    ("method_declaration", Function, Named),
    ("constructor_declaration", Function, Named),
    ("class_declaration", Type, Named),
    ("interface_declaration", Type, Named),
    ("enum_declaration", Type, Named),
    ("record_declaration", Type, Named),
    ("annotation_type_declaration", Type, Named),
];

const C: &[Row] = &[
    ("function_definition", Function, Declarator),
    ("type_definition", Type, Declarator),
    ("struct_specifier", Type, Tagged),
    ("union_specifier", Type, Tagged),
    ("enum_specifier", Type, Tagged),
];

/// Nodes that hold one definition together with its keywords or decorators.
pub const WRAPPERS: &[&str] = &[
    "decorated_definition",
    "export_statement",
    "lexical_declaration",
    "variable_declaration",
    "expression_statement",
    "type_declaration",
];

/// Nodes that belong to the definition after them.
pub const ATTRIBUTES: &[&str] = &["attribute_item", "decorator"];

pub fn of(language: Language) -> Option<(tree_sitter::Language, &'static [Row])> {
    let (grammar, rows) = match language {
        Language::Rust => (tree_sitter_rust::LANGUAGE, RUST),
        Language::Python => (tree_sitter_python::LANGUAGE, PYTHON),
        Language::Go => (tree_sitter_go::LANGUAGE, GO),
        Language::JavaScript => (tree_sitter_javascript::LANGUAGE, SCRIPT),
        Language::TypeScript => (tree_sitter_typescript::LANGUAGE_TYPESCRIPT, SCRIPT),
        Language::Tsx => (tree_sitter_typescript::LANGUAGE_TSX, SCRIPT),
        Language::Java => (tree_sitter_java::LANGUAGE, JAVA),
        Language::C => (tree_sitter_c::LANGUAGE, C),
        Language::Ruby | Language::Other => return None,
    };
    Some((grammar.into(), rows))
}
