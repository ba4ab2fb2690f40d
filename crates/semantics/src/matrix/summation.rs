//! The order and the precision in which a matrix unit adds its products.
//!
//! Each function works on a few neighbouring columns at once, in loops that the compiler turns into vector instructions.

use crate::format::power_of_two;
use crate::op::exact_sum;
use crate::{Arithmetic, Format};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Summation {
    Integer,
    /// One fused multiply-add after another.
    Fused,
    /// CDNA 1 adds each group of products to the accumulator exactly, and then rounds.
    Exact {
        group: usize,
    },
    /// CDNA 2 sums each group of products as a tree of singles, and adds that sum to the accumulator. It takes every
    /// denormal for zero.
    Pairwise {
        group: usize,
    },
    /// CDNA 3 aligns a group of products to the largest, cuts each off 24 bits below that, and rounds their sum into
    /// the accumulator. It sums the even and the odd products of 8-bit floats apart.
    Aligned {
        group: usize,
        is_interleaved: bool,
    },
    /// The hardware's way is not published, so the sum is kept in 64 bits and rounded at the end.
    RoundedOnce,
}

/// One block's A and B, each with its depth outermost.
#[derive(Clone, Copy)]
pub struct Factors<'a> {
    pub rows: usize,
    pub columns: usize,
    pub values: [&'a [f32]; 2],
    /// Each element's exponent, from [`Summation::prepare`]. Only [`Summation::Aligned`] needs the exponents.
    pub exponents: [&'a [i32]; 2],
}

const LEAST_EXPONENT: i32 = Format::F32.least_exponent();
/// The exponent that a factor of zero counts as. No other factor can raise it enough to decide an alignment.
const ZERO_EXPONENT: i32 = -500;
/// The most products that [`Summation::Exact`] adds at once.
const LARGEST_EXACT_GROUP: usize = 4;

#[inline(always)]
fn flushed(value: f32) -> f32 {
    if value.abs() < f32::MIN_POSITIVE { 0.0_f32.copysign(value) } else { value }
}

/// A denormal counts as having the least exponent.
#[inline(always)]
fn exponent_of(value: f32, least: i32) -> i32 {
    ((value.to_bits() >> 23 & 0xff) as i32 - 127).max(least)
}

/// Rounds down to a multiple of 2 to the power of `exponent`.
#[inline(always)]
fn rounded_down(value: f64, exponent: i32) -> f64 {
    (value * power_of_two(-exponent)).floor() * power_of_two(exponent)
}

#[inline(always)]
fn columns<T: Copy, const N: usize>(values: &[T], start: usize) -> [T; N] {
    values[start..start + N].try_into().expect("the slice has that length")
}

impl Summation {
    pub fn is_approximate(self) -> bool {
        self == Summation::RoundedOnce
    }

    /// Changes a factor's elements to what the unit sees of them, and works out the exponents that it aligns by.
    #[inline(always)]
    pub fn prepare(self, format: Format, values: &mut [f32], exponents: &mut Vec<i32>) {
        match self {
            Summation::Pairwise { .. } => {
                let smallest = power_of_two(format.least_exponent()) as f32;
                values.iter_mut().for_each(|value| *value = if value.abs() < smallest { 0.0 } else { *value });
            }
            Summation::Aligned { .. } => {
                // Singles come here only as `xf32`, which has 10 bits of fraction.
                let kept = if format == Format::F32 { !0x1fff } else { u32::MAX };
                exponents.resize(values.len(), 0);
                for (value, exponent) in values.iter_mut().zip(exponents) {
                    *value = f32::from_bits(value.to_bits() & kept);
                    *exponent =
                        if *value == 0.0 { ZERO_EXPONENT } else { exponent_of(*value, format.least_exponent()) };
                }
            }
            _ => {}
        }
    }

    /// Adds the product to `sums`, which has its rows one after another. It serves the summations whose every step
    /// gives a single.
    #[inline(always)]
    pub fn add_to_singles(self, factors: Factors, sums: &mut [f32]) {
        if factors.columns.is_multiple_of(16) {
            self.add_in_steps_of::<16>(factors, sums);
        } else {
            self.add_in_steps_of::<4>(factors, sums);
        }
    }

    #[inline(always)]
    fn add_in_steps_of<const N: usize>(self, factors: Factors, sums: &mut [f32]) {
        let depth = factors.values[0].len() / factors.rows;
        let is_moderate = matches!(self, Summation::Aligned { .. }) && factors.are_moderate();
        for (row, sums) in sums.chunks_exact_mut(factors.columns).enumerate() {
            for (step, sums) in sums.chunks_exact_mut(N).enumerate() {
                let strip = Strip::<N> { factors, row, column: step * N };
                let mut total: [f32; N] = columns(sums, 0);
                match self {
                    Summation::Exact { group } => {
                        for first in (0..depth).step_by(group) {
                            strip.add_exactly(first, group, &mut total);
                        }
                    }
                    Summation::Pairwise { group } => {
                        // A denormal that comes in loses its sign, unlike one that a step makes.
                        total = total.map(|addend| if addend.abs() < f32::MIN_POSITIVE { 0.0 } else { addend });
                        for first in (0..depth).step_by(group) {
                            strip.add_tree(first, group, &mut total);
                        }
                    }
                    Summation::Aligned { group, is_interleaved } => {
                        for first in (0..depth).step_by(group) {
                            strip.add_aligned(first, group, is_interleaved, is_moderate, &mut total);
                        }
                    }
                    _ => {
                        for position in 0..depth {
                            let (left, right) = strip.values(position);
                            for column in 0..N {
                                total[column] = left.mul_add(right[column], total[column]);
                            }
                        }
                    }
                }
                sums.copy_from_slice(&total);
            }
        }
    }

    /// Adds the product to `sums` by fused multiply-adds of doubles. That is exact for integers.
    #[inline(always)]
    pub fn add_to_doubles(rows: usize, width: usize, [left, right]: [&[f64]; 2], sums: &mut [f64]) {
        #[inline(always)]
        fn in_steps_of<const N: usize>(rows: usize, width: usize, left: &[f64], right: &[f64], sums: &mut [f64]) {
            for (row, sums) in sums.chunks_exact_mut(width).enumerate() {
                for (step, sums) in sums.chunks_exact_mut(N).enumerate() {
                    let mut total: [f64; N] = columns(sums, 0);
                    for (left, right) in left.chunks_exact(rows).zip(right.chunks_exact(width)) {
                        let (left, right): (f64, [f64; N]) = (left[row], columns(right, step * N));
                        for column in 0..N {
                            total[column] = left.mul_add(right[column], total[column]);
                        }
                    }
                    sums.copy_from_slice(&total);
                }
            }
        }
        match width {
            32 => in_steps_of::<32>(rows, width, left, right, sums),
            16 => in_steps_of::<16>(rows, width, left, right, sums),
            _ => in_steps_of::<4>(rows, width, left, right, sums),
        }
    }
}

impl Factors<'_> {
    /// Whether every product, and every product after its alignment, is a finite single that is not denormal.
    #[inline(always)]
    fn are_moderate(&self) -> bool {
        let is_moderate =
            |all: bool, &value: &f32| all & ((value == 0.0) | (value.abs() > 1e-14) & (value.abs() < 1e14));
        self.values[0].iter().fold(true, is_moderate) & self.values[1].iter().fold(true, is_moderate)
    }
}

/// `N` neighbouring elements of one row of the result.
#[derive(Clone, Copy)]
struct Strip<'a, const N: usize> {
    factors: Factors<'a>,
    row: usize,
    column: usize,
}

impl<const N: usize> Strip<'_, N> {
    /// The element of A, and the elements of B, at one position along the depth.
    #[inline(always)]
    fn at<T: Copy>(&self, [left, right]: [&[T]; 2], position: usize) -> (T, [T; N]) {
        (left[position * self.factors.rows + self.row], columns(right, position * self.factors.columns + self.column))
    }

    #[inline(always)]
    fn values(&self, position: usize) -> (f32, [f32; N]) {
        self.at(self.factors.values, position)
    }

    /// Doubles hold nearly every such sum exactly. The rare others are summed again with more care.
    #[inline(always)]
    fn add_exactly(&self, first: usize, group: usize, total: &mut [f32; N]) {
        let (mut sums, mut is_exact) = (total.map(f64::from), [true; N]);
        for position in first..first + group {
            let (left, right) = self.values(position);
            for column in 0..N {
                let (sum, lost) = exact_sum(sums[column], f64::from(left) * f64::from(right[column]));
                (sums[column], is_exact[column]) = (sum, is_exact[column] & (lost == 0.0));
            }
        }
        for column in 0..N {
            total[column] = match is_exact[column] || !sums[column].is_finite() {
                true => sums[column] as f32 + 0.0,
                false => self.sum_in_parts(first, group, column, total[column]),
            };
        }
    }

    /// Keeps the sum as several doubles whose bits do not overlap, the smallest first, so that nothing is lost.
    #[cold]
    fn sum_in_parts(&self, first: usize, group: usize, column: usize, addend: f32) -> f32 {
        let mut parts = [0.0; LARGEST_EXACT_GROUP + 1];
        parts[0] = addend.into();
        for count in 1..=group {
            let (left, right) = self.values(first + count - 1);
            let mut carried = f64::from(left) * f64::from(right[column]);
            for part in &mut parts[..count] {
                (carried, *part) = exact_sum(carried, *part);
            }
            parts[count] = carried;
        }
        // The parts below the first one that cannot be added exactly are too small to change the side of the error.
        let (mut nearest, mut error) = (0.0, 0.0);
        for part in parts.into_iter().rev() {
            if error == 0.0 {
                (nearest, error) = exact_sum(nearest, part);
            }
        }
        f32::from_bits(Arithmetic::exact(Format::F32).round_inexact(nearest, error) as u32)
    }

    #[inline(always)]
    fn add_tree(&self, first: usize, group: usize, total: &mut [f32; N]) {
        // Adding a negative zero changes nothing, not even the sign of another zero.
        let mut tree = [-0.0; N];
        for pair in (first..first + group).step_by(2) {
            let ((even, evens), (odd, odds)) = (self.values(pair), self.values(pair + 1));
            for column in 0..N {
                let sum = flushed(flushed(even * evens[column]) + flushed(odd * odds[column]));
                tree[column] = flushed(tree[column] + sum);
            }
        }
        for column in 0..N {
            total[column] = flushed(total[column] + tree[column]);
        }
    }

    /// The sum of some products, each cut off 24 bits below the largest exponent, in units of that last bit; and
    /// that exponent.
    #[inline(always)]
    fn aligned_sum(&self, first: usize, count: usize, stride: usize, is_moderate: bool) -> ([i32; N], [i32; N]) {
        let (mut sums, mut largest) = ([0_i32; N], [2 * LEAST_EXPONENT; N]);
        for index in 0..count {
            let (left, right) = self.at(self.factors.exponents, first + index * stride);
            for column in 0..N {
                largest[column] = largest[column].max(left + right[column]);
            }
        }
        let mut scales = [0.0; N];
        for column in 0..N {
            scales[column] = f32::from_bits(((127 + 24 - largest[column]).clamp(1, 254) << 23) as u32);
        }
        for index in 0..count {
            let (left, right) = self.values(first + index * stride);
            if is_moderate {
                for column in 0..N {
                    sums[column] = sums[column].wrapping_add(truncated(left * right[column] * scales[column]));
                }
            } else {
                for column in 0..N {
                    let product = f64::from(left) * f64::from(right[column]);
                    sums[column] = sums[column].wrapping_add((product * power_of_two(24 - largest[column])) as i32);
                }
            }
        }
        (sums, largest)
    }

    #[inline(always)]
    fn add_aligned(&self, first: usize, group: usize, is_interleaved: bool, is_moderate: bool, total: &mut [f32; N]) {
        let stride = 1 + usize::from(is_interleaved);
        let (mut sums, mut exponents) = self.aligned_sum(first, group / stride, stride, is_moderate);
        if is_interleaved {
            let (odd_sums, odd_exponents) = self.aligned_sum(first + 1, group / 2, 2, is_moderate);
            for column in 0..N {
                let largest = exponents[column].max(odd_exponents[column]);
                let even = sums[column] >> (largest - exponents[column]).min(31);
                sums[column] = even.wrapping_add(odd_sums[column] >> (largest - odd_exponents[column]).min(31));
                exponents[column] = largest;
            }
        }
        let before = *total;
        for column in 0..N {
            let (old, own) = (before[column], exponent_of(before[column], LEAST_EXPONENT));
            let largest = exponents[column].max(own);
            // Both terms are rounded down: the products' sum 32 bits below the larger exponent, the accumulator 24.
            let products = sums[column] >> (largest - exponents[column] - 8).clamp(0, 31);
            let products = f64::from(products) * power_of_two(exponents[column].max(largest - 8) - 24);
            let is_lost = is_interleaved & (own < largest - 25);
            let sum = products + if is_lost { 0.0 } else { rounded_down(old.into(), largest - 24) };
            // Their sum is rounded down too, 31 bits below its own exponent, before it is rounded to the nearest single.
            let exponent = ((sum.to_bits() >> 52 & 0x7ff) as i32 - 1023).clamp(LEAST_EXPONENT, 512);
            total[column] = rounded_down(sum, exponent - 31) as f32;
        }
        if !is_moderate {
            self.pass_on_specials(first, group, &before, total);
        }
    }

    /// A product that is too large for a single counts as infinite.
    fn pass_on_specials(&self, first: usize, group: usize, before: &[f32; N], total: &mut [f32; N]) {
        for column in 0..N {
            let products =
                (first..first + group).map(|position| self.values(position)).map(|(left, right)| left * right[column]);
            let special = products.filter(|product| !product.is_finite()).sum::<f32>();
            if special != 0.0 {
                total[column] = special + before[column];
            }
        }
    }
}

/// Rounds toward zero. The value lies well within the range of the result. Rust's own conversion would test for that,
/// which keeps a loop from becoming vector instructions.
#[inline(always)]
fn truncated(value: f32) -> i32 {
    let bits = value.to_bits();
    let magnitude = (bits << 8 | 1 << 31).checked_shr(158_u32.wrapping_sub(bits >> 23 & 0xff)).unwrap_or(0) as i32;
    if (bits as i32) < 0 { -magnitude } else { magnitude }
}
