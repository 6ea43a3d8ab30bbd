// The Mandelbrot set. A pixel gets the palette's entry for the step at which its point escapes, or 0 if the palette
// runs out first. Neighbouring work-items leave the loop at different times.
//
//   hat run examples/mandelbrot.mlir --arg image=zeros:8x16 --arg image.width=16 --arg image.height=8 \
//     --arg palette=iota:64 --arg centre_x=-1 --arg centre_y=0 --arg scale=3 --print image

!Image = !hat.buffer<!hat.struct<"Size", width: i32, height: i32>, i32, device>

// (pixel * scale - scale / 2 * size) / size + centre
func.func private @coordinate(%pixel: i32, %size: i32, %scale: f32, %centre: f32) -> f32 {
  %half = arith.constant 0.5 : f32
  %p = hat.convert signed %pixel : i32 to f32
  %n = hat.convert signed %size : i32 to f32
  %scaled = arith.mulf %p, %scale : f32
  %radius = arith.mulf %scale, %half : f32
  %middle = arith.mulf %radius, %n : f32
  %from_middle = arith.subf %scaled, %middle : f32
  %offset = arith.divf %from_middle, %n : f32
  %coordinate = arith.addf %offset, %centre : f32
  return %coordinate : f32
}

// Steps of z = z * z + c, from z = c, until |z| reaches 2 or the steps their limit.
func.func private @escape_time(%cx: f32, %cy: f32, %limit: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %two = arith.constant 2.0 : f32
  %four = arith.constant 4.0 : f32
  %end:4 = scf.while (%steps = %zero, %x = %cx, %y = %cy) : (i32, f32, f32) -> (i32, f32, f32, f32) {
    %xx = arith.mulf %x, %x : f32
    %yy = arith.mulf %y, %y : f32
    %norm = arith.addf %xx, %yy : f32
    %real = arith.subf %xx, %yy : f32
    %inside = arith.cmpf olt, %norm, %four : f32
    %more = arith.cmpi slt, %steps, %limit : i32
    %go_on = arith.andi %more, %inside : i1
    scf.condition(%go_on) %steps, %x, %y, %real : i32, f32, f32, f32
  } do {
  ^bb0(%steps: i32, %x: f32, %y: f32, %real: f32):
    %twice_x = arith.mulf %two, %x : f32
    %imaginary = arith.mulf %twice_x, %y : f32
    %next_x = arith.addf %real, %cx : f32
    %next_y = arith.addf %imaginary, %cy : f32
    %next_steps = arith.addi %steps, %one : i32
    scf.yield %next_steps, %next_x, %next_y : i32, f32, f32
  }
  return %end#0 : i32
}

func.func @mandelbrot(%image: !Image {hat.name = "image"}, %palette: !hat.ref<i32, constant> {hat.name = "palette"},
                      %centre_x: f32 {hat.name = "centre_x"}, %centre_y: f32 {hat.name = "centre_y"},
                      %scale: f32 {hat.name = "scale"}) attributes {hat.kernel} {
  %width_field = hat.field %image["width"] : !Image -> !hat.ptr<i32, device>
  %height_field = hat.field %image["height"] : !Image -> !hat.ptr<i32, device>
  %width = hat.load %width_field : !hat.ptr<i32, device>
  %height = hat.load %height_field : !hat.ptr<i32, device>

  %i = hat.global_id x
  %id = hat.narrow signed %i : index to i32
  %column = hat.rem unsigned %id, %width : i32
  %row = hat.div unsigned %id, %width : i32
  %cx = func.call @coordinate(%column, %width, %scale, %centre_x) : (i32, i32, f32, f32) -> f32
  %cy = func.call @coordinate(%row, %height, %scale, %centre_y) : (i32, i32, f32, f32) -> f32

  %colours = hat.length %palette : !hat.ref<i32, constant>
  %limit = hat.narrow signed %colours : index to i32
  %steps = func.call @escape_time(%cx, %cy, %limit) : (f32, f32, i32) -> i32
  %escaped = arith.cmpi slt, %steps, %limit : i32
  %colour = scf.if %escaped -> i32 {
    %entry = arith.index_cast %steps : i32 to index
    %colour = hat.load %palette[%entry] : !hat.ref<i32, constant>
    scf.yield %colour : i32
  } else {
    %black = arith.constant 0 : i32
    scf.yield %black : i32
  }

  %pixels = hat.view %image : !Image -> !hat.ref<i32, device>
  hat.store %colour, %pixels[%i] : !hat.ref<i32, device>
  return
}
