// Kernels for the tests of the command line. Those with empty bodies only carry data in and out.
!Inner = !hat.struct<"Inner", flag: i1, weight: f64>
!Body = !hat.struct<"Body", id: i8, at: vector<3xf32>, inner: !Inner, tail: i16>
!Size = !hat.struct<"Size", width: i32, inner: !Inner>
!Ints = !hat.ref<i32, device>

func.func @scalars(
    %b: !hat.ref<i1, device> {hat.name = "b"},
    %i8: !hat.ref<i8, device> {hat.name = "i8"},
    %u16: !hat.ref<i16, device> {hat.name = "u16", hat.host_type = !hat.ref<ui16, device>},
    %i32: !Ints {hat.name = "i32"},
    %u64: !hat.ref<i64, device> {hat.name = "u64", hat.host_type = !hat.ref<ui64, device>},
    %f16: !hat.ref<f16, device> {hat.name = "f16"},
    %bf16: !hat.ref<bf16, device> {hat.name = "bf16"},
    %f32: !hat.ref<f32, device> {hat.name = "f32"},
    %f64: !hat.ref<f64, device> {hat.name = "f64"}) attributes {hat.kernel} {
  return
}

func.func @floats(%a: !hat.ref<f32, device> {hat.name = "a"}) attributes {hat.kernel} {
  return
}

func.func @vectors(%a: !hat.ref<vector<4xf32>, device> {hat.name = "a"}) attributes {hat.kernel} {
  return
}

func.func @bodies(%a: !hat.ref<!Body, device> {hat.name = "a"}) attributes {hat.kernel} {
  return
}

// Sets every element to the product of the two widths.
func.func @header(%a: !hat.buffer<!Size, i32, device> {hat.name = "a"}, %size: !Size {hat.name = "size"})
    attributes {hat.kernel} {
  %i = hat.global_id x
  %field = hat.field %a["width"] : !hat.buffer<!Size, i32, device> -> !hat.ptr<i32, device>
  %width = hat.load %field : !hat.ptr<i32, device>
  %copy = hat.variable : !hat.ptr<!Size, thread>
  hat.store %size, %copy : !hat.ptr<!Size, thread>
  %other = hat.field %copy["width"] : !hat.ptr<!Size, thread> -> !hat.ptr<i32, thread>
  %factor = hat.load %other : !hat.ptr<i32, thread>
  %product = arith.muli %width, %factor : i32
  %all = hat.view %a : !hat.buffer<!Size, i32, device> -> !Ints
  hat.store %product, %all[%i] : !Ints
  return
}

func.func @add(%out: !Ints {hat.name = "out"}, %in: !Ints {hat.name = "in"}, %n: i32 {hat.name = "n"})
    attributes {hat.kernel} {
  %i = hat.global_id x
  %v = hat.load %in[%i] : !Ints
  %sum = arith.addi %v, %n : i32
  hat.store %sum, %out[%i] : !Ints
  return
}

// Parameters of every size and alignment.
func.func @mixed(%a: i8, %out: !Ints, %b: i16, %c: f64, %d: i1, %p: !hat.ptr<i32, device>, %e: f32, %size: !Size,
                 %body: !Body) attributes {hat.kernel} {
  %i = hat.global_id x
  %v = hat.load %p : !hat.ptr<i32, device>
  hat.store %v, %out[%i] : !Ints
  return
}

func.func @swap(%x: i32, %y: f32) -> (f32, i32) {
  return %y, %x : f32, i32
}
