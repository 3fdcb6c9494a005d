//! The files that commands write.

use crate::support::Desk;

const LEVEL: &str = "1\n1 2\n.$\n0\n";

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("level.in", LEVEL);
    desk
}

fn picture() -> String {
    desk().ok("gatewalk show level.in --svg -")
}

#[test]
fn nothing_that_a_command_reads_is_overwritten_under_any_name() {
    let desk = desk();
    let files = [
        ("level.in", LEVEL),
        ("parent.rules", "ruleset parent extends heist\n"),
        ("child.rules", "ruleset child extends \"parent.rules\"\n"),
        ("solve.sh", "echo 99\n"),
    ];
    for (name, text) in files {
        desk.write(name, text);
    }
    desk.ok("ln level.in hard; ln -s level.in soft; mkdir far; ln -s ../child.rules far/link.rules");
    for arguments in [
        "show level.in --svg level.in",
        "show --svg level.in < level.in",
        "show /dev/stdin --svg level.in < level.in",
        "show level.in --svg hard",
        "show - --svg hard < level.in",
        "show level.in --svg soft",
        "show soft --svg level.in",
        "show -r child.rules level.in --svg child.rules",
        "show -r child.rules level.in --svg parent.rules",
        "show -r far/link.rules level.in --svg parent.rules",
        "stress -r child.rules -o child.rules -- false",
        "stress -r child.rules -o parent.rules -- false",
        "stress -o solve.sh -- sh solve.sh",
    ] {
        let run = desk.sh(&format!("gatewalk {arguments}"));
        assert!(run.code == 2 && run.err.contains("would overwrite"), "{arguments}: {run:?}");
        for (name, text) in files {
            assert_eq!(desk.read(name), text, "{arguments}");
        }
    }
}

#[test]
fn a_write_that_is_cut_short_leaves_the_old_file_and_no_other() {
    let desk = desk();
    desk.write("old.svg", "mine");
    let before = desk.ok("ls -A");
    for name in ["old.svg", "new.svg"] {
        let run = desk.sh(&format!("trap '' XFSZ; ulimit -f 1; gatewalk show examples/heist/museum.in --svg {name}"));
        assert!(run.code == 1 && run.err.contains(&format!("cannot write {name}")), "{run:?}");
    }
    assert_eq!(desk.read("old.svg"), "mine");
    assert_eq!(desk.ok("ls -A"), before);
}

#[test]
fn an_old_file_keeps_its_permissions_and_a_new_one_follows_the_umask() {
    let desk = desk();
    desk.ok("touch old.svg; chmod 604 old.svg");
    desk.ok("umask 027; gatewalk show level.in --svg old.svg; gatewalk show level.in --svg new.svg");
    assert_eq!(desk.ok("ls -l new.svg old.svg | cut -c 1-10"), "-rw-r-----\n-rw----r--\n");
    assert_eq!(desk.read("old.svg"), picture());
}

#[test]
fn a_link_is_written_through_and_stays_a_link() {
    let desk = desk();
    desk.ok("mkdir far; touch far/old.svg; ln -s old.svg far/to-old; ln -s new.svg far/to-new; ln -s loop loop");
    for name in ["old", "new"] {
        desk.ok(&format!("gatewalk show level.in --svg far/to-{name} && test -L far/to-{name}"));
        assert_eq!(desk.read(&format!("far/{name}.svg")), picture());
    }
    assert_eq!(desk.sh("gatewalk show level.in --svg loop").code, 1);
}

#[test]
fn streams_are_written_in_place() {
    let desk = desk();
    for script in [
        "gatewalk show level.in --svg /dev/stdout",
        "gatewalk show level.in --svg /dev/stdout > file; cat file",
        "exec 3<> open; gatewalk show level.in --svg /dev/fd/3; cat <&3",
        "mkfifo fifo; cat fifo & gatewalk show level.in --svg fifo; wait; test -p fifo",
    ] {
        assert_eq!(desk.ok(script), picture(), "{script}");
    }
    let log = desk.ok("echo first > log; gatewalk show level.in --svg /dev/stdout >> log; cat log");
    assert_eq!(log, format!("first\n{}", picture()));
}
