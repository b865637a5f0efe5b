// SPDX-License-Identifier: GPL-2.0
#include "request.h"

#include <limits.h>

#include "../../base/file.h"

#define refuse(diag, ...) jit_args__refuse(diag, "record", __VA_ARGS__)

/* The names of the runtimes go between the two. */
static const char usage_start[] =
	"usage: perf jit record [OPTIONS] [--] COMMAND [ARGS]\n"
	"       perf jit record [OPTIONS] -p PID [-- COMMAND]\n"
	"\n"
	"Records a program with its runtime's JIT log on, and names its JIT code.\n"
	"\n"
	"  -o, --output FILE         the recording to write (perf.data)\n"
	"  -p, --pid PID[,PID]       record running processes; Java and .NET need no restart\n"
	"      --wall                add the time that threads spend waiting\n"
	"      --loop TIME           write a pprof file for every TIME, to the folder of -o\n"
	"      --label KEY=VALUE     with --loop, label the samples; may be repeated\n"
	"      --keep TIME|SIZE      with --loop, remove the files beyond that, such as 7d or 1GB\n"
	"      --exec COMMAND        with --loop, run it with the path of each finished file\n"
	"      --call-graph MODE     fp, dwarf[,SIZE] or lbr (the cheapest that is whole)\n"
	"      --no-call-graph       record no stacks\n"
	"      --jit-stacks          resolve the stacks (unless you choose how they are taken)\n"
	"      --no-jit-stacks       keep the samples as perf took them\n"
	"      --jit-runtimes LIST   switch on only these, of\n"
	"                            ";
static const char usage_end[] =
	"; or none\n"
	"      --jit-images DIR      where the images go (FILE.jit)\n"
	"      --jit-all             make images of all code, sampled or not\n"
	"      --jit-no-source-maps  keep the names and lines of generated JavaScript\n"
	"      --jit-search DIR      also look in DIR for dumps and maps; may be repeated\n"
	"  -q, --quiet               print only warnings and errors\n"
	"  -v, --verbose             also print the settings and the perf command\n"
	"  -h, --help                show this text\n"
	"\n"
	"Every other option goes to perf record: see perf record -h.\n";

/* Options with no letter. From NO_CALL_GRAPH on they are ours alone. */
enum {
	OTHER = UCHAR_MAX + 1, CALL_GRAPH, BUILD_IDS, MANY_FILES, CONTROL, FOLDER, ALL_USER, OVERWRITE,
	NO_CALL_GRAPH, RUNTIMES, IMAGES_DIR, ALL_CODE, SEARCH_DIR, STACKS, NO_STACKS, NO_SOURCE_MAPS,
	WALL, LOOP, LABEL, KEEP, EXEC,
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
	{ "control", CONTROL, true },		{ "count", 'c', true },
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
	{ "vmlinux", OTHER, true },		{ "all-user", ALL_USER, false },
	{ "threads", FOLDER, false },		{ "kcore", FOLDER, false },
	{ "compression-level", 'z', false },	{ "overwrite", OVERWRITE, false },
	{ "jit-stacks", STACKS, false },	{ "no-jit-stacks", NO_STACKS, false },
	{ "jit-no-source-maps", NO_SOURCE_MAPS, false }, { "wall", WALL, false },
	{ "loop", LOOP, true },			{ "label", LABEL, true },
	{ "keep", KEEP, true },			{ "exec", EXEC, true },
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

static bool counts_time(const char *event)
{
	return !strcmp(event, "cpu-clock") || !strcmp(event, "task-clock") ||
	       !strcmp(event, "cycles") || !strcmp(event, "cpu-cycles");
}

static void print_usage(void)
{
	const char *separator = "";

	fputs(usage_start, stdout);
	for (const struct jit_runtime *const *row = jit_runtimes; *row; row++) {
		if (!(*row)->switch_on)
			continue;
		printf("%s%s", separator, (*row)->name);
		separator = ",";
	}
	fputs(usage_end, stdout);
}

/* From here on, functions return JIT_GO_ON or an exit status. */

static int run_out_of_memory(struct jit_diag *diag)
{
	jit_diag__conclude(diag, -ENOMEM);
	return EXIT_FAILURE;
}

static int add_targets(struct jit_request *request, const char *list, struct jit_diag *diag)
{
	for (const char *rest = list; rest;) {
		pid_t pid = jit_args__take_id(&rest);

		if (pid <= 0)
			return refuse(diag, "'%s' is not a list of pids", list);
		if (jit_array__push(&request->targets, pid))
			return run_out_of_memory(diag);
	}
	return JIT_GO_ON;
}

static int choose_runtimes(struct jit_request *request, const char *list,
			   struct jit_diag *diag)
{
	request->runtimes = 0;
	if (!strcmp(list, "none"))
		return JIT_GO_ON;
	do {
		struct jit_str name = { list, strcspn(list, ",") };
		const struct jit_runtime *runtime = jit_runtime__by_name(name);

		if (!runtime)
			return refuse(diag, "no runtime is called '%.*s'", (int)name.size,
				      name.data);
		if (!runtime->switch_on)
			return refuse(diag, "%s can't be switched on from outside; pass its switch yourself",
				      runtime->title);
		request->runtimes |= jit_runtime__bit(runtime);
		list += name.size;
	} while (*list++);
	return JIT_GO_ON;
}

static int apply(struct jit_request *request, int key, const char *value,
		 struct jit_diag *diag)
{
	switch (key) {
	case 'a': case 'C': case 'u': case 'G':
		request->beyond_command = true;
		break;
	case 'B': case BUILD_IDS:
		request->has_build_ids = true;
		break;
	case 'c': case 'F':
		request->has_rate = true;
		break;
	case 'e':
		request->has_event = true;
		request->has_rate |= names_tracepoint(value);
		request->has_other_events |= !counts_time(value);
		break;
	case 'g':
		request->has_frame_pointers |= !request->has_stacks;
		request->has_stacks = true;
		break;
	case CALL_GRAPH: case NO_CALL_GRAPH:
		request->has_frame_pointers = jit_str__starts(jit_str(value), "fp");
		request->has_copies = jit_str__starts(jit_str(value), "dwarf");
		request->has_stacks = true;
		break;
	case 'h':
		print_usage();
		return EXIT_SUCCESS;
	case 'k':
		request->has_clock = true;
		break;
	case 'm':
		request->has_buffer_size = true;
		break;
	case 'o':
		request->inject.output = value;
		request->has_output = true;
		break;
	case 'p': case 't':
		request->has_threads |= key == 't';
		return add_targets(request, value, diag);
	case 'q': case 'v':
		diag->verbosity = key == 'v' ? 1 : -1;
		break;
	case 'z': case OVERWRITE:
		request->has_compression = true;
		break;
	case CONTROL:
		request->has_control = true;
		break;
	case FOLDER:
		request->writes_folder = true;
		break;
	case ALL_USER:
		request->has_other_events = true;
		break;
	case STACKS: case NO_STACKS:
		request->inject.stacks = key == STACKS;
		request->has_resolving = true;
		break;
	case RUNTIMES:
		return choose_runtimes(request, value, diag);
	case IMAGES_DIR:
		request->inject.images_dir = value;
		break;
	case ALL_CODE:
		request->inject.all = true;
		break;
	case WALL:
		request->wall = true;
		break;
	case LOOP:
		return jit_loop_settings__set_interval(&request->loop, value, diag);
	case LABEL:
		return jit_loop_settings__add_label(&request->loop, value, diag);
	case KEEP:
		return jit_loop_settings__set_keep(&request->loop, value, diag);
	case EXEC:
		request->loop.exec = value;
		break;
	case NO_SOURCE_MAPS:
		request->inject.no_source_maps = true;
		break;
	case SEARCH_DIR:
		jit_words__add(&request->search_dirs, value);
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

static int apply_with_next(struct jit_request *request, int key, struct word *word,
			   struct jit_diag *diag)
{
	if (!word->at[1] || (word->is_ours && !word->at[1][0]))
		return refuse(diag, "a value must follow %s", word->at[0]);
	word->took_next = true;
	return apply(request, key, word->at[1], diag);
}

static int parse_name(struct jit_request *request, struct word *word, struct jit_diag *diag)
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
		return apply_with_next(request, option->key, word, diag);
	return apply(request, option->key, *end ? end + 1 : "", diag);
}

static int parse_letters(struct jit_request *request, struct word *word,
			 struct jit_diag *diag)
{
	int status = JIT_GO_ON;

	for (const char *at = word->at[0] + 1; *at && status == JIT_GO_ON; at++) {
		if (strchr(LETTERS_WITH_OPTIONAL_VALUE, *at))
			return apply(request, *at, "", diag);
		if (letter_takes_value(*at))
			return at[1] ? apply(request, *at, at + 1, diag) :
				       apply_with_next(request, *at, word, diag);
		status = apply(request, *at, "", diag);
	}
	return status;
}

static int check_loop(const struct jit_request *request, struct jit_diag *diag)
{
	const struct jit_loop_settings *loop = &request->loop;

	if (!loop->interval && (loop->keep_time || loop->keep_bytes || loop->exec || loop->labels.list.count))
		return refuse(diag, "--label, --keep and --exec go with --loop");
	if (loop->interval && !request->has_output)
		return refuse(diag, "--loop needs a folder: name one with -o");
	if (loop->interval && (request->wall || !request->inject.stacks || request->has_clock ||
			       request->has_compression || request->has_control || request->writes_folder))
		return refuse(diag, "--loop does not go with --wall, --no-jit-stacks, -k, -z, %s",
			      "--overwrite, --control, --threads or --kcore");
	return JIT_GO_ON;
}

int jit_request__parse(struct jit_request *request, int argc, char **argv,
			      struct jit_diag *diag)
{
	int i = 1;

	*request = (struct jit_request){ .inject.output = "perf.data", .runtimes = ~0U };
	while (i < argc && argv[i][0] == '-' && strcmp(argv[i], "--")) {
		struct word word = { .at = &argv[i] };
		int status = argv[i][1] == '-' ? parse_name(request, &word, diag) :
						 parse_letters(request, &word, diag);

		if (status != JIT_GO_ON)
			return status;
		for (int end = i + 1 + word.took_next; i < end; i++) {
			if (!word.is_ours)
				jit_words__add(&request->for_perf, argv[i]);
		}
	}
	i += i < argc && !strcmp(argv[i], "--");
	request->command = i < argc ? &argv[i] : NULL;
	if (!request->has_resolving)
		request->inject.stacks = !request->has_stacks || request->wall || request->loop.interval;

	if (request->wall && (!request->inject.stacks || request->has_control || request->writes_folder))
		return refuse(diag, "--wall does not go with --no-jit-stacks, --control, --threads or --kcore");
	if (request->for_perf.failed || request->search_dirs.failed || request->loop.labels.failed)
		return run_out_of_memory(diag);
	if (jit_path__is_stream(request->inject.output))
		return refuse(diag, "the recording must go to a file");
	if (!request->command && !request->targets.count && !request->beyond_command)
		return refuse(diag, "name a command to run, or -p PID");
	return check_loop(request, diag);
}

void jit_request__free(struct jit_request *request)
{
	jit_array__free(&request->for_perf.list);
	jit_array__free(&request->search_dirs.list);
	jit_array__free(&request->targets);
	jit_array__free(&request->loop.labels.list);
}
