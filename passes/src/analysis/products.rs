//! The loops that matrix units can run: sums of products of halves in f32, or of bytes in i32.

use super::tiles::{Candidate, Facts, Read, Sharing};
use super::{Change, Linear, Recurrences, Step, undoes_narrowed_id};
use crate::Target;
use hat_dialect::{Axis, Entry, Float, For, Op, OpKind, Sign, Tile, TileElement, TileProduct, TypeKind, Value};
use hat_runtime::{Grouping, Variant};

/// The tiles of each factor that are on their way to threadgroup memory.
pub const AHEAD: u32 = 2;

/// Which neighbours of an element are its neighbours in memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dense {
    /// Those of the next iterations.
    Iterations,
    /// Those of the next work-items.
    Items,
    Neither,
}

pub struct Factor<'c> {
    pub read: Read<'c>,
    /// The axis along which it differs.
    pub axis: Axis,
    pub element: TileElement,
    pub dense: Dense,
    /// Whether its subscript gains the same in each iteration, modulo the width of its type.
    pub is_linear: bool,
}

pub struct Product<'c> {
    pub op: For<'c>,
    /// That of the rows, and that of the columns.
    pub factors: [Factor<'c>; 2],
}

impl<'c> Product<'c> {
    /// The first loop of a kernel that is one, or else the last that has the arithmetic and what stands in its way.
    pub fn find(entry: Entry<'c>) -> Result<Self, Option<(Op<'c>, &'static str)>> {
        let (mut facts, mut refusal) = (None, None);
        for op in entry.op().find(OpKind::For).into_iter().map(For) {
            let Some(elements) = multiplied(op) else { continue };
            match Self::new(entry, op, elements, facts.get_or_insert_with(|| Facts::new(entry))) {
                Ok(product) => return Ok(product),
                Err(why) => refusal = Some((op.0, why)),
            }
        }
        Err(refusal)
    }

    fn new(entry: Entry<'c>, op: For<'c>, elements: [Element<'c>; 2], facts: &Facts<'c>) -> Result<Self, &'static str> {
        let require = |holds: bool, why| if holds { Ok(()) } else { Err(why) };
        let may_regroup = entry.op().config().is_some_and(|config| config.tensor_fp);
        require(may_regroup || elements[0].1.size() == 1, "that would change its rounding, which takes --fp tensor")?;
        require(entry.variant() == Variant::Fast, "this variant allows one buffer for two parameters")?;
        require(entry.grouping() == Grouping::Free && !entry.is_once(), "the kernel observes its groups")?;
        require(super::widths::obstacle(entry).is_none(), "the kernel has an op that is not known")?;
        let (mut reads, recurrences) = (Candidate::new(op, facts)?.reads, Recurrences::new(op));
        let mut factor = |axis| {
            let along = |read: &Read| matches!(read.sharing, Sharing::Along(own, _) if own == axis);
            let is_window = |read: &Read| matches!(read.sharing, Sharing::Window(_)) && axis == Axis::X;
            let read = reads.swap_remove(reads.iter().position(|read| along(read) || is_window(read))?);
            let element = elements.iter().find(|element| element.0 == read.access.op)?.1;
            let dense = match recurrences.growth(read.access.offset) {
                Some(bytes) if bytes == i64::from(element.size()) => Dense::Iterations,
                _ if read.sharing == Sharing::Along(axis, true) && is_affine(&read, axis, facts) => Dense::Items,
                _ => Dense::Neither,
            };
            let (is_linear, is_array) =
                (is_linear(&read, &recurrences), matches!(read.buffer.ty().kind(), TypeKind::Ref { .. }));
            is_array.then_some(Factor { read, axis, element, dense, is_linear })
        };
        let factors = factor(Axis::Y).zip(factor(Axis::X));
        Ok(Self {
            op,
            factors: factors.ok_or("its factors are not an array for the rows and one for the columns")?.into(),
        })
    }

    /// The tiles for a group, or why there are none.
    pub fn tiles(&self, group: [u32; 3], target: &Target) -> Result<TileProduct, &'static str> {
        let [across @ (64 | 128 | 256), down @ (64 | 128 | 256), 1] = group else {
            return Err("a group for matrix units is 64, 128 or 256 work-items wide and high");
        };
        let [rows, columns] = [(&self.factors[0], down), (&self.factors[1], across)].map(|(factor, extent)| Tile {
            element: factor.element,
            extent,
            is_transposed: factor.dense == Dense::Items && factor.element.size() == 2,
        });
        let warp_rows = if target.has_warp_groups() && rows.element.size() == 2 { 16 } else { 32 };
        let tiles = TileProduct { rows, columns, warp_rows };
        match room(tiles) <= target.threadgroup_bytes {
            true => Ok(tiles),
            false => Err("the tiles for this group do not fit in threadgroup memory"),
        }
    }
}

/// The work-items of a thread. A warp has 16 whole rows.
pub fn width(tiles: TileProduct) -> [u32; 2] {
    [tiles.columns.extent / 32, 16]
}

/// From one row of sums to the next. The rows that a warp stores together are in different banks.
pub fn sums_pitch(tiles: TileProduct) -> u32 {
    4 * (tiles.columns.extent + 8)
}

/// The multiplications that are still under way when the next starts. A group of the larger kind has a multiprocessor
/// to itself, so no other fills its gaps.
pub fn pending(tiles: TileProduct) -> u32 {
    (tiles.is_for_warp_groups() && tiles.rows.extent + tiles.columns.extent == 384).into()
}

/// The tiles of each factor that are in threadgroup memory at a time.
pub fn stages(tiles: TileProduct) -> u32 {
    AHEAD + 1 + pending(tiles)
}

/// The threadgroup memory for the tiles, and after them for the sums.
pub fn room(tiles: TileProduct) -> u64 {
    (stages(tiles) * (tiles.rows.bytes() + tiles.columns.bytes())).max(tiles.rows.extent * sums_pitch(tiles)).into()
}

/// Whether an offset keeps its stride even for a work-item that a guard keeps out, whose subscript may be negative.
fn is_affine<'c>(read: &Read<'c>, axis: Axis, facts: &Facts<'c>) -> bool {
    let extends_zeros = |op: Op| matches!(op.kind(), OpKind::ExtUI | OpKind::IndexCastUI) && !undoes_narrowed_id(op);
    let mut terms = Linear::of(read.access.offset).terms.into_iter().map(|(term, _)| term);
    !terms.any(|term| facts.step(term, axis) != Step::Uniform && term.op().is_some_and(extends_zeros))
}

fn is_linear<'c>(read: &Read<'c>, recurrences: &Recurrences<'c>) -> bool {
    let mut terms = Linear::of(read.access.offset).terms;
    terms.retain(|&(term, _)| recurrences.change(term) != Change::None);
    let subscript = |term: Value<'c>| term.defined_by(OpKind::InRange).map_or(term, |op| op.operand(0));
    matches!(terms[..], [(term, _)] if recurrences.change(subscript(term)) == Change::Linear)
}

/// A read, and what it is extended as.
type Element<'c> = (Op<'c>, TileElement);

/// The two factors of a loop that carries nothing but the sum of their products.
pub fn multiplied(op: For) -> Option<[Element; 2]> {
    let [sum] = op.carried()[..] else { return None };
    let update = op.body().terminator().operand(0).op()?;
    let product = match (update.kind(), &update.operands()[..]) {
        (OpKind::Fma, &[_, _, last]) if last == sum => update,
        (OpKind::AddF | OpKind::AddI, &[old, term] | &[term, old]) if old == sum => term.op()?,
        _ => return None,
    };
    let factors = match (product.kind(), sum.ty().kind()) {
        (OpKind::MulF | OpKind::Fma, TypeKind::Float(Float::F32))
            if (product.kind() == OpKind::Fma) == (product == update) =>
        {
            let halves = [half(product.operand(0))?, half(product.operand(1))?];
            (halves[0].1 == halves[1].1).then_some(halves)?
        }
        (OpKind::MulI, TypeKind::Int(32)) => [byte(product.operand(0))?, byte(product.operand(1))?],
        // A product of bytes fits 16 bits, and is unsigned if both of them are.
        (OpKind::ExtSI | OpKind::ExtUI, TypeKind::Int(32)) => {
            let short = product.operand(0).defined_by(OpKind::MulI).filter(|op| op.result().ty().bits() == Some(16))?;
            let bytes = [byte(short.operand(0))?, byte(short.operand(1))?];
            let is_unsigned = bytes.iter().all(|byte| byte.1 == TileElement::Byte(Sign::Unsigned));
            (is_unsigned == (product.kind() == OpKind::ExtUI)).then_some(bytes)?
        }
        _ => return None,
    };
    factors.iter().all(|factor| factor.0.parent() == Some(op.0)).then_some(factors)
}

fn half(value: Value) -> Option<Element> {
    let read = value.defined_by(OpKind::Convert).or(value.defined_by(OpKind::ExtF))?.operand(0);
    Some((read.defined_by(OpKind::Read)?, TileElement::Half(read.ty().float().filter(|float| float.bits() == 16)?)))
}

fn byte(value: Value) -> Option<Element> {
    let signed = value.defined_by(OpKind::ExtSI).map(|op| (op, Sign::Signed));
    let (extension, sign) = signed.or(value.defined_by(OpKind::ExtUI).map(|op| (op, Sign::Unsigned)))?;
    let read = extension.operand(0).defined_by(OpKind::Read).filter(|read| read.result().ty().bits() == Some(8))?;
    Some((read, TileElement::Byte(sign)))
}
