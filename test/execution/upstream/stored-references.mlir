// References in thread memory keep their target and their length.

!Ints = !hat.ref<i32, device>
!Table = !hat.ptr<!hat.array<2 x !Ints>, thread>
!Slot = !hat.ptr<!Ints, thread>

// Each work-item picks one of two buffers from a table, and gives its length times 100 plus its last element.
// RUN: %run %s --entry table --arg 0=zeros:5 --arg 1=[1,2,3] --arg 2=[7,8] --print 0 \
// RUN:   | FileCheck %s --check-prefix=TABLE --match-full-lines
// TABLE: 303 208 303 208 303
func.func @table(%out: !Ints, %first: !Ints, %second: !Ints) attributes {hat.kernel} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %hundred = arith.constant 100 : i32
  %table = hat.variable : !Table
  %slot0 = hat.element %table[%c0] : !Table -> !Slot
  %slot1 = hat.element %table[%c1] : !Table -> !Slot
  hat.store %first, %slot0 : !Slot
  hat.store %second, %slot1 : !Slot

  %i = hat.global_id x
  %parity = arith.andi %i, %c1 : index
  %slot = hat.element %table[%parity] : !Table -> !Slot
  %picked = hat.load %slot : !Slot
  %length = hat.length %picked : !Ints
  %end = arith.subi %length, %c1 : index
  %last = hat.load %picked[%end] : !Ints
  %count = hat.narrow signed %length : index to i32
  %scaled = arith.muli %count, %hundred : i32
  %result = arith.addi %scaled, %last : i32
  hat.store %result, %out[%i] : !Ints
  return
}

!Link = !hat.ptr<!hat.opaque<"Node">, thread>
!Node = !hat.ptr<!hat.struct<"Node", value: i32, next: !Link>, thread>

func.func private @link(%node: !Node, %value: i32, %next: !Node) {
  %value_field = hat.field %node["value"] : !Node -> !hat.ptr<i32, thread>
  %next_field = hat.field %node["next"] : !Node -> !hat.ptr<!Link, thread>
  %link = hat.cast %next : !Node to !Link
  hat.store %value, %value_field : !hat.ptr<i32, thread>
  hat.store %link, %next_field : !hat.ptr<!Link, thread>
  return
}

// A list of v, then for odd v only 100, summed after a barrier.
// RUN: %run %s --entry list --arg 0=iota:6 --print 0 | FileCheck %s --check-prefix=LIST --match-full-lines
// LIST: 0 101 2 103 4 105
func.func @list(%values: !Ints) attributes {hat.kernel} {
  %zero = arith.constant 0 : i32
  %hundred = arith.constant 100 : i32
  %true = arith.constant true
  %i = hat.global_id x
  %v = hat.load %values[%i] : !Ints
  %odd = arith.trunci %v : i32 to i1
  %null = hat.null : !Node
  %head = hat.variable "head" : !Node
  %tail = hat.variable "tail" : !Node
  %second = arith.select %odd, %tail, %null : !Node
  func.call @link(%head, %v, %second) : (!Node, i32, !Node) -> ()
  func.call @link(%tail, %hundred, %null) : (!Node, i32, !Node) -> ()
  hat.barrier

  %end:2 = scf.while (%node = %head, %sum = %zero) : (!Node, i32) -> (!Node, i32) {
    %is_null = hat.same %node, %null : !Node
    %more = arith.xori %is_null, %true : i1
    scf.condition(%more) %node, %sum : !Node, i32
  } do {
  ^bb0(%node: !Node, %sum: i32):
    %value_field = hat.field %node["value"] : !Node -> !hat.ptr<i32, thread>
    %next_field = hat.field %node["next"] : !Node -> !hat.ptr<!Link, thread>
    %value = hat.load %value_field : !hat.ptr<i32, thread>
    %link = hat.load %next_field : !hat.ptr<!Link, thread>
    %next = hat.cast %link : !Link to !Node
    %added = arith.addi %sum, %value : i32
    scf.yield %next, %added : !Node, i32
  }
  hat.store %end#1, %values[%i] : !Ints
  return
}

// A variable has one location however often its function is called, and is zeroed each time.
// RUN: %run %s --entry escapes --arg 0=[1,2,3] --print 0 | FileCheck %s --check-prefix=ESCAPES --match-full-lines
// ESCAPES: 2 4 6
func.func private @box(%v: i32) -> !hat.ptr<i32, thread> {
  %local = hat.variable : !hat.ptr<i32, thread>
  %fresh = hat.load %local : !hat.ptr<i32, thread>
  %sum = arith.addi %fresh, %v : i32
  hat.store %sum, %local : !hat.ptr<i32, thread>
  return %local : !hat.ptr<i32, thread>
}

func.func @escapes(%values: !Ints) attributes {hat.kernel} {
  %i = hat.global_id x
  %v = hat.load %values[%i] : !Ints
  %twice = arith.addi %v, %v : i32
  %first = func.call @box(%v) : (i32) -> !hat.ptr<i32, thread>
  %second = func.call @box(%twice) : (i32) -> !hat.ptr<i32, thread>
  %seen = hat.load %first : !hat.ptr<i32, thread>
  hat.store %seen, %values[%i] : !Ints
  return
}
