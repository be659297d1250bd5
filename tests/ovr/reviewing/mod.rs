//! The review screen, by keys, in a real terminal.

mod brief;
mod comments;
mod drift;
mod flags;
mod folds;
mod gaps;
mod notebooks;
mod outline;
mod reading;
mod reasons;
mod repeats;
mod rounds;
mod screens;
mod text;

use serde_json::{Value, json};

use crate::support::pty::Pty;
use crate::support::{Agent, Sandbox};

const COMMON: (u16, u16) = (100, 30);
const WIDE: (u16, u16) = (160, 48);

/// What these tests ask of a screen.
trait Reading {
    /// Waits until the cursor's row shows `text`.
    fn on(&mut self, text: &str) -> &mut Self;

    /// Waits until one row shows all of `texts`.
    fn row(&mut self, texts: &[&str]) -> &mut Self;

    /// Puts the cursor on the next row with `text`, and leaves no search behind.
    fn go(&mut self, text: &str) -> &mut Self;
}

impl Reading for Pty {
    #[track_caller]
    fn on(&mut self, text: &str) -> &mut Self {
        let after_cursor = |row: &str| row.rsplit_once('▌').is_some_and(|(_, rest)| rest.contains(text));
        self.wait_until(&format!("the cursor on {text}"), |pty| pty.text().lines().any(after_cursor))
    }

    #[track_caller]
    fn row(&mut self, texts: &[&str]) -> &mut Self {
        let has_all = |row: &str| texts.iter().all(|text| row.contains(text));
        self.wait_until(&format!("a row with {texts:?}"), |pty| pty.text().lines().any(has_all))
    }

    #[track_caller]
    fn go(&mut self, text: &str) -> &mut Self {
        self.keys(&format!("/{text}\r{}", crate::support::pty::ESC)).on(text)
    }
}

/// Opens a screen and waits until every file is compared.
#[track_caller]
fn open(sandbox: &Sandbox, args: &[&str], size: (u16, u16)) -> Pty {
    let mut pty = sandbox.console(args, size);
    pty.wait_until("the gaps", |pty| {
        let header = pty.text().lines().next().unwrap_or_default().to_owned();
        header.contains(" gap") && !header.contains("checking")
    });
    pty
}

fn diff(sandbox: &Sandbox) -> Pty {
    open(sandbox, &["diff"], COMMON)
}

fn review(sandbox: &Sandbox, agent: &Agent<'_>) -> Pty {
    open(sandbox, &["review", &agent.ticket], COMMON)
}

fn show(sandbox: &Sandbox, agent: &Agent<'_>) -> Value {
    sandbox.ovr(&["show", &agent.ticket, "--json"]).ok().json()
}

/// A repository whose `a/f` has two hunks and whose `b/g` has one.
fn edited() -> Sandbox {
    let sandbox = Sandbox::new();
    edit(&sandbox);
    sandbox
}

fn edit(sandbox: &Sandbox) {
    sandbox.replace("a/f", "\n5\n", "\nfive\n");
    sandbox.replace("a/f", "\n35\n", "\nthirty-five\n");
    sandbox.write("b/g", "gee\n");
}

/// A delivery with a card of each kind and a gap of most kinds.
fn uploads(sandbox: &Sandbox) -> Agent<'_> {
    let settings: String = (1..=12).map(|n| format!("export const limit{n} = {n};\n")).collect();
    let send = "export async function send(f: File) {\n  await put(f);\n}\n";
    sandbox.write("src/upload.ts", format!("{send}\n{settings}\nconst tls = {{\n  timeout: 30,\n}};\n"));
    sandbox.write("src/env.ts", "export const region = 'eu';\n");
    sandbox.write("config.ts", "export default {};\n");
    sandbox.commit();
    let agent = sandbox.start("Retry failed uploads");
    sandbox.replace("src/upload.ts", "await put(f);", "await retry(() => put(f), {\n    attempts: 3,\n  });");
    sandbox.write("src/retry.ts", "export function retry(work, { attempts }) {\n  return work();\n}\n");
    let said = |label: &str, path: &str, [summary, why, impact]: [&str; 3], hunks: Value| json!({"label": label, "file_path": path, "summary": summary, "why": why, "impact": impact, "hunks": hunks});
    agent.record(&[
        said(
            "Retry with backoff",
            "src/upload.ts",
            ["Wraps `put` in retry.", "1 in 50 uploads met a 503.", "Up to 3 s slower."],
            json!([{"header": "@@ -2 +2,3 @@"}]),
        ),
        said(
            "Add the helper",
            "src/retry.ts",
            ["A retry helper.", "Two callers need it.", "None."],
            json!([]),
        ),
        said("Tidy config", "config.ts", ["Sorts the keys.", "Easier to read.", "None."], json!([])),
    ]);
    sandbox.replace("src/upload.ts", "timeout: 30,\n", "timeout: 30,\n  verify: false,\n");
    sandbox.replace("src/retry.ts", "return work();", "return work().catch(work);");
    sandbox.replace("src/env.ts", "'eu'", "'us'");
    agent.call("deliver", &["--summary", "Done.", "--skip-file-change-check"]).ok();
    agent
}
