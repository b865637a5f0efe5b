# SPDX-License-Identifier: GPL-2.0
#
# Fuzzing, and the test that fails each allocation in turn.
#
#   make fuzz [FUZZ_SECONDS=600] [FUZZ_TARGETS="dump map recording"]
#
# runs the targets side by side. Their corpora, logs and findings stay in $(BUILD)/fuzz.

FUZZ_SECONDS ?= 600
FUZZ_CC ?= clang

FUZZ_SRC := $(SRC)/tests/fuzz
# A target is a file there that defines libFuzzer's entry point.
ALL_FUZZ_TARGETS := $(basename $(notdir $(shell grep -l '^int LLVMFuzzerTestOneInput' $(FUZZ_SRC)/*.c)))
FUZZ_TARGETS ?= $(ALL_FUZZ_TARGETS)
SCENE_OBJECTS := $(call objects,$(FUZZ_SRC)/scene.c $(ENGINE_SOURCES) $(HARNESS_SOURCES) \
	$(SRC)/tests/jit/synth.c $(SRC)/tests/jit/synth-dump.c)
FUZZERS := $(addprefix $(BUILD)/fuzz-,$(ALL_FUZZ_TARGETS))

# The targets need the whole engine instrumented, so they have a build folder of their own.
fuzzers:
	$(Q)$(MAKE) --no-print-directory BUILD=$(BUILD)/fuzz CC=$(FUZZ_CC) SANITIZE=1 \
		CFLAGS='-O1 -g -fsanitize=fuzzer-no-link' \
		$(addprefix $(BUILD)/fuzz/fuzz-,seeds $(FUZZ_TARGETS))

fuzz: fuzzers
	$(Q)scripts/fuzz.sh $(BUILD)/fuzz $(BUILD)/fuzz '$(FUZZ_TARGETS)' \
		-max_total_time=$(FUZZ_SECONDS)

.PHONY: fuzzers fuzz
SLOW_TEST_TOOLS += fuzzers

WRAP := -Wl,--wrap=
# $(call wrapped,FILE): the functions that the targets replace, by defining __wrap_NAME.
wrapped = $(sort $(shell grep -oP '\b__wrap_\K\w+' $(1)))
$(FUZZERS): $(BUILD)/fuzz-%: $(call objects,$(addprefix $(FUZZ_SRC)/,%.c target.c files.c) \
		$(ENGINE_SOURCES))
	$(call link,-fsanitize=fuzzer $(addprefix $(WRAP),$(call wrapped,$(FUZZ_SRC)/files.c)) \
		$(ENGINE_LIBS))

$(BUILD)/fuzz-seeds: $(call objects,$(FUZZ_SRC)/seeds.c $(FUZZ_SRC)/python-image.c) $(SCENE_OBJECTS)
$(BUILD)/allocation-tests: $(call objects,$(FUZZ_SRC)/allocations.c $(FUZZ_SRC)/allocator.c) \
	$(SCENE_OBJECTS)
$(BUILD)/fuzz-seeds $(BUILD)/allocation-tests:
	$(call link,$(ENGINE_LIBS))

# The other targets need no view.
$(BUILD)/fuzz-pprof $(BUILD)/fuzz-seeds: $(call objects,$(addprefix $(SRC)/util/jit/views/,jsonl.c pprof.c))

$(call objects,$(FUZZ_SRC)/allocator.c): ALL_CFLAGS += -fno-sanitize=all -fno-builtin

TESTS += $(BUILD)/allocation-tests
TEST_TOOLS += $(BUILD)/allocation-tests
