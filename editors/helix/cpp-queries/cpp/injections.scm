; inherits: c

((gnu_asm_expression
  assembly_code: [
    (string_literal (string_content) @injection.content)
    (concatenated_string (string_literal (string_content) @injection.content))
    (raw_string_literal (raw_string_content) @injection.content)
  ])
 (#match? @injection.content "^\\s*(v|s|ds|image|t?buffer|flat|global|scratch)_")
 (#set! injection.language "amdgcn"))

; This file hides Helix's own, in which a raw string's delimiter names its language.
(raw_string_literal
  delimiter: (_) @injection.language
  (raw_string_content) @injection.content)
