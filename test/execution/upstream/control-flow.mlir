// Control flow that front ends never emit, taken differently by neighbouring work-items.

!Ints = !hat.ref<i32, device>

// Euclid's algorithm on v and 36, with an early return of -1 for 0.
// RUN: %run %s --entry branches --arg 0=iota:19 --print 0 | FileCheck %s --check-prefix=BRANCHES --match-full-lines
// BRANCHES: -1 1 2 3 4 1 6 1 4 9 2 1 12 1 2 3 4 1 18
func.func private @gcd(%v: i32, %w: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %is_zero = arith.cmpi eq, %v, %zero : i32
  cf.cond_br %is_zero, ^early, ^loop(%v, %w : i32, i32)
^early:
  %minus_one = arith.constant -1 : i32
  return %minus_one : i32
^loop(%a: i32, %b: i32):
  %done = arith.cmpi eq, %b, %zero : i32
  cf.cond_br %done, ^end, ^step
^step:
  %rest = arith.remui %a, %b : i32
  cf.br ^loop(%b, %rest : i32, i32)
^end:
  return %a : i32
}

func.func @branches(%values: !Ints) attributes {hat.kernel} {
  %other = arith.constant 36 : i32
  %i = hat.global_id x
  %v = hat.load %values[%i] : !Ints
  %gcd = func.call @gcd(%v, %other) : (i32, i32) -> i32
  hat.store %gcd, %values[%i] : !Ints
  return
}

// A loop with two entries. 0 and 2 enter at `double`, 1 at `increment`, and the others leave at once.
// RUN: %run %s --entry irreducible --arg 0=iota:5 --print 0 | FileCheck %s --check-prefix=IRREDUCIBLE --match-full-lines
// IRREDUCIBLE: 31 23 23 3 4
func.func @irreducible(%values: !Ints) attributes {hat.kernel} {
  %one = arith.constant 1 : i32
  %limit = arith.constant 20 : i32
  %i = hat.global_id x
  %v = hat.load %values[%i] : !Ints
  cf.switch %v : i32, [default: ^end(%v : i32), 0: ^double(%v : i32), 1: ^increment(%v : i32), 2: ^double(%v : i32)]
^double(%a: i32):
  %doubled = arith.addi %a, %a : i32
  cf.br ^increment(%doubled : i32)
^increment(%b: i32):
  %incremented = arith.addi %b, %one : i32
  %small = arith.cmpi slt, %incremented, %limit : i32
  cf.cond_br %small, ^double(%incremented : i32), ^end(%incremented : i32)
^end(%result: i32):
  hat.store %result, %values[%i] : !Ints
  return
}

// RUN: %run %s --entry regions --arg 0=iota:7 --print 0 | FileCheck %s --check-prefix=REGIONS --match-full-lines
// REGIONS: 0 -1 100 9 -1 5 36
func.func @regions(%values: !Ints) attributes {hat.kernel} {
  %i = hat.global_id x
  %v = hat.load %values[%i] : !Ints
  %chosen = scf.index_switch %i -> i32
  case 2 {
    %hundred = arith.constant 100 : i32
    scf.yield %hundred : i32
  }
  case 5 {
    scf.yield %v : i32
  }
  default {
    %value = scf.execute_region -> i32 {
      %zero = arith.constant 0 : i32
      %three = arith.constant 3 : i32
      %rest = arith.remui %v, %three : i32
      %multiple = arith.cmpi eq, %rest, %zero : i32
      cf.cond_br %multiple, ^square, ^other
    ^square:
      %square = arith.muli %v, %v : i32
      scf.yield %square : i32
    ^other:
      %minus_one = arith.constant -1 : i32
      scf.yield %minus_one : i32
    }
    scf.yield %value : i32
  }
  hat.store %chosen, %values[%i] : !Ints
  return
}

// Counted loops over i32 whose bounds and step vary: the sum of v - 3, v - 3 + (v + 1), ... below 10.
// RUN: %run %s --entry counted --arg 0=[0,1,2,5,12,13,20] --print 0 | FileCheck %s --check-prefix=COUNTED --match-full-lines
// COUNTED: 39 18 14 10 9 0 0
func.func @counted(%values: !Ints) attributes {hat.kernel} {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %ten = arith.constant 10 : i32
  %i = hat.global_id x
  %v = hat.load %values[%i] : !Ints
  %from = arith.subi %v, %three : i32
  %step = arith.addi %v, %one : i32
  %total = scf.for %k = %from to %ten step %step iter_args(%sum = %zero) -> i32 : i32 {
    %next = arith.addi %sum, %k : i32
    scf.yield %next : i32
  }
  hat.store %total, %values[%i] : !Ints
  return
}
