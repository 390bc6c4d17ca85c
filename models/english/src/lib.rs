#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]
#![no_std]

/// The sentence splitter, tagger, lemmatizer and parser, for `corefgym_syntax::Parser::from_bytes`.
pub static PARSER: &[u8] = include_bytes!("../data/parser.bin");

/// Brown clusters, laid out as `compile_clusters.py` describes.
pub static CLUSTERS: &[u8] = include_bytes!("../data/clusters.bin");

/// The model card and the licences, each with its file's name.
pub static NOTICES: &[(&str, &str)] = &[
    ("README.md", include_str!("../README.md")),
    ("LICENSE-EWT", include_str!("../LICENSE-EWT")),
    ("LICENSE-GUM", include_str!("../LICENSE-GUM")),
    ("LICENSE-CLUSTERS", include_str!("../LICENSE-CLUSTERS")),
    ("LICENSE-CC-BY-SA-4.0", include_str!("../LICENSE-CC-BY-SA-4.0")),
];
