//! Fills the kernel's argument segment, and makes the buffers that it points to.

use std::collections::BTreeMap;

use amdgcn_assembler::launch_setting::{ArgumentValue, BufferSpec, ElementType, Fill, Number, RunSetting};
use amdgcn_assembler::wording::count;
use amdgcn_emulator::{Launch, PRIVATE_APERTURE, QUEUE_ADDRESS, SHARED_APERTURE, buffer_address, limits};

use crate::buffer::{self, Array, NamedBuffer, Sources};
use crate::numbers::{Numbers, integer_bits};
use crate::parameters::{Named, Parameter, look_up};
use crate::settings::{dimensions, unknown_name};

/// HIP allows 4 KiB of arguments, and no runtime much more.
const SEGMENT_BYTES: u64 = 1 << 20;
/// HSA rounds the segment's size up to this, and compilers rely on it when they widen the last load.
const SEGMENT_ALIGNMENT: usize = 16;
/// The widest access to the LDS needs no more.
const LDS_ALIGNMENT: u32 = 16;
const POINTER_BYTES: u32 = 8;
/// Lower bits are a denormal in f16, f32 and f64 alike.
const LEAST_FLOAT_BITS: i128 = 1 << 10;

/// The buffers of a launch, as the user knows them.
#[derive(Debug, Default)]
pub(crate) struct Bound {
    pub(crate) buffers: Vec<NamedBuffer>,
    /// For the offset of each pointer in the segment, the buffer that it points into.
    pub(crate) pointers: BTreeMap<u32, usize>,
}

struct Filler<'a> {
    launch: &'a mut Launch,
    parameters: &'a [Parameter],
    sources: &'a Sources,
    bound: Bound,
}

/// Gives the launch its arguments and its buffers. `stated_bytes` is the segment's size by the descriptor and metadata.
pub(crate) fn fill(
    launch: &mut Launch,
    parameters: &[Parameter],
    stated_bytes: u64,
    setting: &RunSetting,
    sources: &Sources,
) -> Result<Bound, String> {
    // A structure sorts before its first member, so that the member is written over it.
    let mut given: BTreeMap<(u32, bool), (Named, &ArgumentValue)> = BTreeMap::new();
    for (name, value) in &setting.arguments {
        let named = look_up(parameters, name).ok_or_else(|| unknown_name(name, parameters))?;
        given.insert((named.offset(), matches!(named, Named::Offset(_))), (named, value));
    }
    let end_of =
        |&(named, value): &(Named, &ArgumentValue)| u64::from(named.offset()) + u64::from(size_of(named, value));
    for (first, second) in given.values().zip(given.values().skip(1)) {
        if size_of(first.0, first.1) <= POINTER_BYTES && end_of(first) > second.0.offset().into() {
            let (name, size, other) = (first.0.name(), size_of(first.0, first.1), second.0.name());
            return Err(format!("`{name}` takes {}, and so overlaps `{other}`", count(size, "byte")));
        }
    }
    let ends = parameters.iter().map(|parameter| parameter.bytes().end.into()).chain(given.values().map(end_of));
    let size = ends.fold(stated_bytes, u64::max);
    if size > SEGMENT_BYTES {
        return Err(format!("the arguments take {size} bytes, and the limit is {} MiB", SEGMENT_BYTES >> 20));
    }
    launch.arguments = vec![0; (size as usize).next_multiple_of(SEGMENT_ALIGNMENT)];

    let mut filler = Filler { launch, parameters, sources, bound: Bound::default() };
    let (aliases, others): (Vec<_>, Vec<_>) =
        given.values().partition(|(_, value)| matches!(value, ArgumentValue::Same { .. }));
    for &(named, value) in others.into_iter().chain(aliases) {
        filler.set(named, value).map_err(|message| format!("`{}`: {message}", named.name()))?;
    }
    for parameter in parameters.iter().filter(|it| it.is_hidden && !given.contains_key(&(it.offset, false))) {
        let value = hidden_value(&parameter.kind, filler.launch);
        filler.write(parameter.offset, parameter.size, value);
    }
    Ok(filler.bound)
}

/// A sentence for each argument that seems to be a float, and was given an integer too small to be a float's bits.
pub(crate) fn doubts(parameters: &[Parameter], setting: &RunSetting) -> Vec<String> {
    let doubt = |parameter: &Parameter| {
        let is_for_it = |name: &str| look_up(parameters, name).is_some_and(|it| it.offset() == parameter.offset);
        let (_, value) = setting.arguments.iter().rfind(|(name, _)| is_for_it(name))?;
        let &ArgumentValue::Scalar(None, Number::Integer(integer)) = value else { return None };
        let name = &parameter.name;
        (1..LEAST_FLOAT_BITS).contains(&integer.abs()).then(|| {
            format!(
                "`{name}` was given the bits of the integer {integer}. If it is a float, write `{name}={integer}.0`."
            )
        })
    };
    parameters.iter().filter(|parameter| parameter.seems_float()).filter_map(doubt).collect()
}

/// How many bytes of the segment the value fills.
fn size_of(named: Named, value: &ArgumentValue) -> u32 {
    match (named, value) {
        (Named::Parameter(parameter), _) => parameter.size,
        (Named::Offset(_), ArgumentValue::Scalar(element, _)) => element.map_or(4, |it| it.bits().div_ceil(8)),
        (Named::Offset(_), _) => POINTER_BYTES,
    }
}

impl Filler<'_> {
    fn write(&mut self, offset: u32, size: u32, value: u64) {
        let bytes = &mut self.launch.arguments[offset as usize..][..size as usize];
        bytes.iter_mut().zip(value.to_le_bytes()).for_each(|(byte, new)| *byte = new);
    }

    fn set(&mut self, named: Named, value: &ArgumentValue) -> Result<(), String> {
        let (offset, size) = (named.offset(), size_of(named, value));
        let bits = match (named, value) {
            (Named::Parameter(parameter), ArgumentValue::Scalar(_, number @ Number::Float(_)))
                if parameter.is_pointer() =>
            {
                return Err(format!("it is a pointer, and takes a buffer such as `f32[64]:{number}`"));
            }
            (_, &ArgumentValue::Scalar(element, number)) => scalar_bits(element, number, size)?,
            (Named::Parameter(parameter), ArgumentValue::Buffer(spec)) if parameter.is_lds_pointer() => {
                self.add_lds(spec)?.into()
            }
            (_, ArgumentValue::Buffer(spec)) if size > POINTER_BYTES => return self.set_structure(offset, size, spec),
            _ if size != POINTER_BYTES => return Err(format!("it has {}, and a pointer has 8", count(size, "byte"))),
            (_, ArgumentValue::Buffer(spec)) => {
                let index = self.launch.buffers.len();
                if index as u64 == limits::BUFFERS {
                    return Err(format!("a launch has at most {index} buffers"));
                }
                let Array { description, buffer } = buffer::make(spec, offset, self.sources)?;
                self.launch.buffers.push(buffer);
                self.bound.buffers.push(NamedBuffer { name: named.name(), ..description });
                self.bound.pointers.insert(offset, index);
                buffer_address(index)
            }
            (_, ArgumentValue::Same { name, offset: distance }) => {
                let other = look_up(self.parameters, name).ok_or_else(|| unknown_name(name, self.parameters))?;
                let owned = self.bound.pointers.get(&other.offset());
                let owned = owned.filter(|&&index| self.bound.buffers[index].name == other.name());
                let &index = owned.ok_or_else(|| format!("`{name}` is not given a buffer of its own"))?;
                let size = self.launch.buffers[index].size;
                if *distance > size {
                    return Err(format!("`{name}` has only {}", count(size, "byte")));
                }
                self.bound.pointers.insert(offset, index);
                buffer_address(index) + distance
            }
        };
        self.write(offset, size, bits);
        Ok(())
    }

    /// A structure is passed by value, so the contents go into the segment itself.
    fn set_structure(&mut self, offset: u32, size: u32, spec: &BufferSpec) -> Result<(), String> {
        let contents = buffer::make(spec, offset, self.sources)?.buffer;
        if contents.size != u64::from(size) {
            return Err(format!(
                "it is a structure of {size} bytes, and this value has {}; a member is given by its byte offset",
                contents.size
            ));
        }
        buffer::read_initial(&contents, 0, &mut self.launch.arguments[offset as usize..][..size as usize]);
        Ok(())
    }

    /// Adds room to the launch's LDS, and gives its address.
    fn add_lds(&mut self, spec: &BufferSpec) -> Result<u32, String> {
        if spec.fill != Fill::Unwritten {
            return Err(
                "it points into the LDS, which starts with no contents; give only a size, as in `f32[256]`".into()
            );
        }
        let size = buffer::make(spec, 0, self.sources)?.buffer.size;
        let start = self.launch.lds_bytes().next_multiple_of(LDS_ALIGNMENT.into());
        let added = start + size - u64::from(self.launch.kernel.lds_bytes);
        self.launch.dynamic_lds = u32::try_from(added).unwrap_or(u32::MAX);
        Ok(start as u32)
    }
}

fn scalar_bits(element: Option<ElementType>, number: Number, size: u32) -> Result<u64, String> {
    let bytes = count(size, "byte");
    let element = match (element, number, size) {
        (_, _, 0) => return Ok(0),
        (Some(element), ..) => element,
        (None, Number::Integer(integer), _) => {
            return integer_bits(integer, 8 * size.min(8))
                .ok_or_else(|| format!("{integer} does not fit in its {bytes}"));
        }
        (None, _, 2) => ElementType::F16,
        (None, _, 4) => ElementType::F32,
        (None, _, 8) => ElementType::F64,
        _ => return Err(format!("it has {bytes}, so a float needs a type, as in `f32:{number}`")),
    };
    if element.bits().div_ceil(8) > size {
        return Err(format!("it has {bytes}, too few for the type {}", element.name()));
    }
    buffer::checked_bits(element, number)
}

/// What the runtime gives an argument of this kind. The services of the host, such as `printf`, get null pointers.
fn hidden_value(kind: &str, launch: &Launch) -> u64 {
    let along = |sides: [u32; 3]| ["x", "y", "z"].into_iter().zip(sides).find(|(axis, _)| kind.ends_with(axis));
    match kind {
        _ if kind.starts_with("hidden_block_count_") => along(launch.workgroups).map_or(0, |(_, side)| side.into()),
        _ if kind.starts_with("hidden_group_size_") => along(launch.workgroup_size).map_or(0, |(_, side)| side.into()),
        "hidden_grid_dims" => dimensions(launch.workgroups).max(dimensions(launch.workgroup_size)) as u64,
        "hidden_dynamic_lds_size" => launch.dynamic_lds.into(),
        "hidden_queue_ptr" => QUEUE_ADDRESS,
        "hidden_shared_base" => SHARED_APERTURE >> 32,
        "hidden_private_base" => PRIVATE_APERTURE >> 32,
        _ => 0,
    }
}
