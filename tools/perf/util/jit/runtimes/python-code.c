// SPDX-License-Identifier: GPL-2.0
/* Reads CPython's code objects: the name, the file and the lines of each. */
#include "../base/cursor.h"
#include "../base/text.h"
#include "python.h"

/* Places in every object, and in types, strings and bytes. */
#define TYPE_AT 8
#define LENGTH_AT 16
#define TYPE_NAME_AT 24
#define STRING_STATE_AT 32
#define BYTES_AT 32
/* Bits of a string's state. */
#define IS_COMPACT 0x20
#define IS_ASCII 0x40

/* Longer names are cut, and code with a longer line table has no lines. */
#define MAX_CHARACTERS 4096
#define MAX_LINE_TABLE (4 << 20)
/* A program may make code without end, so the set is emptied when it has this much. */
#define MAX_CODES (1 << 16)
#define MAX_ROWS (1 << 22)

enum type { CODE, STRING, BYTES };

/* The type decides, so that no other data of the program's can pass for a name. */
static bool has_type(struct jit_python_codes *codes, struct jit_remote *memory, uint64_t object,
		     enum type wanted)
{
	static const char *const names[] = { [CODE] = "code", [STRING] = "str", [BYTES] = "bytes" };
	uint64_t type = jit_remote__u64(memory, object + TYPE_AT);
	size_t size = strlen(names[wanted]) + 1;
	char name[sizeof("bytes")];

	if (type && type == codes->types[wanted])
		return true;
	jit_remote__copy(memory, jit_remote__u64(memory, type + TYPE_NAME_AT), name, size);
	if (memcmp(name, names[wanted], size))
		return false;
	codes->types[wanted] = type;
	return true;
}

static bool read_raw(struct jit_python_codes *codes, struct jit_remote *memory, uint64_t address,
		     size_t size, struct jit_cursor *in)
{
	uint8_t *room;

	codes->raw.size = 0;
	room = jit_buf__extend(&codes->raw, size);
	if (room)
		jit_remote__copy(memory, address, room, size);
	*in = jit_cursor(room, size, false);
	return room && !memory->failed;
}

/* Appends the string at @address to @codes->text, as UTF-8. */
static bool append_string(struct jit_python_codes *codes, const struct jit_python_look *look,
			  uint64_t address)
{
	uint64_t length = jit_min(jit_remote__u64(look->memory, address + LENGTH_AT), MAX_CHARACTERS);
	uint8_t state = jit_remote__u8(look->memory, address + STRING_STATE_AT);
	enum jit_python_field text = state & IS_ASCII ? JIT_PY_ASCII_TEXT : JIT_PY_OTHER_TEXT;
	unsigned int width = state >> 2 & 7;
	struct jit_cursor in;

	if (!has_type(codes, look->memory, address, STRING) || !(state & IS_COMPACT) ||
	    (width != 1 && width != 2 && width != 4) ||
	    !read_raw(codes, look->memory, address + look->interpreter->layout[text], length * width, &in))
		return false;
	while (jit_cursor__left(&in)) {
		uint32_t character = width == 1 ? jit_cursor__u8(&in) :
				     width == 2 ? jit_cursor__u16(&in) : jit_cursor__u32(&in);

		/* These stand for the bytes of a file's name that are not UTF-8. */
		if (character >= 0xdc80 && character <= 0xdcff)
			jit_buf__u8(&codes->text, character);
		else
			jit_buf__utf8(&codes->text, character && character <= 0x10ffff ? character : '?');
	}
	return true;
}

/* Leaves the function in @codes->text, as a snapshot has it. Its name is the trampolines' one. */
static bool spell_function(struct jit_python_codes *codes, const struct jit_python_look *look,
			   const struct jit_python_code_key *key, struct jit_str *function)
{
	struct jit_buf *text = &codes->text;
	size_t file, size;
	uint8_t *copy;

	text->size = 0;
	jit_buf__uleb(text, key->first_line);
	jit_buf__printf(text, "py::");
	if (!append_string(codes, look, key->name))
		return false;
	jit_buf__u8(text, ':');
	file = text->size;
	if (!append_string(codes, look, key->file))
		return false;
	jit_buf__u8(text, 0);
	size = text->size - file;
	copy = jit_buf__extend(text, size);
	if (!copy || text->failed)
		return false;
	memcpy(copy, text->data + file, size);
	*function = (struct jit_str){ (const char *)text->data, text->size };
	return true;
}

/* A number in a line table has six bits in each byte, lowest first, and its sign in the lowest. */
static int64_t read_step(struct jit_cursor *in)
{
	uint64_t bits = 0;
	uint8_t byte = 0x40;

	for (int shift = 0; (byte & 0x40) && shift < 36; shift += 6) {
		byte = jit_cursor__u8(in);
		bits |= (uint64_t)(byte & 0x3f) << shift;
	}
	return bits & 1 ? -(int64_t)(bits >> 1) : (int64_t)(bits >> 1);
}

/*
 * Each entry of a line table starts with the only byte that has its top bit set. That byte tells
 * the entry's form, and how many two-byte units of bytecode it covers.
 */
static int add_rows(struct jit_python_codes *codes, struct jit_python_code *code, struct jit_cursor in)
{
	enum { SAME_LINE = 10, NO_COLUMNS = 13, LONG = 14, NO_LINE = 15 };
	struct jit_python_line row = { 0, JIT_NONE };
	uint32_t line = code->key.first_line;

	while (jit_cursor__left(&in)) {
		uint8_t head = jit_cursor__u8(&in), form = head >> 3 & 15;

		if (!(head & 0x80))
			continue;
		if (form == NO_COLUMNS || form == LONG)
			line += read_step(&in);
		else if (form >= SAME_LINE && form < NO_COLUMNS)
			line += form - SAME_LINE;
		if (row.line != (form == NO_LINE ? 0 : line)) {
			row.line = form == NO_LINE ? 0 : line;
			if (jit_array__push(&codes->rows, row))
				return -ENOMEM;
		}
		row.offset += 2ULL * ((head & 7) + 1);
	}
	code->nr_rows = codes->rows.count - code->first_row;
	return 0;
}

static int read_code(struct jit_python_codes *codes, const struct jit_python_look *look,
		     struct jit_python_code *code)
{
	/* From 3.13 on, a frame of this code returns the object that __init__ has filled. */
	static const char cleanup[] = "py::__init__:__init__";
	uint64_t size = jit_remote__u64(look->memory, code->key.line_table + LENGTH_AT);
	struct jit_str function;
	struct jit_cursor table;

	if (!spell_function(codes, look, &code->key, &function) ||
	    !has_type(codes, look->memory, code->key.line_table, BYTES) ||
	    !read_raw(codes, look->memory, code->key.line_table + BYTES_AT,
		      size <= MAX_LINE_TABLE ? size : 0, &table))
		return -EAGAIN;
	code->function = JIT_NONE;
	if (!memmem(function.data, function.size, cleanup, sizeof(cleanup)) &&
	    jit_intern__add(&look->snapshot->functions, function, &code->function) < 0)
		return -ENOMEM;
	code->first_row = codes->rows.count;
	return add_rows(codes, code, table);
}

/* 3.11 has no serial number in its code, and new code often gets all the addresses of the old. */
static bool is_same_code(struct jit_python_codes *codes, const struct jit_python_look *look,
			 const struct jit_python_code *known, const struct jit_python_code *found)
{
	struct jit_str function;

	if (known->address != found->address || known->serial != found->serial ||
	    memcmp(&known->key, &found->key, sizeof(found->key)))
		return false;
	return found->key.version || known->function == JIT_NONE ||
	       (spell_function(codes, look, &found->key, &function) &&
		jit_str__equal(function, jit_intern__text(&look->snapshot->functions, known->function)));
}

static int find_code(struct jit_python_codes *codes, const struct jit_python_look *look,
		     struct jit_python_code *code)
{
	const uint32_t *layout = look->interpreter->layout;
	uint64_t address = code->address, hash = jit_mix(address, (uint64_t)code->serial << 48);
	uint32_t index = jit_table__get(&codes->by_address, hash);
	struct jit_python_code *known = index == JIT_NONE ? NULL : &codes->list.at[index];
	int err;

	if (known && known->look == codes->look && known->address == address) {
		*code = *known;
		return 0;
	}
	code->look = codes->look;
	code->key = (struct jit_python_code_key){
		jit_python__get(look, address, JIT_PY_NAME), jit_python__get(look, address, JIT_PY_FILE),
		jit_python__get(look, address, JIT_PY_LINE_TABLE),
		jit_remote__u32(look->memory, address + layout[JIT_PY_FIRST_LINE]),
		layout[JIT_PY_CODE_VERSION] ?
			jit_remote__u32(look->memory, address + layout[JIT_PY_CODE_VERSION]) : 0,
	};
	if (!has_type(codes, look->memory, address, CODE))
		return -EAGAIN;
	if (known && is_same_code(codes, look, known, code)) {
		known->look = codes->look;
		*code = *known;
		return 0;
	}
	if (codes->list.count == MAX_CODES || codes->rows.count > MAX_ROWS) {
		codes->list.count = codes->rows.count = 0;
		jit_table__free(&codes->by_address);
	}
	err = read_code(codes, look, code);
	if (!err)
		err = jit_array__push(&codes->list, *code);
	return err ? err : jit_table__set(&codes->by_address, hash, codes->list.count - 1);
}

int jit_python_codes__describe(struct jit_python_codes *codes, const struct jit_python_look *look,
			       uint64_t address, uint64_t instruction, struct jit_read_frame *frame)
{
	struct jit_python_code code = { .address = address, .serial = look->interpreter->serial };
	uint64_t bytecode = address + look->interpreter->layout[JIT_PY_BYTECODE];
	int err = find_code(codes, look, &code);
	size_t before;

	if (err)
		return err;
	frame->function = code.function;
	frame->line = 0;
	/* A frame that has yet to run points to just before its code. */
	if (instruction < bytecode) {
		frame->line = code.key.first_line;
	} else if (code.nr_rows) {
		before = jit_count_up_to(codes->rows.at + code.first_row, code.nr_rows,
					 sizeof(*codes->rows.at), 0, instruction - bytecode);
		frame->line = codes->rows.at[code.first_row + before - 1].line;
	}
	return 0;
}

void jit_python_codes__free(struct jit_python_codes *codes)
{
	jit_array__free(&codes->list);
	jit_table__free(&codes->by_address);
	jit_array__free(&codes->rows);
	jit_buf__free(&codes->text);
	jit_buf__free(&codes->raw);
}
