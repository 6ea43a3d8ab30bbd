// Every op and type reads back the same from custom syntax, generic syntax and bytecode.

// RUN: hat-opt %s | FileCheck %s
// RUN: hat-opt %s --mlir-print-debuginfo -o %t.mlir
// RUN: hat-opt %t.mlir --mlir-print-debuginfo | diff %t.mlir -
// RUN: hat-opt %s --mlir-print-debuginfo --mlir-print-op-generic | hat-opt --mlir-print-debuginfo | diff %t.mlir -
// RUN: hat-opt %s --emit-bytecode | hat-opt --mlir-print-debuginfo | diff %t.mlir -

// The manual lists no op or type that is missing here.
// RUN: for name in $(grep -oP '^(### `\Khat|\| `\K!hat)\.\w+' %root/docs/dialect.md); do \
// RUN:   grep -qwF -- "$name" %t.mlir || { echo "$name is missing"; exit 1; }; done

!Body = !hat.struct<"Body", mass: f32, "at rest": i1, at: vector<3xf16>>
!Link = !hat.ptr<!hat.opaque<"Node">, thread>
!Node = !hat.struct<"Node", next: !Link>
!Row = !hat.array<4 x bf16>
!Ints = !hat.ref<i32, device>

// CHECK-LABEL: func.func @geometry(
// CHECK-SAME:    ) attributes {hat.kernel, hat.local_size = array<i32: 8, 4, 2>} {
// CHECK-NEXT:    %[[V0:[^ ,:)]+]] = hat.global_id x
// CHECK-NEXT:    %[[V1:[^ ,:)]+]] = hat.global_size y
// CHECK-NEXT:    %[[V2:[^ ,:)]+]] = hat.local_id z
// CHECK-NEXT:    %[[V3:[^ ,:)]+]] = hat.local_size x
// CHECK-NEXT:    %[[V4:[^ ,:)]+]] = hat.group_id y
// CHECK-NEXT:    %[[V5:[^ ,:)]+]] = hat.num_groups z
// CHECK-NEXT:    hat.barrier
// CHECK-NEXT:    hat.print "%d\0A" (%[[V3]] : index)
// CHECK-NEXT:    hat.trap
// CHECK-NEXT:    return
// CHECK-NEXT:  }
func.func @geometry() attributes {hat.kernel, hat.local_size = array<i32: 8, 4, 2>} {
  %0 = hat.global_id x
  %1 = hat.global_size y
  %2 = hat.local_id z
  %3 = hat.local_size x
  %4 = hat.group_id y
  %5 = hat.num_groups z
  hat.barrier
  hat.print "%d\n" (%3 : index)
  hat.trap
  return
}

// CHECK-LABEL: func.func @memory(
// CHECK-SAME:    %[[ARG0:[^ ,:)]+]]: !hat.ref<i32, device> {hat.host_type = !hat.ref<ui32, device>, hat.name = "gr\C3\B6\C3\9Fe \22x\22"}, %[[ARG1:[^ ,:)]+]]: !hat.buffer<!Body, f64, constant>, %[[ARG2:[^ ,:)]+]]: index) attributes {hat.kernel} {
// CHECK-NEXT:    %[[V0:[^ ,:)]+]] = hat.variable "row" : !hat.ptr<!hat.array<4 x bf16>, threadgroup>
// CHECK-NEXT:    %[[V1:[^ ,:)]+]] = hat.variable : !hat.ptr<!Node, thread>
// CHECK-NEXT:    %[[V2:[^ ,:)]+]] = hat.cast %[[V1]] : !hat.ptr<!Node, thread> to !hat.ptr<!hat.opaque<"Node">, thread>
// CHECK-NEXT:    %[[V3:[^ ,:)]+]] = hat.null : !hat.ptr<!hat.opaque<"Node">, thread>
// CHECK-NEXT:    %[[V4:[^ ,:)]+]] = hat.same %[[V2]], %[[V3]] : !hat.ptr<!hat.opaque<"Node">, thread>
// CHECK-NEXT:    %[[V5:[^ ,:)]+]] = hat.view2d %[[ARG0]], %[[ARG2]] : !hat.ref<i32, device>
// CHECK-NEXT:    %[[V6:[^ ,:)]+]] = hat.length %[[V5]] : !hat.view2d<i32, device>
// CHECK-NEXT:    %[[V7:[^ ,:)]+]] = hat.load %[[ARG0]][%[[ARG2]]] : !hat.ref<i32, device>
// CHECK-NEXT:    hat.store %[[V7]], %[[V5]][%[[ARG2]], %[[V6]]] : !hat.view2d<i32, device>
// CHECK-NEXT:    %[[V8:[^ ,:)]+]] = hat.element %[[V5]][%[[V6]], %[[ARG2]]] : !hat.view2d<i32, device> -> !hat.ptr<i32, device>
// CHECK-NEXT:    %[[V9:[^ ,:)]+]] = hat.load %[[V8]] : !hat.ptr<i32, device>
// CHECK-NEXT:    %[[V10:[^ ,:)]+]] = hat.atomic umax %[[V8]], %[[V7]] : !hat.ptr<i32, device>
// CHECK-NEXT:    %[[V11:[^ ,:)]+]] = hat.atomic compare_exchange %[[V8]], %[[V7]] if %[[V9]] : !hat.ptr<i32, device>
// CHECK-NEXT:    %[[V12:[^ ,:)]+]] = hat.field %[[ARG1]]["at rest"] : !hat.buffer<!Body, f64, constant> -> !hat.ptr<i1, constant>
// CHECK-NEXT:    %[[V13:[^ ,:)]+]] = hat.view %[[V0]] : !hat.ptr<!hat.array<4 x bf16>, threadgroup> -> !hat.ref<bf16, threadgroup>
// CHECK-NEXT:    %[[V14:[^ ,:)]+]] = hat.slice %[[V13]][%[[ARG2]], %[[V6]]] : !hat.ref<bf16, threadgroup>
// CHECK-NEXT:    return
// CHECK-NEXT:  }
func.func @memory(%ints: !Ints {hat.name = "größe \"x\"", hat.host_type = !hat.ref<ui32, device>},
                  %bodies: !hat.buffer<!Body, f64, constant>, %i: index) attributes {hat.kernel} {
  %row = hat.variable "row" : !hat.ptr<!Row, threadgroup>
  %node = hat.variable : !hat.ptr<!Node, thread>
  %link = hat.cast %node : !hat.ptr<!Node, thread> to !Link
  %null = hat.null : !Link
  %same = hat.same %link, %null : !Link
  %grid = hat.view2d %ints, %i : !Ints
  %length = hat.length %grid : !hat.view2d<i32, device>
  %a = hat.load %ints[%i] : !Ints
  hat.store %a, %grid[%i, %length] : !hat.view2d<i32, device>
  %p = hat.element %grid[%length, %i] : !hat.view2d<i32, device> -> !hat.ptr<i32, device>
  %b = hat.load %p : !hat.ptr<i32, device>
  %old = hat.atomic umax %p, %a : !hat.ptr<i32, device>
  %seen = hat.atomic compare_exchange %p, %a if %b : !hat.ptr<i32, device>
  %flag = hat.field %bodies["at rest"] : !hat.buffer<!Body, f64, constant> -> !hat.ptr<i1, constant>
  %view = hat.view %row : !hat.ptr<!Row, threadgroup> -> !hat.ref<bf16, threadgroup>
  %part = hat.slice %view[%i, %length] : !hat.ref<bf16, threadgroup>
  return
}

// CHECK-LABEL: func.func @values(
// CHECK-SAME:    %[[ARG0:[^ ,:)]+]]: !Body, %[[ARG1:[^ ,:)]+]]: !hat.array<0 x !struct>, %[[ARG2:[^ ,:)]+]]: bf16) {
// CHECK-NEXT:    %[[V0:[^ ,:)]+]] = hat.zero : !hat.array<4 x bf16>
// CHECK-NEXT:    %[[V1:[^ ,:)]+]] = hat.extract %[[ARG0]][0] : !Body -> f32
// CHECK-NEXT:    %[[V2:[^ ,:)]+]] = hat.insert %[[ARG2]], %[[V0]][3] : bf16 into !hat.array<4 x bf16>
// CHECK-NEXT:    return
// CHECK-NEXT:  }
func.func @values(%body: !Body, %none: !hat.array<0 x !hat.struct<"">>, %h: bf16) {
  %zero = hat.zero : !Row
  %mass = hat.extract %body[0] : !Body -> f32
  %row = hat.insert %h, %zero[3] : bf16 into !Row
  return
}

// CHECK-LABEL: func.func @numbers(
// CHECK-SAME:    %[[ARG0:[^ ,:)]+]]: i64, %[[ARG1:[^ ,:)]+]]: index, %[[ARG2:[^ ,:)]+]]: f32, %[[ARG3:[^ ,:)]+]]: vector<2xf64>) {
// CHECK-NEXT:    %[[V0:[^ ,:)]+]] = hat.div signed %[[ARG0]], %[[ARG0]] : i64
// CHECK-NEXT:    %[[V1:[^ ,:)]+]] = hat.rem unsigned unchecked %[[ARG1]], %[[ARG1]] : index
// CHECK-NEXT:    %[[V2:[^ ,:)]+]] = hat.convert %[[ARG2]] : f32 to bf16
// CHECK-NEXT:    %[[V3:[^ ,:)]+]] = hat.convert unsigned %[[ARG3]] : vector<2xf64> to vector<2xi8>
// CHECK-NEXT:    %[[V4:[^ ,:)]+]] = hat.narrow signed %[[ARG1]] : index to i32
// CHECK-NEXT:    %[[V5:[^ ,:)]+]] = hat.min %[[ARG2]], %[[ARG2]] : f32
// CHECK-NEXT:    %[[V6:[^ ,:)]+]] = hat.max %[[ARG3]], %[[ARG3]] : vector<2xf64>
// CHECK-NEXT:    %[[V7:[^ ,:)]+]] = hat.math exp %[[ARG2]] : f32
// CHECK-NEXT:    %[[V8:[^ ,:)]+]] = hat.math atan2 %[[ARG3]], %[[ARG3]] : vector<2xf64>
// CHECK-NEXT:    return
// CHECK-NEXT:  }
func.func @numbers(%n: i64, %i: index, %x: f32, %v: vector<2xf64>) {
  %0 = hat.div signed %n, %n : i64
  %1 = hat.rem unsigned unchecked %i, %i : index
  %2 = hat.convert %x : f32 to bf16
  %3 = hat.convert unsigned %v : vector<2xf64> to vector<2xi8>
  %4 = hat.narrow signed %i : index to i32
  %5 = hat.min %x, %x : f32
  %6 = hat.max %v, %v : vector<2xf64>
  %7 = hat.math exp %x : f32
  %8 = hat.math atan2 %v, %v : vector<2xf64>
  return
}

// CHECK-LABEL: func.func @flat(
// CHECK-SAME:    %[[ARG0:[^ ,:)]+]]: !hat.ref<i32, device> {hat.access = "read_write", hat.max_length = 100 : i64}, %[[ARG1:[^ ,:)]+]]: !hat.array<4 x bf16>, %[[ARG2:[^ ,:)]+]]: index, %[[ARG3:[^ ,:)]+]]: i32, %[[ARG4:[^ ,:)]+]]: vector<4xindex>, %[[ARG5:[^ ,:)]+]]: vector<4xi1>, %[[ARG6:[^ ,:)]+]]: i1) attributes {hat.fast, hat.group_shape = array<i32: 64, 2, 1>, hat.grouping = "padded", hat.kernel, hat.max_global = array<i64: 4294967295, 1, 1>, hat.width = array<i32: 4, 1>} {
// CHECK-NEXT:    %[[V0:[^ ,:)]+]] = hat.alloc "tile" bytes 1024 : !hat.base<threadgroup>
// CHECK-NEXT:    %[[V1:[^ ,:)]+]] = hat.advance %[[V0]][%[[ARG2]]] : !hat.base<threadgroup>
// CHECK-NEXT:    %[[V2:[^ ,:)]+]] = hat.base %[[ARG0]] : !hat.ref<i32, device> -> !hat.base<device>
// CHECK-NEXT:    %[[V3:[^ ,:)]+]] = vector.broadcast %[[V2]] : !hat.base<device> to vector<4x!hat.base<device>>
// CHECK-NEXT:    %[[V4:[^ ,:)]+]] = hat.argument %[[ARG1]][%[[ARG2]]] : !hat.array<4 x bf16> -> bf16
// CHECK-NEXT:    hat.write %[[V4]], %[[V1]][%[[ARG2]]] : bf16, !hat.base<threadgroup>
// CHECK-NEXT:    %[[V5:[^ ,:)]+]] = hat.read %[[V2]][%[[ARG2]]] mask %[[ARG5]] align 16 : !hat.base<device> -> vector<4xi32>
// CHECK-NEXT:    hat.write %[[V5]], %[[V2]][%[[ARG2]]] mask %[[ARG5]] align 16 : vector<4xi32>, !hat.base<device>
// CHECK-NEXT:    %[[V6:[^ ,:)]+]] = hat.gather %[[V3]][%[[ARG4]]] mask %[[ARG5]] : vector<4x!hat.base<device>>, vector<4xindex> -> vector<4xi32>
// CHECK-NEXT:    hat.scatter %[[V6]], %[[V2]][%[[ARG4]]] : vector<4xi32>, !hat.base<device>, vector<4xindex>
// CHECK-NEXT:    %[[V7:[^ ,:)]+]] = hat.update add %[[V2]][%[[ARG2]]], %[[ARG3]] : i32, !hat.base<device>, index
// CHECK-NEXT:    %[[V8:[^ ,:)]+]] = hat.update compare_exchange %[[V2]][%[[ARG4]]], %[[V5]] if %[[V6]] mask %[[ARG5]] : vector<4xi32>, !hat.base<device>, vector<4xindex>
// CHECK-NEXT:    %[[V9:[^ ,:)]+]] = hat.in_range %[[ARG3]] : i32 to index
// CHECK-NEXT:    %[[V10:[^ ,:)]+]] = hat.subscript %[[V9]] in %[[ARG2]]
// CHECK-NEXT:    hat.prefetch %[[V2]][%[[ARG2]]] : !hat.base<device>
// CHECK-NEXT:    hat.deref %[[V2]] : !hat.base<device>
// CHECK-NEXT:    hat.check index %[[ARG6]] (%[[V9]], %[[ARG2]])
// CHECK-NEXT:    hat.check divisor %[[ARG6]]
// CHECK-NEXT:    hat.leave_if_faulted
// CHECK-NEXT:    hat.fault index at %[[ARG2]], %[[ARG2]], %[[ARG2]] (%[[V9]], %[[ARG2]])
// CHECK-NEXT:    hat.fault null at %[[ARG2]], %[[ARG2]], %[[ARG2]]
// CHECK-NEXT:    return
// CHECK-NEXT:  }
func.func @flat(%ints: !Ints {hat.access = "read_write", hat.max_length = 100}, %row: !Row, %i: index, %n: i32,
                %offsets: vector<4xindex>, %mask: vector<4xi1>, %ok: i1)
    attributes {hat.kernel, hat.fast, hat.grouping = "padded", hat.group_shape = array<i32: 64, 2, 1>,
                hat.width = array<i32: 4, 1>, hat.max_global = array<i64: 4294967295, 1, 1>} {
  %tile = hat.alloc "tile" bytes 1024 : !hat.base<threadgroup>
  %part = hat.advance %tile[%i] : !hat.base<threadgroup>
  %base = hat.base %ints : !Ints -> !hat.base<device>
  %bases = vector.broadcast %base : !hat.base<device> to vector<4x!hat.base<device>>
  %h = hat.argument %row[%i] : !Row -> bf16
  hat.write %h, %part[%i] : bf16, !hat.base<threadgroup>
  %v = hat.read %base[%i] mask %mask align 16 : !hat.base<device> -> vector<4xi32>
  hat.write %v, %base[%i] mask %mask align 16 : vector<4xi32>, !hat.base<device>
  %w = hat.gather %bases[%offsets] mask %mask : vector<4x!hat.base<device>>, vector<4xindex> -> vector<4xi32>
  hat.scatter %w, %base[%offsets] : vector<4xi32>, !hat.base<device>, vector<4xindex>
  %old = hat.update add %base[%i], %n : i32, !hat.base<device>, index
  %seen = hat.update compare_exchange %base[%offsets], %v if %w mask %mask : vector<4xi32>, !hat.base<device>, vector<4xindex>
  %near = hat.in_range %n : i32 to index
  %checked = hat.subscript %near in %i
  hat.prefetch %base[%i] : !hat.base<device>
  hat.deref %base : !hat.base<device>
  hat.check index %ok (%near, %i)
  hat.check divisor %ok
  hat.leave_if_faulted
  hat.fault index at %i, %i, %i (%near, %i)
  hat.fault null at %i, %i, %i
  return
}

// CHECK-LABEL: func.func @constants(
// CHECK-NEXT:    hat.table [7, -1] : !hat.base<constant>
// CHECK-NEXT:    hat.base %{{.*}} : !hat.array<4 x bf16> -> !hat.base<constant>
func.func @constants(%row: !Row) {
  %table = hat.table [7, -1] : !hat.base<constant>
  %passed = hat.base %row : !Row -> !hat.base<constant>
  return
}

// CHECK-LABEL: func.func @subgroups(
// CHECK:         hat.subgroup read %{{.*}}, %{{.*}} : f32
// CHECK:         hat.subgroup ballot %{{.*}} : i1
func.func @subgroups(%x: f32, %n: i32, %ok: i1) {
  %lane = hat.lane_id
  %number = hat.subgroup_id
  %other = hat.subgroup read %x, %n : f32
  %votes = hat.subgroup ballot %ok : i1
  %sums:8 = hat.multiply_fragments %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x,
      %x, %x : (f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32,
      f32, f32, f32) -> (f32, f32, f32, f32, f32, f32, f32, f32)
  return
}

// CHECK-LABEL: func.func @tiles(
// CHECK:         hat.copy %{{.*}}[%{{.*}}] to %{{.*}}[%{{.*}}] bytes %
func.func @tiles(%from: !hat.base<device>, %to: !hat.base<threadgroup>, %i: index, %n: i32, %sums: vector<32xi32>) {
  hat.copy %from[%i] to %to[%i] bytes %n : !hat.base<device>, !hat.base<threadgroup>
  hat.await_copies
  %more = hat.multiply_tiles %sums, %to[%i, %i] thread %n
      {elements = "s8.u8", shape = array<i32: 64, 64, 32>, transposed = array<i32: 0, 0>}
      : vector<32xi32>, !hat.base<threadgroup>
  %done = hat.await_sums %more pending 0 : vector<32xi32>
  %dot = hat.dot "s8.u8" %n, %n, %n : i32
  %picked = hat.pick %sums[%sums] : vector<32xi32>, vector<32xi32> -> vector<32xi32>
  return
}

// CHECK-LABEL: func.func @angle(
// CHECK:         hat.reduce_angle %{{.*}} grid 0 : f32
func.func @angle(%x: f32) {
  %parts:2 = hat.reduce_angle %x grid 0 : f32
  return
}
