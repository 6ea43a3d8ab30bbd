// `lift-cf-to-scf` fails on a loop that nothing leads to.
// RUN: %run %s --arg 0=iota:2 --arg 1=true --print 0 | FileCheck %s --match-full-lines
// CHECK: 0 2
func.func @dead_loop(%a: !hat.ref<i32, device>, %c: i1) attributes {hat.kernel} {
  %i = hat.global_id x
  %x = hat.load %a[%i] : !hat.ref<i32, device>
  %twice = arith.addi %x, %x : i32
  cf.cond_br %c, ^end(%twice : i32), ^other
^other:
  cf.br ^end(%x : i32)
^unreached:
  cf.cond_br %c, ^unreached, ^end(%x : i32)
^end(%value: i32):
  hat.store %value, %a[%i] : !hat.ref<i32, device>
  return
}
