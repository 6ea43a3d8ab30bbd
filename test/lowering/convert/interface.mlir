// The module says what to convert for, unless the option does, and gets all that code generation needs.
// RUN: hat-opt %s --hat-to-llvm -o %t
// RUN: FileCheck %s --check-prefixes=CHECK,CPU < %t
// RUN: sed 's/hat\.per_group, //' %s | hat-opt --hat-to-llvm=arch=gfx942 | FileCheck %s --check-prefixes=CHECK,GPU
// RUN: sed 's/autovec=on/prefetch=on/' %s | hat-opt --hat-to-llvm | FileCheck %s --check-prefix=OFF
// RUN: sed 's/arch=aarch64//' %s | hat-opt --hat-to-llvm | FileCheck %s --check-prefix=HOST
// RUN: hat-opt %t --hat-to-llvm | diff %t -
// RUN: exits 1 hat-opt %s --hat-to-llvm=arch=sm_1 | FileCheck %s --check-prefix=UNKNOWN

// CPU:        hat.config = #hat.config<arch=aarch64 variant=general checks=on fp=contract>
// GPU:        hat.config = #hat.config<arch=gfx942 variant=general checks=on fp=contract>
// CPU-SAME:   hat.interface = {accumulators = [], arch = "aarch64", autovec = true,
// GPU-SAME:   hat.interface = {accumulators = [], arch = "gfx942", block = [16, 2, 1],
// CHECK-SAME: grouping = "Observed", groups_per_block = 1 : i64, local_size = [64, 2, 1],
// CHECK-SAME: name = "two words", once = false, params = [
// CHECK-SAME: {access = "Read", kind = {pointer = {count = 2 : i64, of = "F16"}}, max_length = 9223372036854775807 : i64, name = "0"},
// CHECK-SAME: kind = {array = "F32", header = {fields = [{name = "n", offset = 0 : i64, ty = "I64"}], name = "Head"}}
// CHECK-SAME: kind = {value = "Bool"}
// CHECK-SAME: variant = "General", whole_groups = false, width = [4, 1]}, fault_sites = [],
// CPU-SAME:   scratch_bytes = 100032 : i64,
// GPU-SAME:   scratch_bytes = 0 : i64,
// CHECK-SAME: symbol = "hat_two_20words", threadgroup_bytes = 0 : i64}, hat.stage = #hat.stage<llvm>}
// CHECK:      llvm.func @hat_two_20words(
// CPU-SAME:   attributes {no_unwind, passthrough = {{\[}}["prefer-vector-width", "128"], ["min-legal-vector-width", "128"]]}
// OFF:        autovec = false
// HOST:       arch = "native"
// UNKNOWN:    error: unknown architecture `sm_1`
module attributes {hat.config = #hat.config<arch=aarch64 fp=contract>} {
  func.func @"two words"(%p: !hat.ptr<vector<2xf16>, constant>, %b: !hat.buffer<!hat.struct<"Head", n: i64>, f32, device>, %on: i1)
      attributes {hat.kernel, hat.per_group, hat.grouping = "observed", hat.local_size = array<i32: 64, 2, 1>,
                  hat.width = array<i32: 4, 1>, hat.schedule = #hat.schedule<autovec=on>} {
    %large = hat.alloc bytes 100000 : !hat.base<thread>
    return
  }
}
