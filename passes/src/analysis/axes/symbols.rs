//! Integers as polynomials, with their bounds as formulas of the launch.

use super::{Polynomial, Term};
use hat_dialect::{Axis, Entry, For, Op, OpKind, Sign, Value};
use hat_runtime::{Formula, Input, Operator};
use rustc_hash::FxHashMap;

/// How many ops deep a value is followed.
const MAX_DEPTH: u32 = 48;
/// These bound the launcher's work.
const MAX_FORMULA: usize = 300;
const MAX_NEEDS: usize = 96;

/// The least and the greatest value.
pub type Interval = [Formula; 2];

#[derive(Clone, PartialEq)]
pub(super) enum Atom<'c> {
    /// The same in a whole launch. A sum of such values is one atom, so that it can be a stride or a divisor.
    Uniform(Formula),
    /// The global id along an axis, divided by a positive uniform term.
    Quotient(usize, Term),
    /// A counter, or a value of which nothing is known.
    Value(Value<'c>),
    /// Another atom, in another iteration.
    Twin(usize),
}

/// `id % high / low`, where `low` divides `high`.
#[derive(Clone, Debug, PartialEq)]
pub struct Digits {
    pub axis: usize,
    pub low: Term,
    pub high: Option<Term>,
}

/// The polynomials of one kernel of the fast variant.
pub struct Symbols<'c> {
    pub(super) atoms: Vec<Atom<'c>>,
    polynomials: FxHashMap<(Value<'c>, u32), Polynomial>,
    /// Of counters, minima and maxima.
    intervals: FxHashMap<Value<'c>, Option<Interval>>,
    depth: u32,
    /// The work-items that matter along each axis.
    pub extents: [Formula; 3],
    /// A value of the kernel for each input of the formulas.
    pub inputs: FxHashMap<Input, Value<'c>>,
    /// What all answers so far take for granted.
    pub needs: Vec<Formula>,
}

fn width(value: Value) -> u32 {
    value.ty().bits().unwrap_or(64)
}

/// The greatest signed integer of a width.
fn greatest(bits: u32) -> i64 {
    i64::MAX >> (64 - bits.clamp(1, 64))
}

impl<'c> Symbols<'c> {
    pub fn new() -> Self {
        let (atoms, polynomials, intervals, inputs, needs) = Default::default();
        let extents = [0, 1, 2].map(|axis| Input::Size(axis).into());
        Self { atoms, polynomials, intervals, depth: 0, extents, inputs, needs }
    }

    /// Leaves a condition to the launcher, unless it is known to fail or is too much work.
    pub fn require(&mut self, condition: Formula) -> Option<()> {
        match condition {
            Formula::Number(holds) => (holds == 1).then_some(()),
            _ if self.needs.contains(&condition) => Some(()),
            _ => (condition.size() <= MAX_FORMULA && self.needs.len() < MAX_NEEDS).then(|| self.needs.push(condition)),
        }
    }

    /// Whether a launcher reads the conditions as they are meant. Its sizes are those that were asked for.
    pub fn suits(&self, entry: Entry) -> bool {
        let reads_size = self.needs.iter().flat_map(Formula::inputs).any(|input| matches!(input, Input::Size(_)));
        !(reads_size && entry.has_own_axes())
    }

    /// Takes back the conditions of a question that finds no answer.
    pub fn attempt<T>(&mut self, question: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let known = self.needs.len();
        let answer = question(self);
        if answer.is_none() && self.needs.len() > known {
            self.needs.truncate(known);
            self.polynomials.clear();
            self.intervals.clear();
        }
        answer
    }

    pub(super) fn atom(&mut self, atom: Atom<'c>) -> Polynomial {
        Polynomial::atom(self.atoms.iter().position(|known| *known == atom).unwrap_or_else(|| {
            self.atoms.push(atom);
            self.atoms.len() - 1
        }))
    }

    /// The global id along an axis.
    pub fn id(&mut self, axis: usize) -> Polynomial {
        self.atom(Atom::Quotient(axis, Term::ONE))
    }

    pub(super) fn is_uniform(&self, atom: usize) -> bool {
        matches!(self.atoms[atom], Atom::Uniform(_))
    }

    /// The counters and unknown values in a polynomial.
    pub fn values(&self, polynomial: &Polynomial) -> impl Iterator<Item = Value<'c>> {
        polynomial.atoms().filter_map(|atom| if let Atom::Value(value) = self.atoms[atom] { Some(value) } else { None })
    }

    /// The value of a polynomial that is the same in a whole launch.
    pub fn formula(&self, polynomial: &Polynomial) -> Option<Formula> {
        polynomial.terms().try_fold(Formula::from(0), |sum, term| {
            let product = term.atoms.iter().try_fold(Formula::from(term.factor), |product, &atom| {
                if let Atom::Uniform(formula) = &self.atoms[atom] { Some(product * formula.clone()) } else { None }
            });
            Some(sum + product?).filter(|sum| sum.size() <= MAX_FORMULA)
        })
    }

    /// A polynomial that equals the value modulo `2^bits`. The value has at least so many bits.
    pub fn modular(&mut self, value: Value<'c>, bits: u32) -> Polynomial {
        if let Some(known) = self.polynomials.get(&(value, bits)) {
            return known.clone();
        }
        self.depth += 1;
        let follows = self.depth <= MAX_DEPTH && value.ty().is_integer() && matches!(width(value), 8 | 16 | 32 | 64);
        let found = if follows { self.follow(value, bits) } else { None };
        self.depth -= 1;
        let polynomial = found.unwrap_or_else(|| self.atom(Atom::Value(value)));
        self.polynomials.insert((value, bits), polynomial.clone());
        polynomial
    }

    /// A polynomial that equals the value as it is read with this sign.
    pub fn exact(&mut self, value: Value<'c>, sign: Sign) -> Option<Polynomial> {
        self.within(value, sign, width(value))
    }

    /// The same, if the value is also a signed integer of at most `bits`.
    fn within(&mut self, value: Value<'c>, sign: Sign, bits: u32) -> Option<Polynomial> {
        let (polynomial, bits) = (self.modular(value, width(value)), bits.min(width(value)));
        let [least, most] = self.interval(&polynomial)?;
        let fits =
            matches!(most, Formula::Input(Input::Integer { bytes, .. }) if least == most && bytes as u32 * 8 <= bits);
        if sign == Sign::Unsigned || !fits {
            self.require(Formula::from(if sign == Sign::Signed { !greatest(bits) } else { 0 }).at_most(least))?;
        }
        if !fits {
            self.require(most.at_most(greatest(bits)))?;
        }
        Some(polynomial)
    }

    fn follow(&mut self, value: Value<'c>, bits: u32) -> Option<Polynomial> {
        use OpKind::*;
        let bytes = width(value) as usize / 8;
        let Some(op) = value.op() else {
            return self.input(value, Input::Integer { position: parameter(value)?, offset: 0, bytes });
        };
        match op.kind() {
            Constant => value.as_int().map(Polynomial::number),
            GlobalId => Some(self.id(op.keyword::<Axis>() as usize)),
            GlobalSize => self.input(value, Input::Size(op.keyword::<Axis>() as usize)),
            Length => self.input(value, Input::Length(parameter(op.operand(0))?)),
            Argument => {
                let (position, offset) = (parameter(op.operand(0))?, op.operand(1).as_unsigned()? as usize);
                self.input(value, Input::Integer { position, offset, bytes })
            }
            Narrow | TruncI | ExtSI | ExtUI | IndexCast | IndexCastUI | InRange => match op.operand(0) {
                source if width(source) >= bits => Some(self.modular(source, bits)),
                source if matches!(op.kind(), ExtUI | IndexCastUI) => self.exact(source, Sign::Unsigned),
                source => self.exact(source, Sign::Signed),
            },
            AddI | SubI | MulI | ShLI => {
                let a = self.modular(op.operand(0), bits);
                let result = match op.kind() {
                    AddI => a.plus(&self.modular(op.operand(1), bits)),
                    SubI => a.minus(&self.modular(op.operand(1), bits)),
                    MulI => a.times(&self.modular(op.operand(1), bits)),
                    _ => a.times(&Polynomial::number(power(op)?)),
                }?;
                let sum = self.formula(&result).filter(|_| result.terms().count() > 1);
                Some(sum.map_or(result, |sum| self.atom(Atom::Uniform(sum))))
            }
            Div | Rem | ShRSI | ShRUI | AndI => self.division(op),
            _ => {
                let (sign, operator) = extremum(op)?;
                let (a, b) = (self.small(op.operand(0), sign)?, self.small(op.operand(1), sign)?);
                Some(self.atom(Atom::Uniform(a.with(operator, b))))
            }
        }
    }

    fn input(&mut self, value: Value<'c>, input: Input) -> Option<Polynomial> {
        self.inputs.entry(input).or_insert(value);
        Some(self.atom(Atom::Uniform(input.into())))
    }

    /// A uniform value that fits 32 bits, so that a kernel can divide by it or compare it in those.
    fn small(&mut self, value: Value<'c>, sign: Sign) -> Option<Formula> {
        let polynomial = self.modular(value, width(value));
        let formula = self.formula(&polynomial)?;
        self.within(value, sign, 32).map(|_| formula)
    }

    /// A quotient or a remainder of some digits of an id, or of a uniform value, by a uniform value.
    fn division(&mut self, op: Op<'c>) -> Option<Polynomial> {
        let (source, is_remainder) = (op.operand(0), matches!(op.kind(), OpKind::Rem | OpKind::AndI));
        let dividend = self.modular(source, width(source));
        let digits = self.digits(&dividend);
        (digits.is_some() || self.formula(&dividend).is_some()).then_some(())?;
        let divisor = match op.kind() {
            OpKind::Div | OpKind::Rem => {
                self.small(op.operand(1), Sign::Unsigned)?;
                self.modular(op.operand(1), width(source))
            }
            OpKind::AndI => {
                let mask =
                    op.operand(1).as_int().filter(|&mask| (0..1 << 30).contains(&mask) && mask & (mask + 1) == 0);
                Polynomial::number(mask? + 1)
            }
            _ => Polynomial::number(power(op).filter(|&power| power <= 1 << 30)?),
        };
        let by = self.formula(&divisor)?;
        self.require(Formula::from(1).at_most(by.clone()))?;
        let Some(Digits { axis, low, high }) = digits else {
            let operator = if is_remainder { Operator::Rem } else { Operator::Div };
            let result = self.small(source, Sign::Unsigned)?.with(operator, by);
            return Some(self.atom(Atom::Uniform(result)));
        };
        if width(source) < 32 {
            self.exact(source, Sign::Unsigned)?;
        }
        let cut = low.times(&divisor.as_term().filter(|term| term.factor > 0)?)?;
        high.as_ref().is_none_or(|high| high.over(&cut).is_some()).then_some(())?;
        let (low, high) = if is_remainder { (low, Some(cut)) } else { (cut, high) };
        let all = self.atom(Atom::Quotient(axis, low.clone()));
        let Some(high) = high else { return Some(all) };
        all.minus(&Polynomial::from(high.over(&low)?).times(&self.atom(Atom::Quotient(axis, high)))?)
    }

    /// The digits of an id that a polynomial is.
    pub fn digits(&self, polynomial: &Polynomial) -> Option<Digits> {
        let quotient = |atom: usize| match &self.atoms[atom] {
            Atom::Quotient(axis, divisor) => Some((*axis, divisor.clone())),
            _ => None,
        };
        let first = polynomial.atoms().find(|&atom| polynomial.factor(&[atom]) == 1 && quotient(atom).is_some())?;
        let ((axis, low), rest) = (quotient(first)?, Polynomial::atom(first).minus(polynomial)?);
        if rest.as_number() == Some(0) {
            return Some(Digits { axis, low, high: None });
        }
        let second = rest.atoms().find(|&atom| !self.is_uniform(atom))?;
        let (_, high) = quotient(second).filter(|found| found.0 == axis)?;
        let is_remainder = Polynomial::from(high.over(&low)?).times(&Polynomial::atom(second))? == rest;
        is_remainder.then_some(Digits { axis, low, high: Some(high) })
    }

    /// Bounds on a polynomial that is linear in what is not uniform.
    pub fn interval(&mut self, polynomial: &Polynomial) -> Option<Interval> {
        if let Some(Digits { low, high: Some(high), .. }) = self.digits(polynomial) {
            return Some([0.into(), self.formula(&high.over(&low)?.into())? - 1]);
        }
        polynomial.terms().try_fold([0, 0].map(Formula::from), |[least, most], term| {
            let (uniform, varying): (Vec<_>, Vec<_>) = term.atoms.iter().partition(|&&atom| self.is_uniform(atom));
            let factor = self.formula(&Term { atoms: uniform, ..term }.into())?;
            let [low, high] = match varying[..] {
                [] => [factor.clone(), factor],
                [atom] => match (self.bounds(atom)?.map(|end| factor.clone() * end), factor) {
                    ([first, last], Formula::Number(0..)) => [first, last],
                    ([first, last], Formula::Number(_)) => [last, first],
                    ([first, last], _) => {
                        [Operator::Min, Operator::Max].map(|pick| first.clone().with(pick, last.clone()))
                    }
                },
                _ => return None,
            };
            Some([least + low, most + high]).filter(|ends| ends.iter().all(|end| end.size() <= MAX_FORMULA))
        })
    }

    fn bounds(&mut self, atom: usize) -> Option<Interval> {
        match self.atoms[atom].clone() {
            Atom::Uniform(formula) => Some([formula.clone(), formula]),
            Atom::Twin(other) => self.bounds(other),
            Atom::Quotient(axis, divisor) => {
                Some([0.into(), (self.extents[axis].clone() - 1).with(Operator::Div, self.formula(&divisor.into())?)])
            }
            Atom::Value(value) if let Some(op) = value.op() => self.extremum_bounds(op),
            Atom::Value(value) => {
                let owner = Some(value.block().parent()).filter(|owner| owner.kind() == OpKind::For);
                self.counter(owner.map(For).filter(|op| op.counter() == value)?)
            }
        }
    }

    fn extremum_bounds(&mut self, op: Op<'c>) -> Option<Interval> {
        let (sign, operator) = extremum(op).filter(|_| self.depth < MAX_DEPTH)?;
        if let Some(known) = self.intervals.get(&op.result()) {
            return known.clone();
        }
        self.depth += 1;
        let [a, b] = [0, 1].map(|side| self.exact(op.operand(side), sign).and_then(|side| self.interval(&side)));
        self.depth -= 1;
        let found = a.zip(b).map(|(a, b)| [0, 1].map(|end| a[end].clone().with(operator, b[end].clone())));
        self.intervals.insert(op.result(), found.clone());
        found
    }

    /// Bounds on the counter of a loop, which then does not wrap.
    pub fn counter(&mut self, op: For<'c>) -> Option<Interval> {
        if let Some(known) = self.intervals.get(&op.counter()) {
            return known.clone();
        }
        let mut find = || {
            let step = op.step().as_int().filter(|&step| step > 0)?;
            let (lower, upper) = (self.exact(op.lower(), op.sign())?, self.exact(op.upper(), op.sign())?);
            let ([first, _], [_, end]) = (self.interval(&lower)?, self.interval(&upper)?);
            if step > 1 {
                self.require(end.clone().at_most(greatest(width(op.counter())) - step))?;
            }
            Some([first, end - 1])
        };
        let found = find();
        self.intervals.insert(op.counter(), found.clone());
        found
    }
}

/// The position of a value among the parameters of its function.
fn parameter(value: Value) -> Option<usize> {
    (value.op().is_none() && value.block().parent().kind() == OpKind::Func).then(|| value.position())
}

/// What a shift by a constant multiplies or divides by.
fn power(shift: Op) -> Option<i64> {
    shift.operand(1).as_unsigned().filter(|&count| count < u64::from(width(shift.result()) - 1)).map(|count| 1 << count)
}

/// How a minimum or maximum of integers compares, and which it is.
pub(super) fn extremum(op: Op) -> Option<(Sign, Operator)> {
    Some(match op.kind() {
        OpKind::MinSI => (Sign::Signed, Operator::Min),
        OpKind::MinUI => (Sign::Unsigned, Operator::Min),
        OpKind::MaxSI => (Sign::Signed, Operator::Max),
        OpKind::MaxUI => (Sign::Unsigned, Operator::Max),
        _ => return None,
    })
}
