//! Leads from text that was expanded (by a macro, the C preprocessor, or the escapes of a string) back to its source.

use crate::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Stretch {
    expanded: Span,
    source: Span,
    /// The text is the same, byte for byte. Otherwise only the two wholes correspond.
    is_copy: bool,
}

impl Stretch {
    /// Carries the part of `span` that lies in `from` over to `to`. Those are this stretch's two sides.
    fn carry(self, span: Span, from: Span, to: Span) -> Span {
        let moved = |offset: u32| to.start + (offset.clamp(from.start, from.end) - from.start);
        if self.is_copy { Span { start: moved(span.start), end: moved(span.end) } } else { to }
    }
}

/// Cuts the expanded text into stretches, each with its source. Sources may repeat and come in any order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SpanMap {
    stretches: Vec<Stretch>,
}

fn cover(spans: impl Iterator<Item = Span>) -> Option<Span> {
    spans.reduce(|one, other| Span { start: one.start.min(other.start), end: one.end.max(other.end) })
}

impl SpanMap {
    fn end(&self) -> u32 {
        self.stretches.last().map_or(0, |last| last.expanded.end)
    }

    /// The expanded text goes on with a copy of `source`.
    pub fn push_copy(&mut self, source: Span) {
        let (start, length) = (self.end(), source.end - source.start);
        match self.stretches.last_mut() {
            _ if length == 0 => {}
            Some(last) if last.is_copy && last.source.end == source.start => {
                (last.source.end, last.expanded.end) = (source.end, start + length);
            }
            _ => self.stretches.push(Stretch { expanded: Span { start, end: start + length }, source, is_copy: true }),
        }
    }

    /// The expanded text goes on with `length` bytes, perhaps none, that stand for `source`.
    pub fn push_replacement(&mut self, source: Span, length: usize) {
        let start = self.end();
        self.stretches.push(Stretch { expanded: Span { start, end: start + length as u32 }, source, is_copy: false });
    }

    /// Whether the expanded text is one piece of the source, unchanged.
    pub fn is_verbatim(&self) -> bool {
        matches!(self.stretches[..], [Stretch { is_copy: true, .. }])
    }

    /// The stretches that hold a part of `span`. An empty span is in the one that follows it, or else in the last.
    fn under(&self, span: Span) -> &[Stretch] {
        let first = self.stretches.partition_point(|stretch| stretch.expanded.end <= span.start);
        let first = first.min(self.stretches.len().saturating_sub(1));
        let end = self.stretches.partition_point(|stretch| stretch.expanded.start < span.end);
        self.stretches.get(first..end.max(first + 1)).unwrap_or(&[])
    }

    /// The least span of the source that gives rise to all of `span`.
    pub fn source_of(&self, span: Span) -> Span {
        cover(self.under(span).iter().map(|stretch| stretch.carry(span, stretch.expanded, stretch.source)))
            .unwrap_or_default()
    }

    /// The source of `span` if it is written just as it is expanded, so that an edit to one is an edit to the other.
    pub fn verbatim_source_of(&self, span: Span) -> Option<Span> {
        let mut holders = self.stretches.iter().filter(|stretch| stretch.is_copy);
        let stretch =
            holders.find(|stretch| stretch.expanded.start <= span.start && span.end <= stretch.expanded.end)?;
        Some(stretch.carry(span, stretch.expanded, stretch.source))
    }

    /// The least span of the expanded text with all that comes of `source`; `None` if nothing does.
    pub fn expansion_of(&self, source: Span) -> Option<Span> {
        let overlaps = |stretch: &&Stretch| match source.is_empty() {
            true => stretch.source.start <= source.start && source.end <= stretch.source.end,
            false => stretch.source.start < source.end && source.start < stretch.source.end,
        };
        cover(
            self.stretches
                .iter()
                .filter(overlaps)
                .map(|stretch| stretch.carry(source, stretch.source, stretch.expanded)),
        )
    }

    /// Where a cursor in the source stands in the expanded text; `None` if nothing there is expanded.
    pub fn offset_of(&self, cursor: u32) -> Option<u32> {
        let around =
            self.stretches.iter().filter(|stretch| (stretch.source.start..=stretch.source.end).contains(&cursor));
        let stretch = around.min_by_key(|stretch| !stretch.is_copy)?;
        let span = stretch.carry(Span { start: cursor, end: cursor }, stretch.source, stretch.expanded);
        Some(if cursor == stretch.source.end { span.end } else { span.start })
    }

    /// The map across two steps, where this one's source is the text that `earlier` expanded.
    pub fn after(&self, earlier: &SpanMap) -> SpanMap {
        let mut map = SpanMap::default();
        for stretch in &self.stretches {
            if !stretch.is_copy {
                map.push_replacement(earlier.source_of(stretch.source), stretch.expanded.range().len());
                continue;
            }
            for part in earlier.under(stretch.source) {
                let source = part.carry(stretch.source, part.expanded, part.source);
                let shared = part.expanded.start.max(stretch.source.start)..part.expanded.end.min(stretch.source.end);
                if part.is_copy { map.push_copy(source) } else { map.push_replacement(source, shared.len()) }
            }
        }
        map
    }
}

/// Builds an expanded text and its map together.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MappedText {
    pub text: String,
    pub map: SpanMap,
}

impl MappedText {
    /// Appends `text`, which stands in the source from the offset `start` on.
    pub fn push_copy(&mut self, text: &str, start: usize) {
        self.text.push_str(text);
        self.map.push_copy(Span::new(start, start + text.len()));
    }

    /// Appends `text` in place of `source`.
    pub fn push_replacement(&mut self, text: &str, source: Span) {
        self.text.push_str(text);
        self.map.push_replacement(source, text.len());
    }
}
