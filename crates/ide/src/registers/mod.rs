//! What registers hold, where that was written and who reads it; and the launch that it all starts from.

mod argument_hints;
pub(crate) mod formula;
mod launch;
mod navigation;
mod page;
mod pattern;
mod subject;

pub use page::RegisterReport;
