//! Rewrites expressions: replaces their terms, and works out what has become constant.

use super::expr::truth;
use super::{Comparison, Expr, Problem};

/// What becomes of `6 / x or 1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Folding {
    /// It is 1.
    Full,
    /// It stays, to fail where `x` is 0.
    KeepingFaults,
}

impl<T> Expr<T> {
    /// The same operator over other operands. `term` says what becomes of this node's own term; that of an `On` keeps
    /// its coordinates if it stays a term.
    pub fn map<U>(&self, term: impl FnOnce(&T) -> Expr<U>, mut child: impl FnMut(&Self) -> Expr<U>) -> Expr<U> {
        match self {
            Self::Number(number) => Expr::Number(*number),
            Self::Never => Expr::Never,
            Self::Term(own) => term(own),
            Self::MayBeNever(inner) => Expr::MayBeNever(Box::new(child(inner))),
            Self::On(own, operands) => match term(own) {
                Expr::Term(own) => Expr::On(own, operands.iter().map(child).collect()),
                settled => settled,
            },
            Self::Not(inner) => Expr::Not(Box::new(child(inner))),
            Self::Negate(inner) => Expr::Negate(Box::new(child(inner))),
            Self::Abs(inner) => Expr::Abs(Box::new(child(inner))),
            Self::Compare(test, sides) => Expr::Compare(*test, Box::new(sides.each_ref().map(child))),
            Self::Chain(first, rest) => Expr::Chain(
                Box::new(child(first)),
                rest.iter().map(|(operator, operand)| (*operator, child(operand))).collect(),
            ),
            Self::And(parts) => Expr::And(parts.iter().map(child).collect()),
            Self::Or(parts) => Expr::Or(parts.iter().map(child).collect()),
            Self::Min(parts) => Expr::Min(parts.iter().map(child).collect()),
            Self::Max(parts) => Expr::Max(parts.iter().map(child).collect()),
            Self::Stacked(parts) => Expr::Stacked(Box::new(parts.each_ref().map(child))),
            Self::If(parts) => Expr::If(Box::new(parts.each_ref().map(child))),
        }
    }

    /// Replaces each term, and works out nothing.
    pub fn replace<U>(&self, replace: &impl Fn(&T) -> Expr<U>) -> Expr<U> {
        self.map(replace, |child| child.replace(replace))
    }

    /// Replaces each term, and works out what has become constant. Arithmetic that fails is left as it is,
    /// to fail when a play meets it.
    pub fn substitute<U>(&self, replace: &mut dyn FnMut(&T) -> Expr<U>) -> Expr<U> {
        self.fold(Folding::Full, replace)
    }

    /// As `substitute`, with a say in how far `and` and `or` are folded.
    pub fn fold<U>(&self, folding: Folding, replace: &mut dyn FnMut(&T) -> Expr<U>) -> Expr<U> {
        let replaced = match self {
            Self::Term(term) => return replace(term),
            Self::On(term, _) => {
                let term = replace(term);
                return self.map(|_| term, |child| child.fold(folding, replace));
            }
            Self::And(parts) => Expr::And(Self::fold_operands(parts, false, folding, replace)),
            Self::Or(parts) => Expr::Or(Self::fold_operands(parts, true, folding, replace)),
            Self::If(parts) => {
                let condition = parts[0].fold(folding, replace);
                match condition.constant_truth() {
                    Some(holds) => return parts[if holds { 1 } else { 2 }].fold(folding, replace),
                    None => Expr::choice(condition, parts[1].fold(folding, replace), parts[2].fold(folding, replace)),
                }
            }
            _ => self.map(|_| unreachable!("it has no term"), |child| child.fold(folding, replace)),
        };
        replaced.worked_out()
    }

    /// Its value, if its operands are all constants and it does not fail.
    pub fn worked_out(self) -> Self {
        let mut is_constant = !matches!(self, Self::Term(_) | Self::On(..));
        self.for_each_child(|child| is_constant &= child.constant_truth().is_some());
        match is_constant.then(|| self.eval(&|_| None)) {
            Some(Ok(number)) => Self::Number(number),
            Some(Err(Problem::Never)) => Self::Never,
            Some(Err(_)) | None => self,
        }
    }

    fn constant_truth(&self) -> Option<bool> {
        if matches!(self, Self::Number(_) | Self::Never) { truth(self.eval(&|_| None)).ok() } else { None }
    }

    /// The operands that still matter, of an operator that stops at the first whose truth is `decisive`.
    fn fold_operands<U>(
        parts: &[Self],
        decisive: bool,
        folding: Folding,
        replace: &mut dyn FnMut(&T) -> Expr<U>,
    ) -> Vec<Expr<U>> {
        let mut kept = Vec::new();
        for part in parts {
            let part = part.fold(folding, replace);
            match part.constant_truth() {
                None => kept.push(part),
                Some(holds) if holds != decisive => {}
                Some(_) => {
                    if folding == Folding::Full {
                        kept.clear();
                    }
                    kept.push(part);
                    break;
                }
            }
        }
        kept
    }
}

impl<T: Clone> Expr<T> {
    /// A condition that holds just where this comes to `never`. It works out only the conditions of `if`, and terms.
    pub fn is_never(&self) -> Self {
        match self {
            _ if !self.may_be_never() => Self::FALSE,
            Self::Never => Self::TRUE,
            Self::MayBeNever(_) => Self::compare(self.clone(), Comparison::Equal, Self::Never),
            Self::Min(parts) => Self::And(parts.iter().map(Self::is_never).collect()),
            Self::If(parts) => Self::choice(parts[0].clone(), parts[1].is_never(), parts[2].is_never()),
            _ => {
                let mut parts = Vec::new();
                self.for_each_child(|child| parts.push(child.is_never()));
                Self::Or(parts)
            }
        }
    }
}
