//! An append-only vector whose clones share their elements, so that every analysis can keep the tables as it saw them.

use std::sync::Arc;

const PAGE: usize = 256;

#[derive(Clone, Debug)]
pub(crate) struct SharedVec<T> {
    full_pages: Vec<Arc<[T]>>,
    last_page: Vec<T>,
}

impl<T> Default for SharedVec<T> {
    fn default() -> Self {
        SharedVec { full_pages: Vec::new(), last_page: Vec::new() }
    }
}

impl<T> SharedVec<T> {
    pub(crate) fn len(&self) -> usize {
        self.full_pages.len() * PAGE + self.last_page.len()
    }

    /// Takes over the full pages of `other`, if this vector ends at a page's end. Returns how many elements it took.
    pub(crate) fn adopt_pages(&mut self, other: SharedVec<T>) -> usize {
        let length = self.len();
        if self.last_page.is_empty() {
            self.full_pages.extend(other.full_pages);
        }
        self.len() - length
    }

    /// Returns the new element's index.
    pub(crate) fn push(&mut self, element: T) -> u32 {
        let index = self.len() as u32;
        self.last_page.push(element);
        if self.last_page.len() == PAGE {
            self.full_pages.push(self.last_page.drain(..).collect());
        }
        index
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
