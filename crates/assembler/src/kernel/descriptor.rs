//! Reads an `.amdhsa_kernel` block into fields and values. What a target makes of them is for `rules`.

use amdgcn_isa::descriptor::{DescriptorField, Key};
use amdgcn_isa::launch::{LaunchRequest, LaunchValue};
use amdgcn_isa::{Feature, Target, hardware};
use amdgcn_syntax::{Cursor, Span, TokenKind};
use rustc_hash::FxHashMap;

use super::codes::INVALID_DESCRIPTOR;
use super::declared::Declared;
use super::value::Written;
use crate::finding::{Change, Finding, Site};
use crate::wording;
use crate::{Block, Expansion, Origin, Place, StatementId, TargetChoice};

/// The lines whose value is a plain number. A compiler repeats a few dozen of them for every kernel.
pub(super) type LineCache = FxHashMap<StatementId, (Key, Option<Span>, i64)>;

#[derive(Clone, Debug)]
pub struct Descriptor {
    pub header: Origin,
    pub first_line: Option<Origin>,
    /// `None` if the block is not closed.
    pub end: Option<Origin>,
    pub place: Place,
    /// Empty if the header has none.
    pub(super) name: String,
    /// The fields that the block sets, each once, in the order of their lines.
    pub(super) fields: Vec<(Key, Written)>,
    /// For each key, 1 more than its index in `fields`, or 0.
    positions: [u8; Key::COUNT],
}

impl Descriptor {
    pub(super) fn read(program: &Expansion, block: &Block, cache: &mut LineCache, findings: &mut Vec<Finding>) -> Self {
        let name = match program.tokens(block.header)[..] {
            [_, name] if matches!(name.kind, TokenKind::Identifier | TokenKind::String) => {
                name.span.text(program.text(block.header)).trim_matches('"')
            }
            _ => {
                let message = "`.amdhsa_kernel` takes the name of the kernel's label, and nothing else";
                findings.push(Finding::new(INVALID_DESCRIPTOR, block.header.whole(), message));
                ""
            }
        };
        let fields = Vec::with_capacity(block.body.len().min(Key::COUNT));
        let mut descriptor = Descriptor {
            header: block.header,
            first_line: block.body.first().map(|line| line.origin),
            end: block.end,
            place: block.place,
            name: name.to_owned(),
            fields,
            positions: [0; Key::COUNT],
        };
        let mut misspelt = Vec::new();
        for origin in block.body.iter().map(|line| line.origin) {
            let line = match cache.get(&origin.statement) {
                Some(&(key, span, number)) => Ok((key, Written::literal(Site { origin, span }, number))),
                None => read_line(program, origin, cache, findings),
            };
            match line {
                Ok((key, written)) => match descriptor.written(key) {
                    Some(first) => findings.push(
                        Finding::new(
                            INVALID_DESCRIPTOR,
                            origin.whole(),
                            format!("`{}` is given twice", key.field().name),
                        )
                        .related(first.site.origin.whole(), "first given here"),
                    ),
                    None => descriptor.push(key, written),
                },
                Err(meant) => misspelt.extend(meant.map(|key| (key, origin))),
            }
        }
        // A misspelt field is not also missing.
        for (key, origin) in misspelt {
            if descriptor.written(key).is_none() && key.field().is_required(program.target()) {
                descriptor.push(key, Written { number: None, ..Written::literal(origin.whole(), 0) });
            }
        }
        descriptor
    }

    fn push(&mut self, key: Key, written: Written) {
        self.fields.push((key, written));
        self.positions[key as usize] = self.fields.len() as u8;
    }

    pub fn written(&self, key: Key) -> Option<&Written> {
        Some(&self.fields[usize::from(self.positions[key as usize].checked_sub(1)?)].1)
    }

    /// What is written, or else the default. `None` if that is not known, or far out of range.
    pub fn value(&self, key: Key, target: &Target) -> Option<u64> {
        match self.written(key).filter(|_| key.field().is_on(target)) {
            Some(written) => u32::try_from(written.number?).ok().map(u64::from),
            None => key.field().default(target),
        }
    }

    pub fn wave_size(&self, target: &Target) -> u8 {
        self.value(Key::Wave32, target).map_or(target.wave_size(), |is_32| if is_32 == 0 { 64 } else { 32 })
    }

    /// The user SGPRs that the fields ask for, as far as they are known.
    pub(super) fn implied_user_sgprs(&self, target: &Target) -> u64 {
        let asking = self.fields.iter().filter(|(key, _)| key.field().user_sgprs > 0);
        asking.filter_map(|&(key, _)| Some(self.value(key, target)? * key.field().user_sgprs)).sum()
    }

    pub(super) fn user_sgprs(&self, target: &Target) -> u64 {
        self.value(Key::UserSgprCount, target).unwrap_or_else(|| self.implied_user_sgprs(target))
    }

    /// A descriptor that reserves no `xnack_mask` says `xnack-` where nothing else speaks of XNACK.
    pub(super) fn reserves_xnack(&self, stated: Option<bool>, target: &Target) -> bool {
        let written = || self.value(Key::ReserveXnack, target).map(|value| value != 0);
        target.has(Feature::XnackSupport) && stated.or_else(written).unwrap_or(true)
    }

    /// The SGPRs that are allocated above the numbered ones.
    pub fn extra_sgprs(&self, xnack: Option<bool>, target: &Target) -> Option<u64> {
        let flat_scratch =
            hardware::always_reserves_flat_scratch(target) || self.value(Key::ReserveFlatScratch, target)? != 0;
        let vcc = self.value(Key::ReserveVcc, target)? != 0;
        Some(hardware::extra_sgprs(target, vcc, flat_scratch, self.reserves_xnack(xnack, target)))
    }

    /// Numbered and reserved.
    pub(super) fn allocated_sgprs(&self, xnack: Option<bool>, target: &Target) -> Option<u64> {
        let preloads = self.value(Key::PreloadLength, target).is_some_and(|length| length > 0);
        let numbered = self.value(Key::NextFreeSgpr, target)?.max(if preloads { self.user_sgprs(target) } else { 0 });
        Some(numbered + self.extra_sgprs(xnack, target)?)
    }

    pub(super) fn declared(&self, choice: &TargetChoice) -> Declared {
        let target = &choice.target;
        let narrow = |value: Option<u64>| u32::try_from(value?).ok();
        Declared {
            vgprs: narrow(self.value(Key::NextFreeVgpr, target)),
            sgprs: narrow(self.allocated_sgprs(choice.xnack, target)),
            lds_bytes: narrow(self.value(Key::GroupSegment, target)),
            wave_size: self.wave_size(target),
            wgp_mode: self.value(Key::WgpMode, target) != Some(0),
            scratch_bytes: narrow(self.value(Key::PrivateSegment, target)),
            argument_bytes: narrow(self.value(Key::KernargSize, target)),
            request: self.request(target),
        }
    }

    /// The required fields that are left out of a closed block.
    pub fn missing_fields(&self, target: &Target) -> Vec<&'static DescriptorField> {
        let is_missing = |field: &&DescriptorField| field.is_required(target) && self.written(field.key).is_none();
        DescriptorField::all().iter().filter(is_missing).filter(|_| self.end.is_some()).collect()
    }

    fn request(&self, target: &Target) -> Option<LaunchRequest> {
        use Key::*;
        let value = |key: Key| self.value(key, target).map(|value| value as u32);
        let is_on = |key: Key| Some(value(key)? != 0);
        let user =
            [SegmentBuffer, DispatchPointer, QueuePointer, KernargPointer, DispatchId, FlatScratchInit, SegmentSize];
        let mut user_values = Vec::new();
        for (key, value) in user.into_iter().zip(LaunchValue::USER) {
            user_values.extend(is_on(key)?.then_some(value));
        }
        let first_preloaded = value(PreloadOffset)?;
        Some(LaunchRequest {
            user_values,
            preloaded: first_preloaded..first_preloaded.checked_add(value(PreloadLength)?)?,
            user_sgprs: self.written(UserSgprCount).map_or(Some(0), |_| value(UserSgprCount))?,
            workgroup_ids: [is_on(WorkgroupIdX)?, is_on(WorkgroupIdY)?, is_on(WorkgroupIdZ)?],
            workgroup_info: is_on(WorkgroupInfo)?,
            scratch: is_on(EnableScratch)? || is_on(ScratchOffset)?,
            work_item_axes: value(WorkitemId)?.min(2) as u8 + 1,
        })
    }
}

/// A line that is no field gives the field that it was probably meant to be.
fn read_line(
    program: &Expansion,
    origin: Origin,
    cache: &mut LineCache,
    findings: &mut Vec<Finding>,
) -> Result<(Key, Written), Option<Key>> {
    let tokens = program.tokens(origin);
    let mut cursor = Cursor::new(program.text(origin), &tokens);
    let name_span = cursor.advance().span;
    let name = cursor.text_of(name_span);
    let Some(field) = DescriptorField::named(name) else {
        let (finding, meant) = unknown_field(name, origin.at(name_span));
        findings.push(finding);
        return Err(meant);
    };
    if cursor.at(TokenKind::Equal) || cursor.at(TokenKind::Colon) || cursor.at(TokenKind::Comma) {
        let site = origin.at(cursor.advance().span);
        let finding = Finding::new(INVALID_DESCRIPTOR, site, format!("the value follows `{name}` after a space alone"));
        let gap = origin.at(Span { start: name_span.end, end: cursor.peek().span.start });
        findings.push(finding.remedy("Remove the separator", true, Change::Replace(gap, " ".into())));
        return Ok((field.key, Written::read(program, origin, cursor, findings)));
    }
    let written = Written::read(program, origin, cursor, findings);
    if let Some(number) =
        written.number.filter(|_| written.is_literal && tokens[1].kind == TokenKind::Integer && tokens.len() == 2)
    {
        cache.insert(origin.statement, (field.key, written.site.span, number));
    }
    Ok((field.key, written))
}

fn unknown_field(name: &str, site: Site) -> (Finding, Option<Key>) {
    const PREFIX: &str = ".amdhsa_";
    let stem = name.trim_start_matches('.').trim_start_matches(&PREFIX[1..]);
    let stems = DescriptorField::all().iter().map(|field| &field.name[PREFIX.len()..]);
    let meant = wording::nearest(stem, stems).and_then(|stem| DescriptorField::named(&format!("{PREFIX}{stem}")));
    let finding =
        |advice: &str| Finding::new(INVALID_DESCRIPTOR, site, format!("`{name}` is not a descriptor field{advice}"));
    let finding = match meant {
        Some(&DescriptorField { name: meant, .. }) => finding(&format!("; did you mean `{meant}`?")).remedy(
            format!("Change to `{meant}`"),
            true,
            Change::Replace(site, meant.into()),
        ),
        None if name.starts_with(PREFIX) => finding(""),
        None => finding("; no condition, macro or other statement is run inside `.amdhsa_kernel`"),
    };
    (finding, meant.map(|field| field.key))
}
