//! `hat-split-ids`: makes axes of the digits into which a kernel takes its ids apart with `/` and `%`.
//!
//! That is done only where it shows a product: a loop with a read that is the same along the lowest digit, and one that
//! is the same along another. These two become x and y, and z runs over all other digits. The launch must hold a whole
//! number of the highest digit, once it is cut to the kernel's own guard.

use crate::analysis::axes::{Digits, Limit, MIN_LANES, Sources, Symbols, Term, limits, may_change};
use crate::analysis::stage::work_item_kernels;
use crate::rewrite::axes::Formulas;
use crate::rewrite::simplify::simplify;
use crate::step::Step;
use hat_dialect::{Builder, Entry, OpKind, Stage, Value};
use hat_runtime::{Axes, Formula, Input, Operator};
use std::array;

pub static PASS: Step = Step {
    name: "hat-split-ids",
    summary: "Make axes of the digits of a flat id, where work-items then share loads",
    needs: Stage::Checked,
    run: |root, _| {
        let suits = |&entry: &Entry| may_change(entry) && !entry.op().find(OpKind::For).is_empty();
        for entry in work_item_kernels(root).into_iter().filter(suits) {
            if let Err(why) = split(entry) {
                entry.op().remark(format!("the quotients and remainders of ids are no axes: {why}"));
            }
        }
        Ok(())
    },
    ..Step::PLAIN
};

const MAX_DIGITS: usize = 12;

/// One digit of an id.
struct Digit {
    axis: usize,
    /// What it is multiplied by in the id.
    weight: Term,
    /// How many values it has.
    radix: Formula,
    /// Whether the kernel can compute that, which it cannot from the sizes that were asked for.
    is_known: bool,
}

impl Digit {
    fn is_among(&self, digits: &Digits) -> bool {
        let is_below = digits.high.as_ref().is_none_or(|high| self.weight.over(high).is_none());
        self.axis == digits.axis && self.weight.over(&digits.low).is_some() && is_below
    }
}

fn split(entry: Entry) -> Result<(), &'static str> {
    let mut symbols = Symbols::new();
    let parts = parts(entry, &mut symbols);
    let is_whole = |(_, part): &(Value, Digits)| part.low == Term::ONE && part.high.is_none();
    if parts.iter().all(is_whole) || parts.iter().all(|(_, part)| part.axis != 0) {
        return Ok(());
    }
    if !entry.op().find(OpKind::GlobalSize).is_empty() {
        return Err("the kernel reads the global size");
    }
    let limits = limits(entry, &mut symbols);
    let mut digits = digits(&parts, &limits, &mut symbols).ok_or("their divisors are not multiples of each other")?;

    let bits =
        |chosen: &dyn Fn(&Digit) -> bool| (0..digits.len()).filter(|&at| chosen(&digits[at])).map(|at| 1 << at).sum();
    let sources = Sources::new(entry, parts.iter().map(|(value, part)| (*value, bits(&|digit| digit.is_among(part)))));
    let [old_x, old_y] = [0, 1].map(|axis| bits(&|digit| digit.axis == axis));
    if sources.product(entry.op(), old_x, old_y).is_some() {
        return Err("work-items share loads along x and y as it is");
    }
    let product = (1..digits.len()).find_map(|y| Some((y, sources.product(entry.op(), 1, 1 << y)?)));
    let (y, product) = product.ok_or("no loop would share its loads along two of them")?;
    digits[1..=y].rotate_right(1);
    digits[2..].sort_by_key(|digit| !digit.is_known);
    if digits[2..].iter().filter(|digit| !digit.is_known).count() > 1 {
        return Err("no guard gives the sizes of the launch");
    }
    let wants = digits[..2].iter().map(|digit| Formula::from(MIN_LANES).at_most(digit.radix.clone()));
    let wants: Vec<_> = wants.filter(|want| *want != 1.into()).collect();
    if wants.contains(&0.into()) {
        return Err("they have few values");
    }

    let (values, depth) = values(&digits);
    let formula = |part: &Digits| {
        let mut own = digits.iter().zip(&values).filter(|(digit, _)| digit.is_among(part));
        own.try_fold(Formula::from(0), |sum, (digit, value)| {
            Some(sum + value.clone() * symbols.formula(&digit.weight.over(&part.low)?.into())?)
        })
    };
    let ids: Option<Vec<_>> = (0..3).map(|axis| formula(&Digits { axis, low: Term::ONE, high: None })).collect();
    let new: Option<Vec<_>> = parts.iter().map(|(_, part)| formula(part)).collect();
    let (ids, new) = ids.zip(new).ok_or("their divisors take too long to compute")?;

    product.remark("two digits of the ids are the x and y axes of the launch: work-items share the loads in this loop");
    let mut formulas = Formulas::new(entry, symbols.inputs, 32);
    for ((value, _), new) in parts.iter().zip(&new) {
        value.replace_uses(formulas.build(new, value.ty()));
    }
    for Limit { test, passes, .. } in limits.into_iter().flatten() {
        test.replace_uses(Builder::at_start(entry.0.body()).bool(passes));
    }
    let sizes = [digits[0].radix.clone(), digits[1].radix.clone(), depth];
    entry.set_grouping(entry.grouping());
    entry.set_axes(&Axes { sizes, ids: array::from_fn(|axis| ids[axis].clone()), needs: symbols.needs, wants });
    simplify(entry.0);
    Ok(())
}

/// The values that are some digits of an id, the ids themselves among them.
fn parts<'c>(entry: Entry<'c>, symbols: &mut Symbols<'c>) -> Vec<(Value<'c>, Digits)> {
    let mut found = Vec::<(Value, Digits)>::new();
    for op in entry.0.body().walk().into_iter().filter(|op| op.is_pure()) {
        let follows = op.operands().iter().any(|operand| found.iter().any(|(value, _)| value == operand));
        if let [value] = op.results()[..]
            && let Some(bits) = value.ty().bits().filter(|_| value.ty().is_integer())
            && (follows || op.kind() == OpKind::GlobalId)
        {
            let digits = symbols.attempt(|symbols| {
                let polynomial = symbols.modular(value, bits);
                symbols.digits(&polynomial)
            });
            found.extend(digits.map(|digits| (value, digits)));
        }
    }
    found
}

/// The digits of all axes, lowest first.
fn digits(parts: &[(Value, Digits)], limits: &[Option<Limit>; 3], symbols: &mut Symbols) -> Option<Vec<Digit>> {
    let mut digits = Vec::new();
    for (axis, limit) in limits.iter().enumerate() {
        let own = parts.iter().map(|(_, part)| part).filter(|part| part.axis == axis);
        let mut weights: Vec<_> = own.flat_map(|part| part.high.iter().chain([&part.low])).cloned().collect();
        weights.sort_by_key(Term::rank);
        weights.dedup();
        let mut count = Formula::from(Input::Size(axis));
        if weights.is_empty() {
            symbols.require(count.at_most(1))?;
            continue;
        }
        if let Some(limit) = limit {
            let asked = std::mem::replace(&mut count, symbols.formula(&limit.count)?);
            symbols.require(count.clone().at_most(asked))?;
        }
        for (position, weight) in weights.iter().enumerate() {
            let next = weights.get(position + 1);
            let radix = match (next, limit.as_ref().and_then(|limit| limit.count.as_term()?.over(weight))) {
                (Some(next), _) => symbols.formula(&next.over(weight)?.into())?,
                (None, Some(quotient)) => symbols.formula(&quotient.into())?,
                (None, None) => {
                    let unit = symbols.formula(&weight.clone().into())?;
                    symbols.require(count.clone().with(Operator::Rem, unit.clone()).at_most(0))?;
                    count.clone().with(Operator::Div, unit)
                }
            };
            symbols.require(Formula::from(1).at_most(radix.clone()))?;
            digits.push(Digit { axis, weight: weight.clone(), radix, is_known: next.is_some() || limit.is_some() });
        }
    }
    (digits.len() <= MAX_DIGITS).then_some(digits)
}

/// Each digit from the new ids, where the first two are x and y, and the size of z.
fn values(digits: &[Digit]) -> (Vec<Formula>, Formula) {
    let (mut values, mut depth) = (vec![Input::Id(0).into(), Input::Id(1).into()], Formula::from(1));
    for digit in &digits[2..] {
        let rest = Formula::from(Input::Id(2)).with(Operator::Div, depth.clone());
        values.push(if values.len() + 1 == digits.len() {
            rest
        } else {
            rest.with(Operator::Rem, digit.radix.clone())
        });
        depth = depth * digit.radix.clone();
    }
    (values, depth)
}
