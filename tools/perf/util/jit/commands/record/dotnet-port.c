// SPDX-License-Identifier: GPL-2.0
/*
 * A connection carries one command and its answer. Each is a magic, a u16 of its total size, a u8
 * for the set of commands, a u8 for the command, two zeros and a payload, all little-endian.
 */
#include "dotnet-port.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include "../../base/cursor.h"
#include "../../base/file.h"

#define MAGIC "DOTNET_IPC_V1"
#define SET_PROCESS 0x04
#define SET_ANSWERS 0xff
#define ANSWER_OK 0x00
#define E_UNKNOWN_COMMAND 0x80131385
/* The map covers for the dump, which .NET 10 gives up at the first block of stubs that it makes. */
#define DUMP_AND_MAP 1
#define PATH_VARIABLE "DOTNET_PerfMapJitDumpPath"

enum command { SET_VARIABLE = 3, ENABLE_PERF_MAP = 5, DISABLE_PERF_MAP = 6 };

/* The name has the process's start time, which differs between time namespaces. So we search. */
static int find_socket(struct jit_dotnet_port *port)
{
	char path[PATH_MAX], prefix[PATH_MAX];
	const struct dirent *entry;
	int fd = -ENOENT;
	DIR *folder;

	jit_path(path, "/proc/self/fd/%d", port->peer.tmp);
	jit_path(prefix, "dotnet-diagnostic-%d-", port->peer.target.own_pid);
	folder = opendir(path);
	if (!folder)
		return -errno;
	while (fd < 0 && (entry = readdir(folder))) {
		if (!jit_str__starts(jit_str(entry->d_name), prefix))
			continue;
		snprintf(port->socket, sizeof(port->socket), "%s", entry->d_name);
		fd = jit_peer__dial(&port->peer, port->socket);
	}
	closedir(folder);
	if (fd < 0)
		return fd == -ECONNREFUSED ? -ENOENT : fd;
	close(fd);
	return 0;
}

int jit_dotnet_port__open(struct jit_dotnet_port *port, const struct jit_running *target)
{
	int err;

	if (!jit_running__variable(target, "TMPDIR", port->tmp) || port->tmp[0] != '/')
		jit_path(port->tmp, "/tmp");
	err = jit_peer__open(&port->peer, target, port->tmp);
	return err ? err : find_socket(port);
}

static struct jit_buf begin_message(enum command command)
{
	struct jit_buf message = { .swap = !JIT_HOST_IS_LITTLE };

	jit_buf__string(&message, jit_str(MAGIC));
	jit_buf__u16(&message, 0);
	jit_buf__u8(&message, SET_PROCESS);
	jit_buf__u8(&message, command);
	jit_buf__u16(&message, 0);
	return message;
}

static int read_answer(const struct jit_buf *answer)
{
	struct jit_cursor in = jit_cursor(answer->data, answer->size, !JIT_HOST_IS_LITTLE);
	const void *magic = jit_cursor__take(&in, sizeof(MAGIC));
	uint8_t set, kind;
	uint32_t result;

	jit_cursor__u16(&in);
	set = jit_cursor__u8(&in);
	kind = jit_cursor__u8(&in);
	jit_cursor__u16(&in);
	result = jit_cursor__u32(&in);
	if (!jit_cursor__ok(&in) || memcmp(magic, MAGIC, sizeof(MAGIC)) || set != SET_ANSWERS)
		return -EPROTO;
	if (kind == ANSWER_OK && !result)
		return 0;
	return result == E_UNKNOWN_COMMAND ? -ENOTSUP : -EIO;
}

/* Frees @message. */
static int ask(const struct jit_dotnet_port *port, struct jit_buf *message)
{
	int fd = jit_peer__dial(&port->peer, port->socket), err = fd;
	struct jit_buf answer = { 0 };

	if (fd >= 0) {
		jit_buf__set_u16(message, sizeof(MAGIC), message->size);
		err = jit_peer__exchange(&port->peer, fd, message, &answer);
		close(fd);
	}
	if (!err)
		err = read_answer(&answer);
	jit_buf__free(&answer);
	jit_buf__free(message);
	return err;
}

/* Takes a character off @text, which is not empty. A stray byte counts as one. */
static uint32_t take_character(struct jit_str *text)
{
	size_t size = jit_utf8_size(*text);
	uint32_t character = (uint8_t)text->data[0];

	if (size > 1)
		character &= 0xff >> (size + 1);
	for (size_t i = 1; i < size; i++)
		character = character << 6 | (text->data[i] & 0x3f);
	*text = jit_str__after(*text, jit_max(size, 1));
	return character;
}

/* A string is a count of UTF-16 units, with its NUL, and then those. NULL has a count of 0. */
static void append_string(struct jit_buf *message, const char *string)
{
	size_t start = message->size;

	jit_buf__u32(message, 0);
	if (!string)
		return;
	for (struct jit_str text = jit_str(string); text.size;) {
		uint32_t character = take_character(&text);

		if (character > UINT16_MAX) {
			jit_buf__u16(message, 0xd800 | (character - 0x10000) >> 10);
			character = 0xdc00 | (character & 0x3ff);
		}
		jit_buf__u16(message, character);
	}
	jit_buf__u16(message, 0);
	jit_buf__set_u32(message, start, (message->size - start - sizeof(uint32_t)) / sizeof(uint16_t));
}

/* A @value of NULL unsets the variable. */
static int set_variable(const struct jit_dotnet_port *port, const char *name, const char *value)
{
	struct jit_buf message = begin_message(SET_VARIABLE);

	append_string(&message, name);
	append_string(&message, value);
	return ask(port, &message);
}

static int enable(const struct jit_dotnet_port *port)
{
	struct jit_buf message = begin_message(ENABLE_PERF_MAP);

	jit_buf__u32(&message, DUMP_AND_MAP);
	return ask(port, &message);
}

/* The runtime reads the variable as it begins to log, so the program's own value can go back. */
int jit_dotnet_port__start_logs(const struct jit_dotnet_port *port, const char *folder)
{
	char theirs[PATH_MAX];
	bool was_set = jit_running__variable(&port->peer.target, PATH_VARIABLE, theirs);
	int err = set_variable(port, PATH_VARIABLE, folder);

	if (!err)
		err = enable(port);
	set_variable(port, PATH_VARIABLE, was_set ? theirs : NULL);
	return err;
}

int jit_dotnet_port__stop_logs(const struct jit_dotnet_port *port)
{
	struct jit_buf message = begin_message(DISABLE_PERF_MAP);

	return ask(port, &message);
}
