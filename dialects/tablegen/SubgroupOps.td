// Ops on subgroups: 32 consecutive work-items of a group, counted along x, then y, then z.
#ifndef HAT_SUBGROUP_OPS
#define HAT_SUBGROUP_OPS

include "Base.td"

class Hat_PositionOp<string mnemonic, string text> : Hat_Op<mnemonic, [Pure]> {
  let summary = text;
  let results = (outs Index:$result);
  let assemblyFormat = "attr-dict";
}

def Hat_LaneIdOp : Hat_PositionOp<"lane_id", "The work-item's position in its subgroup, from 0 to 31">;
def Hat_SubgroupIdOp : Hat_PositionOp<"subgroup_id", "The subgroup's position in its group">;

def Hat_SubgroupOp : Hat_Op<"subgroup", [Hat_ReadsAndWrites,
    OptionalTypesMatchWith<"lane is an i32, or a vector like the value", "value", "lane", "::hat::wordsOf($_self)">,
    TypesMatchWith<"result is like the value, or an i32 for a ballot", "value", "result",
                   "::hat::truthOf($_self) == $_self ? ::hat::wordsOf($_self) : $_self">]> {
  let summary = "Looks at a value in all work-items of the subgroup, which must all reach it";
  let description = [{
    It orders no memory.

    | Kind | Of | Gives |
    |---|---|---|
    | `read`, `read_xor` | A number and an `i32` | The value in that lane, or in the own lane `^` that, modulo 32 |
    | `ballot` | An `i1` | An `i32` with a bit for each lane |
    | `add`, `mul` | A number | The whole, after each lane has combined with lane `^ 16`, `^ 8`, `^ 4`, `^ 2` and `^ 1` |
    | `min`, `max` | A float | The same |
    | `smin`, `smax`, `umin`, `umax`, `and`, `or`, `xor` | An integer | The same |
    | `prefix_sum` | A number | The sum over the lanes before, in [this order](semantics.md#subgroups) |

    ```mlir
    %total = hat.subgroup add %x : f32
    %other = hat.subgroup read %x, %lane : f32
    ```

    In a widened kernel a vector holds the thread's work-items. For a scalar the lanes are the subgroup's threads.
  }];
  let arguments = (ins Hat_SubgroupKind:$kind, AnyType:$value, Optional<AnyType>:$lane);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$kind $value (`,` $lane^)? attr-dict `:` type($value)";
}

def Hat_MultiplyFragmentsOp : Hat_Op<"multiply_fragments", [Hat_ReadsAndWrites]> {
  let summary = "Adds the product of two matrices of 16 by 16 that the subgroup holds to a third";
  let description = [{
    It takes the work-item's eight elements of each, and gives eight. Element `e` of lane `l` is in row
    `l / 4 + e / 2 % 2 * 8` and column `l % 4 * 2 + e / 4 * 8 + e % 2`. The factors are f16, bf16 or f32, and the sums f32.
    Each sum takes its products in order, unless the mode is `tensor`.
  }];
  let arguments = (ins Variadic<AnyFloat>:$elements);
  let results = (outs Variadic<F32>:$sums);
  let assemblyFormat = "$elements attr-dict `:` functional-type($elements, $sums)";
}

#endif
