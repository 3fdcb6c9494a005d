//! `gatewalk show`: just the picture, on the terminal or as SVG.

use super::cases::Selection;
use super::console::Console;
use super::options::Options;
use super::{Failure, Status, explain, files};
use crate::explain::{Depth, Verdict};
use crate::report::{self, LABELLED, Scene, Style, Teller};
use std::path::PathBuf;

/// Draw a case with its route, and what is and is not reached
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gatewalk show input.txt --case 2
  gatewalk show -r vault map.txt --svg vault.svg")]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// Write one case as an animated picture to this file, or `-` for standard output
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Draw the cheapest play into a softlock, if there is one
    #[arg(long)]
    softlock: bool,
    /// Draw all of a large grid
    #[arg(long)]
    whole: bool,
}

pub fn run(arguments: &Arguments, options: &Options, console: &Console) -> Result<Status, Failure> {
    console.refuse_json("show")?;
    let canonical = |path: &Option<PathBuf>| path.as_ref().and_then(|path| path.canonicalize().ok());
    if canonical(&arguments.svg)
        .is_some_and(|svg| [&arguments.selection.file, &options.rules].map(canonical).contains(&Some(svg)))
    {
        return Err(Failure::Usage("`--svg` would overwrite a file that this command reads".into()));
    }
    let (rules, mut is_first) = (options.ruleset()?, true);
    let most = if arguments.svg.is_some() { 1 } else { u64::MAX };
    arguments.selection.for_each(&rules, options, console, most, |case| {
        let teller = Teller { rules: &rules, case };
        explain::inquire(
            teller,
            Depth { softlock: arguments.softlock, ..Depth::PICTURE },
            options,
            console,
            |findings| {
                let mut captions = vec![teller.headline(findings)];
                let scene = if let Some(Verdict::Found(route, play)) = &findings.softlock {
                    captions.push(format!("Softlock: {}", teller.fatal_step(route, play)));
                    Scene::of_softlock(&rules.table, case, route)
                } else {
                    captions.extend(matches!(findings.softlock, Some(Verdict::Clear)).then(|| "No softlock".into()));
                    let causes = findings.causes.iter().zip(1..=LABELLED).filter(|_| arguments.svg.is_some());
                    captions
                        .extend(causes.map(|(cause, number)| format!("{number}. {}", teller.cause(cause).join("; "))));
                    Scene::of_answer(&rules.table, case, findings)
                };
                match &arguments.svg {
                    Some(path) if path.as_os_str() == "-" => {
                        console.print(&report::svg(&scene, &captions, arguments.whole))
                    }
                    Some(path) => files::write(path, &report::svg(&scene, &captions, arguments.whole))?,
                    None => {
                        let picture =
                            report::picture(&scene, Style { colour: console.colours_output, whole: arguments.whole });
                        console.print(&format!(
                            "{}{}\n{picture}",
                            if std::mem::take(&mut is_first) { "" } else { "\n" },
                            captions.join("\n")
                        ));
                    }
                }
                Ok(())
            },
        )
    })
}
