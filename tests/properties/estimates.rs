//! What is estimated, folded and compiled of an expression, against working it out.

use crate::model::{Arithmetic, Cell, Comparison, Estimate, Expr, Folding, Outcome, Problem, Scope, Topology};
use crate::support::random::Random;

fn random_expr(random: &mut Random, depth: usize) -> Expr<usize> {
    let choice = if depth == 0 { random.below(2) } else { random.below(14) };
    let (number, term) = (
        if random.percent(10) { random.pick(&[i64::MAX, i64::MIN, 1 << 62]) } else { random.between(-3, 3) },
        random.below(2),
    );
    let (test, operator) = (random.pick(&Comparison::SYMBOLS).0, random.pick(&Arithmetic::SYMBOLS).0);
    let mut part = || random_expr(random, depth - 1);
    match choice {
        0 => Expr::Number(number),
        1 => Expr::Term(term),
        2 => Expr::Not(Box::new(part())),
        3 => Expr::Negate(Box::new(part())),
        4 => Expr::Compare(test, Box::new([part(), part()])),
        5 => Expr::And(vec![part(), part()]),
        6 => Expr::Or(vec![part(), part()]),
        7 => Expr::Abs(Box::new(part())),
        8 => Expr::Min(vec![part(), part()]),
        9 => Expr::Max(vec![part(), part()]),
        10 => Expr::choice(part(), part(), part()),
        11 => Expr::Never,
        _ => Expr::Chain(Box::new(part()), vec![(operator, part())]),
    }
}

#[test]
fn estimates_hold_for_every_count() {
    let mut random = Random::new(2);
    for _ in 0..30_000 {
        let expr = random_expr(&mut random, 3);
        let estimate = expr.estimate(&|&term| Estimate::between(0, 5).rising_if(term == 0));
        for other in 0..=5 {
            let outcomes: Vec<Outcome> = (0..=5).map(|count| expr.eval(&|&term| Some([count, other][term]))).collect();
            let values: Vec<i64> = outcomes.iter().flatten().copied().collect();
            let nevers = outcomes.iter().filter(|outcome| **outcome == Err(Problem::Never)).count();
            assert!(values.len() + nevers == 6 || expr.can_fail(&|_| Estimate::between(0, 5)), "{expr:?}");
            assert!(nevers == 0 || estimate.may_be_never && expr.may_be_never(), "{expr:?}");
            assert!(nevers == 0 || values.is_empty() || estimate.may_rise && estimate.may_fall, "{expr:?}");
            assert!(values.iter().all(|value| (estimate.least..=estimate.most).contains(value)), "{expr:?}");
            assert!(estimate.may_fall || values.is_sorted(), "{expr:?}");
            assert!(estimate.may_rise || values.iter().rev().is_sorted(), "{expr:?}");
        }
    }
}

#[test]
fn folded_and_compiled_expressions_come_to_the_same() {
    let mut random = Random::new(3);
    for _ in 0..30_000 {
        let expr = random_expr(&mut random, 3);
        let counts = [random.between(-2, 5), random.between(-2, 5)];
        let outcome = expr.eval(&|&term| Some(counts[term]));
        let code = expr.compile(Topology::default(), &|&term| Box::new(move |_| Ok(counts[term])));
        assert_eq!(code(&Scope::at(Cell::OUTSIDE)), outcome, "{expr:?}");
        let folded = expr.fold(Folding::KeepingFaults, &mut |&term| {
            if term == 0 { Expr::Number(counts[0]) } else { Expr::Term(term) }
        });
        assert_eq!(folded.eval(&|&term| Some(counts[term])), outcome, "{expr:?}");
        if matches!(outcome, Ok(_) | Err(Problem::Never)) {
            assert_eq!(expr.is_never().eval(&|&term| Some(counts[term])), Ok(outcome.is_err().into()), "{expr:?}");
        }
    }
}
