//! Damaged files never make a reader panic or hang.

mod exercise;

use std::path::Path;
use std::sync::LazyLock;

use corefgym_corpus::Format;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

static CASES: LazyLock<Vec<(Format, Vec<u8>)>> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.iter().filter_map(|it| Some((Format::of_path(it)?, std::fs::read(it).unwrap()))).collect()
});

const PIECES: &[&str] = &[
    "",
    "(",
    ")",
    "|",
    "-",
    "_",
    "\t",
    "\n",
    "\n\n",
    "\r",
    " ",
    "#",
    "0",
    "1",
    "7",
    ".1",
    "4294967295",
    "é",
    "(1)",
    "(e1",
    "e1)",
    "[1/2]",
    "[2/2]",
    "Entity=",
    "# newdoc\n",
    "<",
    ">",
    "\"",
    "=",
    "</COREF>",
    "[",
    "]",
];

#[derive(Clone, Debug)]
enum Damage {
    Replace(Index, usize, &'static str),
    Copy(Index, usize, Index),
    Cut(Index),
}

fn damage() -> impl Strategy<Value = Damage> {
    let index = any::<Index>;
    prop_oneof![
        12 => (index(), 0..4usize, select(PIECES)).prop_map(|(at, length, new)| Damage::Replace(at, length, new)),
        4 => (index(), 1..60usize, index()).prop_map(|(from, length, to)| Damage::Copy(from, length, to)),
        1 => index().prop_map(Damage::Cut),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 20_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn damaged_files_are_read_or_refused(case: Index, damages in prop::collection::vec(damage(), 1..4)) {
        let (format, mut content) = case.get(&CASES).clone();
        for damage in damages {
            let size = content.len();
            let range = |at: Index, length: usize| at.index(size + 1)..(at.index(size + 1) + length).min(size);
            let (place, new) = match damage {
                Damage::Replace(at, length, new) => (range(at, length), new.into()),
                Damage::Copy(from, length, to) => (range(to, 0), content[range(from, length)].to_vec()),
                Damage::Cut(at) => (range(at, size), Vec::new()),
            };
            content.splice(place, new);
        }
        exercise::exercise(format, &content);
    }
}
