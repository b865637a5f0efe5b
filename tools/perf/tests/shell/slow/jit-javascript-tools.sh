#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Whatever tool made the JavaScript that ran, the profile shows what was written.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../lib/harness.sh"
source "$(dirname "$0")/../lib/recording.sh"
source "$(dirname "$0")/../lib/views.sh"
source "$(dirname "$0")/../lib/javascript.sh"

# shows_source COMMAND...
shows_source() {
	jit_record -- "$@" 2>said
	expect_warnings said 0
	expect_inlined "$PWD/src/pricing.ts" step
}

# compile [tsc options]
compile() {
	need_tools typescript
	copy_sources
	tsc --noCheck --rewriteRelativeImportExtensions --outDir dist "$@" src/main.ts
}

with_tsc() {
	need_node system
	compile --target "$1" --module commonjs "$2"
	shows_source node dist/main.js
}

# For ES2015, tsc moves the bodies of private methods and of async functions into new functions.
downlevelled() {
	need_node system
	need_tools typescript
	cat >shape.ts <<-'END'
		class Shape {
			#area(x: number): number {
				for (let i = 0; i < 1e4; i++) x = (x * 31 + i) % 999983;
				return x;
			}
			async load(x: number) {
				await 0;
				while (process.cpuUsage().user < 5e5) x = this.#area(x);
			}
		}
		new Shape().load(1);
	END
	tsc --noCheck --target es2015 --sourceMap shape.ts
	jit_record -- node shape.js
	fold
	expect_stack_share 'area ' ';load [^;]*/shape.ts:6:[0-9]+;#area [^;]*/shape.ts:2:' 95
}

as_modules() {
	need_node newest
	mkdir 'a b%' && cd 'a b%'
	echo '{ "type": "module" }' >package.json
	compile --target es2022 --module es2022 --sourceMap
	shows_source node dist/main.js
}

with_esbuild() {
	need_node system
	need_tools esbuild
	copy_sources
	sed -i 's/$/\r/' src/*
	esbuild --log-level=error --bundle --minify --platform=node --outfile=dist/app.js "$@" src/main.ts
	shows_source node dist/app.js
}

# terser would inline the functions itself, and no map tells of that.
with_terser() {
	need_node system
	need_tools esbuild terser
	copy_sources
	esbuild --log-level=error --bundle --platform=node --outfile=all.js --sourcemap src/main.ts
	terser all.js --toplevel --compress inline=false --mangle -o app.js \
		--source-map content=all.js.map,url=app.js.map,includeSources
	shows_source node app.js
}

# with_webpack DEVTOOL
with_webpack() {
	need_node system
	need_tools webpack
	mkdir src
	cp "$SCRIPTS/inlined.js" src
	NODE_PATH=$JIT_TEST_NODE_MODULES node -e "require('webpack')({
		entry: './src/inlined.js', target: 'node', devtool: '$1', mode: 'development',
	}, (error, stats) => process.exitCode = error || stats.hasErrors() ? 1 : 0)"
	jit_record -- node dist/main.js 2>said
	expect_warnings said 0
	expect_inlined "$PWD/src/inlined.js" größe
}

under_tsx() {
	need_node "$1"
	need_tools tsx
	copy_sources
	shows_source tsx src/main.ts
}

with_types_stripped() {
	need_node newest
	copy_sources
	echo '{ "type": "module" }' >package.json
	shows_source node src/main.ts
}

under_deno() {
	need_node system
	need deno
	copy_sources
	DENO_NO_UPDATE_CHECK=1 shows_source deno run --allow-all src/main.ts
}

# jest has Babel rewrite even plain JavaScript.
under_jest() {
	need_node "$1"
	need_tools jest
	echo '{}' >package.json
	cp "$SCRIPTS/inlined.js" .
	echo "test('works', () => { process.argv.length = 2; require('./inlined.js'); }, 120000);" >a.test.js
	jit_record -- jest "${@:2}" 2>said
	expect_warnings said 0
	expect_inlined "$PWD/inlined.js" größe
}

check "javascript: tsc's maps, beside the files" with_tsc es2022 --sourceMap
check "javascript: tsc's inline maps, with classes made into functions" with_tsc es5 --inlineSourceMap
check "javascript: private and async methods that tsc has rewritten" downlevelled
check "javascript: ES modules, whose names are URLs" as_modules
check "javascript: esbuild's inline map, of files with CR LF" with_esbuild --sourcemap=inline
check "javascript: a map without its sources' texts" with_esbuild --sourcemap --sources-content=false
check "javascript: terser's map" with_terser
check "javascript: webpack's map" with_webpack source-map
check "javascript: webpack's modules in eval()" with_webpack eval-source-map
check "javascript: TypeScript that node runs itself" with_types_stripped
check "javascript: TypeScript that Deno compiles" under_deno
for node in system newest; do
	check "javascript: tsx, on the $node node" under_tsx $node
	check "javascript: jest, on the $node node" under_jest $node
done
