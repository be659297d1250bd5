//! A report as the description of a pull request. Foreign text in it makes no markup, link or mention.

use super::{Report, ReportedReason};
use crate::text::{count, safe};

/// Forges limit the size of a description.
const MOST_LISTED: usize = 50;

impl Report {
    pub fn markdown(&self) -> String {
        let mut parts = vec![format!("# {}", line(&self.title)), lines(&self.summary, "")];
        parts.extend((!self.reasons.is_empty()).then(|| "## Reasons".into()));
        parts.extend(self.reasons.iter().map(reason));
        let gaps = format!("{}s", self.gap_title());
        for (title, items) in [("Checks", &self.checks), ("Flags", &self.flags), (&gaps, &self.gaps)] {
            let listed = listed(items.iter().map(|item| line(item)));
            parts.extend((!items.is_empty()).then(|| format!("## {title}\n\n- {}", listed.join("\n- "))));
        }
        let ticket = line(&self.short_id);
        parts.push("## Approval".into());
        match &self.approval {
            None => parts.push(format!("Ticket {ticket} is not approved.")),
            Some(approval) => {
                let (reviewer, facts) = (line(&approval.reviewer), line(&approval.facts));
                parts.push(format!("Ticket {ticket} was approved by {reviewer}. {facts}"));
                parts.extend(approval.message.iter().map(|message| format!("> {}", lines(message, "> "))));
            }
        }
        parts.retain(|part| !part.is_empty());
        parts.join("\n\n") + "\n"
    }
}

fn reason(ReportedReason { texts: [label, what, why, impact], files }: &ReportedReason) -> String {
    let [what, why, impact] = [what, why, impact].map(|text| lines(text, "  "));
    let paths = listed(files.iter().map(|file| code(&safe(&file.path)))).join(", ");
    let (label, files) = (line(label), count(files.len(), "file"));
    format!(
        "### {label}\n\n- **What:** {what}\n- **Why:** {why}\n- **Impact:** {impact}\n- **{files}:** {paths}"
    )
}

fn listed(items: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let more = items.len().saturating_sub(MOST_LISTED);
    items.take(MOST_LISTED).chain((more > 0).then(|| format!("and {more} more"))).collect()
}

/// Each line after the first starts with `margin`.
fn lines(text: &str, margin: &str) -> String {
    Vec::from_iter(text.trim().lines().map(line)).join(&format!("\n{margin}"))
}

/// What the writer put between backticks stays code, which is as inert as escaped text.
fn line(text: &str) -> String {
    let text = safe(Vec::from_iter(text.split_whitespace()).join(" "));
    let (mut written, mut rest) = (String::new(), &*text);
    while !rest.is_empty() {
        let quoted = |(inner, _): &(&str, &str)| !inner.is_empty();
        let span = rest.strip_prefix('`').and_then(|after| after.split_once('`')).filter(quoted);
        let (word, after) = span.unwrap_or_else(|| {
            let end = rest.char_indices().skip(1).find(|(_, c)| matches!(c, ' ' | '`'));
            rest.split_at(if rest.starts_with(' ') { 1 } else { end.map_or(rest.len(), |(at, _)| at) })
        });
        if span.is_some() || would_link(word) {
            // Backticks side by side would count as one longer fence.
            written.extend(written.ends_with('`').then_some(' '));
            written += &code(word);
        } else {
            for (at, c) in word.char_indices() {
                let starts_block = written.is_empty() && "-+=:".contains(c)
                    || at > 0 && ".)".contains(c) && written.bytes().all(|byte| byte.is_ascii_digit());
                // A forge may make the description a commit's message, where `Signed-off-by:` would be a trailer.
                let ends_key = c == ':' && written.contains('-') && !written.contains(' ');
                written.extend((starts_block || ends_key || "\\`*_[]<>&|~^$#".contains(c)).then_some('\\'));
                written.push(c);
            }
        }
        rest = after;
    }
    written
}

/// A forge finds addresses, mentions and the numbers of issues after it has undone any escape.
fn would_link(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    let has_number_after =
        |sign| word.split(sign).skip(1).any(|after| after.starts_with(|c: char| c.is_ascii_digit()));
    // GitLab runs a line such as `/merge` as a command.
    word.starts_with('/')
        || ["@", "://", "www."].iter().any(|sign| word.contains(sign))
        || ["#", "!", "gh-"].into_iter().any(has_number_after)
}

fn code(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let (fence, padding) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{fence}{padding}{text}{padding}{fence}")
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_line_is_a_trailer() {
        assert_eq!(super::lines("Note: a-b: c\nSigned-off-by: x", ""), "Note: a-b: c\nSigned-off-by\\: x");
    }
}
