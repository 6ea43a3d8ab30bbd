// RUN: hat-opt %s --split-input-file --verify-diagnostics

func.func @store_to_constant(%p: !hat.ref<i32, constant>, %i: index, %v: i32) {
  // expected-error @+1 {{constant address space}}
  hat.store %v, %p[%i] : !hat.ref<i32, constant>
  return
}

// -----

func.func @atomic_on_constant(%p: !hat.ptr<i32, constant>, %v: i32) {
  // expected-error @+1 {{constant address space}}
  %0 = hat.atomic add %p, %v : !hat.ptr<i32, constant>
  return
}

// -----

func.func @write_to_constant(%p: !hat.base<constant>, %i: index, %v: i32) {
  // expected-error @+1 {{constant address space}}
  hat.write %v, %p[%i] : i32, !hat.base<constant>
  return
}

// -----

func.func @field_leaves_its_space(%p: !hat.ptr<!hat.struct<"S", a: i32>, constant>) {
  // expected-error @+1 {{gives !hat.ptr<i32, constant>}}
  %0 = hat.field %p["a"] : !hat.ptr<!hat.struct<"S", a: i32>, constant> -> !hat.ptr<i32, device>
  return
}

// -----

func.func @element_leaves_its_space(%p: !hat.ref<i32, device>, %i: index) {
  // expected-error @+1 {{gives !hat.ptr<i32, device>}}
  %0 = hat.element %p[%i] : !hat.ref<i32, device> -> !hat.ptr<i32, thread>
  return
}

// -----

func.func @view_leaves_its_space(%p: !hat.ptr<i32, constant>) {
  // expected-error @+1 {{cannot view}}
  %0 = hat.view %p : !hat.ptr<i32, constant> -> !hat.ref<i32, device>
  return
}

// -----

func.func @cast_leaves_its_space(%p: !hat.ptr<i32, constant>) {
  // expected-error @+1 {{cannot convert}}
  %0 = hat.cast %p : !hat.ptr<i32, constant> to !hat.ptr<i32, device>
  return
}

// -----

func.func @cast_reinterprets(%p: !hat.ptr<f32, device>) {
  // expected-error @+1 {{cannot convert}}
  %0 = hat.cast %p : !hat.ptr<f32, device> to !hat.ptr<i32, device>
  return
}

// -----

func.func @device_variable() {
  // expected-error @+1 {{thread or threadgroup memory only}}
  %0 = hat.variable : !hat.ptr<i32, device>
  return
}

// -----

func.func @writable_table() {
  // expected-error @+1 {{is constant memory}}
  %0 = hat.table [1] : !hat.base<device>
  return
}

// -----

func.func @negative_allocation() {
  // expected-error @+1 {{size out of range}}
  %0 = hat.alloc bytes -1 : !hat.base<thread>
  return
}

// -----

func.func @missing_subscript(%p: !hat.ref<i32, device>) {
  // expected-error @+1 {{needs 1 subscripts}}
  %0 = hat.load %p : !hat.ref<i32, device>
  return
}

// -----

func.func @pointer_arithmetic(%p: !hat.ptr<i32, device>, %i: index) {
  // expected-error @+1 {{needs 0 subscripts}}
  %0 = hat.load %p[%i] : !hat.ptr<i32, device>
  return
}

// -----

func.func @one_subscript_in_2d(%p: !hat.view2d<i32, device>, %i: index) {
  // expected-error @+1 {{needs 2 subscripts}}
  %0 = hat.load %p[%i] : !hat.view2d<i32, device>
  return
}

// -----

func.func @element_of_scalar(%p: !hat.ptr<i32, device>, %i: index) {
  // expected-error @+1 {{needs a pointer to an array or vector}}
  %0 = hat.element %p[%i] : !hat.ptr<i32, device> -> !hat.ptr<i32, device>
  return
}

// -----

func.func @unknown_field(%p: !hat.ptr<!hat.struct<"S", a: i32>, device>) {
  // expected-error @+1 {{finds no field "b"}}
  %0 = hat.field %p["b"] : !hat.ptr<!hat.struct<"S", a: i32>, device> -> !hat.ptr<i32, device>
  return
}

// -----

func.func @load_of_opaque(%p: !hat.ptr<!hat.opaque<"S">, thread>) {
  // expected-error @+1 {{may only be pointed to}}
  %0 = hat.load %p : !hat.ptr<!hat.opaque<"S">, thread>
  return
}

// -----

func.func @null_number() {
  // expected-error @+1 {{needs a reference}}
  %0 = hat.null : i32
  return
}

// -----

func.func @member_past_end(%a: !hat.array<2 x i32>) {
  // expected-error @+1 {{finds no member 2}}
  %0 = hat.extract %a[2] : !hat.array<2 x i32> -> i32
  return
}

// -----

func.func @member_of_other_type(%s: !hat.struct<"S", a: i32>, %v: f32) {
  // expected-error @+1 {{finds i32 at position 0}}
  %0 = hat.insert %v, %s[0] : f32 into !hat.struct<"S", a: i32>
  return
}

// -----

func.func @float_bits(%v: f32) {
  // expected-error @+1 {{has no xor for f32}}
  %0 = hat.subgroup xor %v : f32
  return
}

// -----

func.func @no_lane(%v: f32) {
  // expected-error @+1 {{has a lane for read and read_xor, and only then}}
  %0 = hat.subgroup read %v : f32
  return
}

// -----

func.func @few_elements(%v: f32) {
  // expected-error @+1 {{takes 16 factors of one type and 8 sums, and gives 8}}
  %0 = hat.multiply_fragments %v, %v, %v : (f32, f32, f32) -> f32
  return
}

// -----

func.func @short_atomic(%p: !hat.ptr<i16, device>, %v: i16) {
  // expected-error @+1 {{has no add for i16}}
  %0 = hat.atomic add %p, %v : !hat.ptr<i16, device>
  return
}

// -----

func.func @float_atomic(%p: !hat.ptr<f32, device>, %v: f32) {
  // expected-error @+1 {{has no smin for f32}}
  %0 = hat.atomic smin %p, %v : !hat.ptr<f32, device>
  return
}

// -----

func.func @nothing_to_compare(%p: !hat.ptr<i32, device>, %v: i32) {
  // expected-error @+1 {{`if` operand}}
  %0 = hat.atomic compare_exchange %p, %v : !hat.ptr<i32, device>
  return
}

// -----

func.func @conversion_without_sign(%v: i32) {
  // expected-error @+1 {{needs `signed` or `unsigned`}}
  %0 = hat.convert %v : i32 to f32
  return
}

// -----

func.func @conversion_of_integers(%v: i32) {
  // expected-error @+1 {{cannot convert i32 to i8}}
  %0 = hat.convert signed %v : i32 to i8
  return
}

// -----

func.func @conversion_changes_lanes(%v: vector<2xf32>) {
  // expected-error @+1 {{cannot convert}}
  %0 = hat.convert %v : vector<2xf32> to f16
  return
}

// -----

func.func @narrowing_of_integer(%v: i64) {
  // expected-error @+1 {{cannot convert i64 to i32}}
  %0 = hat.narrow signed %v : i64 to i32
  return
}

// -----

func.func @math_arity(%v: f32) {
  // expected-error @+1 {{takes 2 operands for pow}}
  %0 = hat.math pow %v : f32
  return
}

// -----

func.func @unsupported_number(%v: f80) {
  // expected-error @+1 {{kernels do not support}}
  %0 = hat.min %v, %v : f80
  return
}

// -----

func.func @shared_reference() {
  // expected-error @+1 {{references live only in thread memory}}
  %0 = hat.variable : !hat.ptr<!hat.ref<i32, device>, threadgroup>
  return
}

// -----

func.func @repeated_field() {
  // expected-error @+1 {{two fields named "a"}}
  %0 = hat.zero : !hat.struct<"S", a: i32, a: f32>
  return
}

// -----

func.func @header_is_no_struct() {
  // expected-error @+1 {{is no struct}}
  %0 = hat.null : !hat.buffer<i32, i32, device>
  return
}

// -----

func.func @size_overflows() {
  // expected-error @+1 {{has a type of more than}}
  %0 = hat.zero : !hat.array<4294967296 x !hat.array<4294967296 x i8>>
  return
}

// -----

func.func @base_of_local() {
  %null = hat.null : !hat.ref<i32, device>
  // expected-error @+1 {{needs a parameter}}
  %0 = hat.base %null : !hat.ref<i32, device> -> !hat.base<device>
  return
}

// -----

func.func @bool_in_flat_memory(%p: !hat.base<device>, %i: index) {
  // expected-error @+1 {{cannot keep i1}}
  %0 = hat.read %p[%i] : !hat.base<device> -> i1
  return
}

// -----

func.func @gather_lanes(%p: !hat.base<device>, %i: vector<2xindex>) {
  // expected-error @+1 {{disagree on their lanes}}
  %0 = hat.gather %p[%i] : !hat.base<device>, vector<2xindex> -> vector<4xi32>
  return
}

// -----

func.func @odd_alignment(%p: !hat.base<device>, %i: index) {
  // expected-error @+1 {{power of two}}
  %0 = hat.read %p[%i] align 12 : !hat.base<device> -> i32
  return
}

// -----

func.func @index_check_without_index(%ok: i1) {
  // expected-error @+1 {{an index and a length}}
  hat.check index %ok
  return
}

// -----

// expected-error @+1 {{has no body}}
func.func private @bodiless() attributes {hat.kernel}

// -----

// expected-error @+1 {{cannot have results}}
func.func @gives_result(%v: i32) -> i32 attributes {hat.kernel} {
  return %v : i32
}

// -----

// expected-error @+1 {{must refer to device or constant memory}}
func.func @thread_parameter(%p: !hat.ptr<i32, thread>) attributes {hat.kernel} {
  return
}

// -----

// expected-error @+1 {{a host cannot supply}}
func.func @reference_in_value(%p: !hat.array<2 x !hat.ref<i32, device>>) attributes {hat.kernel} {
  return
}

// -----

// expected-error @+1 {{a group of 2048 work-items is over the limit of 1024}}
func.func @large_group() attributes {hat.kernel, hat.local_size = array<i32: 64, 32, 1>} {
  return
}

// -----

// expected-error @+1 {{128 in z is over the limit of 64}}
func.func @deep_group() attributes {hat.kernel, hat.local_size = array<i32: 1, 1, 128>} {
  return
}

// -----

// expected-error @+1 {{three positive sizes}}
func.func @empty_group() attributes {hat.kernel, hat.local_size = array<i32: 0, 1, 1>} {
  return
}

// -----

// expected-error @+1 {{needs `hat.kernel`}}
func.func @no_kernel() attributes {hat.local_size = array<i32: 1, 1, 1>} {
  return
}

// -----

// expected-error @+1 {{`hat.localsize` is no attribute}}
func.func @misspelt() attributes {hat.kernel, hat.localsize} {
  return
}

// -----

// expected-error @+1 {{powers of two}}
func.func @odd_width() attributes {hat.kernel, hat.width = array<i32: 3, 1>} {
  return
}

// -----

// expected-error @+1 {{`hat.host_type` must be i32}}
func.func @other_host_type(%v: i32 {hat.host_type = f32}) attributes {hat.kernel} {
  return
}

// -----

func.func @odd_table(%table: vector<3xi8>, %positions: vector<4xi32>) {
  // expected-error @+1 {{takes a power of two of integers}}
  %0 = hat.pick %table[%positions] : vector<3xi8>, vector<4xi32> -> vector<4xi8>
  return
}
