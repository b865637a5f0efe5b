# SPDX-License-Identifier: GPL-2.0
#
# libjitdump and libopagent. `make libraries` builds only these, and needs only libc.

LIBJITDUMP := $(SRC)/libjitdump
LIBJITDUMP_SOURCES := $(filter-out %/opagent.c,$(wildcard $(LIBJITDUMP)/*.c))
LIBJITDUMP_OBJECTS := $(call objects,$(LIBJITDUMP_SOURCES))
LIBJITDUMP_A := $(BUILD)/libjitdump.a

LIBRARY_SHARED := $(BUILD)/libjitdump.so.1 $(BUILD)/libopagent.so.1
LIBRARY_LINKS := $(LIBRARY_SHARED:.1=)
LIBRARY_HEADERS := $(LIBJITDUMP)/jitdump.h $(LIBJITDUMP)/opagent.h

# $(call fill_pc,PREFIX,LIBDIR,INCLUDEDIR) prints the pkg-config file.
fill_pc = sed -e 's|@PREFIX@|$(1)|; s|@LIBDIR@|$(2)|; s|@INCLUDEDIR@|$(3)|' \
	-e 's|@VERSION@|$(VERSION)|' $(LIBJITDUMP)/libjitdump.pc.in

LIBRARY_PRODUCTS := $(LIBRARY_SHARED) $(LIBRARY_LINKS) $(LIBJITDUMP_A) $(BUILD)/libjitdump.pc
PRODUCTS += $(LIBRARY_PRODUCTS)

libraries: $(LIBRARY_PRODUCTS)
.PHONY: libraries

$(BUILD)/obj/libjitdump/%.o: ALL_CFLAGS += -fPIC -fno-semantic-interposition

$(LIBJITDUMP_A): $(LIBJITDUMP_OBJECTS)
	$(call say,AR)
	$(Q)rm -f $@ && $(AR) rcs $@ $^

# libopagent has its own copy of libjitdump, so it loads from wherever it is put.
$(BUILD)/libopagent.so.1: $(call objects,$(LIBJITDUMP)/opagent.c)
$(LIBRARY_SHARED): $(BUILD)/%.so.1: $(LIBJITDUMP)/%.map $(LIBJITDUMP_OBJECTS)
	$(call say,LINK)
	$(Q)$(CC) -shared $(ALL_LDFLAGS) -Wl,-soname,$(@F) -Wl,--version-script,$(filter %.map,$^) \
		-Wl,-z,nodelete -o $@ $(filter %.o,$^) -pthread

$(LIBRARY_LINKS): %: %.1
	$(Q)ln -sf $(<F) $@

# This one describes the build folder.
$(BUILD)/libjitdump.pc: $(LIBJITDUMP)/libjitdump.pc.in Makefile.perf
	$(call say,GEN)
	$(Q)$(call fill_pc,$(abspath $(BUILD)),$(abspath $(BUILD)),$(abspath $(LIBJITDUMP))) >$@

LIBRARY_TEST_SOURCES := $(wildcard $(SRC)/tests/libjitdump/*.c) $(HARNESS_SOURCES)
LIBRARY_CLIENTS := $(BUILD)/example-toy $(BUILD)/library-tables

TESTS += $(BUILD)/library-tests
TEST_TOOLS += $(BUILD)/library-tests $(BUILD)/library-tests-tsan $(BUILD)/opagent-client \
	$(LIBRARY_CLIENTS)

$(BUILD)/obj/tests/libjitdump/%.o $(BUILD)/obj/libjitdump/examples/%.o \
$(BUILD)/obj/tests/workloads/jit/library-tables.o: ALL_CPPFLAGS += -I$(LIBJITDUMP)

$(BUILD)/example-toy: $(call objects,$(LIBJITDUMP)/examples/toy.c)
$(BUILD)/library-tables: $(call objects,$(SRC)/tests/workloads/jit/library-tables.c)
$(LIBRARY_CLIENTS): $(LIBRARY_LINKS)
	$(call say,LINK)
	$(Q)$(CC) $(ALL_LDFLAGS) -o $@ $(filter %.o,$^) -L$(BUILD) -ljitdump -Wl,-rpath,'$$ORIGIN'

# Linked by the C compiler, whose sanitizer runtime the library was built for.
$(BUILD)/opagent-client: $(SRC)/tests/workloads/jit/opagent-client.cpp $(LIBRARY_LINKS)
	$(call say,CXX)
	$(Q)$(CC) -std=c++14 -Wall -Wextra $(if $(WERROR),-Werror) -I$(LIBJITDUMP) $(ALL_LDFLAGS) \
		-fno-sanitize=vptr -o $@ $< -L$(BUILD) -lopagent -lstdc++ -Wl,-rpath,'$$ORIGIN'

$(BUILD)/library-tests: $(call objects,$(LIBRARY_TEST_SOURCES)) $(LIBJITDUMP_A) | $(LIBRARY_SHARED)
	$(call link,-pthread -ldl)

$(BUILD)/library-tests-tsan: $(filter-out %/files.c %/records.c,$(LIBRARY_TEST_SOURCES)) \
		$(LIBJITDUMP_SOURCES) $(wildcard $(LIBJITDUMP)/*.h $(SRC)/tests/libjitdump/*.h)
	$(call say,TSAN)
	$(Q)$(CC) $(ALL_CPPFLAGS) -I$(LIBJITDUMP) -std=gnu11 -O1 -g -fsanitize=thread -o $@ \
		$(filter %.c,$^) -pthread -ldl
