//! `gatewalk run`: streams cases to as many threads as they keep busy, and prints the answers in order.

use super::console::Console;
use super::files::{self, Input};
use super::options::Options;
use super::ordered::Ordered;
use super::{Failure, Status, progress};
use crate::compile::Rules;
use crate::diagnostic::Diagnostic;
use crate::diagnostic::words::count;
use crate::engine::Solution;
use crate::input::{Lines, Next, ReadOptions, Reader};
use crate::model::{Case, Stop};
use crate::query::{self, Solver};
use crate::report::{self, json};
use crate::support::Allowance;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::{self, Scope};
use std::time::{Duration, Instant};

/// A thread takes cases in batches that last about this long, and that stay in its cache.
const BATCH_TIME: Duration = Duration::from_micros(500);
const BATCH_CELLS: usize = 256 << 10;
const BATCH_CASES: usize = 256;
/// Tries at the reader before a thread sleeps.
const SPINS: usize = 2000;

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

/// What is to be written for a batch, in order.
enum Output {
    Answers(String),
    Note(String),
    Unknown(Diagnostic),
    Fault(Diagnostic),
}

/// Lets out the answers so far whenever input must be waited for.
struct Waiting<'a> {
    input: Input,
    run: &'a Run<'a>,
}

struct Run<'a> {
    rules: &'a Rules,
    options: &'a Options,
    console: &'a Console,
    allowance: Allowance,
    names_files: bool,
    threads: OnceLock<usize>,
    is_waiting: AtomicBool,
    has_unknown: AtomicBool,
    solving: AtomicUsize,
    answered: AtomicU64,
}

/// The run of one input.
struct Stream<'a> {
    run: &'a Run<'a>,
    is_live: bool,
    feed: Mutex<Feed<'a>>,
    has_spinner: AtomicBool,
    outputs: Ordered<Vec<Output>>,
}

struct Feed<'a> {
    reader: Reader<'a, Waiting<'a>>,
    batches: u64,
    threads: usize,
}

pub fn run(arguments: &Arguments, options: &Options, console: &Console) -> Result<Status, Failure> {
    let rules = options.ruleset()?;
    let reading = options.reading(&rules)?;
    console.diagnose_all(&rules.warnings);
    let (threads, is_waiting, has_unknown, solving, answered) = Default::default();
    let run = Run {
        rules: &rules,
        options,
        console,
        allowance: options.allowance(),
        names_files: arguments.files.len() > 1,
        threads,
        is_waiting,
        has_unknown,
        solving,
        answered,
    };
    let doing = || {
        (run.solving.load(SeqCst) > 0 || !run.is_waiting.load(SeqCst))
            .then(|| format!("solving case {}", run.answered.load(SeqCst) + 1))
    };
    let mut status = Status::Done;
    for path in files::or_standard_input(&arguments.files) {
        match Input::open(path) {
            Err(error) => status = status.max(console.diagnose_all(&[error])),
            Ok(input) => {
                if progress::during(console, &run.allowance, doing, || run.stream(input, &reading)) == Status::Failed {
                    return Ok(Status::Failed);
                }
            }
        }
    }
    Ok(status.max(if run.has_unknown.load(SeqCst) { Status::Unknown } else { Status::Done }))
}

impl Read for Waiting<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.input.is_live {
            self.run.is_waiting.store(true, SeqCst);
            self.run.console.flush();
        }
        let read = self.input.source.read(buffer);
        self.run.is_waiting.store(false, SeqCst);
        read
    }
}

impl Run<'_> {
    fn stream(&self, input: Input, reading: &ReadOptions) -> Status {
        let (name, is_live) = (input.name.clone(), input.is_live);
        let reader = Reader::new(
            self.rules,
            Lines::new(Waiting { input, run: self }),
            &name,
            ReadOptions { live: is_live, ..reading.clone() },
        );
        let stream = Stream {
            run: self,
            is_live,
            feed: Mutex::new(Feed { reader, batches: 0, threads: 1 }),
            has_spinner: false.into(),
            outputs: Ordered::new(),
        };
        thread::scope(|scope| stream.work(scope));
        self.console.diagnose_all(&stream.feed.into_inner().unwrap_or_else(PoisonError::into_inner).reader.finish())
    }

    fn threads(&self) -> usize {
        *self.threads.get_or_init(|| {
            self.options.threads.or_else(|| thread::available_parallelism().ok()).map_or(1, usize::from)
        })
    }

    fn answer(&self, case: &Case, solver: &mut Solver, text: &mut String, outputs: &mut Vec<Output>) {
        let (table, began, start) = (&self.rules.table, self.options.verbose.then(Instant::now), text.len());
        let solved = self.allowance.run(case.spent, |meter| solver.solve(case, meter)).and_then(|solution| {
            query::write_answer(text, table, case, solution.answer, || query::letters(case, solution.route.as_ref()))?;
            Ok(solution)
        });
        if self.console.is_json || solved.is_err() {
            let line = text.split_off(start);
            let file = case.origin.file.as_deref().filter(|_| self.names_files);
            let record = json::Answer { case: case.number, answer: None, status: None, text: None, file };
            match &solved {
                Ok(solution) => json::write(
                    text,
                    &json::Answer {
                        answer: solution.answer,
                        text: table.print.as_ref().map(|_| line.as_str()),
                        ..record
                    },
                ),
                Err(Stop::Exhausted(_)) if self.console.is_json => {
                    json::write(text, &json::Answer { status: Some("unknown"), ..record })
                }
                Err(Stop::Exhausted(_)) => text.push_str("unknown\n"),
                Err(Stop::Fault(_)) => {}
            }
        } else {
            text.push('\n');
        }
        let remark = match (&solved, began) {
            (Ok(solution), Some(began)) => Output::Note(account(case, solution, began.elapsed())),
            (Ok(_), None) => return,
            (Err(stop @ Stop::Exhausted(_)), _) => {
                Output::Unknown(report::stop(self.rules, case, stop, &self.allowance))
            }
            (Err(Stop::Fault(fault)), _) => Output::Fault(crate::input::fault(self.rules, case, fault)),
        };
        outputs.extend([Output::Answers(std::mem::take(text)), remark]);
    }

    fn write(&self, output: Output) {
        match output {
            Output::Answers(text) => self.console.print_theirs(&text),
            Output::Note(note) => self.console.note(&note),
            Output::Unknown(diagnostic) => {
                self.has_unknown.store(true, SeqCst);
                self.console.diagnose(&diagnostic);
            }
            Output::Fault(diagnostic) => self.console.exit(self.console.diagnose_all(&[diagnostic])),
        }
    }
}

/// Which engine ran and why.
fn account(case: &Case, solution: &Solution, time: Duration) -> String {
    let work = if solution.states > 0 { count(solution.states, "state") } else { count(case.grid.area(), "cell") };
    let shortcuts: String =
        solution.shortcuts.iter().map(|shortcut| format!("\n  short cut: {}", shortcut.name())).collect();
    format!(
        "case {}: {}, since {}; {work}, {:.3} ms{shortcuts}",
        case.number,
        solution.engine.name(),
        solution.reason,
        time.as_secs_f64() * 1e3
    )
}

impl<'a> Stream<'a> {
    fn work<'scope>(&'scope self, scope: &'scope Scope<'scope, '_>) {
        let run = self.run;
        let mut solver = Solver::new(&run.rules.table, run.options.engine());
        let (mut cases, mut wanted) = (Vec::new(), 1);
        while let Some((number, taken)) = self.take(&mut cases, wanted, scope) {
            let (began, mut text, mut outputs) = (Instant::now(), String::new(), Vec::new());
            run.solving.fetch_add(1, SeqCst);
            for case in &cases[..taken] {
                if !matches!(outputs.last(), Some(Output::Fault(_))) {
                    run.answer(case, &mut solver, &mut text, &mut outputs);
                }
            }
            run.solving.fetch_sub(1, SeqCst);
            run.answered.fetch_add(taken as u64, SeqCst);
            outputs.push(Output::Answers(text));
            let time = began.elapsed();
            self.outputs.submit(number, outputs, |outputs| outputs.into_iter().for_each(|output| run.write(output)));
            if run.is_waiting.load(SeqCst) || time > 8 * BATCH_TIME {
                run.console.flush();
            }
            // Each place in a batch is fresh memory, which a short input would not repay.
            let most = BATCH_CASES.min(3 + run.answered.load(SeqCst) as usize / 32);
            // A batch from a pipe could be held up half read.
            wanted = if self.is_live || time > BATCH_TIME { wanted.div_ceil(2) } else { most.min(2 * wanted) };
            // A buffer that one large case has grown is not kept for each place in the batch.
            cases.truncate(cases.iter().position(|case| case.grid.area() > BATCH_CELLS).map_or(BATCH_CASES, |_| 1));
        }
    }

    /// A batch is read sooner than a sleeping thread wakes, so the next in line stays awake for a moment.
    fn lock_feed(&self) -> MutexGuard<'_, Feed<'a>> {
        if !self.is_live && !self.has_spinner.swap(true, SeqCst) {
            let feed = (0..SPINS).find_map(|_| self.feed.try_lock().inspect_err(|_| std::hint::spin_loop()).ok());
            self.has_spinner.store(false, SeqCst);
            if let Some(feed) = feed {
                return feed;
            }
        }
        self.feed.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Reads the next batch, and gives its number and length.
    fn take<'scope>(
        &'scope self,
        cases: &mut Vec<Case>,
        wanted: usize,
        scope: &'scope Scope<'scope, '_>,
    ) -> Option<(u64, usize)> {
        let mut feed = self.lock_feed();
        let (mut taken, mut cells) = (0, 0);
        while taken < wanted && cells < BATCH_CELLS && !feed.reader.has_errors() {
            cases.resize_with(cases.len().max(taken + 1), Case::default);
            if feed.reader.next(&mut cases[taken]) != Next::Case || feed.reader.has_errors() {
                break;
            }
            (taken, cells) = (taken + 1, cells + cases[taken].grid.area());
        }
        if taken == 0 {
            return None;
        }
        // Threads start one by one, so that a short input pays for few. If the system has no more, the rest do the work.
        if feed.reader.expects_another_case() && feed.threads < self.run.threads() {
            feed.threads += 1;
            let _ = thread::Builder::new().spawn_scoped(scope, || self.work(scope));
        }
        feed.batches += 1;
        Some((feed.batches - 1, taken))
    }
}
