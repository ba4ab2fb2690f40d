//! What other tools than llvm-mc 22 write.

mod listings;
mod newer;
