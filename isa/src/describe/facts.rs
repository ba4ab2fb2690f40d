//! What the tables know about a mnemonic beyond its operands.

use super::Fact;
use super::operation::matrix::Product;
use crate::explain::renames::names_elsewhere;
use crate::explain::words::joined;
use crate::form::Form;
use crate::{Encoding, Feature, Property, RegisterFile, Role, Target};

/// `forms` are those of one mnemonic on the target, and not none.
pub(super) fn of(forms: &[Form], target: &Target) -> Vec<Fact> {
    let mnemonic = forms[0].mnemonic().name;
    let product = Product::of(mnemonic);
    let facts = [
        ("Implicitly reads", implicit(forms, false)),
        ("Implicitly writes", implicit(forms, true)),
        ("Wait on", counters(forms, target)),
        ("Shape", product.as_ref().map(Product::shape)),
        ("Cycles", product.and_then(|product| cycles(&product, forms[0], target))),
        ("Targets", Some(crate::processors_with(mnemonic).to_string())),
        ("Other names", other_names(mnemonic)),
    ];
    facts.into_iter().filter_map(|(label, text)| Some(Fact::new(label, text?))).collect()
}

fn other_names(mnemonic: &str) -> Option<String> {
    let names = names_elsewhere(mnemonic).into_iter().map(|(name, processors)| format!("`{name}` on {processors}"));
    Some(Vec::from_iter(names).join("; ")).filter(|text| !text.is_empty())
}

fn implicit(forms: &[Form], writes: bool) -> Option<String> {
    use RegisterFile::*;
    let names = [(Scc, "scc"), (Vcc, "vcc"), (Exec, "exec"), (M0, "m0"), (FlatScratch, "flat_scratch"), (Mode, "mode")];
    let named_by = if writes { Role::CarryOut } else { Role::CarryIn };
    let used = names.into_iter().filter_map(|(file, name)| {
        let uses = |form: &&Form| {
            form.implicit().iter().any(|implicit| implicit.file == file && implicit.writes == writes)
                && (file != Vcc || form.slot(named_by).is_none())
        };
        match forms.iter().filter(uses).count() {
            0 => None,
            // The other half of a pair may be what uses it.
            count if count < forms.len() && forms[0].encoding().is_dual() => None,
            count => Some(format!("`{name}`{}", if count < forms.len() { " (in some forms)" } else { "" })),
        }
    });
    Some(Vec::from_iter(used).join(", ")).filter(|text| !text.is_empty())
}

fn counters(forms: &[Form], target: &Target) -> Option<String> {
    let mut cases: Vec<(Vec<&str>, Form)> = Vec::new();
    for &form in forms {
        let counters = counters_of(form, target);
        if cases.iter().all(|(known, _)| *known != counters) {
            cases.push((counters, form));
        }
    }
    let case = |(counters, form): &(Vec<&str>, Form)| {
        let condition = match form.slots().any(|slot| slot.value().is_some_and(|value| value.writes)) {
            _ if cases.len() == 1 => "",
            true => " if it returns a value",
            false => " if it returns nothing",
        };
        format!("{}{condition}", joined(counters.iter().map(|name| format!("`{name}`")), "and"))
    };
    Some(Vec::from_iter(cases.iter().filter(|(counters, _)| !counters.is_empty()).map(case)).join("; "))
        .filter(|text| !text.is_empty())
}

/// The counters that tell when the instruction has finished.
fn counters_of(form: Form, target: &Target) -> Vec<&'static str> {
    let (encoding, name) = (form.encoding(), form.mnemonic().name);
    let is_split = target.generation() >= 12;
    let scalar = if is_split { "kmcnt" } else { "lgkmcnt" };
    let lds = if is_split { "dscnt" } else { "lgkmcnt" };
    match encoding {
        _ if form.is(Property::TensorCnt) => vec!["tensorcnt"],
        _ if form.is(Property::AsyncCnt) => vec!["asynccnt"],
        Encoding::Exp | Encoding::Ldsdir => vec!["expcnt"],
        Encoding::Ds if form.is(Property::LgkmCnt) => vec![lds],
        Encoding::Flat if form.is(Property::VmCnt) => vec![vector_counter(form, target), lds],
        // From gfx10 to gfx11, nothing counts the invalidation of a cache.
        _ if encoding.is_buffer() && form.slots().len() == 0 && target.generation() >= 10 => Vec::new(),
        _ if form.is(Property::VmCnt) => vec![vector_counter(form, target)],
        _ if form.is(Property::LgkmCnt) || name.starts_with("s_sendmsg") => vec![scalar],
        _ if matches!(name, "s_get_barrier_state" | "s_barrier_signal_isfirst") => vec![scalar],
        _ => Vec::new(),
    }
}

fn vector_counter(form: Form, target: &Target) -> &'static str {
    let returns = form.slots().any(|slot| slot.value().is_some_and(|value| value.writes));
    let name = form.mnemonic().name;
    let only_writes = !returns
        && (name.contains("_store")
            || name.contains("_atomic")
            || name.starts_with("global_wb")
            || name == "tensor_save");
    match target.generation() {
        ..12 if only_writes && target.has(Feature::Vscnt) => "vscnt",
        ..12 => "vmcnt",
        _ if only_writes => "storecnt",
        _ if form.is(Property::RayTracing) => "bvhcnt",
        _ if form.encoding() == Encoding::Vsample => "samplecnt",
        _ => "loadcnt",
    }
}

fn cycles(product: &Product, form: Form, target: &Target) -> Option<String> {
    let latency = u16::from(form.row().latency);
    match latency {
        0 => Some("depend on the formats of A and B".to_owned()).filter(|_| form.is(Property::MixedFormats)),
        _ if form.is(Property::Matrix) => Some(format!("{} ({latency} passes of 4)", 4 * latency)),
        _ if target.has(Feature::Gfx1250Insts) => Some(format!("{latency} in LLVM's scheduling model")),
        _ => Some(product.wmma_cycles(target.generation()).to_string()),
    }
}
