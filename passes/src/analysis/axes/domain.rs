//! The least and the greatest value of a subscript, given the branches and loops around it.
//!
//! Each condition on the way is a polynomial that is not negative. Adding multiples of those takes what varies out of the
//! subscript: with `x < w` and `y < h`, `y * w + x` is at most `h * w - 1`.

use super::region::{gap, parts};
use super::symbols::{Atom, extremum};
use super::{Polynomial, Symbols, Term};
use hat_dialect::{For, Op, OpKind, Sign, Value};
use hat_runtime::{Formula, Input, Operator};

/// How many atoms are taken out, and how deep clamps nest.
const MAX_STEPS: u32 = 12;
const MAX_DEPTH: u32 = 4;
/// Only the innermost conditions are read.
const MAX_GUARDS: usize = 16;

/// Where an op runs.
pub struct Domain<'s, 'c> {
    symbols: &'s mut Symbols<'c>,
    guards: Vec<Polynomial>,
    /// Whether a condition could not be read, or ties several atoms together and has not served. Either may keep a
    /// subscript from the ends that are found.
    has_opaque: bool,
    unused: Vec<Polynomial>,
    depth: u32,
}

impl<'s, 'c> Domain<'s, 'c> {
    pub fn of(op: Op<'c>, symbols: &'s mut Symbols<'c>) -> Self {
        let (mut tests, mut guards) = (Vec::new(), Vec::new());
        for block in op.ancestors().map(Op::parent_block).take_while(|block| block.parent().kind() != OpKind::Func) {
            if block.parent().kind() == OpKind::If {
                parts(block.parent().operand(0), block == block.parent().block(0), &mut tests);
            }
        }
        for &(test, holds) in tests.iter().take(MAX_GUARDS) {
            guards.extend(symbols.attempt(|symbols| gap(test, holds, symbols)?.minus(&Polynomial::number(1))));
        }
        let is_tie = |guard: &&Polynomial| guard.atoms().filter(|&atom| !symbols.is_uniform(atom)).count() > 1;
        let (has_opaque, unused) = (guards.len() < tests.len(), guards.iter().filter(is_tie).cloned().collect());
        Self { symbols, guards, has_opaque, unused, depth: 0 }
    }

    /// Whether some work-item is likely to reach each of the ends that have been found.
    pub fn is_tight(&self) -> bool {
        !self.has_opaque && self.unused.is_empty()
    }

    /// A uniform polynomial that this one never exceeds, or without `top` is never below.
    pub fn end(&mut self, mut value: Polynomial, top: bool) -> Option<Polynomial> {
        for _ in 0..MAX_STEPS {
            let Some(atom) = self.varying(&value).max_by_key(|&atom| self.rank(atom)) else { return Some(value) };
            value = match self.by_guard(&value, top) {
                Some(rest) => rest,
                None => {
                    let rises = self.rises(&value, atom)?;
                    self.require_direction(&value, atom, rises)?;
                    let end = self.end_of_atom(atom, rises == top)?;
                    value.substitute(|other| if other == atom { end.clone() } else { Polynomial::atom(other) })?
                }
            };
        }
        None
    }

    fn varying(&self, value: &Polynomial) -> impl Iterator<Item = usize> {
        value.atoms().filter(|&atom| !self.symbols.is_uniform(atom))
    }

    /// Inner counters go first, since their bounds may hold any other atom. Ids go last.
    fn rank(&self, atom: usize) -> usize {
        match self.symbols.atoms[atom] {
            Atom::Value(value) if value.op().is_none() => value.block().parent().ancestors().count(),
            Atom::Value(_) => 1,
            _ => 0,
        }
    }

    /// A guess at whether a polynomial grows with an atom, if it is linear in that.
    fn rises(&self, value: &Polynomial, atom: usize) -> Option<bool> {
        let slope = value.coefficient(&Polynomial::atom(atom)).filter(|slope| self.varying(slope).next().is_none())?;
        slope.terms().max_by_key(|term| term.atoms.len()).map(|term| term.factor > 0)
    }

    fn require_direction(&mut self, value: &Polynomial, atom: usize, rises: bool) -> Option<()> {
        let slope = self.symbols.formula(&value.coefficient(&Polynomial::atom(atom))?)?;
        self.symbols.require(if rises { Formula::from(0).at_most(slope) } else { slope.at_most(0) })
    }

    /// Adds the multiple of a condition that takes all the atoms of that out.
    fn by_guard(&mut self, value: &Polynomial, top: bool) -> Option<Polynomial> {
        let (guard, atom, rises, rest) = self.guards.iter().find_map(|guard| {
            let atom = self.varying(guard).next()?;
            let [own, slope] = [guard, value].map(|it| it.coefficient(&Polynomial::atom(atom)));
            let (own, rises) = (own?.as_number().filter(|own| own.abs() == 1)?, self.rises(value, atom)?);
            let rest = value.minus(&slope?.times(&Polynomial::number(own))?.times(guard)?)?;
            let is_gone = self.varying(guard).all(|own| rest.atoms().all(|other| other != own));
            (is_gone && (own < 0) == (rises == top)).then(|| (guard.clone(), atom, rises, rest))
        })?;
        self.unused.retain(|other| *other != guard);
        self.require_direction(value, atom, rises).map(|()| rest)
    }

    fn end_of_atom(&mut self, atom: usize, top: bool) -> Option<Polynomial> {
        match self.symbols.atoms[atom] {
            Atom::Quotient(_, ref divisor) if *divisor != Term::ONE => None,
            Atom::Quotient(axis, _) if top => {
                self.symbols.atom(Atom::Uniform(Input::Size(axis).into())).minus(&Polynomial::number(1))
            }
            Atom::Quotient(..) => Some(Polynomial::number(0)),
            Atom::Value(value) if let Some(op) = value.op() => self.end_of_clamp(op, top),
            Atom::Value(value) => {
                let op = Some(value.block().parent()).filter(|op| op.kind() == OpKind::For).map(For)?;
                (op.counter() == value && op.step().as_int() == Some(1)).then_some(())?;
                match top {
                    true => self.read(op.upper(), op.sign())?.minus(&Polynomial::number(1)),
                    false => self.read(op.lower(), op.sign()),
                }
            }
            _ => None,
        }
    }

    /// A value with a sign. A clamp of that sign is its own atom, whatever goes into it.
    fn read(&mut self, value: Value<'c>, sign: Sign) -> Option<Polynomial> {
        let sum = self.symbols.modular(value, value.ty().bits()?);
        let is_clamp = value.op().and_then(extremum).is_some_and(|clamp| clamp.0 == sign);
        if is_clamp && self.symbols.formula(&sum).is_none() { Some(sum) } else { self.symbols.exact(value, sign) }
    }

    fn end_of_clamp(&mut self, op: Op<'c>, top: bool) -> Option<Polynomial> {
        let (sign, operator) = extremum(op).filter(|_| self.depth < MAX_DEPTH)?;
        let (bits, mut sides) = (op.result().ty().bits()?, [op.operand(0), op.operand(1)]);
        sides.sort_by_cached_key(|&side| {
            let side = self.symbols.modular(side, bits);
            self.symbols.formula(&side).is_some()
        });
        let limit = self.symbols.exact(sides[1], sign)?;
        let fixed = self.symbols.formula(&limit)?;
        if top == (operator == Operator::Min) {
            return Some(limit);
        }
        if !top && sign == Sign::Unsigned {
            return Some(Polynomial::number(0));
        }
        self.depth += 1;
        let end = self.read(sides[0], sign).and_then(|inner| self.end(inner, top));
        self.depth -= 1;
        let reached = self.symbols.formula(end.as_ref()?)?;
        self.symbols.require(if top { fixed.at_most(reached) } else { reached.at_most(fixed) }).and(end)
    }
}
