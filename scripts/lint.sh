#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# lint.sh [FILE...]: check the files, or all of the project's. `make lint` sets CHECKPATCH, and
# LINT_FLAGS for the compilers. Each check prints an "ok" or a "not ok" line.
set -u

MAX_LINES=500
# Rules for code inside the kernel, which has other types, macros and libraries than we do.
KERNEL_ONLY=PREFER_KERNEL_TYPES,PREFER_DEFINED_ATTRIBUTE_MACRO,PREFER_FALLTHROUGH,ARRAY_SIZE
KERNEL_ONLY+=,STRCPY,STRNCPY,STRLCPY,VOLATILE,CONST_STRUCT,SYMBOLIC_PERMS,USE_NEGATIVE_ERRNO
KERNEL_ONLY+=,NEW_TYPEDEFS,SSCANF_TO_KSTRTO,NAKED_SSCANF,ENOSYS,AVOID_EXTERNS,EMBEDDED_FILENAME
# And rules that object to tables, to long messages on two lines, and to `(void)a, (void)b`.
IGNORED=$KERNEL_ONLY,COMPLEX_MACRO,SPLIT_STRING,STRING_FRAGMENTS,MISSING_SPACE
IGNORED+=,SUSPECT_COMMA_SEMICOLON
# These three misread our code: an array with variables in it, a macro that is no constant, a cast.
IGNORED+=,STATIC_CONST_CHAR_ARRAY,CONSTANT_COMPARISON,FUNCTION_ARGUMENTS

if (($#)); then
	files=("$@")
else
	mapfile -t files < <(find .ci scripts tools -type f ! -name '*.pyc' | sort)
fi

c_files=() headers=() scripts=() python=() pages=()
for file in "${files[@]}"; do
	case $file in
	# These need perf's headers; `make perf WERROR=1` compiles them.
	*.h | */perf-hook.c | */perf-suite.c | */builtin-jit.c | */util/jit/*-no-*.c)
		headers+=("$file") ;;
	*.c) c_files+=("$file") ;;
	*.py) python+=("$file") ;;
	*/util/jit/*.js) pages+=("$file") ;;
	*.sh | .ci/run) scripts+=("$file") ;;
	esac
done

failures=0

# check TITLE COUNT COMMAND FILE...: runs that shell command with up to COUNT of the files as "$@".
# Some tools take longer to start than to read a file.
check() {
	local title=$1 count=$2 command=$3
	shift 3
	(($#)) || return 0
	if printf '%s\0' "$@" | xargs -0 -n "$count" -P "$(nproc)" bash -o pipefail -c \
		"found=\$($command 2>&1) || { echo \"\$found\"; exit 1; }" lint; then
		echo "ok - lint: $title"
	else
		echo "not ok - lint: $title"
		failures=$((failures + 1))
	fi
}

check_length() {
	awk -v most="$MAX_LINES" \
		'FNR == most + 1 { print FILENAME ": over " most " lines"; bad = 1 } END { exit bad }' "$@"
}

# checkpatch takes JIT_ARRAY() and __typeof__() for calls, so it is shown plain types.
check_style() {
	local copies=${BUILD:-build}/checkpatch/ file
	for file; do
		mkdir -p "$copies${file%/*}"
		sed -E -e 's/^#define JIT_ARRAY\(.*/#define JIT_ARRAY/; s/JIT_ARRAY\([^()]*\)/struct any/g' \
			-e 's/\b(jvmtiEnv|JNIEnv|jit_idle_fn|jvmtiClassDefinition|jclass) \*/struct any */g' \
			-e 's/__typeof__\(.*\) \*/struct any */' \
			"$file" >"$copies$file"
	done
	perl "$CHECKPATCH" --no-tree --quiet --terse --no-summary --show-types --ignore "$IGNORED" \
		--file "${@/#/$copies}" | sed "s,^$copies,,"
}

# Tests need no annotations, but those that they have must be right.
check_types() {
	local strict=--strict
	[[ $1 != */tests/* ]] || strict=--ignore-missing-imports
	mypy "$strict" --cache-dir="${BUILD:-build}/mypy/${1//\//-}" --no-error-summary "$1"/*.py
}

# The scripts of a folder make up one page, and share their names.
check_page() {
	tsc --noEmit --allowJs --checkJs --strict --noUnusedLocals --noUnusedParameters \
		--target es2022 --lib es2022,dom "$1"/*.js
}

# Its analyser can take hours over a large initialiser. Its default of 225,000 steps for a function
# takes several times as long, and is for THOROUGH=1.
check_tidy() {
	local steps=(-Xclang -analyzer-config -Xclang max-nodes=40000)
	[[ -z ${THOROUGH:-} ]] || steps=()
	# shellcheck disable=SC2086 # a list of flags
	timeout 300 clang-tidy --quiet "$1" -- $LINT_FLAGS "${steps[@]}" && return
	echo "$1: clang-tidy ended with status $?"
	return 1
}

# What goes into perf is compiled as perf does by default, which brings warnings of its own.
perf_flags() {
	case $1 in
	*/perf/util/* | */perf/arch/* | */perf/jvmti/* | */perf/tests/jit/*)
		echo -O3 -DNDEBUG -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2 ;;
	*) echo -O2 ;;
	esac
}

export -f perf_flags check_length check_style check_types check_page check_tidy
export MAX_LINES IGNORED

# Most of mypy's time goes on the standard library, so it is given a folder at a time.
mapfile -t python_folders < <(for file in "${python[@]}"; do dirname "$file"; done | sort -u)
mapfile -t page_folders < <(for file in "${pages[@]}"; do dirname "$file"; done | sort -u)

# shellcheck disable=SC2016 # check() expands these
{
	check "file length" 500 'check_length "$@"' "${c_files[@]}" "${headers[@]}" "${scripts[@]}" \
		"${python[@]}" "${pages[@]}"
	check layers 500 'python3 -B scripts/kernel/layers.py "$@"' "${c_files[@]}" "${headers[@]}"
	check checkpatch 40 'check_style "$@"' "${c_files[@]}" "${headers[@]}"
	check shellcheck 1 'shellcheck --external-sources --source-path=SCRIPTDIR --format=gcc "$1"' \
		"${scripts[@]}"
	check mypy 1 'check_types "$1"' "${python_folders[@]}"
	check tsc 1 'check_page "$1"' "${page_folders[@]}"
	check gcc 1 'gcc $LINT_FLAGS $(perf_flags "$1") -S -o /dev/null "$1"' "${c_files[@]}"
	# This reports clang's own warnings too.
	check clang-tidy 1 'check_tidy "$1"' "${c_files[@]}"
}
((failures == 0))
