// Row r of a result is at r * the global size.

!Ints = !hat.ref<i32, device>
!Floats = !hat.ref<f32, device>

func.func private @put(%out: !Ints, %at: index, %value: i32) -> index {
  hat.store %value, %out[%at] : !Ints
  %n = hat.global_size x
  %next = arith.addi %at, %n : index
  return %next : index
}

func.func private @put_float(%out: !Floats, %at: index, %value: f32) -> index {
  hat.store %value, %out[%at] : !Floats
  %n = hat.global_size x
  %next = arith.addi %at, %n : index
  return %next : index
}

func.func @integers(%as: !Ints, %bs: !Ints, %out: !Ints) attributes {hat.kernel} {
  %i = hat.global_id x
  %a = hat.load %as[%i] : !Ints
  %b = hat.load %bs[%i] : !Ints
  %divsi = arith.divsi %a, %b : i32
  %at1 = func.call @put(%out, %i, %divsi) : (!Ints, index, i32) -> index
  %divui = arith.divui %a, %b : i32
  %at2 = func.call @put(%out, %at1, %divui) : (!Ints, index, i32) -> index
  %remsi = arith.remsi %a, %b : i32
  %at3 = func.call @put(%out, %at2, %remsi) : (!Ints, index, i32) -> index
  %remui = arith.remui %a, %b : i32
  %at4 = func.call @put(%out, %at3, %remui) : (!Ints, index, i32) -> index
  %ceildivsi = arith.ceildivsi %a, %b : i32
  %at5 = func.call @put(%out, %at4, %ceildivsi) : (!Ints, index, i32) -> index
  %ceildivui = arith.ceildivui %a, %b : i32
  %at6 = func.call @put(%out, %at5, %ceildivui) : (!Ints, index, i32) -> index
  %floordivsi = arith.floordivsi %a, %b : i32
  %at7 = func.call @put(%out, %at6, %floordivsi) : (!Ints, index, i32) -> index
  %minsi = arith.minsi %a, %b : i32
  %at8 = func.call @put(%out, %at7, %minsi) : (!Ints, index, i32) -> index
  %maxui = arith.maxui %a, %b : i32
  %at9 = func.call @put(%out, %at8, %maxui) : (!Ints, index, i32) -> index
  %absi = math.absi %a : i32
  %at10 = func.call @put(%out, %at9, %absi) : (!Ints, index, i32) -> index
  %ctpop = math.ctpop %a : i32
  %at11 = func.call @put(%out, %at10, %ctpop) : (!Ints, index, i32) -> index
  %ctlz = math.ctlz %a : i32
  %at12 = func.call @put(%out, %at11, %ctlz) : (!Ints, index, i32) -> index
  %cttz = math.cttz %a : i32
  %at13 = func.call @put(%out, %at12, %cttz) : (!Ints, index, i32) -> index
  %low, %high = arith.mulsi_extended %a, %b : i32
  %at14 = func.call @put(%out, %at13, %high) : (!Ints, index, i32) -> index
  %sum, %carry = arith.addui_extended %a, %b : i32, i1
  %carried = arith.extui %carry : i1 to i32
  %at15 = func.call @put(%out, %at14, %carried) : (!Ints, index, i32) -> index
  return
}

func.func @floats(%as: !Floats, %bs: !Floats, %out: !Floats) attributes {hat.kernel} {
  %i = hat.global_id x
  %a = hat.load %as[%i] : !Floats
  %b = hat.load %bs[%i] : !Floats
  %remf = arith.remf %a, %b : f32
  %at1 = func.call @put_float(%out, %i, %remf) : (!Floats, index, f32) -> index
  %minnumf = arith.minnumf %a, %b : f32
  %at2 = func.call @put_float(%out, %at1, %minnumf) : (!Floats, index, f32) -> index
  %maxnumf = arith.maxnumf %a, %b : f32
  %at3 = func.call @put_float(%out, %at2, %maxnumf) : (!Floats, index, f32) -> index
  %minimumf = arith.minimumf %a, %b : f32
  %at4 = func.call @put_float(%out, %at3, %minimumf) : (!Floats, index, f32) -> index
  %maximumf = arith.maximumf %a, %b : f32
  %at5 = func.call @put_float(%out, %at4, %maximumf) : (!Floats, index, f32) -> index
  %floor = math.floor %a : f32
  %at6 = func.call @put_float(%out, %at5, %floor) : (!Floats, index, f32) -> index
  %ceil = math.ceil %a : f32
  %at7 = func.call @put_float(%out, %at6, %ceil) : (!Floats, index, f32) -> index
  %trunc = math.trunc %a : f32
  %at8 = func.call @put_float(%out, %at7, %trunc) : (!Floats, index, f32) -> index
  %roundeven = math.roundeven %a : f32
  %at9 = func.call @put_float(%out, %at8, %roundeven) : (!Floats, index, f32) -> index
  %round = math.round %a : f32
  %at10 = func.call @put_float(%out, %at9, %round) : (!Floats, index, f32) -> index
  %copysign = math.copysign %a, %b : f32
  %at11 = func.call @put_float(%out, %at10, %copysign) : (!Floats, index, f32) -> index
  %int = arith.fptosi %a : f32 to i32
  %whole = arith.sitofp %int : i32 to f32
  %at12 = func.call @put_float(%out, %at11, %whole) : (!Floats, index, f32) -> index
  %unsigned = arith.uitofp %int : i32 to f32
  %at13 = func.call @put_float(%out, %at12, %unsigned) : (!Floats, index, f32) -> index
  %short = arith.truncf %a : f32 to bf16
  %coarse = arith.extf %short : bf16 to f32
  %at14 = func.call @put_float(%out, %at13, %coarse) : (!Floats, index, f32) -> index
  %exp = math.exp %a : f32
  %at15 = func.call @put_float(%out, %at14, %exp) : (!Floats, index, f32) -> index
  %log = math.log %a : f32
  %at16 = func.call @put_float(%out, %at15, %log) : (!Floats, index, f32) -> index
  %sin = math.sin %a : f32
  %at17 = func.call @put_float(%out, %at16, %sin) : (!Floats, index, f32) -> index
  %tanh = math.tanh %a : f32
  %at18 = func.call @put_float(%out, %at17, %tanh) : (!Floats, index, f32) -> index
  %rsqrt = math.rsqrt %a : f32
  %at19 = func.call @put_float(%out, %at18, %rsqrt) : (!Floats, index, f32) -> index
  %powf = math.powf %a, %b : f32
  %at20 = func.call @put_float(%out, %at19, %powf) : (!Floats, index, f32) -> index
  return
}
