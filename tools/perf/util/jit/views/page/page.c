// SPDX-License-Identifier: GPL-2.0
#include "page.h"

#include "payload.h"

/* These make @symbol the text of some files. The assembler runs at the top of the tree. */
#define FILE_TEXT(name) ".incbin \"tools/perf/util/jit/views/page/" name "\"\n"
#define EMBED(symbol, files) \
	__asm__(".pushsection .rodata\n" #symbol ":\n" files ".byte 0\n.popsection")

EMBED(jit_page_html, FILE_TEXT("markup.html"));
EMBED(jit_page_css, FILE_TEXT("style.css"));
/* They share one scope, and each may use those before it as it loads. */
EMBED(jit_page_js, FILE_TEXT("profile.js") FILE_TEXT("state.js") FILE_TEXT("figures.js")
		   FILE_TEXT("trees.js") FILE_TEXT("text.js") FILE_TEXT("labels.js")
		   FILE_TEXT("search.js") FILE_TEXT("paint.js") FILE_TEXT("graph.js")
		   FILE_TEXT("functions.js") FILE_TEXT("lines.js") FILE_TEXT("filters.js")
		   FILE_TEXT("start.js"));
extern const char jit_page_html[] __attribute__((visibility("hidden")));
extern const char jit_page_css[] __attribute__((visibility("hidden")));
extern const char jit_page_js[] __attribute__((visibility("hidden")));

int jit_page__write(struct jit_dataset *data, const struct jit_page_opts *opts, FILE *out)
{
	struct jit_buf payload = { 0 };
	int err = jit_payload__write(data, opts, &payload);

	if (!err) {
		fprintf(out, "%s<style>\n%s</style>\n", jit_page_html, jit_page_css);
		fprintf(out, "<script id=\"payload\" type=\"application/json\">");
		fwrite(payload.data, 1, payload.size, out);
		fprintf(out, "</script>\n<script>\n\"use strict\";\n%s</script>\n", jit_page_js);
	}
	jit_buf__free(&payload);
	return err;
}
