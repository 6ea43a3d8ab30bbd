//! What `hat.dot`, `hat.pick` and the ops for matrix units mean, in plain ops. The interpreter runs these.

use hat_dialect::IntPredicate::Ult;
use hat_dialect::{Builder, Dot, Op, OpKind, Sign, SubgroupKind, Tile, TileElement, TileProduct, Value};

/// Whether it is one of them.
pub fn is_tile_op(op: Op) -> bool {
    spelling(op.kind()).is_some()
}

/// Replaces each of them. A copy is complete at once, and products are summed in order.
pub fn spell_out(root: Op) {
    for op in root.walk() {
        if let Some(replace) = spelling(op.kind()) {
            replace(op);
        }
    }
}

fn spelling(kind: OpKind) -> Option<fn(Op)> {
    Some(match kind {
        OpKind::AwaitCopies | OpKind::AwaitSums => |op| op.replace(&op.operands()),
        OpKind::CopyBytes => copy_bytes,
        OpKind::Dot => |op| op.replace(&[Dot::spell_out(op)]),
        OpKind::Pick => |op| op.replace(&[Builder::before(op).pick_by_lane(op.operand(0), op.operand(1))]),
        OpKind::MultiplyFragments => multiply_fragments,
        OpKind::MultiplyTiles => |op| op.replace(&[multiply(op)]),
        _ => return None,
    })
}

fn copy_bytes(op: Op) {
    let b = Builder::before(op);
    let count = b.splat(op.operand(4), Tile::PIECE);
    let (wanted, bytes) = (b.cmp(Ult, b.ramp(count.ty(), 1), count), b.ir().int(8).vector(Tile::PIECE));
    let piece = b.read(op.operand(2), op.operand(3), Some(wanted), bytes);
    let accesses = piece.op().into_iter().chain([b.write(op.operand(0), op.operand(1), None, piece)]);
    accesses.for_each(|access| access.set_attr("align", b.ir().i64_attr(Tile::PIECE.into())));
    op.erase();
}

fn multiply<'c>(op: Op<'c>) -> Value<'c> {
    let (b, product) = (Builder::before(op), TileProduct::of(op).expect("the op is verified"));
    let (origin, word) = (product.origin(b, op.operand(4)), b.ir().int(32));
    let bounds = [0, product.rows.depth(), 1].map(|bound| b.int(word, bound.into()));
    b.for_loop(Sign::Signed, bounds, &[op.operand(0)], |b, k, sums| {
        let factors = |side: usize, tile: Tile| {
            let distances: Vec<_> = product.distances().map(|distance| distance[side]).collect();
            let mut distinct = distances.clone();
            distinct.sort_unstable();
            distinct.dedup();
            let positions: Vec<_> = distinct.iter().map(|&by| b.add_int(origin[side], by.into())).collect();
            let lanes = positions.len() as u32;
            let within =
                b.resize(Sign::Unsigned, tile.offset(b, b.vector_of(&positions), b.splat(k, lanes)), b.ir().index());
            let read = |ty: hat_dialect::Type<'c>| {
                b.read(op.operand(1), b.add(b.splat(op.operand(2 + side), lanes), within), None, ty.vector(lanes))
            };
            let values = match tile.element {
                TileElement::Half(float) => b.convert(None, read(b.ir().float(float)), sums[0].ty().lane()),
                TileElement::Byte(sign) => b.resize(sign, read(b.ir().int(8)), word),
            };
            b.shuffle(values, values, distances.iter().map(|by| distinct.partition_point(|other| other < by) as u32))
        };
        vec![b.add(sums[0], b.mul(factors(0, product.rows), factors(1, product.columns)))]
    })[0]
}

/// Replaces a `hat.multiply_fragments` by reads of other lanes, and sums in order.
pub fn multiply_fragments(op: Op) {
    let (b, operands) = (Builder::before(op), op.operands());
    let (word, mut sums) = (b.ir().int(32), operands[16..].to_vec());
    let widened =
        operands[..16].iter().map(|&it| if it.ty() == sums[0].ty() { it } else { b.convert(None, it, sums[0].ty()) });
    let (factors, lane): (Vec<_>, _) = (widened.collect(), b.resize(Sign::Unsigned, b.lane_id(), word));
    let [first_of_row, within_row] = [!3, 3].map(|mask| b.and(lane, b.int(word, mask)));
    for k in 0..16 {
        let read = |element: usize, lane| b.subgroup(SubgroupKind::Read, factors[element], Some(lane));
        let (beside, above) = (b.add_int(first_of_row, k as i64 % 8 / 2), b.add_int(within_row, k as i64 % 8 * 4));
        let of_rows = [0, 2].map(|row| read(row + k / 8 * 4 + k % 2, beside));
        let of_columns = [0, 1, 4, 5].map(|column| read(8 + column + k / 8 * 2, above));
        for (element, sum) in sums.iter_mut().enumerate() {
            *sum = b.add(*sum, b.mul(of_rows[element / 2 % 2], of_columns[element / 4 * 2 + element % 2]));
        }
    }
    op.replace(&sums);
}
