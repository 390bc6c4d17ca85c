//! Feature rows in packed form: how they are laid out, written, aggregated and read back.

pub(crate) mod cell;
pub(crate) mod cells;
pub(crate) mod counters;
pub(crate) mod expand;
pub(crate) mod layout;
pub(crate) mod pack;
pub(crate) mod planes;
pub(crate) mod sum;
pub(crate) mod tally;
