//! Why a file gives no source.

use std::fmt;

/// The cause, as a phrase that can follow "cannot read FILE: ".
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn new(cause: impl Into<String>) -> Error {
        Error(cause.into())
    }

    pub(crate) fn malformed(what: impl fmt::Display) -> Error {
        Error(format!("it is truncated or malformed: {what}"))
    }
}

impl From<object::read::Error> for Error {
    fn from(error: object::read::Error) -> Error {
        Error::malformed(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// The bytes of a file that its parts have not yet claimed. Parts that overlap could otherwise make a small file
/// stand for any amount of work.
pub(crate) struct Room(pub(crate) usize);

impl Room {
    pub(crate) fn take<'a>(&mut self, part: &'a [u8], parts: &str) -> Result<&'a [u8]> {
        self.0 = self.0.checked_sub(part.len()).ok_or_else(|| Error::malformed(format!("its {parts} overlap")))?;
        Ok(part)
    }
}
