//! Values that wait for the end of the pass.

use amdgcn_syntax::Span;

use crate::memo::PlainName;
use crate::{Origin, Place};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FixupKind {
    /// With the number of such branches before it.
    Branch(u32),
    /// With its size in bytes, as are the next.
    Literal(u8),
    Data(u8),
    /// The count of a `.fill` or the like, which the next pass can use.
    Size,
    /// Those of `.size` and `.org` fill no bytes, and are only checked.
    SymbolSize,
    Origin,
}

#[derive(Clone, Copy)]
pub(crate) struct Fixup {
    pub(crate) kind: FixupKind,
    pub(crate) origin: Origin,
    /// Of the expression.
    pub(crate) span: Span,
    /// Of the bytes that it fills.
    pub(crate) place: Place,
    pub(crate) item: Option<u32>,
    pub(crate) plain: Option<PlainName>,
}
