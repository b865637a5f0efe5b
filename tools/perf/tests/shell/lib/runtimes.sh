# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# The spinning programs of .NET, Erlang, PHP and Ruby. Source it after recording.sh.

# names REGEX COMMAND...
names() {
	TMPDIR=$HOME jit_record -- "${@:2}" >"$HOME/out" 2>"$HOME/said"
	expect_no_match "$HOME/said" 'warning'
	expect_match "$HOME/out" '^ready'
	expect_stacks "$1"
	expect_folder perf.data perf.data.jit
	expect_no_litter
}

# Builds the workload DOTNET_WORKLOAD, or Spin.
need_dotnet() {
	local version program=${DOTNET_WORKLOAD:-Spin}
	need dotnet
	need_recording
	export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
	version=$(dotnet --version) || skip "dotnet has no SDK"
	cp "$SPIN/$program.cs" "$HOME"
	echo '<configuration><packageSources><clear/></packageSources></configuration>' \
		>"$HOME/nuget.config"
	echo "<Project Sdk='Microsoft.NET.Sdk'><PropertyGroup><OutputType>Exe</OutputType>
		<TargetFramework>net${version%%.*}.0</TargetFramework><UseAppHost>false</UseAppHost>
		</PropertyGroup></Project>" >"$HOME/$program.csproj"
	[[ -f $SCRATCH/dotnet/$program.dll ]] ||
		dotnet build --disable-build-servers -c Release -o "$SCRATCH/dotnet" "$HOME/$program.csproj"
	export SPIN_DOTNET=(dotnet "$SCRATCH/dotnet/$program.dll")
}

need_erlang() {
	need erl erlc
	need_recording
	erl -noshell -eval 'halt(case erlang:system_info(emu_flavor) of jit -> 0; _ -> 1 end).' ||
		skip "this Erlang has no JIT"
	erlc -o "$HOME" "$SPIN/spin.erl"
	export SPIN_ERLANG=(erl +S 1 -pa "$HOME" -noshell -s spin main)
}

export PHP_JIT=(-d opcache.enable_cli=1 -d opcache.jit_buffer_size=16M -d opcache.jit=function
	-d opcache.file_update_protection=0)

need_php() {
	need php
	need_recording
	php -r 'exit(extension_loaded("Zend OPcache") ? 0 : 1);' || skip "PHP has no opcache"
}

# Sets RUBY to one whose JIT writes a map, or skips.
need_ruby_with_jit() {
	need_recording
	RUBY=${JIT_TEST_RUBY:-ruby}
	need "$RUBY"
	[[ $("$RUBY" --help) == *--yjit-perf* ]] || skip "$RUBY has no --yjit-perf; set JIT_TEST_RUBY"
}
