//! From PATH arguments to documents.
