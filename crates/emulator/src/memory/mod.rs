//! The memory that all workgroups share. A kernel's writes go to pages, which a snapshot shares until one side changes them.

mod storage;
mod touch;

use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub(crate) use storage::{READ, Storage, WRITTEN};
pub(crate) use touch::{Piece, Touch};

use crate::Contents;

pub(crate) const PAGE_BYTES: u32 = 16 << 10;

/// A buffer, the image, the arguments or the dispatch packet.
#[derive(Clone)]
pub(crate) struct Area {
    pub(crate) size: u64,
    pub(crate) contents: Contents,
    /// Until then, loads go straight to the contents and leave no record. That is what makes inputs fast to read.
    pub(crate) is_paged: bool,
    pub(crate) has_unrecorded_reads: bool,
    pages: FxHashMap<u32, Arc<Storage>>,
}

impl Contents {
    pub(crate) fn fill(&self, offset: u64, bytes: &mut [u8]) {
        match self {
            Contents::Unwritten => bytes.fill(0),
            Contents::Bytes(all) => bytes.copy_from_slice(&all[offset as usize..][..bytes.len()]),
            Contents::Generated(generate) => generate(offset, bytes),
        }
    }
}

/// The pages that some bytes lie on, each with the range of its bytes and the range among the given ones.
fn spans(offset: u64, length: usize) -> impl Iterator<Item = (u32, Range<usize>, Range<usize>)> {
    let (page_bytes, end) = (u64::from(PAGE_BYTES), offset + length as u64);
    let pages = if length == 0 { 0..0 } else { offset / page_bytes..end.div_ceil(page_bytes) };
    pages.map(move |page| {
        let (first, last) = (offset.max(page * page_bytes), end.min((page + 1) * page_bytes));
        let from = |start: u64| (first - start) as usize..(last - start) as usize;
        (page as u32, from(page * page_bytes), from(offset))
    })
}

impl Area {
    pub(crate) fn new(size: u64, contents: Contents) -> Area {
        let size = if let Contents::Bytes(bytes) = &contents { size.min(bytes.len() as u64) } else { size };
        let is_paged = matches!(contents, Contents::Unwritten);
        Area { size, contents, is_paged, has_unrecorded_reads: false, pages: FxHashMap::default() }
    }

    pub(crate) fn page(&self, page: u32) -> Option<&Storage> {
        self.pages.get(&page).map(|page| &**page)
    }

    /// Also gives the bytes that the page took before, which are none if it is new.
    pub(crate) fn page_mut(&mut self, page: u32) -> (&mut Storage, usize) {
        match self.pages.entry(page) {
            Entry::Occupied(entry) => {
                let storage = Arc::make_mut(entry.into_mut());
                let footprint = storage.footprint();
                (storage, footprint)
            }
            Entry::Vacant(entry) => {
                let start = u64::from(page) * u64::from(PAGE_BYTES);
                let mut storage = Storage::zeroed((self.size - start).min(PAGE_BYTES.into()) as usize);
                self.contents.fill(start, &mut storage.bytes);
                (Arc::make_mut(entry.insert(Arc::new(storage))), 0)
            }
        }
    }

    /// How many of so many bytes from `offset` on lie within the area.
    fn within(&self, offset: u64, length: usize) -> usize {
        self.size.saturating_sub(offset).min(length as u64) as usize
    }

    /// Bytes beyond the end are left as they are.
    pub(crate) fn read(&self, offset: u64, bytes: &mut [u8]) {
        for (page, in_page, given) in spans(offset, self.within(offset, bytes.len())) {
            match self.page(page) {
                Some(storage) => bytes[given].copy_from_slice(&storage.bytes[in_page]),
                None => self.contents.fill(offset + given.start as u64, &mut bytes[given]),
            }
        }
    }

    /// Bytes beyond the end are dropped.
    pub(crate) fn write(&mut self, offset: u64, bytes: &[u8]) {
        self.is_paged = true;
        for (page, in_page, given) in spans(offset, self.within(offset, bytes.len())) {
            let (storage, _) = self.page_mut(page);
            storage.bytes[in_page.clone()].copy_from_slice(&bytes[given]);
            storage.marks[in_page].iter_mut().for_each(|marks| *marks |= WRITTEN);
        }
    }

    /// In order, and with a gap between each two.
    pub(crate) fn written_ranges(&self) -> Vec<Range<u64>> {
        let mut pages = Vec::from_iter(&self.pages);
        pages.sort_unstable_by_key(|&(&page, _)| page);
        let mut ranges: Vec<Range<u64>> = Vec::new();
        let mut add = |new: Range<u64>| match ranges.last_mut() {
            Some(last) if last.end == new.start => last.end = new.end,
            _ => ranges.push(new),
        };
        for (&page, storage) in pages {
            let mut start = u64::from(page) * u64::from(PAGE_BYTES);
            if storage.marks.iter().fold(WRITTEN, |all, marks| all & marks) != 0 {
                add(start..start + storage.marks.len() as u64);
                continue;
            }
            for run in storage.marks.chunk_by(|first, second| (first ^ second) & WRITTEN == 0) {
                if run[0] & WRITTEN != 0 {
                    add(start..start + run.len() as u64);
                }
                start += run.len() as u64;
            }
        }
        ranges
    }

    /// Whether the same bytes are written, with the same values.
    pub(crate) fn has_writes_of(&self, other: &Area) -> bool {
        let is_same = |(page, own): (&u32, &Arc<Storage>)| other.page(*page).is_none_or(|its| its.bytes == own.bytes);
        self.pages.iter().all(is_same) && self.written_ranges() == other.written_ranges()
    }

    /// As [`Storage::absorb`], for all pages.
    pub(crate) fn absorb(&mut self, other: Area) -> bool {
        self.is_paged |= other.is_paged;
        other.pages.into_iter().all(|(page, storage)| match self.pages.entry(page) {
            Entry::Occupied(entry) => Arc::make_mut(entry.into_mut()).absorb(&storage),
            Entry::Vacant(entry) => {
                entry.insert(storage);
                true
            }
        })
    }
}
