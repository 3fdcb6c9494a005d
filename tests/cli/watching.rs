//! `--watch`.

use crate::support::{Desk, within_patience};
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

struct Watcher(Child);

impl Drop for Watcher {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

/// After each script, some run must print the text that goes with it.
fn follows(desk: Desk, command: &str, steps: &'static [(&str, &str)]) {
    let command = format!("exec gatewalk {command} --watch 2>&1");
    let mut watcher = Watcher(desk.shell(&command).stdout(Stdio::piped()).spawn().unwrap());
    let mut lines = BufReader::new(watcher.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    within_patience(move || {
        for (script, expected) in steps {
            desk.ok(script);
            assert!(lines.any(|line| line.contains(expected)), "{script}");
            assert!(lines.any(|line| line.contains("watching for changes")));
        }
    });
}

#[test]
fn a_save_of_the_input_the_rules_or_a_parent_runs_it_again() {
    let desk = Desk::new();
    desk.ok("mkdir base && echo 'ruleset base extends small-keys' > base/base.rules && echo '@.E' > level.txt");
    desk.write("my.rules", "ruleset my extends \"base/base.rules\"\n");
    let steps = &[
        ("true", "the least cost is 2"),
        ("echo '@..E' > level.txt", "the least cost is 3"),
        ("echo '@...E' > new && mv new level.txt", "the least cost is 4"),
        ("echo '@....E' > new && mv new level.txt", "the least cost is 5"),
        ("echo 'move orthogonal costs 2' >> base/base.rules", "the least cost is 10"),
        ("echo 'nonsense' >> base/base.rules", "rules::syntax"),
        ("rm -r base", "file::unreadable"),
        (
            "mkdir other && echo 'ruleset base extends small-keys' > other/base.rules && mv other base",
            "the least cost is 5",
        ),
        ("echo 'move orthogonal costs 3' >> my.rules", "the least cost is 15"),
    ];
    follows(desk, "show -r my.rules level.txt", steps);
}

#[test]
fn a_tileset_and_a_new_test_are_watched_too() {
    let desk = Desk::new();
    desk.ok("mkdir data && cp examples/maps/* data && echo 13 > data/cellar.out");
    let steps = &[
        ("true", "ok      data/cellar.tmx"),
        ("sed 's/\"wall\"/\"floor\"/' data/tiles.tsx > new && mv new data/tiles.tsx", "FAILED  data/cellar.tmx"),
        ("echo 1 > data/more.out && echo @E > data/more.in", "ok      data/more.in"),
    ];
    follows(desk, "test -r small-keys data", steps);
}

#[test]
fn what_cannot_be_watched_is_refused() {
    for command in ["show --watch", "check --watch -", "check --watch"] {
        assert_eq!(Desk::new().sh(&format!("gatewalk {command}")).code, 2, "{command}");
    }
}
