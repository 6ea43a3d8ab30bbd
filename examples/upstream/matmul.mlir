// hat run examples/upstream/matmul.mlir --arg a=iota:2x3 --arg b=iota:3x2 --arg c=zeros:2x2 --print c
func.func @matmul(%a: memref<?x?xf32> {hat.name = "a"}, %b: memref<?x?xf32> {hat.name = "b"},
                  %c: memref<?x?xf32> {hat.name = "c"}) {
  linalg.matmul ins(%a, %b : memref<?x?xf32>, memref<?x?xf32>) outs(%c : memref<?x?xf32>)
  return
}
