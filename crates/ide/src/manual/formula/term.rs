//! A piece of a formula as text, which knows when it needs brackets.

#[derive(Clone)]
pub(super) struct Term {
    pub(super) text: String,
    /// The operator that is applied last, unless the term is a name, a call or the like.
    operator: Option<&'static str>,
    /// The text shows already that its value counts as signed.
    is_signed: bool,
}

impl Term {
    pub(super) fn name(text: impl Into<String>) -> Term {
        Term { text: text.into(), operator: None, is_signed: false }
    }

    /// A small number in decimal, and any other in hex.
    pub(super) fn integer(value: u64, bits: u32) -> Term {
        let signed = (value << (64 - bits)) as i64 >> (64 - bits);
        let text = if (-16..=4096).contains(&signed) { signed.to_string() } else { format!("{value:#x}") };
        Term { is_signed: signed >= -16, ..Term::name(text) }
    }

    pub(super) fn call(function: &str, arguments: &[Term]) -> Term {
        let texts = Vec::from_iter(arguments.iter().map(|argument| argument.text.as_str()));
        let is_signed = matches!(function, "min" | "max") && arguments.iter().all(|argument| argument.is_signed);
        Term { is_signed, ..Term::name(format!("{function}({})", texts.join(", "))) }
    }

    /// Readers remember the order of `*` and `+`, and little else of C's precedence, so all other mixtures get brackets.
    pub(super) fn infix(self, operator: &'static str, right: Term) -> Term {
        let is_sum = |operator: &str| matches!(operator, "+" | "-");
        let is_bare = |term: &Term, is_left: bool| match term.operator {
            None => true,
            Some("*") if is_sum(operator) => true,
            Some("<" | "<=" | "==" | "!=" | ">=" | ">") => matches!(operator, "&&" | "||"),
            Some(own) if is_sum(own) => is_left && is_sum(operator),
            Some(own) => is_left && own == operator,
        };
        let [left, right] = [(self, true), (right, false)]
            .map(|(term, is_left)| if is_bare(&term, is_left) { term.text } else { term.bracketed() });
        Term { operator: Some(operator), ..Term::name(format!("{left} {operator} {right}")) }
    }

    pub(super) fn choose(self, if_true: Term, otherwise: Term) -> Term {
        let [condition, if_true, otherwise] = [self, if_true, otherwise]
            .map(|term| if term.operator == Some("?") { term.bracketed() } else { term.text });
        Term { operator: Some("?"), ..Term::name(format!("{condition} ? {if_true} : {otherwise}")) }
    }

    pub(super) fn prefixed(self, prefix: &str) -> Term {
        Term::name(format!("{prefix}{}", self.bracketed()))
    }

    pub(super) fn suffixed(self, suffix: &str) -> Term {
        Term::name(self.bracketed() + suffix)
    }

    pub(super) fn absolute(self) -> Term {
        Term::name(format!("|{}|", self.text))
    }

    /// `width` bits of a word, from bit `low` on.
    pub(super) fn field(self, low: u32, width: u32) -> Term {
        match (low, width) {
            (0, 16) => self.suffixed(".lo"),
            (16, 16) => self.suffixed(".hi"),
            (_, 1) => self.suffixed(&format!("[{low}]")),
            _ => self.suffixed(&format!("[{}:{low}]", low + width - 1)),
        }
    }

    pub(super) fn signed(self) -> Term {
        if self.is_signed { self } else { Term { is_signed: true, ..Term::call("signed", &[self]) } }
    }

    fn bracketed(self) -> String {
        if self.operator.is_some() { format!("({})", self.text) } else { self.text }
    }
}
