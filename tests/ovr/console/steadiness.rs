//! The console when the store, the watches or standard input are not as they should be.

use super::{SIZE, delivered};
use crate::support::Sandbox;
use crate::support::pty::Pty;

#[test]
fn approving_fails_once_the_store_is_deleted_or_replaced() {
    for damage in ["rm -r ../data", "cp ../data/ovr.sqlite ../copy; mv ../copy ../data/ovr.sqlite"] {
        let sandbox = Sandbox::new();
        delivered(&sandbox, "Retry uploads", "low", "one");
        let mut pty = sandbox.console(&["review", "1:1"], SIZE);
        pty.wait("no gaps").keys("a").wait("y approve");
        sandbox.sh(damage);
        pty.keys("y").wait("the store was deleted or replaced").keys("\x03").exit();
        assert!(!String::from_utf8_lossy(&pty.output).contains("Approved"));
    }
}

#[test]
fn an_edit_to_a_tracked_file_in_an_ignored_folder_shows() {
    let sandbox = Sandbox::new();
    sandbox.write(".gitignore", "b/\n");
    let mut pty = watching(sandbox.console(&["diff"], SIZE), &sandbox);
    sandbox.write("b/g", "edited where ignored\n");
    pty.wait("edited where ignored").quit();
}

#[test]
#[ignore = "needs user namespaces, to set a limit on watches"]
fn edits_show_after_the_limit_on_watches_is_reached() {
    let sandbox = Sandbox::new();
    let script = "unshare -Ur sh -c 'echo 12 >/proc/sys/user/max_inotify_watches && exec $OVR diff'";
    let mut pty = watching(sandbox.script(script, SIZE), &sandbox);
    sandbox.sh("mkdir -p z/1/2/3/4/5/6/7/8/9/10/11/12/13/14; echo folders made >.note");
    pty.wait("folders made");
    for text in ["past the limit", "and again"] {
        sandbox.write("z/1/2/3/4/5/6/7/8/9/10/11/12/13/14/f", text);
        pty.wait(text);
    }
}

/// Returns once the console follows edits, and no longer reads the tree because it has just started.
fn watching(mut pty: Pty, sandbox: &Sandbox) -> Pty {
    for text in ["first edit", "second edit", "third edit"] {
        pty.wait_until("a screen", |pty| !pty.text().trim().is_empty());
        sandbox.write(".note", text);
        pty.wait(text);
    }
    pty
}

#[test]
fn keys_come_from_the_terminal_when_standard_input_is_redirected() {
    let sandbox = Sandbox::new();
    let mut pty = sandbox.script("$OVR </dev/null; echo ended $?", SIZE);
    pty.wait("No tickets yet.").keys("?").wait("Create a ticket").keys("\x03").wait("ended 0");
}
