# SPDX-License-Identifier: GPL-2.0
#
# A whole perf, from a kernel tree that is only read. See perf-jit-building.txt.
#
#   KERNEL=PATH      a kernel tree, or the version of one of Debian's linux-source packages (6.12)
#   LEAN=1           leave out the features that are slow to build and that no test uses
#   PERF_MAKE=WORDS  more settings for perf's own make

KERNEL ?= 6.12
TREES := $(BUILD)/trees
debian_kernel = $(BUILD)/linux/$(1)
is_version = $(if $(wildcard $(1)/.),,$(shell echo '$(1)' | grep -xE '[0-9]+\.[0-9]+'))
KERNEL_PATH := $(patsubst ~/%,$(HOME)/%,$(KERNEL))
KERNEL_DIR := $(if $(call is_version,$(KERNEL)),$(call debian_kernel,$(KERNEL)),$(KERNEL_PATH))
KERNEL_READY := $(if $(call is_version,$(KERNEL)),$(KERNEL_DIR)/Makefile)

LEAN_FLAGS := NO_LIBPYTHON=1 NO_LIBPERL=1 NO_JEVENTS=1 NO_LIBBPF=1 NO_SLANG=1
PERF_FLAGS = NO_SHELLCHECK=1 LIBTRACEEVENT_DYNAMIC=1 $(if $(WERROR),,WERROR=0) $(if $(V),V=1)
OUR_PERF_FLAGS = $(PERF_FLAGS) $(if $(LEAN),$(LEAN_FLAGS)) $(PERF_MAKE)

IN_PERF_ENGINE = $(ENGINE_SOURCES) $(SRC)/util/jit/perf-hook.c \
	$(addprefix $(SRC)/util/jit/commands/,inject.c second-pass.c spawn.c)
IN_PERF_SUITES = $(filter-out %/main.c,$(SUITE_SOURCES)) $(SRC)/tests/jit/perf-suite.c

# $(call wire,ACTION,KERNEL,OUT)
wire = python3 -B scripts/kernel/wire.py $(1) '$(2)' $(3) --version $(VERSION) \
	--engine $(IN_PERF_ENGINE:$(SRC)/%=%) --suites $(IN_PERF_SUITES:$(SRC)/%=%)
BUILD_PERF = CCACHE_DIR=$(or $(CCACHE_DIR),$(abspath $(BUILD))/ccache) scripts/kernel/build.sh

# perf's make is slow to find that it has nothing to do, so these goals run it only after a change
# to the sources or settings. `make perf` always does, and so notices newly installed libraries.
test-slow bench install-perf: IF_CHANGED := --if-changed

# $(call build_perf,ACTION,KERNEL,FLAGS)
define build_perf
	$(call say,PERF)
	$(Q)$(call wire,$(1),$(2),$(TREES)/$(@F)/src)
	$(Q)$(BUILD_PERF) $(IF_CHANGED) $(TREES)/$(@F) $(3)
	$(Q)cmp -s $(TREES)/$(@F)/obj/perf $@ || install $(TREES)/$(@F)/obj/perf $@
endef

.SECONDEXPANSION:
.PRECIOUS: $(BUILD)/linux/%/Makefile
$(BUILD)/linux/%/Makefile: $$(wildcard /usr/src/linux-source-$$*.tar.xz)
	$(call say,UNPACK)
	$(Q)scripts/kernel/unpack.sh $* $(@D)

$(BUILD)/perf: $(KERNEL_READY) FORCE
	$(call build_perf,stage,$(KERNEL_DIR),$(OUR_PERF_FLAGS))

$(BUILD)/perf-libdw: $(KERNEL_READY) FORCE
	$(call build_perf,stage,$(KERNEL_DIR),$(OUR_PERF_FLAGS) NO_LIBUNWIND=1)

# The oldest tree that we support, for the tests.
$(BUILD)/perf-6.1: $(call debian_kernel,6.1)/Makefile FORCE
	$(call build_perf,stage,$(<D),$(OUR_PERF_FLAGS))

# What we are measured against. Its jitdump.c draws a warning in some stable kernels.
$(BUILD)/perf-stock: $(call debian_kernel,6.12)/Makefile
	$(call build_perf,stage-stock,$(<D),$(PERF_FLAGS) $(LEAN_FLAGS) CFLAGS_jitdump.o=-Wno-error)
	$(Q)touch $@

$(BUILD)/libperf-jvmti-stock.so: $(BUILD)/perf-stock
	$(Q)install $(TREES)/perf-stock/obj/libperf-jvmti.so $@

perf: $(BUILD)/perf
perf-libdw: $(BUILD)/perf-libdw
perf-stock: $(BUILD)/perf-stock $(BUILD)/libperf-jvmti-stock.so

install-perf: $(BUILD)/perf
	$(Q)$(BUILD_PERF) $(TREES)/perf $(OUR_PERF_FLAGS) prefix=$(prefix) \
		DESTDIR=$(abspath $(DESTDIR)) install-tools

PATCHES ?= $(BUILD)/patches
patches: $(KERNEL_READY)
	$(Q)$(call wire,patches,$(KERNEL_DIR),$(PATCHES))

SLOW_TEST_TOOLS += $(addprefix $(BUILD)/,perf perf-libdw perf-6.1 perf-stock)

FORCE:
.PHONY: perf perf-libdw perf-stock install-perf patches FORCE
