// RUN: hat-opt %s --hat-import-linalg | FileCheck %s

// The parallel dimension goes outside, though it is the second, and an output that the body ignores is not read.
// CHECK-LABEL: func.func @sums
// CHECK:       hat.trap {hat.message = "axis 0 of operand 2 is not as long as axis 1 of operand 0"}
// CHECK:       scf.parallel (%[[J:.*]]) =
// CHECK:       scf.for %[[I:.*]] = %
// CHECK:       memref.load %arg0[%[[I]], %[[J]]]
// CHECK:       %[[AT:.*]] = affine.apply #{{.*}}(%[[I]], %[[J]])
// CHECK:       memref.load %arg1[%[[AT]]]
// CHECK-NOT:   memref.load
// CHECK:       memref.store %{{.*}}, %arg2[%[[J]]]
func.func @sums(%a: memref<?x?xindex>, %b: memref<?xindex>, %c: memref<?xindex>) {
  linalg.generic {
    indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i + j)>, affine_map<(i, j) -> (j)>],
    iterator_types = ["reduction", "parallel"]
  } ins(%a, %b : memref<?x?xindex>, memref<?xindex>) outs(%c : memref<?xindex>) {
  ^bb0(%x: index, %y: index, %unused: index):
    %sum = arith.addi %x, %y : index
    linalg.yield %sum : index
  }
  return
}
