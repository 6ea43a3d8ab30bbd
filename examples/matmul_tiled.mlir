// c = a * b for n by n matrices stored by rows, where n is a multiple of 16. A group computes a 16 by 16 block of c,
// and stages the blocks of a and b that it needs in work-group memory.
//
//   hat run examples/matmul_tiled.mlir --arg a=iota:16x16 --arg b=iota:16x16 --arg c=zeros:16x16 --arg n=16 \
//     --global 16,16 --print c

!Floats = !hat.ref<f32, device>
!Matrix = !hat.view2d<f32, device>
!Storage = !hat.ptr<!hat.array<256 x f32>, threadgroup>
!Tile = !hat.view2d<f32, threadgroup>

func.func private @as_tile(%storage: !Storage) -> !Tile {
  %side = arith.constant 16 : index
  %elements = hat.view %storage : !Storage -> !hat.ref<f32, threadgroup>
  %tile = hat.view2d %elements, %side : !hat.ref<f32, threadgroup>
  return %tile : !Tile
}

func.func @matmul_tiled(%a_elements: !Floats {hat.name = "a"}, %b_elements: !Floats {hat.name = "b"},
                        %c_elements: !Floats {hat.name = "c"}, %size: i32 {hat.name = "n"})
    attributes {hat.kernel, hat.local_size = array<i32: 16, 16, 1>} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %side = arith.constant 16 : index
  %zero = arith.constant 0.0 : f32

  // A view's first subscript is the column.
  %n = arith.index_cast %size : i32 to index
  %a = hat.view2d %a_elements, %n : !Floats
  %b = hat.view2d %b_elements, %n : !Floats
  %c = hat.view2d %c_elements, %n : !Floats
  %a_storage = hat.variable "a_tile" : !Storage
  %b_storage = hat.variable "b_tile" : !Storage
  %a_tile = func.call @as_tile(%a_storage) : (!Storage) -> !Tile
  %b_tile = func.call @as_tile(%b_storage) : (!Storage) -> !Tile

  %column = hat.global_id x
  %row = hat.global_id y
  %x = hat.local_id x
  %y = hat.local_id y

  %total = scf.for %start = %c0 to %n step %side iter_args(%so_far = %zero) -> f32 {
    // Each work-item copies one element of each tile.
    %a_column = arith.addi %start, %x : index
    %b_row = arith.addi %start, %y : index
    %from_a = hat.load %a[%a_column, %row] : !Matrix
    %from_b = hat.load %b[%column, %b_row] : !Matrix
    hat.store %from_a, %a_tile[%x, %y] : !Tile
    hat.store %from_b, %b_tile[%x, %y] : !Tile
    hat.barrier

    %with_tile = scf.for %k = %c0 to %side step %c1 iter_args(%sum = %so_far) -> f32 {
      %left = hat.load %a_tile[%k, %y] : !Tile
      %right = hat.load %b_tile[%x, %k] : !Tile
      %product = arith.mulf %left, %right : f32
      %next = arith.addf %sum, %product : f32
      scf.yield %next : f32
    }
    // Nobody overwrites the tiles while another still reads them.
    hat.barrier
    scf.yield %with_tile : f32
  }
  hat.store %total, %c[%column, %row] : !Matrix
  return
}
