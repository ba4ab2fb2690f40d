//! Processors, their features, and the mode that code is assembled for.

use std::fmt;
use std::ops::{BitAnd, BitOr};
use std::sync::OnceLock;

struct ProcessorFacts {
    name: &'static str,
    version: (u8, u8, u8),
    aliases: &'static [&'static str],
    features: FeatureSet,
}

include!(concat!(env!("OUT_DIR"), "/targets.rs"));

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct FeatureSet([u64; FEATURE_COUNT.div_ceil(64)]);

impl FeatureSet {
    const fn of(features: &[Feature]) -> FeatureSet {
        let mut set = FeatureSet([0; FEATURE_COUNT.div_ceil(64)]);
        let mut index = 0;
        while index < features.len() {
            set = set.with(features[index], true);
            index += 1;
        }
        set
    }

    const fn with(mut self, feature: Feature, enabled: bool) -> FeatureSet {
        let (word, bit) = (feature as usize / 64, feature as usize % 64);
        self.0[word] = self.0[word] & !(1 << bit) | (enabled as u64) << bit;
        self
    }

    #[inline]
    fn has(&self, feature: Feature) -> bool {
        self.0[feature as usize / 64] >> (feature as usize % 64) & 1 != 0
    }
}

/// A GPU such as gfx942, or a generic target such as gfx11-generic. Ordered by age, with the generic ones last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Processor(u8);

impl Processor {
    pub fn all() -> impl Iterator<Item = Processor> {
        (0..PROCESSORS.len() as u8).map(Processor)
    }

    /// Also takes names such as `tonga`, in any case.
    pub fn from_name(name: &str) -> Option<Processor> {
        let is_named = |known: &&str| known.eq_ignore_ascii_case(name);
        Processor::all().find(|processor| is_named(&processor.name()) || processor.aliases().iter().any(is_named))
    }

    #[inline]
    fn facts(self) -> &'static ProcessorFacts {
        &PROCESSORS[usize::from(self.0)]
    }

    pub fn name(self) -> &'static str {
        self.facts().name
    }

    pub fn aliases(self) -> &'static [&'static str] {
        self.facts().aliases
    }

    /// The architecture's name, such as "CDNA 3".
    pub fn family(self) -> &'static str {
        match self.version() {
            (6, ..) => "GCN 1",
            (7, ..) => "GCN 2",
            (8, ..) => "GCN 3",
            (9, 0, 8) => "CDNA 1",
            (9, 0, 10) => "CDNA 2",
            (9, 4, _) => "CDNA 3",
            (9, 5, _) => "CDNA 4",
            (9, ..) => "GCN 5",
            (10, 1, _) => "RDNA 1",
            (10, ..) => "RDNA 2",
            (11, 0, _) => "RDNA 3",
            (11, ..) => "RDNA 3.5",
            (12, 0, _) => "RDNA 4",
            _ => "GFX12.5",
        }
    }

    /// Major, minor and stepping.
    pub fn version(self) -> (u8, u8, u8) {
        self.facts().version
    }

    #[inline]
    pub fn generation(self) -> u8 {
        self.facts().version.0
    }

    pub fn is_generic(self) -> bool {
        self.name().ends_with("-generic")
    }

    #[inline]
    pub fn has(self, feature: Feature) -> bool {
        self.facts().features.has(feature)
    }
}

impl fmt::Display for Processor {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl fmt::Debug for Processor {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ProcessorSet(pub(crate) u64);

impl ProcessorSet {
    pub fn all() -> ProcessorSet {
        Processor::all().collect()
    }

    #[inline]
    pub fn contains(self, processor: Processor) -> bool {
        self.0 >> processor.0 & 1 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn iter(self) -> impl Iterator<Item = Processor> {
        Processor::all().filter(move |&processor| self.contains(processor))
    }
}

impl FromIterator<Processor> for ProcessorSet {
    fn from_iter<Processors: IntoIterator<Item = Processor>>(processors: Processors) -> ProcessorSet {
        ProcessorSet(processors.into_iter().fold(0, |set, processor| set | 1 << processor.0))
    }
}

impl BitAnd for ProcessorSet {
    type Output = ProcessorSet;

    fn bitand(self, other: ProcessorSet) -> ProcessorSet {
        ProcessorSet(self.0 & other.0)
    }
}

impl BitOr for ProcessorSet {
    type Output = ProcessorSet;

    fn bitor(self, other: ProcessorSet) -> ProcessorSet {
        ProcessorSet(self.0 | other.0)
    }
}

/// Such as "gfx900 to gfx90c, gfx1010". Generic targets are named only if there is nothing else.
impl fmt::Display for ProcessorSet {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (generic, real): (Vec<Processor>, Vec<Processor>) =
            self.iter().partition(|processor| processor.is_generic());
        let shown = if real.is_empty() { generic } else { real };
        let runs = shown.chunk_by(|left, right| left.0 + 1 == right.0 && !right.is_generic()).map(|run| match run {
            [first, _, .., last] => format!("{first} to {last}"),
            [first, last] => format!("{first}, {last}"),
            _ => run[0].to_string(),
        });
        formatter.write_str(&Vec::from_iter(runs).join(", "))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownFeature(pub String);

impl fmt::Display for UnknownFeature {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "unknown feature `{}`", self.0)?;
        let nearest = amdgcn_syntax::nearest_names(&self.0, FEATURES.iter().map(|(name, _)| *name), usize::MAX);
        nearest.first().map_or(Ok(()), |name| write!(formatter, "; the nearest is `{name}`"))
    }
}

impl std::error::Error for UnknownFeature {}

/// A processor with its features. Which instructions exist depends on the processor, the wave size and true16 alone.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Target {
    processor: Processor,
    features: FeatureSet,
    has_newer_assembler: bool,
}

impl Target {
    /// The processor with llvm-mc's default features.
    pub fn new(processor: Processor) -> Target {
        Target { processor, features: processor.facts().features, has_newer_assembler: false }
    }

    /// For source that an LLVM after 22 wrote. Its assembler takes a few lines that LLVM 22 refuses.
    pub fn with_newer_assembler(self, has_newer_assembler: bool) -> Target {
        Target { has_newer_assembler, ..self }
    }

    pub(crate) fn has_newer_assembler(&self) -> bool {
        self.has_newer_assembler
    }

    /// Applies a list such as `+wavefrontsize64,-real-true16`.
    pub fn with_attributes(self, attributes: &str) -> Result<Target, UnknownFeature> {
        attributes.split(',').map(str::trim).filter(|text| !text.is_empty()).try_fold(self, |target, attribute| {
            let name = attribute.trim_start_matches(['+', '-']);
            match FEATURES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)) {
                Some(&(_, feature)) => Ok(target.with(feature, !attribute.starts_with('-'))),
                None => Err(UnknownFeature(name.to_owned())),
            }
        })
    }

    pub fn with(self, feature: Feature, enabled: bool) -> Target {
        match (feature, enabled) {
            (Feature::Wavefrontsize32, true) | (Feature::Wavefrontsize64, false) => self.with_wave_size(32),
            (Feature::Wavefrontsize64, true) | (Feature::Wavefrontsize32, false) => self.with_wave_size(64),
            _ => Target { features: self.features.with(feature, enabled), ..self },
        }
    }

    /// Changes nothing if the processor has one wave size only.
    pub fn with_wave_size(self, lanes: u8) -> Target {
        if self.generation() < 10 || self.has(Feature::Gfx1250Insts) {
            return self;
        }
        let features =
            self.features.with(Feature::Wavefrontsize32, lanes == 32).with(Feature::Wavefrontsize64, lanes != 32);
        Target { features, ..self }
    }

    #[inline]
    pub fn processor(&self) -> Processor {
        self.processor
    }

    #[inline]
    pub fn generation(&self) -> u8 {
        self.processor.generation()
    }

    #[inline]
    pub fn has(&self, feature: Feature) -> bool {
        self.features.has(feature)
    }

    #[inline]
    pub fn wave_size(&self) -> u8 {
        if self.has(Feature::Wavefrontsize64) { 64 } else { 32 }
    }

    /// Whether 16-bit operands are written as halves, such as `v0.h`.
    #[inline]
    pub fn uses_true16(&self) -> bool {
        self.has(Feature::True16) && self.has(Feature::RealTrue16)
    }

    /// The bit of this wave size and true16 setting in a row's modes.
    #[inline]
    pub(crate) fn mode_bit(&self) -> u8 {
        1 << (u8::from(self.wave_size() == 32) + 2 * u8::from(self.uses_true16()))
    }
}

/// A value for each processor and mode, made on first use.
pub(crate) struct PerTarget<T>([[OnceLock<T>; 4]; 64]);

impl<T> PerTarget<T> {
    pub(crate) const fn new() -> PerTarget<T> {
        PerTarget([const { [const { OnceLock::new() }; 4] }; 64])
    }

    pub(crate) fn get_or_init(&self, target: &Target, make: impl FnOnce() -> T) -> &T {
        let processor = ProcessorSet::from_iter([target.processor()]).0.trailing_zeros();
        self.0[processor as usize][target.mode_bit().trailing_zeros() as usize].get_or_init(make)
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let true16 = if self.uses_true16() { " true16" } else { "" };
        write!(formatter, "{} wave{}{true16}", self.processor, self.wave_size())
    }
}
