# SPDX-License-Identifier: GPL-2.0
#
# The Java agent. JDIR=DIR names the JDK whose headers are used; any of them serves every JVM.

JDIR ?= $(patsubst %/include/jvmti.h,%,$(firstword $(wildcard $(addsuffix /include/jvmti.h, \
	$(JAVA_HOME) $(patsubst %/bin/javac,%,$(realpath $(shell command -v javac))) /usr/lib/jvm/*))))
JDIR := $(JDIR)
HAVE_JDK := $(wildcard $(JDIR)/include/jvmti.h)
JDK_CPPFLAGS := -isystem $(JDIR)/include -isystem $(JDIR)/include/linux

JVMTI := $(SRC)/jvmti
JVMTI_SOURCES := $(wildcard $(JVMTI)/*.c)
JVMTI_BASE_SOURCES := $(addprefix $(SRC)/util/jit/base/,array.c buf.c)
JVMTI_OBJECTS := $(call objects,$(JVMTI_SOURCES)) \
	$(JVMTI_BASE_SOURCES:$(SRC)/%.c=$(BUILD)/obj/jvmti/shared/%.o)

$(BUILD)/obj/jvmti/%.o: ALL_CFLAGS += -fPIC -fvisibility=hidden
$(BUILD)/obj/jvmti/%.o: ALL_CPPFLAGS += $(JDK_CPPFLAGS)

$(BUILD)/obj/jvmti/shared/%.o: $(SRC)/%.c
	$(call say,CC)
	$(Q)$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

# The JVM unloads an agent whose attach fails, when events may already be on their way to it.
$(BUILD)/libperf-jvmti.so: $(JVMTI)/agent.map $(JVMTI_OBJECTS) $(LIBJITDUMP_A)
	$(call say,LINK)
	$(Q)$(CC) -shared $(ALL_LDFLAGS) -Wl,-soname,$(@F) -Wl,--version-script,$< -Wl,-z,nodelete \
		-o $@ $(filter-out $<,$^) -pthread -ldl

TEST_TOOLS += $(BUILD)/jvmti-tests
TESTS += $(BUILD)/jvmti-tests

$(BUILD)/jvmti-tests: $(call objects,$(addprefix $(JVMTI)/,names.c options.c smap.c) \
		$(JVMTI_BASE_SOURCES) $(HARNESS_SOURCES) $(SRC)/util/jit/base/text.c \
		$(filter-out %/witness.c,$(wildcard $(SRC)/tests/jvmti/*.c)))
	$(call link,-pthread)

# The tests' own agent. It has no sanitizers, so any JVM can load it.
$(BUILD)/libjvmti-witness.so: $(SRC)/tests/jvmti/witness.c
	$(call say,LINK)
	$(Q)$(CC) $(ALL_CPPFLAGS) $(JDK_CPPFLAGS) $(WARNINGS) $(CFLAGS) -fPIC -shared -o $@ $<

ifdef HAVE_JDK
PRODUCTS += $(BUILD)/libperf-jvmti.so
SLOW_TEST_TOOLS += $(BUILD)/libjvmti-witness.so
else
all: no-jdk
no-jdk:
	@echo 'note: no JDK found, so the Java agent is not built; install one, or set JDIR'
.PHONY: no-jdk
endif
