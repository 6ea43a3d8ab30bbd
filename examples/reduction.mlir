// Sums each run of 256 values by a tree in work-group memory: 128 work-items add a pair, then 64, and so on.
//
//   hat run examples/reduction.mlir --arg values=iota:1024 --arg sums=zeros:4 --print sums

!Ints = !hat.ref<i32, device>
!Parts = !hat.ref<i32, threadgroup>
!Storage = !hat.ptr<!hat.array<256 x i32>, threadgroup>

func.func @reduction(%values: !Ints {hat.name = "values"}, %sums: !Ints {hat.name = "sums"})
    attributes {hat.kernel, hat.local_size = array<i32: 256, 1, 1>} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %levels = arith.constant 8 : index
  %half = arith.constant 128 : index
  %storage = hat.variable "parts" : !Storage
  %parts = hat.view %storage : !Storage -> !Parts

  %i = hat.global_id x
  %me = hat.local_id x
  %value = hat.load %values[%i] : !Ints
  hat.store %value, %parts[%me] : !Parts

  scf.for %level = %c0 to %levels step %c1 {
    // Outside the `if`, because every work-item of the group must reach it.
    hat.barrier
    %stride = arith.shrui %half, %level : index
    %active = arith.cmpi ult, %me, %stride : index
    scf.if %active {
      %partner = arith.addi %me, %stride : index
      %mine = hat.load %parts[%me] : !Parts
      %theirs = hat.load %parts[%partner] : !Parts
      %sum = arith.addi %mine, %theirs : i32
      hat.store %sum, %parts[%me] : !Parts
    }
  }

  %is_first = arith.cmpi eq, %me, %c0 : index
  scf.if %is_first {
    %group = hat.group_id x
    %total = hat.load %parts[%c0] : !Parts
    hat.store %total, %sums[%group] : !Ints
  }
  return
}
