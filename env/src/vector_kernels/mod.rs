//! The vector code that makes [`CorefEnv`](crate::CorefEnv) fast. Nothing here changes a result:
//! each kernel has a naive twin in the tests, and gives the same bits on every instruction set.

pub(crate) mod argmax;
pub(crate) mod bits;
pub(crate) mod memory;
pub(crate) mod rows;
