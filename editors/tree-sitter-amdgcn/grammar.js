// The grammar follows lines, not blocks or expressions. Macros paste text together and commas are
// optional, so only the assembler can tell more; and a half-typed line then costs that line alone.

const MACRO_ESCAPE = /\\([\w@+]|\(\))/;
const WORD_TAIL = repeat(choice(/[\w.$]/, MACRO_ESCAPE));

export default grammar({
  name: "amdgcn",

  extras: ($) => [/[ \t\r\f\uFEFF]/, $.comment],

  rules: {
    source_file: ($) => seq(repeat(seq(optional($._line), "\n")), optional($._line)),

    _line: ($) => choice(seq(repeat1($.label), optional($._statement)), $._statement),

    _statement: ($) =>
      choice(
        $.instruction,
        $.dual_issue,
        $.assignment,
        $.macro_header,
        $.metadata,
        $.directive,
        $.machine_code,
        $.preprocessor,
        alias($._hash_comment, $.comment),
      ),

    label: ($) => prec(1, seq(field("name", choice($._name, $.number, $.string)), ":")),

    assignment: ($) => seq(field("name", $._name), "=", repeat($._term)),

    instruction: ($) =>
      seq(
        field("mnemonic", alias(choice($._word, $.macro_argument), $.mnemonic)),
        repeat(choice($._term, $.modifier, $.flag)),
      ),

    dual_issue: ($) => seq($.instruction, "::", $.instruction),

    directive: ($) => seq(field("name", alias($._dot_word, $.directive_name)), repeat($._term)),

    macro_header: ($) =>
      seq(
        alias($._macro_keyword, $.directive_name),
        field("name", $._name),
        repeat(choice($.parameter, ",")),
      ),

    parameter: ($) =>
      prec.right(
        seq(
          field("name", $._name),
          optional(seq(":", alias($._word, $.qualifier))),
          optional(seq("=", repeat(seq(optional($._value), $.operator)), optional($._value))),
        ),
      ),

    metadata: ($) =>
      seq(
        alias($._metadata_start, $.directive_name),
        "\n",
        optional($.yaml),
        alias($._metadata_end, $.directive_name),
      ),

    yaml: ($) => repeat1($._yaml_line),

    // A disassembler's input (`0x00,0xc0`), or an address in a listing.
    machine_code: ($) => seq(choice($.number, $.list), repeat($._term)),

    modifier: ($) =>
      prec.right(seq(field("name", $._name), token.immediate(":"), optional(field("value", $._value)))),

    _term: ($) => choice($._value, $.relocation, $.operator, ",", ":", "="),

    _value: ($) =>
      choice($.register, $.register_range, $.call, $.group, $.list, $.number, $.string, $._name),

    register_range: ($) => seq(field("file", $._name), token.immediate("["), repeat($._term), "]"),

    call: ($) => seq(field("name", $._name), token.immediate("("), repeat($._term), ")"),

    group: ($) => seq("(", repeat($._term), ")"),

    list: ($) => seq("[", repeat($._term), "]"),

    // The precedence makes `x:` a label and `x = 1` an assignment, not an instruction `x`.
    _name: ($) => prec(1, choice(alias(choice($._word, $._dot_word), $.identifier), $.macro_argument)),

    // Of two tokens that match the same text, the earlier one below wins.
    register: () =>
      token(
        choice(
          /(v|s|a|acc|ttmp)\d+(\.[hl])?/,
          /(vcc|exec|flat_scratch|xnack_mask|tba|tma)(_lo|_hi)?/,
          /m0|scc|vccz|execz|null|off|lds_direct|src_(scc|vccz|execz|lds_direct|pops_exiting_wave_id)/,
          /src_(shared|private)_(base|limit)/,
        ),
      ),

    flag: () =>
      /glc|slc|dlc|sc0|sc1|nt|nv|tfe|lwe|d16|r128|da|unorm|offen|idxen|addr64|lds|gds|clamp|compr|row_(half_)?mirror/,

    _macro_keyword: () => /\.macro/i,

    _metadata_start: () => /\.(amd_)?amdgpu_(pal_|hsa_|code_object_)?metadata/,

    _metadata_end: () => token(prec(2, /[ \t]*\.end_(amd_)?amdgpu_(pal_|hsa_|code_object_)?metadata/)),

    _yaml_line: () => token(prec(1, /[^\n]*\n/)),

    macro_argument: () => /\\(\w+|[@+])/,

    _word: () => token(seq(choice(/[A-Za-z_$]/, MACRO_ESCAPE), WORD_TAIL)),

    _dot_word: () => token(seq(".", WORD_TAIL)),

    // Also `1b`, a reference to a numeric label, and `2D`, a value of `dim:`.
    number: () => /\d\w*|\d+\.\d*([eE][-+]?\d+)?|\d+[eE][-+]\d+/,

    string: () => /"([^"\\\n]|\\.)*"|'([^'\\\n]|\\.)'/,

    relocation: () => /(@\w+)+/,

    operator: () => /[-+*/%&|^~!<>?#{}]|<<|>>|&&|\|\||[<>=!]=/,

    preprocessor: () =>
      /#[ \t]*(include|define|undef|if|ifdef|ifndef|elif|else|endif|error|pragma)([ \t\r]([^\n]|\\\r?\n)*)?/,

    _hash_comment: () => /#[^\n]*/,

    comment: () => token(choice(/(;|\/\/)[^\n]*/, /\/\*[^*]*\*+([^/*][^*]*\*+)*\//)),
  },
});
