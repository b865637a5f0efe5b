// SPDX-License-Identifier: GPL-2.0
/* Creates two files, one of them named as a log of node's is, and prints their modes. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef OWN_OPTIONS
const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
	return "detect_leaks=0";
}
#endif

static unsigned int take_mode(const char *path)
{
	struct stat st;

	return stat(path, &st) || unlink(path) ? 0 : st.st_mode & 0777;
}

int main(void)
{
	char dump[64];
	FILE *file;
	int fd;

	umask(022);
	snprintf(dump, sizeof(dump), "./jit-%d.dump", getpid());
	fd = open(dump, O_WRONLY | O_CREAT | O_EXCL, 0660);
	file = fopen("text", "w");
	if (fd < 0 || !file || fwrite("text", 1, 4, file) != 4 || fclose(file))
		return 1;
	printf("%o %o %d\n", take_mode(dump), take_mode("text"), fd);
	return close(fd);
}
