" AMD GPU assembly in LLVM's syntax. Where two items match at one place, the later one wins.

if exists('b:current_syntax')
  finish
endif

syntax include @amdgcnYaml syntax/yaml.vim
unlet! b:current_syntax

syntax case match
syntax iskeyword @,48-57,_,.,$

syntax match amdgcnNumber /\<\d\k*\%([eE]\@1<=[-+]\d\+\)\=/
syntax match amdgcnFunction /\<\h\w*\ze(/
syntax match amdgcnModifier /\<\h\w*\ze::\@!/ nextgroup=amdgcnModifierValue
syntax match amdgcnModifierValue /:\zs\h\w*\>(\@!/ contained
syntax match amdgcnModifier /\<\%(glc\|slc\|dlc\|sc[01]\|n[tv]\|tfe\|lwe\|d16\|r128\|da\|unorm\|offen\|idxen\|addr64\|[lg]ds\|clamp\|compr\|row_\%(half_\)\=mirror\)\>/
syntax match amdgcnModifier /@\w\+/
syntax match amdgcnRegister /\<\%([vsa]\|acc\|ttmp\)\%(\d\+\%(\.[hl]\)\=\>\|\ze\[\)/
syntax match amdgcnRegister /\<\%(vcc\|exec\|flat_scratch\|xnack_mask\|tba\|tma\)\%(_lo\|_hi\)\=\>/
syntax match amdgcnRegister /\<\%(src_\)\=\%(scc\|vccz\|execz\|lds_direct\)\>\|\<\%(m0\|null\|off\)\>/
syntax match amdgcnRegister /\<src_\%(\%(shared\|private\)_\%(base\|limit\)\|pops_exiting_wave_id\)\>/
syntax match amdgcnArgument /\\\%(\w\+\|[@+]\|()\)/
syntax region amdgcnIndex start=/\[/ end=/\]/ oneline contains=amdgcnNumber,amdgcnRegister,amdgcnArgument,amdgcnIndex
syntax region amdgcnString start=/"/ skip=/\\./ end=/"/ oneline contains=amdgcnArgument
syntax match amdgcnString /'\\\=.'/

" A statement begins a line, or follows a label or `::`.
syntax cluster amdgcnStatement contains=amdgcnMnemonic,amdgcnDirective,amdgcnSymbol,amdgcnLabel,amdgcnMetadata
syntax match amdgcnLineStart /^\s*\ze[[:alnum:]_.$\\]/ nextgroup=@amdgcnStatement
syntax match amdgcnPair /::/ nextgroup=amdgcnMnemonic skipwhite
syntax match amdgcnMnemonic /[[:alpha:]_$\\]\%(\k\|\\()\|\\\)*/ contained contains=amdgcnArgument
syntax match amdgcnDirective /\.\k\+/ contained
syntax match amdgcnSymbol /\%(\k\|\\\)\+\ze\s*=/ contained contains=amdgcnArgument
syntax match amdgcnLabel /\%(\k\|\\()\|\\[@+]\=\)\+:/ contained contains=amdgcnArgument nextgroup=@amdgcnStatement skipwhite
syntax region amdgcnMetadata matchgroup=amdgcnDirective start=/\.\%(amd_\)\=amdgpu_\%(pal_\|hsa_\|code_object_\)\=metadata\>/ end=/^\s*\.end_\%(amd_\)\=amdgpu_\%(pal_\|hsa_\|code_object_\)\=metadata\>/ contained keepend contains=@amdgcnYaml

syntax match amdgcnComment /\%(;\|\/\/\|^\s*#\).*/ contains=@Spell
syntax region amdgcnComment start=/\/\*/ end=/\*\// contains=@Spell
syntax match amdgcnDirective /^\s*#\s*\%(include\|define\|undef\|ifn\=def\|if\|elif\|else\|endif\|error\|pragma\)\>/

syntax sync minlines=500

highlight default link amdgcnArgument Identifier
highlight default link amdgcnComment Comment
highlight default link amdgcnDirective PreProc
highlight default link amdgcnFunction Special
highlight default link amdgcnLabel Label
highlight default link amdgcnMnemonic Function
highlight default link amdgcnModifier Type
highlight default link amdgcnModifierValue Constant
highlight default link amdgcnNumber Number
highlight default link amdgcnPair Operator
highlight default link amdgcnRegister Special
highlight default link amdgcnString String

let b:current_syntax = 'amdgcn'
