//! Where each region lies. Regions are 64 GiB apart, so a stray address still tells which one it was meant for.

use crate::Region;

const SPACING_BITS: u32 = 36;
/// The regions that come before the launch's buffers, in the order of their addresses.
pub(crate) const FIXED_REGIONS: [Region; 3] = [Region::Image, Region::Arguments, Region::Packet];

/// Before gfx9, a wave reaches its own scratch memory through a buffer resource that has this base.
pub(crate) const SCRATCH_ADDRESS: u64 = 1 << SPACING_BITS;
pub const IMAGE_ADDRESS: u64 = area_address(0);
pub const ARGUMENTS_ADDRESS: u64 = area_address(1);
pub(crate) const PACKET_ADDRESS: u64 = area_address(2);
pub const QUEUE_ADDRESS: u64 = PACKET_ADDRESS + 256;
/// Flat addresses in the 4 GiB from here are in the LDS.
pub const SHARED_APERTURE: u64 = 1 << 48;
/// Flat addresses in the 4 GiB from here are in the lane's scratch memory.
pub const PRIVATE_APERTURE: u64 = 2 << 48;
/// On gfx1250, a flat address is in scratch memory if it has the same top six bits as this base.
pub(crate) const FLAT_SCRATCH_BASE: u64 = 1 << 58;

/// An area is a region that all workgroups share. Areas are numbered in the order of their addresses.
pub(crate) const fn area_address(area: usize) -> u64 {
    (area as u64 + 2) << SPACING_BITS
}

/// Where the buffer at this position in the launch starts.
pub const fn buffer_address(buffer: usize) -> u64 {
    area_address(FIXED_REGIONS.len() + buffer)
}

/// The number of the area that would be nearest to an address, and the address's distance from that area's start.
#[inline(always)]
pub(crate) fn nearest_area(address: u64) -> (usize, i64) {
    let slot = address.wrapping_add(1 << (SPACING_BITS - 1)) >> SPACING_BITS;
    ((slot as usize).wrapping_sub(2), address.wrapping_sub(slot << SPACING_BITS) as i64)
}

pub(crate) fn region_of(area: usize) -> Region {
    FIXED_REGIONS.get(area).copied().unwrap_or_else(|| Region::Buffer(area - FIXED_REGIONS.len()))
}

pub(crate) fn area_of(region: Region) -> Option<usize> {
    match region {
        Region::Buffer(buffer) => Some(FIXED_REGIONS.len() + buffer),
        _ => FIXED_REGIONS.iter().position(|&fixed| fixed == region),
    }
}
