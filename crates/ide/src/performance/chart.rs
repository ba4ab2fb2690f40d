//! The chart of waves against time that the panel draws for the loop at the cursor.

use amdgcn_assembler::wording::count;

use super::figures::loops_of;
use super::stalls::{activity_name, bottleneck_text};
use super::{Assumptions, LoopView};
use crate::View;

#[derive(Clone, Debug)]
pub struct TimelinePicture {
    pub heading: String,
    /// Plain text.
    pub caption: String,
    /// The width of the chart.
    pub cycles: u32,
    /// Each wave's name, with its spans in order.
    pub waves: Vec<(String, Vec<TimelineSpan>)>,
}

#[derive(Clone, Debug)]
pub struct TimelineSpan {
    pub start: u32,
    pub end: u32,
    /// As `limited_by` names it in JSON.
    pub activity: &'static str,
    /// The line of its first instruction, where that is in this file.
    pub line: Option<u32>,
}

impl View<'_> {
    /// The picture of the innermost loop around an item.
    pub(crate) fn timeline_picture(self, item: u32, assumptions: Assumptions) -> Option<TimelinePicture> {
        let graph = self.analysis.graph();
        let position = graph.position_of(self.program, item)?;
        let function = graph.function(self.program, position.function);
        let index = function.innermost_loop(function.block_of(position.step))?;
        self.chart_of(&loops_of(self.analysis, position.function, assumptions)[index])
    }

    fn chart_of(self, one: &LoopView) -> Option<TimelinePicture> {
        let prediction = one.prediction().ok()?;
        let timeline = &prediction.timeline;
        let row = |spans: &[amdgcn_timing::Span]| {
            let span = |span: &amdgcn_timing::Span| TimelineSpan {
                start: span.start,
                end: span.end,
                activity: activity_name(span.activity).0,
                line: self.lines_leading_to(one.item(prediction.steps[span.operation])).last(),
            };
            (format!("wave {}", spans[0].wave), spans.iter().map(span).collect())
        };
        Some(TimelinePicture {
            heading: format!(
                "Waves of one SIMD in the loop on lines {} to {}",
                one.line(one.cost().first),
                one.line(one.cost().last)
            ),
            caption: format!(
                "A model: about {} a round, {}. The chart spans two rounds. {}",
                count(prediction.cycles, "cycle"),
                bottleneck_text(prediction),
                prediction.assumptions_text()
            ),
            cycles: timeline.drawn_cycles,
            waves: timeline.spans.chunk_by(|span, next| span.wave == next.wave).map(row).collect(),
        })
    }
}
