//! The one-line directives around kernels, and the one warning for what older ROCm releases used.

use amdgcn_syntax::{Cursor, TokenKind};

use super::value::Written;
use crate::finding::{Change, Finding};
use crate::{Block, BlockKind, Expansion, codes};

const CODE_OBJECT_VERSION: &str = ".amdhsa_code_object_version";
const PAL_REGISTERS: &str = ".amd_amdgpu_pal_metadata";

pub(super) fn check(program: &Expansion) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut obsolete = None;
    let mut needs_hsa = None;
    for block in program.blocks() {
        let text = program.text(block.header);
        let name = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '.').next().unwrap_or(text);
        if matches!(block.kind, BlockKind::Descriptor | BlockKind::Metadata) || name == CODE_OBJECT_VERSION {
            needs_hsa.get_or_insert((block, name));
        }
        let successor = match (block.kind, name) {
            (BlockKind::Descriptor | BlockKind::Metadata | BlockKind::PalMetadata, _) => continue,
            (_, CODE_OBJECT_VERSION) => {
                code_object_version(program, block, &mut findings);
                continue;
            }
            (_, PAL_REGISTERS) => {
                pal_registers(program, block, &mut findings);
                continue;
            }
            (_, ".amd_amdgpu_isa") if is_current_isa(program, text) => continue,
            (_, ".amd_amdgpu_isa" | ".hsa_code_object_isa") => ".amdgcn_target",
            (_, ".hsa_code_object_version") => CODE_OBJECT_VERSION,
            (BlockKind::KernelCode, _) | (_, ".amdgpu_hsa_kernel") => ".amdhsa_kernel",
            (BlockKind::LegacyMetadata, _) => ".amdgpu_metadata",
            (_, ".hsatext") => ".text",
            _ if name.starts_with(".hsadata") || name.starts_with(".hsarodata") => ".section",
            _ => ".globl",
        };
        obsolete.get_or_insert((block, name, successor));
    }
    if let Some((block, name, successor)) = obsolete {
        let message = format!(
            "`{name}` is obsolete: LLVM 22 takes `{successor}` for amdhsa instead. This and the file's other \
             directives of code object version 2 are read the old way"
        );
        findings.push(Finding::new(codes::OBSOLETE, block.header.whole(), message));
    } else if let Some((block, name)) = needs_hsa.filter(|_| !program.target_choice().is_hsa) {
        let message = format!("`{name}` needs the triple `amdgcn-amd-amdhsa`");
        findings.push(Finding::new(codes::INVALID_DIRECTIVE, block.header.whole(), message));
    }
    findings
}

/// LLVM 22 still writes and reads `.amd_amdgpu_isa` for every OS but amdhsa. Mesa's old dumps need that triple given.
fn is_current_isa(program: &Expansion, text: &str) -> bool {
    ["amdpal", "-unknown-", "amdgcn----"].iter().any(|part| text.contains(part))
        || program.has_triple && !program.target_choice().is_hsa
}

fn code_object_version(program: &Expansion, block: &Block, findings: &mut Vec<Finding>) {
    let tokens = program.tokens(block.header);
    let mut cursor = Cursor::new(program.text(block.header), &tokens);
    cursor.advance();
    let Written { site, number: Some(version), .. } = Written::read(program, block.header, cursor, findings) else {
        return;
    };
    let processor = program.target().processor();
    let (code, message) = match version {
        4 | 5 if processor.is_generic() => {
            (codes::INVALID_DIRECTIVE, format!("{} needs code object version 6, found {version}", processor.name()))
        }
        4..=6 => return,
        2 | 3 => (codes::OBSOLETE, format!("code object version {version} is obsolete: LLVM 22 writes 4, 5 or 6")),
        _ => (codes::INVALID_DIRECTIVE, format!("the code object version is 4, 5 or 6, found {version}")),
    };
    findings.push(Finding::new(code, site, message).remedy("Change to 6", false, Change::Replace(site, "6".into())));
}

fn pal_registers(program: &Expansion, block: &Block, findings: &mut Vec<Finding>) {
    let tokens = program.tokens(block.header);
    let mut cursor = Cursor::new(program.text(block.header), &tokens);
    cursor.advance();
    let (before, mut count) = (findings.len(), 0);
    while findings.len() == before && (count == 0 || cursor.eat(TokenKind::Comma)) {
        Written::read_one(program, block.header, &mut cursor, findings);
        count += 1;
    }
    if findings.len() == before && (count % 2 == 1 || !cursor.at_end()) {
        let message = format!("`{PAL_REGISTERS}` takes pairs of a register and its value, all separated by commas");
        findings.push(Finding::new(codes::INVALID_DIRECTIVE, block.header.whole(), message));
    }
}
