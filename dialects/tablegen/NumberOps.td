// Arithmetic whose upstream folders disagree with our semantics. All of it also works lane by lane on vectors.
#ifndef HAT_NUMBER_OPS
#define HAT_NUMBER_OPS

include "Base.td"

class Hat_DivisionOp<string mnemonic, string text> : Hat_Op<mnemonic,
    [AllTypesMatch<["lhs", "rhs", "result"]>, AlwaysSpeculatable, DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = text;
  let description = [{
    Faults on a zero divisor. With `unchecked` the op has no effect, and a zero divisor acts as 1.

    ```mlir
    %c = hat.}] # mnemonic # [{ signed %a, %b : i32
    ```
  }];
  let arguments = (ins Hat_Sign:$sign, SignlessIntegerOrIndexLike:$lhs, SignlessIntegerOrIndexLike:$rhs,
                       UnitAttr:$unchecked);
  let results = (outs SignlessIntegerOrIndexLike:$result);
  let assemblyFormat = "$sign (`unchecked` $unchecked^)? $lhs `,` $rhs attr-dict `:` type($result)";
}

def Hat_DivOp : Hat_DivisionOp<"div", "Integer division, truncating; `MIN / -1` is `MIN`">;
def Hat_RemOp : Hat_DivisionOp<"rem", "The remainder of `hat.div`">;

def Hat_ConvertOp : Hat_Op<"convert", [Pure]> {
  let summary = "Converts to or from a float, rounding once";
  let description = [{
    The sign says how to read the integer side, and is absent between floats. Float to integer truncates and
    saturates, and NaN gives 0.

    ```mlir
    %h = hat.convert %x : f32 to bf16
    %f = hat.convert unsigned %i : i32 to f32
    ```
  }];
  let arguments = (ins OptionalAttr<Hat_Sign>:$sign, AnyType:$source);
  let results = (outs AnyType:$result);
  let assemblyFormat = "($sign^)? $source attr-dict `:` type($source) `to` type($result)";
}

def Hat_NarrowOp : Hat_Op<"narrow", [Pure]> {
  let summary = "The low bits of an index";
  let description = [{
    A launch is refused if an id, size or length that is read through this op would not fit the result with this sign.

    ```mlir
    %i = hat.narrow unsigned %id : index to i32
    ```
  }];
  let arguments = (ins Hat_Sign:$sign, AnyType:$source);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$sign $source attr-dict `:` type($source) `to` type($result)";
}

class Hat_ExtremeOp<string mnemonic, string text>
    : Hat_Op<mnemonic, [Pure, AllTypesMatch<["lhs", "rhs", "result"]>]> {
  let summary = text;
  let description = [{ One NaN gives the other operand, and -0 is below +0. }];
  let arguments = (ins FloatLike:$lhs, FloatLike:$rhs);
  let results = (outs FloatLike:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($result)";
}

def Hat_MinOp : Hat_ExtremeOp<"min", "The smaller float">;
def Hat_MaxOp : Hat_ExtremeOp<"max", "The larger float">;

def Hat_MathOp : Hat_Op<"math", [Pure, SameOperandsAndResultType]> {
  let summary = "A function of the math library";
  let description = [{
    `pow`, `atan2` and `fmod` take two operands, the others one. What IEEE 754 defines exactly is upstream's:
    `math.sqrt`, `fma`, `absf`, `copysign`, `floor`, `ceil`, `trunc` and `roundeven`.

    ```mlir
    %y = hat.math exp %x : f32
    ```
  }];
  let arguments = (ins Hat_MathFunction:$function, Variadic<FloatLike>:$arguments);
  let results = (outs FloatLike:$result);
  let assemblyFormat = "$function $arguments attr-dict `:` type($result)";
}

def Hat_DotOp : Hat_Op<"dot", [Pure, SameOperandsAndResultType]> {
  let summary = "Adds the products of the small integers in two words to a sum, which wraps";
  let description = [{
    It works on i32 and its 1-D vectors. `elements` is `s16.s16`, or two of `s8` and `u8`, as in `s8.u8`.
  }];
  let arguments = (ins AnyType:$lhs, AnyType:$rhs, AnyType:$sum, StrAttr:$elements);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$elements $lhs `,` $rhs `,` $sum attr-dict `:` type($result)";
}

def Hat_PickOp : Hat_Op<"pick", [Pure]> {
  let summary = "For each lane, the lane of a table at a position of its own";
  let description = [{
    All three are 1-D vectors of integers, and the positions are i32. The table's length is a power of two, and
    positions are taken modulo that.
  }];
  let arguments = (ins AnyType:$table, AnyType:$positions);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$table `[` $positions `]` attr-dict `:` type($table) `,` type($positions) `->` type($result)";
}

def Hat_ReduceAngleOp : Hat_Op<"reduce_angle", [Pure, AllTypesMatch<["angle", "rest", "steps"]>]> {
  let summary = "The long and rare part of `sin`, `cos` and `tan`, which is kept as one op until `hat-to-llvm`";
  let description = [{
    For an f32 or f64 beyond 2^17, it gives the distance to the nearest angle of a grid, and that angle's number in the
    low bits of `steps`. Grid 0 has quarter turns, grid 1 half turns, and grid 2 half turns less a quarter.
  }];
  let arguments = (ins FloatLike:$angle, ConfinedAttr<I64Attr, [IntMinValue<0>, IntMaxValue<2>]>:$grid);
  let results = (outs FloatLike:$rest, FloatLike:$steps);
  let assemblyFormat = "$angle `grid` $grid attr-dict `:` type($angle)";
}

#endif
