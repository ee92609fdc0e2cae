# shellcheck shell=bash
[[ $- == *i* ]] || return

PS1='\[\e]0;Terminal\a\e[1;32m\]\u@\h\[\e[0m\]:\[\e[1;34m\]\w\[\e[0m\]\$ '
alias ls='ls --color=auto'
# Typed text is meant as it stands: "!" recalls no history.
set +H
