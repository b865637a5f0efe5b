/* SPDX-License-Identifier: GPL-2.0 */
/* Runtimes name a module by its URL. These turn one into what a reader needs. */
#ifndef JIT_LOGS_URLS_H
#define JIT_LOGS_URLS_H

#include "../base/intern.h"

/* Appends @text, with the byte for each %XX in it. */
void jit_url__unescape(struct jit_str text, struct jit_buf *out);
/* Appends the path of the local file that @url names. Returns false if it names none. */
bool jit_url__append_path(struct jit_str url, struct jit_buf *out);

/* The next two change @text if it needs it, keep new text in @texts, and return 0 or -ENOMEM. */

/*
 * A data: URL is a module's whole source. If the name or path @text has one, its source gives way to
 * a hash, which still tells modules apart: "JS:f data:text/javascript,#1a2b3c4d:1:9".
 */
int jit_url__drop_source(struct jit_str *text, struct jit_texts *texts);

/* Makes @text, if it is a file: URL, the path of that file. Drops source as above. */
int jit_url__to_path(struct jit_str *text, struct jit_texts *texts);

#endif /* JIT_LOGS_URLS_H */
