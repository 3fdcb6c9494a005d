//! `gatewalk completions`: a script for the shell.

use super::console::Console;
use super::{Failure, Status};
use crate::compile::bundled;
use clap::Arg;
use clap::builder::PossibleValuesParser;
use clap_complete::Shell;

/// Print a script that makes a shell complete gatewalk's commands, flags and rulesets
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  source <(gatewalk completions bash)
  gatewalk completions fish > ~/.config/fish/completions/gatewalk.fish")]
pub struct Arguments {
    /// The shell that will read it
    shell: Shell,
}

pub fn run(arguments: &Arguments, command: clap::Command, console: &Console) -> Result<Status, Failure> {
    console.refuse_json("completions")?;
    let offer_names = |argument: Arg| argument.value_parser(PossibleValuesParser::new(bundled::names()));
    let mut command =
        command.mut_arg("rules", offer_names).mut_subcommand("rules", |rules| rules.mut_arg("name", offer_names));
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut command, "gatewalk", &mut script);
    console.print(&with_files_too(&String::from_utf8_lossy(&script), arguments.shell));
    Ok(Status::Done)
}

/// clap offers either a list or files, and a ruleset may be either. bash falls back on files by itself.
fn with_files_too(script: &str, shell: Shell) -> String {
    let names: Vec<&str> = bundled::names().collect();
    match shell {
        Shell::Zsh => {
            let list = format!("({})", names.join(" "));
            let offer =
                format!("_gatewalk_rulesets() {{ _alternative 'rulesets:ruleset:{list}' 'files:file:_files' }}");
            script.replace(&list, "_gatewalk_rulesets").replacen(
                "\n_gatewalk()",
                &format!("\n{offer}\n\n_gatewalk()"),
                1,
            )
        }
        Shell::Fish => {
            let first = format!("-a \"{}", names[0]);
            let positional = format!(
                "complete -c gatewalk -n \"__fish_gatewalk_using_subcommand rules\" -a \"{}\"\n",
                names.join(" ")
            );
            script.replace(&format!("-f {first}"), &format!("-F {first}")) + &positional
        }
        _ => script.into(),
    }
}
