// RUN: hat compile %s --emit call-graph | FileCheck %s --match-full-lines
// RUN: hat compile %examples/squares.wsl --emit call-graph --after hat-inline | FileCheck %s --check-prefix=KEPT

// CHECK:      digraph calls {
// CHECK-NEXT:   f0 [label="main", shape=box];
// CHECK-NEXT:   f1 [label="a\"b\\n&amp;"];
// CHECK-NEXT:   f2 [label="again"];
// CHECK-NEXT:   f3 [label="outside", style=dashed];
// CHECK-NEXT:   f0 -> f1 [label="2 calls"];
// CHECK-NEXT:   f2 -> f2;
// CHECK-NEXT:   f2 -> f3;
// CHECK-NEXT: }

// KEPT:      digraph calls {
// KEPT-NEXT:   f0 [label="squares", shape=box];
// KEPT-NEXT: }

func.func @main() attributes {hat.kernel} {
  call @"a\"b\\n&"() : () -> ()
  call @"a\"b\\n&"() : () -> ()
  return
}

func.func private @"a\"b\\n&"() {
  return
}

func.func private @again() {
  call @again() : () -> ()
  call @outside() : () -> ()
  return
}

func.func private @outside()
