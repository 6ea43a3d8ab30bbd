//! How subscripts move from one iteration to the next, and from one work-item to the next.

use super::symbols::Atom;
use super::{Polynomial, Sources, Symbols};
use crate::analysis::{Change, Linear, Recurrences};
use hat_dialect::{MemoryAccess, Op, OpKind, Value};
use hat_runtime::{Formula, Input, Operator};

/// How often an inner loop is taken to run.
const INNER_ITERATIONS: u64 = 16;
/// Accesses that are at most this many bytes apart share their sectors of memory.
const MAX_NEAR: u64 = 16;

/// An offset as `rest + scale * subscript`, where only the 32-bit subscript changes in a loop.
pub struct Moving<'c> {
    rest: Linear<'c>,
    pub scale: i64,
    subscript: Value<'c>,
}

impl<'c> Moving<'c> {
    pub fn of(access: MemoryAccess<'c>, it: &Recurrences<'c>) -> Option<Self> {
        let mut rest = Linear::of(access.offset);
        let (moving, fixed): (Vec<_>, _) = rest.terms.into_iter().partition(|term| it.change(term.0) != Change::None);
        let [(term, scale)] = moving[..] else { return None };
        rest.terms = fixed;
        let subscript = term.defined_by(OpKind::InRange)?.operand(0);
        let is_steady = it.change(access.base) == Change::None && it.op.step().as_int() == Some(1);
        (is_steady && it.op.counter().ty().bits() >= Some(32)).then_some(Self { rest, scale, subscript })
    }

    /// The subscript now and in the next iteration, modulo 2^32.
    fn now_and_next(&self, it: &Recurrences<'c>, symbols: &mut Symbols<'c>) -> Option<[Polynomial; 2]> {
        let (now, counter) = (symbols.modular(self.subscript, 32), symbols.modular(it.op.counter(), 32));
        let next_counter = counter.plus(&Polynomial::number(1))?;
        let is_known = |atom: usize| match symbols.atoms[atom] {
            Atom::Value(value) => value == it.op.counter() || it.change(value) == Change::None,
            _ => true,
        };
        now.atoms().all(is_known).then_some(())?;
        let later = |atom| Some(Polynomial::atom(atom)).filter(|atom| *atom != counter).unwrap_or(next_counter.clone());
        let next = now.substitute(later)?;
        Some([now, next])
    }

    /// Whether this is, in each iteration, what the other was in the one before.
    pub fn follows(&self, other: &Self, it: &Recurrences<'c>) -> bool {
        let mut symbols = Symbols::new();
        let subscripts = self.now_and_next(it, &mut symbols).zip(other.now_and_next(it, &mut symbols));
        let is_alike = self.scale == other.scale && self.rest.distance_from(&other.rest) == Some(0);
        is_alike && subscripts.is_some_and(|([_, next], [theirs, _])| next == theirs) && symbols.needs.is_empty()
    }
}

/// The conditions on a launch under which an access that each iteration makes never comes to an element twice.
///
/// Its subscripts are all in range, so with a step that is not 0 and fits 32 bits they cannot wrap.
pub fn moves_on<'c>(access: MemoryAccess<'c>, it: &Recurrences<'c>) -> Option<Vec<Formula>> {
    (access.op.parent() == Some(it.op.0)).then_some(())?;
    let mut symbols = Symbols::new();
    let [now, next] = Moving::of(access, it)?.now_and_next(it, &mut symbols)?;
    let step = symbols.formula(&next.minus(&now)?)?;
    let length = step.clone().with(Operator::Max, Formula::from(0) - step);
    symbols.require(Formula::from(1).at_most(length.clone()))?;
    symbols.require(length.at_most(i64::from(i32::MAX)))?;
    // The sizes that the body sees need not be those that are asked for.
    let reads_size = symbols.needs.iter().flat_map(Formula::inputs).any(|input| matches!(input, Input::Size(_)));
    (!reads_size).then_some(symbols.needs)
}

/// How often the ops scatter an access or split a loop, if neighbouring lanes differ in `variable`, which has this
/// bit among the sources.
pub fn scattering<'c>(ops: &[Op<'c>], variable: &Polynomial, bit: u32, it: (&Sources<'c>, &mut Symbols<'c>)) -> u64 {
    let ((sources, symbols), atoms) = (it, variable.atoms().collect::<Vec<_>>());
    let mut is_costly = |op: Op<'c>| match MemoryAccess::of(op) {
        Some(access) => {
            let stride = symbols.modular(access.offset, 32).factor(&atoms).unsigned_abs();
            sources.of_all(&[access.offset]) & bit != 0 && !(1..=MAX_NEAR.max(access.ty().size())).contains(&stride)
        }
        None => op.kind() == OpKind::For && sources.of_bounds(op) & bit != 0,
    };
    let runs =
        |op: Op| INNER_ITERATIONS.pow(op.ancestors().filter(|outer| outer.kind().is_loop()).take(8).count() as u32);
    ops.iter().filter(|&&op| is_costly(op)).map(|&op| runs(op)).sum()
}
