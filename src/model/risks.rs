//! The risks that an agent names with a delivery.

use super::Delivery;

impl Delivery {
    /// The items of one section of its report.
    pub fn reported(&self, title: &str) -> impl Iterator<Item = &str> {
        let sections = self.report.iter().filter(move |section| section.title == title);
        sections.flat_map(|section| &section.items).map(String::as_str)
    }

    /// Those of its report; without any, those that its summary has under a heading or after a label.
    pub fn risks(&self) -> Vec<&str> {
        let reported = Vec::from_iter(self.reported("Risks"));
        if reported.is_empty() { in_summary(&self.summary) } else { reported }
    }
}

fn in_summary(summary: &str) -> Vec<&str> {
    let (mut risks, mut is_under_heading) = (Vec::new(), false);
    let is_markup = |c: char| c.is_whitespace() || "#*_-".contains(c);
    for line in summary.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (label, rest) = line.split_once(':').unwrap_or((line, ""));
        let rest = rest.trim_start_matches(['*', '_']).trim();
        let name = label.trim_matches(is_markup).to_lowercase();
        let is_heading =
            line.starts_with('#') || rest.is_empty() && (line.ends_with(':') || line.starts_with("**"));
        if ["risk", "risks", "known risks"].contains(&&*name) {
            is_under_heading = rest.is_empty();
            risks.extend(Some(rest).filter(|rest| !rest.is_empty()));
        } else if is_heading {
            is_under_heading = false;
        } else if is_under_heading {
            risks.push(line.strip_prefix("- ").or(line.strip_prefix("* ")).unwrap_or(line));
        }
    }
    risks
}

#[cfg(test)]
mod tests {
    use super::in_summary;

    #[test]
    fn a_summary_names_risks_under_a_heading_or_after_a_label() {
        assert_eq!(
            in_summary("Done.\n\n## Risks\n- Slower: 3 s.\n* -1 wraps\n\n## Next\n- Ship"),
            ["Slower: 3 s.", "-1 wraps"]
        );
        assert_eq!(in_summary("- **Risk:** It sorts.\nTests pass."), ["It sorts."]);
        assert_eq!(in_summary("**Known risks**\nNone.\nTests:\nAll pass."), ["None."]);
        assert!(in_summary("This lowers the risk: fewer calls.").is_empty());
    }
}
