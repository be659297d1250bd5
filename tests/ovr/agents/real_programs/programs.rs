//! What differs between the four programs: how each finds the model, and its keys and tools.

use serde_json::{Value, json};

pub const PORT: &str = "8099";
const URL: &str = "http://127.0.0.1:8099";

pub const ALL: [&Program; 4] = [&CLAUDE, &CODEX, &GEMINI, &OPENCODE];

pub struct Program {
    pub name: &'static str,
    /// Within `node_modules`.
    pub file: &'static str,
    pub variables: &'static [(&'static str, &'static str)],
    /// The user's settings before `ovr setup`, by their path in the home folder.
    pub settings: &'static [(&'static str, &'static str)],
    pub console: &'static str,
    pub headless: &'static str,
    /// Words of each question at its first start, such as about trust, and the keys that answer it.
    pub questions: &'static [(&'static str, &'static [&'static str])],
    /// On screen once it takes a prompt.
    pub ready: &'static str,
    pub interrupt: &'static [&'static str],
    pub quit: &'static str,
    /// The variable by which `ovr` knows its shell.
    pub shell_variable: &'static str,
    /// What the timeline says of a send-back to its open console.
    pub reached: Option<&'static str>,
    pub resumes_with_a_prompt: bool,
}

pub const CLAUDE: Program = Program {
    name: "claude",
    file: "@anthropic-ai/claude-code-linux-x64/claude",
    variables: &[
        ("ANTHROPIC_BASE_URL", URL),
        ("ANTHROPIC_API_KEY", "dummy"),
        ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
        ("CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL", "1"),
    ],
    settings: &[
        (
            ".claude.json",
            r#"{"hasCompletedOnboarding": true, "customApiKeyResponses": {"approved": ["dummy"]}}"#,
        ),
        (".claude/settings.json", r#"{"permissions": {"defaultMode": "acceptEdits", "allow": ["Bash"]}}"#),
    ],
    console: "claude",
    headless: "claude -p",
    questions: &[
        ("Yes, I trust this folder", &["Down", "Enter"]),
        ("Make auto mode your default", &["Escape"]),
    ],
    ready: "accept edits on",
    interrupt: &["Escape"],
    quit: "/exit",
    shell_variable: "CLAUDE_CODE_SESSION_ID",
    reached: Some("Woke claude-code."),
    resumes_with_a_prompt: true,
};

pub const CODEX: Program = Program {
    name: "codex",
    file: ".bin/codex",
    variables: &[("SCRIPTED_KEY", "dummy")],
    settings: &[(
        ".codex/config.toml",
        r#"
        model_provider = "local"
        check_for_update_on_startup = false
        [model_providers.local]
        name = "local"
        base_url = "http://127.0.0.1:8099/v1"
        env_key = "SCRIPTED_KEY"
        wire_api = "responses"
        [features]
        apps = false
        daemon_updates = false
        plugins = false
        "#,
    )],
    // With its daemon, a conversation outlasts the console.
    console: "codex --no-daemon",
    headless: "codex exec",
    questions: &[("Trust and continue", &["Enter"]), ("Trust all and continue", &["2", "Enter"])],
    ready: "Ask Codex",
    interrupt: &["Escape"],
    quit: "/quit",
    shell_variable: "CODEX_SESSION_ID",
    reached: Some("Queued for codex."),
    resumes_with_a_prompt: true,
};

pub const GEMINI: Program = Program {
    name: "gemini",
    file: ".bin/gemini",
    variables: &[("GOOGLE_GEMINI_BASE_URL", URL), ("GEMINI_API_KEY", "dummy")],
    settings: &[(
        ".gemini/settings.json",
        r#"{
            "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false, "defaultApprovalMode": "auto_edit"},
            "model": {"name": "gemini-2.5-flash"},
            "privacy": {"usageStatisticsEnabled": false},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "tools": {"allowed": ["run_shell_command"]}
        }"#,
    )],
    console: "gemini",
    headless: "gemini -p",
    questions: &[("Trust folder", &["Enter"])],
    ready: "1 MCP server",
    interrupt: &["Escape"],
    quit: "/quit",
    shell_variable: "GEMINI_CLI",
    reached: None,
    resumes_with_a_prompt: false,
};

pub const OPENCODE: Program = Program {
    name: "opencode",
    file: "opencode-linux-x64/bin/opencode",
    variables: &[
        ("OPENCODE_DISABLE_AUTOUPDATE", "1"),
        ("OPENCODE_DISABLE_DEFAULT_PLUGINS", "1"),
        ("OPENCODE_DISABLE_LSP_DOWNLOAD", "1"),
        ("OPENCODE_DISABLE_MODELS_FETCH", "1"),
        ("npm_config_offline", "true"),
        ("npm_config_registry", URL),
    ],
    settings: &[(
        ".config/opencode/opencode.json",
        r#"{
            "agent": {"careful": {"mode": "primary", "prompt": "You are the careful agent."}},
            "enabled_providers": ["local"],
            "model": "local/m",
            "provider": {"local": {
                "npm": "@ai-sdk/openai-compatible",
                "options": {"baseURL": "http://127.0.0.1:8099/v1", "apiKey": "dummy"},
                "models": {"m": {}}
            }}
        }"#,
    )],
    console: "opencode --agent careful",
    headless: "opencode run",
    questions: &[],
    ready: "ctrl+p commands",
    interrupt: &["Escape", "Escape"],
    quit: "/exit",
    shell_variable: "OPENCODE_SESSION_ID",
    reached: Some("Prompted opencode."),
    resumes_with_a_prompt: false,
};

fn call(tool: &str, arguments: Value) -> Value {
    json!({"tool": tool, "args": arguments})
}

/// Codex calls every tool from JavaScript.
fn call_in_codex(tool: &str, arguments: Value) -> Value {
    call("exec", format!("text(await tools.{tool}({arguments}))").into())
}

/// Steps of the model's script.
impl Program {
    pub fn add_file(&self, path: &std::path::Path) -> Value {
        match self.name {
            "claude" => call("Write", json!({"file_path": path, "content": "hello\n"})),
            "gemini" => call("write_file", json!({"file_path": path, "content": "hello\n"})),
            "opencode" => call("write", json!({"filePath": path, "content": "hello\n"})),
            _ => {
                let patch =
                    format!("*** Begin Patch\n*** Add File: {}\n+hello\n*** End Patch", path.display());
                call_in_codex("apply_patch", patch.into())
            }
        }
    }

    pub fn shell(&self, command: &str) -> Value {
        match self.name {
            "claude" => call("Bash", json!({"command": command})),
            "gemini" => call("run_shell_command", json!({"command": command})),
            "opencode" => call("bash", json!({"command": command, "description": "Runs a command"})),
            _ => call_in_codex("exec_command", json!({"cmd": command})),
        }
    }

    pub fn ovr_tool(&self, tool: &str, mut arguments: Value) -> Value {
        match self.name {
            "claude" => call(&format!("mcp__ovr__{tool}"), arguments),
            "gemini" => {
                // Gemini CLI adds this parameter to every tool.
                arguments["wait_for_previous"] = true.into();
                call(&format!("mcp_ovr_{tool}"), arguments)
            }
            "opencode" => call(&format!("ovr_{tool}"), arguments),
            _ => call_in_codex(&format!("mcp__ovr__{tool}"), arguments),
        }
    }
}
