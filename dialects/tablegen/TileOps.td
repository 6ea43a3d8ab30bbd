// Ops with which the threads of a GPU block feed its matrix units. `hat-map-products` introduces them.
#ifndef HAT_TILE_OPS
#define HAT_TILE_OPS

include "Base.td"

def Hat_CopyOp : Hat_Op<"copy", [Hat_ReadsAndWrites]> {
  let summary = "Starts to fill 16 bytes of threadgroup memory with some bytes of a buffer, and then zeros";
  let description = [{ Both offsets are multiples of 16, and `bytes` is from 0 to 16. }];
  let arguments = (ins Hat_Base:$to, Index:$to_offset, Hat_Base:$from, Index:$from_offset, I32:$bytes);
  let assemblyFormat = [{
    $from `[` $from_offset `]` `to` $to `[` $to_offset `]` `bytes` $bytes attr-dict
    `:` qualified(type($from)) `,` qualified(type($to))
  }];
}

def Hat_AwaitCopiesOp : Hat_Op<"await_copies", [Hat_ReadsAndWrites]> {
  let summary = "Waits for the copies that the thread started before it last ran such an op";
  let description = [{ After the next barrier, `hat.multiply_tiles` sees those and the thread's stores. }];
  let assemblyFormat = "attr-dict";
}

def Hat_MultiplyTilesOp : Hat_Op<"multiply_tiles", [Hat_ReadsAndWrites, AllTypesMatch<["sums", "result"]>]> {
  let summary = "Starts to add a thread's part of the product of two tiles in threadgroup memory to its sums, in any order";
  let description = [{
    All threads of the block run it together. `thread` is the position among them. The tiles, at offsets that are
    multiples of 1,024, have 128 bytes of factors for each row and for each column of the product. `shape` gives the
    columns, the rows, and the rows that one warp has. `elements` is `f16.f16`, `bf16.bf16`, or
    two of `s8` and `u8`.
    `dialects/src/ir/tiles.rs` defines where factors and sums lie.
  }];
  let arguments = (ins AnyType:$sums, Hat_Base:$base, Index:$rows, Index:$columns, I32:$thread,
                       DenseI32ArrayAttr:$shape, StrAttr:$elements, DenseI32ArrayAttr:$transposed);
  let results = (outs AnyType:$result);
  let assemblyFormat = [{
    $sums `,` $base `[` $rows `,` $columns `]` `thread` $thread attr-dict `:` type($sums) `,` qualified(type($base))
  }];
}

def Hat_AwaitSumsOp : Hat_Op<"await_sums", [Hat_ReadsAndWrites, AllTypesMatch<["sums", "result"]>]> {
  let summary = "Waits for all but the last `pending` of the thread's `hat.multiply_tiles`, and hands on its sums";
  let description = [{
    Until a multiplication has been waited for, its tiles must stay as they are, and only these two ops may use its sums.
  }];
  let arguments = (ins AnyType:$sums, I64Attr:$pending);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$sums `pending` $pending attr-dict `:` type($sums)";
}

#endif
