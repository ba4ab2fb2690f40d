//! What each register of an image instruction holds. The opcode, `dmask`, `d16`, `tfe`, `dim` and `a16` decide that.

use amdgcn_isa::modifier::declarations::DIMENSIONS;
use amdgcn_isa::violation::{AddressSize, DataSize};
use amdgcn_isa::{Instruction, Property, Register, Role};

const AXES: [&str; 3] = ["x", "y", "z"];

/// What one 32-bit register holds.
enum Content {
    Whole(String),
    /// The low half, and the high half unless that is unused.
    Halves(String, Option<String>),
}

impl Content {
    fn label(&self) -> String {
        match self {
            Content::Whole(name) | Content::Halves(name, None) => name.clone(),
            Content::Halves(low, Some(high)) => format!("{low}|{high}"),
        }
    }
}

/// Puts the values into registers in order: one to a register, or two where they have 16 bits.
fn packed(names: impl IntoIterator<Item = impl Into<String>>, is_16_bit: bool) -> Vec<Content> {
    let mut names = names.into_iter().map(Into::into);
    let next =
        || Some(if is_16_bit { Content::Halves(names.next()?, names.next()) } else { Content::Whole(names.next()?) });
    std::iter::from_fn(next).collect()
}

/// Any instruction, asked about its image operands. One that has none gives no answers.
#[derive(Clone, Copy)]
pub(crate) struct Image<'a>(pub(crate) &'a Instruction);

impl std::ops::Deref for Image<'_> {
    type Target = Instruction;

    fn deref(&self) -> &Instruction {
        self.0
    }
}

impl Image<'_> {
    /// The contents of an image operand's registers in a few letters, such as `R|G, A, status`. A bar parts a register's
    /// low half from its high half. `None` for any other operand.
    pub(crate) fn label(&self, role: Role) -> Option<String> {
        let contents = self.contents(role);
        let mut labels = Vec::from_iter(contents.iter().map(|(_, content)| content.label()));
        let is_cut_short = self.number(Role::Dim).is_none() && contents.len() < self.register(role)?.count.into();
        labels.extend((role.is_vector_address() && is_cut_short).then(|| "…".to_owned()));
        (!contents.is_empty()).then(|| labels.join(", "))
    }

    /// Such as "`v0.lo` is R, `v0.hi` G, `v1` the status", for the operands whose role is wanted. `None` if none of them
    /// is the data or the address of an image.
    pub(crate) fn phrase(&self, is_wanted: impl Fn(Role) -> bool) -> Option<String> {
        let roles = self.operands().iter().map(|operand| operand.role).filter(|&role| is_wanted(role));
        let mut parts = Vec::new();
        for (register, content) in roles.flat_map(|role| self.contents(role)) {
            match content {
                Content::Whole(name) => parts.push((register.to_string(), name)),
                Content::Halves(low, high) => {
                    parts.push((format!("{register}.lo"), low));
                    parts.extend(high.map(|high| (format!("{register}.hi"), high)));
                }
            }
        }
        let clause = |(index, (place, name)): (usize, &(String, String))| {
            let is_noun =
                name.len() > 1 && !name.contains('/') && !name.contains(|letter: char| letter.is_ascii_digit());
            format!("`{place}` {}{}{name}", if index == 0 { "is " } else { "" }, if is_noun { "the " } else { "" })
        };
        (!parts.is_empty()).then(|| Vec::from_iter(parts.iter().enumerate().map(clause)).join(", "))
    }

    /// A sentence that lists the contents without naming registers, for a line whose registers are not written yet or
    /// are of the wrong size.
    pub(crate) fn order(&self, role: Role) -> Option<String> {
        let (subject, contents) = match role {
            Role::Vdata if self.operand(Role::Dmask).is_some() => ("data", self.data()),
            _ if role.is_vector_address() && self.operand(Role::Dim).is_some() => ("address", self.address()),
            _ => return None,
        };
        let labels = Vec::from_iter(contents.iter().map(Content::label)).join(", ");
        let registers = amdgcn_isa::counted(contents.len() as u8, "register");
        (!contents.is_empty()).then(|| format!("Here the {subject} takes {registers}: {labels}."))
    }

    /// Each register of the operand whose content is known, with that content.
    fn contents(&self, role: Role) -> Vec<(Register, Content)> {
        let Some(range) = self.register(role).filter(|range| range.known) else { return Vec::new() };
        let (contents, skipped) = match role {
            Role::Vdata => (self.data(), 0),
            _ if role.is_vector_address() => {
                // The entries of an address list share the address out among them, in order.
                let earlier = self.operands().iter().take_while(|operand| operand.role != role);
                let entries = earlier.filter(|operand| operand.role.is_vector_address());
                (self.address(), entries.map(|entry| entry.register().map_or(1, |it| it.count.max(1))).sum())
            }
            _ => return Vec::new(),
        };
        let registers = (range.first..range.end()).map(|index| Register::new(range.file, index, 1));
        registers.zip(contents.into_iter().skip(skipped.into())).collect()
    }

    /// Ray tracing and tensor transfers share the images' encodings, but not their operands.
    fn accesses_image(&self) -> bool {
        self.encoding().is_image() && !self.is(Property::RayTracing) && !self.is(Property::TensorCnt)
    }

    fn has_suffix(&self, suffix: &str) -> bool {
        self.mnemonic().split('_').any(|word| word == suffix)
    }

    fn data(&self) -> Vec<Content> {
        let Some(size) = DataSize::of(self).filter(|_| self.accesses_image()) else { return Vec::new() };
        // A mask of 0 still takes one register.
        let selected = |names: [&str; 4]| {
            let chosen = (0..4).filter(|bit| size.mask.max(1) >> bit & 1 != 0);
            Vec::from_iter(chosen.map(|bit| names[bit].to_owned()))
        };
        let colours = selected(["R", "G", "B", "A"]);
        let gathered = if self.has_suffix("c") { "comparison" } else { &colours[0] };
        let four = |places: [&str; 4]| Vec::from(places.map(|place| format!("{gathered} {place}")));
        let names = if self.has_suffix("atomic") {
            let compares = self.mnemonic().contains("cmpswap");
            let names: &[&str] = match (compares, size.components) {
                (true, 4) => {
                    &["new value's low half", "new value's high half", "compared low half", "compared high half"]
                }
                (true, 2) => &["new value", "compared value"],
                (false, 2) => &["operand's low half", "operand's high half"],
                (false, 1) => &["operand"],
                _ => return Vec::new(),
            };
            names.iter().map(|&name| name.to_owned()).collect()
        } else if self.has_suffix("resinfo") {
            selected(["width", "height", "depth", "mip count"])
        } else if self.has_suffix("lod") {
            selected(["clamped LOD", "raw LOD", "unused word", "unused word"])
        } else if self.mnemonic().contains("_pck") || self.mnemonic().contains("_by") {
            (0..size.components).map(|index| format!("word {index}")).collect()
        } else if self.is(Property::Multisample) && size.components == 4 && colours.len() == 1 {
            four(["of sample+0", "of sample+1", "of sample+2", "of sample+3"])
        } else if self.has_suffix("gather4h") {
            four(["at x0", "at x1", "at x2", "at x3"])
        } else if self.is(Property::Gather) {
            four(["at (x0 y1)", "at (x1 y1)", "at (x1 y0)", "at (x0 y0)"])
        } else {
            colours.clone()
        };
        let mut contents = match size.d16 && !size.packs {
            true => names.into_iter().map(|name| Content::Halves(name, None)).collect(),
            false => packed(names, size.d16),
        };
        contents.extend(size.tfe.then(|| Content::Whole("status".into())));
        contents
    }

    /// In the order of the ISA manuals: the offset, the bias, the reference depth, the gradients, the coordinates, the level.
    fn address(&self) -> Vec<Content> {
        if !self.accesses_image() {
            return Vec::new();
        }
        let a16 = self.is_set(Role::A16);
        let mut contents = packed(self.has_suffix("o").then_some("offset"), false);
        contents.extend(packed(self.has_suffix("b").then_some("bias"), a16));
        contents.extend(packed(self.has_suffix("c").then_some("reference depth"), false));
        let levels = [("mip", "mip level"), ("resinfo", "mip level"), ("l", "LOD"), ("cl", "LOD clamp")];
        let level = levels.into_iter().find(|(suffix, _)| self.has_suffix(suffix)).map(|(_, name)| name);
        let Some(size) = AddressSize::of(self) else {
            // Before gfx10, only the image's descriptor says how many coordinates and gradients follow the first.
            let first = if self.is(Property::Coordinates) { Some("x") } else { level };
            contents.extend(packed(first.filter(|_| !self.is(Property::Gradients)), a16));
            return contents;
        };
        for direction in ["h", "v"] {
            let axes = &AXES[..usize::from(size.gradients / 2)];
            contents.extend(packed(axes.iter().map(|axis| format!("d{axis}/d{direction}")), size.half_gradients));
        }
        let shape = &DIMENSIONS[usize::from(size.dimension)];
        let layers =
            [(shape.name == "CUBE", "face"), (shape.name.ends_with("ARRAY"), "slice"), (shape.multisampled, "sample")];
        let layers = layers.into_iter().filter(|(is_there, _)| *is_there).map(|(_, name)| name);
        let coordinates = AXES[..usize::from(shape.gradients / 2)].iter().copied().chain(layers);
        contents.extend(packed(coordinates.take(size.coordinates.into()).chain(level), a16));
        contents
    }
}

#[cfg(test)]
mod tests {
    use super::Image;
    use crate::testing::{assembled, target};
    use amdgcn_isa::Role;
    use amdgcn_isa::violation::{AddressSize, DataSize};

    fn phrases(processor: &str, line: &str) -> String {
        let instruction = assembled(line, &target(processor)).unwrap();
        let parts = [
            Image(&instruction).phrase(|role| role == Role::Vdata),
            Image(&instruction).phrase(Role::is_vector_address),
        ];
        parts.map(Option::unwrap_or_default).join("; ").replace('`', "")
    }

    #[test]
    fn each_register_is_named() {
        for (processor, line, expected) in [
            (
                "gfx1030",
                "image_sample v[0:2], v[4:5], s[0:7], s[8:11] dmask:0xb dim:2D tfe d16",
                "v0.lo is R, v0.hi G, v1.lo A, v2 the status; v4 is x, v5 y",
            ),
            (
                "gfx1030",
                "image_sample_c_b_cl_o v0, [v9, v8, v7, v6, v5], s[0:7], s[8:11] dmask:0x4 dim:2D_ARRAY a16",
                "v0 is B; v9 is the offset, v8.lo the bias, v7 the reference depth, v6.lo x, v6.hi y, v5.lo the slice, v5.hi the LOD clamp",
            ),
            (
                "gfx1201",
                "image_sample_d_g16 v0, [v1, v2, v3, v[4:7]], s[0:7], s[8:11] dmask:0x1 dim:3D",
                "v0 is R; v1.lo is dx/dh, v1.hi dy/dh, v2.lo dz/dh, v3.lo dx/dv, v3.hi dy/dv, v4.lo dz/dv, v5 x, v6 y, v7 z",
            ),
            (
                "gfx1100",
                "image_atomic_cmpswap v[0:1], v[2:5], s[0:7] dmask:0x3 dim:2D_MSAA_ARRAY",
                "v0 is the new value, v1 the compared value; v2 is x, v3 y, v4 the slice, v5 the sample",
            ),
            (
                "gfx1100",
                "image_gather4_l v[0:3], v[4:7], s[0:7], s[8:11] dmask:0x2 dim:CUBE",
                "v0 is G at (x0 y1), v1 G at (x1 y1), v2 G at (x1 y0), v3 G at (x0 y0); v4 is x, v5 y, v6 the face, v7 the LOD",
            ),
            (
                "gfx900",
                "image_get_resinfo v[0:1], v4, s[0:7] dmask:0x9",
                "v0 is the width, v1 the mip count; v4 is the mip level",
            ),
            ("gfx803", "image_load v[0:1], v[4:5], s[0:7] dmask:0x3 d16", "v0.lo is R, v1.lo G; v4 is x"),
            ("gfx900", "buffer_load_dword v0, v1, s[0:3], 0 offen", "; "),
        ] {
            assert_eq!(phrases(processor, line), expected);
        }
    }

    #[test]
    fn the_named_registers_are_as_many_as_the_assembler_demands() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut count = 0;
        for target in ["gfx1010", "gfx1030", "gfx1100", "gfx1201"].map(target) {
            for _ in 0..4000 {
                let line = amdgcn_isa::sample::sample(&target, &mut || random.u64(..)).line;
                let Some(instruction) = assembled(&line, &target).ok().filter(|it| Image(it).accesses_image()) else {
                    continue;
                };
                let (data, address) = (Image(&instruction).data().len(), Image(&instruction).address().len());
                assert_eq!(address, usize::from(AddressSize::of(&instruction).unwrap().expected()), "{line}");
                assert!(data == 0 || data == usize::from(DataSize::of(&instruction).unwrap().expected()), "{line}");
                count += 1;
            }
        }
        assert!(count > 100, "only {count} lines were tried");
    }
}
