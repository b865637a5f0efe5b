# SPDX-License-Identifier: GPL-2.0
#
# The flame graph's page is assembled into the command.

$(BUILD)/obj/util/jit/commands/flamegraph/write.o: $(wildcard $(SRC)/util/jit/commands/flamegraph/page.*)
