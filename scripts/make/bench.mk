# SPDX-License-Identifier: GPL-2.0
#
# `make bench`. ONLY=WORD chooses among the benchmarks, and each lists its own settings.

BENCH := $(SRC)/bench/jit
BENCHES := $(BENCH)/inject/main.py $(if $(HAVE_JDK),$(BENCH)/java-agent.sh) $(BUILD)/bench-logging \
	$(BENCH)/runtimes.sh $(BENCH)/python.sh $(BENCH)/loop.py
BENCH_TOOLS := $(addprefix $(BUILD)/,bench-synth bench-logging perf) \
	$(if $(HAVE_JDK),$(BUILD)/libjvmti-witness.so)

TEST_TOOLS += $(BUILD)/bench-synth

$(BUILD)/bench-synth: $(call objects,$(wildcard $(BENCH)/inject/*.c) $(SRC)/util/jit/base/buf.c)
$(BUILD)/bench-logging: $(call objects,$(BENCH)/logging.c) $(LIBJITDUMP_A)
$(BUILD)/bench-synth $(BUILD)/bench-logging:
	$(call link,-pthread)

bench: all perf-stock $(BENCH_TOOLS)
	$(Q)status=0; for bench in $(call chosen,$(BENCHES)); do \
		echo "# $$bench"; \
		BUILD=$(abspath $(BUILD)) PERF=$(or $(PERF),$(abspath $(BUILD))/perf-stock) $$bench || \
			status=1; \
	done; exit $$status

.PHONY: bench
