//! A program written against release 0.1.0, which uses every public item. The compiler is the check: it fails if a
//! signature changes, a trait is lost, or an exhaustive type grows. Add to it for a new release, and change nothing.

#![allow(dead_code, reason = "most of it only has to compile")]

macro_rules! returns {
    ($($($path:ident)::+($($parameter:ty),*) -> $result:ty;)*) => {
        $(let _: $result = $($path)::+($(any::<$parameter>()),*);)*
    };
}

macro_rules! iterates {
    ($($($path:ident)::+($($parameter:ty),*) -> $item:ty;)*) => {
        $(let _: Option<$item> = $($path)::+($(any::<$parameter>()),*).next();)*
    };
}

/// A struct that callers can build.
macro_rules! literal {
    ($($path:ident)::+ { $($field:ident: $type:ty),* }) => {
        let _ = $($path)::+ { $($field: any::<$type>()),* };
    };
}

/// A struct that callers can only read.
macro_rules! fields {
    ($name:path { $($field:ident: $type:ty),* }) => {
        $(let _: $type = any::<$name>().$field;)*
    };
}

macro_rules! exhaustive {
    ($name:path: $variants:pat) => {{
        use $name::*;
        let ($variants) = any::<$name>();
    }};
}

/// An enum that may grow.
macro_rules! variants {
    ($name:path: $variants:pat) => {{
        use $name::*;
        let _ = matches!(any::<$name>(), $variants);
    }};
}

macro_rules! implements {
    ($($type:ty: $($trait:path),*;)*) => {
        $({
            fn holds<T: $($trait+)*>() {}
            holds::<$type>();
        })*
    };
}

mod analysis;
mod isa;
mod syntax;

use std::io;
use std::path::Path;

use amdgcn_analysis::{Document, Files, Options, analyze};
use amdgcn_syntax::{Cursor, LexState, Scope, Span, Value, evaluate, lex_line};

fn any<T>() -> T {
    unreachable!("its callers never run")
}

#[test]
fn files_needs_only_its_released_methods() {
    struct OneNop;
    impl Files for OneNop {
        fn read(&self, _: &Path) -> io::Result<Document> {
            Ok(Document::new("s_nop 1"))
        }

        fn read_bytes(&self, _: &Path) -> io::Result<Vec<u8>> {
            Ok(vec![7])
        }
    }
    let options = Options { path: Some("/kernels/main.s".into()), ..Options::default() };
    let analysis = analyze("s_nop 0\n.include \"a\"\n.incbin \"b\"", &options, &OneNop);
    assert_eq!(analysis.section_bytes(0), [0, 0, 0x80, 0xbf, 1, 0, 0x80, 0xbf, 7]);
}

#[test]
fn scope_needs_only_its_released_method() {
    struct Lengths;
    impl Scope for Lengths {
        fn symbol(&mut self, name: &str, _: Span) -> Value {
            Value::Number(name.len() as i64)
        }
    }
    let (text, mut tokens) = ("abc + 1", Vec::new());
    lex_line(text, LexState::Code, &mut tokens);
    assert_eq!(evaluate(&mut Cursor::new(text, &tokens), &mut Lengths), Ok(Value::Number(4)));
}
