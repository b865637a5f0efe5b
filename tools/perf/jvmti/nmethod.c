// SPDX-License-Identifier: GPL-2.0
/*
 * The code cache is a few heaps, each cut into segments. A block is a run of segments, with a small
 * header and then a blob of code. A heap's map has a byte for each segment: 0 where a block starts,
 * else how many segments to step back. Heaps and maps never shrink, so whatever lies within their
 * bounds can be read, even while another thread changes it.
 */
#include "nmethod.h"

#include <pthread.h>

#include "vm.h"

#define UNUSED_SEGMENT 0xff
#define MOST_HEAPS 16

enum { LEVEL_NATIVE = 0, LEVEL_OPTIMIZED = 4 };

static struct {
	bool known;
	uintptr_t heaps, only_heap;	/* JDK 8 has one heap, and later ones an array */
	uintptr_t array_count, array_items;
	uintptr_t heap_memory, heap_map, heap_shift, space_low, space_high;
	uintptr_t block_used, blob_size, compile_id, level;
	size_t block_size, level_size;
} layout;

static bool uses_jvmci;

static bool find_heaps(void)
{
	return jit_vm__field("CodeCache", "_heap", &layout.only_heap) ||
	       (jit_vm__field("CodeCache", "_heaps", &layout.heaps) &&
		jit_vm__field("GrowableArrayBase GenericGrowableArray", "_len",
			      &layout.array_count) &&
		jit_vm__field("GrowableArray<int>", "_data", &layout.array_items));
}

static bool find_int(const char *type, const char *name, uintptr_t *place)
{
	size_t size;

	return jit_vm__integer(type, name, place, &size) && size == sizeof(int32_t);
}

bool jit_nmethods__open(void)
{
	layout.known = find_heaps() &&
		       jit_vm__field("CodeHeap", "_memory", &layout.heap_memory) &&
		       jit_vm__field("CodeHeap", "_segmap", &layout.heap_map) &&
		       find_int("CodeHeap", "_log2_segment_size", &layout.heap_shift) &&
		       jit_vm__field("VirtualSpace", "_low", &layout.space_low) &&
		       jit_vm__field("VirtualSpace", "_high", &layout.space_high) &&
		       jit_vm__field("HeapBlock::Header", "_used", &layout.block_used) &&
		       jit_vm__size("HeapBlock", &layout.block_size) &&
		       find_int("CodeBlob", "_size", &layout.blob_size) &&
		       find_int("nmethod", "_compile_id", &layout.compile_id) &&
		       jit_vm__integer("nmethod", "_comp_level", &layout.level, &layout.level_size);
	return layout.known;
}

static bool holds(uintptr_t heap, uintptr_t address)
{
	uintptr_t memory = heap + layout.heap_memory;

	return heap && address >= jit_vm__pointer(memory + layout.space_low) &&
	       address < jit_vm__pointer(memory + layout.space_high);
}

/* The heap that holds @address, or 0. */
static uintptr_t heap_of(uintptr_t address)
{
	uintptr_t array, heap;

	if (layout.only_heap) {
		heap = jit_vm__pointer(layout.only_heap);
		return holds(heap, address) ? heap : 0;
	}
	array = jit_vm__pointer(layout.heaps);
	for (int i = 0; array && i < jit_vm__int(array + layout.array_count) && i < MOST_HEAPS; i++) {
		heap = jit_vm__pointer(jit_vm__pointer(array + layout.array_items) + i * sizeof(heap));
		if (holds(heap, address))
			return heap;
	}
	return 0;
}

static bool is_in_use(uintptr_t blob)
{
	return *(const volatile uint8_t *)(blob - layout.block_size + layout.block_used);
}

/* The blob of @heap that is in use and covers @address, or 0. */
static uintptr_t blob_at(uintptr_t heap, uintptr_t address)
{
	uintptr_t low = jit_vm__pointer(heap + layout.heap_memory + layout.space_low);
	uintptr_t map = jit_vm__pointer(heap + layout.heap_map + layout.space_low);
	uintptr_t map_end = jit_vm__pointer(heap + layout.heap_map + layout.space_high);
	int shift = jit_vm__int(heap + layout.heap_shift);
	size_t segment = (address - low) >> shift;
	uintptr_t blob;
	uint8_t step;

	if (segment >= map_end - map)
		return 0;
	while ((step = *(const volatile uint8_t *)(map + segment))) {
		if (step == UNUSED_SEGMENT || step > segment)
			return 0;
		segment -= step;
	}
	blob = low + (segment << shift) + layout.block_size;
	return is_in_use(blob) ? blob : 0;
}

struct jit_nmethod jit_nmethod__find(uintptr_t address)
{
	uintptr_t heap = layout.known ? heap_of(address) : 0;
	uintptr_t blob = heap ? blob_at(heap, address) : 0;
	struct jit_nmethod none = { 0 }, found = { .address = blob };

	/* The header comes before the code, so its fields can be read if they lie below @address. */
	if (!blob ||
	    blob + jit_max(jit_max(layout.blob_size, layout.compile_id), layout.level) >= address)
		return none;
	found.size = jit_vm__int(blob + layout.blob_size);
	found.compile_id = jit_vm__int(blob + layout.compile_id);
	if (found.size <= 0 || address >= blob + found.size || !holds(heap, blob + found.size - 1))
		return none;
	return found;
}

/* The JVM settles its flags only after it has loaded its agents. */
static void read_flags(void)
{
	uses_jvmci = jit_vm__has_flag("UseJVMCICompiler");
}

const char *jit_nmethod__tier(const struct jit_nmethod *nmethod)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	size_t lowest_byte = JIT_HOST_IS_LITTLE ? 0 : layout.level_size - 1;
	uint8_t level;

	if (!nmethod->address)
		return NULL;
	level = *(const uint8_t *)(nmethod->address + layout.level + lowest_byte);
	if (level == LEVEL_NATIVE || level > LEVEL_OPTIMIZED)
		return NULL;
	if (level < LEVEL_OPTIMIZED)
		return "C1";
	pthread_once(&once, read_flags);
	return uses_jvmci ? "JVMCI" : "C2";
}

bool jit_nmethod__is_there(const struct jit_nmethod *nmethod)
{
	return nmethod->address && is_in_use(nmethod->address) &&
	       jit_vm__int(nmethod->address + layout.blob_size) == nmethod->size &&
	       jit_vm__int(nmethod->address + layout.compile_id) == nmethod->compile_id;
}

bool jit_nmethod__is_replaced(const struct jit_nmethod *nmethod)
{
	uintptr_t heap = nmethod->address ? heap_of(nmethod->address) : 0;
	uintptr_t start = nmethod->address - layout.block_size, step;

	if (!heap || jit_nmethod__is_there(nmethod))
		return false;
	step = (uintptr_t)1 << jit_vm__int(heap + layout.heap_shift);
	for (uintptr_t at = start; at < nmethod->address + nmethod->size; at += step) {
		if (blob_at(heap, at))
			return true;
	}
	return false;
}
