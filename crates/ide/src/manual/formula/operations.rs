//! The notation for each operation of a formula.

use amdgcn_semantics::memory::AtomicOp;
use amdgcn_semantics::{Element, FloatOp, Format, Int, IntOp, Logic, NanRule, Op, Relation};

use super::term::Term;

#[derive(Clone, Copy)]
pub(super) struct Operands<'a> {
    /// Prints the operand with this index, as a float of the format or else as an integer.
    pub(super) print: &'a dyn Fn(usize, Option<Format>) -> Option<Term>,
    /// The first two operands are the same value.
    pub(super) is_repeated: bool,
}

impl Operands<'_> {
    fn integer(self, index: usize, int: Int) -> Option<Term> {
        let term = (self.print)(index, None)?;
        Some(if int.is_signed() { term.signed() } else { term })
    }
}

/// `None` for an operation that has no notation that a reader would know.
pub(super) fn text(op: Op, operands: Operands) -> Option<Term> {
    let plain = |index: usize| (operands.print)(index, None);
    let float = |index: usize, format: Format| (operands.print)(index, Some(format));
    Some(match op {
        Op::Int(op, int) => integer_text(op, int, operands)?,
        Op::Float(op, arithmetic) => float_text(op, arithmetic.format, operands)?,
        Op::Compare(relation, int) => comparison(relation, operands.integer(0, int)?, operands.integer(1, int)?),
        Op::FloatCompare(relation, arithmetic) => {
            let (left, right) = (float(0, arithmetic.format)?, float(1, arithmetic.format)?);
            float_comparison(relation, left, right, operands.is_repeated)
        }
        Op::Logic(Logic::And) => plain(0)?.infix("&&", plain(1)?),
        Op::Logic(Logic::Or) => plain(0)?.infix("||", plain(1)?),
        Op::Logic(Logic::Xor) => plain(0)?.infix("^", plain(1)?),
        Op::WordOfBool => plain(0)?,
        Op::Low => Term::call("low", &[plain(0)?]),
        Op::High => Term::call("high", &[plain(0)?]),
        Op::Convert(from, to) => Term::call(&format_name(to.format), &[float(0, from)?]),
        Op::FloatOfInt(int, to) => Term::call(&format_name(to.format), &[operands.integer(0, int)?]),
        Op::IntOfFloat(int, from) => Term::call(if int.is_signed() { "i32" } else { "u32" }, &[float(0, from)?]),
        _ => return None,
    })
}

fn format_name(format: Format) -> String {
    format!("{format:?}").to_lowercase()
}

/// A comparison of integers, whose only outcomes are less, equal and greater.
fn comparison(relation: Relation, left: Term, right: Term) -> Term {
    match relation {
        Relation::LESS => left.infix("<", right),
        Relation::EQUAL => left.infix("==", right),
        Relation::AT_MOST => left.infix("<=", right),
        Relation::GREATER => left.infix(">", right),
        Relation::DIFFERENT => left.infix("!=", right),
        Relation::AT_LEAST => left.infix(">=", right),
        Relation::ORDERED => Term::name("1"),
        _ => Term::name("0"),
    }
}

/// The operators mean what they do in C, where only `!=` holds for a NaN.
fn float_comparison(relation: Relation, left: Term, right: Term, is_repeated: bool) -> Term {
    let is_nan = |term: Term| Term::call("isnan", &[term]);
    match relation {
        Relation::UNORDERED if is_repeated => is_nan(left),
        Relation::UNORDERED => is_nan(left).infix("||", is_nan(right)),
        Relation::ORDERED => is_nan(left).prefixed("!").infix("&&", is_nan(right).prefixed("!")),
        Relation::DIFFERENT => left.clone().infix("<", right.clone()).infix("||", left.infix(">", right)),
        _ if relation.includes(Relation::UNORDERED) && relation.includes(Relation::ORDERED) => Term::name("1"),
        _ if relation.includes(Relation::UNORDERED) => {
            float_comparison(relation.negated(), left, right, is_repeated).prefixed("!")
        }
        _ => comparison(relation, left, right),
    }
}

fn integer_text(op: IntOp, int: Int, operands: Operands) -> Option<Term> {
    let infix = |operator| Some(operands.integer(0, int)?.infix(operator, operands.integer(1, int)?));
    let unary = |function| Some(Term::call(function, &[operands.integer(0, int)?]));
    let binary = |function| Some(Term::call(function, &[operands.integer(0, int)?, operands.integer(1, int)?]));
    match op {
        IntOp::Add => infix("+"),
        IntOp::Subtract => infix("-"),
        IntOp::Multiply => infix("*"),
        IntOp::And => infix("&"),
        IntOp::Or => infix("|"),
        IntOp::Xor => infix("^"),
        IntOp::MultiplyHigh => Some(Term::call("high", &[infix("*")?])),
        IntOp::SaturatingAdd | IntOp::SaturatingSubtract if operands.integer(1, int)?.text == "0" => {
            (operands.print)(0, None)
        }
        IntOp::SaturatingAdd => Some(Term::call("saturate", &[infix("+")?])),
        IntOp::SaturatingSubtract => Some(Term::call("saturate", &[infix("-")?])),
        // These are always the flag of the sum or the difference that the instruction writes.
        IntOp::Carries | IntOp::Borrows if int.is_signed() => Some(Term::name("overflow")),
        IntOp::Carries => Some(Term::name("carry")),
        IntOp::Borrows => Some(Term::name("borrow")),
        IntOp::Min => binary("min"),
        IntOp::Max => binary("max"),
        IntOp::CountOnes => unary("popcount"),
        IntOp::LeadingZeros => unary("leading_zeros"),
        IntOp::TrailingZeros => unary("trailing_zeros"),
        IntOp::ReverseBits => unary("reverse_bits"),
        _ => None,
    }
}

fn float_text(op: FloatOp, format: Format, operands: Operands) -> Option<Term> {
    let float = |index: usize| (operands.print)(index, Some(format));
    let infix = |operator| Some(float(0)?.infix(operator, float(1)?));
    let unary = |function| Some(Term::call(function, &[float(0)?]));
    let binary = |function| Some(Term::call(function, &[float(0)?, float(1)?]));
    let of_turns = |function| Some(Term::call(function, &[Term::name("2π").infix("*", float(0)?)]));
    match op {
        FloatOp::Add => infix("+"),
        FloatOp::Subtract => infix("-"),
        FloatOp::Multiply => infix("*"),
        FloatOp::FusedMultiplyAdd => Some(infix("*")?.infix("+", float(2)?)),
        FloatOp::Min(NanRule::Nan) => binary("minimum"),
        FloatOp::Max(NanRule::Nan) => binary("maximum"),
        FloatOp::Min(_) => binary("min"),
        FloatOp::Max(_) => binary("max"),
        FloatOp::Clamp => unary("clamp"),
        FloatOp::Floor => unary("floor"),
        FloatOp::Ceiling => unary("ceil"),
        FloatOp::Truncate => unary("trunc"),
        FloatOp::RoundToEven => unary("roundeven"),
        FloatOp::Fraction => Some(float(0)?.infix("-", unary("floor")?)),
        FloatOp::Reciprocal => Some(Term::name("1").infix("/", float(0)?)),
        FloatOp::ReciprocalSquareRoot => Some(Term::name("1").infix("/", unary("sqrt")?)),
        FloatOp::SquareRoot => unary("sqrt"),
        FloatOp::Exp2 => unary("exp2"),
        FloatOp::Log2 => unary("log2"),
        FloatOp::Sine => of_turns("sin"),
        FloatOp::Cosine => of_turns("cos"),
        FloatOp::Tanh => unary("tanh"),
        FloatOp::Scale => Some(float(0)?.infix("*", Term::call("exp2", &[operands.integer(1, Int::I32)?]))),
        FloatOp::Mantissa => unary("significand"),
        FloatOp::Exponent => unary("exponent"),
        FloatOp::IsInClass => Some((operands.print)(1, None)?.suffixed(&format!("[{}]", unary("class")?.text))),
        _ => None,
    }
}

/// What an atomic leaves in memory, which is called `MEM`. Only some operations have a `second` operand.
pub(super) fn atomic_text(op: AtomicOp, element: Element, operand: Term, second: Option<Term>) -> Option<Term> {
    let old = || Term::name("MEM");
    let with = |operator| old().infix(operator, operand.clone());
    let compared = [old(), operand.clone()].map(|term| match element {
        Element::Signed(_) => term.signed(),
        _ => term,
    });
    let (zero, one) = (Term::name("0"), Term::name("1"));
    Some(match op {
        AtomicOp::Swap => operand,
        AtomicOp::CompareSwap => old().infix("==", second?).choose(operand, old()),
        AtomicOp::Add => with("+"),
        AtomicOp::Subtract => with("-"),
        AtomicOp::ReverseSubtract => operand.infix("-", old()),
        AtomicOp::Min => Term::call("min", &compared),
        AtomicOp::Max => Term::call("max", &compared),
        AtomicOp::And => with("&"),
        AtomicOp::Or => with("|"),
        AtomicOp::Xor => with("^"),
        AtomicOp::MaskedOr => old().infix("&", operand.prefixed("~")).infix("|", second?),
        AtomicOp::Increment => with(">=").choose(zero, old().infix("+", one)),
        AtomicOp::Decrement => old().infix("==", zero).infix("||", with(">")).choose(operand, old().infix("-", one)),
        AtomicOp::ConditionalSubtract => with("<").choose(old(), with("-")),
        AtomicOp::SaturatingSubtract => with("<").choose(zero, with("-")),
        AtomicOp::Wrap => with("<").choose(old().infix("+", second?), with("-")),
        AtomicOp::SwapMarkedWords => return None,
    })
}
