// An array is a value however large: a load copies it, and it passes through calls, branches and loops.

!Ints = !hat.ref<i32, device>
!Big = !hat.array<2000 x i32>
!Variable = !hat.ptr<!Big, thread>

func.func private @bump_last(%array: !Big) -> !Big {
  %one = arith.constant 1 : i32
  %last = hat.extract %array[1999] : !Big -> i32
  %bumped = arith.addi %last, %one : i32
  %result = hat.insert %bumped, %array[1999] : i32 into !Big
  return %result : !Big
}

// Work-item i stores its value v at [i], copies the array, spoils the original, and bumps the copy's last element i
// times. Odd work-items give 100 * v + i from the copy, and even ones -100 from the original.
// RUN: %run %s --entry copies --arg 0=[5,6,7,8,9,10] --print 0 | FileCheck %s --check-prefix=COPIES --match-full-lines
// COPIES: -100 601 -100 803 -100 1005
func.func @copies(%values: !Ints) attributes {hat.kernel} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %spoiled = arith.constant -1 : i32
  %hundred = arith.constant 100 : i32
  %i = hat.global_id x
  %v = hat.load %values[%i] : !Ints
  %variable = hat.variable : !Variable
  %slot = hat.element %variable[%i] : !Variable -> !hat.ptr<i32, thread>
  hat.store %v, %slot : !hat.ptr<i32, thread>
  %copy = hat.load %variable : !Variable
  hat.store %spoiled, %slot : !hat.ptr<i32, thread>

  %bumped = scf.for %k = %c0 to %i step %c1 iter_args(%array = %copy) -> !Big {
    %next = func.call @bump_last(%array) : (!Big) -> !Big
    scf.yield %next : !Big
  }
  %odd = arith.index_cast %i : index to i1
  %chosen = scf.if %odd -> !Big {
    scf.yield %bumped : !Big
  } else {
    %original = hat.load %variable : !Variable
    scf.yield %original : !Big
  }
  hat.store %chosen, %variable : !Variable
  %kept = hat.load %slot : !hat.ptr<i32, thread>
  %last = hat.extract %chosen[1999] : !Big -> i32
  %scaled = arith.muli %kept, %hundred : i32
  %result = arith.addi %scaled, %last : i32
  hat.store %result, %values[%i] : !Ints
  return
}

// Two arrays trade places in a loop, i times.
// RUN: %run %s --entry swaps --arg 0=zeros:5 --arg "1=[$(seq -s, 0 299)]" --print 0 \
// RUN:   | FileCheck %s --check-prefix=SWAPS --match-full-lines
// SWAPS: 299 0 299 0 299
!Parameter = !hat.array<300 x i32>
func.func @swaps(%out: !Ints, %given: !Parameter) attributes {hat.kernel} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %i = hat.global_id x
  %zeros = hat.zero : !Parameter
  %end:2 = scf.for %k = %c0 to %i step %c1 iter_args(%a = %given, %b = %zeros) -> (!Parameter, !Parameter) {
    scf.yield %b, %a : !Parameter, !Parameter
  }
  %last = hat.extract %end#0[299] : !Parameter -> i32
  hat.store %last, %out[%i] : !Ints
  return
}
