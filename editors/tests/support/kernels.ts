import type { NewUser } from "./user.js";

/** The example whose sums are wrong, because it reads lane 31 in place of lane 63. */
export const SUMS = "wrong_sums.s";

/** Puts two examples into the project, and saxpy with no launch, with a loop that never ends, and with a bad launch. */
export function writeKernelsToRun(user: NewUser): void {
  for (const example of [SUMS, "gemm_tile.s", "saxpy.s"]) {
    user.copyExample(example);
  }
  const saxpy = user.read("saxpy.s");
  const countForever = ".Lforever:\ns_add_u32 s4, s4, 1\ns_addc_u32 s5, s5, 0\ns_branch .Lforever";
  user.write(user.project, "unlaunched.s", saxpy.replace(/^; amdgcn-ls:.*\n/gm, ""));
  user.write(user.project, "endless.s", saxpy.replace("s_endpgm", countForever));
  user.write(user.project, "misfit.s", saxpy.replace(/arg x=\S+/, "arg x=@absent.npy"));
}
