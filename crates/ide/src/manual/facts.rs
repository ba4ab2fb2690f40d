//! What the tables know about a mnemonic beyond its operands.

use super::Fact;
use super::operation::matrix::shape;
use amdgcn_isa::form::Form;
use amdgcn_isa::joined;
use amdgcn_isa::names_elsewhere;
use amdgcn_isa::semantics::{CYCLES_PER_PASS, MatrixProduct};
use amdgcn_isa::{Feature, Property, RegisterFile, Role, Target};

/// `forms` are those of one mnemonic on the target. There must be at least one.
pub(super) fn of(forms: &[Form], target: &Target) -> Vec<Fact> {
    let mnemonic = forms[0].mnemonic().name;
    let product = forms[0].product();
    let facts = [
        ("Implicitly reads", implicit(forms, false, target)),
        ("Implicitly writes", implicit(forms, true, target)),
        ("Wait on", counters(forms, target)),
        ("Shape", product.as_ref().map(shape)),
        ("Cycles", product.map(|product| cycles(&product, forms[0], target))),
        ("Targets", Some(amdgcn_isa::processors_with(mnemonic).to_string())),
        ("Other names", other_names(mnemonic)),
    ];
    facts.into_iter().filter_map(|(label, text)| Some(Fact::new(label, text?))).collect()
}

fn other_names(mnemonic: &str) -> Option<String> {
    let names = names_elsewhere(mnemonic).into_iter().map(|(name, processors)| format!("`{name}` on {processors}"));
    Some(Vec::from_iter(names).join("; ")).filter(|text| !text.is_empty())
}

fn implicit(forms: &[Form], writes: bool, target: &Target) -> Option<String> {
    use RegisterFile::*;
    let names = [(Scc, "scc"), (Vcc, "vcc"), (Exec, "exec"), (M0, "m0"), (FlatScratch, "flat_scratch"), (Mode, "mode")];
    let named_by = if writes { Role::CarryOut } else { Role::CarryIn };
    let used = names.into_iter().filter_map(|(file, name)| {
        let uses =
            |form: &&Form| form.uses_implicitly(file, writes, target) && (file != Vcc || form.slot(named_by).is_none());
        match forms.iter().filter(uses).count() {
            0 => None,
            // If only some dual-issue pairs use the register, it is their other half that does.
            count if count < forms.len() && forms[0].encoding().is_dual() => None,
            count => Some(format!("`{name}`{}", if count < forms.len() { " (in some forms)" } else { "" })),
        }
    });
    Some(Vec::from_iter(used).join(", ")).filter(|text| !text.is_empty())
}

fn counters(forms: &[Form], target: &Target) -> Option<String> {
    let mut cases: Vec<(Vec<&str>, Form)> = Vec::new();
    for &form in forms {
        let counters = Vec::from_iter(form.counters(target).into_iter().map(|counter| counter.name(target)));
        if cases.iter().all(|(known, _)| *known != counters) {
            cases.push((counters, form));
        }
    }
    let case = |(counters, form): &(Vec<&str>, Form)| {
        let condition = match form.has_result_operand() {
            _ if cases.len() == 1 => "",
            true => " if it returns a value",
            false => " if it returns nothing",
        };
        format!("{}{condition}", joined(counters.iter().map(|name| format!("`{name}`")), "and"))
    };
    Some(Vec::from_iter(cases.iter().filter(|(counters, _)| !counters.is_empty()).map(case)).join("; "))
        .filter(|text| !text.is_empty())
}

fn cycles(product: &MatrixProduct, form: Form, target: &Target) -> String {
    match product.cycles(form, target, None) {
        None => "depend on the formats of A and B".to_owned(),
        Some(cycles) if form.is(Property::Matrix) => {
            format!("{cycles} ({} passes of {CYCLES_PER_PASS})", cycles / CYCLES_PER_PASS)
        }
        Some(cycles) if target.has(Feature::Gfx1250Insts) => format!("{cycles} in LLVM's scheduling model"),
        Some(cycles) => cycles.to_string(),
    }
}
