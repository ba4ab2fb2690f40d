//! One whole file.
