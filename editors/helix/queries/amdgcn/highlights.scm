(comment) @comment
(string) @string
(number) @constant.numeric
(operator) @operator
["=" "::"] @operator
["," ":"] @punctuation.delimiter
["(" ")" "[" "]"] @punctuation.bracket

(mnemonic) @function
[(directive_name) (preprocessor)] @keyword.directive
[(flag) (relocation) (qualifier)] @attribute
(macro_argument) @variable.parameter

(register) @variable.builtin
(register_range file: (identifier) @variable.builtin)
(label name: (_) @label)
(macro_header name: (identifier) @function.macro)
(parameter name: (identifier) @variable.parameter)
(modifier name: (identifier) @attribute)
(modifier value: (identifier) @constant)
(call name: (identifier) @function.builtin)
