// RUN: hat-opt %s --hat-lower-views --split-input-file --verify-diagnostics | FileCheck %s

!Ints = !hat.ref<i32, device>
!Body = !hat.struct<"Body", tag: i8, at: vector<2xf32>>

// Only the flat index of a 2-D view is checked.
// CHECK-LABEL: func.func @grid(
// CHECK-DAG:     %[[BASE:.*]] = hat.base %arg0
// CHECK-DAG:     %[[LENGTH:.*]] = hat.length %arg0
// CHECK:         %[[ROW:.*]] = arith.muli %arg3, %arg1
// CHECK:         %[[FLAT:.*]] = arith.addi {{.*}}%[[ROW]]
// CHECK:         %[[INDEX:.*]] = hat.subscript %[[FLAT]] in %[[LENGTH]]
// CHECK:         %[[BYTES:.*]] = arith.muli %[[INDEX]], %c4
// CHECK:         hat.read %[[BASE]][%[[BYTES]]] : !hat.base<device> -> i32
func.func @grid(%a: !Ints, %width: index, %x: index, %y: index) -> i32 {
  %grid = hat.view2d %a, %width : !Ints
  %0 = hat.load %grid[%x, %y] : !hat.view2d<i32, device>
  return %0 : i32
}

// CHECK-LABEL: func.func @copy(
// CHECK:         hat.deref
// CHECK:         hat.read %{{.*}}[%c0{{.*}} -> i8
// CHECK:         hat.read %{{.*}}[%c{{4|8}}{{.*}} -> f32
// CHECK:         hat.read {{.*}} -> f32
// CHECK:         hat.deref
// CHECK-COUNT-3: hat.write
// CHECK-NEXT:    return
func.func @copy(%to: !hat.ptr<!Body, device>, %from: !hat.ptr<!Body, device>) {
  %0 = hat.load %from : !hat.ptr<!Body, device>
  hat.store %0, %to : !hat.ptr<!Body, device>
  return
}

// The elements start after the header.
// CHECK-LABEL: func.func @header(
// CHECK:         %[[BYTES:.*]] = arith.muli %{{.*}}, %c8
// CHECK:         %[[OFFSET:.*]] = arith.addi {{.*}}%[[BYTES]]
// CHECK:         hat.read %{{.*}}[%[[OFFSET]]] : !hat.base<device> -> f64
func.func @header(%b: !hat.buffer<!hat.struct<"Size", n: i32>, f64, device>, %i: index) -> f64 {
  %elements = hat.view %b : !hat.buffer<!hat.struct<"Size", n: i32>, f64, device> -> !hat.ref<f64, device>
  %0 = hat.load %elements[%i] : !hat.ref<f64, device>
  return %0 : f64
}

// CHECK-LABEL: func.func @choice(
// CHECK:         scf.if %arg2 -> (!hat.base<device>, index, index)
func.func @choice(%a: !Ints, %b: !Ints, %first: i1, %i: index) -> i32 {
  %chosen = scf.if %first -> !Ints {
    scf.yield %a : !Ints
  } else {
    scf.yield %b : !Ints
  }
  %0 = hat.load %chosen[%i] : !Ints
  return %0 : i32
}

// A launch in which the id or the length would not fit 32 bits is refused.
// CHECK-LABEL: func.func @limits(
// CHECK-SAME:    hat.max_length = 4294967295
// CHECK-SAME:    hat.max_global = array<i64: 2147483648,
func.func @limits(%a: !Ints) attributes {hat.kernel} {
  %i = hat.global_id x
  %length = hat.length %a : !Ints
  %0 = hat.narrow signed %i : index to i32
  %1 = hat.narrow unsigned %length : index to i32
  %sum = arith.addi %0, %1 : i32
  hat.store %sum, %a[%i] : !Ints
  return
}

// No host can take this result.
// CHECK-LABEL: func.func @left_alone(
// CHECK-NEXT:    hat.element
func.func @left_alone(%a: !Ints, %i: index) -> !hat.ptr<i32, device> {
  %0 = hat.element %a[%i] : !Ints -> !hat.ptr<i32, device>
  return %0 : !hat.ptr<i32, device>
}

// -----

func.func @wide(%p: !hat.ptr<i64, device>) -> i64 {
  %x = hat.load %p : !hat.ptr<i64, device>
  // expected-error @+1 {{`arith.extsi` gives i128, which is not supported in a kernel}}
  %0 = arith.extsi %x : i64 to i128
  %1 = arith.trunci %0 : i128 to i64
  return %1 : i64
}
