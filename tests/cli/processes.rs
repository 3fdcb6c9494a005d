//! The programs that `stress` starts, and the terminal that `play` takes over.

use crate::support::{Desk, within_patience};
use rustix::process::{Pid, Signal, kill_process};
use rustix::pty::{self, OpenptFlags};
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

/// Every process that the program starts inherits descriptor 3, so the test's pipe ends only once all have ended.
const WITH_A_CHILD: &str = "-- sh -c 'sleep 300 & echo started >&3; wait' 3>&1";

#[test]
fn a_timeout_ends_the_children_of_a_program() {
    let script = format!("gatewalk stress --seed 1 --size 2x2 --cases 1 --time-limit 0.2 {WITH_A_CHILD}");
    let run = within_patience(move || Desk::new().sh(&script));
    assert!(run.code == 1 && run.out.contains("ran out of time"), "{run:?}");
}

#[test]
fn a_signal_ends_the_children_of_a_program() {
    for signal in [Signal::INT, Signal::TERM] {
        let desk = Desk::new();
        let script = format!("exec gatewalk stress --seed 1 --time-limit 300 {WITH_A_CHILD}");
        let mut stress = desk.shell(&script).stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(stress.stdout.take().unwrap()).lines();
        assert_eq!(lines.next().unwrap().unwrap(), "started");
        kill_process(Pid::from_child(&stress), signal).unwrap();
        assert_eq!(within_patience(move || lines.count()), 0);
        assert_eq!(stress.wait().unwrap().signal(), Some(signal.as_raw()));
    }
}

#[test]
fn a_right_program_passes_however_it_uses_its_streams() {
    for program in [
        "gatewalk | while read -r line; do echo $line > /dev/stdout; done",
        "test -f /dev/stdin && gatewalk run /dev/stdin",
        "head -c 1000000 /dev/zero >&2; gatewalk",
        "sleep 300 & gatewalk",
    ] {
        let script = format!("gatewalk stress --seed 1 --runs 5 --time-limit 60 -- sh -c '{program}' 3>&1");
        assert_eq!(
            within_patience(move || Desk::new().ok(&script)),
            "The program agrees with gatewalk on all 5 inputs.\n"
        );
    }
}

#[test]
fn endless_output_is_cut_off() {
    let run = Desk::new().sh("gatewalk stress --seed 1 --size 2x2 --cases 1 --time-limit 60 -- yes");
    assert!(run.code == 1 && run.out.contains("too much output"), "{run:?}");
}

#[test]
fn a_bad_temporary_folder_is_not_blamed_on_the_program() {
    let run = Desk::new().sh("TMPDIR=./missing gatewalk stress --seed 1 -- true");
    assert!(run.err.contains("cannot write a temporary file in ./missing") && run.err.contains("TMPDIR"), "{run:?}");
    assert_eq!(run.code, 1);
}

#[test]
fn ctrl_c_is_heard_during_the_search_for_a_hint() {
    let desk = Desk::new();
    // Every route is of odd length, and each count of steps is a new state, so this search never ends.
    desk.write(
        "my.rules",
        "ruleset my\ntile floor '.'\nmove orthogonal gives step\nstart at (1, 1)\n\
         goal at (1, 2) and step % 2 == 0\nanswer least cost",
    );
    desk.write("my.in", format!("{}\n", ".".repeat(40)).repeat(40));
    play(&desk, b"?\x03");
}

/// All that `play` draws of `my.in` as these keys are pressed. The last of them must end it.
fn play(desk: &Desk, keys: &'static [u8]) -> String {
    let controller = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    pty::grantpt(&controller).unwrap();
    pty::unlockpt(&controller).unwrap();
    let terminal = pty::ptsname(&controller, Vec::new()).unwrap().into_string().unwrap();
    let play = "gatewalk play -r my.rules my.in --timeout 100 --color never";
    let script = format!("ulimit -t 90; exec <> {terminal} >&0; stty rows 24 cols 60; exec {play}");
    let mut play = desk.shell(&script).spawn().unwrap();
    let mut screen = File::from(controller);
    let (status, drawn) = within_patience(move || {
        // Nothing is drawn until the terminal is in raw mode.
        screen.read_exact(&mut [0]).unwrap();
        screen.write_all(keys).unwrap();
        // Reading ends, on some systems with an error, when `play` closes the terminal.
        let mut drawn = Vec::new();
        let _ = screen.read_to_end(&mut drawn);
        (play.wait().unwrap(), drawn)
    });
    assert!(status.success());
    String::from_utf8_lossy(&drawn).into()
}

#[test]
fn wide_cells_are_cropped_to_the_terminal() {
    let desk = Desk::new();
    desk.write("my.rules", "ruleset my extends four-ways\nstart at (1, 1)");
    desk.write("my.in", format!("7{}\n", " 1234567".repeat(19)).repeat(20));
    let drawn = play(&desk, b"q");
    assert!(drawn.contains("cropped to rows 1-11 and columns 1-5 of 20x20"), "{drawn}");
    assert!(drawn.contains(" 1 │       7◀ 1234567  1234567  1234567  1234567"), "{drawn}");
}
