# SPDX-License-Identifier: GPL-2.0
#
# Fuzzing, and the test that fails each allocation in turn.
#
#   make fuzz [FUZZ_SECONDS=600] [FUZZ_TARGETS="dump map recording"]
#
# runs the targets side by side. Their corpora, logs and findings stay in $(BUILD)/fuzz.

FUZZ_SECONDS ?= 600
FUZZ_TARGETS ?= dump map recording
FUZZ_CC ?= clang

FUZZ_SRC := $(SRC)/tests/fuzz
SCENE_OBJECTS := $(call objects,$(FUZZ_SRC)/scene.c $(ENGINE_SOURCES) $(HARNESS_SOURCES) \
	$(SRC)/tests/jit/synth.c $(SRC)/tests/jit/synth-dump.c)
FUZZERS := $(addprefix $(BUILD)/fuzz-,dump map recording)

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
$(BUILD)/fuzz-recording: FUZZ_WRAPPED := jit_file__open jit_file__map jit_file__close jit_live__probe
$(FUZZERS): $(BUILD)/fuzz-%: $(call objects,$(FUZZ_SRC)/%.c $(FUZZ_SRC)/target.c $(ENGINE_SOURCES))
	$(call link,-fsanitize=fuzzer $(addprefix $(WRAP),$(FUZZ_WRAPPED)) $(ENGINE_LIBS))

$(BUILD)/fuzz-seeds: $(call objects,$(FUZZ_SRC)/seeds.c) $(SCENE_OBJECTS)
$(BUILD)/allocation-tests: $(call objects,$(FUZZ_SRC)/allocations.c $(FUZZ_SRC)/allocator.c) \
	$(SCENE_OBJECTS)
$(BUILD)/fuzz-seeds $(BUILD)/allocation-tests:
	$(call link,$(ENGINE_LIBS))

$(call objects,$(FUZZ_SRC)/allocator.c): ALL_CFLAGS += -fno-sanitize=all -fno-builtin

TESTS += $(BUILD)/allocation-tests
TEST_TOOLS += $(BUILD)/allocation-tests
