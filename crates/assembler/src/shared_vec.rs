//! An append-only vector whose clones share their elements, so that every analysis can keep the tables as it saw them.

use std::sync::Arc;

use rayon::prelude::*;

const PAGE: usize = 256;
/// Fewer pages are not worth another core.
const LEAST_SHARE: usize = 8;

#[derive(Clone, Debug)]
pub struct SharedVec<T> {
    full_pages: Vec<Arc<[T]>>,
    last_page: Vec<T>,
}

impl<T> Default for SharedVec<T> {
    fn default() -> Self {
        SharedVec { full_pages: Vec::new(), last_page: Vec::new() }
    }
}

impl<T> SharedVec<T> {
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn len(&self) -> usize {
        self.full_pages.len() * PAGE + self.last_page.len()
    }

    /// Takes over the full pages of `other` without copying them. This vector must end at a page's end. Returns the
    /// elements that are left.
    pub(crate) fn adopt_pages(&mut self, other: SharedVec<T>) -> Vec<T> {
        assert!(self.last_page.is_empty());
        self.full_pages.extend(other.full_pages);
        other.last_page
    }

    /// Returns the new element's index.
    pub fn push(&mut self, element: T) -> u32 {
        let index = self.len() as u32;
        self.last_page.push(element);
        if self.last_page.len() == PAGE {
            self.full_pages.push(self.last_page.drain(..).collect());
        }
        index
    }
}

impl<T: Send + Sync> SharedVec<T> {
    /// Makes the elements up to `length` from their indices, on all cores if they are many. Each core has a scratch
    /// value of its own.
    pub fn fill_to<Scratch: Default>(&mut self, length: usize, element: impl Fn(&mut Scratch, usize) -> T + Sync) {
        let mut scratch = Scratch::default();
        for index in self.len()..length.min(self.len().next_multiple_of(PAGE)) {
            self.push(element(&mut scratch, index));
        }
        let pages = (self.full_pages.len()..length / PAGE).into_par_iter().with_min_len(LEAST_SHARE);
        self.full_pages.par_extend(pages.map_init(Scratch::default, |scratch, page| {
            (page * PAGE..(page + 1) * PAGE).map(|index| element(scratch, index)).collect()
        }));
        for index in self.len()..length {
            self.push(element(&mut scratch, index));
        }
    }
}

impl<T> std::ops::Index<u32> for SharedVec<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: u32) -> &T {
        let index = index as usize;
        &self.full_pages.get(index / PAGE).map_or(&self.last_page[..], |page| page)[index % PAGE]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn filling_goes_on_from_any_length() {
        let mut numbers = SharedVec::default();
        for length in [0, 3, 200, PAGE, PAGE + 1, 40 * PAGE + 7, 40 * PAGE + 9, 43 * PAGE] {
            numbers.fill_to(length, |(), index| index as u32);
            assert_eq!(numbers.len(), length);
            assert!((0..length as u32).all(|index| numbers[index] == index));
        }
    }
}
