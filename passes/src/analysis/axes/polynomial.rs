//! Polynomials with whole coefficients. An operation gives `None` where its result would be too large.

use std::collections::BTreeMap;

const MAX_TERMS: usize = 32;
const MAX_DEGREE: usize = 8;

/// A coefficient times a product of atoms, which are numbered and in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term {
    pub atoms: Vec<usize>,
    pub factor: i64,
}

impl Term {
    pub const ONE: Self = Self { atoms: Vec::new(), factor: 1 };

    pub fn times(&self, other: &Self) -> Option<Self> {
        let mut atoms = [&self.atoms[..], &other.atoms].concat();
        atoms.sort_unstable();
        let factor = self.factor.checked_mul(other.factor).filter(|&factor| factor != i64::MIN)?;
        (atoms.len() <= MAX_DEGREE).then_some(Self { atoms, factor })
    }

    /// The quotient, if nothing remains.
    pub fn over(&self, divisor: &Self) -> Option<Self> {
        let mut atoms = self.atoms.clone();
        for atom in &divisor.atoms {
            atoms.remove(atoms.iter().position(|own| own == atom)?);
        }
        (self.factor.checked_rem(divisor.factor)? == 0).then(|| Self { atoms, factor: self.factor / divisor.factor })
    }

    /// Sorts a positive term after those that divide it.
    pub fn rank(&self) -> (usize, i64, Vec<usize>) {
        (self.atoms.len(), self.factor, self.atoms.clone())
    }
}

/// A sum of terms, none of which is 0.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Polynomial(BTreeMap<Vec<usize>, i64>);

impl From<Term> for Polynomial {
    fn from(term: Term) -> Self {
        Self((term.factor != 0).then_some((term.atoms, term.factor)).into_iter().collect())
    }
}

impl Polynomial {
    pub fn number(factor: i64) -> Self {
        Term { factor, ..Term::ONE }.into()
    }

    pub fn atom(atom: usize) -> Self {
        Term { atoms: vec![atom], factor: 1 }.into()
    }

    pub fn sum(terms: impl IntoIterator<Item = Option<Term>>) -> Option<Self> {
        let mut sum = Self::default();
        for term in terms {
            let Term { mut atoms, factor } = term?;
            atoms.sort_unstable();
            let total = sum.0.entry(atoms).or_default();
            *total = total.checked_add(factor).filter(|&total| total != i64::MIN)?;
        }
        sum.0.retain(|_, factor| *factor != 0);
        (sum.0.len() <= MAX_TERMS).then_some(sum)
    }

    pub fn terms(&self) -> impl Iterator<Item = Term> {
        self.0.iter().map(|(atoms, &factor)| Term { atoms: atoms.clone(), factor })
    }

    pub fn atoms(&self) -> impl Iterator<Item = usize> {
        self.0.keys().flatten().copied()
    }

    /// The coefficient of a product of atoms.
    pub fn factor(&self, atoms: &[usize]) -> i64 {
        self.0.get(atoms).copied().unwrap_or(0)
    }

    /// What multiplies a product of atoms, in the terms that have it.
    pub fn coefficient(&self, of: &Self) -> Option<Self> {
        let of = of.as_term()?;
        Self::sum(self.terms().filter_map(|term| term.over(&of)).map(Some))
    }

    pub fn as_number(&self) -> Option<i64> {
        self.atoms().next().is_none().then(|| self.factor(&[]))
    }

    pub fn as_term(&self) -> Option<Term> {
        self.terms().next().filter(|_| self.0.len() == 1)
    }

    pub fn plus(&self, other: &Self) -> Option<Self> {
        Self::sum(self.terms().chain(other.terms()).map(Some))
    }

    pub fn minus(&self, other: &Self) -> Option<Self> {
        self.plus(&other.times(&Self::number(-1))?)
    }

    pub fn times(&self, other: &Self) -> Option<Self> {
        Self::sum(self.terms().flat_map(|ours| other.terms().map(move |theirs| ours.times(&theirs))))
    }

    /// This with a polynomial in the place of each atom.
    pub fn substitute(&self, replacement: impl Fn(usize) -> Self) -> Option<Self> {
        self.terms().try_fold(Self::default(), |sum, Term { atoms, factor }| {
            sum.plus(
                &atoms.into_iter().try_fold(Self::number(factor), |product, atom| product.times(&replacement(atom)))?,
            )
        })
    }
}
