//! Values that wait for the end of the pass.

use amdgcn_syntax::Span;

use crate::memo::PlainName;
use crate::{Origin, Place};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FixupKind {
    /// A branch's offset. The number counts the branch fixups before this one.
    Branch(u32),
    /// An instruction's literal. Here and in `Data`, the number is the size in bytes.
    Literal(u8),
    Data(u8),
    /// The count of a `.fill` or the like, which the next pass can use.
    Size,
    /// The expression of a `.size`. Like that of an `.org`, it fills no bytes and is only checked.
    SymbolSize,
    Origin,
}

#[derive(Clone, Copy)]
pub(crate) struct Fixup {
    pub(crate) kind: FixupKind,
    pub(crate) origin: Origin,
    /// The expression's span.
    pub(crate) span: Span,
    /// The place of the bytes that the expression's value fills.
    pub(crate) place: Place,
    pub(crate) item: Option<u32>,
    pub(crate) plain: Option<PlainName>,
}
