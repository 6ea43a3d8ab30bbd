// DEFINE: %{check} = hat check %s --entry

// RUN: %{check} shift --arg 0=1 --arg 1=31
// RUN: exits 1 %{check} shift --arg 0=1 --arg 1=32 | FileCheck %s --check-prefix=SHIFT
// SHIFT: error: undefined result: arith.shli shifts by the width of its type or more
// SHIFT: undefined-arithmetic.mlir:[[#@LINE+2]]:
func.func @shift(%a: i32, %b: i32) -> i32 {
  %c = arith.shli %a, %b : i32
  %d = arith.addi %c, %a : i32
  return %d : i32
}

// RUN: %{check} divide --arg 0=-128 --arg 1=2
// RUN: exits 1 %{check} divide --arg 0=1 --arg 1=0 | FileCheck %s --check-prefix=ZERO
// ZERO: error: integer division by zero
// RUN: exits 1 %{check} divide --arg 0=-128 --arg 1=-1 | FileCheck %s --check-prefix=DIVIDE
// DIVIDE: error: undefined result: arith.divsi divides the smallest integer by -1
// RUN: hat run --target interp %s --entry divide --arg 0=-128 --arg 1=-1 | FileCheck %s --check-prefix=WRAPS
// WRAPS: -128
func.func @divide(%a: i8, %b: i8) -> i8 {
  %c = arith.divsi %a, %b : i8
  return %c : i8
}

// RUN: %{check} overflow --arg 0=63
// RUN: exits 1 %{check} overflow --arg 0=64 | FileCheck %s --check-prefix=OVERFLOW
// OVERFLOW: arith.addi overflows
// OVERFLOW: branches on it
func.func @overflow(%a: i8) -> i8 {
  %twice = arith.addi %a, %a overflow<nsw> : i8
  %grew = arith.cmpi sgt, %twice, %a : i8
  %result = scf.if %grew -> i8 {
    %one = arith.constant 1 : i8
    scf.yield %one : i8
  } else {
    scf.yield %a : i8
  }
  return %result : i8
}

// RUN: %{check} convert --arg 0=255.9
// RUN: exits 1 %{check} convert --arg 0=256 | FileCheck %s --check-prefix=CONVERT
// CONVERT: arith.fptoui converts a float that the integer type cannot hold
func.func @convert(%a: f32) -> i8 {
  %b = arith.fptoui %a : f32 to i8
  return %b : i8
}

// RUN: %{check} exact --arg 0=12 --arg 1=2
// RUN: exits 1 %{check} exact --arg 0=12 --arg 1=3 | FileCheck %s --check-prefix=EXACT
// EXACT: arith.shrui drops bits
func.func @exact(%a: i32, %b: i32) -> i32 {
  %c = arith.shrui %a, %b exact : i32
  return %c : i32
}

// A result that a select discards does no harm.
// RUN: %{check} discarded --arg 0=1 --arg 1=40 | FileCheck %s --check-prefix=DISCARDED --match-full-lines
// DISCARDED: 1
func.func @discarded(%a: i32, %b: i32) -> i32 {
  %width = arith.constant 32 : i32
  %c = arith.shli %a, %b : i32
  %fits = arith.cmpi ult, %b, %width : i32
  %d = arith.select %fits, %c, %a : i32
  return %d : i32
}
