// Squares a buffer in place, through a helper function. One work-item runs for each element.
//
//   hat run examples/squares.mlir --arg 0=iota:32 --print 0

func.func private @square(%v: i32) -> i32 {
  %square = arith.muli %v, %v : i32
  return %square : i32
}

func.func @squares(%values: !hat.ref<i32, device> {hat.name = "values"}) attributes {hat.kernel} {
  %i = hat.global_id x
  %v = hat.load %values[%i] : !hat.ref<i32, device>
  %square = func.call @square(%v) : (i32) -> i32
  hat.store %square, %values[%i] : !hat.ref<i32, device>
  return
}
