//! The paths to LDS and to memory, which all SIMDs of a compute unit share. Each serves its requests in order, so the
//! time at which a request finishes is known as soon as it is issued.

use std::collections::VecDeque;

use crate::rates::{
    ADDRESS_BYTES, BYTES_IN_FLIGHT, ISSUE_CYCLES, L2_LATENCY, LDS_LATENCY, LDS_QUEUE, LDS_QUEUE_HOLD, MEMORY_QUEUE,
    REGISTER_BYTES, Rates, SIMDS, STREAMING_DELAY,
};
use crate::work::{LdsWork, Locality, MemoryWork, Operation, Work};

/// A resource that serves one request at a time.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Server {
    pub(crate) free_at: u32,
    pub(crate) busy_cycles: u64,
}

impl Server {
    /// Gives the cycle at which the service starts.
    pub(crate) fn serve(&mut self, earliest: u32, cycles: u32) -> u32 {
        let start = self.free_at.max(earliest);
        self.free_at = start + cycles;
        self.busy_cycles += u64::from(cycles);
        start
    }
}

/// When each of the latest requests leaves a queue, oldest first.
#[derive(Clone, Debug, Default)]
struct Queue(VecDeque<u32>);

impl Queue {
    fn has_room_at(&self, capacity: usize) -> u32 {
        if self.0.len() < capacity { 0 } else { self.0[0] }
    }

    fn push(&mut self, leaves_at: u32, capacity: usize) {
        if self.0.len() == capacity {
            self.0.pop_front();
        }
        self.0.push_back(leaves_at);
    }
}

/// Two SIMDs share a bus to LDS, a bus back, and a queue.
#[derive(Clone, Debug, Default)]
struct SimdPair {
    sending: Server,
    returning: Server,
    queue: Queue,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct LdsPipeline {
    pairs: [SimdPair; SIMDS / 2],
    banks: Server,
}

pub(crate) struct LdsTimes {
    /// The wave's registers have been read, so it can go on.
    pub(crate) sent: u32,
    pub(crate) finished: u32,
}

impl LdsPipeline {
    pub(crate) fn accepts_at(&self, simd: usize) -> u32 {
        let pair = &self.pairs[simd / 2];
        pair.sending.free_at.max(pair.queue.has_room_at(LDS_QUEUE))
    }

    pub(crate) fn issue(&mut self, now: u32, simd: usize, work: LdsWork, rates: &Rates) -> LdsTimes {
        let pair = &mut self.pairs[simd / 2];
        let register_cycles = REGISTER_BYTES / rates.lds_bus_bytes;
        pair.sending.serve(now, (work.sent_registers * register_cycles).max(ISSUE_CYCLES));
        let sent = pair.sending.free_at;
        let in_banks = self.banks.serve(sent - ISSUE_CYCLES, work.bank_cycles);
        pair.returning.serve(in_banks, work.returned_registers * register_cycles);
        let served = pair.returning.free_at.max(self.banks.free_at);
        pair.queue.push(served + LDS_QUEUE_HOLD, LDS_QUEUE);
        LdsTimes { sent, finished: served + LDS_LATENCY }
    }

    /// Of the busiest part.
    pub(crate) fn busy_cycles(&self) -> u64 {
        let buses = self.pairs.iter().flat_map(|pair| [pair.sending, pair.returning]);
        buses.chain([self.banks]).map(|server| server.busy_cycles).max().unwrap_or(0)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct MemoryPipeline {
    queue: Queue,
    addresses: Server,
    transfers: Server,
    /// When each request finishes, and its bytes. The first-level cache keeps room for them until then.
    in_flight: VecDeque<(u32, u32)>,
    bytes_in_flight: u32,
    spills_fit_l2: bool,
}

impl MemoryPipeline {
    pub(crate) fn new(round: &[Operation], waves: usize, rates: &Rates) -> MemoryPipeline {
        let reloaded_bytes = round.iter().map(|operation| match operation.work {
            Work::Memory(work) if work.locality == Locality::Reloaded => work.bytes as usize,
            _ => 0,
        });
        let spills_fit_l2 = reloaded_bytes.sum::<usize>() * waves <= rates.l2_bytes as usize;
        MemoryPipeline { spills_fit_l2, ..MemoryPipeline::default() }
    }

    pub(crate) fn accepts_at(&self) -> u32 {
        self.queue.has_room_at(MEMORY_QUEUE)
    }

    /// Gives the cycle at which the access finishes.
    pub(crate) fn issue(&mut self, now: u32, work: MemoryWork, rates: &Rates) -> u32 {
        let mut has_room_at = now;
        while self.bytes_in_flight + work.moved_bytes > BYTES_IN_FLIGHT
            && let Some((finished, bytes)) = self.in_flight.pop_front()
        {
            has_room_at = has_room_at.max(finished);
            self.bytes_in_flight -= bytes;
        }
        let start = self.addresses.serve(has_room_at, work.bytes.div_ceil(ADDRESS_BYTES).max(ISSUE_CYCLES));
        self.queue.push(self.addresses.free_at, MEMORY_QUEUE);
        self.transfers.serve(start, work.moved_bytes.div_ceil(rates.memory.bytes_per_cycle));
        let latency = match work.locality {
            Locality::Reloaded if self.spills_fit_l2 => rates.memory.latency.min(L2_LATENCY),
            Locality::Reloaded | Locality::Unknown => rates.memory.latency,
            Locality::Streamed => rates.memory.latency + STREAMING_DELAY,
        };
        let finished = self.transfers.free_at + latency;
        self.in_flight.push_back((finished, work.moved_bytes));
        self.bytes_in_flight += work.moved_bytes;
        finished
    }

    /// Of the busiest part.
    pub(crate) fn busy_cycles(&self) -> u64 {
        self.addresses.busy_cycles.max(self.transfers.busy_cycles)
    }
}
