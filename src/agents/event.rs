//! The adapters: each agent's hook input as a turn's event, and the reply in its own format.
//! Claude Code, Codex and Gemini CLI share one shape, and our OpenCode plugin copies it.

use std::path::PathBuf;

use serde_json::json;

use crate::model::{Json, Program};
use crate::protocol::turn::{HookEvent, HookKind, Reply};

/// How Claude Code starts a prompt that no person wrote, such as the news that a background task has ended.
const NOTIFICATION: &str = "<task-notification>";

/// The lines of a Codex or OpenCode patch that name a file.
const PATCH_HEADINGS: [&str; 4] =
    ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

/// `None` for an event that is not ours to handle. A field of an unexpected type counts as missing.
pub(super) fn read(program: Program, input: &Json, folder: PathBuf) -> Option<HookEvent> {
    let text = |name: &str| input.string(name).filter(|text| !text.trim().is_empty());
    let conversation_id = text("session_id")?;
    if is_another_program(program, input, &conversation_id) {
        return None;
    }
    let last_message = || text("last_assistant_message").or_else(|| text("prompt_response"));
    let kind = match &*text("hook_event_name")? {
        // A helper's prompt is part of its parent's turn.
        "UserPromptSubmit" | "BeforeAgent" if text("agent_id").is_none() => {
            let text = text("prompt").unwrap_or_default();
            let typed = without_hook_context(&text);
            let typed = (!typed.is_empty() && !typed.starts_with(NOTIFICATION)).then(|| typed.to_owned());
            let names = ["OVERLORD_MISSION_ID", "MISSION_ID", "TICKET_ID"];
            let mission = names.into_iter().filter_map(variable).find(|name| is_mission(name));
            let is_local =
                |name: &String| !is_mission(name) && (mission.is_none() || name.len() != UUID_LENGTH);
            HookKind::Prompt { typed, text, ticket: variable("TICKET_ID").filter(is_local), mission }
        }
        "PostToolUse" | "AfterTool" => HookKind::Tool { edited: edited_files(input) },
        "Stop" | "AfterAgent" if !awaits_helper(input) => HookKind::Stop { last_message: last_message() },
        "SessionEnd" => HookKind::End { last_message: last_message() },
        _ => return None,
    };
    Some(HookEvent { program, conversation_id, folder, model: text("model"), kind })
}

/// Claude Code stops while a helper still works in the background, and goes on when that ends.
fn awaits_helper(input: &Json) -> bool {
    let has = |task: &Json, key, value| task.string(key).as_deref() == Some(value);
    let tasks = input.get("background_tasks").unwrap_or_default();
    tasks.items().any(|task| has(&task, "type", "subagent") && has(&task, "status", "running"))
}

const UUID_LENGTH: usize = 36;

/// A mission's short id is a workspace's name and a number, as in `acme:12`. A local one is `1:12`.
fn is_mission(name: &str) -> bool {
    name.split_once(':').is_some_and(|(workspace, number)| {
        workspace.contains(char::is_alphabetic) && number.parse::<u64>().is_ok()
    })
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}

/// Cursor and Copilot also run Claude Code's hook files, but lack its MCP server and reply formats.
fn is_another_program(program: Program, input: &Json, conversation_id: &str) -> bool {
    let in_copilot =
        ["COPILOT_CLI", "COPILOT_AGENT_SESSION_ID"].into_iter().any(|name| variable(name).is_some());
    // Claude Code itself may have been started from Copilot's shell.
    let in_claude = variable("CLAUDE_CODE_SESSION_ID").as_deref() == Some(conversation_id);
    input.get("cursor_version").is_some() || (program == Program::Claude && in_copilot && !in_claude)
}

/// Gemini CLI puts what other hooks added in front of the prompt.
fn without_hook_context(prompt: &str) -> &str {
    let after = prompt.strip_prefix("<hook_context>").and_then(|rest| rest.rsplit_once("</hook_context>"));
    after.map_or(prompt, |(_, typed)| typed).trim()
}

/// What an edit tool wrote. A shell command's files are unknown.
fn edited_files(input: &Json) -> Vec<PathBuf> {
    let tool = input.string("tool_name").unwrap_or_default().to_lowercase();
    let arguments = input.get("tool_input").unwrap_or_default();
    let argument = |names: &[&str]| names.iter().find_map(|name| arguments.string(name));
    if tool.ends_with("patch") {
        let patch = argument(&["command", "patchText"]).unwrap_or_default();
        let named = |line: &str| {
            PATCH_HEADINGS.iter().find_map(|heading| line.strip_prefix(heading)).map(PathBuf::from)
        };
        patch.lines().filter_map(named).collect()
    } else if ["write", "edit", "replace"].iter().any(|verb| tool.contains(verb)) && !tool.starts_with("mcp")
    {
        Vec::from_iter(argument(&["file_path", "filePath", "notebook_path"]).map(PathBuf::from))
    } else {
        Vec::new()
    }
}

/// `None` if there is nothing to say. Codex fails a hook whose reply has a key that it does not know.
pub(super) fn write(input: &Json, reply: Reply) -> Option<String> {
    let mut output = match (reply.refusal, reply.context) {
        (Some(reason), _) => json!({"decision": "block", "reason": reason}),
        (None, Some(context)) => json!({
            "hookSpecificOutput": {"hookEventName": input.string("hook_event_name"), "additionalContext": context},
        }),
        (None, None) => json!({}),
    };
    if let Some(notice) = reply.notice {
        output["systemMessage"] = crate::text::safe(format!("ovr: {notice}")).into();
    }
    (output != json!({})).then(|| output.to_string())
}
