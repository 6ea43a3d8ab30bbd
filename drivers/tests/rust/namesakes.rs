//! Functions of one's own that have a built-in's name. A kernel calls the one that the host calls.
#![allow(clippy::should_implement_trait, clippy::clone_on_copy, clippy::non_canonical_clone_impl)]

mod behind_the_built_in {
    use crate::same_as_host;
    use hat::prelude::*;

    #[allow(dead_code)]
    trait Rough {
        fn floor(&self) -> f32 {
            -1.0
        }

        fn len(&self) -> usize {
            0
        }
    }

    impl Rough for f32 {}
    impl Rough for [f32] {}

    same_as_host!(an_inherent_method_comes_first, [1.5, -2.5], |x: f32| -> [f32; 5] {
        let mut three = [x; 3];
        let lengths = [three.len(), three.as_slice().len()];
        let exclusive = &mut three[0];
        [exclusive.floor(), x.floor(), f32::floor(x), lengths[0] as f32, lengths[1] as f32]
    });
}

#[hat::device]
mod marked {
    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
    pub struct Level(pub u32);

    pub trait Grow {
        fn exp(&self) -> u32;
    }

    impl Grow for Level {
        fn exp(&self) -> u32 {
            1 << self.0
        }
    }

    impl Level {
        pub fn max(self, other: Self) -> Self {
            Self(self.0 + other.0)
        }

        pub fn swap(&mut self) {
            self.0 ^= 1;
        }
    }

    pub fn all(n: u32) -> [u32; 5] {
        let mut level = Level(n);
        level.swap();
        let shared = &level;
        [level.exp(), shared.exp(), <Level as Grow>::exp(shared), level.max(Level(2)).0, Level::max(level, level).0]
    }
}

use hat::prelude::*;

crate::same_as_host!(marked_methods_of_a_struct_are_called, 0..4, |n: u32| -> [u32; 5] { marked::all(n) });

mod bounds {
    use crate::same_as_host;
    use hat::prelude::*;

    #[device]
    fn middle<T: Ord + Clone>(values: &[T], top: T) -> T {
        T::max(values[0].clone(), values[1].clone()).min(top)
    }

    #[device]
    fn root<T: HalfMath + Copy>(value: &T) -> T {
        value.sqrt()
    }

    same_as_host!(standard_traits_work_through_a_type_parameter, 0..5, |n: u8| -> [f32; 2] {
        [middle(&[n, 1], 3).into(), root(&f16::from_f32((n * n).into())).to_f32()]
    });
}

mod clones {
    use crate::same_as_host;
    use hat::prelude::*;

    #[device]
    struct Generation(u32);

    #[device]
    impl Clone for Generation {
        fn clone(&self) -> Self {
            Self(self.0 + 1)
        }
    }

    #[device]
    #[derive(Clone)]
    struct Derived(u32);

    #[derive(Clone, Copy)]
    #[device]
    struct DerivedAbove(u32, bool);

    same_as_host!(a_marked_clone_is_called_and_a_derived_one_copies, 0..2, |n: u32| -> [u32; 3] {
        let mut all = [DerivedAbove(0, false); 2];
        all.fill(DerivedAbove(n, true).clone());
        [Generation(n).clone().clone().0, [Derived(n)].clone()[0].0, all[1].0 + u32::from(all[0].1)]
    });
}

mod constants {
    use crate::same_as_host;
    use hat::prelude::*;

    trait Limits {
        const MAX: Self;
    }

    impl Limits for u8 {
        const MAX: u8 = 100;
    }

    #[device]
    fn top<T: Limits>() -> T {
        T::MAX
    }

    #[allow(non_camel_case_types)]
    type i16 = i8;

    same_as_host!(constants_and_types_are_rustcs, [200], |n: i32| -> [i32; 3] {
        [top::<u8>().into(), u8::MAX.into(), (n as i16).into()]
    });
}

mod scopes {
    use crate::same_as_host;
    use hat::prelude::*;

    const PI: f32 = 3.0;

    same_as_host!(a_glob_import_ends_with_its_block, [2.0], |x: f32| -> [f32; 2] {
        let inner = {
            use std::f32::consts::*;
            PI * x
        };
        [inner, PI * x]
    });

    macro_rules! scaled {
        ($name:ident, |$value:ident| $result:expr) => {
            #[device]
            fn $name($value: i32) -> i32 {
                let scale = 10;
                scale * $result
            }
        };
    }

    scaled!(successor, |scale| scale + 1);

    same_as_host!(a_macros_variable_is_not_its_callers, 0..3, |n: i32| -> i32 { successor(n) });
}
