# SPDX-License-Identifier: GPL-2.0
#
# Man pages, `make install`, `make uninstall` and `make deb`.
#
#   prefix=DIR    where to install (/usr/local); also bindir, libdir, includedir and mandir
#   DESTDIR=DIR   put before every path

prefix ?= $(or $(PREFIX),/usr/local)
bindir ?= $(prefix)/bin
libdir ?= $(prefix)/lib
includedir ?= $(prefix)/include
datadir ?= $(prefix)/share
mandir ?= $(datadir)/man
docdir ?= $(datadir)/doc/perf-jit
completiondir ?= $(datadir)/bash-completion/completions
# The command looks for the agent here, from wherever it is itself.
agentdir = $(dir $(bindir:/=))lib/perf-jit

MANUAL := $(wildcard $(SRC)/Documentation/*.txt)
# A page that starts with "NAME(SECTION)" is a man page: this gives "manSECTION/NAME.SECTION".
MAN_NAMES := $(shell sed -sn '1s|^\([a-z0-9_-]*\)(\([1-8]\))$$|man\2/\1.\2|p' $(MANUAL))
MAN_PAGES := $(addprefix $(BUILD)/man/,$(MAN_NAMES))
ASCIIDOCTOR ?= asciidoctor
HAVE_ASCIIDOCTOR := $(shell command -v $(ASCIIDOCTOR))

define man_rule
$(BUILD)/man/$(1): $(SRC)/Documentation/$(basename $(notdir $(1))).txt
	$$(call say,MAN)
	$(Q)sed -E 's/linkperf:([a-z0-9_-]+)\[([1-8])\]/*\1*(\2)/g' $$< | \
		$(ASCIIDOCTOR) -b manpage -a compat-mode -a manmanual='perf Manual' \
		-a mansource='perf-jit $(VERSION)' -o $$@ -
endef
$(foreach name,$(MAN_NAMES),$(eval $(call man_rule,$(name))))

man: $(MAN_PAGES)

INSTALLED_PC = $(libdir)/pkgconfig/libjitdump.pc
INSTALLED = $(bindir)/perf-jit $(agentdir)/libperf-jvmti.so $(completiondir)/perf-jit \
	$(agentdir)/$(notdir $(PRELOAD)) \
	$(addprefix $(libdir)/,$(notdir $(LIBRARY_SHARED) $(LIBRARY_LINKS) $(LIBJITDUMP_A))) \
	$(addprefix $(includedir)/,$(notdir $(LIBRARY_HEADERS))) $(INSTALLED_PC) \
	$(addprefix $(docdir)/,$(notdir $(MANUAL))) $(addprefix $(mandir)/,$(MAN_NAMES))

# $(call put,MODE,FILES,FOLDER)
put = install -D -m $(1) -t '$(DESTDIR)$(3)' $(2)
refresh_libraries = $(if $(DESTDIR),,if [ "$$(id -u)" = 0 ]; then PATH=$$PATH:/sbin ldconfig; fi)

install: all $(if $(HAVE_ASCIIDOCTOR),man)
	$(Q)$(call put,755,$(BUILD)/perf-jit,$(bindir))
	$(Q)$(call put,644,$(PRELOAD),$(agentdir))
ifdef HAVE_JDK
	$(Q)$(call put,644,$(BUILD)/libperf-jvmti.so,$(agentdir))
endif
	$(Q)$(call put,644,$(LIBRARY_SHARED) $(LIBJITDUMP_A),$(libdir))
	$(Q)cp -P --remove-destination $(LIBRARY_LINKS) '$(DESTDIR)$(libdir)'
	$(Q)$(call put,644,$(LIBRARY_HEADERS),$(includedir))
	$(Q)$(call fill_pc,$(prefix),$(libdir),$(includedir)) | \
		install -D -m 644 /dev/stdin '$(DESTDIR)$(INSTALLED_PC)'
	$(Q)install -D -m 644 $(SRC)/perf-jit-completion.sh '$(DESTDIR)$(completiondir)/perf-jit'
	$(Q)$(call put,644,$(MANUAL),$(docdir))
ifdef HAVE_ASCIIDOCTOR
	$(Q)for page in $(MAN_NAMES); do \
		install -D -m 644 $(BUILD)/man/$$page '$(DESTDIR)$(mandir)'/$$page || exit; done
else
	@echo 'No man pages, as asciidoctor is missing; the manual is in $(docdir)'
endif
	$(Q)$(refresh_libraries)
	@echo 'Installed $(DESTDIR)$(bindir)/perf-jit$(if $(HAVE_JDK),, without the Java agent)'

uninstall:
	$(Q)rm -f $(foreach file,$(INSTALLED),'$(DESTDIR)$(file)')
	$(Q)for folder in '$(DESTDIR)$(agentdir)' '$(DESTDIR)$(docdir)'; do \
		[ ! -d "$$folder" ] || rmdir --ignore-fail-on-non-empty "$$folder"; done
	$(Q)$(refresh_libraries)

DEB_TREE = $(abspath $(BUILD))/deb

deb: all
	$(Q)rm -rf $(DEB_TREE)
	$(Q)$(MAKE) --no-print-directory install DESTDIR=$(DEB_TREE)/debian/perf-jit prefix=/usr \
		libdir=/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH) >/dev/null
	$(Q)scripts/package/deb.sh $(DEB_TREE) $(VERSION) $(abspath $(BUILD))

.PHONY: man install uninstall deb
