//! The one table of actions. It drives dispatch, the footer, `?` and `docs/keys.md`.

/// Where a group of keys applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Context {
    Inbox,
    Review,
    /// `ovr diff` of a range.
    Commits,
    Artifacts,
    Checkpoints,
    /// The keys that open, copy or save the selected item of a tab.
    Item,
    Move,
    Checks,
    Tabs,
    Ticket,
    /// Modal: while it is active, `Tabs`, `Ticket` and `Global` are not.
    Dialog,
    /// Modal too. Keys that it does not bind are typed.
    Text,
    Global,
    /// Active even in a dialog or a text box.
    Always,
}

impl Context {
    pub fn title(self) -> &'static str {
        match self {
            Self::Inbox => "Inbox",
            Self::Review => "Review",
            Self::Commits => "Commits of a range",
            Self::Artifacts => "Artifacts",
            Self::Checkpoints => "Checkpoints",

            Self::Item => "Lists",
            Self::Move => "Moving",
            Self::Checks => "Checks",
            Self::Tabs => "Tabs",
            Self::Ticket => "Tickets",
            Self::Dialog => "Dialogs",
            Self::Text => "Text boxes",
            Self::Global => "Every screen",
            Self::Always => "At any time",
        }
    }

    pub fn is_modal(self) -> bool {
        matches!(self, Self::Dialog | Self::Text)
    }
}

/// One row of the table.
#[derive(Debug)]
pub struct Entry {
    pub action: Action,
    pub context: Context,
    /// Its name under `[keys]` in the config.
    pub name: &'static str,
    pub keys: &'static [&'static str],
    /// A word or two for the footer.
    pub hint: &'static str,
    pub help: &'static str,
}

macro_rules! actions {
    ($($context:ident { $($action:ident $name:literal [$($key:literal),*] $hint:literal $help:literal;)+ })+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Action { $($($action),+),+ }

        pub const TABLE: &[Entry] = &[$($(Entry {
            action: Action::$action,
            context: Context::$context,
            name: $name,
            keys: &[$($key),*],
            hint: $hint,
            help: $help,
        }),+),+];
    };
}

impl Action {
    pub fn entry(self) -> &'static Entry {
        &TABLE[self as usize]
    }
}

actions! {
    Inbox {
        Filter "filter" ["/"] "filter" "Filter by id, title, project, agent or any text";
        NextStatusFilter "next-status-filter" ["f", "tab"] "by status" "Show only the next status";
        PreviousStatusFilter "previous-status-filter" ["F", "backtab"] "by status" "Show only the previous status";
        NewTicket "new-ticket" ["n"] "new" "Create a ticket";
        TogglePreview "toggle-preview" ["v"] "preview" "Show or hide the preview";
    }
    Review {
        NextFile "next-file" ["]f", "J"] "next file" "Next file";
        PreviousFile "previous-file" ["[f", "K"] "previous file" "Previous file";
        NextHunk "next-hunk" ["]h", "}"] "next hunk" "Next hunk";
        PreviousHunk "previous-hunk" ["[h", "{"] "previous hunk" "Previous hunk";
        NextGap "next-gap" ["]g"] "next gap" "Next gap, in the panel's order";
        PreviousGap "previous-gap" ["[g"] "previous gap" "Previous gap";
        NextFlag "next-flag" ["]l"] "next flag" "Next flag under Look here";
        PreviousFlag "previous-flag" ["[l"] "previous flag" "Previous flag";
        NextCard "next-card" ["]r"] "next card" "Next rationale card";
        PreviousCard "previous-card" ["[r"] "previous card" "Previous rationale card";
        NextComment "next-comment" ["]c"] "next comment" "Next comment";
        PreviousComment "previous-comment" ["[c"] "previous comment" "Previous comment";
        NextUnread "next-unread" ["]u"] "next unread" "Next unread hunk";
        PreviousUnread "previous-unread" ["[u"] "previous unread" "Previous unread hunk";
        Search "search" ["/"] "search" "Search code, paths, cards and comments";
        NextMatch "next-match" ["n"] "next match" "Next match";
        PreviousMatch "previous-match" ["N"] "previous match" "Previous match";
        NextPane "next-pane" ["tab"] "next pane" "Move the focus: diff, files, gaps, flags";
        PreviousPane "previous-pane" ["backtab"] "previous pane" "Move the focus the other way";
        OpenRow "open-row" ["enter"] "open" "Unfold, show skipped lines, edit a comment";
        MarkRead "mark-read" ["r"] "read, next" "Mark the file read and go on, or unmark it";
        MarkHunkRead "mark-hunk-read" ["m"] "hunk read" "Mark the hunk read and go on, or unmark it";
        MarkReasonRead "mark-reason-read" ["M"] "reason read" "Mark the files under this reason read and go on, or unmark them";
        Select "select" ["v", "V"] "select" "Select lines to comment on";
        Comment "comment" ["c"] "comment" "Comment on this line, selection, file or card";
        CommentOnFile "comment-on-file" ["C"] "comment on file" "Comment on the whole file";
        CommentOnCard "comment-on-card" ["W"] "comment on card" "Comment on the card of these lines";
        DeleteComment "delete-comment" ["dd"] "delete" "Delete the comment";
        UndoDelete "undo-delete" ["u"] "undo" "Bring back the comment that you deleted last";
        Settle "accept-or-resolve" ["x"] "accept" "Accept the gap, mark the flag seen, resolve the comment, or undo that";
        AskToExplain "ask-to-explain" ["E"] "ask why" "Turn the gap or flag into a request to explain";
        Why "why" ["B"] "why" "Say which ticket or commit wrote this line, and why";
        Approve "approve" ["a"] "approve" "Approve the delivery";
        SendBack "send-back" ["s"] "send back" "Preview your comments and send the delivery back";
        CopyComments "copy-comments" ["y"] "copy comments" "Copy your comments as one message";
        ToggleRound "toggle-round" ["R"] "everything" "Show everything, or only the newest round";
        ToggleSplit "toggle-split" ["|"] "side by side" "Unified or side by side";
        ToggleWhitespace "toggle-whitespace" ["w"] "whitespace" "Hide or show changes of whitespace";
        ToggleSidebar "toggle-sidebar" ["b"] "sidebar" "Hide or show the sidebar";
        ArrangeFiles "arrange-files" ["t"] "arrange" "List the files by reason, by folder or flat";
        FilterFiles "filter-files" ["f"] "filter" "Filter the list of files by path or reason";
        ToggleOutline "toggle-outline" ["o"] "outline" "Go to the outline of the file, or close it";
        ToggleFold "toggle-fold" ["z"] "fold" "Fold or unfold the file";
        MoreContext "more-context" ["+"] "more context" "Show more lines around the hunk";
        LessContext "less-context" ["-"] "less context" "Go back to the usual context";
        WholeFile "whole-file" ["="] "whole file" "Show the whole file";
        Edit "edit" ["e"] "edit" "Open $EDITOR at this line";
        NameCheckout "name-checkout" ["O"] "name the checkout" "Name the checkout of a server's ticket";
    }
    Commits {
        ToggleCommits "toggle-commits" ["L"] "commits" "List the commits, or close the list";
        NextCommit "next-commit" [")"] "next commit" "Show the next commit alone";
        PreviousCommit "previous-commit" ["("] "previous commit" "Show the previous commit alone, or the whole range";
    }
    Artifacts {
        SaveFile "save-file" ["w"] "save" "Save the artifact to a file";
    }
    Checkpoints {
        MarkCheckpoint "mark-checkpoint" ["m"] "compare from here" "Mark the checkpoint to compare with";
    }
    Item {
        Open "open" ["enter"] "open" "Open the selected item";
        CopyItem "copy-item" ["y"] "copy" "Copy its id, value, address or commit";
        SwitchPane "switch-pane" ["tab", "backtab"] "other pane" "Move between a list and its details";
    }
    Move {
        Down "down" ["j", "down"] "down" "Down a line";
        Up "up" ["k", "up"] "up" "Up a line";
        HalfPageDown "half-page-down" ["ctrl-d"] "down" "Down half a page";
        HalfPageUp "half-page-up" ["ctrl-u"] "up" "Up half a page";
        PageDown "page-down" ["space", "pagedown", "ctrl-f"] "page down" "Down a page";
        PageUp "page-up" ["pageup", "ctrl-b"] "page up" "Up a page";
        Top "top" ["g", "home"] "top" "To the top";
        Bottom "bottom" ["G", "end"] "end" "To the end";
    }
    Checks {
        RunChecks "run-checks" ["!"] "run checks" "Run the checks from your config";
        StopChecks "stop-checks" ["X"] "stop checks" "Stop the checks that are running";
    }
    Tabs {
        ReviewTab "review-tab" ["1"] "review" "Review tab";
        SummaryTab "summary-tab" ["2"] "summary" "Summary tab";
        ContextTab "context-tab" ["3"] "context" "Context tab";
        ArtifactsTab "artifacts-tab" ["4"] "artifacts" "Artifacts tab";
        CheckpointsTab "checkpoints-tab" ["5"] "checkpoints" "Checkpoints tab";
        TimelineTab "timeline-tab" ["6"] "timeline" "Timeline tab";
        WorkflowTab "workflow-tab" ["7"] "workflow" "Workflow tab";
        ChecksTab "checks-tab" ["8"] "checks" "Checks tab";
    }
    Ticket {
        Answer "answer" ["A"] "answer" "Answer the agent's question";
        SetStatus "set-status" ["S"] "status" "Change the ticket's status";
        SetPriority "set-priority" ["P"] "priority" "Change the ticket's priority";
        UndoVerdict "undo-verdict" ["U"] "undo" "Undo your last verdict";
        CommitApproved "commit" ["I"] "commit" "Commit this approved ticket, or the one that you just approved";
        CopyReport "copy-report" ["Y"] "copy report" "Copy the ticket's report, for a pull request";
        Resume "resume" ["T"] "resume" "Resume the agent's conversation";
    }
    Dialog {
        Confirm "confirm" ["y"] "yes" "Confirm";
        Choose "choose" ["enter"] "choose" "Choose the selected item";
        Cancel "cancel" ["esc", "n", "q"] "cancel" "Close without doing anything";
    }
    Text {
        Submit "submit" ["enter", "ctrl-s"] "done" "Finish the text";
        NewLine "new-line" ["ctrl-j", "alt-enter"] "new line" "Start a new line";
        LeaveText "leave-text" ["esc"] "close" "Leave the text box";
    }
    Global {
        Help "help" ["?"] "help" "Show the keys";
        Back "back" ["esc"] "back" "Clear a search or selection, or go back";
        Close "close" ["q"] "back" "Go back to the inbox, or quit from where you started";
        Redraw "redraw" ["ctrl-l"] "redraw" "Reload and repaint the screen";
        ToggleMouse "toggle-mouse" ["alt-m"] "mouse" "Turn the mouse on or off";
    }
    Always {
        Quit "quit" ["ctrl-c"] "quit" "Quit";
        Suspend "suspend" ["ctrl-z"] "suspend" "Suspend to the shell";
    }
}
