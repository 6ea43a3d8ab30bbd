//! Names that rustc resolves to something that kernels do not have, and that are refused when the IR is made.
#![allow(clippy::non_canonical_clone_impl, clippy::should_implement_trait, clippy::clone_on_copy, dead_code)]

extern crate hat_rust as hat;

/// Each case has a module of its own, with its items and a kernel over `a`.
macro_rules! refused {
    ($($test:ident: $expected:literal { $($item:item)* } |$a:ident| $body:block)*) => {$(
        mod $test {
            use hat::prelude::*;
            $($item)*

            #[kernel]
            fn apply($a: &mut [f32]) $body

            #[test]
            fn is_refused() {
                let message = apply::ir().expect_err("the kernel compiles").to_string();
                assert!(message.contains($expected) && message.contains(file!()), "{message}");
            }
        }
    )*};
}

refused! {
    method_of_a_bound: "this `exp`" {
        trait Real: Copy { fn exp(self) -> Self; }
        impl Real for f32 { fn exp(self) -> f32 { 1.0 + self } }
        #[device] fn grow<T: Real>(x: T) -> T { x.exp() }
    } |a| { a[0] = grow(a[1]); }

    path_through_a_bound: "this `exp`" {
        trait Real: Copy { fn exp(self) -> Self; }
        impl Real for f32 { fn exp(self) -> f32 { 1.0 + self } }
        #[device] fn grow<T: Real>(x: T) -> T { T::exp(x) }
    } |a| { a[0] = grow(a[1]); }

    method_of_a_reference: "this `exp`" {
        trait Rough { fn exp(&self) -> f32; }
        impl Rough for f32 { fn exp(&self) -> f32 { 1.0 + self } }
    } |a| { let x = &a[1]; a[0] = x.exp(); }

    method_that_the_type_lacks: "this `abs`" {
        trait Signed { fn abs(self) -> u32; }
        impl Signed for u32 { fn abs(self) -> u32 { (self as i32).unsigned_abs() } }
    } |a| { a[0] = (a[1] as u32).abs() as f32; }

    trait_in_place_of_the_preludes: "this `rsqrt`" {
        trait Rsqrt { fn rsqrt(self) -> f32; }
        impl Rsqrt for f32 { fn rsqrt(self) -> f32 { 1.5 - 0.5 * self } }
    } |a| { a[0] = a[1].rsqrt(); }

    method_of_a_vector: "this `recip`" {
        trait Safe { fn recip(self) -> Self; }
        impl Safe for Float2 { fn recip(self) -> Self { self } }
    } |a| { a[0] = Float2::splat(a[1]).recip().x; }

    marked_method_of_a_vector: "this `length`" {
        trait Lanes { fn length(&self) -> f32; }
        impl Lanes for Float2 { fn length(&self) -> f32 { 2.0 } }
    } |a| { let v = &Float2::splat(a[1]); a[0] = v.length(); }

    method_of_an_array: "this `len`" {
        trait Used { fn len(&self) -> usize; }
        impl Used for [f32; 2] { fn len(&self) -> usize { 1 } }
    } |a| { let pair = &mut [a[0], a[1]]; a[0] = pair.len() as f32; }

    method_of_a_slice: "this `len`" {
        trait Used { fn len(&mut self) -> usize; }
        impl Used for [f32] { fn len(&mut self) -> usize { 1 } }
    } |a| { a[0] = a.len() as f32; }

    iterator_of_an_array: "this `iter`" {
        trait Tail { fn iter(&self) -> std::slice::Iter<'_, f32>; }
        impl Tail for [f32; 2] { fn iter(&self) -> std::slice::Iter<'_, f32> { self[1..].iter() } }
    } |a| { for x in [a[0], a[1]].iter() { a[2] += x; } }

    adapter: "this `rev`" {
        trait Same { fn rev(self) -> Self; }
        impl Same for [f32; 2] { fn rev(self) -> Self { self } }
    } |a| { for x in [a[0], a[1]].rev() { a[2] = x; } }

    path_of_a_trait: "this `exp`" {
        trait Rough { fn exp(self) -> f32; }
        impl Rough for f32 { fn exp(self) -> f32 { 1.0 + self } }
    } |a| { a[0] = <f32 as Rough>::exp(a[1]); }

    marked_trait_behind_a_structs_method: "this `area`" {
        #[device] struct Square(f32);
        trait Shape { fn area(&self) -> f32; }
        #[device] impl Shape for Square { fn area(&self) -> f32 { self.0 } }
        impl Square { fn area(&self) -> f32 { self.0 * self.0 } }
    } |a| { a[0] = Square(a[1]).area(); }

    associated_function: "this `from_f32`" {
        trait Fixed { fn from_f32(x: f32) -> Self; }
        impl Fixed for i32 { fn from_f32(x: f32) -> i32 { (x * 256.0) as i32 } }
    } |a| { a[0] = i32::from_f32(a[1]) as f32; }

    function_of_the_prelude: "this `gix`" {
        fn gix() -> usize { 3 }
    } |a| { a[gix()] = 1.0; }

    module_named_cmp: "this `min`" {
        mod cmp { pub fn min(a: u32, b: u32) -> u32 { a + b } }
    } |a| { a[0] = cmp::min(1, 2) as f32; }

    method_named_like_an_operator: "no marked implementation" {
        #[device] struct Angle(f32);
        #[device] impl Angle { fn neg(self) -> Self { self } }
        impl std::ops::Neg for Angle { type Output = Self; fn neg(self) -> Self { Self(-self.0) } }
    } |a| { a[0] = (-Angle(a[1])).0; }

    operator_of_a_reference: "no marked implementation" {
        #[device] struct Angle(f32);
        #[device] impl std::ops::Neg for Angle { type Output = Self; fn neg(self) -> Self { self } }
        impl std::ops::Neg for &Angle { type Output = Angle; fn neg(self) -> Angle { Angle(-self.0) } }
    } |a| { a[0] = (-&Angle(a[1])).0; }

    unmarked_index_mut: "`impl IndexMut`" {
        #[device] struct Pair(f32, f32);
        #[device] impl std::ops::Index<u8> for Pair { type Output = f32; fn index(&self, _: u8) -> &f32 { &self.0 } }
        impl std::ops::IndexMut<u8> for Pair { fn index_mut(&mut self, _: u8) -> &mut f32 { &mut self.1 } }
    } |a| { let mut pair = Pair(a[0], a[1]); pair[0] = 1.0; a[0] = pair.0; }

    subscript_that_looks_like_a_pair: "this kind of subscript" {
        #[device] struct RowFirst(usize, usize);
        impl std::ops::Index<RowFirst> for View2D<&[f32]> {
            type Output = f32;
            fn index(&self, at: RowFirst) -> &f32 { &self[(at.1, at.0)] }
        }
    } |a| { a[0] = view2d(a, 2)[RowFirst(0, 1)]; }

    equality_with_a_struct: "kernels order only numbers" {
        #[device] struct Near(f32);
        impl PartialEq<Near> for f32 { fn eq(&self, other: &Near) -> bool { (self - other.0).abs() < 1.0 } }
    } |a| { a[0] = f32::from(a[1] == Near(a[2])); }

    own_clone: "`clone` of `Count`" {
        #[device] struct Count(f32);
        impl Clone for Count { fn clone(&self) -> Self { Self(self.0 + 1.0) } }
    } |a| { a[0] = Count(a[1]).clone().0; }

    own_clone_of_a_copy_in_a_field: "`clone` of `Count`" {
        #[device] #[derive(Copy)] struct Count(f32);
        impl Clone for Count { fn clone(&self) -> Self { Self(self.0 * 2.0) } }
        #[device] #[derive(Clone)] struct Holder([Count; 1]);
    } |a| { a[0] = Holder([Count(a[1])]).clone().0[0].0; }

    own_clone_in_an_adapter: "`clone` of `Count`" {
        #[device] struct Count(f32);
        impl Clone for Count { fn clone(&self) -> Self { Self(self.0 + 1.0) } }
    } |a| { for count in [Count(a[1])].iter().cloned() { a[0] = count.0; } }

    own_clone_in_fill: "`clone` of `Count`" {
        #[device] struct Count(f32);
        impl Clone for Count { fn clone(&self) -> Self { Self(self.0 + 1.0) } }
    } |a| { let mut counts = [Count(0.0), Count(0.0)]; counts.fill(Count(a[1])); a[0] = counts[0].0; }

    own_drop: "never call `drop`" {
        #[device] struct Guard(f32);
        impl Drop for Guard { fn drop(&mut self) { barrier(); } }
    } |a| { let guard = Guard(a[1]); a[0] = guard.0; }

    default_that_asks_for_an_id: "the host computes this call" {
        #[device] struct Id(usize);
        impl Default for Id { fn default() -> Self { Self(gix()) } }
    } |a| { a[Id::default().0] = 1.0; }

    own_size_of: "the host computes this call" {
        #[device] fn size_of() -> usize { gsx() }
    } |a| { a[0] = size_of() as f32; }

    own_from: "no marked implementation" {
        #[device] struct Metres(f32);
        impl From<Metres> for f32 { fn from(length: Metres) -> f32 { length.0 * 100.0 } }
    } |a| { a[0] = Metres(a[1]).into(); }

    field_through_deref: "cannot reach the member `x`" {
        #[device] struct Wrapper(Float2);
        impl std::ops::Deref for Wrapper { type Target = Float2; fn deref(&self) -> &Float2 { &self.0 } }
    } |a| { a[0] = Wrapper(Float2::splat(a[1])).x; }

    own_into_iterator: "cannot iterate over a struct" {
        #[device] struct List { elements: [f32; 2] }
        impl IntoIterator for List {
            type Item = f32;
            type IntoIter = std::iter::Once<f32>;
            fn into_iter(self) -> Self::IntoIter { std::iter::once(self.elements[1]) }
        }
    } |a| { for x in (List { elements: [a[0], a[1]] }) { a[2] += x; } }
}

refused! {
    unmarked_impl_of_a_marked_trait: "cannot call `twice` of `f32`" {
        #[device] trait Scale: Copy { fn twice(self) -> f32 { 2.0 } }
        impl Scale for f32 { fn twice(self) -> f32 { 3.0 } }
    } |a| { a[0] = a[1].twice(); }

    host_method_in_a_marked_impl: "cannot call `twice` of `f32`" {
        #[device] trait Scale: Copy { fn twice(self) -> f32 { 2.0 } }
        #[device] impl Scale for f32 { #[host] fn twice(self) -> f32 { 3.0 } }
    } |a| { a[0] = a[1].twice(); }

    method_that_hides_a_marked_traits: "this `area`" {
        #[device] struct Square(f32);
        #[device] trait Shape { fn area(&self) -> f32; }
        #[device] impl Shape for Square { fn area(&self) -> f32 { self.0 } }
        impl Square { fn area(&self) -> f32 { self.0 * self.0 } }
    } |a| { a[0] = Square(a[1]).area(); }

    function_that_hides_a_marked_traits: "this `unit`" {
        #[device] struct Square(f32);
        #[device] trait Shape { fn unit() -> f32; }
        #[device] impl Shape for Square { fn unit() -> f32 { 1.0 } }
        impl Square { fn unit() -> f32 { 2.0 } }
    } |a| { a[0] = Square::unit(); }

    renamed_variant: "only by its own name" {
        use Option::Some as Just;
    } |a| { a[0] = Just(a[1]).map_or(0.0, |x| x + 1.0); }

    own_equality_inside_an_option: "kernels order only numbers" {
        #[device] enum Mode { Fast, Exact }
        impl PartialEq for Mode { fn eq(&self, _: &Self) -> bool { true } }
    } |a| { a[0] = f32::from(Some(Mode::Fast) == Some(Mode::Exact)); }

    skipping_mapped_items: "`skip` after `map` is not supported" {} |a| { a[0] = a.iter().map(|x| x + 1.0).skip(1).sum(); }

    reversing_the_first_mapped_items: "`rev` after `map` and `take` is not supported" {} |a| {
        a[0] = a.iter().map(|x| x + 1.0).take(2).enumerate().rev().map(|(i, x)| i as f32 * x).sum();
    }

    reversing_pairs_of_mapped_items: "`rev` after `map` and `zip` is not supported" {} |a| {
        a[0] = a[1..].iter().zip(a.iter().map(|x| x + 1.0)).rev().map(|(x, y)| x * y).sum();
    }

    counting_filtered_items: "`enumerate` after `filter` is not supported" {} |a| {
        a[0] = a.iter().filter(|x| **x > 0.0).enumerate().map(|(i, x)| i as f32 * x).sum();
    }

    resumed_iterator: "a part of a stored iterator is not supported" {} |a| {
        let mut rest = a.iter();
        a[0] = if rest.any(|x| *x < 0.0) { rest.sum() } else { 0.0 };
    }

    chosen_range: "choosing among closures or iterators" {} |a| {
        for i in if a[0] > 0.0 { 0..1 } else { 1..2 } { a[i] = 0.0; }
    }

    iterator_from_a_branch: "choosing among closures or iterators" {} |a| {
        let some = if a[0] > 0.0 { 0..a[1] as usize } else { return };
        a[0] = some.count() as f32;
    }

    reference_into_a_union: "a mutable reference into a union is not supported" {
        #[device] union Bits { number: f32, bits: u32 }
    } |a| { let mut word = Bits { bits: 0 }; std::mem::swap(unsafe { &mut word.number }, &mut a[0]); }
}
