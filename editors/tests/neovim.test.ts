import assert from "node:assert/strict";
import { afterEach, beforeEach, describe, it } from "node:test";
import { COLOUR_SAMPLE, type Colour, wrongColours } from "./support/colours.js";
import { SUMS, writeKernelsToRun } from "./support/kernels.js";
import { Neovim } from "./support/neovim.js";
import { DETECTION, type NewUser } from "./support/user.js";
import { eventually } from "./support/wait.js";

const COLOURS: Record<string, Colour> = {
  "": "plain",
  amdgcnArgument: "argument",
  amdgcnComment: "comment",
  amdgcnDirective: "directive",
  amdgcnIndex: "plain",
  amdgcnLabel: "label",
  amdgcnMnemonic: "mnemonic",
  amdgcnModifier: "modifier",
  amdgcnNumber: "number",
  amdgcnRegister: "register",
  amdgcnString: "string",
  amdgcnSymbol: "plain",
  yamlBlockMappingKey: "yamlKey",
  attribute: "modifier",
  comment: "comment",
  function: "mnemonic",
  "keyword.directive": "directive",
  label: "label",
  number: "number",
  string: "string",
  "variable.builtin": "register",
  "variable.parameter": "argument",
};

describe("Neovim", () => {
  let user: NewUser;
  const { setUp, start, stop, press, lua, becomes, open, attached, assertHover } = new Neovim();

  function says(message: string): Promise<void> {
    return eventually(() => {
      const messages = lua("vim.fn.execute('messages')") as string;
      assert(messages.includes(message), messages);
    });
  }

  function colourMistakes(nameAt: (line: number, column: number) => string, skip?: Colour): string[] {
    user.write(user.project, "colours.gcn", COLOUR_SAMPLE);
    open("colours.gcn");
    return wrongColours((line, column) => {
      const name = lua(nameAt(line, column)) as string;
      return COLOURS[name] ?? name;
    }, skip);
  }

  beforeEach(() => {
    user = setUp();
    user.follow("Neovim");
  });

  afterEach(stop);

  it("takes shared extensions by content only", async () => {
    await start();
    for (const [kind, texts] of Object.entries(DETECTION)) {
      texts.forEach((text, index) => {
        const name = `${kind}${index}.${["s", "S", "asm", "inc", "isa"][index % 5] ?? ""}`;
        user.write(user.project, name, text);
        assert.equal(open(name) === "amdgcn", kind === "amdgpu", text);
      });
    }
    assert.equal(open("x86.s"), "asm");
    user.write(user.project, "binary.s", "\x7fELF\0\0\0");
    assert.equal(open("binary.s"), "asm");
    assert.equal(open("empty.amdgcn"), "amdgcn");
    assert.equal(lua("vim.bo.commentstring"), "; %s");
  });

  it("colours without a parser", async () => {
    await start();
    const group = (line: number, column: number): string =>
      `vim.fn.synIDattr(vim.fn.synID(${line + 1}, ${column + 1}, 1), 'name')`;
    assert.deepEqual(colourMistakes(group), []);
  });

  it("colours with tree-sitter once the parser is built", async () => {
    user.follow("Tree-sitter in Neovim");
    await start();
    const capture = (line: number, column: number): string =>
      `vim.treesitter.get_parser():parse(true) and (vim.treesitter.get_captures_at_pos(0, ${line}, ${column})[1] or { capture = '' }).capture`;
    // Neovim comes with no YAML parser.
    assert.deepEqual(colourMistakes(capture, "yamlKey"), []);
  });

  it("marks the wrong range on gfx900, hovers, and drops the mark after an edit", async () => {
    await start("Neovim", "Neovim settings");
    open("sample.s");
    const marked =
      "vim.tbl_map(function(d) return vim.api.nvim_buf_get_text(0, d.lnum, d.col, d.end_lnum, d.end_col, {})[1] end, " +
      "vim.diagnostic.get(0, { severity = 'ERROR' }))";
    await becomes(marked, ["v[3:6]"]);
    assert.match(lua("vim.diagnostic.get(0, { severity = 'ERROR' })[1].message") as string, /dmask/);
    await becomes("vim.b.amdgcn_target", "gfx900");

    press("2Gf6r5^");
    await becomes(marked, []);
    await assertHover(/MIMG/);
  });

  it("completes after th: with nothing but vim.lsp.enable", async () => {
    await start("Neovim");
    open("load.rdna");
    await attached();
    press("2GA th:<C-x><C-o>");
    await eventually(() => {
      const words = lua("vim.tbl_map(function(item) return item.word end, vim.fn.complete_info().items)") as string[];
      assert(words.includes("TH_LOAD_NT") && !words.includes("TH_STORE_NT"), words.join());
    });
    assert.match(lua("vim.fn.getline(2)") as string, /off th:TH_LOAD_\w+$/);
  });

  it("gives an include the language, so that a rename sees its unsaved text", async () => {
    user.copyExample("matrix");
    await start("Neovim");
    open("matrix/tile.s");
    await becomes("vim.b.amdgcn_target", "gfx90a");
    open("matrix/include/layout.inc");
    await becomes("vim.bo.filetype", "amdgcn");
    await attached();
    press("ggO; unsaved<Esc>:edit matrix/tile.s<CR>24GfS:lua vim.lsp.buf.rename('STRIDE')<CR>");
    await becomes("vim.fn.getbufline('layout.inc', 3)", [".set STRIDE, 64 * 4"]);
  });

  it("leaves an include the type that the user chose, and renames nothing in its unsaved text", async () => {
    user.write(user.project, "outer.gcn", '.include "sizes.inc"\ns_nop COUNT\n.include "more.inc"\n');
    user.write(user.project, "sizes.inc", "COUNT = 1\n");
    user.write(user.project, "more.inc", "MORE = 1\n");
    await start("Neovim");
    open("outer.gcn");
    await becomes("vim.b.amdgcn_target ~= nil", true);
    open("more.inc");
    await becomes("vim.bo.filetype", "amdgcn");
    open("sizes.inc | set filetype=asm");
    press("ggO; unsaved<Esc>:edit outer.gcn<CR>2GfC:lua vim.lsp.buf.rename('WAITS')<CR>");
    await says("sizes.inc has unsaved changes");
    assert.deepEqual(lua("{ vim.fn.getbufvar('sizes.inc', '&filetype'), vim.fn.getline(2) }"), ["asm", "s_nop COUNT"]);
  });

  it("renames nothing in an include while another user of it is unsaved in another language", async () => {
    user.write(user.project, "outer.gcn", '.include "sizes.inc"\ns_nop COUNT\n');
    user.write(user.project, "sizes.inc", "COUNT = 1\n");
    await start("Neovim");
    open("notes.txt");
    press('ggO.include "sizes.inc"<Esc>:edit outer.gcn<CR>');
    await becomes("vim.b.amdgcn_target ~= nil", true);
    press("2GfC:lua vim.lsp.buf.rename('WAITS')<CR>");
    await says("notes.txt has unsaved changes");
    assert.equal(lua("vim.fn.getline(2)"), "s_nop COUNT");
  });

  it("counts unsaved edits to the configuration, and attaches to no other TOML file", async () => {
    user.copyExample("matrix");
    await start("Neovim");
    open("matrix/other.toml");
    open("matrix/.amdgcn-ls.toml");
    await attached();
    press(":2s/90a/908/<CR>:edit matrix/tile.s<CR>");
    await becomes("vim.b.amdgcn_target", "gfx908");
    assert.equal(lua("#vim.lsp.get_clients({ bufnr = vim.fn.bufnr('other.toml') })"), 0);
  });

  it("shows hints and lenses on request", async () => {
    user.copyExample("matrix");
    await start("Neovim", "Hints and lenses in Neovim");
    open("matrix/tile.s");
    const marks = "vim.inspect(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true }))";
    await becomes(`{ ${marks}:find('waves per SIMD') ~= nil, #vim.lsp.inlay_hint.get({ bufnr = 0 }) > 0 }`, [true, true]);
  });

  it("shows a symbol's comment in a hover with its own lines, and no backslash", async () => {
    user.write(user.project, "a.gcn", "; rows_per_tile * 2 (see [1]).\n; - at_most <64>\nROWS = 7\ns_nop ROWS\n");
    await start("Neovim");
    open("a.gcn");
    await attached();
    press("4GfR");
    await assertHover(/^rows_per_tile \* 2 \(see \[1\]\)\.\n- at_most <64>$/m);
  });

  it("writes launch comments, runs the unsaved text, and stops a run", async () => {
    writeKernelsToRun(user);
    await start("Neovim");
    const run = async (name: string): Promise<void> => {
      open(name);
      await attached();
      press(":AmdgcnRun<CR>");
    };
    await run("unlaunched.s");
    await says("saxpy ran");
    assert.notEqual(lua("vim.fn.search('amdgcn-ls: arg x=f32', 'nw')"), 0);

    await run("endless.s");
    await becomes("vim.lsp.status():find('saxpy') ~= nil", true);
    press(":AmdgcnStop<CR>");
    await says("The run was stopped.");

    await run(SUMS);
    const marks = "vim.tbl_map(function(one) return { one.lnum + 1, one.code } end, vim.diagnostic.get(0, { severity = { min = 'WARN' } }))";
    const store = user.lineOf(SUMS, "global_store_dword");
    await becomes(marks, [[store, "wrong-result"]]);
    await becomes("vim.fn.line('.')", store);
    press(":%s/v1, 31/v1, 63/<CR>:messages clear<CR>");
    await becomes(marks, []);
    press(":AmdgcnRun<CR>");
    await says("with no finding");
    press(":AmdgcnDebug<CR>");
    await says("needs the plugin nvim-dap");
  });

  it("works from the nvim-lspconfig entry alone, and is silent on x86", async () => {
    user.run("rm", ["-r", ".local/share/nvim/site/pack"], user.home);
    user.follow("nvim-lspconfig");
    await start("Neovim");
    assert.equal(open("x86.s"), "asm");
    await attached();
    user.copyExample("mistakes.s");
    assert.equal(open("mistakes.s"), "asm");
    await becomes("#vim.diagnostic.get(0, { severity = 'ERROR' })", 2);
    assert.equal(lua("#vim.diagnostic.get(vim.fn.bufnr('x86.s'))"), 0);
  });

  it("attaches to lit tests on request, and leaves their language", async () => {
    await start("Neovim", "Neovim settings");
    open("notes.txt");
    for (const [name, filetype] of Object.entries({ "AMDGPU/move.ll": "llvm", "AMDGPU/move.txt": "text" })) {
      assert.equal(open(name), filetype);
      await attached();
      press("2Gfv");
      await assertHover(/gfx802/);
    }
    assert.equal(lua("#vim.lsp.get_clients({ bufnr = vim.fn.bufnr('notes.txt') })"), 0);
  });

  it("checks asm statements beside clangd, and leaves the C++ to it", async () => {
    user.write(user.project, "compile_flags.txt", "-xhip\n--cuda-device-only\n--offload-arch=gfx942\n-nogpuinc\n-nogpulib\n");
    user.write(user.project, "plain.cpp", 'int main() { asm("nop"); }\n');
    await start("Neovim");
    lua("vim.lsp.config('clangd', { cmd = { 'clangd-22' }, filetypes = { 'cpp' } }) or vim.lsp.enable('clangd') or 0");
    const clients = "vim.fn.sort(vim.tbl_map(function(client) return client.name end, vim.lsp.get_clients({ bufnr = 0 })))";
    open("plain.cpp");
    await becomes(clients, ["clangd"]);
    assert.equal(open("square.hip"), "cpp");
    await becomes(clients, ["amdgcn_ls", "clangd"]);
    const found = "vim.tbl_map(function(one) return { one.lnum, one.col, one.code } end, vim.diagnostic.get(0))";
    await becomes(found, [[3, 16, "unknown-instruction"]]);
    await becomes("vim.tbl_map(function(token) return token.type end, vim.lsp.semantic_tokens.get_at_pos(0, 2, 17))", ["parameter"]);
    press("3Gf%");
    await assertHover(/"=v"\(y\)`: An output in vector registers/);
    press("5G^");
    await assertHover(/param `?data/);
  });
});
