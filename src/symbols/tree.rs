//! Finds definitions by walking a syntax tree. Compiling a query would cost more than parsing most files.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::grammar::{self, ATTRIBUTES, Row, Shape, WRAPPERS};
use super::{Definition, Kind, Language, NotParsed, name_from, test_rules};
use crate::model::RepoPath;

const MAX_BYTES: usize = 1 << 20;
const MAX_TIME: Duration = Duration::from_secs(2);
/// Grammars lag behind their languages, so a short error is passed over. A longer one may hide a definition.
const MAX_ERROR_LINES: usize = 3;
/// A qualified name holds those of all its parents, so deeper definitions are left out.
pub(super) const MAX_DEPTH: usize = 16;

/// The definitions in `text`, by the grammar of the file at `path`.
pub fn parse(path: &RepoPath, text: &[u8]) -> Result<Vec<Definition>, NotParsed> {
    parse_within(path, text, MAX_TIME)
}

pub(super) fn parse_within(
    path: &RepoPath,
    text: &[u8],
    time: Duration,
) -> Result<Vec<Definition>, NotParsed> {
    let language = Language::of(path).ok_or(NotParsed::NoGrammar)?;
    let (grammar, rows) = grammar::of(language).ok_or(NotParsed::NoGrammar)?;
    if text.len() > MAX_BYTES {
        return Err(NotParsed::TooLarge);
    }
    let deadline = Instant::now() + time;
    let mut on_progress = |_: &ParseState| {
        if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let mut parser = Parser::new();
    parser.set_language(&grammar).map_err(|_| NotParsed::NoGrammar)?;
    let options = ParseOptions::new().progress_callback(&mut on_progress);
    let tree = parser
        .parse_with_options(&mut |at, _| text.get(at..).unwrap_or_default(), None, Some(options))
        .ok_or(NotParsed::TooSlow)?;
    let rows = rows.iter().map(|row| (grammar.id_for_node_kind(row.0, true), row)).collect();
    let mut walk = Walk { language, text, rows, found: Vec::new(), open: Vec::new() };
    walk.over(&tree, deadline)?;
    test_rules::mark_tests(path, language, text, &mut walk.found);
    Ok(walk.found)
}

struct Walk<'a> {
    language: Language,
    text: &'a [u8],
    /// The grammar's rows, by the id of their node.
    rows: Vec<(u16, &'static Row)>,
    found: Vec<Definition>,
    /// The definitions around the current node, as indexes into `found`.
    open: Vec<usize>,
}

impl Walk<'_> {
    fn over(&mut self, tree: &Tree, deadline: Instant) -> Result<(), NotParsed> {
        let mut cursor = tree.walk();
        loop {
            let node = cursor.node();
            if node.is_error() && node.end_position().row - node.start_position().row >= MAX_ERROR_LINES {
                return Err(NotParsed::Syntax);
            }
            let id = node.kind_id();
            if let Some(&(_, row)) = self.rows.iter().find(|(wanted, _)| *wanted == id) {
                if Instant::now() > deadline {
                    return Err(NotParsed::TooSlow);
                }
                self.add(node, row);
            }
            if !cursor.goto_first_child() {
                while !cursor.goto_next_sibling() {
                    if !cursor.goto_parent() {
                        return Ok(());
                    }
                }
            }
        }
    }

    /// Adds `node`, if it has the name and the body that its row asks for.
    fn add(&mut self, node: Node<'_>, &(_, mut kind, shape): &Row) -> Option<()> {
        while self.open.pop_if(|last| self.found[*last].bytes.end <= node.start_byte()).is_some() {}
        let parent = self.open.last().map(|&index| &self.found[index]);
        let in_function = parent.is_some_and(|parent| matches!(parent.kind, Kind::Function | Kind::Test));
        let field = |name| node.child_by_field_name(name);
        let (name, body) = match shape {
            _ if self.open.len() >= MAX_DEPTH => return None,
            Shape::Named => (field("name")?, field("body")),
            Shape::Impl => (innermost(field("type")?, "type"), field("body")),
            Shape::Declarator => (innermost(field("declarator")?, "declarator"), field("body")),
            Shape::Tagged if parent.is_some() => return None,
            Shape::Tagged => (field("name")?, Some(field("body")?)),
            // Inside a function, these are callbacks in options, and mocks.
            Shape::Bound("key" | "left", _) if in_function => return None,
            Shape::Bound(name, value) => (field(name)?, Some(self.function_body(field(value)?)?)),
            Shape::Call => {
                kind = test_rules::block_kind(&self.text[field("function")?.byte_range()])?;
                title_and_body(field("arguments")?)?
            }
        };
        let whole = std::iter::successors(Some(node), wrapper).last()?;
        let first = std::iter::successors(Some(whole), attached_before).last()?;
        let end = whole.end_position();
        let mut definition = Definition {
            kind,
            name: name_from(&self.text[name.byte_range()]),
            qualified: String::new(),
            parent: self.open.last().copied(),
            lines: first.start_position().row..end.row + usize::from(end.column > 0),
            line: name.start_position().row,
            bytes: first.start_byte()..whole.end_byte(),
            body: body.map_or(whole.end_byte()..whole.end_byte(), |body| body.byte_range()),
        };
        match (self.receiver(node), parent) {
            (Some(receiver), _) => definition.qualify(&receiver, self.language),
            (None, Some(parent)) => definition.qualify(&parent.qualified, self.language),
            (None, None) => definition.qualified = definition.name.clone(),
        }
        self.open.push(self.found.len());
        self.found.push(definition);
        Some(())
    }

    /// The body of `value`, if that is a function, or one inside React's `memo(…)` or the like.
    fn function_body<'t>(&self, mut value: Node<'t>) -> Option<Node<'t>> {
        while value.kind() == "call_expression" {
            let callee = &self.text[value.child_by_field_name("function")?.byte_range()];
            let callee = callee.strip_prefix(b"React.").unwrap_or(callee);
            matches!(callee, b"useCallback" | b"memo" | b"forwardRef").then_some(())?;
            value = value.child_by_field_name("arguments")?.named_child(0)?;
        }
        is_function(&value).then(|| value.child_by_field_name("body"))?
    }

    /// The type that a Go method belongs to.
    fn receiver(&self, node: Node<'_>) -> Option<String> {
        let written = node.child_by_field_name("receiver")?.named_child(0)?.child_by_field_name("type")?;
        let name = name_from(&self.text[written.byte_range()]);
        name.trim_start_matches('*').split('[').next().map(str::to_owned)
    }
}

fn is_function(node: &Node<'_>) -> bool {
    matches!(node.kind(), "arrow_function" | "function_expression" | "generator_function")
}

/// The first argument of a block such as `it(…)`, and the body of its function. `it.todo("…")` has none.
fn title_and_body(arguments: Node<'_>) -> Option<(Node<'_>, Option<Node<'_>>)> {
    let mut cursor = arguments.walk();
    let mut given = arguments.named_children(&mut cursor).filter(|each| !each.is_extra());
    let title = given.next()?;
    let rest: Vec<Node<'_>> = given.collect();
    let function = rest.iter().find(|each| is_function(each));
    let is_text = matches!(title.kind(), "string" | "template_string");
    let body = function.and_then(|function| function.child_by_field_name("body"));
    (is_text || function.is_some()).then(|| (title, body.or(rest.last().copied())))
}

/// Follows `field` down as far as it goes, as from `*name(int)` to `name`.
fn innermost<'t>(node: Node<'t>, field: &str) -> Node<'t> {
    std::iter::successors(Some(node), |node| node.child_by_field_name(field)).last().unwrap_or(node)
}

/// The parent of `node`, if that adds only keywords or decorators to it.
fn wrapper<'t>(node: &Node<'t>) -> Option<Node<'t>> {
    let parent = node.parent().filter(|parent| WRAPPERS.contains(&parent.kind()))?;
    let mut cursor = parent.walk();
    let mut others = parent.named_children(&mut cursor).filter(|child| child != node);
    others.all(|other| other.is_extra() || ATTRIBUTES.contains(&other.kind())).then_some(parent)
}

/// The attribute before `node`, or the comment on the line right above it.
fn attached_before<'t>(node: &Node<'t>) -> Option<Node<'t>> {
    let last_row = |node: &Node<'_>| {
        node.end_position().row.saturating_sub(usize::from(node.end_position().column == 0))
    };
    let before = node.prev_named_sibling()?;
    let is_own_comment = || {
        before.kind().ends_with("comment")
            && last_row(&before) + 1 >= node.start_position().row
            && before.prev_sibling().is_none_or(|code| last_row(&code) < before.start_position().row)
    };
    (ATTRIBUTES.contains(&before.kind()) || is_own_comment()).then_some(before)
}
