!Matrix = memref<?x?xf32>

func.func @conv(%image: !Matrix, %filter: memref<3x2xf32>, %out: !Matrix) {
  linalg.conv_2d ins(%image, %filter : !Matrix, memref<3x2xf32>) outs(%out : !Matrix)
  return
}

func.func @dot(%a: memref<?xi32>, %b: memref<?xi32>, %sum: memref<i32>) {
  linalg.dot ins(%a, %b : memref<?xi32>, memref<?xi32>) outs(%sum : memref<i32>)
  return
}

func.func @permute(%from: memref<?x3x?x5x2xi32>, %to: memref<2x?x3x?x5xi32>) {
  linalg.transpose ins(%from : memref<?x3x?x5x2xi32>) outs(%to : memref<2x?x3x?x5xi32>) permutation = [4, 0, 1, 2, 3]
  return
}

// Tiles of 4 rows, of which the last may be short.
func.func @tiled(%a: !Matrix, %value: f32) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %rows = memref.dim %a, %zero : !Matrix
  %columns = memref.dim %a, %one : !Matrix
  %tiles = affine.apply affine_map<()[n] -> (n ceildiv 4)>()[%rows]
  %half = affine.apply affine_map<()[n] -> (n floordiv 2)>()[%columns]
  scf.forall (%tile) in (%tiles) {
    %top = affine.apply affine_map<(t) -> (t * 4)>(%tile)
    %height = affine.min affine_map<(top)[n] -> (4, n - top)>(%top)[%rows]
    %odd = memref.subview %a[%top, 1] [%height, %half] [1, 2] : !Matrix to memref<?x?xf32, strided<[?, 2], offset: ?>>
    linalg.fill ins(%value : f32) outs(%odd : memref<?x?xf32, strided<[?, 2], offset: ?>>)
  }
  return
}

func.func @triangle(%a: memref<6x9xindex>) {
  affine.parallel (%i, %j) = (1, 0) to (6, 9) step (1, 2) {
    affine.if affine_set<(i, j) : (j - i >= 0)>(%i, %j) {
      %value = affine.apply affine_map<(i, j) -> ((i - j) mod 5 + 1)>(%i, %j)
      affine.store %value, %a[%i - 1, %j] : memref<6x9xindex>
    }
  }
  return
}

// from[1, :, :].reshape(3, 2, 2).transpose(2, 0, 1)
func.func @views(%from: memref<2x2x6xi32>, %to: memref<2x3x2xi32>) {
  %plane = memref.subview %from[1, 0, 0] [1, 2, 6] [1, 1, 1] : memref<2x2x6xi32> to memref<2x6xi32, strided<[6, 1], offset: 12>>
  %flat = memref.collapse_shape %plane [[0, 1]] : memref<2x6xi32, strided<[6, 1], offset: 12>> into memref<12xi32, strided<[1], offset: 12>>
  %cube = memref.expand_shape %flat [[0, 1, 2]] output_shape [3, 2, 2]
      : memref<12xi32, strided<[1], offset: 12>> into memref<3x2x2xi32, strided<[4, 2, 1], offset: 12>>
  %turned = memref.transpose %cube (i, j, k) -> (k, i, j)
      : memref<3x2x2xi32, strided<[4, 2, 1], offset: 12>> to memref<2x3x2xi32, strided<[1, 4, 2], offset: 12>>
  linalg.copy ins(%turned : memref<2x3x2xi32, strided<[1, 4, 2], offset: 12>>) outs(%to : memref<2x3x2xi32>)
  return
}

func.func @diagonal(%from: memref<4x4xi32>, %to: memref<4xi32>) {
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %from
      : memref<4x4xi32> -> memref<i32>, index, index, index, index, index
  %step = arith.addi %strides#0, %strides#1 : index
  %line = memref.reinterpret_cast %base to offset: [%offset], sizes: [4], strides: [%step]
      : memref<i32> to memref<4xi32, strided<[?], offset: ?>>
  linalg.copy ins(%line : memref<4xi32, strided<[?], offset: ?>>) outs(%to : memref<4xi32>)
  return
}

// Without a parallel part, a function runs once.
func.func @peek(%a: !Matrix, %i: index, %j: index) -> f32 {
  %x = memref.load %a[%i, %j] : !Matrix
  return %x : f32
}

func.func @window(%a: !Matrix, %left: index) -> f32 {
  %zero = arith.constant 0 : index
  %pair = memref.subview %a[0, %left] [1, 2] [1, 1] : !Matrix to memref<2xf32, strided<[1], offset: ?>>
  %x = memref.load %pair[%zero] : memref<2xf32, strided<[1], offset: ?>>
  return %x : f32
}

// It does not stand in the way of the others.
func.func public @not_importable(%a: tensor<4xf32>) -> tensor<4xf32> {
  return %a : tensor<4xf32>
}
