//! Damaged programs give IR or errors within the file, and never a panic. `WSL_MUTATIONS` sets how many are tried.

use crate::{rules, sources};

/// Words and single other bytes, without comments.
fn pieces(source: &str) -> Vec<&[u8]> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let lines = source.split_inclusive('\n').map(|line| line.split("//").next().unwrap_or(line).as_bytes());
    lines.flat_map(|line| line.chunk_by(|a, b| is_word(a) && is_word(b) || (a, b) == (&b' ', &b' '))).collect()
}

#[test]
fn mutated_programs_never_panic() {
    let sources = ["examples", "test/frontends/wsl", rules::FOLDER].map(sources).concat();
    let programs = Vec::from_iter(sources.iter().map(|(_, source)| pieces(source)));
    let count = std::env::var("WSL_MUTATIONS").map_or(600, |count| count.parse().unwrap());
    let (mut random, mut accepted) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..count {
        let mut program = programs[random.usize(..programs.len())].clone();
        for _ in 0..=random.usize(..3) {
            let (here, there) = (random.usize(..program.len()), random.usize(..program.len()));
            let donor = &programs[random.usize(..programs.len())];
            match random.usize(..12) {
                0 => program.truncate(here + 1),
                1 => program.swap(here, there),
                2 => program[here] = b"",
                3 => program.insert(here, donor[random.usize(..donor.len())]),
                4 => {
                    program[here] =
                        [&b"\xFF"[..], b"\0", "é".as_bytes(), b"/*", b"\r", b"1e999", b"\t"][random.usize(..7)]
                }
                // A word for a word mostly parses, and so reaches the checker.
                _ => {
                    let word = |from: usize| {
                        (from..program.len()).find(|&i| program[i].first().is_some_and(u8::is_ascii_alphanumeric))
                    };
                    if let (Some(here), Some(there)) = (word(here), word(there)) {
                        program[here] = program[there];
                    }
                }
            }
        }
        let bytes = program.concat();
        let outcome = std::panic::catch_unwind(|| hat_wsl::compile(&bytes, "k.wsl", &[]));
        match outcome.unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&bytes))) {
            Ok(_) => accepted += 1,
            Err(errors) => {
                assert!(errors.iter().all(|error| error.line >= 1) && errors.to_string().contains("--> k.wsl:"))
            }
        }
    }
    assert!(accepted > count / 100, "only {accepted} programs reached the emitter");
}
