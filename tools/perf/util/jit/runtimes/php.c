// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "env.h"
#include "roles.h"
#include "runtimes.h"

#define JIT_PHP_SWITCH "opcache.jit_debug=48"
/* The same, spelled so that it can be told from the user's. */
#define OUR_ARGUMENT "-dopcache.jit_debug=060"

/* An empty item in PHP_INI_SCAN_DIR stands for the folder that PHP reads by default. */
static int switch_php(const struct jit_switches *switches, struct jit_diag *diag)
{
	char path[PATH_MAX];
	bool written;
	FILE *file;

	snprintf(path, sizeof(path), "%s/perf-jit.ini", switches->settings);
	file = fopen(path, "wxe");
	if (!file)
		return jit_diag__errno(diag, "cannot create %s", path);
	written = !fchmod(fileno(file), 0644) && fputs(JIT_PHP_SWITCH "\n", file) >= 0;
	if (fclose(file) || !written)
		return jit_diag__errno(diag, "cannot write %s", path);

	snprintf(path, sizeof(path), "%s%s", switches->settings,
		 getenv("PHP_INI_SCAN_DIR") ? "" : ":");
	return jit_env__prepend("PHP_INI_SCAN_DIR", path, ":", diag);
}

/* `php -n` reads no settings file, ours included. */
static const char *const *more_php_arguments(char *const *command)
{
	static const char *const words[] = { OUR_ARGUMENT, NULL };

	while (*++command) {
		if (!strcmp(*command, "-n") || !strcmp(*command, "--no-php-ini"))
			return words;
	}
	return NULL;
}

/* PHP writes "JIT$function", and for each trace in it "TRACE-7$function$line". */
static bool parse_php_name(struct jit_str text, struct jit_name *name)
{
	const char *first = memchr(text.data, '$', text.size);
	const char *last = memrchr(text.data, '$', text.size);

	if (jit_str__starts(text, "TRACE-") && first && last > first + 1)
		name->function = (struct jit_str){ first + 1, last - first - 1 };
	else if (text.size == strlen("JIT$") || !jit_str__take(&name->function, "JIT$"))
		return false;
	/* Before PHP 8.4, all closures have this name. */
	if (jit_str__ends(name->function, "{closure}"))
		name->identity = JIT_IDENTITY_CODE;
	return true;
}

const struct jit_runtime jit_runtime_php = {
	.name = "php",
	.title = "PHP",
	.roles = &jit_roles_php,
	.files = JIT_TEXTS("php", "php-cgi", "php-fpm", "libphp"),
	.user_switch = "-d " JIT_PHP_SWITCH " and opcache's JIT on",
	.switch_on = switch_php,
	.variable = "PHP_INI_SCAN_DIR",
	.more_arguments = more_php_arguments,
	.our_argument = OUR_ARGUMENT,
	.logs = JIT_LOG_FILES({ "/tmp/jit-PID.dump", .asked_by = "*opcache.jit_debug=*" },
			      { "/tmp/perf-PID.map", .asked_by = "*opcache.jit_debug=*" }),
	/* It loads opcache with RTLD_DEEPBIND, which binds that straight to the C library. */
	.creates_logs_unseen = true,
	.symbol = "php_module_startup",
	/* Its code keeps other things in that register, and perf drops the chains that come of it. */
	.needs_dwarf = true,
	.parse_name = parse_php_name,
	.interpreter = JIT_TEXTS("execute_ex", "ZEND_*_HANDLER"),
	/* A PHP that has a buffer for its JIT logs these, even with opcache.jit=off. */
	.stubs = JIT_TEXTS("JIT$$*"),
	.for_lines = "none: PHP writes no line tables",
	.for_empty_log = "its JIT takes -d opcache.enable_cli=1 -d opcache.jit_buffer_size=64M -d opcache.jit=tracing",
};
