//! Reads what one statement, comment or setting says about the target.

use amdgcn_isa::{NewerProcessor, Processor, ProcessorSet, Target};

use crate::TargetSetting;

/// The statements that [`Declaration::parse`] reads, by how they start.
const DECLARING: [&str; 11] = [
    ".amdgcn_target",
    ".amd_amdgpu_isa",
    ".hsa_code_object_",
    ".amdhsa_wavefront_size32",
    ".wavefront_size",
    ".amd_kernel_code_t",
    ".amdgpu_hsa_kernel",
    ".amdgpu_pal_metadata",
    ".amdhsa_kernel ",
    "amdhsa.target",
    "wavefront_size",
];

pub(crate) fn may_declare(code: &str) -> bool {
    matches!(code.as_bytes(), [b'.', b'a' | b'h' | b'w', ..] | [b'a' | b'w', ..])
        && DECLARING.iter().any(|start| code.starts_with(start))
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Declaration {
    /// What it is called in a message, such as `.amdgcn_target`.
    pub(crate) keyword: &'static str,
    pub(crate) processor: Option<Processor>,
    /// The processor that is named, where `processor` only stands in for it.
    pub(crate) newer: Option<NewerProcessor>,
    /// The triple is in a form that LLVM 22 does not write.
    pub(crate) has_newer_triple: bool,
    pub(crate) is_hsa: Option<bool>,
    /// Names as in `-mattr`, and whether each is on.
    pub(crate) features: Vec<(String, bool)>,
    /// The hints only break ties: llvm-mc does not take them from the file.
    pub(crate) wave_hint: Option<u8>,
    pub(crate) hsa_hint: Option<bool>,
    /// The processors on which a listing's machine words decode to the instructions that it shows.
    pub(crate) processor_hint: ProcessorSet,
    pub(crate) obsolete: Option<String>,
    pub(crate) error: Option<String>,
}

/// What a file's target says about the tables' age.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Novelty {
    pub(crate) processor: Option<NewerProcessor>,
    /// The triple is in a form that LLVM 22 does not write.
    pub(crate) is_from_newer_llvm: bool,
}

impl Declaration {
    pub(crate) fn parse(code: &str) -> Option<Declaration> {
        let keyword = *DECLARING.iter().find(|start| code.starts_with(**start))?;
        let value = code[keyword.len()..].trim_matches([' ', '\t', ':', '=', '"', '\'', ',']);
        let mut declaration = Declaration { keyword, ..Declaration::default() };
        match (keyword, value) {
            (".amdgcn_target" | ".amd_amdgpu_isa", id) => declaration.read_target(id),
            ("amdhsa.target", id) => {
                // llvm-mc takes any text here.
                declaration.read_target(id);
                (declaration.error, declaration.is_hsa) = (None, None);
            }
            (".amdhsa_wavefront_size32", "1") | (".wavefront_size", "32") | ("wavefront_size", "5") => {
                declaration.wave_hint = Some(32)
            }
            (".amdhsa_wavefront_size32", "0") | (".wavefront_size", "64") | ("wavefront_size", "6") => {
                declaration.wave_hint = Some(64)
            }
            (".amdhsa_wavefront_size32" | ".wavefront_size" | "wavefront_size", _) => return None,
            (".amdhsa_kernel ", _) => declaration.hsa_hint = Some(true),
            _ => {
                declaration.hsa_hint = Some(false);
                if let Some(version) = value.strip_prefix("isa") {
                    declaration.keyword = ".hsa_code_object_isa";
                    declaration.read_version(version);
                }
            }
        }
        Some(declaration)
    }

    pub(crate) fn of_target(id: &str) -> Declaration {
        let mut declaration = Declaration::default();
        declaration.read_target(id);
        declaration
    }

    /// The name of the processor, if it names one.
    pub(crate) fn processor_name(&self) -> Option<&str> {
        self.newer.as_ref().map(|newer| &*newer.name).or(self.processor.map(Processor::name))
    }

    pub(crate) fn of_setting(setting: &TargetSetting) -> Declaration {
        let mut declaration = Declaration::default();
        let given =
            |text: &Option<String>| text.as_deref().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned);
        given(&setting.target).inspect(|id| declaration.read_target(id));
        given(&setting.features).inspect(|list| declaration.read_features(list));
        given(&setting.triple).inspect(|triple| declaration.read_triple(triple));
        declaration
    }

    /// `amdgcn-ls: target=gfx942 features=+xnack triple=amdgcn-amd-amdpal`, from after the colon.
    pub(crate) fn of_comment(text: &str) -> Declaration {
        let value = |keys: &[&str]| {
            let mut pairs = text.split_whitespace().filter_map(|word| word.split_once('='));
            pairs
                .find(|(key, _)| keys.contains(&key.trim_start_matches('-')))
                .map(|(_, value)| value.trim_end_matches([',', '*', '/']).to_owned())
        };
        Declaration::of_setting(&TargetSetting {
            target: value(&["target", "mcpu"]),
            features: value(&["features", "mattr"]),
            triple: value(&["triple", "mtriple"]),
        })
    }

    fn read_triple(&mut self, triple: &str) {
        if is_amd_triple(triple) {
            self.has_newer_triple = triple.starts_with("amdgpu") || triple.ends_with("-amdhsa-unknown-");
            self.is_hsa = Some(triple.split('-').any(|part| part == "amdhsa"));
        } else {
            self.error = Some(format!("`{triple}` is not an AMD GPU triple such as `amdgcn-amd-amdhsa`"));
        }
    }

    fn read_features(&mut self, list: &str) {
        for attribute in list.split(',').map(str::trim).filter(|attribute| !attribute.is_empty()) {
            self.add_feature(attribute.trim_start_matches(['+', '-']), !attribute.starts_with('-'));
        }
    }

    fn add_feature(&mut self, name: &str, is_on: bool) {
        let (name, is_on) = match name.to_ascii_lowercase().as_str() {
            "sram-ecc" => {
                self.obsolete = Some("`sram-ecc` is now spelt `sramecc`".into());
                ("sramecc".into(), is_on)
            }
            // `-wavefrontsize32` and `+wavefrontsize64` say one thing.
            "wavefrontsize32" => ("wavefrontsize64".into(), !is_on),
            name => (name.to_owned(), is_on),
        };
        match Processor::all().next().map(|processor| Target::new(processor).with_attributes(&name)) {
            Some(Err(unknown)) => self.error = Some(unknown.to_string()),
            _ => {
                self.features.retain(|(other, _)| *other != name);
                self.features.push((name, is_on));
            }
        }
    }

    /// `gfx90a`, `amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-`, the older `gfx906+xnack+sram-ecc`, or the newer
    /// `amdgpu9.42-amd-amdhsa-unknown-gfx942`.
    fn read_target(&mut self, mut id: &str) {
        let mut in_triple = None;
        if is_amd_triple(id) {
            let (triple, rest) = id.split_at(id.find("gfx").or(id.rfind('-').map(|dash| dash + 1)).unwrap_or(id.len()));
            self.read_triple(triple);
            (id, in_triple) = (rest, processor_in_triple(triple));
        }
        let (name, features) = id.split_at(id.find([':', '+']).unwrap_or(id.len()));
        let name = in_triple.as_deref().filter(|_| name.is_empty()).unwrap_or(name);
        if let Some(features) = features.strip_prefix('+') {
            features.split('+').for_each(|feature| self.add_feature(feature, true));
            self.obsolete = Some(format!(
                "LLVM 22 does not take `+{features}` in a target id; it is now written as in `{name}:sramecc+:xnack+`"
            ));
        } else {
            for feature in features.split(':').skip(1) {
                self.add_feature(feature.trim_end_matches(['+', '-']), !feature.ends_with('-'));
            }
        }
        self.newer = NewerProcessor::from_name(name);
        self.processor = Processor::from_name(name).or(self.newer.as_ref().map(|newer| newer.stand_in));
        if let Some(replacement) = Processor::replacing(name) {
            self.processor = Some(replacement);
            self.obsolete = Some(format!("LLVM 22 no longer has {name}; the file is checked as {replacement}"));
        } else if self.processor.is_none() {
            let names: Vec<&str> = Processor::all()
                .flat_map(|known| [known.name()].into_iter().chain(known.aliases().iter().copied()))
                .collect();
            let shown: String = name.chars().take(40).collect();
            let names = Vec::from_iter(amdgcn_syntax::near_names(&shown, names, usize::MAX).iter().map(|near| near.1));
            self.error = Some(format!("unknown processor `{shown}`; the nearest are {}", names[..3].join(", ")));
        }
    }

    /// The `9,0,6` of `.hsa_code_object_isa`. On gfx9, an odd stepping below 8 meant xnack.
    fn read_version(&mut self, text: &str) {
        let mut numbers = text.split(',').map(|number| number.trim().parse::<u8>().ok());
        let (Some(Some(major)), Some(Some(minor)), Some(Some(stepping))) =
            (numbers.next(), numbers.next(), numbers.next())
        else {
            return;
        };
        let version = match (major, minor, stepping) {
            (8, 0, 0) => (8, 0, 2),
            (8, 0, 4) => (8, 0, 3),
            (9, 0, 1 | 3 | 5 | 7) => (9, 0, stepping - 1),
            version => version,
        };
        self.processor = Processor::all().find(|processor| processor.version() == version);
    }
}

fn is_amd_triple(text: &str) -> bool {
    text.starts_with("amdgcn") || text.starts_with("amdgpu")
}

/// `amdgpu9.42` names gfx942, `amdgpu12.50s` gfx1250-strict, and `amdgpu10.3` gfx10-3-generic.
fn processor_in_triple(triple: &str) -> Option<String> {
    let version = triple.strip_prefix("amdgpu")?.split('-').next().filter(|version| !version.is_empty())?;
    Some(match version.split_once('.') {
        Some((major, rest)) if rest.len() > 1 => format!("gfx{major}{}", rest.replace('s', "-strict")),
        _ => format!("gfx{}-generic", version.replace('.', "-")),
    })
}

impl TargetSetting {
    /// Says what is wrong with it, with the nearest names.
    pub fn validate(&self) -> Result<(), String> {
        Declaration::of_setting(self).error.map_or(Ok(()), Err)
    }

    /// The target that it names by itself, with llvm-mc's defaults for the rest.
    pub fn to_target(&self) -> Option<Target> {
        let declaration = Declaration::of_setting(self);
        let is_known = declaration.newer.is_none_or(|newer| newer.is_twin);
        declaration.processor.filter(|_| is_known).map(|processor| with_features(processor, &declaration.features))
    }
}

pub(crate) fn with_features(processor: Processor, features: &[(String, bool)]) -> Target {
    features.iter().fold(Target::new(processor), |target, (name, is_on)| {
        target.with_attributes(&format!("{}{name}", if *is_on { '+' } else { '-' })).unwrap_or(target)
    })
}
