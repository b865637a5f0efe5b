// SPDX-License-Identifier: MIT OR GPL-2.0
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "process.h"
#include "wire.h"

#ifndef MADV_WIPEONFORK
#define MADV_WIPEONFORK 18
#endif

#define NOTE_NAME	"libjitdump"
#define QUOTE(text)	#text
#define NUMBER(macro)	QUOTE(macro)

/*
 * Each copy of the library has a slot that points to the shared state, and an ELF note that
 * holds the distance to its slot. Unlike a symbol, a note can be found in a static program, in
 * a library loaded with RTLD_LOCAL, and behind a version script.
 */
struct jitdump_process *jitdump_process__slot __attribute__((used, visibility("hidden")));

__asm__(".pushsection .note.libjitdump, \"a\", %note\n"
	".balign 4\n"
	".long 2f - 1f, 4, " NUMBER(JITDUMP_PROCESS_LAYOUT) "\n"
	"1: .asciz \"" NOTE_NAME "\"\n"
	"2: .balign 4\n"
	".long jitdump_process__slot - .\n"
	".popsection");

struct search {
	struct jitdump_process **first_slot;
	struct jitdump_process *found;
};

static void search_notes(struct search *search, uintptr_t at, uintptr_t end, size_t alignment)
{
	while (at + sizeof(Elf32_Nhdr) <= end) {
		const Elf32_Nhdr *note = (const void *)at;
		uintptr_t value = wire_align(at + sizeof(*note) + note->n_namesz, alignment);
		struct jitdump_process **slot;

		at = wire_align(value + note->n_descsz, alignment);
		if (at > end || note->n_type != JITDUMP_PROCESS_LAYOUT ||
		    note->n_namesz != sizeof(NOTE_NAME) ||
		    memcmp(note + 1, NOTE_NAME, sizeof(NOTE_NAME)) != 0)
			continue;
		slot = (void *)(value + *(const int32_t *)value);
		if (!search->first_slot)
			search->first_slot = slot;
		if (!search->found)
			search->found = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
	}
}

static int search_object(struct dl_phdr_info *object, size_t size __attribute__((unused)),
			 void *search)
{
	for (size_t i = 0; i < object->dlpi_phnum; i++) {
		uintptr_t start = object->dlpi_addr + object->dlpi_phdr[i].p_vaddr;

		if (object->dlpi_phdr[i].p_type == PT_NOTE)
			search_notes(search, start, start + object->dlpi_phdr[i].p_memsz,
				     object->dlpi_phdr[i].p_align == 8 ? 8 : 4);
	}
	return 0;
}

/*
 * Puts the state in our slot: another copy's, or else @fresh. Copies that race agree through the
 * first slot in link order. This runs as a callback so that no copy is unloaded meanwhile.
 */
static int elect(struct dl_phdr_info *object __attribute__((unused)),
		 size_t size __attribute__((unused)), void *fresh)
{
	struct search search = { 0 };

	dl_iterate_phdr(search_object, &search);
	if (!search.first_slot)
		search.first_slot = &jitdump_process__slot;
	if (!search.found &&
	    __atomic_compare_exchange_n(search.first_slot, &search.found, fresh, false,
					__ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
		search.found = fresh;
	__atomic_store_n(&jitdump_process__slot, search.found, __ATOMIC_RELEASE);
	return 1;
}

struct jitdump_process *jitdump_process__current(void)
{
	return __atomic_load_n(&jitdump_process__slot, __ATOMIC_ACQUIRE);
}

/* For kernels without MADV_WIPEONFORK, and emulators that ignore it. */
static void wipe_guard(void)
{
	struct jitdump_process *process = jitdump_process__current();

	if (process)
		*process->guard = (struct jitdump_guard){ .lock = PTHREAD_MUTEX_INITIALIZER };
}

static void watch_forks(void)
{
	pthread_atfork(NULL, NULL, wipe_guard);
}

struct jitdump_process *jitdump_process__get(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct jitdump_process *fresh;
	void *guard;

	if (jitdump_process__current())
		return jitdump_process__current();
	pthread_once(&once, watch_forks);
	guard = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (guard == MAP_FAILED)
		return NULL;
	madvise(guard, getpagesize(), MADV_WIPEONFORK);
	/* On the heap, where a leak checker in the host finds what it points to. */
	fresh = calloc(1, sizeof(*fresh));
	if (fresh) {
		fresh->guard = guard;
		fresh->file.fd.fd = -1;
		fresh->map.fd = -1;
		dl_iterate_phdr(elect, fresh);
	}
	if (!fresh || jitdump_process__current() != fresh) {
		munmap(guard, getpagesize());
		free(fresh);
	}
	return jitdump_process__current();
}

void jitdump_process__lock(struct jitdump_process *process)
{
	int cancel_state;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	pthread_mutex_lock(&process->guard->lock);
	process->cancel_state = cancel_state;
	if (process->guard->pid)
		return;
	process->guard->pid = getpid();
	process->inherited_index = process->last_index;
	jitdump_ancestors__add(&process->ancestors, &process->file.fd, process->last_index);
	jitdump_file__forget(&process->file);
	jitdump_fd__close(&process->map);
	process->map_started = false;
}

void jitdump_process__unlock(struct jitdump_process *process)
{
	int cancel_state = process->cancel_state;

	pthread_mutex_unlock(&process->guard->lock);
	pthread_setcancelstate(cancel_state, &cancel_state);
}

uint32_t jitdump_process__tid(const struct jitdump_process *process)
{
	static _Thread_local uint32_t pid, tid;

	if (pid != process->guard->pid) {
		pid = process->guard->pid;
		tid = syscall(SYS_gettid);
	}
	return tid;
}
