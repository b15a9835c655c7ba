# shellcheck shell=bash
# Completion for bash. Commands and options come from the program's --help.
_stackmill() {
	local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} words=
	if ((COMP_CWORD == 1)); then
		words=$("$1" --help | sed -nE 's/^  ([a-z_-]+)  +.*/\1/p')
	elif [[ $current == -* ]]; then
		words=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -E '^  -' | grep -oE -- '--[a-z-]+')
	elif [[ $previous == --to && ${COMP_WORDS[1]} == convert ]]; then
		words=$("$1" convert --help | sed -nE '/^output formats:/,/^$/s/^  ([a-z-]+) .*/\1/p')
	elif [[ $previous == --* ]]; then
		words=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oE -- "^  $previous [a-z-]+(\|[a-z-]+)+" | sed 's/.* //; s/|/ /g')
	fi
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _stackmill stackmill
