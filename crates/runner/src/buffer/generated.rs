//! Contents that are made on the spot. Each element depends on its index alone, so any part can be made by itself.

use std::sync::Arc;

use amdgcn_assembler::launch_setting::{ElementType, Fill, Number};
use amdgcn_emulator::Contents;
use amdgcn_semantics::Element;

use super::{Sources, checked_bits};
use crate::numbers::{Numbers, low_bits, pack};

/// Each `stream` has random numbers of its own.
pub(super) fn contents(
    element: ElementType,
    size: u64,
    fill: &Fill,
    stream: u32,
    sources: &Sources,
) -> Result<Contents, String> {
    let (width, key) = (element.bits(), random_bits(random_bits(0, sources.seed), stream.into()));
    Ok(match (fill, element.element()) {
        (Fill::Unwritten | Fill::File(_), _) => Contents::Unwritten,
        (Fill::Index, Element::Float(format)) => {
            of_elements(width, size, sources, move |index| format.encode(index as f64))
        }
        (Fill::Index, _) => of_elements(width, size, sources, move |index| low_bits(index, width)),
        (Fill::Repeated(numbers), _) => {
            let values: Vec<u64> =
                numbers.iter().map(|&number| checked_bits(element, number)).collect::<Result<_, _>>()?;
            match values[..] {
                [] | [0] => match sources.room_for(size) {
                    Some(zeros) => Contents::Bytes(zeros),
                    None => Contents::Generated(Arc::new(|_, bytes: &mut [u8]| bytes.fill(0))),
                },
                _ => of_elements(width, size, sources, move |index| values[(index % values.len() as u64) as usize]),
            }
        }
        (Fill::Random(range), Element::Float(format)) => {
            let (least, greatest) = range.unwrap_or((Number::Float(-1.0), Number::Float(1.0)));
            checked_bits(element, least).and(checked_bits(element, greatest))?;
            let (least, span) = (least.as_float(), greatest.as_float() - least.as_float());
            let fraction = move |index: u64| (random_bits(key, index) >> 11) as f64 / (1u64 << 53) as f64;
            of_elements(width, size, sources, move |index| format.encode(least + span * fraction(index)))
        }
        (Fill::Random(None), _) => {
            of_elements(width, size, sources, move |index| low_bits(random_bits(key, index), width))
        }
        (&Fill::Random(Some((least, greatest))), _) => {
            let (first, last) = (checked_bits(element, least)?, checked_bits(element, greatest)?);
            let choices = u128::from(low_bits(last.wrapping_sub(first), width)) + 1;
            let step = move |index: u64| ((u128::from(random_bits(key, index)) * choices) >> 64) as u64;
            of_elements(width, size, sources, move |index| low_bits(first.wrapping_add(step(index)), width))
        }
    })
}

pub(super) fn of_elements(
    width: u32,
    size: u64,
    sources: &Sources,
    element: impl Fn(u64) -> u64 + Send + Sync + 'static,
) -> Contents {
    let Some(mut bytes) = sources.room_for(size) else {
        return Contents::Generated(Arc::new(move |offset, bytes: &mut [u8]| pack(width, offset, bytes, &element)));
    };
    pack(width, 0, Arc::make_mut(&mut bytes), element);
    Contents::Bytes(bytes)
}

/// The number at `index` of the SplitMix64 sequence. A seed must give the same buffer in every release, which a
/// library of random numbers does not promise.
fn random_bits(key: u64, index: u64) -> u64 {
    let state = key.wrapping_add(index.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let mixed = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ mixed >> 31
}
