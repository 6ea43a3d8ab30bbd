//! An integer as a sum of multiples of other values.

use hat_dialect::{Builder, OpKind, Sign, Type, Value};

/// How many ops deep a sum is followed. Shared terms would otherwise make the walk exponential.
const MAX_DEPTH: u32 = 10;

/// `constant + Σ factor * value`, modulo the width of the type.
#[derive(Clone, Debug, Default)]
pub struct Linear<'c> {
    /// Each value once, with a factor that is not 0. `i64` and `index` may be mixed.
    pub terms: Vec<(Value<'c>, i64)>,
    pub constant: i64,
}

impl<'c> Linear<'c> {
    pub fn of(value: Value<'c>) -> Self {
        Self::of_terms(&[(value, 1)])
    }

    pub fn difference(a: Value<'c>, b: Value<'c>) -> Self {
        Self::of_terms(&[(a, 1), (b, -1)])
    }

    fn of_terms(terms: &[(Value<'c>, i64)]) -> Self {
        let mut sum = Self::default();
        terms.iter().for_each(|&(value, factor)| sum.add(value, factor, MAX_DEPTH));
        let unused = 64 - terms[0].0.ty().bits().unwrap_or(64);
        sum.constant = sum.constant << unused >> unused;
        sum.terms.retain(|&(_, factor)| factor << unused != 0);
        sum
    }

    fn add(&mut self, value: Value<'c>, factor: i64, depth: u32) {
        if let Some(constant) = value.as_int() {
            self.constant = self.constant.wrapping_add(constant.wrapping_mul(factor));
            return;
        }
        let cast = value.defined_by(OpKind::IndexCastUI).or(value.defined_by(OpKind::IndexCast));
        if let Some(source) = cast.map(|cast| cast.operand(0)).filter(|source| source.ty().bits() == value.ty().bits())
        {
            return self.add(source, factor, depth);
        }
        let op = value.op().filter(|op| depth > 0 && op.operand_count() == 2);
        let parts = op.and_then(|op| {
            let (a, b) = (op.operand(0), op.operand(1));
            match op.kind() {
                OpKind::AddI => Some(vec![(a, 1), (b, 1)]),
                OpKind::SubI => Some(vec![(a, 1), (b, -1)]),
                OpKind::MulI => Some(vec![b.as_int().map(|by| (a, by)).or(a.as_int().map(|by| (b, by)))?]),
                OpKind::ShLI => Some(vec![(
                    a,
                    1 << b.as_unsigned().filter(|&count| Some(count as u32) < a.ty().bits() && count < 64)?,
                )]),
                _ => None,
            }
        });
        match (parts, self.terms.iter_mut().find(|term| term.0 == value)) {
            (Some(parts), _) => {
                parts.into_iter().for_each(|(part, by)| self.add(part, factor.wrapping_mul(by), depth - 1))
            }
            (None, Some(term)) => term.1 = term.1.wrapping_add(factor),
            (None, None) => self.terms.push((value, factor)),
        }
    }

    /// Whether the sum is always a multiple of this power of two.
    pub fn is_multiple_of(&self, power: u64) -> bool {
        let zeros = |value: Value| {
            let mask = value.defined_by(OpKind::AndI).and_then(|op| op.operand(1).as_int());
            mask.map_or(0, i64::trailing_zeros)
        };
        let terms = self.terms.iter().map(|&(value, factor)| factor.trailing_zeros() + zeros(value));
        terms.chain([self.constant.trailing_zeros()]).all(|zeros| zeros >= power.ilog2())
    }

    /// Whether the two differ by a constant.
    pub fn has_terms_of(&self, other: &Self) -> bool {
        self.terms.len() == other.terms.len() && self.terms.iter().all(|term| other.terms.contains(term))
    }

    /// This sum less the other, if that is a constant.
    pub fn distance_from(&self, other: &Self) -> Option<i64> {
        self.constant.checked_sub(other.constant).filter(|_| self.has_terms_of(other))
    }

    /// Builds the sum of the terms, without the constant.
    pub fn build_terms(&self, b: Builder<'c>, ty: Type<'c>) -> Value<'c> {
        self.terms.iter().fold(b.zero(ty), |sum, &(value, factor)| {
            b.add(sum, b.mul_int(b.resize(Sign::Unsigned, value, ty), factor))
        })
    }

    /// Builds the whole sum, in which terms have cancelled.
    pub fn rebuild(&self, b: Builder<'c>, ty: Type<'c>) -> Value<'c> {
        b.add_int(self.build_terms(b, ty), self.constant)
    }
}
