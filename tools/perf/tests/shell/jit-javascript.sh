#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# JavaScript's inlined calls and source maps, on real nodes. slow/ has the other tools that make them.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/harness.sh"
source "$(dirname "$0")/lib/recording.sh"
source "$(dirname "$0")/lib/views.sh"
source "$(dirname "$0")/lib/javascript.sh"

# inlines NODE [WORKERS]
inlines() {
	need_node "$1"
	jit_record -- node "$SCRIPTS/inlined.js" "${@:2}" 2>said
	expect_warnings said 0
	expect_inlined "$SCRIPTS/inlined.js" größe
	expect_folder found lines perf.data perf.data.jit said
}

# Images at the code's own addresses have the calls in their DWARF.
inlines_in_plain_images() {
	need_node system
	jit_record -g -- node "$SCRIPTS/inlined.js"
	fold
	expect_stack_share "$RUN" ';(größe [^;]*;mix|total [^;]*;fold) ' "$MOSTLY_INLINED"
	nm -S -t d perf.data.jit/*.so |
		awk '/JS:\*run/ { for (i = 0; i < $2; i += 4) printf "%#x\n", $1 + i }' >addresses
	for image in perf.data.jit/*.so; do
		addr2line -f -i -p -e "$image" <addresses
	done >calls
	expect_match calls "^JS:mix .* at $SCRIPTS/inlined.js:$(line_of MIX "$SCRIPTS/inlined.js")\$"
	expect_match calls '\(inlined by\) JS:größe '
}

bundle() {
	need_tools esbuild
	copy_sources
	esbuild --log-level=error --bundle --minify --platform=node --outfile=dist/app.js \
		--sourcemap"${1:+=$1}" "${@:2}" src/main.ts
}

# minified NODE [KIND OF MAP [esbuild options]]
minified() {
	need_node "$1"
	bundle "${@:2}"
	jit_record -- node dist/app.js 2>said
	expect_warnings said 0
	expect_inlined "$PWD/src/pricing.ts" step
	expect_stack_share "$RUN" ';work [^;]*/src/main.ts:13:[0-9]+;run [^;]*/src/main.ts:6:' 99
	# The names are in the recording now, so a new build does not change them.
	rm -r dist src
	expect_stacks ';JS:mix [^;]*/src/pricing.ts;JS:step '
}

# expect_generated REGEX: the one warning matches, and the bundle's own positions are shown.
expect_generated() {
	expect_warnings said 1
	expect_match said "$1, so $PWD/dist/app.js keeps its generated positions\$"
	expect_no_match found '\.ts:'
	expect_at_least "samples in the bundle" "$(samples '/dist/app.js:1:[0-9]+ [0-9]+$')" 100
}

# This one recording is made by hand and without V8's log, so that it can be read again and again.
bad_maps() {
	local good
	need_node system
	bundle
	record -g -F 499 -- node --perf-prof --interpreted-frames-native-stack dist/app.js
	fold 2>said
	expect_warnings said 0
	expect_at_least "samples in the source" "$(samples '/src/main.ts:[0-9:]+ [0-9]+$')" 100
	good=$(cat found)
	mv dist/app.js.map good.map

	fold 2>said
	expect_generated 'dist/app.js.map is missing'
	cp good.map dist/app.js.map
	fold 2>said
	expect_generated 'dist/app.js.map is newer than the recording'
	with_map head -c 300 good.map
	expect_generated 'dist/app.js.map is cut short'
	with_map echo '<html>'
	expect_generated 'dist/app.js.map is no JSON'
	with_map sed 's/"mappings": "/&!/' good.map
	expect_generated 'dist/app.js.map has damaged mappings'

	with_map sed '1s/^/\xef\xbb\xbf/; s/$/\r\n/' good.map
	expect_equal "the stacks with a map that was saved on Windows" "$(cat found)" "$good"
	"$PERF_JIT" inject --jit-no-source-maps -i perf.data -o plain.data 2>said
	expect_warnings said 0
	fold -i plain.data
	expect_no_match found '\.ts:'
}

# with_map COMMAND...: folds with what that prints as the map.
with_map() {
	"$@" >dist/app.js.map
	touch -r good.map dist/app.js.map
	fold 2>said
}

map_is_rebuilt() {
	need_node system
	bundle
	jit_record -- sh -c 'node dist/app.js && sleep 0.1 && touch dist/app.js.map' 2>said
	fold
	expect_generated 'dist/app.js.map is newer than the recording'
}

maps_are_off() {
	need_node system
	bundle
	jit_record --jit-no-source-maps -- node dist/app.js 2>said
	expect_warnings said 0
	fold
	expect_no_match found '\.ts:'
	expect_at_least "samples in the bundle" "$(samples '/dist/app.js:1:[0-9]+ [0-9]+$')" 100
}

map_is_remote() {
	need_node system
	bundle external
	echo '//# sourceMappingURL=https://maps.invalid/dist/app.js.map' >>dist/app.js
	jit_record -- node dist/app.js 2>said
	fold
	expect_generated 'https://maps.invalid/dist/app.js.map is no local file'
}

# load_as EXPRESSION: runs inlined.js, with that expression of its text in place of the text.
load_as() {
	need_node system
	cp "$SCRIPTS/inlined.js" .
	cat >load.js <<-END
		require.extensions['.js'] = (module, file) => {
			const text = require('fs').readFileSync(file, 'utf8');
			module._compile($1, file);
		};
		require('./inlined.js');
	END
	jit_record -- node load.js 2>said
}

transformed_without_map() {
	load_as "'/* one */\\n/* two */\\n' + text"
	expect_warnings said 1
	expect_match said "is not the file's and has no source map, so $PWD/inlined.js has no source lines"
	fold
	expect_stack_share "$RUN" ';(mix|fold) [^;]*/inlined.js \(transformed\):' "$MOSTLY_INLINED"
	innermost_lines
	expect_no_match lines 'inlined.js:[1-9][0-9]*$'
}

only_wrapped() {
	load_as "'(function () { ' + text + '\\n})()'"
	expect_warnings said 0
	expect_inlined "$PWD/inlined.js" größe
}

# V8's log would hold every script. It must not get them if it stays with the user.
users_own_log() {
	need_node newest
	jit_record -- node --perf-prof "$SCRIPTS/inlined.js"
	expect_match isolate-*.log "^v8-version,"
	expect_no_match isolate-*.log '^script-source,.*divisors'
}

for node in system newest; do
	check "javascript: the $node node's inlined calls have their names, lines and callers" inlines $node
	check "javascript: the $node node shows the source of a minified bundle" minified $node
done
check "javascript: workers have their inlined calls too" inlines system 2
check "javascript: plain images have them as DWARF" inlines_in_plain_images
check "javascript: a map that is missing, new or damaged gives one warning" bad_maps
check "javascript: so does one that is rebuilt during the recording" map_is_rebuilt
check "javascript: a map on a network is not fetched" map_is_remote
check "javascript: --jit-no-source-maps keeps the generated positions" maps_are_off
check "javascript: text that a loader changed gets none of the file's lines" transformed_without_map
check "javascript: text that it only wrapped keeps them" only_wrapped
check "javascript: a log that the user asked for gets no source text" users_own_log
