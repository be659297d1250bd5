//! The MCP server's tools, and whose ticket a call means.

use serde_json::{Value, json};

use super::{Conversation, Mcp, each, reason, set_up, show, tickets};
use crate::support::{Sandbox, binary};

fn without_hooks(sandbox: &Sandbox) -> Mcp {
    // An MCP server gets few variables, so the data folder comes by its flag.
    let mut command = sandbox.command(binary());
    Mcp::start(command.env_remove("OVR_HOME").args(["mcp", "--data-dir"]).arg(&sandbox.data), json!({}))
}

#[test]
fn the_tools_are_few_annotated_and_typed() {
    let sandbox = Sandbox::new();
    let mut mcp = without_hooks(&sandbox);
    assert!(mcp.initialized["instructions"].as_str().unwrap().contains("`explain`"));
    let tools = mcp.request("tools/list", json!({}))["result"]["tools"].clone();
    let names = [
        "explain",
        "gaps",
        "reply",
        "ask",
        "read_context",
        "write_context",
        "add_artifact",
        "deliver",
        "why",
    ];
    assert_eq!(each(&tools, "name"), names);
    for tool in tools.as_array().unwrap() {
        let (hints, schema) = (&tool["annotations"], &tool["inputSchema"]);
        assert_eq!([&hints["destructiveHint"], &hints["openWorldHint"]], [false, false]);
        assert_eq!(
            hints["readOnlyHint"],
            ["gaps", "read_context", "why"].contains(&tool["name"].as_str().unwrap())
        );
        assert_eq!(schema["type"], "object");
        let fields = schema["properties"].as_object().unwrap();
        assert_eq!(fields.contains_key("ticket"), tool["name"] != "why", "{tool}");
        assert!(!fields.contains_key("sessionKey"), "{tool}");
        assert!(fields.values().all(|field| field["description"].is_string()), "{tool}");
        // Not every model's API follows a reference.
        assert!(!schema.to_string().contains("$ref"), "{tool}");
    }
    assert_eq!(mcp.request("tools/call", json!({"name": "approve"}))["error"]["code"], -32602);
    assert!(!sandbox.data.exists());
}

#[test]
fn context_artifacts_and_a_delivery_go_to_the_conversations_ticket() {
    let sandbox = set_up("codex");
    let conversation = Conversation::new(&sandbox, "codex", "s1");
    let mut mcp = conversation.mcp();
    conversation.prompt("Add c");
    assert_eq!(mcp.call("gaps", json!({})).unwrap()["unexplained"], json!([]));
    mcp.call("read_context", json!({})).unwrap();
    assert_eq!(tickets(&sandbox), [Value::Null; 0]);

    sandbox.write("c", "c\n");
    mcp.call("write_context", json!({"key": "limits", "value": {"rate": 1.5}})).unwrap();
    assert!(mcp.call("read_context", json!({})).unwrap().to_string().contains(r#"{"rate":1.5}"#));
    mcp.call("add_artifact", json!({"type": "test_results", "label": "Tests", "content": "3 passed"}))
        .unwrap();
    assert!(mcp.call("deliver", json!({"summary": "Early."})).unwrap_err().contains("c:1"));
    mcp.call("explain", json!({"rationales": [reason("C", &["c"])]})).unwrap();
    assert_eq!(mcp.call("deliver", json!({"summary": "Added c."})).unwrap()["round"], 1);
    assert_eq!(conversation.stop("Delivered."), None);
    let shown = show(&sandbox, "1");
    assert_eq!(each(&shown["deliveries"], "summary"), ["Added c."]);
    assert_eq!(each(&shown["artifacts"], "content"), ["3 passed"]);
    assert!(!conversation.prompt("Thanks").contains("limits"));
}

#[test]
fn a_call_that_names_no_conversation_means_the_only_one_that_works_here() {
    let sandbox = set_up("gemini");
    let [one, two] = ["s1", "s2"].map(|id| Conversation::new(&sandbox, "gemini", id));
    one.deliver("Add c", "c", "c\n");
    two.prompt("Add d");
    two.write("d", "d\n");
    assert_eq!(two.mcp().call("gaps", json!({})).unwrap()["ticket"], "1:2");

    one.prompt("Add e");
    let told = one.write("e", "e\n")["hookSpecificOutput"]["additionalContext"].clone();
    assert!(told.as_str().unwrap().contains(r#""ticket": "1:1""#), "{told}");
    let error = one.mcp().call("gaps", json!({})).unwrap_err();
    assert!(error.contains("1:1 (Add c)") && error.contains("1:2 (Add d)"), "{error}");
    assert_eq!(one.mcp().call("gaps", json!({"ticket": "1:1"})).unwrap()["unexplained"], json!(["e:1"]));
}

#[test]
fn after_clear_claudes_old_session_id_leads_to_the_new_conversation() {
    let sandbox = set_up("claude");
    let [old, new] = ["old", "new"].map(|id| Conversation::new(&sandbox, "claude", id));
    old.deliver("Add c", "c", "c\n");
    old.event("SessionEnd", json!({"reason": "clear"}));
    new.prompt("Add d");
    sandbox.write("d", "d\n");
    old.explain("D", &["d"]);
    assert_eq!(each(&show(&sandbox, "2")["rationales"], "label"), ["D"]);
}

#[test]
fn without_hooks_a_call_means_the_folders_only_open_ticket() {
    let sandbox = Sandbox::new();
    let mut mcp = without_hooks(&sandbox);
    assert!(mcp.call("gaps", json!({})).unwrap_err().contains("ovr setup"));
    sandbox.start("Add c");
    sandbox.write("c", "c\n");
    let answer = mcp.call("explain", json!({"rationales": [reason("C", &["c:1"])]})).unwrap();
    assert_eq!([&answer["ticket"], &answer["unexplained"]], [&json!("1:1"), &json!([])]);
    assert!(mcp.call("gaps", json!({"ticket": "9"})).unwrap_err().contains("`9` was not found"));
}
