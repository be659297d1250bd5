//! `ovr setup`, `ovr hook` and `ovr mcp`, driven as an agent drives them. The payloads are model-written.

mod bad_input;
mod between_turns;
mod console;
mod explain;
mod long_history;
mod mcp;
mod real_programs;
mod replay;
mod send_back;
mod setup;
mod turns;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::{Outcome, Sandbox, binary};

/// A repository in which `agent` is set up.
pub fn set_up(agent: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ovr(&["setup", agent]).ok();
    sandbox
}

pub fn tickets(sandbox: &Sandbox) -> Vec<Value> {
    let listed = sandbox.ovr(&["tickets", "--json"]).ok().json();
    let mut tickets = listed.as_array().or(listed["tickets"].as_array()).unwrap().clone();
    tickets.sort_by_key(|ticket| ticket["short_id"].to_string());
    tickets
}

pub fn show(sandbox: &Sandbox, ticket: &str) -> Value {
    sandbox.ovr(&["show", ticket, "--json"]).ok().json()
}

pub fn coverage(sandbox: &Sandbox, ticket: &str) -> Value {
    sandbox.ovr(&["coverage", "--ticket-id", ticket, "--json"]).json()
}

/// One field of each element.
pub fn each(list: &Value, key: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap().to_owned()).collect()
}

/// A rationale for `explain`, whose words come from its label.
pub fn reason(label: &str, at: &[&str]) -> Value {
    json!({"label": label, "summary": format!("What of {label}."), "why": format!("Why of {label}."), "impact": "None.", "at": at})
}

pub struct Conversation<'a> {
    pub sandbox: &'a Sandbox,
    pub agent: &'static str,
    pub id: String,
    pub variables: Vec<(&'static str, String)>,
}

impl<'a> Conversation<'a> {
    pub fn new(sandbox: &'a Sandbox, agent: &'static str, id: &str) -> Self {
        Self { sandbox, agent, id: id.into(), variables: Vec::new() }
    }

    pub fn start(&self, flags: &[&str], name: &str, mut fields: Value) -> Child {
        let name = match (self.agent, name) {
            ("gemini", "UserPromptSubmit") => "BeforeAgent",
            ("gemini", "PostToolUse") => "AfterTool",
            ("gemini", "Stop") => "AfterAgent",
            _ => name,
        };
        (fields["session_id"], fields["hook_event_name"]) = (self.id.clone().into(), name.into());
        fields.as_object_mut().unwrap().entry("cwd").or_insert(json!(self.sandbox.repo));
        let mut command = self.sandbox.command(binary());
        command.args(["hook", self.agent]).args(flags).envs(self.variables.clone());
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(fields.to_string().as_bytes()).unwrap();
        child
    }

    /// The reply, or null if there was none. The hook must exit with 0.
    #[track_caller]
    pub fn event(&self, name: &str, fields: Value) -> Value {
        reply_of(self.start(&[], name, fields))
    }

    /// What the agent is told.
    #[track_caller]
    pub fn prompt(&self, text: &str) -> String {
        let reply = self.event("UserPromptSubmit", json!({"prompt": text, "model": "m-1"}));
        assert_eq!(reply["systemMessage"], Value::Null);
        reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().to_owned()
    }

    /// Writes a file, as the agent's edit tool does.
    #[track_caller]
    pub fn write(&self, path: &str, content: &str) -> Value {
        self.sandbox.write(path, content);
        let (tool, input) = match self.agent {
            "codex" => (
                "apply_patch",
                json!({"command": format!("*** Begin Patch\n*** Add File: {path}\n*** End Patch")}),
            ),
            "gemini" => ("write_file", json!({"file_path": path})),
            "opencode" => ("write", json!({"filePath": self.sandbox.repo.join(path)})),
            _ => ("Write", json!({"file_path": self.sandbox.repo.join(path)})),
        };
        let reply = self.event("PostToolUse", json!({"tool_name": tool, "tool_input": input}));
        assert_eq!(reply["systemMessage"], Value::Null);
        reply
    }

    /// The reason, if the stop was refused.
    #[track_caller]
    pub fn stop(&self, message: &str) -> Option<String> {
        let key = if self.agent == "gemini" { "prompt_response" } else { "last_assistant_message" };
        let reply = self.event("Stop", json!({key: message, "stop_hook_active": false}));
        let reason = reply["reason"].as_str().map(str::to_owned);
        assert_eq!(
            reply,
            reason.as_ref().map_or(Value::Null, |reason| json!({"decision": "block", "reason": reason}))
        );
        reason
    }

    pub fn mcp(&self) -> Mcp {
        let mut command = self.sandbox.command(binary());
        if self.agent == "claude" {
            command.env("CLAUDE_CODE_SESSION_ID", &self.id);
        }
        let meta =
            if self.agent == "codex" { json!({"sessionId": self.id}) } else { json!({"progressToken": 2}) };
        Mcp::start(command.args(["mcp", "--agent", self.agent]), meta)
    }

    /// Returns what is left.
    #[track_caller]
    pub fn explain(&self, label: &str, at: &[&str]) -> Vec<String> {
        let answer = self.mcp().call("explain", json!({"rationales": [reason(label, at)]})).unwrap();
        serde_json::from_value(answer["unexplained"].clone()).unwrap()
    }

    /// A whole turn that writes one file and explains it.
    pub fn deliver(&self, prompt: &str, path: &str, content: &str) {
        self.prompt(prompt);
        self.write(path, content);
        self.explain(prompt, &[path]);
        assert_eq!(self.stop("Done."), None);
    }
}

#[track_caller]
pub fn reply_of(hook: Child) -> Value {
    let output = hook.wait_with_output().unwrap();
    let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
    let outcome = Outcome {
        code: output.status.code().unwrap(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
    .ok();
    if outcome.stdout.is_empty() { Value::Null } else { outcome.json() }
}

/// An MCP client.
pub struct Mcp {
    server: Child,
    replies: BufReader<ChildStdout>,
    meta: Value,
    pub initialized: Value,
}

impl Mcp {
    pub fn start(command: &mut std::process::Command, meta: Value) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap());
        let mut client = Self { server, replies, meta, initialized: Value::Null };
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        client.initialized = client.request("initialize", hello)["result"].clone();
        client.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    fn send(&mut self, message: Value) {
        writeln!(self.server.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"jsonrpc": "2.0", "id": 7, "method": method, "params": params}));
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<Value, String> {
        let reply =
            self.request("tools/call", json!({"name": tool, "arguments": arguments, "_meta": self.meta}));
        let text = reply["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{reply}"));
        if reply["result"]["isError"] == true {
            Err(text.to_owned())
        } else {
            Ok(serde_json::from_str(text).unwrap())
        }
    }
}

impl Drop for Mcp {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        let status = self.server.wait().unwrap();
        assert!(status.success() || std::thread::panicking());
    }
}
