// SPDX-License-Identifier: GPL-2.0
#include "frame-names.h"

#include <ctype.h>
#include <fnmatch.h>

#include "../base/file.h"

static bool matches_any(struct jit_str text, const char *const *patterns, size_t count)
{
	char copy[256];

	if (text.size >= sizeof(copy))
		return false;
	memcpy(copy, text.data, text.size);
	copy[text.size] = 0;
	for (size_t i = 0; i < count; i++) {
		if (!fnmatch(patterns[i], copy, 0))
			return true;
	}
	return false;
}

static struct jit_str after(struct jit_str text, size_t count)
{
	return (struct jit_str){ text.data + count, text.size - count };
}

bool jit_path__is_image(struct jit_str path)
{
	static const char *const image[] = { "jit-[0-9]*-[0-9]*.so" };

	return matches_any(jit_path__name(path), image, JIT_COUNT(image));
}

bool jit_path__is_any_image(struct jit_str path)
{
	static const char *const single[] = { "jitted-[0-9]*.so" };

	return jit_path__is_image(path) ||
	       matches_any(jit_path__name(path), single, JIT_COUNT(single));
}

bool jit_path__holds_jit_code(struct jit_str path)
{
	static const char *const files[] = { "perf-[0-9]*.map" };
	static const char *const memory[] = { "//anon*", "/memfd:*", "/dev/zero*", "\\[JIT\\]*" };

	return jit_path__is_any_image(path) ||
	       matches_any(jit_path__name(path), files, JIT_COUNT(files)) ||
	       matches_any(path, memory, JIT_COUNT(memory));
}

/*
 * V8 writes a tag, a tier and the function: "JS:*f a.js:1:2". The tier is one of ~^+*, after an o
 * for on-stack replacement and before a ' for code that is specialised to its context. Returns
 * whether @name is of this form, and leaves the function in it.
 */
static bool strip_v8_tier(struct jit_str *name, char *tier)
{
	static const char *const tags[] = {
		"JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Script:", "Eval:",
	};

	for (size_t i = 0; i < JIT_COUNT(tags); i++) {
		size_t osr;

		if (!jit_str__starts(*name, tags[i]) ||
		    jit_str__starts(after(*name, strlen(tags[i])), ":"))
			continue;
		*name = after(*name, strlen(tags[i]));
		osr = jit_str__starts(*name, "o");
		if (name->size > osr && name->data[osr] && strchr("~^+*", name->data[osr])) {
			*tier = name->data[osr];
			*name = after(*name, osr + 1);
			*name = after(*name, jit_str__starts(*name, "'"));
		}
		return true;
	}
	return false;
}

static struct jit_str strip_wasm_tier(struct jit_str name)
{
	static const char *const tiers[] = { "-liftoff", "-turbofan" };

	for (size_t i = 0; i < JIT_COUNT(tiers); i++) {
		if (jit_str__ends(name, tiers[i]))
			name.size -= strlen(tiers[i]);
	}
	return name;
}

/* .NET puts the tier after the arguments: "void [App] App::Main()[QuickJitted]". */
static struct jit_str strip_dotnet_tier(struct jit_str name)
{
	const char *open = memrchr(name.data, '[', name.size);

	if (open && open > name.data && open[-1] == ')' && jit_str__ends(name, "]") &&
	    memmem(name.data, name.size, "::", 2))
		name.size = open - name.data;
	return name;
}

/* Julia numbers each specialisation: "julia_sum_1234". */
static struct jit_str strip_julia_serial(struct jit_str name)
{
	size_t size = name.size;

	if (!jit_str__starts(name, "julia_") && !jit_str__starts(name, "jfptr_") &&
	    !jit_str__starts(name, "japi1_") && !jit_str__starts(name, "japi3_"))
		return name;
	while (isdigit((unsigned char)name.data[size - 1]))
		size--;
	if (size < name.size && size > strlen("julia_") && name.data[size - 1] == '_')
		name.size = size - 1;
	return name;
}

/* PHP writes "JIT$function", and for each trace in it "TRACE-7$function$line". */
static struct jit_str strip_php_trace(struct jit_str name)
{
	const char *first = memchr(name.data, '$', name.size);
	const char *last = memrchr(name.data, '$', name.size);

	if (jit_str__starts(name, "TRACE-") && first && last > first + 1)
		return (struct jit_str){ first + 1, last - first - 1 };
	return jit_str__starts(name, "JIT$") && name.size > 4 ? after(name, 4) : name;
}

void jit_name__merged(struct jit_buf *out, struct jit_str name)
{
	char tier;

	if (strip_v8_tier(&name, &tier)) {
		if (!name.size || name.data[0] == ' ')
			jit_buf__printf(out, "(anonymous)");
		name = strip_wasm_tier(name);
	} else {
		name = strip_php_trace(strip_julia_serial(strip_dotnet_tier(name)));
	}
	jit_buf__bytes(out, name.data, name.size);
}

bool jit_name__is_interpreter(struct jit_str name)
{
	static const char *const parts[] = {
		/* HotSpot */
		"Interpreter", "Interpreter[ :]*",
		/* V8 */
		"BytecodeHandler:*", "Builtin:Interpreter*", "Builtins_Interpreter*",
		"Builtins_*Handler",
		/* Python, PHP, Ruby, LuaJIT, Julia */
		"_PyEval_EvalFrame*", "execute_ex", "ZEND_*_HANDLER", "vm_exec_core", "lj_BC_*",
		"jl_interpret_*", "jl_fptr_interpret_call",
	};
	struct jit_str function = name;
	char tier = 0;

	if (strip_v8_tier(&function, &tier))
		return tier == '~';
	return jit_str__starts(name, "py::") || matches_any(name, parts, JIT_COUNT(parts));
}

bool jit_name__is_stub(struct jit_str name)
{
	static const char *const stubs[] = {
		/* HotSpot */
		"* stub", "* stub *", "* stubs", "*_stub", "*I2C/C2I adapters*", "* chunks",
		"*Blob",
		/* V8, .NET, and the blocks into which Ruby cuts a method */
		"Builtin:*", "Handler:*", "Stub:*", "stub[ <]*", "\\[JIT\\] *",
	};

	return matches_any(name, stubs, JIT_COUNT(stubs));
}
