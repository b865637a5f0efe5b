# SPDX-License-Identifier: GPL-2.0
#
# `make lint`. LINT_FILES="FILE..." checks only those.

LINT_KERNEL := $(call debian_kernel,6.12)
LINT_FLAGS = $(subst ',,$(ALL_CPPFLAGS)) -std=gnu11 $(WARNINGS) -Werror -I$(LIBJITDUMP) \
	$(JDK_CPPFLAGS)

lint: $(LINT_KERNEL)/Makefile
	$(Q)BUILD=$(BUILD) CHECKPATCH=$(LINT_KERNEL)/scripts/checkpatch.pl \
		LINT_FLAGS='$(LINT_FLAGS)' scripts/lint.sh $(LINT_FILES)

.PHONY: lint
