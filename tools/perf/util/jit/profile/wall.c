// SPDX-License-Identifier: GPL-2.0
#include "wall.h"

uint32_t jit_dataset__find_time(const struct jit_dataset *data, bool has_waits)
{
	for (uint32_t i = 0; i < data->events.count; i++) {
		const struct jit_data_event *event = &data->events.at[i];

		if (event->is_time && event->has_waits == has_waits && event->sampled[0])
			return i;
	}
	return JIT_NONE;
}

static int copy_samples(struct jit_dataset *data, uint32_t cpu, uint32_t waiting, uint32_t *copies)
{
	uint32_t entries = data->entries.count, moments = data->moments.count;
	int err = 0;

	for (uint32_t i = 0; i < entries && !err; i++) {
		struct jit_data_entry entry = data->entries.at[i];

		copies[i] = entry.event == cpu || entry.event == waiting ? data->entries.count : JIT_NONE;
		entry.event = data->events.count - 1;
		if (copies[i] != JIT_NONE)
			err = jit_dataset__add_entry(data, &entry);
	}
	for (uint32_t i = 0; i < moments && !err; i++) {
		struct jit_data_moment moment = data->moments.at[i];

		moment.entry = copies[moment.entry];
		if (moment.entry != JIT_NONE)
			err = jit_array__push(&data->moments, moment);
	}
	return err;
}

int jit_dataset__add_wall(struct jit_dataset *data)
{
	uint32_t cpu = jit_dataset__find_time(data, false), waiting = jit_dataset__find_time(data, true);
	uint32_t *copies;
	struct jit_data_event wall = { .is_time = true, .has_waits = true, .is_wall = true };
	int err;

	if (cpu == JIT_NONE || waiting == JIT_NONE)
		return 0;
	copies = calloc(data->entries.count, sizeof(*copies));
	err = copies ? jit_dataset__add_text(data, jit_str(JIT_WALL_EVENT), &wall.name) : -ENOMEM;
	if (!err)
		err = jit_array__push(&data->events, wall);
	if (!err)
		err = copy_samples(data, cpu, waiting, copies);
	free(copies);
	return err;
}
