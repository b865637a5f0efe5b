#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf jit record on Python, .NET, Julia, Erlang and PHP, each with no switch of its own.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/harness.sh"
source "$(dirname "$0")/lib/recording.sh"
source "$(dirname "$0")/lib/runtimes.sh"

python_stacks() {
	need_python_with_dumps
	names 'py::leaf:.*py::middle:.*py::outer:.*Py_BytesMain' "$PYTHON" "$SPIN/spin.py"
}

dotnet_stacks() {
	need_dotnet
	names \
		'^;[^;]*Spin::leaf.*Spin::(middle|outer).*Spin::Main.*coreclr_execute_assembly' \
		"${SPIN_DOTNET[@]}"
}

julia_stacks() {
	need julia
	need_recording
	names '^;[^;]*leaf[^;]*;[^;]*middle[^;]*;[^;]*outer' julia --startup-file=no "$SPIN/spin.jl"
}

erlang_stacks() {
	need_erlang
	names '^;[^;]*spin:leaf/2;.*spin:outer/2' "${SPIN_ERLANG[@]}"
}

php_names() {
	need_php
	mkdir "$HOME/ini"
	echo precision=7 >"$HOME/ini/mine.ini"
	PHP_INI_SCAN_DIR=:$HOME/ini names '^;[^;]*leaf' php "${PHP_JIT[@]}" "$SPIN/spin.php"
	expect_match "$HOME/out" ' 7$'
}

bare_php_names() {
	need_php
	names '^;[^;]*leaf' php -n -d zend_extension=opcache "${PHP_JIT[@]}" "$SPIN/spin.php"
}

OPTIONS=()

# silent REGEX COMMAND...: one warning, however many processes there are.
silent() {
	need "$2"
	need_recording
	jit_record "${OPTIONS[@]}" -- sh -c '"$@"; "$@"' sh "${@:2}" 2>said
	expect_equal warnings "$(grep -cE "warning: .* logged no functions.*$1" said)" 1
}

# With -E, a Python of any version is as silent as one before 3.12. With -g its frames are not read.
silent_python() {
	OPTIONS=(-g)
	silent 'Python 3\.12' python3 -E -c pass
}

php_with_jit_off() {
	need_php
	silent 'opcache\.jit=' php "${PHP_JIT[@]}" -d opcache.jit=off -r ';'
	jit_record --jit-runtimes none -- php -n -r ';' 2>said
	expect_no_match said 'logged no functions'
	jit_record -- php -n -r 'echo getmypid();' >pid 2>said
	expect_equal warnings "$(grep -cE 'warning: .*(PHP|dump|map)' said)" 1
	[[ ! -e /tmp/jit-$(<pid).dump && ! -e /tmp/perf-$(<pid).map ]]
}

check "Python" python_stacks
check ".NET" dotnet_stacks
check "Julia" julia_stacks
check "Erlang" erlang_stacks
check "PHP, with the user's settings" php_names
check "PHP, reading no settings" bare_php_names
check "a Python that logs nothing gets a hint" silent_python
check "so does a PHP without opcache" silent 'opcache\.jit=' php -n -r ';'
check "and one whose JIT is off" php_with_jit_off
