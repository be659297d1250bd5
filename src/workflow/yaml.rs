//! YAML as JSON values, with every number kept as it was written: step 1.10 is not step 1.1.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_saphyr::Spanned;

use super::files::Fault;

/// The key under which each map holds its line and column.
const POSITION: &str = "\0position";

pub fn parse(text: &str) -> Result<Value, Fault> {
    match serde_saphyr::from_str::<Spanned<Node>>(text) {
        Ok(node) => Ok(to_value(node, text)),
        Err(error) => {
            let said = error.without_snippet().to_string();
            let reason = said.split(" at line ").next().unwrap_or_default();
            let position = error.location().map(|at| (at.line() as usize, at.column() as usize));
            Err(Fault { message: format!("invalid YAML: {reason}"), position })
        }
    }
}

pub fn position(map: &Value) -> Option<(usize, usize)> {
    Some((map[POSITION][0].as_u64()? as usize, map[POSITION][1].as_u64()? as usize))
}

enum Node {
    Plain(Value),
    Number,
    List(Vec<Spanned<Node>>),
    Map(Vec<(String, Spanned<Node>)>),
}

fn to_value(node: Spanned<Node>, text: &str) -> Value {
    match node.value {
        Node::Plain(value) => value,
        Node::Number => {
            let span = node.defined.span();
            let range = span
                .byte_offset()
                .zip(span.byte_len())
                .map(|(at, length)| at as usize..(at + length) as usize);
            range.and_then(|range| text.get(range)).into()
        }
        Node::List(items) => items.into_iter().map(|item| to_value(item, text)).collect(),
        Node::Map(entries) => {
            let position = (POSITION.to_owned(), [node.defined.line(), node.defined.column()].into());
            entries.into_iter().map(|(key, value)| (key, to_value(value, text))).chain([position]).collect()
        }
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NodeVisitor)
    }
}

struct NodeVisitor;

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Node;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a YAML value")
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Plain(Value::Null))
    }

    fn visit_bool<E>(self, value: bool) -> Result<Node, E> {
        Ok(Node::Plain(value.into()))
    }

    fn visit_str<E>(self, value: &str) -> Result<Node, E> {
        Ok(Node::Plain(value.into()))
    }

    fn visit_i64<E>(self, _: i64) -> Result<Node, E> {
        Ok(Node::Number)
    }

    fn visit_u64<E>(self, _: u64) -> Result<Node, E> {
        Ok(Node::Number)
    }

    fn visit_f64<E>(self, _: f64) -> Result<Node, E> {
        Ok(Node::Number)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Node, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Node::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Node, A::Error> {
        std::iter::from_fn(|| entries.next_entry().transpose()).collect::<Result<_, _>>().map(Node::Map)
    }
}
