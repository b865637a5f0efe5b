#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf jit record on Python, .NET, Julia, Erlang and PHP, each with no switch of its own.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/harness.sh"
source "$(dirname "$0")/lib/recording.sh"

# names REGEX COMMAND...
names() {
	TMPDIR=$HOME jit_record -- "${@:2}" >"$HOME/out" 2>"$HOME/said"
	expect_no_match "$HOME/said" 'logged no functions'
	expect_match "$HOME/out" '^ready'
	expect_stacks "$1"
	expect_folder perf.data perf.data.jit
	expect_no_litter
}

python_stacks() {
	need_python_with_dumps
	names 'py::leaf:.*py::middle:.*py::outer:.*Py_BytesMain' "$PYTHON" "$SPIN/spin.py"
}

dotnet_stacks() {
	local version
	need dotnet
	need_recording
	export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
	version=$(dotnet --version) || skip "dotnet has no SDK"
	cp "$SPIN/Spin.cs" "$HOME"
	echo '<configuration><packageSources><clear/></packageSources></configuration>' \
		>"$HOME/nuget.config"
	echo "<Project Sdk='Microsoft.NET.Sdk'><PropertyGroup><OutputType>Exe</OutputType>
		<TargetFramework>net${version%%.*}.0</TargetFramework><UseAppHost>false</UseAppHost>
		</PropertyGroup></Project>" >"$HOME/Spin.csproj"
	dotnet build --disable-build-servers -c Release -o "$HOME/bin" "$HOME/Spin.csproj"
	names \
		'^;[^;]*Spin::leaf.*Spin::(middle|outer).*Spin::Main.*coreclr_execute_assembly' \
		dotnet "$HOME/bin/Spin.dll"
}

julia_stacks() {
	need julia
	need_recording
	names '^;[^;]*leaf[^;]*;[^;]*middle[^;]*;[^;]*outer' julia --startup-file=no "$SPIN/spin.jl"
}

erlang_stacks() {
	need erl erlc
	need_recording
	erl -noshell -eval 'halt(case erlang:system_info(emu_flavor) of jit -> 0; _ -> 1 end).' ||
		skip "this Erlang has no JIT"
	erlc -o "$HOME" "$SPIN/spin.erl"
	names '^;[^;]*spin:leaf/2;.*spin:outer/2' erl +S 1 -pa "$HOME" -noshell -s spin main
}

PHP_JIT=(-d opcache.enable_cli=1 -d opcache.jit_buffer_size=16M -d opcache.jit=function
	-d opcache.file_update_protection=0)

need_php() {
	need php
	need_recording
	php -r 'exit(extension_loaded("Zend OPcache") ? 0 : 1);' || skip "PHP has no opcache"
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

# silent REGEX COMMAND...: one warning, however many processes there are.
silent() {
	need "$2"
	need_recording
	jit_record -- sh -c '"$@"; "$@"' sh "${@:2}" 2>said
	expect_equal warnings "$(grep -cE "warning: .* logged no functions.*$1" said)" 1
}

php_with_jit_off() {
	need_php
	silent 'opcache\.jit=' php "${PHP_JIT[@]}" -d opcache.jit=off -r ';'
	jit_record --jit-runtimes none -- php -n -r ';' 2>said
	expect_no_match said 'logged no functions'
}

check "Python" python_stacks
check ".NET" dotnet_stacks
check "Julia" julia_stacks
check "Erlang" erlang_stacks
check "PHP, with the user's settings" php_names
check "PHP, reading no settings" bare_php_names
# With -E, a Python of any version is as silent as one before 3.12.
check "a Python that logs nothing gets a hint" silent 'Python 3\.12' python3 -E -c pass
check "so does a PHP without opcache" silent 'opcache\.jit=' php -n -r ';'
check "and one whose JIT is off" php_with_jit_off
