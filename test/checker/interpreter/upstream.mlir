// Upstream ops that a pass may add. An empty pipeline gives them to the interpreter as they are.
// DEFINE: %{run} = hat run --target interp %s --pipeline= --entry

// RUN: %{run} lanes --arg 0=[1,2,3,4] --arg 1=2 | FileCheck %s --check-prefix=LANES --match-full-lines
// LANES: 4 1 3 2
// LANES-NEXT: 1 2 1 2
// LANES-NEXT: 1 4 2 1 3 3 4 2
// LANES-NEXT: 1 2 10 4
// LANES-NEXT: 3
// LANES-NEXT: 5
func.func @lanes(%v: vector<4xi32>, %at: index)
    -> (vector<4xi32>, vector<4xi32>, vector<8xi32>, vector<4xi32>, i32, i8) {
  %mixed = vector.shuffle %v, %v [3, 4, 2, 5] : vector<4xi32>, vector<4xi32>
  %low = vector.extract_strided_slice %v {offsets = [0], sizes = [2], strides = [1]} : vector<4xi32> to vector<2xi32>
  %twice = vector.insert_strided_slice %low, %v {offsets = [2], strides = [1]} : vector<2xi32> into vector<4xi32>
  %woven = vector.interleave %v, %mixed : vector<4xi32> -> vector<8xi32>
  %sum = vector.reduction <add>, %v : vector<4xi32> into i32
  %put = vector.insert %sum, %v[%at] : i32 into vector<4xi32>
  %got = vector.extract %v[%at] : i32 from vector<4xi32>
  %odd = arith.trunci %v : vector<4xi32> to vector<4xi1>
  %packed = vector.bitcast %odd : vector<4xi1> to vector<1xi4>
  %nibble = vector.extract %packed[0] : i4 from vector<1xi4>
  %byte = arith.extui %nibble : i4 to i8
  return %mixed, %twice, %woven, %put, %got, %byte : vector<4xi32>, vector<4xi32>, vector<8xi32>, vector<4xi32>, i32, i8
}

// Carried values change places, so they must be copied all at once.
// RUN: %{run} rotate --arg 0=4 | FileCheck %s --check-prefix=ROTATE --match-full-lines
// ROTATE: 2
// ROTATE-NEXT: 3
// ROTATE-NEXT: 1
func.func @rotate(%n: i32) -> (i32, i32, i32) {
  %0 = arith.constant 0 : i32
  %1 = arith.constant 1 : i32
  %2 = arith.constant 2 : i32
  %3 = arith.constant 3 : i32
  %r:3 = scf.for %i = %0 to %n step %1 iter_args(%a = %1, %b = %2, %c = %3) -> (i32, i32, i32) : i32 {
    scf.yield %b, %c, %a : i32, i32, i32
  }
  return %r#0, %r#1, %r#2 : i32, i32, i32
}

// The block that uses %next comes before the one that defines it.
// RUN: %{run} collatz --arg 0=27 | FileCheck %s --check-prefix=COLLATZ --match-full-lines
// COLLATZ: 111
func.func @collatz(%start: i32) -> i32 {
  %0 = arith.constant 0 : i32
  %1 = arith.constant 1 : i32
  %3 = arith.constant 3 : i32
  cf.br ^test(%start, %0 : i32, i32)
^odd:
  %triple = arith.muli %n, %3 : i32
  %up = arith.addi %triple, %1 : i32
  cf.br ^test(%up, %next : i32, i32)
^test(%n: i32, %steps: i32):
  %next = arith.addi %steps, %1 : i32
  cf.switch %n : i32, [default: ^step, 1: ^done(%steps : i32)]
^step:
  %low = arith.trunci %n : i32 to i1
  %half = arith.shrui %n, %1 : i32
  cf.cond_br %low, ^odd, ^test(%half, %next : i32, i32)
^done(%count: i32):
  return %count : i32
}
