//! What single instructions compute, as tables of cases. The expected values follow from AMD's pseudocode, or from
//! results recorded on hardware where the two differ.

mod conversion;
mod float;
mod integer;
mod lanes;
mod matrix;
mod memory;
mod scalar;
mod table;
mod tensor;
