//! Steps a run forwards and backwards, and shows its state in the terms of the source. It knows no protocol.
