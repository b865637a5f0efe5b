// SPDX-License-Identifier: GPL-2.0
/* Gathers all that a walk of a recording's samples could look up, without walking them. */
#include "../recording/features.h"
#include "../recording/sample.h"
#include "finder.h"

#define RECENT_BITS 14

struct gatherer {
	struct jit_catalogs *all;
	uint64_t signature_bits;
	uint64_t *recent;	/* Stacks repeat themselves, so this spares most of the sorting. */
};

static int add_word(struct gatherer *gatherer, uint64_t word)
{
	uint64_t *recent;

	word &= ~gatherer->signature_bits;
	recent = &gatherer->recent[jit_mix(0, word) & ((1 << RECENT_BITS) - 1)];
	if (*recent == word)
		return 0;
	*recent = word;
	return jit_array__push(&gatherer->all->sampled, word);
}

static int add_words(struct gatherer *gatherer, struct jit_cursor words, bool are_narrow)
{
	int err = 0;

	while (!err && jit_cursor__left(&words))
		err = add_word(gatherer, are_narrow ? jit_cursor__u32(&words) : jit_cursor__u64(&words));
	return err;
}

static int add_sample(struct gatherer *gatherer, const struct jit_sample *sample)
{
	return add_word(gatherer, sample->ip) ?: add_words(gatherer, sample->callchain, false) ?:
	       add_words(gatherer, sample->user_regs, false) ?:
	       add_words(gatherer, sample->stack, sample->user_abi == JIT_REGS_ABI_32);
}

int jit_catalogs__aim(struct jit_catalogs *all, struct jit_recording *recording, struct jit_diag *diag)
{
	const struct jit_arch *arch = jit_arch__by_name(jit_recording__text(recording, JIT_FEATURE_ARCH).data,
							JIT_REGS_ABI_64);
	struct gatherer gatherer = {
		all, arch ? arch->signature_bits : 0, calloc(1 << RECENT_BITS, sizeof(uint64_t)),
	};
	int err = gatherer.recent ? 0 : -ENOMEM;
	struct jit_reader reader;
	struct jit_record record;
	struct jit_sample sample;

	all->sampled.count = 0;
	jit_reader__init(&reader, recording, diag);
	while (!err && jit_reader__next(&reader, &record)) {
		if ((record.type == JIT_RECORD_SAMPLE || record.type == JIT_RECORD_CALLCHAIN_DEFERRED) &&
		    jit_sample__read(&sample, recording, &record))
			err = add_sample(&gatherer, &sample);
	}
	free(gatherer.recent);
	return jit_reader__finish(&reader, err) ?:
	       jit_sort(all->sampled.at, all->sampled.count, sizeof(*all->sampled.at), 0);
}
