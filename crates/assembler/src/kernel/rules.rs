//! What llvm-mc refuses in a descriptor on a given target. One bad field gives one error.

use amdgcn_isa::descriptor::Key;
use amdgcn_isa::{Feature, Target, hardware};
use amdgcn_syntax::Span;

use super::codes::{DESCRIPTOR_OVERFLOW, INVALID_DESCRIPTOR};
use super::descriptor::Descriptor;
use super::value::Written;
use crate::Expansion;
use crate::finding::{Change, Finding};
use crate::wording;

pub(super) fn check(program: &Expansion, descriptor: &Descriptor, target: &Target) -> Vec<Finding> {
    let target = &target.with_wave_size(descriptor.wave_size(target));
    let context = Context { program, descriptor, target };
    let mut findings: Vec<Finding> =
        descriptor.fields.iter().filter_map(|(key, written)| check_field(&context, *key, written)).collect();
    // The rules between fields would only repeat what is wrong with one of them.
    if findings.is_empty() {
        let rules = [user_sgprs, preload, sgpr_total, accum_offset, shared_vgprs, xnack];
        for (key, message, better) in rules.iter().filter_map(|rule| rule(&context)) {
            let late_keys: &[Key] = match key {
                Key::AccumOffset | Key::SharedVgprs => &[key, Key::NextFreeVgpr],
                Key::NextFreeSgpr => &[key, Key::ReserveVcc, Key::ReserveFlatScratch],
                _ => &[key],
            };
            let is_late =
                late_keys.iter().filter_map(|&key| descriptor.written(key)).any(|written| written.is_late(program));
            findings.extend(descriptor.written(key).map(|written| refusal(written, is_late, message, better)));
        }
    }
    findings.extend(missing_fields(descriptor, target));
    findings
}

fn refusal(written: &Written, is_late: bool, message: String, better: Option<u64>) -> Finding {
    let finding = Finding::new(if is_late { DESCRIPTOR_OVERFLOW } else { INVALID_DESCRIPTOR }, written.site, message);
    match better {
        Some(value) => {
            finding.remedy(format!("Change to {value}"), false, Change::Replace(written.site, value.to_string()))
        }
        None => finding,
    }
}

fn check_field(context: &Context, key: Key, written: &Written) -> Option<Finding> {
    let Context { program, descriptor, target } = *context;
    let field = key.field();
    let (name, processor, origin) = (field.name, target.processor().name(), written.site.origin);
    if !field.is_on(target) {
        let site = origin.at(Span::new(0, name.len()));
        let message = format!("`{name}` is not on {processor}, only on {}", field.processors());
        let twin = match key {
            Key::EnableScratch => Some(Key::ScratchOffset),
            Key::ScratchOffset => Some(Key::EnableScratch),
            _ => None,
        };
        return Some(match twin.filter(|&twin| descriptor.written(twin).is_none()).map(|twin| twin.field().name) {
            Some(twin) => Finding::new(INVALID_DESCRIPTOR, site, format!("{message}; {processor} has `{twin}`"))
                .remedy(format!("Change to `{twin}`"), true, Change::Replace(site, twin.into())),
            None => Finding::new(INVALID_DESCRIPTOR, site, message).remedy(
                "Remove the field",
                false,
                Change::Replace(origin.whole(), String::new()),
            ),
        });
    }
    if let Some(span) = written.forward_name.filter(|_| field.needed_at_once) {
        let message = format!("`{name}` needs its value on this line, and this symbol is defined further down");
        return Some(Finding::new(INVALID_DESCRIPTOR, origin.at(span), message));
    }
    let number = written.number.filter(|&number| !field.takes(number, target))?;
    let rounded = u64::try_from(number).ok().map(|number| number.max(1).next_multiple_of(4));
    let better = rounded.filter(|&rounded| key == Key::AccumOffset && rounded <= 256);
    Some(refusal(
        written,
        written.is_late(program),
        format!("`{name}` takes {} on {processor}, found {number}", field.range(target)),
        better,
    ))
}

/// The finding's fix needs the registers that the code uses, so the lints add that fix later.
fn missing_fields(descriptor: &Descriptor, target: &Target) -> Option<Finding> {
    let missing = Some(descriptor.missing_fields(target)).filter(|missing| !missing.is_empty())?;
    let names = wording::list(missing.iter().map(|field| format!("`{}`", field.name)), "and");
    let message = format!("the descriptor lacks {names}, which {} requires", target.processor().name());
    Some(Finding::new(INVALID_DESCRIPTOR, descriptor.header.whole(), message))
}

struct Context<'a> {
    descriptor: &'a Descriptor,
    target: &'a Target,
    program: &'a Expansion,
}

/// The field at fault, why, and a value that would do.
type Breach = Option<(Key, String, Option<u64>)>;

impl Context<'_> {
    fn value(&self, key: Key) -> Option<u64> {
        self.descriptor.value(key, self.target)
    }
}

fn user_sgprs(context: &Context) -> Breach {
    let implied = context.descriptor.implied_user_sgprs(context.target);
    let count = Key::UserSgprCount.field();
    if !count.takes(implied as i64, context.target) {
        let range = count.range(context.target);
        return Some((
            Key::PreloadLength,
            format!("the fields ask for {implied} user SGPRs, and there can be {range}"),
            None,
        ));
    }
    let stated = context.value(Key::UserSgprCount).filter(|&stated| stated < implied)?;
    let message = format!("the `.amdhsa_user_sgpr_*` fields ask for {implied} SGPRs, and `{}` is {stated}", count.name);
    Some((Key::UserSgprCount, message, Some(implied)))
}

fn preload(context: &Context) -> Breach {
    let (length, offset) = (context.value(Key::PreloadLength)?, context.value(Key::PreloadOffset)?);
    let (end, size) = (4 * (offset + length), context.value(Key::KernargSize)?);
    (length > 0 && size > 0 && end > size).then(|| {
        let message = format!(
            "preloading {} from word {offset} reads up to byte {end}, and `.amdhsa_kernarg_size` is {size}",
            wording::count(length, "word")
        );
        (Key::PreloadLength, message, None)
    })
}

/// Checks the total of SGPRs on targets where the reserved SGPRs come out of the numbered ones.
fn sgpr_total(context: &Context) -> Breach {
    let Context { program, descriptor, target } = *context;
    if !amdgcn_isa::hardware::has_extra_sgprs_among_numbered(target) && !target.has(Feature::SgprInitBug) {
        return None;
    }
    let numbered = context.value(Key::NextFreeSgpr)?;
    let extra = descriptor.extra_sgprs(program.target_choice().xnack, target)?;
    let field = Key::NextFreeSgpr.field();
    (!field.takes((numbered + extra) as i64, target)).then(|| {
        let (total, processor, range) = (numbered + extra, target.processor().name(), field.range(target));
        (
            field.key,
            format!("{numbered} SGPRs and {extra} reserved ones make {total}, and {processor} takes {range}"),
            None,
        )
    })
}

fn accum_offset(context: &Context) -> Breach {
    let (offset, vgprs) = (context.value(Key::AccumOffset)?, context.value(Key::NextFreeVgpr)?);
    let allocated = vgprs.max(1).next_multiple_of(4);
    (offset > allocated).then(|| {
        let message = format!(
            "`.amdhsa_accum_offset` is {offset}, past the {allocated} registers that \
             `.amdhsa_next_free_vgpr {vgprs}` allocates"
        );
        (Key::AccumOffset, message, Some(allocated))
    })
}

fn shared_vgprs(context: &Context) -> Breach {
    let shared = context.value(Key::SharedVgprs).filter(|&shared| shared > 0)?;
    if context.descriptor.written(Key::Wave32).is_some_and(|written| written.number == Some(1)) {
        let message = "only a 64-lane wave has shared VGPRs, and `.amdhsa_wavefront_size32` is 1";
        return Some((Key::SharedVgprs, message.into(), Some(0)));
    }
    let granule = hardware::vgpr_encoding_granule(context.target, context.target.wave_size());
    let vgprs = context.value(Key::NextFreeVgpr)?;
    let room = 64u64.saturating_sub(vgprs.max(1).div_ceil(granule)) / 2;
    (shared > room).then(|| {
        let message =
            format!("{vgprs} VGPRs leave room for {} of shared ones, found {shared}", wording::count(room, "block"));
        (Key::SharedVgprs, message, Some(room))
    })
}

fn xnack(context: &Context) -> Breach {
    let reserved = context.descriptor.written(Key::ReserveXnack)?.number? != 0;
    let stated = context
        .program
        .target_choice()
        .xnack
        .filter(|&stated| stated != reserved && context.target.has(Feature::XnackSupport))?;
    let (value, sign) = if stated { (1, '+') } else { (0, '-') };
    Some((
        Key::ReserveXnack,
        format!("`.amdhsa_reserve_xnack_mask` must be {value} on a target with `xnack{sign}`"),
        Some(value),
    ))
}
