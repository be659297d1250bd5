//! Permission checks, known by their names: one that is removed or changed, and one that always says yes.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::file::{FileChange, Side};
use super::finding::{Finding, Found};
use super::kind::FlagKind::Sensitive;
use super::rules::regex;
use crate::diff::{Lines, Run};
use crate::formatting::Part;

/// `isAdmin`, `require_permission`, `login_required`, `@PreAuthorize` and the like.
const NAME: &str = concat!(
    r"(?<name>_?(?i:(?:is|has|requires?|check|ensure|assert|verify|enforce|must)\w{0,24}?",
    r"(?:admin|permissions?|perms?|privileges?|authori[sz](?:ed|ation)|authenticat(?:ed|ion)|auth|superuser|logged_?in)",
    r"|(?:has|requires?|check|ensure|assert|verify|enforce)\w{0,24}?(?:access|roles?|owner(?:ship)?|login)",
    r"|is_?(?:staff|owner)|can_?(?:access|edit|delete|manage|write)\w*|(?:pre)?authori[sz]e|authenticate(?:_user)?",
    r"|(?:login|permission|admin|auth|staff_member)_required|rolesallowed|auth_?(?:guard|middleware))|Secured)\b"
);
/// Every name has one of these. Searching for them is cheaper.
const HINTS: &str = r"(?i)admin|perm|privilege|auth|superuser|log(?:ged_?)?in|access|role|owner|staff|secured|can_?(?:edit|delete|manage|write)";
const PATH_HINTS: &[&str] = &["auth", "permission", "polic", "guard", "access", "rbac", "acl", "security"];

static HINT: LazyLock<Regex> = LazyLock::new(|| regex(HINTS));
/// A call, a decorator, a middleware in a route, a condition, or a comparison of a role.
static USE: LazyLock<Regex> =
    LazyLock::new(|| regex(&format!(r#"\b{NAME}|\b(?<role>role)\s*[!=]==?\s*["':\w.]*(?i:admin|owner)"#)));
static DECIDES: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"^\s*(?:@|[})\s]*(?:else )?(?:if|elif|unless|return|assert|before_action|permission_classes)\b)| (?:if|unless) |\.(?:use|get|post|put|patch|delete|Use)\(",
    )
});
/// These are about a state, a value or memory: `isUnauthorized(error)`, `requiredPermission`, `can_access_index`.
static NO_CHECK: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?i)^_?required|unauth|index|offset|buffer|bytes"));
/// What comes and goes when a function is exported or made asynchronous.
static MODIFIER: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"\b(?:await|async|export|public|protected|private|pub(?:\(\w+\))?)\b|\.await\b|Promise<|[(),;]|> *\{|\{",
    )
});
static IMPORT: LazyLock<Regex> =
    LazyLock::new(|| regex(r"^\s*(?:import|from|use|pub use|export \{)\s|\brequire\("));
static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
    regex(&format!(
        r"^\s*(?:[\w<>\[\]*]+(?:\([^)]*\))? +|\([^)]*\) +)*(?:self\.)?{NAME}(?:[?!]\s*$|[?!]?\s*(?:<[^>]*>)?\((?:.*[{{:])?\s*$|.*=.*(?:=>|function).*\{{\s*$|[?!]?\(.*\)\s*$)"
    ))
});
static ALWAYS: LazyLock<Regex> = LazyLock::new(|| {
    let arrow = r"(?::[^=\n]+)?\s*[=:]\s*(?:async\s*)?(?:(?:\([^()]*\)(?::[^=\n]+)?|\w+)\s*=>|lambda[^:\n]*:|\|[^|\n]*\|)";
    let function = r"(?:\s*[=:]\s*(?:async\s+)?function\s*)?[?!]?(?:\([^()]*\)[^{:\n]*(?::[^{\n]*\{|[{:]|\n)|\?\s*[\n=])";
    regex(&format!(
        r"\b{NAME}(?:{arrow}|{function})[\s{{]*(?:return\s+)?(?:[Tt]rue|Ok\(true\))[ \t]*(?:[;,}}\r\n]|$|//|#)"
    ))
});

pub fn find(file: &FileChange<'_>, found: &mut Found) {
    let has_hint = file.excerpts.iter().any(|lines| HINT.is_match(lines.slice(0..lines.len())))
        || PATH_HINTS.iter().any(|hint| file.rule_path.contains(hint));
    if !has_hint || file.is_test || !file.rule_path.is("js python rust go java ruby c *.cs *.php *.swift") {
        return;
    }
    let changed = |side: Side, run: &Run| fingerprint(file.excerpts[side as usize].slice(side.of(run)));
    for (_, run) in file.edits() {
        for side in [Side::Old, Side::New] {
            always_allows(file, run, side, found);
        }
        let before = found.findings.len();
        for line in run.old.clone() {
            let Some((name, fingerprint)) = check_on(file, Side::Old, line) else { continue };
            let stays = run.new.clone().any(|line| check_on(file, Side::New, line).is_some());
            let detail = format!("{} the permission check {name}", if stays { "changes" } else { "removes" });
            let finding =
                Finding::at(Sensitive, Side::Old, line, detail).named([name]).unless_moved([fingerprint]);
            found.add(finding.with_content(file.excerpts[1].slice(run.new.clone())));
        }
        for (_, fingerprint) in run.new.clone().filter_map(|line| check_on(file, Side::New, line)) {
            found.add_counterpart(Sensitive, [fingerprint]);
        }
        if found.findings.len() == before {
            let body = changed_body(file, run);
            found.findings.extend(body.filter(|_| changed(Side::Old, run) != changed(Side::New, run)));
        }
    }
}

/// The name of the check that a line makes, and the line's fingerprint.
fn check_on(file: &FileChange<'_>, side: Side, line: usize) -> Option<(String, u64)> {
    let text = file.line(side, line);
    if !HINT.is_match(text) || IMPORT.is_match(text) {
        return None;
    }
    let name = USE.captures_iter(text).find_map(|groups| {
        let name = groups.name("name").or(groups.name("role"))?;
        let is_call = matches!(text[name.end()..], [b'(' | b'!', ..] | [b'?', b'(', ..]);
        let is_check = is_call || groups.name("role").is_some() || DECIDES.is_match(text);
        let is_code = || file.part_at(side, line, name.start()) == Part::Code;
        (is_check && !NO_CHECK.is_match(name.as_bytes()) && is_code()).then_some(name)
    })?;
    Some((String::from_utf8_lossy(name.as_bytes()).into_owned(), fingerprint(text)))
}

fn fingerprint(code: &[u8]) -> u64 {
    Finding::fingerprint("permission", &MODIFIER.replace_all(code, b""))
}

fn always_allows(file: &FileChange<'_>, run: &Run, side: Side, found: &mut Found) {
    let (lines, text) = (side.of(run), file.excerpts[side as usize].slice(side.of(run)));
    if !HINT.is_match(text) {
        return;
    }
    for name in ALWAYS.captures_iter(text).filter_map(|groups| groups.name("name")) {
        let before = &text[..name.start()];
        let line = lines.start + memchr::memchr_iter(b'\n', before).count();
        let column = before.len() - memchr::memrchr(b'\n', before).map_or(0, |end| end + 1);
        // `if is_admin(user): return True` uses a check, and defines none.
        let is_use = DECIDES.is_match(&file.line(side, line)[..column]);
        if is_use || file.part_at(side, line, column) != Part::Code {
            continue;
        }
        let (fingerprint, name) =
            (Finding::fingerprint("always", name.as_bytes()), String::from_utf8_lossy(name.as_bytes()));
        let finding = Finding::at(Sensitive, side, line, format!("{name} always says yes")).named([name]);
        match side {
            Side::Old => found.add_counterpart(Sensitive, [fingerprint]),
            Side::New => found.add(finding.unless_moved([fingerprint])),
        }
    }
}

/// An edit of code inside the definition of a check. Indentation tells what is inside, in any language.
fn changed_body(file: &FileChange<'_>, run: &Run) -> Option<Finding> {
    (!file.is_added && !file.is_deleted).then_some(())?;
    let indent = |line: &[u8]| line.len() - line.trim_ascii_start().len();
    let is_code = |&(side, line): &(Side, usize)| {
        let text = file.line(side, line);
        !text.trim_ascii().is_empty() && file.part_at(side, line, indent(text)) == Part::Code
    };
    let mut changed =
        [Side::New, Side::Old].into_iter().flat_map(|side| side.of(run).map(move |it| (side, it)));
    let old = Lines::new(file.text(Side::Old));
    let first =
        changed.clone().map(|(side, line)| file.line(side, line)).find(|it| !it.trim_ascii().is_empty())?;
    let mut depth = indent(first);
    let name = (0..run.old.start).rev().map(|line| old.line(line)).find_map(|text| {
        // A signature of several lines ends in a line that starts with its bracket.
        let is_outer = indent(text) < depth && !matches!(text.trim_ascii(), [] | [b')' | b'}' | b'{', ..]);
        depth = if is_outer { indent(text) } else { depth };
        (is_outer && !DECIDES.is_match(text)).then(|| DEFINITION.captures(text)?.name("name"))?
    })?;
    let ((side, line), name) = (changed.find(is_code)?, String::from_utf8_lossy(name.as_bytes()));
    let content = [file.excerpts[0].slice(run.old.clone()), file.excerpts[1].slice(run.new.clone())].concat();
    let finding = Finding::at(Sensitive, side, line, format!("changes the permission check {name}"));
    Some(finding.named([name]).with_content(content))
}
