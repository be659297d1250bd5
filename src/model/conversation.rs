//! A conversation: one session of an agent program, as its hooks report it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::words;

words!(
    /// An agent program that `ovr` plugs into. Its word is also its command.
    Program, "agent" { Claude = "claude", Codex = "codex", Gemini = "gemini", OpenCode = "opencode" }
);

impl Program {
    pub fn title(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
            Self::OpenCode => "OpenCode",
        }
    }

    /// Its name on tickets, which is Overlord's name for it.
    pub fn agent_name(self) -> &'static str {
        if self == Self::Claude { "claude-code" } else { self.word() }
    }
}

words!(ConversationState, "conversation state" {
    /// Between a prompt and the stop that ends its turn.
    Working = "working",
    Waiting = "waiting",
    /// The agent's program has ended.
    Closed = "closed",
});

/// What a ticket shows of the conversation that works on it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conversation {
    pub program: Program,
    /// The program's own session id.
    pub id: String,
    pub model: Option<String>,
    pub branch: Option<String>,
    #[serde(with = "super::spelling")]
    pub folder: PathBuf,
    pub state: ConversationState,
}

words!(
    /// How far a send-back or an answer has come on its way to the agent.
    MessageState, "message state" {
        /// Nothing has taken it yet. It comes with the agent's next prompt or `attach`.
        Waiting = "waiting",
        Woken = "woken",
        Queued = "queued",
        Prompted = "prompted",
        Received = "received",
    }
);

impl MessageState {
    /// A sentence for the reviewer about `agent`.
    pub fn describe(self, agent: &str) -> String {
        match self {
            Self::Waiting => format!("Waiting: {agent} gets it with its next prompt."),
            Self::Woken => format!("Woke {agent}."),
            Self::Queued => format!("Queued for {agent}."),
            Self::Prompted => format!("Prompted {agent}."),
            Self::Received => format!("Received by {agent}."),
        }
    }
}

/// A send-back or an answer, in the words that its agent gets.
#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    pub id: String,
    pub text: String,
    pub state: MessageState,
}

impl Message {
    /// How each one starts. By this a hook tells it from a person's prompt.
    pub const START: &str = "[ovr] From the reviewer";

    /// `comment_ids` are in the order in which `feedback` numbers the comments.
    pub fn send_back_text(ticket: &str, feedback: &str, comment_ids: &[&str]) -> String {
        let mut text = format!("{}, who sent ticket {ticket} back:\n\n{feedback}", Self::START);
        if comment_ids.is_empty() {
            text.push_str("\n\nIf you change nothing, call the `deliver` tool of the `ovr` MCP server with your answer.");
        } else {
            text.push_str(
                "\n\nAnswer each comment with the `reply` tool of the `ovr` MCP server. Their ids:",
            );
            text.extend(comment_ids.iter().zip(1..).map(|(id, number)| format!("\n{number}. {id}")));
        }
        text
    }

    pub fn answer_text(ticket: &str, question: &str, answer: &str) -> String {
        let quoted = question.replace('\n', "\n> ");
        format!("{}, who answered your question on ticket {ticket}:\n\n> {quoted}\n\n{answer}", Self::START)
    }

    /// Several as one text.
    pub fn joined<'a>(messages: impl IntoIterator<Item = &'a Self>) -> String {
        Vec::from_iter(messages.into_iter().map(|message| message.text.as_str())).join("\n\n")
    }
}
