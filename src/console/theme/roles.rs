//! Named styles. Screens use roles, never colours, so colour depth is settled in one place.

use ratatui::style::Style;

use crate::console::highlight::Syntax;
use crate::coverage::State;
use crate::model::{Priority, Status};

macro_rules! roles {
    ($($(#[$meta:meta])* $field:ident $name:literal)+) => {
        /// Layer roles with `Style::patch`: a diff background, then syntax, then word emphasis.
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct Theme {
            /// Changes when the theme does, as when the terminal turns out to be light.
            /// A cache of styled text compares it, to know when it is out of date.
            pub id: usize,
            pub is_light: bool,
            $($(#[$meta])* pub $field: Style,)+
        }

        impl Theme {
            pub(super) const ROLES: &[&str] = &[$($name),+];

            pub(super) fn role_mut(&mut self, name: &str) -> Option<&mut Style> {
                match name {
                    $($name => Some(&mut self.$field),)+
                    _ => None,
                }
            }
        }
    };
}

roles! {
    /// Replaces the terminal's default colours when the theme would be unreadable on them.
    canvas "canvas"
    text "text"
    /// Secondary text.
    dim "dim"
    strong "strong"
    accent "accent"
    good "good"
    warning "warning"
    error "error"
    border "border"
    border_focused "border-focused"
    /// The name of a panel or a section.
    title "title"
    /// The top line of the screen.
    header "header"
    tab "tab"
    tab_active "tab-active"
    /// A key's name in a hint.
    key "key"
    /// The selected row of the list that has the focus; also selected lines.
    selected "selected"
    /// The selected row of a list without the focus.
    selected_idle "selected-idle"
    /// The cursor's mark in a gutter.
    cursor "cursor"
    search_match "search-match"
    search_current "search-current"
    /// What stands for a control character or an invalid byte.
    stand_in "stand-in"
    link "link"
    /// Code within prose.
    code "code"

    file_header "file-header"
    line_number "line-number"
    /// The row that stands for unchanged or folded lines.
    fold "fold"
    added "added"
    removed "removed"
    added_word "added-word"
    removed_word "removed-word"
    /// The `+`, and counts of added lines.
    added_sign "added-sign"
    removed_sign "removed-sign"
    moved_added "moved-added"
    moved_removed "moved-removed"

    explained "explained"
    other_ticket "other-ticket"
    formatting "formatting"
    listed "listed"
    unclaimed "unclaimed"
    drifted "drifted"
    unexplained "unexplained"
    /// Orphans, and the other gaps that have no lines.
    orphan "orphan"
    /// A flag that is not seen yet, and one that a rationale mentions.
    flag "flag"
    flag_mentioned "flag-mentioned"

    card_border "card-border"
    card_title "card-title"
    /// What, Why and Impact.
    card_label "card-label"
    card_text "card-text"
    /// The border and title of a reviewer's comment.
    comment "comment"

    syntax_plain "syntax-plain"
    syntax_comment "syntax-comment"
    syntax_keyword "syntax-keyword"
    syntax_string "syntax-string"
    syntax_constant "syntax-constant"
    syntax_function "syntax-function"
    syntax_type "syntax-type"
    syntax_attribute "syntax-attribute"
    syntax_property "syntax-property"
    syntax_tag "syntax-tag"
    syntax_heading "syntax-heading"
    syntax_link "syntax-link"
}

impl Theme {
    pub fn state(&self, state: State) -> Style {
        match state {
            State::Formatting => self.formatting,
            State::OtherTicket | State::Reverted => self.other_ticket,
            State::Listed => self.listed,
            State::Explained => self.explained,
            State::Unclaimed => self.unclaimed,
            State::Drifted | State::BetweenTurns => self.drifted,
            State::Unexplained => self.unexplained,
        }
    }

    pub fn syntax(&self, syntax: Syntax) -> Style {
        match syntax {
            Syntax::Plain => self.syntax_plain,
            Syntax::Comment => self.syntax_comment,
            Syntax::Keyword => self.syntax_keyword,
            Syntax::String => self.syntax_string,
            Syntax::Constant => self.syntax_constant,
            Syntax::Function => self.syntax_function,
            Syntax::Type => self.syntax_type,
            Syntax::Attribute => self.syntax_attribute,
            Syntax::Property => self.syntax_property,
            Syntax::Tag => self.syntax_tag,
            Syntax::Heading => self.syntax_heading,
            Syntax::Link => self.syntax_link,
        }
    }

    pub fn status(&self, status: Status) -> Style {
        match status {
            Status::Review => self.accent,
            Status::Execute => self.text,
            Status::Blocked => self.warning,
            Status::Complete => self.good,
            Status::Draft | Status::Cancelled => self.dim,
        }
    }

    pub fn priority(&self, priority: Priority) -> Style {
        match priority {
            Priority::Urgent => self.error,
            Priority::High => self.warning,
            Priority::Medium | Priority::Low => self.dim,
        }
    }
}
