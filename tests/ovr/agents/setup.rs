//! `ovr setup`, and what `ovr doctor` says of it.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Conversation, set_up};
use crate::support::{Outcome, Sandbox, binary};

const ALL: [&str; 5] = ["setup", "claude", "codex", "gemini", "opencode"];

/// Settings as people keep them.
const SETTINGS: [(&str, &str); 6] = [
    (
        ".claude/settings.json",
        "{\n    \"model\": \"opus\",\n    \"permissions\": {\n        \"allow\": [\n            \"Bash(ls)\"\n        ]\n    },\n    \"hooks\": {\n        \"Stop\": [\n            {\"hooks\": [{\"type\": \"command\", \"command\": \"say done\"}]}\n        ]\n    }\n}\n",
    ),
    (
        ".claude.json",
        "{\r\n  \"z\": 1.50,\r\n  \"mcpServers\": {\r\n    \"other\": {\"command\": \"x\"}\r\n  }\r\n}\r\n",
    ),
    (".codex/hooks.json", "{\n  \"hooks\": {}\n}\n"),
    (
        ".codex/config.toml",
        "# Mine\r\nmodel = 'x' # the best\r\n\r\n[mcp_servers.other]\r\ncommand = \"x\"\r\n",
    ),
    (".gemini/settings.json", "{\n  // Dark, please.\n  \"theme\": \"dark\",\n}\n"),
    (".config/opencode/opencode.jsonc", "/* Mine */\n{\n\t\"share\": \"disabled\"\n}"),
];

/// Every file of the home folder, with its content.
fn home(sandbox: &Sandbox) -> String {
    sandbox.sh(
        "cd ../home; find . -type f | sort | while read -r file; do echo \"== $file\"; cat \"$file\"; done",
    )
}

fn json_at(sandbox: &Sandbox, path: &str) -> Value {
    serde_json::from_str(&sandbox.read(format!("../home/{path}"))).unwrap()
}

#[test]
fn it_keeps_the_users_settings_changes_nothing_the_second_time_and_takes_out_only_its_own() {
    for settings in [&SETTINGS[..], &[]] {
        let sandbox = Sandbox::new();
        settings.iter().for_each(|(path, text)| sandbox.write(format!("../home/{path}"), text));
        let before = home(&sandbox);
        assert!(sandbox.ovr(&[&ALL[..], &["--dry-run"]].concat()).ok().stdout.contains("would add"));
        assert!(home(&sandbox) == before && !sandbox.data.exists());

        assert!(sandbox.ovr(&ALL).ok().stdout.contains("trust the hooks"));
        let after = home(&sandbox);
        assert!(
            before.split_whitespace().all(|word| after.contains(word.trim_matches(['{', '}']))),
            "{after}"
        );
        assert!(!after.contains("trusted_hash") && !after.contains("hasTrustDialogAccepted"));
        assert!(!sandbox.ovr(&ALL).ok().stdout.contains("added"));
        assert_eq!(home(&sandbox), after);
        assert_eq!(sandbox.git("status --porcelain --ignored"), "");

        sandbox.ovr(&["setup", "--remove"]).ok();
        assert_eq!(home(&sandbox), before);
        assert_eq!(Conversation::new(&sandbox, "claude", "s1").prompt("Hello"), "");
    }
}

#[test]
fn its_commands_work_without_our_variables_and_follow_a_moved_data_folder() {
    let sandbox = set_up("claude");
    let data = sandbox.root.join("it's $my data");
    Outcome::of(sandbox.command(binary()).env("OVR_HOME", &data).args(["setup", "claude"])).ok();
    let groups = json_at(&sandbox, ".claude/settings.json")["hooks"]["UserPromptSubmit"].clone();
    assert_eq!(groups.as_array().unwrap().len(), 1);
    let event = json!({"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": sandbox.repo, "prompt": "Hi"});
    let script =
        format!("unset OVR_HOME; echo '{event}' | {}", groups[0]["hooks"][0]["command"].as_str().unwrap());
    assert!(sandbox.sh(&script).contains("additionalContext") && data.join("ovr.sqlite").exists());
    let server = &json_at(&sandbox, ".claude.json")["mcpServers"]["ovr"];
    assert_eq!(server["command"], json!(binary().canonicalize().unwrap()));
    assert_eq!(server["args"], json!(["mcp", "--agent", "claude", "--data-dir", data]));
}

#[test]
fn a_file_that_does_not_parse_is_named_and_that_agent_is_left_untouched() {
    for (path, text, fault) in [
        (".claude.json", "{\"a\": 1\n\"b\": 2}", "line 1"),
        (".claude/settings.json", "{\"hooks\": []}", "`hooks` is not an object"),
        (
            ".claude.json",
            "{\"mcpServers\": {\"ovr\": {\"command\": \"mine\"}}}",
            "`mcpServers.ovr` is there already",
        ),
        (".codex/config.toml", "model = ", "line 1"),
        (".config/opencode/plugins/ovr.js", "// Mine", "did not write"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(format!("../home/{path}"), text);
        let before = home(&sandbox);
        let agent = ALL.iter().find(|agent| path.contains(*agent)).unwrap();
        sandbox.ovr(&["setup", agent]).fails(2, path).fails(2, fault);
        assert_eq!(home(&sandbox), before);
        sandbox.ovr(&["setup", agent, "gemini"]).fails(2, path);
        assert!(json_at(&sandbox, ".gemini/settings.json")["hooks"]["AfterAgent"].is_array());
    }
}

#[test]
fn a_link_to_a_dotfiles_folder_stays_a_link_and_a_file_keeps_its_mode() {
    let sandbox = Sandbox::new();
    sandbox.sh("cd ../home; mkdir dotfiles .claude; printf '\\357\\273\\277{}' >dotfiles/claude; chmod 640 dotfiles/claude
                ln -s ../dotfiles/claude .claude/settings.json; ln -s dotfiles/not-yet .claude.json");
    sandbox.ovr(&["setup", "claude"]).ok();
    assert!(
        [".claude/settings.json", ".claude.json"].iter().all(|path| sandbox
            .root
            .join("home")
            .join(path)
            .is_symlink())
    );
    assert!(
        json_at(&sandbox, "dotfiles/claude")["hooks"].is_object()
            && json_at(&sandbox, "dotfiles/not-yet")["mcpServers"].is_object()
    );
    assert_eq!(
        sandbox.root.join("home/dotfiles/claude").metadata().unwrap().permissions().mode() & 0o777,
        0o640
    );
}

#[test]
fn without_a_name_it_sets_up_each_agent_on_path() {
    let sandbox = Sandbox::new();
    sandbox.sh("mkdir ../bin; ln -s \"$(command -v git)\" ../bin/git");
    let setup = || Outcome::of(sandbox.command(binary()).env("PATH", sandbox.root.join("bin")).arg("setup"));
    setup().fails(2, "is on PATH");
    sandbox.sh("touch ../bin/codex ../bin/gemini; chmod +x ../bin/codex");
    setup().ok();
    assert_eq!(sandbox.sh("ls -A ../home"), ".codex\n");
}

#[test]
fn doctor_says_whether_hooks_are_installed_trusted_and_firing() {
    let sandbox = set_up("codex");
    let doctor = || {
        let said = sandbox.ovr(&["doctor"]).ok().stdout;
        said.lines().find(|line| line.contains("  codex  ")).unwrap_or_else(|| panic!("{said}")).to_owned()
    };
    assert_eq!(doctor(), "warn  codex      hooks installed, on here, not trusted, never fired");

    let hooks = sandbox.root.join("home/.codex/hooks.json");
    let command = &json_at(&sandbox, ".codex/hooks.json")["hooks"]["Stop"][0]["hooks"][0]["command"];
    let matcher = r#","matcher":"apply_patch|Bash""#;
    let trust =
        [("user_prompt_submit", ""), ("post_tool_use", matcher), ("stop", "")].map(|(event, matcher)| {
            // The text of which Codex 0.177 keeps the digest.
            let handler = format!(r#"{{"async":false,"command":{command},"timeout":30,"type":"command"}}"#);
            let hash = hex::encode(Sha256::digest(format!(
                r#"{{"event_name":"{event}","hooks":[{handler}]{matcher}}}"#
            )));
            format!("[hooks.state.\"{}:{event}:0:0\"]\ntrusted_hash = \"sha256:{hash}\"\n", hooks.display())
        });
    sandbox.write("../home/.codex/config.toml", sandbox.read("../home/.codex/config.toml") + &trust.concat());
    Conversation::new(&sandbox, "codex", "s1").prompt("Hello");
    assert!(
        doctor().starts_with(
            "ok    codex      hooks installed, on here, trusted, UserPromptSubmit last fired 20"
        ),
        "{}",
        doctor()
    );

    // Codex skips a hook that the user turned off, or that has changed since they trusted it.
    let trusted = sandbox.read("../home/.codex/config.toml");
    for config in [format!("{trusted}enabled = false\n"), trusted.replacen("sha256:", "sha256:0", 1)] {
        sandbox.write("../home/.codex/config.toml", config);
        assert!(doctor().contains("not trusted"), "{}", doctor());
    }

    std::fs::remove_file(hooks).unwrap();
    assert!(doctor().starts_with("warn  codex      hooks missing or outdated"));
}

#[test]
fn doctor_knows_that_gemini_cli_trusts_every_folder_where_the_question_is_turned_off() {
    for (is_asked, found) in [(true, "on here, not trusted"), (false, "on here, trusted")] {
        let sandbox = Sandbox::new();
        let settings = json!({"security": {"folderTrust": {"enabled": is_asked}}});
        sandbox.write("../home/.gemini/settings.json", settings.to_string());
        sandbox.ovr(&["setup", "gemini"]).ok();
        assert!(sandbox.ovr(&["doctor"]).ok().stdout.contains(found));
    }
}

#[test]
fn doctor_knows_that_claude_code_trusts_a_repository_with_its_worktrees_and_not_from_above() {
    let sandbox = set_up("claude");
    sandbox.git("worktree add -q ../side");
    for (trusted, found) in [(&sandbox.root, "on here, not trusted"), (&sandbox.repo, "on here, trusted")] {
        let state = json!({"projects": {trusted.to_str().unwrap(): {"hasTrustDialogAccepted": true}}});
        sandbox.write("../home/.claude.json", state.to_string());
        for folder in ["shop/a", "side"] {
            let doctor =
                Outcome::of(sandbox.command(binary()).current_dir(sandbox.root.join(folder)).arg("doctor"));
            assert!(doctor.stdout.contains(found), "{folder}: {}", doctor.stdout);
        }
    }
}
