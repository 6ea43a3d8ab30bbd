// REQUIRES: x86_64, ptxas
// RUN: hat run %s --entry cpu --target cpu --arg 0=[1,258] --expect 0=[16777217,33620226]
// RUN: hat compile %s --entry nvidia --arch sm_90 --emit asm -o %t.ptx && ptxas -arch sm_90 %t.ptx -o /dev/null
// RUN: FileCheck %s --check-prefix=PTX --input-file %t.ptx
// RUN: hat compile %s --entry amd --arch gfx942 --emit asm | FileCheck %s --check-prefix=AMD
// RUN: exits 1 hat compile %s --entry nvidia --arch gfx942 --emit asm | FileCheck %s --check-prefix=OTHER
// RUN: exits 1 hat run %s --entry cpu --target interp --arg 0=[1] | FileCheck %s --check-prefix=INTERP
!Ints = !hat.ref<i32, device>

// INTERP: error: the interpreter does not know the op `llvm.inline_asm`
func.func @cpu(%a: !Ints) attributes {hat.kernel} {
  %i = hat.global_id x
  %x = hat.load %a[%i] : !Ints
  %both = llvm.inline_asm "bswap $0", "=r,=r,0,1" %x, %x : (i32, i32) -> !llvm.struct<(i32, i32)>
  %swapped = llvm.extractvalue %both[0] : !llvm.struct<(i32, i32)>
  %same = llvm.extractvalue %both[1] : !llvm.struct<(i32, i32)>
  %sum = llvm.add %swapped, %same : i32
  hat.store %sum, %a[%i] : !Ints
  return
}

// PTX: %clock
// PTX: prmt.b32 %r{{[0-9]+}}, %r{{[0-9]+}}, 0, 0x0123;
func.func @nvidia(%a: !Ints) attributes {hat.kernel} {
  %i = hat.global_id x
  // OTHER: error: `nvvm.read.ptx.sreg.clock` is for another target than gfx942
  // OTHER-NEXT: target-ops.mlir:[[#@LINE+1]]
  %x = nvvm.read.ptx.sreg.clock : i32
  %y = llvm.inline_asm "prmt.b32 $0, $1, 0, 0x0123;", "=r,r" %x : (i32) -> i32
  hat.store %y, %a[%i] : !Ints
  return
}

// AMD: s_setprio 2
func.func @amd(%a: !Ints) attributes {hat.kernel} {
  rocdl.s.setprio 2
  return
}
