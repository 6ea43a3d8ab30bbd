// Ops that let a kernel tell what it does.
#ifndef HAT_DEBUG_OPS
#define HAT_DEBUG_OPS

include "Base.td"

def Hat_PrintOp : Hat_Op<"print", [Hat_ReadsAndWrites]> {
  let summary = "Writes to the host's standard output, when the launch has ended";
  let description = [{
    The [format](debugging.md#formats) is C's, with one scalar for each conversion.

    ```mlir
    hat.print "%d: %.3f\n" (%i, %x : i32, f32)
    ```
  }];
  let arguments = (ins StrAttr:$format, Variadic<AnyType>:$values);
  let assemblyFormat = "$format (` ` `(` $values^ `:` type($values) `)`)? attr-dict";
}

#endif
