#compdef stackmill
# Completion for zsh. Commands and options come from the program's --help.
local -a choices
if (( CURRENT == 2 )); then
	choices=(${(f)"$($words[1] --help | sed -nE 's/^  ([a-z_-]+)  +/\1:/p')"})
	_describe command choices
elif [[ $PREFIX == -* ]]; then
	compadd -- ${(f)"$($words[1] $words[2] --help 2>/dev/null | grep -E '^  -' | grep -oE -- '--[a-z-]+')"}
else
	_files
fi
