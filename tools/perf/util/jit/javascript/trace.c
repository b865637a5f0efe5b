// SPDX-License-Identifier: GPL-2.0
/* Traces a script's positions and functions back to what the user wrote. */
#include "../model/code.h"
#include "files.h"
#include "names.h"
#include "script.h"

struct jit_js_point jit_js_script__point(const struct jit_js_script *script, uint32_t line,
					 uint32_t column)
{
	struct jit_js_point point = { line - 1 - script->line_offset, column - 1 };

	if (!point.line)
		point.column -= script->column_offset;
	return point;
}

/* With @exact, only a segment that starts at @point will do. */
static const struct jit_segment *find_segment(const struct jit_js_script *script,
					      struct jit_js_point point, bool exact)
{
	const struct jit_segment *segment;

	if (!script->map || (!point.line && point.column < script->wrapper))
		return NULL;
	if (!point.line)
		point.column -= script->wrapper;
	segment = jit_source_map__find(script->map, point);
	return segment && (!exact || segment->start == jit_js_point__key(point)) ? segment : NULL;
}

static struct jit_js_place origin_of(const struct jit_js_script *script,
				     const struct jit_segment *segment)
{
	return (struct jit_js_place){
		jit_str(script->map->sources.at[segment->source].path),
		segment->from.line + 1, segment->from.column + 1,
	};
}

static struct jit_js_place as_reported(const struct jit_js_script *script, struct jit_js_point point)
{
	int64_t line = point.line + 1 + script->line_offset;
	int64_t column = point.column + 1 + (point.line ? 0 : script->column_offset);

	return (struct jit_js_place){ script->name, line > 0 ? line : 0, column > 0 ? column : 0 };
}

struct jit_js_place jit_js_script__place(const struct jit_js_script *script,
					 struct jit_js_point point)
{
	const struct jit_segment *segment = find_segment(script, point, false);

	if (segment)
		return origin_of(script, segment);
	if (script->is_transformed || !script->name.size)
		return (struct jit_js_place){ .file = jit_str("") };
	return as_reported(script, point);
}

/* A function that is being named. */
struct naming {
	const struct jit_js_script *script;
	const struct jit_js_host *host;
	struct jit_str text;
	struct jit_js_point point;	/* of its parameters */
	size_t byte;			/* the same */
	int err;
};

/* The segment that starts at the byte @at, which is a little before the parameters. */
static const struct jit_segment *segment_at(const struct naming *naming, size_t at)
{
	const struct jit_js_text *text = &naming->script->text;
	uint64_t offset = text->lines.at[naming->point.line] + naming->point.column;
	struct jit_js_point point;

	if (at <= naming->byte)
		offset -= jit_js__units((struct jit_str){ naming->text.data + at, naming->byte - at });
	else
		offset += jit_js__units((struct jit_str){ naming->text.data + naming->byte,
							  at - naming->byte });
	return jit_js_text__point(text, offset, &point) ? find_segment(naming->script, point, true) :
							  NULL;
}

/* A map need not hold its sources' texts. A file that is older than the run serves as well. */
static int seek_text(struct jit_original *source, const struct naming *naming)
{
	struct jit_file file = { 0 };
	int err = 0;

	source->was_sought = true;
	if (!source->has_text && source->path[0] == '/')
		err = jit_js__open(&file, naming->script->root, source->path);
	if (file.size && file.size <= JIT_JS_MAX_SIZE &&
	    !jit_js__is_newer(&file, naming->host->started))
		jit_buf__bytes(&source->text.bytes, jit_js__content(&file).data,
			       jit_js__content(&file).size);
	jit_file__close(&file);
	return err == -ENOMEM ? err : jit_js_text__index(&source->text);
}

/* What @read finds at the place where @segment came from. */
static struct jit_str read_original(struct naming *naming, const struct jit_segment *segment,
				    struct jit_str (*read)(struct jit_str text, size_t at))
{
	struct jit_original *source = segment ? &naming->script->map->sources.at[segment->source] : NULL;
	size_t at;

	if (source && !source->was_sought && !naming->err)
		naming->err = seek_text(source, naming);
	if (!source || naming->err || !jit_js_text__byte(&source->text, segment->from, &at))
		return jit_str("");
	return read(jit_js_text__str(&source->text), at);
}

static struct jit_str name_before_parameter(struct jit_str text, size_t at)
{
	return at && text.data[at - 1] == '(' ? jit_js__head_before(text, at - 1).name : jit_str("");
}

/*
 * A compiler made this head up, so the segment that covers it is of the code before it. The next one
 * is of the function's own first parameter or statement, unless the map has only one for each line.
 */
static struct jit_str look_inside(struct naming *naming, const struct jit_segment **origin)
{
	struct jit_js_point point = naming->point;

	if (!point.line)
		point.column -= naming->script->wrapper;
	*origin = jit_source_map__next(naming->script->map, point) ?: *origin;
	return segment_at(naming, naming->byte + 1) ?
	       read_original(naming, *origin, name_before_parameter) : jit_str("");
}

/*
 * The head of the original function tells its name best, since a minifier may have dropped the
 * name or moved the function. Failing that, the map tells what the generated name stands for.
 */
static struct jit_str find_name(struct naming *naming, const struct jit_segment **origin)
{
	const struct jit_source_map *map = naming->script->map;
	struct jit_js_head head = jit_js__head_before(naming->text, naming->byte);
	size_t owner = jit_js__async_owner(naming->text, head.start);
	const struct jit_segment *start, *word = NULL;
	struct jit_str name;

	if (owner != head.start)
		head = jit_js__head_before(naming->text, owner);
	start = segment_at(naming, head.start);
	name = read_original(naming, start, jit_js__name_after);
	if (head.name.size)
		word = segment_at(naming, head.name.data - naming->text.data);
	if (start || word)
		*origin = start ?: word;
	else if ((*origin || segment_at(naming, naming->byte + 1)) && !segment_at(naming, naming->byte))
		name = look_inside(naming, origin);
	if (!name.size && word && word->name != JIT_NONE)
		name = jit_intern__text(&map->words, map->names.at[word->name]);
	if (jit_str__equal(name, jit_str("constructor")))
		name = read_original(naming, start ?: word, jit_js__class_around);
	return name.size <= JIT_MAX_NAME / 2 ? name : jit_str("");
}

static void write_function(struct jit_buf *out, struct jit_str name, struct jit_js_place place,
			   const char *remark)
{
	jit_buf__bytes(out, name.data, name.size);
	jit_buf__u8(out, ' ');
	jit_buf__bytes(out, place.file.data, place.file.size);
	jit_buf__printf(out, "%s:%u:%u", remark, place.line ?: 1, place.column ?: 1);
}

int jit_js_script__name_function(const struct jit_js_script *script, const struct jit_js_host *host,
				 struct jit_str name, struct jit_js_point point, struct jit_buf *out)
{
	const struct jit_segment *origin = find_segment(script, point, false);
	struct naming naming = { script, host, jit_js_text__str(&script->text), point, 0, 0 };
	struct jit_str found = jit_str("");
	/* The code at a script's top level is at its very start, and has no head to read. */
	bool is_top_level = !point.line && !point.column && !name.size;

	if (script->map && !is_top_level &&
	    jit_js_text__byte(&script->text, point, &naming.byte))
		found = find_name(&naming, &origin);
	if (is_top_level && script->map && script->map->sources.count == 1 &&
	    script->map->sources.at->url) {
		write_function(out, name, (struct jit_js_place){ jit_str(script->map->sources.at->path),
								 1, 1 }, "");
	} else if (origin && !is_top_level) {
		if (found.size && (jit_str__starts(name, "get ") || jit_str__starts(name, "set ")))
			jit_buf__bytes(out, name.data, strlen("get "));
		write_function(out, found.size ? found : name, origin_of(script, origin), "");
	} else if (script->is_transformed) {
		write_function(out, name, as_reported(script, point), " (transformed)");
	}
	return out->failed ? -ENOMEM : naming.err;
}
