//! Results, to stdout or a file.
