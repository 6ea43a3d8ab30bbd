// A pass that asks for a level also takes `cf` blocks, dead ones among them.
// RUN: custom-hat run %s --passes divide-by-uniform --arg 0=[0,6,7,50] --arg 1=7 --print 0 | FileCheck %s
// CHECK: 0 6 1 7
// RUN: custom-hat compile %s --passes divide-by-uniform | FileCheck %s --check-prefix=IR --implicit-check-not=cf.br
// IR: scf.if

func.func @divide_large(%values: !hat.ref<i32, device>, %divisor: i32) attributes {hat.kernel} {
  %i = hat.global_id x
  %value = hat.load %values[%i] : !hat.ref<i32, device>
  %is_large = arith.cmpi uge, %value, %divisor : i32
  cf.cond_br %is_large, ^divide, ^end
^divide:
  %quotient = hat.div unsigned %value, %divisor : i32
  hat.store %quotient, %values[%i] : !hat.ref<i32, device>
  cf.br ^end
^dead:
  cf.br ^dead
^end:
  return
}
