// bfloat16 arithmetic, which rounds to nearest even after every operation, with or without hardware for it.
// `each` is a * b + a / b + (a - b), with five roundings. `once` is the same in f32, rounded at the end.
//
//   hat run examples/bf16.mlir --arg a=[1.5,256,0.1,7] --arg b=[1.0078125,1,0.3,3] --arg each=zeros:4 \
//     --arg once=zeros:4 --print each --print once

!Halves = !hat.ref<bf16, device>

func.func @bf16_arithmetic(%as: !Halves {hat.name = "a"}, %bs: !Halves {hat.name = "b"},
                           %each: !Halves {hat.name = "each"}, %once: !Halves {hat.name = "once"})
    attributes {hat.kernel} {
  %i = hat.global_id x
  %a = hat.load %as[%i] : !Halves
  %b = hat.load %bs[%i] : !Halves

  %product = arith.mulf %a, %b : bf16
  %quotient = arith.divf %a, %b : bf16
  %difference = arith.subf %a, %b : bf16
  %partial = arith.addf %product, %quotient : bf16
  %sum = arith.addf %partial, %difference : bf16
  hat.store %sum, %each[%i] : !Halves

  %wide_a = hat.convert %a : bf16 to f32
  %wide_b = hat.convert %b : bf16 to f32
  %wide_product = arith.mulf %wide_a, %wide_b : f32
  %wide_quotient = arith.divf %wide_a, %wide_b : f32
  %wide_difference = arith.subf %wide_a, %wide_b : f32
  %wide_partial = arith.addf %wide_product, %wide_quotient : f32
  %wide_sum = arith.addf %wide_partial, %wide_difference : f32
  %rounded = hat.convert %wide_sum : f32 to bf16
  hat.store %rounded, %once[%i] : !Halves
  return
}
