//! Matrix products: takes the operands out of their registers, multiplies them, and puts the result back.

use amdgcn_semantics::matrix::{Factors, Operand, Run, Source, Summation};
use amdgcn_semantics::{Element, Format, Location, Product, Rounding};

use super::Execution;
use super::nan::is_new_infinity;
use crate::registers::Word;
use crate::{Fault, Wave};

/// Room for A, B and C, which is kept from one product to the next so that none allocates.
#[derive(Clone, Default)]
pub(crate) struct Matrices {
    singles: [Vec<f32>; 3],
    exponents: [Vec<i32>; 2],
    doubles: [Vec<f64>; 3],
    /// A sparse A as its registers have it.
    stored: Vec<f32>,
}

vectorised! {
    pub(super) fn multiply(execution: &mut Execution, instruction: u32, product: &Product) {
        let before = execution.plan.finds_first_nan.then(|| execution.wave.clone());
        execution.matrices.multiply(execution.wave, product);
        if let Some(before) = before {
            execution.find_nan_in_product(instruction, product, &before);
        }
    }
}

#[inline(always)]
fn reader(wave: &Wave) -> impl Fn(Location, usize) -> u32 + Copy {
    |location, lane| wave.get(location.file, location.number, lane)
}

/// The row of an operand's first register.
#[inline(always)]
fn first_row(wave: &Wave, operand: &Operand) -> Option<usize> {
    let Source::Registers(location) = operand.source else { return None };
    if let Word::Row(row) = wave.word(location)? { Some(row.into()) } else { None }
}

/// Decodes each run into `N` singles.
#[inline(always)]
fn decode_runs<const N: usize>(wave: &Wave, operand: &Operand, singles: &mut [f32]) {
    let (first, bits) = (first_row(wave, operand), operand.element.bits());
    for (&run, singles) in operand.runs.iter().zip(singles.as_chunks_mut::<N>().0) {
        match first {
            Some(first) if run.bit % 32 + bits <= 32 && operand.source_lanes.is_none() => {
                let words = &wave.registers.rows[first + run.bit as usize / 32][run.first_lane..run.first_lane + N];
                operand.decode_singles(words, run.bit % 32, singles);
            }
            _ => decode_one_by_one(wave, operand, run, singles),
        }
    }
}

#[inline(never)]
fn decode_one_by_one(wave: &Wave, operand: &Operand, run: Run, singles: &mut [f32]) {
    if matches!(operand.source, Source::Constant(_)) {
        return singles.fill(operand.value(operand.bits(run, 0, reader(wave))) as f32);
    }
    for (position, single) in singles.iter_mut().enumerate() {
        *single = operand.value(operand.bits(run, position, reader(wave))) as f32;
    }
}

#[inline(always)]
fn decode_singles(wave: &Wave, operand: &Operand, width: usize, singles: &mut Vec<f32>) {
    singles.resize(operand.runs.len() * width, 0.0);
    match width {
        32 => decode_runs::<32>(wave, operand, singles),
        16 => decode_runs::<16>(wave, operand, singles),
        _ => decode_runs::<4>(wave, operand, singles),
    }
}

/// For the elements that a single cannot hold: doubles, and integers of 32 bits.
#[inline(always)]
fn decode_doubles(wave: &Wave, operand: &Operand, width: usize, doubles: &mut Vec<f64>) {
    doubles.clear();
    for &run in &operand.runs {
        match first_row(wave, operand).filter(|_| operand.element == Element::Signed(32)) {
            Some(first) => {
                let words = &wave.registers.rows[first + run.bit as usize / 32][run.first_lane..][..width];
                doubles.extend(words.iter().map(|&word| f64::from(word as i32)));
            }
            None => doubles.extend((0..width).map(|position| operand.value(operand.bits(run, position, reader(wave))))),
        }
    }
}

/// Writes the result. `bits` gives those of each sum.
#[inline(always)]
fn encode<Sum: Copy>(wave: &mut Wave, product: &Product, sums: &[Sum], bits: impl Fn(Sum) -> u64) {
    let Some(first) = first_row(wave, &product.result) else { return };
    for (run, sums) in product.result.runs.iter().zip(sums.chunks_exact(product.columns)) {
        let (width, low) = (product.result.element.bits(), run.bit % 32);
        let kept = !(u32::MAX >> 32_u32.saturating_sub(width) << low);
        for word in 0..width.div_ceil(32) {
            let words =
                &mut wave.registers.rows[first + (run.bit / 32 + word) as usize][run.first_lane..][..sums.len()];
            for (old, &sum) in words.iter_mut().zip(sums) {
                *old = *old & kept | ((bits(sum) >> (32 * word)) as u32) << low;
            }
        }
    }
}

impl Matrices {
    #[inline(always)]
    fn multiply(&mut self, wave: &mut Wave, product: &Product) {
        let operands = [&product.factors[0], &product.factors[1], &product.addend];
        let widths = [product.rows, product.columns, product.columns];
        let fits_singles = |index: usize| {
            operands[index].element.bits() < 32 || operands[index].element == Element::Float(Format::F32)
        };
        for index in (0..3).filter(|&index| fits_singles(index)) {
            decode_singles(wave, operands[index], widths[index], &mut self.singles[index]);
        }
        if product.indices.is_some() {
            self.spread_sparse(wave, product);
        }
        let sums_in_singles = !matches!(product.summation, Summation::Integer | Summation::RoundedOnce);
        if sums_in_singles && product.result.element == Element::Float(Format::F32) && product.scales.is_none() {
            self.sum_singles(product);
            return encode(wave, product, &self.singles[2], |sum| sum.to_bits().into());
        }
        for (index, doubles) in self.doubles.iter_mut().enumerate() {
            if fits_singles(index) {
                doubles.resize(self.singles[index].len(), 0.0);
                doubles.iter_mut().zip(&self.singles[index]).for_each(|(double, &single)| *double = single.into());
            } else {
                decode_doubles(wave, operands[index], widths[index], doubles);
            }
        }
        self.apply_scales(wave, product);
        self.sum_doubles(product);
        let sums = &self.doubles[2];
        match product.result.element {
            Element::Float(Format::F32) => encode(wave, product, sums, |sum| (sum as f32).to_bits().into()),
            Element::Float(format) => {
                encode(wave, product, sums, |sum| format.round(sum, Rounding::NearestEven, product.saturates, 0));
            }
            _ if product.saturates => encode(wave, product, sums, |sum| (sum as i32 as u32).into()),
            _ => encode(wave, product, sums, |sum| (sum as i64 as u32).into()),
        }
    }

    /// Puts each stored element of a sparse A at its depth, among zeros.
    #[inline(never)]
    fn spread_sparse(&mut self, wave: &Wave, product: &Product) {
        std::mem::swap(&mut self.stored, &mut self.singles[0]);
        let dense = &mut self.singles[0];
        dense.clear();
        dense.resize(2 * self.stored.len(), 0.0);
        for (run, values) in self.stored.chunks_exact(product.rows).enumerate() {
            for (row, value) in values.iter().enumerate() {
                dense[product.dense_position(run, row, reader(wave)) * product.rows + row] += value;
            }
        }
    }

    #[inline(always)]
    fn apply_scales(&mut self, wave: &Wave, product: &Product) {
        for (factor, scales) in product.scales.iter().flatten().enumerate() {
            let (width, share) = ([product.rows, product.columns][factor], product.depth / scales.runs.len());
            for (group, values) in self.doubles[factor].chunks_exact_mut(share * width).enumerate() {
                let (block, depth) = (group / scales.runs.len(), group % scales.runs.len() * share);
                // The blocks of a scaled product have rows of their own, and share their columns.
                let first = if factor == 0 { block * width } else { 0 };
                for position in 0..width {
                    let scale = product.scale(factor, depth, first + position, reader(wave));
                    values.iter_mut().skip(position).step_by(width).for_each(|value| *value *= scale);
                }
            }
        }
    }

    #[inline(always)]
    fn sum_singles(&mut self, product: &Product) {
        let Product { rows, columns, depth, summation, .. } = *product;
        for (index, factor) in product.factors.iter().enumerate() {
            let format = factor.element.format().unwrap_or(Format::F32);
            summation.prepare(format, &mut self.singles[index], &mut self.exponents[index]);
        }
        let [left, right, sums] = &mut self.singles;
        for (block, sums) in sums.chunks_exact_mut(rows * columns).enumerate() {
            let [in_left, in_right] = [rows, columns].map(|width| block * depth * width..(block + 1) * depth * width);
            let values = [&left[in_left.clone()], &right[in_right.clone()]];
            let [left, right] = &self.exponents;
            let exponents = [left.get(in_left).unwrap_or_default(), right.get(in_right).unwrap_or_default()];
            summation.add_to_singles(Factors { rows, columns, values, exponents }, sums);
        }
    }

    #[inline(always)]
    fn sum_doubles(&mut self, product: &Product) {
        let Product { rows, columns, depth, .. } = *product;
        let [left, right, sums] = &mut self.doubles;
        let factors = left.chunks_exact(depth * rows).zip(right.chunks_exact(depth * columns));
        for ((left, right), sums) in factors.zip(sums.chunks_exact_mut(rows * columns)) {
            Summation::add_to_doubles(rows, columns, [left, right], sums);
        }
    }
}

impl Execution<'_, '_> {
    /// `before` is the wave as it was before the product.
    #[inline(never)]
    fn find_nan_in_product(&mut self, instruction: u32, product: &Product, before: &Wave) {
        let matrices = |wave: &Wave| product.matrices(&|register, lane| wave.get(register.file, register.first, lane));
        let ([left, right, addends, _], [.., results]) = (matrices(before), matrices(self.wave));
        for (row, (run, results)) in product.result.runs.iter().zip(results).enumerate() {
            let right = &right[row / product.rows * product.depth..][..product.depth];
            for (column, result) in results.into_iter().enumerate() {
                let operands = left[row].iter().copied().chain(right.iter().map(|values| values[column]));
                let is_infinity = is_new_infinity(result, operands.chain([addends[row][column]]));
                if let Some((is_infinity, location)) =
                    is_infinity.zip(product.result.locations().nth(run.bit as usize / 32))
                {
                    let fault = Fault::FirstNan { register: location.register(), is_infinity };
                    self.report(instruction, Some(run.first_lane + column), fault);
                }
            }
        }
    }
}
