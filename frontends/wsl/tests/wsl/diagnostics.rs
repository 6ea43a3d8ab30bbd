//! How errors look, how files may be encoded, and `--define`.

use crate::compile;

#[test]
fn errors_show_the_line_and_a_caret() {
    let errors = compile("int f(uint x) {\n    int y;\n    int y = x;\n}").unwrap_err();
    let expected = "\
error: duplicate variable `y`
 --> k.wsl:3:9
  |
3 |     int y = x;
  |         ^
  |
note: the first is here
 --> k.wsl:2:9
  |
2 |     int y;
  |         ^

error: mismatched types: expected `int`, found `uint`; convert with `int(...)`
 --> k.wsl:3:13
  |
3 |     int y = x;
  |             ^

error: missing return: `f` can end without returning `int`
 --> k.wsl:4:1
  |
4 | }
  | ^";
    assert_eq!(errors.to_string(), expected);
}

#[test]
fn text_that_ends_too_early_is_one_error() {
    for (source, expected) in [
        ("void f() { if (true) {\n}", "this `{` is never closed"),
        ("void f() { /* ", "this comment is never closed"),
        ("int f(", "expected a type, found the end of the text"),
    ] {
        assert_eq!(Vec::from_iter(compile(source).unwrap_err().iter().map(|error| &error.message)), [expected]);
    }
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    for clean in ["// é\nint f(int x) {\n return x; // ü\n}\n", "// é\nint f(int x) {\n /* ü */ return y;\n}\n"] {
        let utf16 = |unit: fn(u16) -> [u8; 2]| format!("\u{FEFF}{clean}").encode_utf16().flat_map(unit).collect();
        let positions = |bytes: &[u8]| {
            hat_wsl::compile(bytes, "k.wsl", &[]).map_err(|errors| Vec::from_iter(errors.iter().cloned()))
        };
        let variants: [Vec<u8>; 8] = [
            clean.replace('\n', "\r\n").into(),
            clean.replace('\n', "\r").into(),
            format!("\u{FEFF}{clean}").into(),
            clean.replace(' ', "\t").into(),
            clean.trim_end().into(),
            clean.chars().map(|latin| latin as u8).collect(),
            utf16(u16::to_le_bytes),
            utf16(u16::to_be_bytes),
        ];
        for variant in variants {
            assert_eq!(positions(&variant), positions(clean.as_bytes()));
        }
    }
}

#[test]
fn the_file_name_stays_text() {
    let text = hat_wsl::compile(b"void f() {}", "a\"\\\n.wsl", &[]).unwrap();
    assert!(text.contains(r#"loc("a\22\5C\0A.wsl":1:6)"#), "{text}");
}

#[test]
fn a_define_replaces_a_constant_and_what_depends_on_it() {
    let source = "const uint N = 4;\nconst uint M = 2 * N;\n[numthreads(M, 1, 1)] compute void k() {}";
    let with = |name: &str, value: &str| hat_wsl::compile(source.as_bytes(), "k.wsl", &[(name.into(), value.into())]);
    assert!(with("N", "1 << 4").unwrap().contains("array<i32: 32, 1, 1>"));
    for (name, value, expected) in [
        ("K", "1", "cannot define `K`: the file has no such constant; it has N, M"),
        ("N", "-1", "in the value defined for `N`: this literal does not fit `uint`"),
        ("N", "1.5", "in the value defined for `N`: mismatched types"),
        ("N", "", "in the value defined for `N`: expected an expression"),
        ("N", "1; void f() {}", "in the value defined for `N`: expected the end of the value"),
        ("N", "M", "recursive constant"),
    ] {
        let errors = with(name, value).unwrap_err().to_string();
        assert!(errors.contains(expected), "{errors}");
    }
}

#[test]
fn a_division_of_integer_literals_warns_where_c_would_differ() {
    let warnings = |body: &str| hat_wsl::warnings(&format!("void f(float x, int i) {{ {body} }}"), "k.wsl", &[]);
    for body in ["x = 1 / 2;", "x = x * (7 / 2);", "x = pow(x, 1 / 3);", "float2 v = {1 / 2, 0};"] {
        assert!(warnings(body).is_some_and(|text| text.starts_with("warning: this divides as `float`")), "{body}");
    }
    for body in ["x = 4 / 2;", "x = 1.0 / 2;", "i = 1 / 2;", "x = float(1 / 2);", "x = x / 2;", "x = 1 / 2; y;"] {
        assert_eq!(warnings(body), None, "{body}");
    }
}
