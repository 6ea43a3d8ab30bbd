// RUN: hat-opt %s --split-input-file --verify-diagnostics | FileCheck %s

// CHECK: hat.config = #hat.config<arch=x86-64-v3 entry="a%20b" variant=general checks=off fp=strict>
// CHECK-SAME: hat.schedule = #hat.schedule<widen=4x1 tile=none>
module attributes {hat.config = #hat.config<checks = off, entry = "a%20b", arch = x86-64-v3>,
                   hat.schedule = #hat.schedule<tile=none widen=4>} {
  // CHECK: hat.stage = #hat.stage<flat>
  func.func @f() attributes {hat.stage = #hat.stage<flat>} {
    return
  }
}

// -----

// expected-error @+1 {{in this schedule, cannot widen by 3,1}}
module attributes {hat.schedule = #hat.schedule<width=3>} {}

// -----

// expected-error @+1 {{in this config, `fp` must be `strict`, `contract` or `tensor`, not `fast`}}
module attributes {hat.config = #hat.config<fp=fast>} {}

// -----

// expected-error @+1 {{in this stage, the stages are kernel, inlined, flat}}
module attributes {hat.stage = #hat.stage<done>} {}

// -----

// expected-error @+1 {{`hat.config` must be a `#hat.config<...>`}}
module attributes {hat.config = #hat.stage<flat>} {}

// -----

// expected-error @+1 {{`hat.schedule` needs `hat.kernel`}}
func.func @f() attributes {hat.schedule = #hat.schedule<width=2>} {
  return
}
