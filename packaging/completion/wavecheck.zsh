#compdef wavecheck
# Zsh completion for wavecheck. It asks the program for every word, so it is never out of date.

local program=${~words[1]} row names meaning value action mark state state_descr context line
local -a help specs subcommands choices match mbegin mend
local -A opt_args
help=(${(f)"$(_call_program help ${(q)program} --help)"})

for row in ${(M)help:#  [-a-z]*}; do
    row=${row#  }
    names=${row%%  *}
    meaning=${${${row#*  }## #}//(#b)([][:])/\\$match[1]}
    if [[ $row != -* ]]; then
        subcommands+=("${row%% *}:$meaning")
        continue
    fi
    value= action= mark=
    if [[ $names == *=* ]]; then
        value=${${names#*=}%\]}
        choices=(${(s:|:)value})
        [[ $value != FORMAT* ]] || choices+=(${(s:|:)${help[(r)Formats: *]}#*: })
        [[ $value != COLUMN* ]] || choices+=(${(s:, :)${help[(r)Columns: *]}#*: })
        choices=(${(M)choices:#[a-z][a-z0-9_-]#})
        action="($choices)"
        [[ $value != (PATH|FILE|DIR) ]] || action=_files
        action=":${value//:/\\:}:$action"
        mark='='
        [[ $names != *\[=* ]] || mark='=-' action=":$action"
    fi
    [[ $names != -?,* ]] || specs+=("${names%%,*}${value:++}[$meaning]$action")
    specs+=("*${${names#-?, }%%[[=]*}${mark}[$meaning]$action")
done

_arguments -S $specs '*: :->operand' && return
[[ $state == operand ]] || return
if [[ $line[1] == explain && $#line -gt 1 ]]; then
    choices=(${${(f)"$(_call_program rules ${(q)program} explain)"}%% *})
    _wanted rules expl rule compadd -a choices
else
    (($#line > 1)) || _describe command subcommands
    _files
fi
