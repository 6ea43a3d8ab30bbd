// Widened code, and what a wrong pass could leave in it.
// DEFINE: %{check} = hat check %s --pipeline= --arg 0=iota:6 --global 6 --entry

!a = !hat.ref<i32, device>

// RUN: %{check} masked --print 0 | FileCheck %s --check-prefix=MASKED --match-full-lines
// MASKED: 0 2 4 6 8 10
func.func @masked(%a: !a) attributes {hat.kernel, hat.width = array<i32: 4, 1>} {
  %base = hat.base %a : !a -> !hat.base<device>
  %first = hat.global_id x
  %size = hat.global_size x
  %four = arith.constant 4 : index
  %offset = arith.muli %first, %four : index
  %left = arith.subi %size, %first : index
  %active = vector.create_mask %left : vector<4xi1>
  %v = hat.read %base[%offset] mask %active align 16 : !hat.base<device> -> vector<4xi32>
  %poison = ub.poison : vector<4xi32>
  %w = arith.select %active, %v, %poison : vector<4xi1>, vector<4xi32>
  %twice = arith.addi %w, %w : vector<4xi32>
  hat.write %twice, %base[%offset] mask %active : vector<4xi32>, !hat.base<device>
  return
}

// RUN: exits 1 %{check} unmasked | FileCheck %s --check-prefix=UNMASKED
// UNMASKED: error: invalid access: 4 bytes at offset 24 of 0, which has 24 bytes
// UNMASKED: work-item (4, 0, 0)
func.func @unmasked(%a: !a) attributes {hat.kernel, hat.width = array<i32: 4, 1>} {
  %base = hat.base %a : !a -> !hat.base<device>
  %first = hat.global_id x
  %four = arith.constant 4 : index
  %offset = arith.muli %first, %four : index
  %v = hat.read %base[%offset] : !hat.base<device> -> vector<4xi32>
  return
}

// RUN: exits 1 %{check} misaligned | FileCheck %s --check-prefix=MISALIGNED
// MISALIGNED: error: invalid access: offset 4 of 0 is not a multiple of 16
func.func @misaligned(%a: !a) attributes {hat.kernel} {
  %base = hat.base %a : !a -> !hat.base<device>
  %four = arith.constant 4 : index
  %v = hat.read %base[%four] align 16 : !hat.base<device> -> vector<4xi32>
  return
}

// RUN: exits 1 %{check} unwritten | FileCheck %s --check-prefix=UNWRITTEN
// UNWRITTEN: error: undefined result: hat.read reads memory that nothing has written
// UNWRITTEN: stores it
func.func @unwritten(%a: !a) attributes {hat.kernel} {
  %base = hat.base %a : !a -> !hat.base<device>
  %spill = hat.alloc bytes 4 : !hat.base<thread>
  %zero = arith.constant 0 : index
  %v = hat.read %spill[%zero] : !hat.base<thread> -> i32
  hat.write %v, %base[%zero] : i32, !hat.base<device>
  return
}

// RUN: exits 1 %{check} apart | FileCheck %s --check-prefix=APART
// APART: error: work-item (1, 0, 0) does not reach a barrier that its group waits at
func.func @apart(%a: !a) attributes {hat.kernel} {
  %id = hat.local_id x
  %zero = arith.constant 0 : index
  %first = arith.cmpi eq, %id, %zero : index
  scf.if %first {
    func.call @wait() : () -> ()
  } else {
    func.call @wait() : () -> ()
  }
  return
}

func.func private @wait() {
  hat.barrier
  return
}
