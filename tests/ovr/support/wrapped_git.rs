//! A script in git's place, to make git fail or to act between two of its commands.

use std::process::Command;

use super::{Outcome, Sandbox};

impl Sandbox {
    /// A `PATH` whose `git` runs `script` and then the real one. The script has the subcommand in `$command`,
    /// and the real git in `$git`.
    pub fn path_with_git(&self, script: &str) -> String {
        let (folder, real) = (self.root.join("bin"), self.sh("command -v git"));
        let text = format!(
            r#"#!/bin/sh
git='{}'
for word; do
    if [ -n "$skip" ]; then skip=; continue; fi
    case $word in -c | -C) skip=1 ;; *) command=$word; break ;; esac
done
{script}
exec "$git" "$@"
"#,
            real.trim()
        );
        // A file that this process has had open for writing may be "busy" when it is run.
        std::fs::write(self.root.join("wrapper"), text).unwrap();
        self.sh("mkdir -p ../bin; rm -f ../bin/git; cp ../wrapper ../bin/git; chmod +x ../bin/git");
        format!("{}:{}", folder.display(), std::env::var("PATH").unwrap())
    }

    /// Runs `command` again for each call of git that it makes, with that call failing. The result must be
    /// the same `answer`, or git's error. Returns the subcommands that were called.
    #[track_caller]
    pub fn fail_each_git_call(
        &self,
        command: &mut Command,
        answer: impl Fn(&Outcome) -> String,
    ) -> Vec<String> {
        // Calls run side by side, and `mkdir` gives each its own number.
        let script = r#"n=1; until mkdir "$CALLS/$command.$n" 2>/dev/null; do n=$((n + 1)); done
            if [ "$command.$n" = "$FAILING" ]; then echo "$COMPLAINT" >&2; exit "$CODE"; fi"#;
        command.env("PATH", self.path_with_git(script));
        let mut run = |failing: &str, (code, complaint): (&str, &str)| {
            // Each run has its own folder, since a git that an earlier run left behind may still be starting.
            let calls = tempfile::tempdir_in(&self.root).unwrap().keep();
            command
                .env("CALLS", &calls)
                .env("FAILING", failing)
                .env("CODE", code)
                .env("COMPLAINT", complaint);
            (Outcome::of(command), calls)
        };
        let (whole, calls) = run("", ("", ""));
        let expected = answer(&whole);
        let mut names: Vec<String> =
            calls.read_dir().unwrap().map(|call| call.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        for name in &names {
            for way in [("128", "fatal: out of order"), ("1", "error: out of order")] {
                let (outcome, _) = run(name, way);
                // Where a delivery can still be shown, the error is a gap in the report.
                let is_reported = outcome.code == 2 && outcome.stderr.contains("out of order")
                    || outcome.stdout.contains("out of order");
                assert!(
                    is_reported || answer(&outcome) == expected,
                    "{name} {way:?}: {outcome:#?}\n{expected}"
                );
            }
        }
        names.iter().filter_map(|name| name.strip_suffix(".1")).map(str::to_owned).collect()
    }
}
