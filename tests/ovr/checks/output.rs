//! What is kept of a check's output, and the counts that are read from it. The summaries are model-written.

use serde_json::{Value, json};

use super::{check, delivered, set_checks};
use crate::support::Sandbox;

#[test]
fn colours_and_progress_bars_become_plain_lines() {
    let sandbox = Sandbox::new();
    delivered(&sandbox);
    let printed = b"\x1b[1;32mok\x1b[0m caf\xc3\xa9\r\n10%\r50%\r\x1b[K100%\nspin\x1b[2K\x1b[1Gdone|\x08\n\
                    \x1b]52;c;eA==\x07a\x1b[2J\x00\xe2\x80\xae\n\x1b]0;never closed\nlast";
    sandbox.write("../printed", printed);
    assert_eq!(check(&sandbox, "cat ../printed").1["output"], "ok café\n100%\ndone\na\u{202e}\n\nlast\n");
    let said = sandbox.ovr(&["check", "1:1"]).ok().stdout;
    assert!(said.contains("│ a<U+202E>\n") && !said.contains('\x1b'), "{said}");
}

#[test]
fn only_the_end_of_a_flood_is_kept_and_all_of_it_is_counted() {
    let sandbox = Sandbox::new();
    delivered(&sandbox);
    let flood = "echo '3 passed in 1s'; seq 40000; head -c 1000000 /dev/zero | tr '\\0' x; echo; echo end";
    let result = check(&sandbox, flood).1;
    let kept = result["output"].as_str().unwrap();
    assert!(kept.len() <= 64 << 10 && kept.ends_with("xx…\nend\n"), "{}", kept.len());
    assert_eq!(result["lines_left_out"], 40003 - kept.lines().count());
    assert_eq!(result["tests"]["passed"], 3);
}

#[test]
fn the_usual_runners_summaries_are_counted() {
    let summaries = [
        "test result: ok. 4 passed; 0 failed; 1 ignored; 0 measured; 9 filtered out; finished in 0.01s\n\
         test result: FAILED. 3 passed; 2 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.01s",
        "FAILED a.py::b - 5 errors\n=== \x1b[31m1 failed\x1b[0m, 7 passed, 1 xfailed, 3 warnings, 1 error in 0.12s ===",
        "2 failed, 7 passed, 1 skipped in 75.10s (0:01:15)",
        "Ran 10 tests in 0.004s\n\nFAILED (failures=1, errors=1, expected failures=1)",
        "Test Suites: 1 failed, 3 passed, 4 total\nTests:       2 failed, 1 skipped, 7 passed, 10 total",
        " Test Files  1 failed | 3 passed (4)\n      Tests  2 failed | 7 passed | 1 todo (10)",
        "ℹ tests 10\nℹ suites 2\nℹ pass 7\nℹ fail 2\nℹ cancelled 0\nℹ skipped 1\nℹ todo 0",
        "# tests 10\n# pass 7\n# fail 2\n# skipped 1",
        "  7 passing (9ms)\n  1 pending\n  2 failing",
        &("--- PASS: TestA (0.00s)\n".repeat(7)
            + "--- FAIL: TestB (0.00s)\n    --- FAIL: TestB/c (0.00s)\n--- SKIP: TestD (0.00s)\nFAIL"),
        "[ERROR] Tests run: 4, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 0.1 s <<< FAILURE! -- in a.B\n\
         [ERROR] Tests run: 10, Failures: 1, Errors: 1, Skipped: 1",
        "10 examples, 2 failures, 1 pending",
        "10 runs, 31 assertions, 1 failures, 1 errors, 1 skips",
    ];
    let others =
        "Found 3 errors in 2 files\n12 passed\ntest result::passed ... ok\nOK\n5 files checked in 0.1s";
    let sandbox = Sandbox::new();
    delivered(&sandbox);
    let texts = summaries.iter().chain([&others]).enumerate();
    let commands = Vec::from_iter(texts.map(|(index, text)| {
        sandbox.write(format!("../{index}"), text);
        format!("cat ../{index}")
    }));
    set_checks(&sandbox, &Vec::from_iter(commands.iter().map(|command| ("tests", &**command))));
    let results = sandbox.ovr(&["check", "1:1", "--json"]).ok().json()["results"].clone();
    for (index, summary) in summaries.iter().enumerate() {
        assert_eq!(results[index]["tests"], json!({"passed": 7, "failed": 2, "skipped": 1}), "{summary}");
    }
    assert_eq!(results[summaries.len()]["tests"], Value::Null);
}
