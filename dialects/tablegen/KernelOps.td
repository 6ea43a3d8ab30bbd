// Kernel-level ops on work-items, memory and aggregates.
#ifndef HAT_KERNEL_OPS
#define HAT_KERNEL_OPS

include "Base.td"

class Hat_GeometryOp<string mnemonic, string text> : Hat_Op<mnemonic, [Pure]> {
  let summary = text;
  let arguments = (ins Hat_Axis:$axis);
  let results = (outs Index:$result);
  let assemblyFormat = "$axis attr-dict";
}

def Hat_GlobalIdOp : Hat_GeometryOp<"global_id", "The work-item's position in the launch">;
def Hat_GlobalSizeOp : Hat_GeometryOp<"global_size", "The requested number of work-items">;
def Hat_LocalIdOp : Hat_GeometryOp<"local_id", "The work-item's position in its group">;
def Hat_LocalSizeOp : Hat_GeometryOp<"local_size", "The number of work-items in a group">;
def Hat_GroupIdOp : Hat_GeometryOp<"group_id", "The group's position in the launch">;
def Hat_NumGroupsOp : Hat_GeometryOp<"num_groups", "The number of groups">;

def Hat_BarrierOp : Hat_Op<"barrier", [Hat_ReadsAndWrites]> {
  let summary = "Waits for the whole group, and orders its threadgroup and device memory";
  let assemblyFormat = "attr-dict";
}

def Hat_TrapOp : Hat_Op<"trap", [Hat_MayFault]> {
  let summary = "Ends the launch with a fault";
  let description = [{ Not a terminator, but nothing after it runs. }];
  let assemblyFormat = "attr-dict";
}

def Hat_VariableOp : Hat_Op<"variable"> {
  let summary = "Declares a thread or threadgroup variable";
  let description = [{
    The op has one location for the whole run, per work-item or per group, however often it runs or is inlined.
    A thread variable is zeroed each time the op runs. Threadgroup memory starts undefined.

    ```mlir
    %tile = hat.variable "tile" : !hat.ptr<!hat.array<256 x f32>, threadgroup>
    ```
  }];
  let arguments = (ins OptionalAttr<StrAttr>:$label);
  let results = (outs Res<Hat_Ptr, "", [MemAlloc]>:$result);
  let assemblyFormat = "($label^)? attr-dict `:` qualified(type($result))";
}

def Hat_Place : AnyTypeOf<[Hat_Ptr, Hat_Ref, Hat_View2d]>;
class Hat_IsElement<string value>
    : TypesMatchWith<value # " has the element type", "place", value, "::hat::elementOf($_self)">;

def Hat_LoadOp : Hat_Op<"load", [Hat_ReadsAndWrites, Hat_IsElement<"result">]> {
  let summary = "Loads through a reference";
  let description = [{
    A pointer takes no subscript, an array reference one and a 2-D view two. Faults on null and out of range.

    ```mlir
    %v = hat.load %a[%i] : !hat.ref<i32, device>
    ```
  }];
  let arguments = (ins Hat_Place:$place, Variadic<Index>:$subscripts);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$place (`[` $subscripts^ `]`)? attr-dict `:` type($place)";
}

def Hat_StoreOp : Hat_Op<"store", [Hat_MayFault, Hat_IsElement<"value">]> {
  let summary = "Stores through a reference";
  let description = [{ Subscripts and faults are those of `hat.load`. `constant` memory cannot be stored to. }];
  let arguments = (ins AnyType:$value, Hat_Place:$place, Variadic<Index>:$subscripts);
  let assemblyFormat = "$value `,` $place (`[` $subscripts^ `]`)? attr-dict `:` type($place)";
}

def Hat_AtomicOp : Hat_Op<"atomic", [Hat_ReadsAndWrites, Hat_IsElement<"result">, Hat_IsElement<"value">,
    OptionalTypesMatchWith<"expected has the element type", "place", "expected", "::hat::elementOf($_self)">]> {
  let summary = "Updates an i32 or an i64 atomically, or adds to an f32, and gives the old value";
  let description = [{
    ```mlir
    %old = hat.atomic add %p, %one : !hat.ptr<i32, device>
    %seen = hat.atomic compare_exchange %p, %new if %old : !hat.ptr<i32, device>
    ```
  }];
  let arguments = (ins Hat_AtomicKind:$kind, Hat_Ptr:$place, AnyType:$value, Optional<AnyType>:$expected);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$kind $place `,` $value (`if` $expected^)? attr-dict `:` qualified(type($place))";
}

def Hat_ElementOp : Hat_Op<"element", [Hat_MayFault]> {
  let summary = "Points to an element";
  let description = [{
    Of an array reference, a 2-D view, or the array or vector behind a pointer. Faults on null and out of range.

    ```mlir
    %p = hat.element %tile[%i] : !hat.ptr<!hat.array<256 x f32>, threadgroup> -> !hat.ptr<f32, threadgroup>
    ```
  }];
  let arguments = (ins Hat_Place:$place, Variadic<Index>:$subscripts);
  let results = (outs Hat_Ptr:$result);
  let assemblyFormat = "$place `[` $subscripts `]` attr-dict `:` type($place) `->` qualified(type($result))";
}

def Hat_FieldOp : Hat_Op<"field", [Hat_MayFault]> {
  let summary = "Points to a field of a struct, or of a buffer's header";
  let description = [{
    Faults on null.

    ```mlir
    %p = hat.field %body["mass"] : !hat.ptr<!Body, device> -> !hat.ptr<f32, device>
    ```
  }];
  let arguments = (ins AnyTypeOf<[Hat_Ptr, Hat_Buffer]>:$place, StrAttr:$field);
  let results = (outs Hat_Ptr:$result);
  let assemblyFormat = "$place `[` $field `]` attr-dict `:` type($place) `->` qualified(type($result))";
}

def Hat_ViewOp : Hat_Op<"view", [Pure]> {
  let summary = "Makes an array reference";
  let description = [{
    To the array of a buffer or a 2-D view, to the array behind a pointer, or with length 1 to the object behind a
    pointer. Null gives null.

    ```mlir
    %all = hat.view %tile : !hat.ptr<!hat.array<256 x f32>, threadgroup> -> !hat.ref<f32, threadgroup>
    ```
  }];
  let arguments = (ins AnyTypeOf<[Hat_Ptr, Hat_Buffer, Hat_View2d]>:$source);
  let results = (outs Hat_Ref:$result);
  let assemblyFormat = "$source attr-dict `:` type($source) `->` qualified(type($result))";
}

def Hat_View2dOp : Hat_Op<"view2d", [Pure,
    TypesMatchWith<"result views the source", "source", "result", "::hat::view2dOf($_self)">]> {
  let summary = "Views an array reference as rows of a width";
  let arguments = (ins Hat_Ref:$source, Index:$width);
  let results = (outs Hat_View2d:$result);
  let assemblyFormat = "$source `,` $width attr-dict `:` qualified(type($source))";
}

def Hat_SliceOp : Hat_Op<"slice", [Hat_MayFault, AllTypesMatch<["source", "result"]>]> {
  let summary = "A part of an array reference";
  let description = [{
    The `count` elements from `start` on. Faults unless all of them lie in the source; an empty part may start at its
    end. Subscripts of the result are checked against `count`.

    ```mlir
    %row = hat.slice %matrix[%start, %count] : !hat.ref<f32, device>
    ```
  }];
  let arguments = (ins Hat_Ref:$source, Index:$start, Index:$count);
  let results = (outs Hat_Ref:$result);
  let assemblyFormat = "$source `[` $start `,` $count `]` attr-dict `:` qualified(type($source))";
}

def Hat_LengthOp : Hat_Op<"length", [Pure]> {
  let summary = "The number of elements";
  let arguments = (ins AnyTypeOf<[Hat_Ref, Hat_View2d, Hat_Buffer]>:$source);
  let results = (outs Index:$result);
  let assemblyFormat = "$source attr-dict `:` type($source)";
}

def Hat_NullOp : Hat_Op<"null", [Pure]> {
  let summary = "The null reference or base";
  let results = (outs AnyType:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}

def Hat_SameOp : Hat_Op<"same", [Pure, SameTypeOperands,
    TypesMatchWith<"result has a truth value per lane", "lhs", "result", "::hat::truthOf($_self)">]> {
  let summary = "Whether two references or bases are equal";
  let description = [{ They are if they have the same allocation, offset, length and width. }];
  let arguments = (ins AnyType:$lhs, AnyType:$rhs);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($lhs)";
}

def Hat_CastOp : Hat_Op<"cast", [Pure]> {
  let summary = "Converts between references whose types differ only in naming a struct by `!hat.opaque`";
  let arguments = (ins AnyType:$source);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$source attr-dict `:` type($source) `to` type($result)";
}

def Hat_Aggregate : AnyTypeOf<[Hat_Array, Hat_Struct]>;

def Hat_ZeroOp : Hat_Op<"zero", [Pure]> {
  let summary = "The array or struct of zeros and nulls";
  let results = (outs Hat_Aggregate:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}

def Hat_ExtractOp : Hat_Op<"extract", [Pure]> {
  let summary = "A member of an array or struct value, by position";
  let arguments = (ins Hat_Aggregate:$source, I64Attr:$position);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$source `[` $position `]` attr-dict `:` type($source) `->` type($result)";
}

def Hat_InsertOp : Hat_Op<"insert", [Pure, AllTypesMatch<["source", "result"]>]> {
  let summary = "An array or struct value with one member replaced";
  let arguments = (ins AnyType:$value, Hat_Aggregate:$source, I64Attr:$position);
  let results = (outs Hat_Aggregate:$result);
  let assemblyFormat = "$value `,` $source `[` $position `]` attr-dict `:` type($value) `into` type($source)";
}

#endif
