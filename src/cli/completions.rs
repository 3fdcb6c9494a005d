//! `gatewalk completions`: a script for the shell.

use super::console::Console;
use super::{Failure, Status};

/// Print a script that makes a shell complete gatewalk's commands and flags
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  source <(gatewalk completions bash)
  gatewalk completions fish > ~/.config/fish/completions/gatewalk.fish")]
pub struct Arguments {
    /// The shell that will read it
    shell: clap_complete::Shell,
}

pub fn run(arguments: &Arguments, mut command: clap::Command, console: &Console) -> Result<Status, Failure> {
    console.refuse_json("completions")?;
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut command, "gatewalk", &mut script);
    console.print(&String::from_utf8_lossy(&script));
    Ok(Status::Done)
}
