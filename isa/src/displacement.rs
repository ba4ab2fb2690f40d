//! The constant by which code moves an address that it has taken with `s_getpc_b64`.

use crate::{Instruction, Operand, Register, Role};

#[doc(hidden)]
impl Instruction {
    /// If it adds a constant to the low word of `address` or subtracts one from it: that operand, and 1 or -1.
    pub fn addend_to(&self, address: Register) -> Option<(&Operand, i64)> {
        let sign = match self.mnemonic() {
            "s_add_u32" | "s_add_i32" | "s_add_co_u32" | "s_add_co_i32" | "s_add_nc_u64" => 1,
            "s_sub_u32" | "s_sub_i32" | "s_sub_co_u32" | "s_sub_co_i32" | "s_sub_nc_u64" => -1,
            _ => return None,
        };
        let is_address = |role: Role| {
            self.register(role).is_some_and(|found| (found.file, found.first) == (address.file, address.first))
        };
        let other = if is_address(Role::Src0) { Role::Src1 } else { Role::Src0 };
        let is_moved = is_address(Role::Src0) || sign == 1 && is_address(Role::Src1);
        self.operand(other).filter(|operand| is_moved && operand.register().is_none()).map(|operand| (operand, sign))
    }
}
