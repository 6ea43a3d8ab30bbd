//! Programs just within each limit compile, and larger ones are refused by name.

use crate::compile;

fn function(body: &str) -> String {
    format!("int g(int x) {{ return x; }} int f(int x, thread int[] a) {{ {body} return x; }}")
}

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

fn check(within: usize, past: usize, program: impl Fn(usize) -> String) {
    compile(&program(within)).unwrap();
    let errors = compile(&program(past)).unwrap_err();
    assert!(errors.iter().next().unwrap().message.contains("limit"), "{errors}");
}

#[test]
fn nesting() {
    for (open, close) in [("(", ")"), ("- ", ""), ("g(", ")"), ("a[", "]"), ("x > 0 ? 1 : ", ""), ("x = ", "")] {
        check(250, 20_000, |n| function(&format!("x = {}x{};", open.repeat(n), close.repeat(n))));
    }
    for open in ["{", "if (x) {", "while (x) { if (x > 1) return 1;", "switch (x) { default: if (x) break;"] {
        check(250, 20_000, |n| function(&format!("{}x++;{}", open.repeat(n), "}".repeat(n))));
    }
}

#[test]
fn chains_of_operators() {
    for link in [" + x", " && a[x] > 0"] {
        check(9_990, 20_000, |n| function(&format!("if (x{}) x++;", link.repeat(n))));
    }
    check(9_990, 20_000, |n| function(&format!("int2 v; x = v{}.x;", ".yx".repeat(n))));
}

#[test]
fn chains_of_definitions() {
    check(2_000, 20_000, |n| {
        numbered(n, |i| format!("const int C{i} = C{};", i + 1)) + &format!("const int C{n} = 1;")
    });
    check(2_000, 20_000, |n| numbered(n, |i| format!("typedef T{i} = T{};", i + 1)) + &format!("typedef T{n} = int;"));
}

#[test]
fn types() {
    check(1 << 28, (1 << 28) + 1, |n| function(&format!("int[{n}] big;")));
    check(1 << 15, 1 << 16, |n| format!("struct E {{}} typedef T = E[{n}][{n}];"));
    check(60, 20_000, |n| function(&format!("int{} deep;", "[1]".repeat(n))));
    check(60, 20_000, |n| numbered(n, |i| format!("struct S{i} {{ S{} a; }}", i + 1)) + &format!("struct S{n} {{}}"));
    check(14, 60, |n| {
        numbered(n, |i| format!("struct S{i} {{ S{0} a; S{0} b; }}", i + 1)) + &format!("struct S{n} {{}}")
    });
}

#[test]
fn file_size() {
    let errors = compile(&" ".repeat((16 << 20) + 1)).unwrap_err();
    assert!(errors.to_string().contains("the limit is 16777216"), "{errors}");
}

#[test]
fn long_runs_of_exits_neither_nest_nor_grow_faster_than_the_source() {
    let programs: [fn(usize) -> String; 3] = [
        |n| numbered(n, |i| format!("int v{i} = a[{i}]; if (v{i} == x) return {i};")),
        |n| numbered(n, |i| format!("if (x == {i}) x = a[{i}]; else ")) + "x = 0;",
        |n| format!("switch (x) {{ {} default: }}", numbered(n, |i| format!("case {i}: x = a[{i}]; break;"))),
    ];
    for program in programs {
        let [small, large] = [200, 2_000].map(|n| compile(&function(&program(n))).unwrap());
        assert!(large.lines().count() < 11 * small.lines().count() + 2_000);
        assert!(!large.contains(&"  ".repeat(40)));
    }
}

#[test]
fn many_errors_are_counted_and_not_all_shown() {
    let errors = compile(&function(&"y = 1;\n".repeat(1_000))).unwrap_err();
    assert_eq!(errors.iter().count(), 1_000);
    assert!(errors.to_string().ends_with("error: 900 more errors are not shown"));
}

#[test]
fn levels_of_accessors() {
    let accessors = "int operator.a(int x) { return x; } int operator.a=(int, int x) { return x; }";
    check(64, 65, |n| accessors.to_owned() + &function(&format!("x{} += 1;", ".a".repeat(n))));
}

#[test]
fn a_table_is_written_once_however_often_it_is_used() {
    let table = format!("const int[1000] T = {{{}}};", numbered(1000, |i| format!("{i},")));
    let lines = |body: &str| compile(&(table.clone() + &function(body))).unwrap().lines().count();
    assert!(lines(&"x = T[x];".repeat(100)) < lines("x = T[x];") + 500);
    assert!(lines("x = T[7];") < 50);
}
