//! `amdgcn/pictures`

use amdgcn_ide::performance::TimelineSpan;
use serde_json::{Value, json};
use tower_lsp_server::ls_types::Position;

use super::Context;

pub(in crate::lsp) fn answer(context: &Context, position: Position) -> Option<Value> {
    let pictures = context.view().pictures(context.cursor(position), context.settings.timeline.assumptions());
    let banks = pictures.banks.map(|picture| {
        let lanes = picture.lanes.iter().map(|lane| {
            json!({
                "lane": lane.lane,
                "group": lane.group,
                "address": lane.address,
                "banks": lane.banks,
                "collidingBanks": lane.colliding_banks,
            })
        });
        json!({"caption": picture.caption, "bankCount": picture.bank_count, "lanes": Value::from_iter(lanes)})
    });
    let layouts = pictures.layouts.iter().map(|picture| {
        let elements = picture.elements.iter().map(
            |it| json!({"row": it.row, "column": it.column, "lane": it.lane, "register": it.register, "bit": it.bit}),
        );
        json!({
            "matrix": picture.matrix,
            "operand": picture.operand,
            "caption": picture.caption,
            "rows": picture.rows,
            "columns": picture.columns,
            "registers": picture.registers,
            "elements": Value::from_iter(elements),
        })
    });
    let live = pictures.live.map(|picture| {
        let bars = picture.bars.iter().map(|(line, live)| json!({"line": line, "vgprs": live.vgprs, "agprs": live.agprs}));
        json!({"name": picture.name, "caption": picture.caption, "bars": Value::from_iter(bars), "cursor": picture.cursor})
    });
    let timeline = pictures.timeline.map(|picture| {
        let span = |it: &TimelineSpan| json!({"start": it.start, "end": it.end, "activity": it.activity, "line": it.line});
        let waves = picture.waves.iter().map(|(name, spans)| json!({"name": name, "spans": Value::from_iter(spans.iter().map(span))}));
        json!({"heading": picture.heading, "caption": picture.caption, "cycles": picture.cycles, "waves": Value::from_iter(waves)})
    });
    Some(json!({
        "source": pictures.source,
        "note": pictures.note,
        "banks": banks,
        "layouts": Value::from_iter(layouts),
        "timeline": timeline,
        "live": live,
    }))
}
