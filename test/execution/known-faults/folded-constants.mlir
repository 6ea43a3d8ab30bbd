// Operands that are constants give the same bits as operands from a buffer, whoever folds them.
// RUN: %run %s --global 1 --arg 0=zeros:13 --print 0 | FileCheck %s --match-full-lines

// In hexadecimal: 3FC2 3F80 3F82 4000 3F81 4B81 4B80 0 0040 3FC1, then -0, -0 and 1 for NaN.
// CHECK: 16322 16256 16258 16384 16257 19329 19328 0 64 16321 -32768 -32768 1

!Bits = !hat.ref<i16, device>

func.func private @append(%out: !Bits, %at: index, %value: bf16) -> index {
  %c1 = arith.constant 1 : index
  %bits = arith.bitcast %value : bf16 to i16
  hat.store %bits, %out[%at] : !Bits
  %next = arith.addi %at, %c1 : index
  return %next : index
}

func.func @constants(%out: !Bits) attributes {hat.kernel} {
  %at0 = arith.constant 0 : index
  %a = arith.constant 0x3FC0 : bf16
  %b = arith.constant 0x3F81 : bf16
  %product = arith.mulf %a, %b : bf16
  %at1 = func.call @append(%out, %at0, %product) : (!Bits, index, bf16) -> index

  %tie_down = arith.constant 0x3F808000 : f32
  %tie_up = arith.constant 0x3F818000 : f32
  %carry = arith.constant 0x3FFFFFFF : f32
  %down = hat.convert %tie_down : f32 to bf16
  %up = hat.convert %tie_up : f32 to bf16
  %carried = hat.convert %carry : f32 to bf16
  %at2 = func.call @append(%out, %at1, %down) : (!Bits, index, bf16) -> index
  %at3 = func.call @append(%out, %at2, %up) : (!Bits, index, bf16) -> index
  %at4 = func.call @append(%out, %at3, %carried) : (!Bits, index, bf16) -> index

  %above_tie = arith.constant 0x3FF0100000400000 : f64
  %integer = arith.constant 16842753 : i32
  %from_f64 = hat.convert %above_tie : f64 to bf16
  %direct = hat.convert signed %integer : i32 to bf16
  %as_f32 = hat.convert signed %integer : i32 to f32
  %twice = hat.convert %as_f32 : f32 to bf16
  %at5 = func.call @append(%out, %at4, %from_f64) : (!Bits, index, bf16) -> index
  %at6 = func.call @append(%out, %at5, %direct) : (!Bits, index, bf16) -> index
  %at7 = func.call @append(%out, %at6, %twice) : (!Bits, index, bf16) -> index

  %large = arith.constant 256.0 : bf16
  %one = arith.constant 1.0 : bf16
  %absorbed = arith.addf %large, %one : bf16
  %nothing = arith.subf %absorbed, %large : bf16
  %at8 = func.call @append(%out, %at7, %nothing) : (!Bits, index, bf16) -> index

  %subnormal = arith.constant 0x00400000 : f32
  %kept = hat.convert %subnormal : f32 to bf16
  %at9 = func.call @append(%out, %at8, %kept) : (!Bits, index, bf16) -> index

  %tiny = arith.constant 0xAB80 : bf16
  %fused = math.fma %a, %b, %tiny : bf16
  %at10 = func.call @append(%out, %at9, %fused) : (!Bits, index, bf16) -> index

  %zero = arith.constant 0.0 : bf16
  %minus_zero = arith.constant -0.0 : bf16
  %first = hat.min %zero, %minus_zero : bf16
  %second = hat.min %minus_zero, %zero : bf16
  %at11 = func.call @append(%out, %at10, %first) : (!Bits, index, bf16) -> index
  %at12 = func.call @append(%out, %at11, %second) : (!Bits, index, bf16) -> index

  %signalling = arith.constant 0x7F800001 : f32
  %nan = hat.convert %signalling : f32 to bf16
  %is_nan = arith.cmpf uno, %nan, %nan : bf16
  %flag = arith.extui %is_nan : i1 to i16
  hat.store %flag, %out[%at12] : !Bits
  return
}
