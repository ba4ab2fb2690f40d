//! Puts a set of wrong elements into words, such as "every odd element" or "from row 40 on".

use std::ops::Range;

use amdgcn_assembler::wording::list;

/// Lanes, registers and tiles repeat after a power of two, and triples are common in data.
const PERIODS: [u64; 15] = [2, 3, 4, 6, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192];
/// More separate ranges are no longer easy to take in.
const MOST_RANGES: usize = 3;
/// A wider matrix is described as a plain list of elements.
const MOST_COLUMNS: u64 = 1 << 24;

/// Words for a set of positions that holds all the wrong ones, and how many positions are in that set.
struct Cover {
    text: String,
    size: u64,
}

/// `runs` are the wrong elements, sorted and apart. The last side of the shape is a row, and the others count the rows.
pub(super) fn describe(runs: &[Range<u64>], shape: &[u64]) -> Option<String> {
    let (wrong, total) = (size_of(runs), shape.iter().product::<u64>());
    let columns = *shape.last()?;
    let in_matrix =
        (2..total.min(MOST_COLUMNS)).contains(&columns).then(|| cover_matrix(runs, total / columns, columns));
    let cover = best(in_matrix.flatten().into_iter().chain(cover_axis("element", runs, total)), wrong)?;
    match cover.size {
        _ if cover.text.is_empty() => None,
        size if size == wrong => Some(cover.text),
        _ => Some(format!("with a few exceptions, {}", cover.text)),
    }
}

/// The first cover that is exact, or else the smallest that is nearly so. A few elements are often right by chance.
fn best(covers: impl Iterator<Item = Cover>, wrong: u64) -> Option<Cover> {
    covers.filter(|cover| 10 * wrong >= 9 * cover.size).min_by_key(|cover| cover.size)
}

fn size_of(runs: &[Range<u64>]) -> u64 {
    runs.iter().map(|run| run.end - run.start).sum()
}

/// Joins the ranges that touch. They must be sorted by their start.
pub(crate) fn merged(ranges: impl Iterator<Item = Range<u64>>) -> Vec<Range<u64>> {
    let mut runs: Vec<Range<u64>> = Vec::new();
    for range in ranges {
        match runs.last_mut() {
            Some(last) if last.end >= range.start => last.end = last.end.max(range.end),
            _ => runs.push(range),
        }
    }
    runs
}

/// The remainders that the positions leave.
fn remainders(runs: &[Range<u64>], period: u64) -> Vec<Range<u64>> {
    let mut is_hit = vec![false; period as usize];
    for run in runs {
        run.clone().take(period as usize).for_each(|position| is_hit[(position % period) as usize] = true);
    }
    merged((0..period).filter(|&remainder| is_hit[remainder as usize]).map(|remainder| remainder..remainder + 1))
}

fn cover_matrix(runs: &[Range<u64>], rows: u64, columns: u64) -> Option<Cover> {
    let wrong_rows = merged(runs.iter().map(|run| run.start / columns..run.end.div_ceil(columns)));
    let (rows, columns) =
        (cover_axis("row", &wrong_rows, rows)?, cover_axis("column", &remainders(runs, columns), columns)?);
    let parts = Vec::from_iter([rows.text, columns.text].into_iter().filter(|text| !text.is_empty()));
    Some(Cover { text: parts.join(", "), size: rows.size * columns.size })
}

/// The text is empty if the cover is the whole axis.
fn cover_axis(noun: &str, runs: &[Range<u64>], length: u64) -> Option<Cover> {
    let span = runs.first()?.start..runs.last()?.end;
    let text = match span.end == length {
        true if span.start == 0 => String::new(),
        true if span.start + 1 < length => format!("from {noun} {} on", span.start),
        _ => ranges_text(noun, std::slice::from_ref(&span)),
    };
    let whole = Cover { text, size: span.end - span.start };
    let periodic = PERIODS.into_iter().filter_map(|period| cover_periods(noun, runs, length, period));
    let listed = (runs.len() <= MOST_RANGES).then(|| Cover { text: ranges_text(noun, runs), size: size_of(runs) });
    best([whole].into_iter().chain(periodic).chain(listed), size_of(runs))
}

fn cover_periods(noun: &str, runs: &[Range<u64>], length: u64, period: u64) -> Option<Cover> {
    let (start, end) = (runs.first()?.start, runs.last()?.end);
    let hit = (end - start > period && runs.len() > 1).then(|| remainders(runs, period))?;
    let below = |limit: u64| {
        let in_last_period = hit.iter().map(|range| range.end.min(limit % period).saturating_sub(range.start));
        limit / period * size_of(&hit) + in_last_period.sum::<u64>()
    };
    let (is_from_start, is_to_end) = (below(start) == 0, below(end) == below(length));
    let repeats = end - start > 2 * period;
    let mut text = match (period, &hit[..]) {
        _ if hit.len() > MOST_RANGES || size_of(&hit) == period || !(repeats || is_from_start && is_to_end) => {
            return None;
        }
        (2, [only]) => format!("every {} {noun}", if only.start == 0 { "even" } else { "odd" }),
        _ => format!("{} of every {period}", ranges_text(noun, &hit)),
    };
    text.extend((!is_from_start).then(|| format!(" from {noun} {start}{}", if is_to_end { " on" } else { "" })));
    text.extend((!is_to_end).then(|| format!(" up to {noun} {}", end - 1)));
    Some(Cover { text, size: below(end) - below(start) })
}

/// Such as "rows 0 to 3 and 7".
fn ranges_text(noun: &str, ranges: &[Range<u64>]) -> String {
    let parts = ranges.iter().map(|range| match range.end - range.start {
        1 => range.start.to_string(),
        _ => format!("{} to {}", range.start, range.end - 1),
    });
    format!("{noun}{} {}", if size_of(ranges) == 1 { "" } else { "s" }, list(parts, "and"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn described(shape: &[u64], is_wrong: impl Fn(u64) -> bool) -> String {
        let wrong = (0..shape.iter().product()).filter(|&index| is_wrong(index));
        describe(&merged(wrong.map(|index| index..index + 1)), shape).unwrap_or_default()
    }

    #[test]
    fn a_list_is_described_by_its_range_or_its_period() {
        assert_eq!(described(&[64], |i| i % 2 == 1), "every odd element");
        assert_eq!(described(&[64], |i| i >= 40), "from element 40 on");
        assert_eq!(described(&[64], |i| (3..9).contains(&i) || i == 50), "elements 3 to 8 and 50");
        assert_eq!(described(&[128], |i| i % 64 >= 32), "elements 32 to 63 of every 64");
        assert_eq!(described(&[256], |i| i % 4 == 3 && i > 100), "element 3 of every 4 from element 103 on");
        assert_eq!(described(&[64], |i| i % 2 == 0 && i < 32), "every even element up to element 30");
    }

    #[test]
    fn a_matrix_is_described_by_its_rows_and_columns() {
        assert_eq!(described(&[64, 10], |i| i >= 400), "from row 40 on");
        assert_eq!(described(&[8, 48], |i| i % 48 >= 32), "from column 32 on");
        assert_eq!(described(&[2, 8, 48], |i| i / 48 % 2 == 1 && i % 48 < 16), "every odd row, columns 0 to 15");
    }

    #[test]
    fn elements_that_are_right_by_chance_do_not_hide_a_pattern() {
        let is_wrong = |i: u64| i % 8 >= 4 && !i.is_multiple_of(53);
        assert_eq!(described(&[1024], is_wrong), "with a few exceptions, elements 4 to 7 of every 8");
    }

    #[test]
    fn scattered_elements_get_no_pattern() {
        assert_eq!(described(&[32, 32], |i| i.wrapping_mul(i * 2_654_435_761) >> 13 & 1 == 0), "");
    }
}
