#![doc = include_str!("../README.md")]
#![no_std]

/// The sentence splitter, tagger, lemmatizer and parser, for `corefgym_syntax::Parser::from_bytes`.
pub static PARSER: &[u8] = include_bytes!("../data/parser.bin");

/// Brown clusters, laid out as `compile_clusters.py` describes.
pub static CLUSTERS: &[u8] = include_bytes!("../data/clusters.bin");
