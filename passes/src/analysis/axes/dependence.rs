//! Whether the iterations of a loop, or of several with the same bounds, can run as work-items of their own.
//!
//! Work-items do not race, so only the accesses of one work-item are compared. The distance between two of them is
//! written as a sum of strides times linear forms, as in `m * (p - q') + (q - p)`. If each stride exceeds all that the
//! smaller ones can add up to, which the launcher tests, then they meet only where every form is 0. That is a system of
//! linear equations.

use super::symbols::Atom;
use super::{Polynomial, Symbols, Term};
use crate::analysis::crews::outer_loops;
use crate::analysis::{Change, Recurrences, is_fast, is_read_only, parameter};
use hat_dialect::{Entry, For, MemoryAccess, Op, OpKind};
use hat_runtime::{Formula, Operator};

/// Offsets are compared modulo 2 to this power, since subscripts of that width may wrap.
const BITS: u32 = 32;
/// The most accesses to written buffers. All pairs of them are compared.
const MAX_ACCESSES: usize = 48;

/// What stands in the way, and where.
pub type Obstacle<'c> = (Op<'c>, &'static str);

/// Proves that no iteration of these loops depends on one with another counter, or on a store outside them, and that the
/// code around them can run once for each counter, if its stores run only once. None of them holds another.
pub fn independent<'c>(entry: Entry<'c>, loops: &[For<'c>], symbols: &mut Symbols<'c>) -> Result<(), Obstacle<'c>> {
    for &op in loops {
        if !is_fast(op.0) {
            return Err((op.0, "this variant allows one buffer for two parameters"));
        }
        if !op.carried().is_empty() {
            return Err((op.0, "it carries a value"));
        }
    }
    let accesses = accesses(entry, loops)?;
    for &op in loops {
        let why = "its bounds do not follow from ids and arguments, or its step is no constant";
        symbols.counter(op).ok_or((op.0, why))?;
    }
    let nests: Vec<_> = outer_loops(entry).into_iter().map(|op| Recurrences::new(For(op))).collect();
    let locate = |access: MemoryAccess<'c>| Located {
        access,
        own: loops.iter().copied().find(|op| op.0.contains(access.op)),
        nest: nests.iter().find(|nest| nest.op.0.contains(access.op)),
    };
    let accesses: Vec<_> = accesses.into_iter().map(locate).collect();
    for (position, a) in accesses.iter().enumerate() {
        for b in &accesses[..=position] {
            let [writes, is_inside] = [[a, b].map(|it| it.access.writes()), [a, b].map(|it| it.own.is_some())];
            let is_ordered = writes == [true; 2] && is_inside == [false; 2];
            if parameter(a.access.base) != parameter(b.access.base) || writes == [false; 2] || is_ordered {
                continue;
            }
            let pair = if is_inside[0] { [a, b] } else { [b, a] };
            let why = match is_inside {
                [true, true] => "this access may meet one of another iteration",
                _ => "this access may meet another, and one of them is outside the loop",
            };
            let apart = |symbols: &mut Symbols<'c>, merges| symbols.attempt(|it| apart(pair, it, merges));
            apart(symbols, true).or_else(|| apart(symbols, false)).ok_or((a.access.op, why))?;
        }
    }
    Ok(())
}

/// An access, with the loop in question that holds it, and the outermost that does.
struct Located<'a, 'c> {
    access: MemoryAccess<'c>,
    own: Option<For<'c>>,
    nest: Option<&'a Recurrences<'c>>,
}

/// The accesses to memory that the kernel writes.
fn accesses<'c>(entry: Entry<'c>, loops: &[For<'c>]) -> Result<Vec<MemoryAccess<'c>>, Obstacle<'c>> {
    use OpKind::*;
    let mut found = Vec::new();
    for op in entry.0.body().walk() {
        let refuse = |why| Err((op, why));
        match (op.kind(), MemoryAccess::of(op)) {
            (For, _) if loops.iter().any(|inner| op.contains(inner.0)) => {}
            (For | While | Update, _) if !loops.iter().any(|outer| outer.0.contains(op)) => {
                return refuse("this would run again for each iteration");
            }
            // It might never end in an iteration after one that faults.
            (While, _) => return refuse("this loop in it is not counted"),
            (_, Some(access)) if is_read_only(access) => {}
            (_, Some(access)) if parameter(access.base).is_none() => {
                return refuse("this access is not to one known buffer");
            }
            (_, Some(_)) if found.len() == MAX_ACCESSES => return refuse("the kernel has too many accesses"),
            (_, Some(access)) => found.push(access),
            (For | If | Check | Alloc | Yield | Return, _) => {}
            _ if op.is_pure() => {}
            _ => return refuse("the effects of this op are not known"),
        }
    }
    Ok(found)
}

/// Shows that two accesses share no byte: for different counters if both are in the loops, and otherwise at all. The
/// first is in one if either is.
fn apart<'c>(pair: [&Located<'_, 'c>; 2], symbols: &mut Symbols<'c>, merges: bool) -> Option<()> {
    let (own, theirs, nest) = (pair[0].own, pair[1].own, pair[1].nest);
    let pair = pair.map(|located| located.access);
    let [first, second] = pair.map(|access| symbols.modular(access.offset, BITS));
    let distance = first.minus(&in_other_iteration(&second, nest, symbols)?)?;
    let levels = levels(&distance, symbols, merges)?;
    let system = System::new(levels.iter().map(|(_, form)| form))?;

    let mut is_impossible = system.is_contradictory;
    if let Some((own, theirs)) = own.zip(theirs) {
        let [counter, other] = [own, theirs].map(|op| symbols.modular(op.counter(), BITS));
        let advance = counter.minus(&in_other_iteration(&other, nest, symbols)?)?;
        is_impossible |= system.reduce(&advance)?.as_number() == Some(0);
    }
    if let Some(op) = own.filter(|_| !is_impossible) {
        let counter = symbols.modular(op.counter(), BITS);
        let (lower, upper) = (symbols.exact(op.lower(), op.sign())?, symbols.exact(op.upper(), op.sign())?);
        let margins = [counter.minus(&lower)?, upper.minus(&counter)?.minus(&Polynomial::number(1))?];
        let is_negative = |margin| system.reduce(margin).and_then(|rest| rest.as_number()).is_some_and(|rest| rest < 0);
        is_impossible = margins.iter().any(is_negative);
    }
    is_impossible.then_some(())?;

    let mut reach = Formula::from(pair[0].ty().size().max(pair[1].ty().size()) as i64 - 1);
    for (stride, form) in levels {
        let (stride, [least, most]) = (symbols.formula(&stride.into())?, symbols.interval(&form)?);
        symbols.require((reach.clone() + 1).at_most(stride.clone()))?;
        reach = reach + stride * most.with(Operator::Max, Formula::from(0) - least);
    }
    symbols.require(reach.at_most((1 << BITS) - 1))
}

/// The polynomial with a twin for each atom that may change in a nest of loops.
fn in_other_iteration<'c>(
    polynomial: &Polynomial,
    nest: Option<&Recurrences<'c>>,
    symbols: &mut Symbols<'c>,
) -> Option<Polynomial> {
    let mut twin = |atom: usize| match symbols.atoms[atom] {
        Atom::Value(value) if nest.is_some_and(|nest| nest.change(value) != Change::None) => {
            symbols.atom(Atom::Twin(atom))
        }
        _ => Polynomial::atom(atom),
    };
    let twins: rustc_hash::FxHashMap<_, _> = polynomial.atoms().map(|atom| (atom, twin(atom))).collect();
    polynomial.substitute(|atom| twins[&atom].clone())
}

/// A distance as strides, smallest first, each with the form that it multiplies. A uniform term joins the largest
/// stride that divides it if it is a constant, or with `merges`; otherwise it is a stride of its own.
fn levels(distance: &Polynomial, symbols: &Symbols, merges: bool) -> Option<Vec<(Term, Polynomial)>> {
    let mut terms: Vec<_> = distance.terms().collect();
    let is_uniform = |term: &Term| term.atoms.iter().all(|&atom| symbols.is_uniform(atom));
    terms.sort_by_key(is_uniform);
    let mut levels = Vec::<(Term, Polynomial)>::new();
    for term in terms {
        let atoms = term.atoms.iter().copied().filter(|&atom| symbols.is_uniform(atom)).collect();
        let own = Term { atoms, factor: term.factor.checked_abs()? };
        let joins = is_uniform(&term) && (merges || term.atoms.is_empty());
        let suits = |stride: &Term| *stride == own || (joins && term.over(stride).is_some());
        match levels.iter_mut().rfind(|(stride, _)| suits(stride)) {
            Some((stride, form)) => *form = form.plus(&term.over(stride)?.into())?,
            None => levels.push((own.clone(), term.over(&own)?.into())),
        }
        levels.sort_by_key(|(stride, _)| stride.rank());
    }
    Some(levels)
}

/// Polynomials that are all 0, in echelon form. Each product of atoms counts as one unknown.
struct System {
    /// Each with its pivot, whose factor is positive.
    rows: Vec<(Term, Polynomial)>,
    is_contradictory: bool,
}

impl System {
    fn new<'a>(forms: impl Iterator<Item = &'a Polynomial>) -> Option<Self> {
        let mut this = Self { rows: Vec::new(), is_contradictory: false };
        for form in forms {
            let row = this.reduce(form)?;
            let pivot = row.terms().find(|term| !term.atoms.is_empty());
            match pivot {
                Some(Term { atoms, factor }) => {
                    let row = row.times(&Polynomial::number(factor.signum()))?;
                    this.rows.push((Term { atoms, factor: factor.abs() }, row));
                }
                None => this.is_contradictory |= row.as_number() != Some(0),
            }
        }
        Some(this)
    }

    /// A polynomial without pivots that is a positive multiple of this one in every solution.
    fn reduce(&self, polynomial: &Polynomial) -> Option<Polynomial> {
        self.rows.iter().try_fold(polynomial.clone(), |rest, (pivot, row)| {
            let multiple = row.times(&Polynomial::number(rest.factor(&pivot.atoms)))?;
            rest.times(&Polynomial::number(pivot.factor))?.minus(&multiple)
        })
    }
}
