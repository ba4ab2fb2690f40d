//! What registers hold, where that was written and who reads it; and the launch that it all starts from.

mod argument_hints;
mod launch;
mod mask;
mod navigation;
mod page;
mod subject;

pub use page::RegisterReport;
