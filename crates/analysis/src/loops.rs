//! The line that reports name for an item.

use crate::Analysis;

impl Analysis {
    /// The line of the main file that leads to an item, counted from 1.
    pub fn line_number_of(&self, item: u32) -> u32 {
        self.main_line(self.items()[item as usize].origin) + 1
    }
}
