//! What a descriptor asks for, whichever directive it is written with.

use amdgcn_isa::launch::LaunchRequest;

/// `None` stands for what is not known.
#[derive(Clone, Debug)]
pub struct Declared {
    pub vgprs: Option<u32>,
    pub sgprs: Option<u32>,
    pub lds_bytes: Option<u32>,
    pub scratch_bytes: Option<u32>,
    pub argument_bytes: Option<u32>,
    pub wave_size: u8,
    pub wgp_mode: bool,
    pub request: Option<LaunchRequest>,
}
