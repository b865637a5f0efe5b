#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# node in pid and mount namespaces of its own, recorded from outside.

# shellcheck source=lib/harness.sh
. "$(dirname "$0")/lib/harness.sh"
# shellcheck source=lib/inject.sh
. "$(dirname "$0")/lib/inject.sh"

CONTAINER=(unshare --pid --fork --kill-child --mount --mount-proc)

need_containers() {
	need node unshare
	need_recording
	"${CONTAINER[@]}" true || skip "namespaces need root"
}

# while_it_lives NODE_FLAG FILE WORKERS: its files are in a /tmp that only it can see. V8 holds
# 2 MB of its dump back, which two workers push out by logging the builtins again. A map needs
# none, and in node 18 a worker would truncate it.
while_it_lives() {
	local container
	need_containers
	mkfifo go
	# shellcheck disable=SC2016
	"${CONTAINER[@]}" bash -c 'exec 3<"$2" 4<. && mount -t tmpfs own /tmp && cd /tmp &&
		cat <&3 >hot-line.js && exec node "$1" --no-turbo-inlining -e "
			fs.writeFileSync(\"/proc/self/fd/4/up\", \"\");
			fs.readFileSync(\"/proc/self/fd/4/go\");
			require(\"/tmp/hot-line.js\");
			const work = left => left ?
				new worker_threads.Worker(\"\", { eval: true }).on(\"exit\", () => work(left - 1)) :
				fs.writeFileSync(\"/proc/self/fd/4/done\", \"\");
			work($3);
			setTimeout(() => {}, 600000)"' bash "$1" "$HOT_JS" "$3" &
	container=$!
	# shellcheck disable=SC2064 # the variable is local
	trap "kill -9 $container" EXIT
	wait_until test -e up
	record -p "$(pgrep -P "$container")" -- \
		timeout 120 bash -c 'echo >go; until [[ -e done ]]; do sleep 0.1; done'
	[[ -e "done" ]] || fail "node did not finish"
	inject -v -i perf.data -o out.data 2>said
	expect_match said "functions in /proc/[0-9]+/root/tmp/$2"
	"$PERF" script --no-inline -G -F ip,sym,dso -i out.data >names
	expect_at_least "samples in hotLine" "$(grep -c 'hotLine .*/jit-.*\.so)' names)" 200
}

# The dump goes to a volume, which the container sees under another path.
after_it_exited() {
	need_containers
	mkdir volume inside
	record -- "${CONTAINER[@]}" bash -c 'mount --bind volume inside && cd inside && exec "$@"' \
		bash "${NODE[@]}"
	inject -i perf.data -o out.data 2>said
	expect_match said 'inside/jit-1.dump, the dump of node .* is missing'
	inject --jit-search volume -i perf.data -o out.data
	expect_hot_function out.data
}

check "a live container's dump is found" while_it_lives --perf-prof jit-1.dump 2
check "a live container's map is found" while_it_lives --perf-basic-prof perf-1.map 0
check "an exited container's dump is found in its volume" after_it_exited
