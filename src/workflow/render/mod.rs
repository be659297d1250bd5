//! Artifacts as Markdown, for people.

mod escape;
mod generic;
mod template;

use std::path::Path;

pub(super) use generic::sections;
use serde_json::Value;

use super::files;
use super::kinds::Kind;
use super::project::Project;
use super::schema::SchemaId;
use crate::error::{Error, Kind as ErrorKind, Result};

/// Paths are as seen from `folder`.
pub struct Render<'a> {
    pub folder: &'a Path,
    pub type_name: &'a str,
    pub input: &'a Path,
    pub schema: Option<&'a Path>,
    pub out: Option<&'a Path>,
}

pub struct Rendered {
    pub markdown: String,
    /// False if the project has no schema for it.
    pub validated: bool,
}

/// Refused unless the artifact passes its schema now.
pub fn render(request: &Render<'_>) -> Result<Rendered> {
    let input = files::join(request.folder, request.input);
    let project = Project::around(&input, request.folder);
    let refused = |error: Error| {
        Error { kind: ErrorKind::Refused, ..error }.hint("Nothing was rendered. Mend it, then gate it.")
    };
    let document = files::read_json(&input).map_err(|fault| refused(fault.in_file(request.input)))?;
    let given = request.schema.map(|name| SchemaId::parse(request.folder, name));
    let id = given.or_else(|| project.schema_for(&input, request.type_name));
    if let Some(id) = &id {
        let name = id.shown_from(request.folder);
        let errors =
            project.schemas.get(id).map_err(|fault| refused(fault.in_file(name.as_ref())))?.check(&document);
        if !errors.is_empty() {
            let cause =
                format!("{} does not pass {name}:\n  {}", request.input.display(), errors.join("\n  "));
            return Err(refused(Error::invalid(cause)));
        }
    }
    let markdown = markdown(request.type_name, &document, &files::stem(&input));
    if let Some(out) = request.out.map(|out| request.folder.join(out)) {
        let schema = if let Some(SchemaId::File(path)) = &id { path } else { &input };
        files::refuse_overwriting(&out, "--out", &[&input, schema])?;
        files::write(&out, &markdown)?;
    }
    Ok(Rendered { markdown, validated: id.is_some() })
}

/// By the type's template where the document has that shape, and generically where not.
pub(super) fn markdown(type_name: &str, document: &Value, stem: &str) -> String {
    let template = Kind::named(type_name).and_then(|kind| kind.template);
    template
        .and_then(|template| template::fill(template, document))
        .unwrap_or_else(|| generic::document(document, stem))
}

/// Whether `stored` says what `fresh` does. Other renderers space and escape differently, leave
/// empty labels in, and leave out what their layout has no place for.
pub(super) fn says_the_same(stored: &str, fresh: &str) -> bool {
    let gist = |markdown: &str| -> String {
        let lines = markdown.lines().filter(|line| *line != generic::NOTHING && !line.ends_with(": "));
        lines.flat_map(str::chars).filter(|c| !c.is_whitespace() && *c != '\\').collect()
    };
    let stored = gist(stored);
    stored == gist(fresh)
        || fresh.split_once(template::LEFT_OVER).is_some_and(|(laid_out, _)| stored == gist(laid_out))
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Options, Parser, Tag};
    use serde_json::json;

    use super::*;

    /// The structure that a Markdown parser finds, other than text and paragraphs.
    fn structure(markdown: &str) -> Vec<String> {
        let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
        let events = Parser::new_ext(markdown, options);
        let plain = |event: &Event<'_>| {
            matches!(event, Event::Text(_) | Event::SoftBreak | Event::End(_) | Event::Start(Tag::Paragraph))
        };
        events.filter(|event| !plain(event)).map(|event| format!("{event:?}")).collect()
    }

    #[test]
    fn no_value_or_key_changes_the_structure() {
        let pieces = [
            "\n", "\n\n", "\r", "#", "## ", "===", "---", "- ", "1. ", "> ", "```", "~~~", "    ", "\t", "*",
            "_", "<h1>", "<!--", "[a](b)", "[a]: b", "[x] ", "![", "|", "\\", "a", "\u{1b}", "\u{2028}", "+",
            "<a@b.c>", "<1@b.c>", ":-",
        ];
        let all = |text: &str| {
            let notes = json!({
                "summary": text, "findings": [{"area": text, "issues": [text]}], "recommendations": [text, text], text: [text]
            });
            let other =
                json!({"title": text, text: {text: text}, "list": [{"name": text, "b": text}], "text": text});
            [markdown("review-notes", &notes, "n"), markdown("other", &other, "n")].join("\n")
        };
        let expected = structure(&all("plain"));
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..1500 {
            let mut text: Vec<&str> =
                (0..random.usize(1..6)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            text.insert(random.usize(..=text.len()), "word");
            let markdown = all(&text.concat());
            assert_eq!(structure(&markdown), expected, "{markdown}");
            assert!(!markdown.contains(|c: char| c.is_control() && c != '\n'));
        }
    }
}
