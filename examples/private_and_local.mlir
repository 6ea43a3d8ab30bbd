// Views of device, thread and threadgroup memory in one kernel: each element v becomes v + v + 1 + 16.
//
//   hat run examples/private_and_local.mlir --arg values=iota:32 --print values

!Private = !hat.ptr<!hat.array<16 x i32>, thread>
!Local = !hat.ptr<!hat.array<1024 x i32>, threadgroup>

func.func private @add_to(%values: !hat.ref<i32, device>, %i: index, %amount: i32) {
  %v = hat.load %values[%i] : !hat.ref<i32, device>
  %sum = arith.addi %v, %amount : i32
  hat.store %sum, %values[%i] : !hat.ref<i32, device>
  return
}

func.func @private_and_local(%values: !hat.ref<i32, device> {hat.name = "values"}) attributes {hat.kernel} {
  %first = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %sixteen = arith.constant 16 : i32
  %i = hat.global_id x

  %v = hat.load %values[%i] : !hat.ref<i32, device>
  func.call @add_to(%values, %i, %v) : (!hat.ref<i32, device>, index, i32) -> ()

  // Each work-item has its own.
  %private_array = hat.variable "private" : !Private
  %private = hat.view %private_array : !Private -> !hat.ref<i32, thread>
  hat.store %one, %private[%first] : !hat.ref<i32, thread>
  %from_private = hat.load %private[%first] : !hat.ref<i32, thread>
  func.call @add_to(%values, %i, %from_private) : (!hat.ref<i32, device>, index, i32) -> ()

  // The group shares one. Work-items that all write the same value do not race, and each reads it back.
  %local_array = hat.variable "local" : !Local
  %local = hat.view %local_array : !Local -> !hat.ref<i32, threadgroup>
  hat.store %sixteen, %local[%first] : !hat.ref<i32, threadgroup>
  %from_local = hat.load %local[%first] : !hat.ref<i32, threadgroup>
  func.call @add_to(%values, %i, %from_local) : (!hat.ref<i32, device>, index, i32) -> ()
  return
}
