//! Gathers the lines that `kernel` checks, and notes what they say about the target.

use super::context::Pass;
use super::section_header::SectionHeader;
use super::statement::{DirectiveResult, Statement};
use crate::declaration::Declaration;
use crate::directive::Directive;
use crate::finding::Finding;
use crate::lines::LineFlags;
use crate::statements::StatementKind;
use crate::{Block, BlockKind, BlockLine, DefinitionKind, ItemKind, Origin, StatementId, codes};

impl Pass<'_> {
    pub(super) fn target_directive(&mut self, statement: &mut Statement) -> DirectiveResult {
        statement.string()?;
        self.note_declaration(statement.origin);
        statement.end()
    }

    fn note_declaration(&mut self, origin: Origin) {
        if self.state.is_certain() {
            let declaration = Declaration::parse(self.caches.interner.tables.text(origin.statement));
            self.observations.declarations.extend(declaration.map(|declaration| (origin, declaration)));
        }
    }

    pub(super) fn block(&mut self, kind: BlockKind, statement: &mut Statement) -> DirectiveResult {
        let header = statement.origin;
        self.note_declaration(header);
        self.decode_words();
        let (place, next_item) = (self.state.layout.place, self.output.items.len() as u32);
        let mut block = Block { kind, header, body: Vec::new(), end: None, place, next_item };
        if kind == BlockKind::Directive {
            self.legacy_directive(statement);
        } else {
            self.read_block(&mut block, statement.name());
        }
        if let (BlockKind::Descriptor, Ok((name, _))) = (kind, statement.symbol()) {
            let name = self.caches.interner.name(&format!("{name}.kd"));
            self.define(name, DefinitionKind::Common, Some(header), self.here());
        }
        let size = match kind {
            BlockKind::Descriptor => 64,
            BlockKind::KernelCode => 256,
            _ => 0,
        };
        if size > 0 && self.advance(size, header).is_some() {
            self.note_item(ItemKind::Data, place, header);
        }
        if self.state.is_certain() {
            self.output.blocks.push(block);
        }
        Ok(())
    }

    fn legacy_directive(&mut self, statement: &Statement) {
        match statement.name() {
            ".amdgpu_hsa_kernel" if !self.setup.is_hsa => self.reset_register_counts(),
            name if name.starts_with(".hsa") && !name.starts_with(".hsa_") => {
                let section = self.find_section(SectionHeader::named(name));
                self.switch_section(section);
            }
            _ => {}
        }
    }

    /// As in llvm-mc, no macro or condition is run inside a block.
    fn read_block(&mut self, block: &mut Block, name: &str) {
        let mut first_stranger = None;
        loop {
            let mark = self.state.inputs.mark();
            let Some((line, origin)) = self.read_line() else { break };
            let kind = self.caches.interner.tables.kind(line.statement);
            match kind {
                _ if line.statement == StatementId::EMPTY || kind == StatementKind::Preprocessor => continue,
                StatementKind::Directive(_, Directive::EndBlock(closed)) if closed == block.kind => {
                    block.end = Some(origin);
                    return;
                }
                StatementKind::Directive(_, Directive::Block(opened)) if opened == block.kind => {
                    self.state.inputs.rewind(mark);
                    break;
                }
                StatementKind::Directive(_, directive) if directive != Directive::Unknown => {
                    first_stranger.get_or_insert((mark, block.body.len()));
                }
                StatementKind::Word(_) | StatementKind::Label { .. }
                    if matches!(block.kind, BlockKind::Descriptor | BlockKind::KernelCode) =>
                {
                    first_stranger.get_or_insert((mark, block.body.len()));
                }
                _ => {}
            }
            if line.has(LineFlags::DECLARES) {
                self.note_declaration(origin);
            }
            block.body.push(BlockLine { origin, indent: line.indent.into() });
        }
        // Without its end, the block is taken to stop at the first line that is plainly not its own.
        if let Some((mark, length)) = first_stranger {
            self.state.inputs.rewind(mark);
            block.body.truncate(length);
        }
        let message = format!("`{name}` has no `.end_{}`", &name[1..]);
        self.report(Finding::new(codes::UNBALANCED_BLOCK, block.header.whole(), message));
    }
}
