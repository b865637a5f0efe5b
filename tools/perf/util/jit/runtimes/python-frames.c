// SPDX-License-Identifier: GPL-2.0
/* Finds a thread of CPython's, and follows its chain of frames. */
#include "python.h"

/* Bounds on the lists, which may be damaged or go round in a circle. */
#define MAX_INTERPRETERS 256
#define MAX_THREADS 16384
#define KNOWN_THREADS 1024
/* A thread that has no state is looked for again after this many of the list's entries a read. */
#define THREADS_PER_READ 64
/* From this owner on, a frame is a shim on the machine's stack. */
#define OWNED_BY_SHIM 3
/* 3.14 keeps flags in the low bits of a reference. */
#define REFERENCE_FLAGS 3ULL

struct frame {
	uint64_t code, instruction;
	struct jit_read_frame read;
};

struct chain {
	JIT_ARRAY(struct frame) frames;	/* innermost first */
};

struct thread {
	uint32_t serial, tid;
	uint64_t state;		/* or 0 */
	uint32_t rests;		/* without a state: the reads until the next search */
};

struct cache {
	struct jit_python_codes codes;
	struct thread threads[KNOWN_THREADS];
	struct chain chain;
};

static int add_frame(struct chain *chain, const struct jit_python_look *look, uint64_t address)
{
	const struct frame frame = {
		.code = jit_python__get(look, address, JIT_PY_CODE) & ~REFERENCE_FLAGS,
		.instruction = jit_python__get(look, address, JIT_PY_INSTRUCTION),
	};

	return jit_array__push(&chain->frames, frame);
}

/*
 * Whether the frame at @address is the first that the native call with @cframe runs. 3.11 flags those,
 * but throw() links a generator that delegates into its caller's call, and leaves its old flag on.
 */
static bool begins_call(const struct jit_python_look *look, uint64_t address, uint64_t cframe)
{
	if (!jit_remote__u8(look->memory, address + look->interpreter->layout[JIT_PY_IS_ENTRY]))
		return false;
	return jit_python__get(look, address, JIT_PY_PREVIOUS_FRAME) ==
	       jit_python__get(look, jit_python__get(look, cframe, JIT_PY_PREVIOUS_CFRAME),
			       JIT_PY_CURRENT_FRAME);
}

/* Appends the frames of the thread @state. */
static int follow(struct chain *chain, const struct jit_python_look *look, uint64_t state)
{
	const uint32_t *layout = look->interpreter->layout;
	uint64_t holder = layout[JIT_PY_CFRAME] ? jit_python__get(look, state, JIT_PY_CFRAME) : state;
	uint64_t address = jit_python__get(look, holder, JIT_PY_CURRENT_FRAME);
	uint32_t unplaced = chain->frames.count;

	for (uint32_t steps = 0; address && !look->memory->failed; steps++) {
		uint64_t entry = 0;

		if (chain->frames.count == JIT_MAX_READ_FRAMES || steps > 2 * JIT_MAX_READ_FRAMES) {
			look->snapshot->is_cut = true;
			return 0;
		}
		if (jit_remote__u8(look->memory, address + layout[JIT_PY_OWNER]) >= OWNED_BY_SHIM)
			entry = address;
		else if (add_frame(chain, look, address))
			return -ENOMEM;
		if (layout[JIT_PY_IS_ENTRY] && begins_call(look, address, holder)) {
			entry = holder;
			holder = jit_python__get(look, holder, JIT_PY_PREVIOUS_CFRAME);
		}
		for (; entry && unplaced < chain->frames.count; unplaced++)
			chain->frames.at[unplaced].read.entry = entry;
		address = jit_python__get(look, address, JIT_PY_PREVIOUS_FRAME);
	}
	/* A chain that ends with no mark was being linked. */
	return unplaced < chain->frames.count ? -EAGAIN : 0;
}

/* A thread has a state in each interpreter that it has entered. */
static int search(struct chain *chain, const struct jit_python_look *look, uint64_t interpreter,
		  struct thread *thread)
{
	uint32_t seen = 0, states = 0;
	int err = 0;

	thread->state = 0;
	for (int count = 0; interpreter && count < MAX_INTERPRETERS && !err; count++) {
		uint64_t state = jit_python__get(look, interpreter, JIT_PY_FIRST_THREAD);

		for (; state && seen < MAX_THREADS && !err && !look->snapshot->is_cut; seen++) {
			uint32_t before = chain->frames.count;

			if (jit_python__get(look, state, JIT_PY_THREAD_ID) == thread->tid)
				err = follow(chain, look, state);
			if (chain->frames.count > before) {
				thread->state = state;
				states++;
				break;
			}
			state = jit_python__get(look, state, JIT_PY_NEXT_THREAD);
		}
		interpreter = jit_python__get(look, interpreter, JIT_PY_NEXT_INTERPRETER);
	}
	/* Only the machine's stack shows which interpreter has called which. */
	if (!err && states > 1)
		err = look->snapshot->is_cut ? -EAGAIN : jit_array__sort(&chain->frames, read.entry);
	thread->rests = chain->frames.count || err || look->memory->failed ? 0 : seen / THREADS_PER_READ;
	return err;
}

static int find_frames(struct cache *cache, const struct jit_python_look *look, uint32_t tid)
{
	uint32_t serial = look->interpreter->serial;
	struct thread *thread = &cache->threads[jit_mix(serial, (uint64_t)tid << 20) % KNOWN_THREADS];
	uint64_t first = jit_python__get(look, look->interpreter->symbols[JIT_PY_RUNTIME],
					 JIT_PY_FIRST_INTERPRETER);
	int err;

	if (thread->serial != serial || thread->tid != tid)
		*thread = (struct thread){ .serial = serial, .tid = tid };
	if (thread->rests) {
		thread->rests--;
		return 0;
	}
	if (thread->state && first && !jit_python__get(look, first, JIT_PY_NEXT_INTERPRETER) &&
	    jit_python__get(look, thread->state, JIT_PY_THREAD_ID) == tid) {
		err = follow(&cache->chain, look, thread->state);
		if (err == -ENOMEM || (!err && cache->chain.frames.count && !look->memory->failed))
			return err;
	}
	/* The state that we knew may have been freed. */
	cache->chain.frames.count = 0;
	look->snapshot->is_cut = false;
	look->memory->failed = false;
	return search(&cache->chain, look, first, thread);
}

static int describe(struct cache *cache, const struct jit_python_look *look)
{
	int err = 0;

	/* Each frame's code is checked, since new code often has all the addresses of the old. */
	cache->codes.look++;
	for (uint32_t i = 0; i < cache->chain.frames.count && !err; i++) {
		struct frame *frame = &cache->chain.frames.at[i];

		err = jit_python_codes__describe(&cache->codes, look, frame->code, frame->instruction,
						 &frame->read);
		if (!err && frame->read.function != JIT_NONE)
			err = jit_array__push(&look->snapshot->frames, frame->read);
	}
	return err;
}

int jit_python__read(void **opaque, const struct jit_interpreter *interpreter,
		     struct jit_remote *memory, uint32_t tid, struct jit_snapshot *snapshot)
{
	const struct jit_python_look look = { interpreter, memory, snapshot };
	struct cache *cache = *opaque ?: calloc(1, sizeof(*cache));
	int err;

	if (!cache)
		return -ENOMEM;
	*opaque = cache;
	cache->chain.frames.count = snapshot->frames.count = 0;
	snapshot->is_cut = false;
	err = find_frames(cache, &look, tid);
	if (!err && !memory->failed)
		err = describe(cache, &look);
	return !err && memory->failed ? -EAGAIN : err;
}

void jit_python__free_cache(void *opaque)
{
	struct cache *cache = opaque;

	if (!cache)
		return;
	jit_python_codes__free(&cache->codes);
	jit_array__free(&cache->chain.frames);
	free(cache);
}
