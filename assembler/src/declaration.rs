//! Reads what one statement, comment or setting says about the target.

use amdgcn_isa::{Processor, Target};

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
    pub(crate) is_hsa: Option<bool>,
    /// Names as in `-mattr`, and whether each is on.
    pub(crate) features: Vec<(String, bool)>,
    /// The two hints only break ties: llvm-mc does not take them from the file.
    pub(crate) wave_hint: Option<u8>,
    pub(crate) hsa_hint: Option<bool>,
    pub(crate) obsolete: Option<String>,
    pub(crate) error: Option<String>,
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
        if triple.starts_with("amdgcn") {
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

    /// `gfx90a`, `amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-`, or the older `gfx906+xnack+sram-ecc`.
    fn read_target(&mut self, mut id: &str) {
        if id.starts_with("amdgcn") {
            let (triple, rest) = id.split_at(id.find("gfx").or(id.rfind('-').map(|dash| dash + 1)).unwrap_or(id.len()));
            self.read_triple(triple);
            id = rest;
        }
        let (name, features) = id.split_at(id.find([':', '+']).unwrap_or(id.len()));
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
        self.processor = Processor::from_name(name);
        if matches!(name, "gfx940" | "gfx941") {
            self.processor = Processor::from_name("gfx942");
            self.obsolete = Some(format!("LLVM 22 no longer has {name}; the file is checked as gfx942"));
        } else if self.processor.is_none() {
            let mut names: Vec<&str> = Processor::all()
                .flat_map(|known| [known.name()].into_iter().chain(known.aliases().iter().copied()))
                .collect();
            let shown: String = name.chars().take(40).collect();
            names.sort_by_cached_key(|known| strsim::osa_distance(known, &shown));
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

impl TargetSetting {
    /// Says what is wrong with it, with the nearest names.
    pub fn validate(&self) -> Result<(), String> {
        Declaration::of_setting(self).error.map_or(Ok(()), Err)
    }

    /// The target that it names by itself, with llvm-mc's defaults for the rest.
    pub fn to_target(&self) -> Option<Target> {
        let declaration = Declaration::of_setting(self);
        declaration.processor.map(|processor| with_features(processor, &declaration.features))
    }
}

pub(crate) fn with_features(processor: Processor, features: &[(String, bool)]) -> Target {
    features.iter().fold(Target::new(processor), |target, (name, is_on)| {
        target.with_attributes(&format!("{}{name}", if *is_on { '+' } else { '-' })).unwrap_or(target)
    })
}
