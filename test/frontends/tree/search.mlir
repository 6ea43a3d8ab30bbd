// Emitted by frontends/tree/tests/emit.rs for a tree that means:
//
//   let found = 'search: {
//       'rows: for y in 0..image.height {
//           for x in 0..image.width {
//               if image[x, y] as u8 == 0 { continue 'rows; }
//               if image[x, y] as u8 == 255 { break 'search (x, y); }
//           }
//       }
//       (-1, -1)
//   };
//   found.0 * 10 + found.1
//
// RUN: %run %s --arg image=[1,-5,255,2,3,1e9,255,1,1] --arg image.width=3 --arg image.height=3 \
// RUN:   | FileCheck %s --match-full-lines --check-prefix=FOUND
// FOUND: 21
// RUN: %run %s --arg image=[1,0,255,2] --arg image.width=4 --arg image.height=1 \
// RUN:   | FileCheck %s --match-full-lines --check-prefix=MISSED
// MISSED: -11

!Size_0 = !hat.struct<"Size", "width": i32, "height": i32>
!struct_1 = !hat.struct<"(i32, i32)", "0": i32, "1": i32>

func.func @"search::<f32>"(%0: !hat.buffer<!Size_0, f32, device> {hat.name = "image"} loc("search.rs":1:1)) -> (i32) {
  %c0 = arith.constant 0 : i32 loc("search.rs":1:1)
  %c1 = arith.constant false loc("search.rs":1:1)
  %c2 = hat.zero : !struct_1 loc("search.rs":1:1)
  %c3 = arith.constant 0 : i8 loc("search.rs":1:1)
  %c4 = arith.constant true loc("search.rs":1:1)
  %c5 = arith.constant 255 : i8 loc("search.rs":1:1)
  %c6 = arith.constant 1 : i32 loc("search.rs":1:1)
  %c7 = arith.constant -1 : i32 loc("search.rs":1:1)
  %c8 = arith.constant 10 : i32 loc("search.rs":1:1)
  %66, %67, %68 = scf.while (%1 = %c0, %2 = %c2, %3 = %c1) : (i32, !struct_1, i1) -> (i32, !struct_1, i1) {
    %4 = hat.field %0["height"] : !hat.buffer<!Size_0, f32, device> -> !hat.ptr<i32, device> loc("search.rs":1:1)
    %5 = hat.load %4 : !hat.ptr<i32, device> loc("search.rs":1:1)
    %6 = arith.cmpi slt, %1, %5 : i32 loc("search.rs":1:1)
    %57, %58, %59 = scf.if %6 -> (!struct_1, i1, i1) {
      %53, %54, %55, %56 = scf.while (%7 = %c0, %8 = %2, %9 = %3, %10 = %c1) : (i32, !struct_1, i1, i1) -> (i32, !struct_1, i1, i1) {
        %11 = hat.field %0["width"] : !hat.buffer<!Size_0, f32, device> -> !hat.ptr<i32, device> loc("search.rs":1:1)
        %12 = hat.load %11 : !hat.ptr<i32, device> loc("search.rs":1:1)
        %13 = arith.cmpi slt, %7, %12 : i32 loc("search.rs":1:1)
        %41, %42, %43, %44 = scf.if %13 -> (!struct_1, i1, i1, i1) {
          %14 = hat.view %0 : !hat.buffer<!Size_0, f32, device> -> !hat.ref<f32, device> loc("search.rs":1:1)
          %15 = hat.field %0["width"] : !hat.buffer<!Size_0, f32, device> -> !hat.ptr<i32, device> loc("search.rs":1:1)
          %16 = hat.load %15 : !hat.ptr<i32, device> loc("search.rs":1:1)
          %17 = arith.index_cast %16 : i32 to index loc("search.rs":1:1)
          %18 = hat.view2d %14, %17 : !hat.ref<f32, device> loc("search.rs":1:1)
          %19 = arith.index_cast %7 : i32 to index loc("search.rs":1:1)
          %20 = arith.index_cast %1 : i32 to index loc("search.rs":1:1)
          %21 = hat.load %18[%19, %20] : !hat.view2d<f32, device> loc("search.rs":1:1)
          %22 = hat.convert unsigned %21 : f32 to i8 loc("search.rs":1:1)
          %23 = arith.cmpi eq, %22, %c3 : i8 loc("search.rs":1:1)
          %38, %39, %40 = scf.if %23 -> (!struct_1, i1, i1) {
            scf.yield %8, %9, %c4 : !struct_1, i1, i1 loc("search.rs":1:1)
          } else {
            %24 = hat.view %0 : !hat.buffer<!Size_0, f32, device> -> !hat.ref<f32, device> loc("search.rs":1:1)
            %25 = hat.field %0["width"] : !hat.buffer<!Size_0, f32, device> -> !hat.ptr<i32, device> loc("search.rs":1:1)
            %26 = hat.load %25 : !hat.ptr<i32, device> loc("search.rs":1:1)
            %27 = arith.index_cast %26 : i32 to index loc("search.rs":1:1)
            %28 = hat.view2d %24, %27 : !hat.ref<f32, device> loc("search.rs":1:1)
            %29 = arith.index_cast %7 : i32 to index loc("search.rs":1:1)
            %30 = arith.index_cast %1 : i32 to index loc("search.rs":1:1)
            %31 = hat.load %28[%29, %30] : !hat.view2d<f32, device> loc("search.rs":1:1)
            %32 = hat.convert unsigned %31 : f32 to i8 loc("search.rs":1:1)
            %33 = arith.cmpi eq, %32, %c5 : i8 loc("search.rs":1:1)
            %36, %37 = scf.if %33 -> (!struct_1, i1) {
              %34 = hat.insert %7, %c2[0] : i32 into !struct_1 loc("search.rs":1:1)
              %35 = hat.insert %1, %34[1] : i32 into !struct_1 loc("search.rs":1:1)
              scf.yield %35, %c4 : !struct_1, i1 loc("search.rs":1:1)
            } else {
              scf.yield %8, %9 : !struct_1, i1 loc("search.rs":1:1)
            } loc("search.rs":1:1)
            scf.yield %36, %37, %10 : !struct_1, i1, i1 loc("search.rs":1:1)
          } loc("search.rs":1:1)
          scf.yield %38, %39, %40, %c1 : !struct_1, i1, i1, i1 loc("search.rs":1:1)
        } else {
          scf.yield %8, %9, %10, %c4 : !struct_1, i1, i1, i1 loc("search.rs":1:1)
        } loc("search.rs":1:1)
        %45 = arith.ori %44, %43 : i1 loc("search.rs":1:1)
        %46 = arith.ori %42, %45 : i1 loc("search.rs":1:1)
        %47 = arith.xori %46, %c4 : i1 loc("search.rs":1:1)
        scf.condition(%47) %7, %41, %42, %43 : i32, !struct_1, i1, i1 loc("search.rs":1:1)
      } do {
      ^bb0(%48: i32 loc("search.rs":1:1), %49: !struct_1 loc("search.rs":1:1), %50: i1 loc("search.rs":1:1), %51: i1 loc("search.rs":1:1)):
        %52 = arith.addi %48, %c6 : i32 loc("search.rs":1:1)
        scf.yield %52, %49, %50, %51 : i32, !struct_1, i1, i1 loc("search.rs":1:1)
      } loc("search.rs":1:1)
      scf.yield %54, %55, %c1 : !struct_1, i1, i1 loc("search.rs":1:1)
    } else {
      scf.yield %2, %3, %c4 : !struct_1, i1, i1 loc("search.rs":1:1)
    } loc("search.rs":1:1)
    %60 = arith.ori %58, %59 : i1 loc("search.rs":1:1)
    %61 = arith.xori %60, %c4 : i1 loc("search.rs":1:1)
    scf.condition(%61) %1, %57, %58 : i32, !struct_1, i1 loc("search.rs":1:1)
  } do {
  ^bb0(%62: i32 loc("search.rs":1:1), %63: !struct_1 loc("search.rs":1:1), %64: i1 loc("search.rs":1:1)):
    %65 = arith.addi %62, %c6 : i32 loc("search.rs":1:1)
    scf.yield %65, %63, %64 : i32, !struct_1, i1 loc("search.rs":1:1)
  } loc("search.rs":1:1)
  %69 = arith.xori %68, %c4 : i1 loc("search.rs":1:1)
  %72 = scf.if %69 -> (!struct_1) {
    %70 = hat.insert %c7, %c2[0] : i32 into !struct_1 loc("search.rs":1:1)
    %71 = hat.insert %c7, %70[1] : i32 into !struct_1 loc("search.rs":1:1)
    scf.yield %71 : !struct_1 loc("search.rs":1:1)
  } else {
    scf.yield %67 : !struct_1 loc("search.rs":1:1)
  } loc("search.rs":1:1)
  %73 = hat.extract %72[0] : !struct_1 -> i32 loc("search.rs":1:1)
  %74 = arith.muli %73, %c8 : i32 loc("search.rs":1:1)
  %75 = hat.extract %72[1] : !struct_1 -> i32 loc("search.rs":1:1)
  %76 = arith.addi %74, %75 : i32 loc("search.rs":1:1)
  return %76 : i32 loc("search.rs":1:1)
} loc("search.rs":1:1)
