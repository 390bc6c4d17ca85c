#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

/// The gum scheme's model files: for mentions that it finds, and for given ones.
pub static GUM: [&[u8]; 2] =
    [include_bytes!("../data/gum.bin"), include_bytes!("../data/gum-given.bin")];

/// The same for the ontonotes scheme.
pub static ONTONOTES: [&[u8]; 2] =
    [include_bytes!("../data/ontonotes.bin"), include_bytes!("../data/ontonotes-given.bin")];

/// The model card and the licences, each with its file's name.
pub static NOTICES: &[(&str, &str)] =
    &[("README.md", include_str!("../README.md")), ("LICENSE-GUM", include_str!("../LICENSE-GUM"))];
