//! `gatewalk run`: prints the answer to each case, in order.

use super::console::Console;
use super::files::{Input, STANDARD_STREAM};
use super::options::Options;
use super::pool::{self, Job};
use super::{Failure, Status, progress};
use crate::compile::Rules;
use crate::diagnostic::Diagnostic;
use crate::input::{Lines, ReadOptions, Reader, maps, prepare_late};
use crate::model::{Case, Stop};
use crate::query::{Printed, Solver};
use crate::report::{self, json};
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::{Duration, Instant};

/// Answers that took this long are shown at once. Quicker ones wait for the buffer to fill.
const SLOW: Duration = Duration::from_millis(4);

/// Print the answer to each case
#[derive(clap::Args, Default)]
#[command(after_help = "\
Examples:
  gatewalk run input.txt
  gatewalk run -r wall-breaker --bare --set k=2 map.txt")]
pub struct Arguments {
    /// Inputs; with none, or `-`, standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
}

/// What is to be written for a batch of cases, in order.
enum Output {
    Answers(String),
    Note(String),
    Diagnostic(Diagnostic),
    Flush,
}

struct Run<'a> {
    rules: &'a Rules,
    options: &'a Options,
    console: &'a Console,
    names_files: bool,
    activity: Activity,
    /// Asking the system takes time that an input of one case need not spend.
    cores: OnceLock<usize>,
}

#[derive(Default)]
struct Activity {
    is_waiting_for_input: AtomicBool,
    threads_solving: AtomicUsize,
    cases_answered: AtomicU64,
}

/// Lets out the answers so far whenever input must be waited for.
struct FlushingInput<'a> {
    input: Input,
    run: &'a Run<'a>,
}

pub fn run(arguments: &Arguments, options: &Options, console: &Console) -> Result<Status, Failure> {
    let rules = &options.ruleset()?;
    let reading = ReadOptions { prepares_late: true, ..options.reading(rules)? };
    console.diagnose_all(&rules.warnings);
    let names_files = arguments.files.len() > 1;
    let run = Run { rules, options, console, names_files, activity: Activity::default(), cores: OnceLock::new() };
    let paths = if arguments.files.is_empty() { &vec![STANDARD_STREAM.into()] } else { &arguments.files };
    for path in paths {
        match Input::open(path) {
            Err(error) => console.diagnose(&error),
            Ok(input) => {
                let activity = || run.activity.describe();
                let problems = progress::following(console, options, activity, || run.answer_input(input, &reading));
                console.diagnose_all(&problems);
                if problems.iter().any(Diagnostic::is_error) {
                    break;
                }
            }
        }
    }
    Ok(console.status())
}

impl Activity {
    fn describe(&self) -> Option<String> {
        if self.is_waiting_for_input.load(SeqCst) && self.threads_solving.load(SeqCst) == 0 {
            return None;
        }
        Some(format!("solving case {}", self.cases_answered.load(SeqCst) + 1))
    }
}

impl Read for FlushingInput<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let is_waiting = &self.run.activity.is_waiting_for_input;
        if self.input.is_live {
            is_waiting.store(true, SeqCst);
            self.run.console.flush();
        }
        let read = self.input.source.read(buffer);
        is_waiting.store(false, SeqCst);
        read
    }
}

impl<'a> Job for Run<'a> {
    type Worker = Solver<'a>;
    type Output = Vec<Output>;

    fn max_threads(&self) -> usize {
        match self.options.threads {
            Some(threads) => threads.get(),
            None => *self.cores.get_or_init(|| thread::available_parallelism().map_or(1, usize::from)),
        }
    }

    fn new_worker(&self) -> Solver<'a> {
        Solver::new(&self.rules.table, self.options.engine())
    }

    fn work(&self, solver: &mut Solver<'a>, cases: &mut [Case]) -> Vec<Output> {
        let began = Instant::now();
        let mut outputs = Vec::new();
        let mut text = String::new();
        self.activity.threads_solving.fetch_add(1, SeqCst);
        for case in cases.iter_mut() {
            prepare_late(&self.rules.table, case, self.options.allowance());
            let Some(remark) = self.answer(case, solver, &mut text) else { continue };
            let is_fatal = matches!(&remark, Output::Diagnostic(diagnostic) if diagnostic.is_error());
            outputs.push(Output::Answers(std::mem::take(&mut text)));
            outputs.push(remark);
            if is_fatal {
                break;
            }
        }
        self.activity.threads_solving.fetch_sub(1, SeqCst);
        self.activity.cases_answered.fetch_add(cases.len() as u64, SeqCst);
        outputs.push(Output::Answers(text));
        if began.elapsed() > SLOW {
            outputs.push(Output::Flush);
        }
        outputs
    }

    fn deliver(&self, outputs: Vec<Output>) {
        for output in outputs {
            match output {
                Output::Answers(text) => self.console.print_untrusted(&text),
                Output::Note(note) => self.console.note(&note),
                Output::Flush => self.console.flush(),
                Output::Diagnostic(diagnostic) => {
                    self.console.diagnose(&diagnostic);
                    if diagnostic.is_error() {
                        self.console.exit();
                    }
                }
            }
        }
        if self.activity.is_waiting_for_input.load(SeqCst) {
            self.console.flush();
        }
    }
}

impl Run<'_> {
    /// Answers the cases up to the first bad one, and gives what is wrong with the input.
    fn answer_input(&self, input: Input, reading: &ReadOptions) -> Vec<Diagnostic> {
        if maps::is_map(&input.path) {
            return pool::run(self, input.reader(self.rules, reading), pool::Batching::Adaptive).finish();
        }
        let name = input.name.clone();
        let reading = ReadOptions { live: input.is_live, ..reading.clone() };
        let batching = if input.is_live { pool::Batching::OneByOne } else { pool::Batching::Adaptive };
        // Boxed as a map's source is, so that the reader is compiled once.
        let source: Box<dyn Read + Send> = Box::new(FlushingInput { input, run: self });
        let reader = Reader::new(self.rules, Lines::new(source), &name, reading);
        pool::run(self, reader, batching).finish()
    }

    /// Adds the line for a case to `text`, and gives anything else that is to be said of it.
    fn answer(&self, case: &Case, solver: &mut Solver, text: &mut String) -> Option<Output> {
        let allowance = self.options.allowance();
        let began = if self.options.verbose { Some(Instant::now()) } else { None };
        if !self.rules.table.queries.is_empty() {
            solver.threads = if self.activity.threads_solving.load(SeqCst) == 1 { self.max_threads() } else { 1 };
        }
        let start = text.len();
        match allowance.run(case.spent, |meter| solver.print(case, text, meter)) {
            Ok(printed) => {
                self.end_line(case, &printed, text, start);
                began.map(|began| Output::Note(report::plan(self.rules, case, &printed, began.elapsed())))
            }
            Err(stop) => {
                match stop {
                    Stop::Exhausted(_) if self.console.is_json => {
                        json::write(text, &json::Answer { status: Some("unknown"), ..self.blank_record(case) });
                    }
                    Stop::Exhausted(_) => text.push_str("unknown\n"),
                    Stop::Fault(_) => {}
                }
                Some(Output::Diagnostic(report::stop(self.rules, case, &stop, allowance)))
            }
        }
    }

    /// Ends the text of an answer, which begins at `start`, or puts it into a record.
    fn end_line(&self, case: &Case, answered: &Printed, text: &mut String, start: usize) {
        if self.console.is_json {
            let line = text.split_off(start);
            let printed = if self.rules.table.print.is_some() { Some(line.as_str()) } else { None };
            json::write(text, &json::Answer { answer: answered.answer, text: printed, ..self.blank_record(case) });
        } else {
            text.push('\n');
        }
    }

    fn blank_record<'c>(&self, case: &'c Case) -> json::Answer<'c> {
        let file = if self.names_files { case.origin.file.as_deref() } else { None };
        json::Answer { case: case.number, answer: None, status: None, text: None, file }
    }
}
