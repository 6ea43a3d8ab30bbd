// RUN: hat-opt %s --hat-import-gpu --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-NOT:   @main
// CHECK-LABEL: func.func @k(%arg0: memref<?xf32> {hat.name = "a"})
// CHECK-SAME:  hat.kernel, hat.local_size = array<i32: 32, 1, 1>
// CHECK:       memref.alloca() : memref<32xf32, #gpu.address_space<workgroup>>
// CHECK:       memref.alloca() : memref<2xf32, #gpu.address_space<private>>
// CHECK:       hat.local_id x
// CHECK:       hat.group_id y
// CHECK:       hat.local_size z
// CHECK:       hat.num_groups x
// CHECK:       hat.barrier
// CHECK:       hat.subgroup read_xor
// CHECK:       hat.lane_id
// CHECK:       hat.subgroup read %
// CHECK:       hat.subgroup max
// CHECK:       hat.print "%f\0A" (%{{.*}} : f32)
// CHECK:       call @helper()
// CHECK:       func.func private @helper()
// CHECK:       func.func @k_0()
// CHECK:       call @helper_0()
module attributes {gpu.container_module} {
  func.func @main() {
    %one = arith.constant 1 : index
    gpu.launch_func @second::@k blocks in (%one, %one, %one) threads in (%one, %one, %one)
    return
  }
  gpu.module @first {
    gpu.func @k(%a: memref<?xf32> {hat.name = "a"}) workgroup(%w: memref<32xf32, #gpu.address_space<workgroup>>)
        private(%p: memref<2xf32, #gpu.address_space<private>>) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
      %0 = gpu.thread_id x
      %1 = gpu.block_id y
      %2 = gpu.block_dim z
      %3 = gpu.grid_dim x
      gpu.barrier
      %v = memref.load %a[%0] : memref<?xf32>
      %one = arith.constant 1 : i32
      %all = arith.constant 32 : i32
      %x, %ok = gpu.shuffle xor %v, %one, %all : f32
      %y, %ko = gpu.shuffle up %x, %one, %all : f32
      %z = gpu.subgroup_reduce maxnumf %y : (f32) -> f32
      gpu.printf "%f\n", %z : f32
      func.call @helper() : () -> ()
      gpu.return
    }
    func.func @helper() { return }
  }
  gpu.module @second {
    gpu.func @k() kernel {
      func.call @helper() : () -> ()
      gpu.return
    }
    func.func @helper() { return }
  }
}

// -----

gpu.module @m {
  gpu.func @k() kernel {
    // expected-error @+1 {{`gpu.cluster_id` cannot be imported}}
    %0 = gpu.cluster_id x
    gpu.return
  }
}
