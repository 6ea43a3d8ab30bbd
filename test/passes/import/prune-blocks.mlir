// RUN: hat-opt %s --hat-prune-blocks | FileCheck %s

// CHECK-LABEL: func.func @dead_loops(
// CHECK-NEXT:    cf.br ^[[END:.*]](%arg0 : i32)
// CHECK-NEXT:  ^[[END]](%[[VALUE:.*]]: i32):
// CHECK-NEXT:    return %[[VALUE]]
// CHECK-NEXT:  }
func.func @dead_loops(%x: i32, %c: i1) -> i32 {
  cf.br ^end(%x : i32)
^first(%a: i32):
  %sum = arith.addi %a, %a : i32
  cf.br ^second
^second:
  cf.cond_br %c, ^first(%sum : i32), ^end(%sum : i32)
^end(%value: i32):
  return %value : i32
}

// CHECK-LABEL: func.func @in_a_region(
// CHECK-NEXT:    scf.execute_region {
// CHECK-NEXT:      scf.yield
// CHECK-NEXT:    }
func.func @in_a_region() {
  scf.execute_region {
    scf.yield
  ^spin:
    cf.br ^spin
  }
  return
}
