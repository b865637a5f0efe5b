# SPDX-License-Identifier: GPL-2.0
#
# Dependencies, the demo, lint and benchmarks. See perf-jit-building.txt.

DEPS ?= build test slow
deps:
	$(Q)scripts/install-deps.sh $(DEPS)

demo: $(BUILD)/perf-jit
	$(Q)scripts/demo.sh $< $(BUILD)/demo

LINT_KERNEL := $(call debian_kernel,6.12)
LINT_FLAGS = $(subst ',,$(ALL_CPPFLAGS)) -std=gnu11 $(WARNINGS) -Werror -I$(SRC)/libjitdump \
	$(JDK_CPPFLAGS) $(LINT_CPPFLAGS)
lint: $(LINT_KERNEL)/Makefile
	$(Q)BUILD=$(BUILD) CHECKPATCH=$(LINT_KERNEL)/scripts/checkpatch.pl \
		LINT_FLAGS='$(LINT_FLAGS)' scripts/lint.sh $(LINT_FILES)

# The lists are complete only once every part's file has been read.
.SECONDEXPANSION:
bench: all perf-stock $$(BENCH_TOOLS)
	$(Q)status=0; for bench in $(call chosen,$(BENCHES)); do \
		echo "# $$bench"; \
		BUILD=$(abspath $(BUILD)) PERF=$(or $(PERF),$(abspath $(BUILD))/perf-stock) $$bench || \
			status=1; \
	done; exit $$status

.PHONY: deps demo lint bench
