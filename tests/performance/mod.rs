//! Traces, timelines and comparisons of builds.
