#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The manual's recipe for ClickHouse, against Debian's server on the loopback interface.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../lib/harness.sh"
source "$(dirname "$0")/../lib/recording.sh"
source "$(dirname "$0")/../lib/views.sh"

export no_proxy=127.0.0.1

# recipe N: the Nth listing of the page.
recipe() {
	awk -v wanted="$1" '/^----$/ && (inside || last == "") { count += inside = !inside; next }
		inside && count == wanted; { last = $0 }' "$ROOT/tools/perf/Documentation/perf-jit-fleet.txt"
}

# Sends standard input as a query.
ask() {
	curl -sS --fail-with-body --max-time 120 --data-binary @- "$CLICKHOUSE/"
}

server_is_ready() {
	kill -0 "$started" || fail "the server ended: $(tail -n 20 server/log)"
	grep -q 'Ready for connections' server/log
}

# The packages are unpacked, since installing them would start a service.
start_server() {
	local root=$BUILD/clickhouse port
	[[ -d $root ]] || "$ROOT/scripts/unpack-debs.sh" -d "$root" clickhouse-server
	port=$(node -e 'const server = net.createServer().listen(0, "127.0.0.1", () => {
		console.log(String(server.address().port)); server.close(); })')
	export CLICKHOUSE=http://127.0.0.1:$port
	mkdir server
	cat >server/config.xml <<-EOF
		<yandex>
		<logger><console>1</console><level>information</level></logger>
		<listen_host>127.0.0.1</listen_host><http_port>$port</http_port>
		<path>$PWD/server/data/</path><mark_cache_size>1000000</mark_cache_size>
		<timezone>UTC</timezone><users_config>config.xml</users_config>
		<profiles><default/></profiles><quotas><default/></quotas>
		<users><default><password/><networks><ip>127.0.0.1</ip></networks>
		<profile>default</profile><quota>default</quota></default></users>
		</yandex>
	EOF
	: >server/log
	LD_LIBRARY_PATH=$root/usr/lib/$(uname -m)-linux-gnu "$root/usr/sbin/clickhouse-server" \
		--config-file="$PWD/server/config.xml" >server/log 2>&1 &
	end_with_test $!
	wait_until server_is_ready
}

# recorder HOST SERVICE: leaves its files in the folder HOST, and uploads each.
recorder() {
	jit_record --loop 1s -o "$1" --label "host=$1" --label "service=$2" \
		--exec "$PWD/upload-profile" -- node busy.js "$1"
}

# expect_stacks_of CONDITION FOLDER...: the query, with that too, gives just the folders' stacks.
expect_stacks_of() {
	recipe 3 | sed "s/WHERE /&$1 AND /" | ask | sort >answer
	"$PERF_JIT" export -q -i "${@:2}" -o rows.jsonl
	node >wanted <<-'EOF'
		const fs = require("fs"), sums = new Map();
		for (const row of fs.readFileSync("rows.jsonl", "utf8").trim().split("\n").map((it) => JSON.parse(it))) {
			const stack = [row.thread, ...row.frames].filter(Boolean).map((it) => it.replaceAll(";", ":")).join(";");
			sums.set(stack, (sums.get(stack) ?? 0) + row.samples);
		}
		sums.forEach((sum, stack) => console.log(`${stack} ${sum}`));
	EOF
	sort wanted | diff -u - answer
	# Folded stacks tell C++ overloads apart, and rows do not. The program's own are the same in both.
	fold -i "${@:2}"
	samples 'DROP TABLE' >wanted
	cp answer found
	expect_equal "samples of the program's function" "$(samples 'DROP TABLE')" "$(<wanted)"
	expect_at_least "those samples" "$(<wanted)" 20
}

two_recorders() {
	need curl node apt-get
	need_recording
	start_server
	recipe 1 | ask
	# The script calls the perf that has our command.
	recipe 2 | sed "s|^perf jit |\"\$PERF_JIT\" |" >upload-profile
	chmod +x upload-profile
	cat >busy.js <<-'EOF'
		const hostile = `on_${process.argv[2]}'); DROP TABLE profiles; --"\\<é`;
		// V8 logs only a name that is in the source.
		const work = eval(`({ ${JSON.stringify(hostile)}() {
			let x = 0; for (let i = 0; i < 1e6; i++) x += Math.sqrt(i); return x; } })`);
		while (process.cpuUsage().user < 1.3e6)
			work[hostile]();
	EOF
	recorder a shop
	recorder b shop
	expect_stacks_of 1 a b
	expect_stacks_of "host = 'b'" b
	expect_equal hosts "$(ask <<<'SELECT DISTINCT host FROM profiles ORDER BY host' | xargs)" 'a b'
}

check "fleet: ClickHouse gives back the merged stacks of two recorders" two_recorders
