// One generation of Conway's Life. A cell is 255 or 0, and the border is copied. The command turns a blinker.
//
//   hat run examples/life.mlir --arg grid=[0,0,0,0,0,0,0,0,0,0,0,255,255,255,0,0,0,0,0,0,0,0,0,0,0] \
//     --arg grid.width=5 --arg grid.height=5 --arg next=zeros:25 --print next

!Size = !hat.struct<"Size", width: i32, height: i32>
!Grid = !hat.buffer<!Size, i8, device>
!Cells = !hat.view2d<i8, device>
// The host sees the cells as unsigned.
!HostGrid = !hat.buffer<!Size, ui8, device>

// 1 or 0.
func.func private @alive(%cells: !Cells, %x: index, %y: index) -> i8 {
  %one = arith.constant 1 : i8
  %cell = hat.load %cells[%x, %y] : !Cells
  %alive = arith.andi %cell, %one : i8
  return %alive : i8
}

// The living among a cell and its left and right neighbours.
func.func private @count_row(%cells: !Cells, %x: index, %y: index) -> i8 {
  %c1 = arith.constant 1 : index
  %left = arith.subi %x, %c1 : index
  %right = arith.addi %x, %c1 : index
  %a = func.call @alive(%cells, %left, %y) : (!Cells, index, index) -> i8
  %b = func.call @alive(%cells, %x, %y) : (!Cells, index, index) -> i8
  %c = func.call @alive(%cells, %right, %y) : (!Cells, index, index) -> i8
  %ab = arith.addi %a, %b : i8
  %abc = arith.addi %ab, %c : i8
  return %abc : i8
}

// 0 < position < size - 1
func.func private @is_inner(%position: i32, %size: i32) -> i1 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %last = arith.subi %size, %one : i32
  %after_first = arith.cmpi sgt, %position, %zero : i32
  %before_last = arith.cmpi slt, %position, %last : i32
  %inner = arith.andi %after_first, %before_last : i1
  return %inner : i1
}

func.func @life(%grid: !Grid {hat.name = "grid", hat.host_type = !HostGrid},
                %next: !Grid {hat.name = "next", hat.host_type = !HostGrid}) attributes {hat.kernel} {
  %width_field = hat.field %grid["width"] : !Grid -> !hat.ptr<i32, device>
  %height_field = hat.field %grid["height"] : !Grid -> !hat.ptr<i32, device>
  %width = hat.load %width_field : !hat.ptr<i32, device>
  %height = hat.load %height_field : !hat.ptr<i32, device>
  %row_length = arith.index_castui %width : i32 to index
  %old = hat.view %grid : !Grid -> !hat.ref<i8, device>
  %new = hat.view %next : !Grid -> !hat.ref<i8, device>
  %cells = hat.view2d %old, %row_length : !hat.ref<i8, device>

  %i = hat.global_id x
  %id = hat.narrow unsigned %i : index to i32
  %column = hat.rem unsigned %id, %width : i32
  %row = hat.div unsigned %id, %width : i32
  %inner_column = func.call @is_inner(%column, %width) : (i32, i32) -> i1
  %inner_row = func.call @is_inner(%row, %height) : (i32, i32) -> i1
  %inner = arith.andi %inner_column, %inner_row : i1

  %cell = scf.if %inner -> i8 {
    %c1 = arith.constant 1 : index
    %x = arith.index_castui %column : i32 to index
    %y = arith.index_castui %row : i32 to index
    %y_above = arith.subi %y, %c1 : index
    %y_below = arith.addi %y, %c1 : index
    %above = func.call @count_row(%cells, %x, %y_above) : (!Cells, index, index) -> i8
    %level = func.call @count_row(%cells, %x, %y) : (!Cells, index, index) -> i8
    %below = func.call @count_row(%cells, %x, %y_below) : (!Cells, index, index) -> i8
    %self = func.call @alive(%cells, %x, %y) : (!Cells, index, index) -> i8
    %outer = arith.addi %above, %below : i8
    %beside = arith.subi %level, %self : i8
    %neighbours = arith.addi %outer, %beside : i8

    // Three neighbours, or two and the cell itself: either way `neighbours | self` is 3.
    %three = arith.constant 3 : i8
    %merged = arith.ori %neighbours, %self : i8
    %lives = arith.cmpi eq, %merged, %three : i8
    %all_bits = arith.extsi %lives : i1 to i8
    scf.yield %all_bits : i8
  } else {
    %border = hat.load %old[%i] : !hat.ref<i8, device>
    scf.yield %border : i8
  }
  hat.store %cell, %new[%i] : !hat.ref<i8, device>
  return
}
