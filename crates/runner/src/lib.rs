//! The way from an analysed file to a launch of the emulator, and from what the run finds back to the file's lines.
//!
//! [`prepare`] links the file, reads the kernel's descriptor and makes its arguments. The caller runs the launch as it
//! likes, at once or step by step, and asks the [`Prepared`] to word the result. Nothing here prints or writes a file.

mod arguments;
mod buffer;
mod compare;
mod descriptor;
mod error;
mod expectation;
mod layout;
mod link;
mod missing;
mod numbers;
mod parameters;
mod prepare;
mod settings;
mod trace;
mod view;
mod wording;

pub use buffer::NamedBuffer;
pub use compare::WrongResult;
pub use error::{Error, refusal};
pub use layout::Layout;
pub use missing::{Missing, missing_settings};
pub use numbers::{Numbers, element_type, integer_bits, low_bits};
pub use parameters::Parameter;
pub use prepare::{Prepared, prepare};
pub use settings::{Request, choose_kernel};
pub use trace::{TracedRegister, TracedStep, Tracer, likely_type};
