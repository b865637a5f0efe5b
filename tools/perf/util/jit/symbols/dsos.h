/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The files that a recording maps. Each is looked for when it is first needed, and is only used if
 * it is shown to be the recorded one: by its build-id or, without one, by its inode and date.
 */
#ifndef JIT_SYMBOLS_DSOS_H
#define JIT_SYMBOLS_DSOS_H

#include "../analysis/analysis.h"
#include "../base/intern.h"
#include "cache.h"
#include "dso.h"

#define JIT_VDSO "[vdso]"
#define JIT_KERNEL "[kernel.kallsyms]"

struct jit_dsos {
	const struct jit_analysis *analysis;
	const struct jit_input_opts *opts;
	struct jit_cache cache;
	char *own_images;		/* the folder of images beside the recording */
	uint64_t epoch;			/* see jit_clock__epoch() */
	JIT_ARRAY(struct jit_dso *) list;
	struct jit_intern identities;	/* for each of @list */
	struct jit_table by_mapping;
	struct jit_intern listed;	/* the paths in the recording's table of build-ids */
	JIT_ARRAY(struct jit_build_id) listed_ids;
	void *own_vdso;
};

/*
 * @analysis and @opts must outlive @dsos, which must be freed even if this fails. All functions
 * here return 0 or -ENOMEM.
 */
int jit_dsos__init(struct jit_dsos *dsos, const struct jit_analysis *analysis,
		   const struct jit_input_opts *opts);
void jit_dsos__free(struct jit_dsos *dsos);

/* Gives the @dso that @process has at @mapping, without looking for its file. */
int jit_dsos__get(struct jit_dsos *dsos, const struct jit_process *process,
		  const struct jit_mapping *mapping, struct jit_dso **dso);
/* Looks for the file of @dso and loads it, unless that has been done. It may be gone. */
int jit_dsos__seek(struct jit_dsos *dsos, struct jit_dso *dso);

/* Warns of the files that were sought and are gone, or are no longer the recorded ones. */
void jit_dsos__warn_of_missing(const struct jit_dsos *dsos, struct jit_diag *diag);

/* What the cache files @dso under: its build-id, or a stand-in that is good for this recording. */
struct jit_build_id jit_dsos__cache_id(const struct jit_dsos *dsos, const struct jit_dso *dso);
/* Whether the recording was made under the kernel that is running, as far as its release tells. */
bool jit_dsos__has_our_release(const struct jit_dsos *dsos);

#endif /* JIT_SYMBOLS_DSOS_H */
