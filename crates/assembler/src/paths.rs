//! File names.

use std::path::{Component, Path, PathBuf};

/// Resolves `.` and `..`, so that one file has one path.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components().filter(|component| *component != Component::CurDir) {
        if component == Component::ParentDir && matches!(normal.components().next_back(), Some(Component::Normal(_))) {
            normal.pop();
        } else {
            normal.push(component);
        }
    }
    normal
}
