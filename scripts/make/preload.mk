# SPDX-License-Identifier: GPL-2.0
#
# The library that record preloads. It enters programs of any C library, so it has no sanitizers,
# and is linked without libc: its symbols then ask for no version. Before glibc 2.34, dlsym() was
# in libdl.

PRELOAD := $(BUILD)/libperf-jit-logs.so
PRODUCTS += $(PRELOAD)

$(PRELOAD): $(wildcard $(SRC)/preload/*.[ch])
	$(call say,LINK)
	$(Q)$(CC) -D_GNU_SOURCE -std=gnu11 $(WARNINGS) $(CFLAGS) -U_FORTIFY_SOURCE -fno-stack-protector \
		-fPIC -fvisibility=hidden -shared -nostdlib -o $@ $(filter %.c,$^) \
		-Wl,--no-as-needed -l:libdl.so.2

# record searches options in the same way.
$(BUILD)/perf-jit: $(call objects,$(SRC)/preload/options.c)
