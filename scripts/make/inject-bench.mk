# SPDX-License-Identifier: GPL-2.0
#
# The benchmark of inject: `make bench ONLY=inject`. Its main.py lists the settings.

INJECT_BENCH := $(SRC)/bench/jit/inject

BENCHES += $(INJECT_BENCH)/main.py
BENCH_TOOLS += $(BUILD)/bench-synth $(BUILD)/perf
TEST_TOOLS += $(BUILD)/bench-synth

$(BUILD)/bench-synth: $(call objects,$(wildcard $(INJECT_BENCH)/*.c) $(SRC)/util/jit/base/buf.c)
	$(call say,LINK)
	$(Q)$(CC) $(ALL_LDFLAGS) -o $@ $^
