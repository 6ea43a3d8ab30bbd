//! The ops for matrix units: `cp.async`, and `ldmatrix` with `mma.sync`, or on sm_90 `wgmma`. And `dp4a`.

use crate::backend::gpu::{GLOBAL_SPACE, SHARED_SPACE};
use crate::convert::Kernel;
use crate::convert::llvm::{self, Llvm};
use hat_dialect::{Builder, Dot, Op, OpKind, Sign, Tile, TileElement, TileProduct, Value};
use hat_passes::Target;
use std::ops::Range;

/// The bytes of factors that one instruction takes for each row.
const STEP_BYTES: u32 = 32;
/// The rows that four warps multiply together.
const GROUP_ROWS: u32 = 64;

pub fn convert<'c>(op: Op<'c>, kernel: &Kernel<'c>, target: &Target) -> Vec<Value<'c>> {
    let (b, l) = (Builder::before(op), Llvm(Builder::before(op)));
    match op.kind() {
        OpKind::CopyBytes => {
            let from = address(b, op.operand(2), op.operand(3), GLOBAL_SPACE, 64);
            let to = address(b, op.operand(0), op.operand(1), SHARED_SPACE, 32);
            l.assembly("cp.async.cg.shared.global [$0], [$1], 16, $2;", "r,l,r", &[to, from, op.operand(4)], &[])
        }
        OpKind::AwaitCopies => {
            // `wgmma` reads threadgroup memory by another path than loads do.
            let fence = if kernel.interface.extension.is_some() { "\n\tfence.proxy.async.shared::cta;" } else { "" };
            l.assembly(&format!("cp.async.commit_group;\n\tcp.async.wait_group 1;{fence}"), "", &[], &[])
        }
        OpKind::AwaitSums if kernel.interface.extension.is_some() => {
            let pending = op.int_attr("pending").expect("the op is verified");
            converge(b);
            let text = format!("wgmma.wait_group.sync.aligned {pending};");
            vec![b.vector_of(&accumulate(b, &text, &lanes(b, op.operand(0)), &[], ""))]
        }
        OpKind::AwaitSums => op.operands(),
        OpKind::MultiplyFragments => fragments(b, op),
        _ => {
            let product = TileProduct::of(op).expect("the op is verified");
            // Registers must not keep out a second block that threadgroup memory has room for.
            if 2 * kernel.all_threadgroup_bytes < target.threadgroup_bytes && product.threads() <= 256 {
                kernel.inputs.function.0.set_attr("nvvm.minctasm", b.ir().int_attr(b.ir().int(32), 2));
            }
            converge(b);
            let tiles = [2, 3].map(|offset| address(b, op.operand(1), op.operand(offset), SHARED_SPACE, 32));
            let multiply = if product.is_for_warp_groups() { by_warp_groups } else { by_warps };
            vec![b.vector_of(&multiply(b, product, tiles, op.operand(4), lanes(b, op.operand(0))))]
        }
    }
}

pub fn dot(op: Op) -> Option<Value> {
    let Dot::Bytes(signs) = Dot::of(Some(op).filter(|op| op.kind() == OpKind::Dot)?)? else { return None };
    let (b, [left, right]) = (Builder::before(op), signs.map(|sign| if sign == Sign::Signed { 's' } else { 'u' }));
    let name = format!("llvm.nvvm.idp4a.{left}.{right}");
    let one = |operands: Vec<_>| Llvm(b).intrinsic(&name, &operands, Some(b.ir().int(32))).result();
    let Some(count) = op.result().ty().lanes() else { return Some(one(op.operands())) };
    let lane = |lane| one(op.operands().into_iter().map(|operand| b.lane(operand, lane)).collect());
    Some(b.vector_of(&(0..count).map(lane).collect::<Vec<_>>()))
}

fn lanes<'c>(b: Builder<'c>, sums: Value<'c>) -> Vec<Value<'c>> {
    (0..sums.ty().lanes().expect("the op is verified")).map(|sum| b.lane(sums, sum)).collect()
}

/// The warp must be together, and LLVM must not copy the assembly that follows into the branches before it.
fn converge(b: Builder) {
    Llvm(b).op("nvvm.bar.warp.sync", &[b.int(b.ir().int(32), -1)], None, &[]);
}

/// An address within its space, as an integer.
fn address<'c>(b: Builder<'c>, base: Value<'c>, offset: Value<'c>, space: u32, bits: u32) -> Value<'c> {
    let (l, ty) = (Llvm(b), b.ir().int(bits));
    let start = l.value("llvm.addrspacecast", &[base], llvm::pointer(b.ir(), space), &[]);
    b.add(l.value("llvm.ptrtoint", &[start], ty, &[]), b.resize(Sign::Unsigned, offset, ty))
}

/// The operands with these numbers, as a list in PTX.
fn list(numbers: Range<usize>) -> String {
    format!("{{{}}}", numbers.map(|number| format!("${number}")).collect::<Vec<_>>().join(", "))
}

/// Assembly that updates the sums, which are its first operands, from other operands in registers of one class.
fn accumulate<'c>(b: Builder<'c>, text: &str, sums: &[Value<'c>], others: &[Value<'c>], class: &str) -> Vec<Value<'c>> {
    let outputs = vec![if sums[0].ty().is_integer() { "=r" } else { "=f" }.to_owned(); sums.len()];
    let tied = (0..sums.len()).map(|output| output.to_string());
    let constraints: Vec<_> = outputs.into_iter().chain(vec![class.to_owned(); others.len()]).chain(tied).collect();
    Llvm(b).assembly(text, &constraints.join(","), &[others, sums].concat(), &vec![sums[0].ty(); sums.len()])
}

/// Adds to 16 rows by 8 columns. It takes four sums, four words of the left factor and two of the right.
fn instruction([left, right]: [TileElement; 2]) -> String {
    let (step, sum) = (STEP_BYTES / left.size(), if left.size() == 1 { "s32" } else { "f32" });
    let types = format!("{sum}.{}.{}.{sum}", left.name(), right.name());
    let (own, of_rows, of_columns) = (list(0..4), list(4..8), list(8..10));
    format!("mma.sync.aligned.m16n8k{step}.row.col.{types} {own}, {of_rows}, {of_columns}, {own};")
}

/// Fragments lie as the instruction has its sums and its left factor. Each quarter of the right one is transposed.
fn fragments<'c>(b: Builder<'c>, op: Op<'c>) -> Vec<Value<'c>> {
    let (operands, word) = (op.operands(), b.ir().int(32));
    let element = TileElement::Half(operands[0].ty().float().expect("the op is verified"));
    let bits = |half| b.resize(Sign::Unsigned, b.bitcast(half, b.ir().int(16)), word);
    let words: Vec<_> = operands[..16].chunks(2).map(|pair| b.or(bits(pair[0]), b.shl(bits(pair[1]), 16))).collect();
    converge(b);
    let transposed = |&quarter: &Value<'c>| {
        Llvm(b).assembly("movmatrix.sync.aligned.m8n8.trans.b16 $0, $1;", "=r,r", &[quarter], &[word])
    };
    let half = |(sums, right): (&[Value<'c>], &[Value<'c>])| {
        let factors: Vec<_> = words[..4].iter().copied().chain(right.iter().flat_map(transposed)).collect();
        accumulate(b, &instruction([element; 2]), sums, &factors, "r")
    };
    operands[16..].chunks(4).zip(words[4..].chunks(2)).flat_map(half).collect()
}

fn by_warps<'c>(
    b: Builder<'c>,
    product: TileProduct,
    starts: [Value<'c>; 2],
    thread: Value<'c>,
    mut sums: Vec<Value<'c>>,
) -> Vec<Value<'c>> {
    let (TileProduct { rows, columns, .. }, origin) = (product, product.warp_origin(b, thread));
    let (step, text) = (STEP_BYTES / rows.element.size(), instruction([rows.element, columns.element]));
    for k in (0..rows.depth()).step_by(step as usize) {
        let squares = |side: usize, tile, count: u32| -> Vec<_> {
            let square = |first: u32| load(b, tile, starts[side], thread, b.add_int(origin[side], first.into()), k);
            (0..count).step_by(16).map(square).collect()
        };
        let (down, across) = (squares(0, rows, product.warp_rows), squares(1, columns, product.warp_columns()));
        let halves: Vec<_> = across.iter().flat_map(|words| [[words[0], words[2]], [words[1], words[3]]]).collect();
        let factors = down.iter().flat_map(|left| halves.iter().map(move |right| [&left[..], right].concat()));
        sums = sums.chunks(4).zip(factors).flat_map(|(four, both)| accumulate(b, &text, four, &both, "r")).collect();
    }
    sums
}

/// A thread's four words of 16 rows or columns by 32 bytes of factors. Each eight threads give the addresses of a
/// quarter: first that for the other eight rows, and then those for the other 16 bytes.
fn load<'c>(
    b: Builder<'c>,
    tile: Tile,
    start: Value<'c>,
    thread: Value<'c>,
    first: Value<'c>,
    k: u32,
) -> Vec<Value<'c>> {
    let (word, bits) = (thread.ty(), |mask| b.and(thread, b.int(thread.ty(), mask)));
    let position = b.add(first, bits(if tile.is_transposed { 8 } else { 15 }));
    let second_half = b.shr(Sign::Unsigned, bits(16), tile.element.size().ilog2());
    let k = b.add(b.add_int(second_half, k.into()), if tile.is_transposed { bits(7) } else { b.zero(word) });
    let mode = if tile.is_transposed { ".trans" } else { "" };
    let text = format!("ldmatrix.sync.aligned.m8n8.x4{mode}.shared.b16 {}, [$4];", list(0..4));
    Llvm(b).assembly(&text, "=r,=r,=r,=r,r", &[b.add(start, tile.offset(b, position, k))], &[word; 4])
}

/// The instructions run asynchronously. `ptxas` keeps their sums in place until the wait for them.
fn by_warp_groups<'c>(
    b: Builder<'c>,
    TileProduct { rows, columns, .. }: TileProduct,
    starts: [Value<'c>; 2],
    thread: Value<'c>,
    sums: Vec<Value<'c>>,
) -> Vec<Value<'c>> {
    let own_rows = b.add(starts[0], b.mul_int(b.shr(Sign::Unsigned, thread, 7), (GROUP_ROWS * Tile::LINE).into()));
    let (steps, count, name) = (0..Tile::LINE / STEP_BYTES, sums.len(), rows.element.name());
    let descriptors: Vec<_> = steps
        .clone()
        .flat_map(|step| [descriptor(b, rows, own_rows, step), descriptor(b, columns, starts[1], step)])
        .collect();
    let [down, across] = [rows, columns].map(|tile| u8::from(tile.is_transposed));
    let multiply = |step: u32| {
        let (first, width, own) = (count + 2 * step as usize, columns.extent, list(0..count));
        let operands = format!("{own}, ${first}, ${}, 1, 1, 1, {down}, {across}", first + 1);
        format!("wgmma.mma_async.sync.aligned.m64n{width}k16.f32.{name}.{name} {operands};\n\t")
    };
    let all: String = steps.map(multiply).collect();
    let text = format!("wgmma.fence.sync.aligned;\n\t{all}wgmma.commit_group.sync.aligned;");
    accumulate(b, &text, &sums, &descriptors, "l")
}

/// Describes 16 factors of each row or column of a tile. Addresses and distances are in units of 16 bytes.
fn descriptor<'c>(b: Builder<'c>, tile: Tile, start: Value<'c>, step: u32) -> Value<'c> {
    const PERMUTED_LINES: i64 = 1 << 62;
    let (advance, to_next_64) =
        if tile.is_transposed { (16 * Tile::LINE, tile.depth() * Tile::LINE) } else { (STEP_BYTES, Tile::PIECE) };
    let fields = PERMUTED_LINES | i64::from(8 * Tile::LINE / 16) << 32 | i64::from(to_next_64 / 16) << 16;
    let low = b.shr(Sign::Unsigned, b.and(start, b.int(start.ty(), 0x3FFFF)), 4);
    let long = b.resize(Sign::Unsigned, b.add_int(low, (step * advance / 16).into()), b.ir().int(64));
    b.or(long, b.int(long.ty(), fields))
}
