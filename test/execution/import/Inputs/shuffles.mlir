gpu.module @kernels {
  gpu.func @shuffles(%a: memref<?xi32>, %out: memref<7x?xi32>, %total: memref<i32>, %by: i32)
      private(%own: memref<2xi32, #gpu.address_space<private>>) kernel {
    %i = gpu.global_id x
    %x = affine.load %a[symbol(%i)] : memref<?xi32>
    %all = arith.constant 32 : i32
    %half = arith.constant 16 : i32
    %five = arith.constant 5 : i32
    %0, %v0 = gpu.shuffle xor %x, %five, %all : i32
    %1, %v1 = gpu.shuffle up %x, %by, %all : i32
    %2, %v2 = gpu.shuffle down %x, %by, %half : i32
    %3, %v3 = gpu.shuffle idx %x, %by, %all : i32
    %4 = arith.extui %v1 : i1 to i32
    %5 = gpu.subgroup_reduce add %x : (i32) -> i32
    affine.store %0, %out[0, symbol(%i)] : memref<7x?xi32>
    affine.store %1, %out[1, symbol(%i)] : memref<7x?xi32>
    affine.store %2, %out[2, symbol(%i)] : memref<7x?xi32>
    affine.store %3, %out[3, symbol(%i)] : memref<7x?xi32>
    affine.store %4, %out[4, symbol(%i)] : memref<7x?xi32>
    affine.store %5, %out[5, symbol(%i)] : memref<7x?xi32>
    affine.store %x, %own[symbol(%i) mod 2] : memref<2xi32, #gpu.address_space<private>>
    affine.store %five, %own[1 - symbol(%i) mod 2] : memref<2xi32, #gpu.address_space<private>>
    %6 = affine.load %own[0] : memref<2xi32, #gpu.address_space<private>>
    %is_high = arith.cmpi sgt, %6, %all : i32
    cf.cond_br %is_high, ^high, ^end
  ^high:
    affine.store %6, %out[6, symbol(%i)] : memref<7x?xi32>
    %old = memref.atomic_rmw maxs %6, %total[] : (i32, memref<i32>) -> i32
    cf.br ^end
  ^end:
    gpu.return
  }
}
