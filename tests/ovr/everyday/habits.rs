//! Other tools beside git, and other keyboards.

use std::os::unix::fs::PermissionsExt;

use crate::support::Sandbox;

#[test]
fn the_folder_of_jj_is_no_gap() {
    let sandbox = Sandbox::new();
    for (path, content) in [(".gitignore", "/*\n"), ("repo/store/type", "git"), ("working_copy/checkout", "")]
    {
        sandbox.write(format!(".jj/{path}"), content);
    }
    sandbox.ovr(&["coverage", "--strict"]).ok();
}

#[test]
fn keys_act_on_a_cyrillic_layout_and_still_type_its_letters() {
    let sandbox = Sandbox::new();
    sandbox.write("b/g", "gee\n");
    let mut pty = sandbox.console(&["diff", "--print-comments"], (100, 30));
    pty.wait("1 gap").keys("ъпсСойдёт\r").wait("Сойдёт").keys("й");
    assert_eq!(pty.exit(), 0);
    pty.wait("Сойдёт");
}

#[test]
fn in_tmux_a_copy_goes_to_its_buffer_or_says_that_it_did_not() {
    let sandbox = Sandbox::new();
    sandbox.write("b/g", "gee\n");
    sandbox.write(
        "../bin/tmux",
        "#!/bin/sh\n[ \"$*\" = 'load-buffer -w -' ] && [ ! -e \"$HOME/buffer\" ] && cat >\"$HOME/buffer\"\n",
    );
    std::fs::set_permissions(sandbox.root.join("bin/tmux"), PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!("{}/bin:{}", sandbox.root.display(), std::env::var("PATH").unwrap());
    let socket = format!("{}/socket,1,0", sandbox.root.display());
    let console = || sandbox.console_with(&["diff"], (100, 30), &[("TMUX", &socket), ("PATH", &path)]);
    console().wait("1 gap").keys("]gcWhy?\ry").wait("Copied 1 comment").quit();
    assert!(sandbox.read("../home/buffer").contains("Why?"));
    console().wait("1 comment").keys("y").wait("`tmux load-buffer` failed").quit();
}
