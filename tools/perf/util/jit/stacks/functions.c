// SPDX-License-Identifier: GPL-2.0
#include "functions.h"

#include "../base/file.h"
#include "../symbols/demangle.h"

static int add_built_text(struct jit_frames *frames, const struct jit_buf *text, uint32_t *id)
{
	if (text->failed)
		return -ENOMEM;
	return jit_frames__add_text(frames,
				    (struct jit_str){ (const char *)text->data, text->size }, id);
}

static uint64_t variant_of(enum jit_identity identity, const struct jit_evidence *evidence)
{
	if (!evidence || identity == JIT_IDENTITY_NAME ||
	    (identity == JIT_IDENTITY_SOURCE && evidence->line))
		return 0;
	if (identity == JIT_IDENTITY_MEMORY && evidence->memory)
		return evidence->memory;
	/* An address has 48 bits as a rule, which leaves room for most of the size. */
	return evidence->address ^ evidence->size << 48;
}

int jit_functions__logged(struct jit_frames *frames, struct jit_str spelling,
			  const struct jit_evidence *evidence, uint32_t *id)
{
	struct jit_name name = jit_name__parse(spelling);
	struct jit_function_key key = {
		.dso = JIT_NONE, .origin = JIT_ORIGIN_JIT,
		.variant = variant_of(name.identity, evidence),
	};
	struct jit_buf text = { 0 };
	struct jit_function *function;
	int err;

	jit_name__write(&name, &text);
	err = add_built_text(frames, &text, &key.name);
	key.long_name = key.name;
	if (!err && name.identity == JIT_IDENTITY_SOURCE && evidence && evidence->line) {
		jit_buf__printf(&text, " %.*s:%u", (int)evidence->file.size, evidence->file.data,
				evidence->line);
		err = add_built_text(frames, &text, &key.long_name);
	}
	jit_buf__free(&text);
	if (!err)
		err = jit_frames__add_function(frames, &key, id);
	if (err || frames->functions.at[*id].spelling != JIT_NONE)
		return err;
	function = &frames->functions.at[*id];
	function->is_stub = jit_name__is_stub(spelling);
	return jit_frames__add_text(frames, spelling, &function->spelling);
}

/* Overloads differ in their parameters, and C functions of one name in their file. */
static int name_native(struct jit_frames *frames, const struct jit_dso *dso,
		       const struct jit_symbol *symbol, struct jit_function_key *key,
		       bool *is_mangled)
{
	char *name = jit_demangle(symbol->name, false);
	char *signature = name ? jit_demangle(symbol->name, true) : NULL;
	const char *suffix = symbol->is_plt ? "@plt" : "";
	char *clone = signature ? strstr(signature, " [clone ") : NULL;
	struct jit_buf text = { 0 };
	int err;

	*is_mangled = name;
	/* The cold part of a function, or a copy for constant arguments, is still that function. */
	if (clone)
		*clone = 0;
	jit_buf__printf(&text, "%s%s", name ? name : symbol->name, suffix);
	err = add_built_text(frames, &text, &key->name);
	if (signature) {
		text.size = 0;
		jit_buf__printf(&text, "%s%s", signature, suffix);
	} else {
		jit_buf__printf(&text, " [%s]", jit_path__name(jit_str(dso->path)).data);
	}
	if (!err)
		err = add_built_text(frames, &text, &key->long_name);
	jit_buf__free(&text);
	free(signature);
	free(name);
	return err;
}

int jit_functions__native(struct jit_frames *frames, const struct jit_dso *dso,
			  const struct jit_symbol *symbol, uint32_t *id)
{
	struct jit_function_key key = { .dso = dso->number, .origin = JIT_ORIGIN_NATIVE };
	struct jit_function *function;
	bool is_mangled;
	int err = name_native(frames, dso, symbol, &key, &is_mangled);

	if (!err)
		err = jit_frames__add_function(frames, &key, id);
	if (err || is_mangled || !symbol->start)
		return err;
	function = &frames->functions.at[*id];
	if (!function->address)
		function->address = symbol->start;
	if (function->address == symbol->start)
		return 0;
	/* Two source files of one program may each have a static function of this name. */
	key.variant = symbol->start;
	return jit_frames__add_function(frames, &key, id);
}

int jit_functions__plain(struct jit_frames *frames, struct jit_str name, enum jit_origin origin,
			 uint32_t *id)
{
	struct jit_function_key key = { .dso = JIT_NONE, .origin = origin };
	int err = jit_frames__add_text(frames, name, &key.name);

	key.long_name = key.name;
	return err ? err : jit_frames__add_function(frames, &key, id);
}
