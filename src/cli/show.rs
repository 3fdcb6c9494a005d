//! `gatewalk show`: just the picture, on the terminal or as SVG.

use super::cases::{ByDefault, Selection};
use super::console::Console;
use super::explain::{Drawing, explain_case};
use super::options::Options;
use super::watch::Watch;
use super::{Failure, Status, output};
use crate::explain::{Depth, Findings, Verdict};
use crate::report::{self, Scene, Style, Wording};
use std::path::PathBuf;

/// Draw a case with its route, and what is and is not reached
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gatewalk show input.txt --case 2
  gatewalk show -r vault map.txt --svg vault.svg
  gatewalk show --plain sample.in --svg statement.svg")]
pub struct Arguments {
    #[command(flatten)]
    pub selection: Selection,
    /// Write one case as an animated picture to this file, or `-` for standard output
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Draw the cheapest route into a softlock, if there is one
    #[arg(long)]
    softlock: bool,
    /// Draw only the grid, with no route or verdict, as for a statement
    #[arg(long, conflicts_with_all = ["softlock", "field"])]
    plain: bool,
    #[command(flatten)]
    drawing: Drawing,
    #[command(flatten)]
    pub watch: Watch,
}

pub fn run(arguments: &Arguments, options: &Options, console: &Console) -> Result<Status, Failure> {
    console.refuse_json("show")?;
    let rules = options.ruleset()?;
    let mut by_default = ByDefault::All;
    if let Some(path) = &arguments.svg {
        output::refuse_overwriting("--svg", path, &rules, [arguments.selection.path()])?;
        by_default = ByDefault::First;
    }
    let depth = Depth { softlock: arguments.softlock, field: arguments.drawing.field(&rules.table)?, ..Depth::PICTURE };
    let style = Style { whole: arguments.drawing.whole, ..console.style };
    let mut separator = "";
    let mut draw = |scene: Scene, captions: &[String]| {
        if let Some(path) = &arguments.svg {
            return Ok(output::write(path, &report::svg(scene, captions, style.whole), console)?);
        }
        let heading: String = captions.iter().map(|caption| format!("{caption}\n")).collect();
        console.print(&format!("{separator}{heading}{}", report::picture(&scene, style)));
        separator = "\n";
        Ok(())
    };
    arguments.selection.for_each(&rules, options, console, by_default, |case| {
        if arguments.plain {
            return draw(Scene::bare(&rules.table, case), &[]);
        }
        let wording = Wording { rules: &rules, case };
        explain_case(wording, depth, options, console, |findings, _| {
            let scene = match &findings.softlock {
                Some(Verdict::Found(route, play)) => Scene::of_softlock(&rules.table, case, route, play),
                _ => Scene::of_answer(&rules.table, case, findings),
            };
            draw(scene, &arguments.captions(wording, findings))
        })
    })
}

impl Arguments {
    fn captions(&self, wording: Wording, findings: &Findings) -> Vec<String> {
        let mut captions = vec![wording.headline(findings)];
        match &findings.softlock {
            Some(Verdict::Found(route, play)) => {
                captions.push(format!("Softlock: {}", wording.fatal_step(route, play)))
            }
            _ if self.svg.is_some() => return wording.svg_captions(findings),
            verdict => {
                captions.extend(matches!(verdict, Some(Verdict::Clear)).then(|| "No softlock".into()));
                captions.extend(wording.deciding_names(&findings.grounds));
            }
        }
        captions
    }
}
