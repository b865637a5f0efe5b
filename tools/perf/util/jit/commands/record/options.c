// SPDX-License-Identifier: GPL-2.0
#include "options.h"

#include <limits.h>

#define refuse(diag, ...) jit_args__refuse(diag, "record", __VA_ARGS__)

static const char usage[] =
	"usage: perf jit record [OPTIONS] [--] COMMAND [ARGS]\n"
	"       perf jit record [OPTIONS] -p PID [-- COMMAND]\n"
	"\n"
	"Records a program with its runtime's JIT log on, and names its JIT code.\n"
	"\n"
	"  -o, --output FILE         the recording to write (perf.data)\n"
	"  -p, --pid PID[,PID]       record running processes; a JVM gets the agent\n"
	"      --call-graph MODE     fp, dwarf[,SIZE] or lbr (the cheapest that is whole)\n"
	"      --no-call-graph       record no stacks\n"
	"      --jit-runtimes LIST   switch on only these, of\n"
	"                            java,node,python,dotnet,julia,erlang,php; or none\n"
	"      --jit-images DIR      where the images go (FILE.jit)\n"
	"      --jit-all             make images of all code, sampled or not\n"
	"      --jit-search DIR      also look in DIR for dumps and maps; may be repeated\n"
	"  -q, --quiet               print only warnings and errors\n"
	"  -v, --verbose             also print the settings and the perf command\n"
	"  -h, --help                show this text\n"
	"\n"
	"Every other option goes to perf record: see perf record -h.\n";

/* Options with no letter. Those on the second line are ours alone. */
enum {
	OTHER = UCHAR_MAX + 1, CALL_GRAPH, BUILD_IDS, MANY_FILES,
	NO_CALL_GRAPH, RUNTIMES, IMAGES_DIR, ALL_CODE, SEARCH_DIR,
};

/* The options that matter to us, and all that take a value, which must not pass for the command. */
static const struct known_option {
	const char *name;
	int key;
	bool takes_value;
} known_options[] = {
	{ "affinity", OTHER, true },		{ "all-cpus", 'a', false },
	{ "branch-filter", 'j', true },		{ "buildid-all", BUILD_IDS, false },
	{ "buildid-mmap", BUILD_IDS, false },	{ "call-graph", CALL_GRAPH, true },
	{ "cgroup", 'G', true },		{ "clang-opt", OTHER, true },
	{ "clang-path", OTHER, true },		{ "clockid", 'k', true },
	{ "control", OTHER, true },		{ "count", 'c', true },
	{ "cpu", 'C', true },			{ "delay", 'D', true },
	{ "event", 'e', true },			{ "filter", OTHER, true },
	{ "freq", 'F', true },			{ "help", 'h', false },
	{ "jit-all", ALL_CODE, false },		{ "jit-images", IMAGES_DIR, true },
	{ "jit-runtimes", RUNTIMES, true },	{ "jit-search", SEARCH_DIR, true },
	{ "max-size", OTHER, true },		{ "mmap-flush", OTHER, true },
	{ "mmap-pages", 'm', true },		{ "no-buildid", 'B', false },
	{ "no-call-graph", NO_CALL_GRAPH, false }, { "num-thread-synthesize", OTHER, true },
	{ "off-cpu-thresh", OTHER, true },	{ "off-cpu", OTHER, false },
	{ "output", 'o', true },		{ "pfm-events", OTHER, true },
	{ "pid", 'p', true },			{ "proc-map-timeout", OTHER, true },
	{ "quiet", 'q', false },		{ "realtime", 'r', true },
	{ "setup-filter", OTHER, true },	{ "switch-max-files", MANY_FILES, true },
	{ "switch-output", MANY_FILES, false },	{ "switch-output-event", MANY_FILES, true },
	{ "synth", OTHER, true },		{ "tid", 't', true },
	{ "timestamp", 'T', false },		{ "timestamp-filename", MANY_FILES, false },
	{ "uid", 'u', true },			{ "verbose", 'v', false },
	{ "vmlinux", OTHER, true },
};

/* Their value is optional, so it can only be the rest of the word. */
#define LETTERS_WITH_OPTIONAL_VALUE "ISz"

/* Like perf, accepts the start of a name if only one name starts so. */
static const struct known_option *find_by_name(struct jit_str name)
{
	const struct known_option *found = NULL;
	unsigned int matches = 0;

	for (size_t i = 0; i < JIT_COUNT(known_options); i++) {
		if (strncmp(known_options[i].name, name.data, name.size))
			continue;
		found = &known_options[i];
		if (!found->name[name.size])
			return found;
		matches++;
	}
	return matches == 1 ? found : NULL;
}

static bool letter_takes_value(char letter)
{
	for (size_t i = 0; i < JIT_COUNT(known_options); i++) {
		if (known_options[i].key == letter)
			return known_options[i].takes_value;
	}
	return false;
}

/* Each hit of a tracepoint is a sample. After other events, a colon leads to modifiers. */
static bool names_tracepoint(const char *events)
{
	for (const char *at = strchr(events, ':'); at; at = strchr(at + 1, ':')) {
		if (strspn(at + 1, "ukhIGHpPSDWebR") < strcspn(at + 1, ",}"))
			return true;
	}
	return false;
}

/* From here on, functions return JIT_GO_ON or an exit status. */

static int run_out_of_memory(struct jit_diag *diag)
{
	jit_diag__conclude(diag, -ENOMEM);
	return EXIT_FAILURE;
}

static int add_targets(struct jit_record_options *options, const char *list, struct jit_diag *diag)
{
	char *end;

	for (const char *at = list;; at = end + 1) {
		long pid = strtol(at, &end, 10);

		if (pid <= 0 || pid > INT_MAX || (*end && *end != ','))
			return refuse(diag, "'%s' is not a list of pids", list);
		if (jit_array__push(&options->targets, (pid_t)pid))
			return run_out_of_memory(diag);
		if (!*end)
			return JIT_GO_ON;
	}
}

static int choose_runtimes(struct jit_record_options *options, const char *list,
			   struct jit_diag *diag)
{
	options->runtimes = 0;
	if (!strcmp(list, "none"))
		return JIT_GO_ON;
	do {
		struct jit_str name = { list, strcspn(list, ",") };
		enum jit_runtime runtime = jit_runtime__by_name(name);

		if (runtime == JIT_RUNTIME_UNKNOWN)
			return refuse(diag, "no runtime is called '%.*s'", (int)name.size,
				      name.data);
		options->runtimes |= 1U << runtime;
		list += name.size;
	} while (*list++);
	return JIT_GO_ON;
}

static int apply(struct jit_record_options *options, int key, const char *value,
		 struct jit_diag *diag)
{
	switch (key) {
	case 'a': case 'C': case 'u': case 'G':
		options->beyond_command = true;
		break;
	case 'B': case BUILD_IDS:
		options->has_build_ids = true;
		break;
	case 'c': case 'F':
		options->has_rate = true;
		break;
	case 'e':
		options->has_rate |= names_tracepoint(value);
		break;
	case 'g':
		options->has_frame_pointers |= !options->has_stacks;
		options->has_stacks = true;
		break;
	case CALL_GRAPH: case NO_CALL_GRAPH:
		options->has_frame_pointers = jit_str__starts(jit_str(value), "fp");
		options->has_stacks = true;
		break;
	case 'h':
		fputs(usage, stdout);
		return EXIT_SUCCESS;
	case 'k':
		options->has_clock = true;
		break;
	case 'm':
		options->has_buffer_size = true;
		break;
	case 'o':
		options->inject.output = value;
		break;
	case 'p': case 't':
		return add_targets(options, value, diag);
	case 'q': case 'v':
		diag->verbosity = key == 'v' ? 1 : -1;
		break;
	case RUNTIMES:
		return choose_runtimes(options, value, diag);
	case IMAGES_DIR:
		options->inject.images_dir = value;
		break;
	case ALL_CODE:
		options->inject.all = true;
		break;
	case SEARCH_DIR:
		jit_words__add(&options->search_dirs, value);
		break;
	case MANY_FILES:
		return refuse(diag, "--switch-output and --timestamp-filename are not supported; %s",
			      "use perf record, then perf jit inject on each file");
	default:
		break;
	}
	return JIT_GO_ON;
}

/* One word of the command line, and the next if that is its value. */
struct word {
	char **at;
	bool took_next, is_ours;
};

static int apply_with_next(struct jit_record_options *options, int key, struct word *word,
			   struct jit_diag *diag)
{
	if (!word->at[1] || (word->is_ours && !word->at[1][0]))
		return refuse(diag, "a value must follow %s", word->at[0]);
	word->took_next = true;
	return apply(options, key, word->at[1], diag);
}

static int parse_name(struct jit_record_options *options, struct word *word, struct jit_diag *diag)
{
	const char *name = word->at[0] + 2, *end = strchrnul(name, '=');
	const struct known_option *option = find_by_name((struct jit_str){ name, end - name });

	if (!option && jit_str__starts(jit_str(name), "jit-"))
		return refuse(diag, "unknown option %s", word->at[0]);
	if (!option)
		return JIT_GO_ON;
	word->is_ours = option->key >= NO_CALL_GRAPH;
	if (word->is_ours && option->takes_value && !strcmp(end, "="))
		return refuse(diag, "a value must follow %s", word->at[0]);
	if (option->takes_value && !*end)
		return apply_with_next(options, option->key, word, diag);
	return apply(options, option->key, *end ? end + 1 : "", diag);
}

static int parse_letters(struct jit_record_options *options, struct word *word,
			 struct jit_diag *diag)
{
	int status = JIT_GO_ON;

	for (const char *at = word->at[0] + 1; *at && status == JIT_GO_ON; at++) {
		if (strchr(LETTERS_WITH_OPTIONAL_VALUE, *at))
			break;
		if (letter_takes_value(*at))
			return at[1] ? apply(options, *at, at + 1, diag) :
				       apply_with_next(options, *at, word, diag);
		status = apply(options, *at, "", diag);
	}
	return status;
}

int jit_record_options__parse(struct jit_record_options *options, int argc, char **argv,
			      struct jit_diag *diag)
{
	int i = 1;

	*options = (struct jit_record_options){ .inject.output = "perf.data", .runtimes = ~0U };
	while (i < argc && argv[i][0] == '-' && strcmp(argv[i], "--")) {
		struct word word = { .at = &argv[i] };
		int status = argv[i][1] == '-' ? parse_name(options, &word, diag) :
						 parse_letters(options, &word, diag);

		if (status != JIT_GO_ON)
			return status;
		for (int end = i + 1 + word.took_next; i < end; i++) {
			if (!word.is_ours)
				jit_words__add(&options->for_perf, argv[i]);
		}
	}
	i += i < argc && !strcmp(argv[i], "--");
	options->command = i < argc ? &argv[i] : NULL;
	options->inject.input = options->inject.output;

	if (options->for_perf.failed || options->search_dirs.failed)
		return run_out_of_memory(diag);
	if (!strcmp(options->inject.output, "-"))
		return refuse(diag, "the recording must go to a file");
	if (!options->command && !options->targets.count && !options->beyond_command)
		return refuse(diag, "name a command to run, or -p PID");
	return JIT_GO_ON;
}

void jit_record_options__free(struct jit_record_options *options)
{
	jit_array__free(&options->for_perf.list);
	jit_array__free(&options->search_dirs.list);
	jit_array__free(&options->targets);
}
