//! What is estimated of an expression, against working it out.

use crate::model::{Arithmetic, Comparison, Estimate, Expr};
use crate::support::random::Random;

fn random_expr(random: &mut Random, depth: usize) -> Expr<usize> {
    let choice = if depth == 0 { random.below(2) } else { random.below(9) };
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
        _ => Expr::Chain(Box::new(part()), vec![(operator, part())]),
    }
}

#[test]
fn estimates_hold_for_every_count() {
    let mut random = Random::new(2);
    for _ in 0..20_000 {
        let expr = random_expr(&mut random, 3);
        let estimate = expr.estimate(&|&term| Estimate::between(0, 5).rising_if(term == 0));
        for other in 0..=5 {
            let values: Vec<i64> =
                (0..=5).filter_map(|count| expr.eval(&|&term| Some([count, other][term])).ok()).collect();
            assert!(values.len() == 6 || expr.can_fail(&|_| Estimate::between(0, 5)), "{expr:?}");
            assert!(values.iter().all(|value| (estimate.least..=estimate.most).contains(value)), "{expr:?}");
            assert!(estimate.may_fall || values.is_sorted(), "{expr:?}");
            assert!(estimate.may_rise || values.iter().rev().is_sorted(), "{expr:?}");
        }
    }
}
