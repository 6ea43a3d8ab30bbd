// Transposes tiles of 32 by 32 through workgroup memory.
// hat run examples/upstream/transpose.mlir --arg 0=iota:32x64 --arg 1=zeros:64x32 --global 64,32
!Tile = memref<32x32xf32, #gpu.address_space<workgroup>>
!Window = memref<32x32xf32, strided<[?, 1], offset: ?>>

gpu.module @kernels {
  gpu.func @transpose(%from: memref<?x?xf32>, %to: memref<?x?xf32>) workgroup(%tile: !Tile)
      kernel attributes {known_block_size = array<i32: 32, 32, 1>} {
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %across = gpu.block_id x
    %down = gpu.block_id y
    %left = affine.apply affine_map<(i) -> (i * 32)>(%across)
    %top = affine.apply affine_map<(i) -> (i * 32)>(%down)
    %source = memref.subview %from[%top, %left] [32, 32] [1, 1] : memref<?x?xf32> to !Window
    %target = memref.subview %to[%left, %top] [32, 32] [1, 1] : memref<?x?xf32> to !Window
    %own = memref.load %source[%y, %x] : !Window
    memref.store %own, %tile[%y, %x] : !Tile
    gpu.barrier
    %other = memref.load %tile[%x, %y] : !Tile
    memref.store %other, %target[%y, %x] : !Window
    gpu.return
  }
}
