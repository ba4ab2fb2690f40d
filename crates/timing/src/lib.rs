//! Issues a path's instructions on a model of a compute unit.
