# SPDX-License-Identifier: GPL-2.0
#
# A whole perf, from a kernel tree that is only read. See perf-jit-building.txt.
#
#   KERNEL=PATH      a kernel tree, or the version of one of Debian's linux-source packages (6.12)
#   WITHOUT=NAMES    fixes of perf's own faults to leave out, if the tree does not take them
#   LEAN=1           leave out the features that are slow to build and that no test uses
#   QUICK=1          no optimising and no debug information, to halve a build's time (gcc)
#   PERF_MAKE=WORDS  more settings for perf's own make

KERNEL ?= 6.12
# The newest perf that we test with. Debian has it among the backports of this release.
NEWEST := 7.3
NEWEST_RELEASE := trixie
TREES := $(BUILD)/trees
debian_kernel = $(BUILD)/linux/$(1)
is_version = $(if $(wildcard $(1)/.),,$(shell echo '$(1)' | grep -xE '[0-9]+\.[0-9]+'))
KERNEL_PATH := $(patsubst ~/%,$(HOME)/%,$(KERNEL))
KERNEL_DIR := $(if $(call is_version,$(KERNEL)),$(call debian_kernel,$(KERNEL)),$(KERNEL_PATH))
KERNEL_READY := $(if $(call is_version,$(KERNEL)),$(KERNEL_DIR)/Makefile)

LEAN_FLAGS := NO_LIBPYTHON=1 NO_LIBPERL=1 NO_JEVENTS=1 NO_LIBBPF=1 NO_SLANG=1
# These leave out only checks and a workload of perf's own tests, which some toolchains fail on.
PERF_FLAGS = NO_SHELLCHECK=1 NO_RUST=1 LIBTRACEEVENT_DYNAMIC=1 $(if $(WERROR),,WERROR=0) $(if $(V),V=1) \
	$(if $(QUICK),DEBUG=1 EXTRA_CFLAGS=-gtoggle)
OUR_PERF_FLAGS = $(PERF_FLAGS) $(if $(LEAN),$(LEAN_FLAGS)) $(PERF_MAKE)

# $(call wire,ACTION,KERNEL,OUT)
wire = python3 -B scripts/kernel/wire.py $(1) '$(2)' $(3) --version $(VERSION) --without $(WITHOUT)
BUILD_PERF = CCACHE_DIR=$(or $(CCACHE_DIR),$(abspath $(BUILD))/ccache) scripts/kernel/build.sh

# perf's make is slow to find that it has nothing to do, so these goals run it only after a change
# to the sources or settings. `make perf` always does, and so notices newly installed libraries.
test-slow test-kernel bench install-perf: IF_CHANGED := --if-changed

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
	$(Q)scripts/kernel/unpack.sh $* $(@D) $(if $(filter $(NEWEST),$*),$(NEWEST_RELEASE))

$(BUILD)/perf: $(KERNEL_READY) FORCE
	$(call build_perf,stage,$(KERNEL_DIR),$(OUR_PERF_FLAGS))

$(BUILD)/perf-libdw: $(KERNEL_READY) FORCE
	$(call build_perf,stage,$(KERNEL_DIR),$(OUR_PERF_FLAGS) NO_LIBUNWIND=1)

# The oldest and the newest tree that we support, for the tests.
$(BUILD)/perf-6.1 $(BUILD)/perf-$(NEWEST): $(BUILD)/perf-%: $(call debian_kernel,%)/Makefile FORCE
	$(call build_perf,stage,$(<D),$(OUR_PERF_FLAGS))

# Debian's own build of the newest perf, with the libraries of its release.
$(BUILD)/newest/perf:
	$(call say,FETCH)
	$(Q)scripts/unpack-debs.sh -b $(NEWEST_RELEASE) -d $(@D)/root linux-perf
	$(Q)install scripts/kernel/run-unpacked.sh $@

# What we are measured against. Its jitdump.c draws a warning in some stable kernels.
$(BUILD)/perf-stock: $(call debian_kernel,6.12)/Makefile
	$(call build_perf,stage-stock,$(<D),$(PERF_FLAGS) $(LEAN_FLAGS) CFLAGS_jitdump.o=-Wno-error)
	$(Q)touch $@

$(BUILD)/libperf-jvmti-stock.so: $(BUILD)/perf-stock
	$(Q)install $(TREES)/perf-stock/obj/libperf-jvmti.so $@

perf: $(BUILD)/perf
perf-libdw: $(BUILD)/perf-libdw
perf-newest: $(BUILD)/newest/perf
perf-stock: $(BUILD)/perf-stock $(BUILD)/libperf-jvmti-stock.so

install-perf: $(BUILD)/perf
	$(Q)$(BUILD_PERF) $(TREES)/perf $(OUR_PERF_FLAGS) prefix=$(prefix) \
		DESTDIR=$(abspath $(DESTDIR)) install-tools

PATCHES ?= $(BUILD)/patches
patches: $(KERNEL_READY)
	$(Q)$(call wire,patches,$(KERNEL_DIR),$(PATCHES))

TEST_PERFS := $(addprefix $(BUILD)/,perf-stock perf perf-6.1 perf-$(NEWEST) newest/perf)
SLOW_TEST_TOOLS += $(TEST_PERFS)
test-perfs: $(TEST_PERFS)

# The slow tests of perf and of the series, with the builds that take too long for every change.
test-kernel: all $(BUILD)/jit-tests $(TEST_PERFS) $(BUILD)/perf-libdw
	$(Q)THOROUGH=1 TEST_TIMEOUT=7200 $(RUN_TESTS) \
		$(call chosen,$(wildcard $(SRC)/tests/shell/slow/jit-perf-*.sh))

FORCE:
.PHONY: perf perf-libdw perf-newest perf-stock install-perf patches test-perfs test-kernel FORCE
