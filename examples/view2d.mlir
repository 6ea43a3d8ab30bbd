// Squares an image through a 2-D view. The image is a buffer whose header holds its size. `[x, y]` is element
// `y * width + x`, and only that flat index is checked.
//
//   hat run examples/view2d.mlir --arg image=iota:3x5 --arg image.width=5 --arg image.height=3 --global 5,3 --print image

!Image = !hat.buffer<!hat.struct<"Size", width: i32, height: i32>, i32, device>

func.func @square2d(%image: !Image {hat.name = "image"}) attributes {hat.kernel} {
  %width_field = hat.field %image["width"] : !Image -> !hat.ptr<i32, device>
  %width_i32 = hat.load %width_field : !hat.ptr<i32, device>
  %width = arith.index_cast %width_i32 : i32 to index
  %elements = hat.view %image : !Image -> !hat.ref<i32, device>
  %pixels = hat.view2d %elements, %width : !hat.ref<i32, device>

  %x = hat.global_id x
  %y = hat.global_id y
  %v = hat.load %pixels[%x, %y] : !hat.view2d<i32, device>
  %square = arith.muli %v, %v : i32
  hat.store %square, %pixels[%x, %y] : !hat.view2d<i32, device>
  return
}
