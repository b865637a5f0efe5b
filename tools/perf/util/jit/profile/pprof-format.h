/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The numbers of the fields of pprof's profile.proto that we write or read, message by message.
 *
 * Those from PPROF_OURS on are our own, for what a dataset has and pprof lacks. Protocol buffers
 * have a reader skip the fields that it does not know, so other tools take no notice of them.
 */
#ifndef JIT_PROFILE_PPROF_FORMAT_H
#define JIT_PROFILE_PPROF_FORMAT_H

#define PPROF_OURS 100

enum { WIRE_NUMBER, WIRE_64_BITS, WIRE_BYTES, WIRE_32_BITS = 5 };

enum {
	PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE, PROFILE_MAPPING, PROFILE_LOCATION, PROFILE_FUNCTION,
	PROFILE_STRING, PROFILE_TIME = 9, PROFILE_DURATION, PROFILE_PERIOD_TYPE, PROFILE_PERIOD,
	PROFILE_DEFAULT_TYPE = 14,
	PROFILE_EVENT = PPROF_OURS,	/* its name in perf; for wall time, that of its CPU time */
};
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT, LABEL_NUMBER };
enum {
	MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7, MAPPING_HAS_FILES,
	MAPPING_HAS_LINES, MAPPING_HAS_INLINES,
};
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum {
	LINE_FUNCTION = 1, LINE_NUMBER,
	/* These are as in struct jit_data_frame. */
	LINE_KIND = PPROF_OURS, LINE_TIER, LINE_ROLE, LINE_LACKS_FILE,
};
enum {
	FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYSTEM_NAME, FUNCTION_FILE,
	/* These are as in struct jit_data_function. */
	FUNCTION_SHORT_NAME = PPROF_OURS, FUNCTION_LONG_NAME, FUNCTION_MODULE, FUNCTION_ORDINAL,
	FUNCTION_ORIGIN, FUNCTION_IS_UNNAMED, FUNCTION_IS_ANONYMOUS,
	FUNCTION_TWINS,		/* how many before it have both its long name and its module */
};

/* The columns of wall time. Any other event of ours has the first, and then its weight. */
enum { COLUMN_SAMPLES, COLUMN_CPU, COLUMN_WAITING, COLUMN_WALL, WALL_COLUMNS };

#endif /* JIT_PROFILE_PPROF_FORMAT_H */
