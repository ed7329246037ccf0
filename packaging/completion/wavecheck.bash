# Bash completion for wavecheck. It asks the program for every word, so it is never out of date.
# shellcheck shell=bash

# _wavecheck_values HELP OPTION: the option's fixed values. Fails if it takes none.
_wavecheck_values() {
    local value
    value=$(sed -nE "s/^  (-., )?$2\[?=([^] ]+).*/\2/p" <<<"$1")
    [[ $value ]] || return 1
    {
        echo "$value"
        [[ $value != FORMAT* ]] || sed -n 's/^Formats: //p' <<<"$1"
        [[ $value != COLUMN* ]] || sed -n 's/^Columns: //p' <<<"$1"
    } | tr -s '|, ' '\n' | grep -x '[a-z][a-z0-9_-]*'
    return 0
}

_wavecheck() {
    local program=${COMP_WORDS[0]/#\~/$HOME} word=${COMP_WORDS[COMP_CWORD]}
    local previous=${COMP_WORDS[COMP_CWORD - 1]} help words=
    help=$("$program" --help 2>/dev/null) || return

    # Bash splits --option=value into three words.
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $word != = ]] || word=
    if [[ $word != -* && $previous =~ ^--[a-z-]+$ ]] &&
        [[ $help != *"${previous}[="* || ${COMP_WORDS[*]:COMP_CWORD-1:2} == *=* ]] &&
        words=$(_wavecheck_values "$help" "$previous"); then
        :
    elif [[ $word == -* ]]; then
        words=$(sed -nE 's/^  (-., )?(--[a-z0-9-]+=?).*/\2/p' <<<"$help")
    elif [[ $previous == explain ]]; then
        words=$("$program" explain | cut -d' ' -f1)
    elif ((COMP_CWORD == 1)); then
        words=$(sed -nE 's/^  ([a-z]+) .*/\1/p' <<<"$help")
        compopt -o filenames 2>/dev/null
        mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word"; compgen -f -- "$word")
        return 0
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
    [[ ${COMPREPLY[*]} != *= ]] || compopt -o nospace 2>/dev/null
    return 0
}

complete -o default -F _wavecheck wavecheck
