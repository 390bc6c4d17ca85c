#![no_main]

#[path = "../../corpus/tests/robustness/exercise.rs"]
mod exercise;

libfuzzer_sys::fuzz_target!(|content: &[u8]| {
    exercise::exercise(corefgym_corpus::Format::Muc, content);
});
