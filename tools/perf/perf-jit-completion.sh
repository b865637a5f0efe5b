# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# Bash completion for `perf-jit` and `perf jit`. Commands and options are read from -h.

# __perf_jit_complete PROGRAM N: the command is word N of the line.
__perf_jit_complete() {
	local program=$1 first=$2 word=${COMP_WORDS[COMP_CWORD]} choices i

	for ((i = first + 1; i < COMP_CWORD; i++)); do
		if [[ ${COMP_WORDS[i]} == -- ]]; then
			((i + 1 < COMP_CWORD)) || mapfile -t COMPREPLY < <(compgen -c -- "$word")
			return
		fi
	done

	if ((COMP_CWORD == first)); then
		choices="$("$program" -h | sed -n 's/^  \([a-z][a-z]*\) .*/\1/p') --help --version"
	elif [[ ${COMP_WORDS[COMP_CWORD - 1]} == --call-graph ]]; then
		choices='fp dwarf lbr'
	elif [[ ${COMP_WORDS[COMP_CWORD - 1]} == --frames ]]; then
		choices='user all'
	elif [[ ${COMP_WORDS[COMP_CWORD - 1]} == --format ]]; then
		choices='pprof speedscope firefox jsonl'
	elif [[ ${COMP_WORDS[COMP_CWORD - 1]} == --jit-runtimes ]]; then
		choices="$("$program" record -h | sed -n 's/^ *\(.*\); or none$/\1/p' | tr , ' ') none"
	elif [[ $word == -* ]]; then
		choices=$("$program" "${COMP_WORDS[first]}" -h 2>/dev/null |
			sed -n 's/^ *\(-., \)\{0,1\}\(--[a-z][a-z-]*\).*/\2/p')
		[[ ${COMP_WORDS[first]} != record ]] ||
			choices+=" $("${PERF:-perf}" record --list-opts 2>/dev/null || true)"
	else
		return 0
	fi
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

_perf_jit() {
	__perf_jit_complete "${COMP_WORDS[0]/#\~/$HOME}" 1
}

# perf's own completion, which is loaded on demand, keeps every other command.
_perf_or_perf_jit() {
	if ((COMP_CWORD > 1)) && [[ ${COMP_WORDS[1]} == jit ]]; then
		compopt +o nospace 2>/dev/null || true
		__perf_jit_complete perf-jit 2
		return
	fi
	if ! declare -F _perf >/dev/null && declare -F _completion_loader >/dev/null; then
		_completion_loader perf
		__perf_jit_take_perf
	fi
	! declare -F _perf >/dev/null || _perf "$@"
}

__perf_jit_take_perf() {
	complete -o bashdefault -o default -o nospace -F _perf_or_perf_jit perf
}

complete -o bashdefault -o default -F _perf_jit perf-jit
__perf_jit_take_perf
