//! One instruction at a time.
