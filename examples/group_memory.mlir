// Reverses each group's part of a buffer through work-group memory. The barrier stands between the write of a slot
// and its read by another work-item. A group may have up to 256 work-items.
//
//   hat run examples/group_memory.mlir --arg values=iota:32 --local 16 --print values

!Slots = !hat.ptr<!hat.array<256 x f32>, threadgroup>

func.func @reverse_groups(%values: !hat.ref<f32, device> {hat.name = "values"}) attributes {hat.kernel} {
  %shared = hat.variable "slots" : !Slots
  %slots = hat.view %shared : !Slots -> !hat.ref<f32, threadgroup>

  %group = hat.group_id x
  %size = hat.local_size x
  %me = hat.local_id x
  %start = arith.muli %group, %size : index
  %i = arith.addi %start, %me : index

  %mine = hat.load %values[%i] : !hat.ref<f32, device>
  hat.store %mine, %slots[%me] : !hat.ref<f32, threadgroup>
  hat.barrier

  %c1 = arith.constant 1 : index
  %last = arith.subi %size, %c1 : index
  %opposite = arith.subi %last, %me : index
  %theirs = hat.load %slots[%opposite] : !hat.ref<f32, threadgroup>
  hat.store %theirs, %values[%i] : !hat.ref<f32, device>
  return
}
