//! The language's rules, from the files in `rules/`. A line that ends in `//~ text` has one error, whose message
//! contains that text. All other lines are valid.

use crate::{compile, sources};

pub const FOLDER: &str = "frontends/wsl/tests/wsl/rules";

#[test]
fn marked_lines_have_their_error_and_no_other_line_has_one() {
    let mut wrong = Vec::new();
    for (path, source) in sources(FOLDER) {
        let errors = compile(&source).unwrap_err();
        for (number, line) in (1..).zip(source.lines()) {
            let found = Vec::from_iter(errors.iter().filter(|error| error.line == number).map(|error| &error.message));
            match (line.split_once("//~ "), &found[..]) {
                (None, []) => {}
                (Some((_, expected)), [message]) if message.contains(expected) => {}
                _ => wrong.push(format!("{}:{number}: {line}\n    {found:?}", path.display())),
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_other_lines_compile() {
    for (_, source) in sources(FOLDER) {
        compile(&Vec::from_iter(source.lines().filter(|line| !line.contains("//~"))).join("\n")).unwrap();
    }
}

#[test]
fn an_unsupported_feature_is_one_error_that_names_it() {
    for (source, feature) in [
        ("float4 f(Texture2D<float4> t, sampler s) { return Sample(t, s, float2(0, 0)); }", "textures"),
        ("void f(RWTextureDepth2DArray<float> t) {}", "textures"),
        ("void f(sampler s, sampler t) { GetDimensions(s); }", "samplers"),
        ("vertex float4 f(float4 p : attribute(0)) : SV_Position { return p; }", "`vertex`"),
        ("fragment float4 f() : SV_Target0 { return float4(1.0); }", "`fragment`"),
    ] {
        let errors = compile(source).unwrap_err();
        let [error] = Vec::from_iter(errors.iter())[..] else { panic!("{errors}") };
        assert!(error.message.contains(feature) && error.message.contains("unsupported"), "{errors}");
    }
}

#[test]
fn cases_can_cover_a_small_integer_type() {
    let switch = |last: i32| {
        let cases: String = (-128..=last).map(|value| format!("case {value}: return 1;")).collect();
        compile(&format!("int f(char x) {{ switch (x) {{ {cases} }} }}"))
    };
    switch(127).unwrap();
    assert!(switch(126).unwrap_err().to_string().contains("does not cover `127`"));
}
