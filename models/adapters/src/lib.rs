#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

/// The low-rank adapters and the heads, as a safetensors file.
pub static ADAPTERS: &[u8] = include_bytes!("../data/adapters.safetensors");
