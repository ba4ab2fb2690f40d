//! Instruction traces that rocprofv3 wrote.
