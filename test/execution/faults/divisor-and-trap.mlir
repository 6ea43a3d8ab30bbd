// Division by zero and traps are located faults, whether or not anything uses the result.

!Ints = !hat.ref<i32, device>

// RUN: exits 1 %run %s --entry quotient --arg 0=[1,2,3,4,5,0,7] | FileCheck %s --check-prefix=QUOTIENT
func.func @quotient(%values: !Ints) attributes {hat.kernel} {
  %i = hat.global_id x
  %v = hat.load %values[%i] : !Ints
  // QUOTIENT-DAG: divisor-and-trap.mlir:[[@LINE+2]]:8
  // QUOTIENT-DAG: integer division by zero in work-item (5, 0, 0)
  %q = hat.div signed %v, %v : i32
  hat.store %q, %values[%i] : !Ints
  return
}

// RUN: exits 1 %run %s --entry unused --global 1 | FileCheck %s --check-prefix=UNUSED
func.func @unused() attributes {hat.kernel} {
  %zero = arith.constant 0 : index
  %i = hat.global_id x
  // UNUSED-DAG: divisor-and-trap.mlir:[[@LINE+2]]:8
  // UNUSED-DAG: integer division by zero in work-item (0, 0, 0)
  %r = hat.rem unsigned %i, %zero : index
  return
}

// RUN: exits 1 %run %s --entry upstream --arg 0=[3,2,1,0] | FileCheck %s --check-prefix=UPSTREAM
func.func @upstream(%values: !Ints) attributes {hat.kernel} {
  %hundred = arith.constant 100 : i32
  %i = hat.global_id x
  %v = hat.load %values[%i] : !Ints
  // UPSTREAM-DAG: divisor-and-trap.mlir:[[@LINE+2]]:8
  // UPSTREAM-DAG: integer division by zero in work-item (3, 0, 0)
  %r = arith.remsi %hundred, %v : i32
  hat.store %r, %values[%i] : !Ints
  return
}

// Nothing after a trap runs, or the store would be the fault.
// RUN: exits 1 %run %s --entry trap --arg 0=iota:1000 | FileCheck %s --check-prefix=TRAP
func.func @trap(%values: !Ints) attributes {hat.kernel} {
  %unlucky = arith.constant 777 : i32
  %i = hat.global_id x
  %v = hat.load %values[%i] : !Ints
  %is_unlucky = arith.cmpi eq, %v, %unlucky : i32
  scf.if %is_unlucky {
    // TRAP-DAG: divisor-and-trap.mlir:[[@LINE+2]]:5
    // TRAP-DAG: trap in work-item (777, 0, 0)
    hat.trap
    %end = hat.length %values : !Ints
    hat.store %v, %values[%end] : !Ints
  }
  return
}
