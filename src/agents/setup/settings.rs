//! Each agent's settings files, and what `ovr` wants in them.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::document::{Content, DATA_FLAG, Entry, SERVER};
use crate::error::{Error, Result};
use crate::model::Program;

/// Longer than a hook allows itself, so that it can log why it gave up.
const HOOK_SECONDS: u32 = 30;
/// How long Claude Code lets a hook wait for a send-back.
const WAIT_SECONDS: u32 = 7 * 24 * 3600;

pub struct SettingsFile {
    pub path: PathBuf,
    /// What `ovr` puts there, in a few words.
    pub purpose: &'static str,
    pub wanted: Wanted,
}

pub enum Wanted {
    Json(Vec<Entry>),
    /// The command of the MCP server.
    TomlServer(Vec<String>),
    /// A file that is ours alone.
    Plugin(String),
}

/// How the plugin starts. By this we know that a file of its name is ours.
pub const PLUGIN_START: &str = "// Written by `ovr setup`";

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn home() -> Result<PathBuf> {
    std::env::home_dir().ok_or_else(|| Error::failed("cannot find your home folder").hint("Set HOME."))
}

/// The folder of the user's own settings, found as the agent finds it.
pub fn folder(program: Program) -> Result<PathBuf> {
    Ok(match program {
        Program::Claude => variable("CLAUDE_CONFIG_DIR").unwrap_or(home()?.join(".claude")),
        Program::Codex => variable("CODEX_HOME").unwrap_or(home()?.join(".codex")),
        Program::Gemini => variable("GEMINI_CLI_HOME").unwrap_or(home()?).join(".gemini"),
        Program::OpenCode => variable("XDG_CONFIG_HOME").unwrap_or(home()?.join(".config")).join("opencode"),
    })
}

/// Where Claude Code keeps MCP servers and trusted folders.
pub fn claude_state_file() -> Result<PathBuf> {
    Ok(variable("CLAUDE_CONFIG_DIR").unwrap_or(home()?).join(".claude.json"))
}

/// The binary and the data folder are named by absolute path, since an MCP server gets few variables.
pub fn files(program: Program, data_folder: &Path) -> Result<Vec<SettingsFile>> {
    let (binary, data) = (text(&std::env::current_exe()?)?, text(data_folder)?);
    let hook_words = [&binary, "hook", program.word(), DATA_FLAG, &data];
    let hook = shlex::try_join(hook_words).map_err(|error| Error::invalid(error.to_string()))?;
    let mcp = [&binary, "mcp", "--agent", program.word(), DATA_FLAG, &data].map(str::to_owned);

    let handler = match program {
        // While a hook runs, Gemini CLI shows its name, or else its whole command.
        Program::Gemini => {
            json!({"name": "ovr", "type": "command", "command": hook, "timeout": HOOK_SECONDS * 1000})
        }
        _ => json!({"type": "command", "command": hook, "timeout": HOOK_SECONDS}),
    };
    let group = |key, group| Entry { section: "hooks", key, content: Content::Element(group) };
    let on = |event| group(event, json!({"hooks": [handler]}));
    let after = |event, tools: &str| group(event, json!({"matcher": tools, "hooks": [handler]}));
    let server = |section, value: Value| Entry { section, key: SERVER, content: Content::Value(value) };
    let file = |path, purpose, wanted| SettingsFile { path, purpose, wanted };
    let folder = folder(program)?;

    Ok(match program {
        Program::Claude => {
            let wait = json!({
                "type": "command", "command": format!("{hook} --wait"), "asyncRewake": true, "timeout": WAIT_SECONDS,
                // For the person and for the model. Without them, a send-back is called a hook's error.
                "rewakeSummary": "ovr: from the reviewer", "rewakeMessage": "A review of your work has come:",
            });
            let settings = vec![
                on("UserPromptSubmit"),
                after("PostToolUse", "Write|Edit|MultiEdit|NotebookEdit|Bash"),
                group("Stop", json!({"hooks": [handler, wait]})),
                on("SessionEnd"),
                Entry { section: "permissions", key: "allow", content: Content::Element("mcp__ovr".into()) },
            ];
            let server = server("mcpServers", json!({"type": "stdio", "command": binary, "args": mcp[1..]}));
            vec![
                file(
                    folder.join("settings.json"),
                    "hooks, and permission for ovr's tools",
                    Wanted::Json(settings),
                ),
                file(claude_state_file()?, "MCP server", Wanted::Json(vec![server])),
            ]
        }
        Program::Codex => {
            // Codex gives a hook at its end a few seconds at most, and warns of a longer timeout.
            let at_end =
                group("SessionEnd", json!({"hooks": [{"type": "command", "command": hook, "timeout": 3}]}));
            let hooks =
                vec![on("UserPromptSubmit"), after("PostToolUse", "apply_patch|Bash"), on("Stop"), at_end];
            vec![
                file(folder.join("hooks.json"), "hooks", Wanted::Json(hooks)),
                file(folder.join("config.toml"), "MCP server", Wanted::TomlServer(mcp.into())),
            ]
        }
        Program::Gemini => {
            let settings = vec![
                on("BeforeAgent"),
                after("AfterTool", "write_file|replace|run_shell_command"),
                on("AfterAgent"),
                on("SessionEnd"),
                server("mcpServers", json!({"command": binary, "args": mcp[1..], "trust": true})),
            ];
            let purpose = "hooks, MCP server, and permission for its tools";
            vec![file(folder.join("settings.json"), purpose, Wanted::Json(settings))]
        }
        Program::OpenCode => {
            let plugin =
                include_str!("opencode.js").replace("OVR_HOOK_COMMAND", &json!(hook_words).to_string());
            let with_comments = Some(folder.join("opencode.jsonc")).filter(|file| file.exists());
            let server = server("mcp", json!({"type": "local", "command": mcp}));
            vec![
                file(folder.join("plugins/ovr.js"), "plugin", Wanted::Plugin(plugin)),
                file(
                    with_comments.unwrap_or(folder.join("opencode.json")),
                    "MCP server",
                    Wanted::Json(vec![server]),
                ),
            ]
        }
    })
}

fn text(path: &Path) -> Result<String> {
    path.to_str().map(str::to_owned).ok_or_else(|| {
        Error::invalid(format!("an agent's settings cannot name {}, which is not UTF-8", path.display()))
            .hint("Move it to another folder.")
    })
}
