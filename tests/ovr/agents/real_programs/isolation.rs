//! Keeps a real agent away from the network, and from the user's settings, keys and processes.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::programs::ALL;
use crate::support::binary;

/// Set for the copy of a test that runs inside the namespaces.
const INSIDE: &str = "OVR_TEST_IS_ISOLATED";
const PROGRAMS: &str = "OVR_TEST_AGENTS";
const MODEL: &str = "OVR_TEST_MODEL";

/// An ordinary user, and a process table of its own, so that whatever a test starts ends with it.
const UNSHARE: &str =
    "--map-user=1000 --map-group=1000 --keep-caps --net --pid --fork --mount-proc --kill-child";
/// Agents find each other through sockets in `/tmp`. The shell stays, to reap orphans.
const PREPARE: &str = r#"ip link set lo up && mount -t tmpfs none /tmp && setpriv --inh-caps=-all --ambient-caps=-all "$@"; exit"#;

fn path_in(variable: &str, meaning: &str) -> PathBuf {
    let path = std::env::var_os(variable).unwrap_or_else(|| panic!("set {variable} to {meaning}"));
    let path = Path::new(&path).canonicalize().unwrap_or_else(|error| panic!("{variable}: {error}"));
    assert!(!path.starts_with("/tmp"), "{variable} must lie outside /tmp, which the test hides");
    path
}

pub fn model_server() -> PathBuf {
    path_in(MODEL, "the scripted model, a Python file")
}

/// Runs `test` in a copy of the calling test, which has a cleared environment and only loopback.
pub fn isolated(test: impl FnOnce()) {
    if std::env::var_os(INSIDE).is_some() {
        let devices = std::fs::read_to_string("/proc/net/dev").unwrap();
        let names = Vec::from_iter(devices.lines().filter_map(|line| Some(line.split_once(':')?.0.trim())));
        assert_eq!(names, ["lo"], "an agent may only run where there is nothing but loopback");
        return test();
    }
    // Codex's sandbox lets a command write in the temporary folder, so the home folder must lie elsewhere.
    let scratch = tempfile::tempdir_in("/var/tmp").unwrap();
    let bin = scratch.path().join("bin");
    std::fs::create_dir(&bin).unwrap();
    let modules = path_in(PROGRAMS, "a node_modules folder with scratch copies of the four agents");
    for program in ALL {
        let file = modules.join(program.file);
        assert!(file.is_file(), "{} is missing", file.display());
        std::os::unix::fs::symlink(file, bin.join(program.name)).unwrap();
    }
    let (ovr, tests) = (bin.join("ovr"), bin.join("tests"));
    std::fs::copy(binary(), &ovr).unwrap();
    std::fs::copy(std::env::current_exe().unwrap(), &tests).unwrap();

    let output = Command::new("unshare")
        .args(UNSHARE.split(' '))
        .args(["sh", "-c", PREPARE, "sh"])
        .arg(tests)
        .args(["--ignored", "--nocapture", "--exact", std::thread::current().name().unwrap()])
        .current_dir(scratch.path())
        .env_clear()
        .env("PATH", format!("{}:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin", bin.display()))
        .envs([("TMPDIR", scratch.path()), ("CARGO_BIN_EXE_ovr", &ovr), (MODEL, &model_server())])
        .env(INSIDE, "1")
        .output()
        .expect("`unshare` is needed, to cut the agent off from the network");
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(said.contains("running 1 test"), "cannot make the namespaces, so no agent was run:\n{said}");
    assert!(output.status.success(), "{said}");
}
