// SPDX-License-Identifier: GPL-2.0
/* Fuzzes all of jit_inject(), with a recording and the dump and the map beside it. */
#include <unistd.h>

#include "../../util/jit.h"
#include "../../util/jit/recording/recording.h"
#include "files.h"

#define OUTPUT "out.data"
#define IMAGES "images"

static void check_output(struct jit_diag *diag)
{
	struct jit_recording recording;

	REQUIRE(!jit_recording__open(&recording, OUTPUT, false, diag));
	jit_recording__close(&recording);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct jit_diag diag = fuzz_diag();
	uint8_t options = fuzz_files__write(data, size);
	struct jit_inject_opts opts = {
		.input = FUZZ_INPUT,
		.output = options & FUZZ_TO_PIPE ? "/dev/null" : OUTPUT,
		.images_dir = IMAGES,
		.buildid_dir = "/dev/null",
		.all = options & FUZZ_ALL,
	};
	int err = jit_inject(&opts, &diag);

	/* Only the recording itself can be at fault, and then the user is told. */
	REQUIRE(!err || err == -EINVAL || err == -E2BIG);
	REQUIRE(!err == !diag.errors);
	if (!err && !(options & FUZZ_TO_PIPE)) {
		check_output(&diag);
		REQUIRE(!unlink(OUTPUT));
	}
	REQUIRE(access(OUTPUT, F_OK));
	jit_remove_tree(IMAGES);
	fuzz_files__remove();
	return 0;
}
