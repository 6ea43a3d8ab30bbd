// Ops that passes introduce. Memory is a base and an offset in bytes, and holds no `i1`.
#ifndef HAT_FLAT_OPS
#define HAT_FLAT_OPS

include "Base.td"

def Hat_AllocOp : Hat_Op<"alloc"> {
  let summary = "Flat level: undefined thread or threadgroup memory";
  let description = [{
    One location per op and per thread or group, aligned to 16 bytes.

    ```mlir
    %tile = hat.alloc "tile" bytes 1024 : !hat.base<threadgroup>
    ```
  }];
  let arguments = (ins OptionalAttr<StrAttr>:$label, I64Attr:$bytes);
  let results = (outs Res<Hat_Base, "", [MemAlloc]>:$result);
  let assemblyFormat = "($label^)? `bytes` $bytes attr-dict `:` qualified(type($result))";
}

def Hat_BaseOp : Hat_Op<"base", [Pure]> {
  let summary = "Flat level: the allocation behind a parameter, which starts at offset 0";
  let description = [{
    An array or struct that is passed by value lies in constant memory.
  }];
  let arguments = (ins AnyTypeOf<[Hat_Ptr, Hat_Ref, Hat_Buffer, Hat_Array, Hat_Struct]>:$source);
  let results = (outs Hat_Base:$result);
  let assemblyFormat = "$source attr-dict `:` type($source) `->` qualified(type($result))";
}

def Hat_TableOp : Hat_Op<"table", [Pure]> {
  let summary = "Flat level: constant memory that is part of the code";
  let description = [{
    It holds the given 64-bit words in little-endian order, and is aligned to 16 bytes.

    ```mlir
    %primes = hat.table [12884901890, 30064771077] : !hat.base<constant>
    ```
  }];
  let arguments = (ins DenseI64ArrayAttr:$words);
  let results = (outs Hat_Base:$result);
  let assemblyFormat = "$words attr-dict `:` qualified(type($result))";
}

def Hat_AdvanceOp : Hat_Op<"advance", [Pure, AllTypesMatch<["base", "result"]>]> {
  let summary = "Flat level: a base some bytes into an allocation, such as one work-item's part of it";
  let arguments = (ins Hat_Base:$base, Index:$offset);
  let results = (outs Hat_Base:$result);
  let assemblyFormat = "$base `[` $offset `]` attr-dict `:` qualified(type($base))";
}

def Hat_ArgumentOp : Hat_Op<"argument", [NoMemoryEffect]> {
  let summary = "Flat level: the scalar at an offset in a parameter that is an array, struct or vector value";
  let arguments = (ins AnyType:$source, Index:$offset);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$source `[` $offset `]` attr-dict `:` type($source) `->` type($result)";
}

def Hat_ReadOp : Hat_Op<"read", [MemoryEffects<[MemRead]>,
    OptionalTypesMatchWith<"mask has a lane per result lane", "result", "mask", "::hat::truthOf($_self)">]> {
  let summary = "Flat level: loads a scalar, or a vector of neighbouring elements";
  let description = [{
    Lanes outside the mask touch nothing and give 0. The address is a multiple of `align`, or else of the element's
    size.

    ```mlir
    %v = hat.read %base[%offset] mask %active : !hat.base<device> -> vector<16xf32>
    ```
  }];
  let arguments = (ins Hat_Base:$base, Index:$offset, Optional<AnyType>:$mask, OptionalAttr<I64Attr>:$align);
  let results = (outs AnyType:$result);
  let assemblyFormat = [{
    $base `[` $offset `]` (`mask` $mask^)? (`align` $align^)? attr-dict `:` qualified(type($base)) `->` type($result)
  }];
}

def Hat_WriteOp : Hat_Op<"write", [MemoryEffects<[MemWrite]>,
    OptionalTypesMatchWith<"mask has a lane per value lane", "value", "mask", "::hat::truthOf($_self)">]> {
  let summary = "Flat level: stores a scalar, or a vector to neighbouring elements";
  let arguments = (ins Hat_Base:$base, Index:$offset, AnyType:$value, Optional<AnyType>:$mask,
                       OptionalAttr<I64Attr>:$align);
  let assemblyFormat = [{
    $value `,` $base `[` $offset `]` (`mask` $mask^)? (`align` $align^)? attr-dict
    `:` type($value) `,` qualified(type($base))
  }];
}

def Hat_GatherOp : Hat_Op<"gather", [MemoryEffects<[MemRead]>,
    OptionalTypesMatchWith<"mask has a lane per result lane", "result", "mask", "::hat::truthOf($_self)">]> {
  let summary = "Flat level: loads each lane from its own offset, and perhaps its own base";
  let arguments = (ins AnyType:$base, AnyType:$offset, Optional<AnyType>:$mask);
  let results = (outs AnyType:$result);
  let assemblyFormat = [{
    $base `[` $offset `]` (`mask` $mask^)? attr-dict `:` type($base) `,` type($offset) `->` type($result)
  }];
}

def Hat_ScatterOp : Hat_Op<"scatter", [MemoryEffects<[MemWrite]>,
    OptionalTypesMatchWith<"mask has a lane per value lane", "value", "mask", "::hat::truthOf($_self)">]> {
  let summary = "Flat level: stores each lane at its own offset, and perhaps its own base, the first lane first";
  let arguments = (ins AnyType:$base, AnyType:$offset, AnyType:$value, Optional<AnyType>:$mask);
  let assemblyFormat = [{
    $value `,` $base `[` $offset `]` (`mask` $mask^)? attr-dict `:` type($value) `,` type($base) `,` type($offset)
  }];
}

def Hat_UpdateOp : Hat_Op<"update", [Hat_ReadsAndWrites, AttrSizedOperandSegments, AllTypesMatch<["value", "result"]>,
    OptionalTypesMatchWith<"expected is like the value", "value", "expected", "$_self">,
    OptionalTypesMatchWith<"mask has a lane per value lane", "value", "mask", "::hat::truthOf($_self)">]> {
  let summary = "Flat level: `hat.atomic` on a scalar, or on each lane in turn with the addressing of `hat.scatter`";
  let arguments = (ins Hat_AtomicKind:$kind, AnyType:$base, AnyType:$offset, AnyType:$value,
                       Optional<AnyType>:$expected, Optional<AnyType>:$mask);
  let results = (outs AnyType:$result);
  let assemblyFormat = [{
    $kind $base `[` $offset `]` `,` $value (`if` $expected^)? (`mask` $mask^)? attr-dict
    `:` type($value) `,` type($base) `,` type($offset)
  }];
}

def Hat_PrefetchOp : Hat_Op<"prefetch", [Hat_ReadsAndWrites]> {
  let summary = "Flat level: asks for the cache line at an offset, which need not be in range, and changes nothing";
  let arguments = (ins Hat_Base:$base, Index:$offset);
  let assemblyFormat = "$base `[` $offset `]` attr-dict `:` qualified(type($base))";
}

def Hat_SubscriptOp : Hat_Op<"subscript", [Hat_MayFault]> {
  let summary = "Flat level: gives the index, or faults if as an unsigned number it is not below the length";
  let description = [{ With `inclusive` it may equal the length, as the end of a slice may. }];
  let arguments = (ins Index:$index, Index:$length, UnitAttr:$inclusive);
  let results = (outs Index:$result);
  let assemblyFormat = "$index `in` $length attr-dict";
}

def Hat_DerefOp : Hat_Op<"deref", [Hat_MayFault]> {
  let summary = "Flat level: faults if the base is null";
  let arguments = (ins Hat_Base:$base);
  let assemblyFormat = "$base attr-dict `:` qualified(type($base))";
}

def Hat_InRangeOp : Hat_Op<"in_range", [Pure]> {
  let summary = "Flat level: sign-extends a 32-bit subscript that is below 2^31 - 2^20 wherever it addresses memory";
  let description = [{ So subscripts that are near each other modulo 2^32 address memory that is as near. }];
  let arguments = (ins AnyType:$source);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$source attr-dict `:` type($source) `to` type($result)";
}

def Hat_CheckOp : Hat_Op<"check", [Hat_MayFault]> {
  let summary = "Flat level: faults unless the condition holds";
  let description = [{
    An index check also has the index and the length, for the message only.

    ```mlir
    hat.check index %ok (%i, %length)
    ```
  }];
  let arguments = (ins Hat_Cause:$cause, I1:$condition, Variadic<Index>:$details);
  let assemblyFormat = "$cause $condition (` ` `(` $details^ `)`)? attr-dict";
}

def Hat_FaultOp : Hat_Op<"fault", [Hat_MayFault]> {
  let summary = "Flat level: records a fault of the work-item with these global ids, if it is the first, and ends the thread";
  let description = [{ Barriers do not wait for a thread that has ended. }];
  let arguments = (ins Hat_Cause:$cause, Index:$x, Index:$y, Index:$z, Variadic<Index>:$details);
  let assemblyFormat = "$cause `at` $x `,` $y `,` $z (` ` `(` $details^ `)`)? attr-dict";
}

def Hat_LeaveIfFaultedOp : Hat_Op<"leave_if_faulted", [Hat_ReadsAndWrites]> {
  let summary = "Flat level: ends the thread if the launch has recorded a fault";
  let assemblyFormat = "attr-dict";
}

#endif
