//! Asks the engine a question.
//!
//! One whose `to` or `via` is a single cell that a loop chooses is answered for all cells at once, by a **survey**: one search
//! forwards, and for `via` one more backwards.

use super::Evaluator;
use super::memo::{Changeable, Memos};
use super::places::Finder;
use super::routine::Program;
use crate::engine::search::Counted;
use crate::engine::{self, Ask, Counting, Solution, Wanted};
use crate::model::{
    Asked, Aspect, Cell, CellList, Expr, Inquiry, Place, Problem, QueryId, Reads, RuleId, Scope, Stop, Table, Term,
};
use crate::query::evaluate::{self, Value};
use crate::query::pose::{Passing, check_first_places, lacks_start, pose};
use crate::query::prepare::derive;
use crate::support::Limit;
use std::sync::{Arc, OnceLock};

pub struct Posed {
    pub table: Table,
    /// That of the question without the place that a survey is of.
    pub surveyed: Option<Table>,
    pub prefers_graph: OnceLock<bool>,
}

pub struct Survey(Solution);

pub struct Asking<'e, 'a> {
    pub evaluator: &'e Evaluator<'a>,
    pub inquiry: &'e Inquiry,
    pub rule: RuleId,
    pub reads_here: bool,
    pub memos: &'e Memos,
    pub posed: Arc<Posed>,
    /// By list.
    pub places: [Option<Finder<'e, 'a>>; 3],
    modulus: Option<Program<'e>>,
    /// The place that a survey would be of, and what all the rest reads that can change.
    surveyed: Option<(CellList, Vec<Changeable>)>,
}

/// The cells of a question's places, by list.
pub type Lists = [Vec<Cell>; 3];

impl<'e, 'a> Asking<'e, 'a> {
    pub fn new(evaluator: &'e Evaluator<'a>, id: QueryId, inquiry: &'e Inquiry) -> Self {
        let (table, rule, memos) = (evaluator.table, evaluator.table.queries[id.index()].rule, evaluator.memos(id));
        let surveyed = [CellList::Via, CellList::To]
            .into_iter()
            .find_map(|list| Some((list, survey_reads(evaluator, inquiry, list)?)));
        let posed = memos.posed.get_or_init(|| {
            let passing = if inquiry.asked.counts_plays() { Passing::FirstTime } else { Passing::EveryTime };
            let without = |list: CellList| match list {
                CellList::Via => pose(table, &Inquiry { via: None, ..inquiry.clone() }, passing, rule),
                _ => pose(
                    &Table { goal: None, ..table.clone() },
                    &Inquiry { to: None, ..inquiry.clone() },
                    passing,
                    rule,
                ),
            };
            Arc::new(Posed {
                table: pose(table, inquiry, passing, rule),
                surveyed: surveyed.as_ref().map(|&(list, _)| without(list)),
                prefers_graph: OnceLock::new(),
            })
        });
        Self {
            evaluator,
            inquiry,
            rule,
            reads_here: table.queries[id.index()].reads.here,
            memos,
            posed: posed.clone(),
            places: inquiry.places().map(|place| place.map(|place| Finder::new(evaluator, place, rule))),
            modulus: inquiry.modulus.as_ref().map(|modulus| evaluator.compile(&modulus.expr, modulus.rule)),
            surveyed,
        }
    }

    pub fn ask(&self, scope: &Scope) -> Result<Value, Stop> {
        let modulus = self
            .modulus
            .as_ref()
            .map(|modulus| evaluate::modulus(modulus.run(scope)?, modulus.rule, scope.here))
            .transpose()?;
        let answer = match self.by_survey(scope)? {
            Some(answer) => answer,
            None => self.with_places(scope, || self.by_search(modulus))?,
        };
        Ok(if self.inquiry.asked == Asked::Solvable { answer.or(Some(0)) } else { answer })
    }

    /// Runs `work` while the case has all that the posed table reads.
    pub fn with_places<T>(&self, scope: &Scope, work: impl FnOnce() -> Result<T, Stop>) -> Result<T, Stop> {
        let evaluator = self.evaluator;
        let mut lists = Lists::default();
        for (list, finder) in lists.iter_mut().zip(&self.places) {
            *list = finder.as_ref().map_or(Ok(Vec::new()), |finder| finder.list(scope))?;
        }
        let bytes = lists.iter().map(|list| list.capacity() * size_of::<Cell>()).sum();
        evaluator.prepare_case()?;
        if self.places.iter().any(Option::is_some) {
            evaluator.case_mut().derived.lists = lists;
        }
        if self.inquiry.from.is_none() && evaluator.versions.is_case_changed() {
            check_first_places(evaluator.table, &evaluator.case())?;
        } else if self.inquiry.from.is_none() && lacks_start(evaluator.table, &evaluator.case())? {
            return Err(Problem::NoStart.at(self.rule, Cell::OUTSIDE).into());
        }
        let result = work();
        evaluator.meter().refund(bytes);
        result
    }

    fn by_search(&self, modulus: Option<i64>) -> Result<Value, Stop> {
        let evaluator = self.evaluator;
        if self.inquiry.asked.counts_plays() {
            evaluator.count_searches(1);
            let counted = if self.inquiry.asked == Asked::Plays { Counted::All } else { Counted::Cheapest };
            let counting = Counting { table: &self.posed.table, case: &evaluator.case(), counted, modulus };
            return counting.with(evaluator.options, &mut evaluator.meter()).map(Some);
        }
        if let Some((version, mut replaced)) = self.changes_since() {
            let changed: Vec<Cell> = replaced.iter().map(|&(cell, _)| cell).collect();
            if self.prefers_graph()
                && let Some(is_solvable) = self.solvable_after(version, &changed)?
            {
                return Ok(is_solvable.then_some(1));
            }
            if let Some(answer) = self.answer_before_changes(version, &mut replaced)? {
                return Ok(answer);
            }
            if let Some(is_solvable) = self.solvable_after(version, &changed)? {
                return Ok(is_solvable.then_some(1));
            }
        }
        Ok(self.search(Wanted::Answer)?.answer)
    }

    /// The solution is not charged to the meter.
    pub fn search(&self, wanted: Wanted) -> Result<Solution, Stop> {
        let (evaluator, table, case) = (self.evaluator, &self.posed.table, &*self.evaluator.case());
        evaluator.count_searches(1);
        evaluator.meter().borrowing(|meter| {
            meter.work(SET_UP + case.grid.area() / 8)?;
            engine::solve_with(evaluator.options, table, case, Ask::of(table, case)?, wanted, meter)
        })
    }

    /// By cell, whether it is `solvable`, if that is what is asked of here and a survey answers it.
    pub fn with_solvable_cells<T>(&self, scope: &Scope, work: impl FnOnce(&[bool]) -> T) -> Result<Option<T>, Stop> {
        let here = [Aspect::StackRow, Aspect::Column].map(|axis| Expr::Term(Term::Here(axis)));
        let is_of_here =
            |&(list, _): &(CellList, _)| self.inquiry.places()[list as usize] == Some(&Place::Cell(here.clone()));
        if self.inquiry.asked != Asked::Solvable || !self.surveyed.as_ref().is_some_and(is_of_here) {
            return Ok(None);
        }
        Ok(self.current_survey(scope)?.map(|survey| work(&survey.0.reached)))
    }

    fn current_survey(&self, scope: &Scope) -> Result<Option<Arc<Survey>>, Stop> {
        let (Some((list, changeables)), evaluator) = (&self.surveyed, self.evaluator) else { return Ok(None) };
        let version = evaluator.versions.of(changeables);
        if let Some(known) = self.memos.survey.read(version, Option::clone) {
            return Ok(known);
        }
        self.memos.survey.make_way(version, |old| {
            evaluator.meter().refund(old.and_then(Arc::into_inner).map_or(0, |old| old.0.bytes()))
        });
        let survey = self.with_places(scope, || self.survey(*list))?;
        self.memos.survey.put(version, survey.clone());
        Ok(survey)
    }

    /// `None` if there is no survey to answer it.
    fn by_survey(&self, scope: &Scope) -> Result<Option<Value>, Stop> {
        let Some((list, _)) = &self.surveyed else { return Ok(None) };
        let survey = self.current_survey(scope)?;
        let Some(Survey(solution)) = survey.as_deref() else { return Ok(None) };
        let cell = self.places[*list as usize]
            .as_ref()
            .map_or(Ok(None), |finder| finder.cell(scope))?
            .expect("it is one cell");
        Ok(Some(match self.inquiry.asked {
            _ if solution.reached.get(cell.index()) != Some(&true) => None,
            Asked::Solvable => Some(1),
            _ => Some(
                solution.arrivals[cell.index()]
                    .try_into()
                    .map_err(|_| Problem::Overflow.at(self.rule, Cell::OUTSIDE))?,
            ),
        }))
    }

    fn survey(&self, list: CellList) -> Result<Option<Arc<Survey>>, Stop> {
        if list == CellList::To
            && let Some(reached) = self.ends_by_graph()?
        {
            let solution = Solution { reached, ..Solution::default() };
            self.evaluator.meter().charge(solution.bytes())?;
            return Ok(Some(Arc::new(Survey(solution))));
        }
        let (evaluator, case) = (self.evaluator, &*self.evaluator.case());
        let table = self.posed.surveyed.as_ref().expect("it was posed with the question");
        let wanted = if list == CellList::Via { Wanted::Through } else { Wanted::Ends };
        match engine::survey(evaluator.options, table, case, Ask::of(table, case)?, wanted, &mut evaluator.meter()) {
            Ok(solution) => Ok(solution.map(|solution| {
                evaluator.count_searches(if wanted == Wanted::Through { 2 } else { 1 });
                Arc::new(Survey(solution))
            })),
            // It meets states that a search for one cell may never come to.
            Err(Stop::Exhausted(exhausted)) if exhausted.limit == Limit::Time => Err(Stop::Exhausted(exhausted)),
            Err(_) => Ok(None),
        }
    }
}

/// About the work of binding a table, whatever the grid.
const SET_UP: usize = 1 << 10;

/// If a survey of one of a question's places would serve many turns, what the rest of the question reads that can change.
fn survey_reads(evaluator: &Evaluator, inquiry: &Inquiry, list: CellList) -> Option<Vec<Changeable>> {
    let mut places = inquiry.places();
    let (Asked::LeastCost | Asked::Solvable, Some(Place::Cell(coordinates))) =
        (inquiry.asked, places[list as usize].take())
    else {
        return None;
    };
    let reads_here = |place: &Place| matches!(place, Place::Cell(parts) if parts.iter().any(|part| part.reads(|term| term.reads() == Reads::Here)));
    // A play must end on the cell with the `via` behind it, which a survey of ends cannot tell.
    if places.into_iter().flatten().any(reads_here) || list == CellList::To && inquiry.via.is_some() {
        return None;
    }
    let mut rest = evaluator.changeables_in(places.into_iter().flatten().flat_map(Place::exprs));
    rest.extend(&evaluator.rules().changeables);
    if inquiry.from.is_none() && lacks_start(evaluator.table, evaluator.original) != Ok(false) {
        return None;
    }
    let varies_alone = evaluator.changeables_in(coordinates).iter().any(|each| !rest.contains(each));
    (varies_alone || inquiry.places()[list as usize].is_some_and(reads_here)).then_some(rest)
}

impl Evaluator<'_> {
    /// Gives the case the values of the queries that its rules read, if they have changed.
    pub(super) fn prepare_case(&self) -> Result<(), Stop> {
        let (rules, allowance) = (self.rules(), self.meter().allowance().clone());
        let version = self.versions.of(&rules.changeables);
        if !rules.queries.is_empty() && self.prepared_for.replace(version) != version {
            // The old fields are let go first, so that their buffers serve again.
            self.case_mut().derived = Default::default();
            let derived = derive(self.table, rules.queries.clone(), &allowance, |id| self.resolve(id));
            self.case_mut().derived = derived;
        }
        Ok(self.case().derived.check()?)
    }
}
