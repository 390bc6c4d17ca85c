#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

/// The model file.
pub static MODEL: &[u8] = include_bytes!("../data/model.bin");

/// The model card and the licences, each with its file's name.
pub static NOTICES: &[(&str, &str)] =
    &[("README.md", include_str!("../README.md")), ("LICENSE-GUM", include_str!("../LICENSE-GUM"))];
