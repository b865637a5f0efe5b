// SPDX-License-Identifier: GPL-2.0
#include <gelf.h>

#include "host.h"

static struct jit_cursor file_bytes(Elf *elf, uint64_t offset, uint64_t size)
{
	bool is_little = elf_getident(elf, NULL)[EI_DATA] == ELFDATA2LSB;
	size_t total = 0;
	const char *data = elf_rawfile(elf, &total);
	struct jit_cursor in = jit_cursor(data, total, is_little != JIT_HOST_IS_LITTLE);

	jit_cursor__take(&in, offset);
	return jit_cursor__items(&in, size, 1);
}

static bool find_bias(Elf *elf, uint64_t offset, uint64_t *bias)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz) {
			*bias = segment.p_vaddr - segment.p_offset;
			return true;
		}
	}
	return false;
}

static bool find_eh_frame(Elf *elf, GElf_Shdr *header)
{
	Elf_Scn *at = NULL;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return false;
	while ((at = elf_nextscn(elf, at))) {
		const char *name = gelf_getshdr(at, header) ?
				   elf_strptr(elf, names, header->sh_name) : NULL;

		if (name && !strcmp(name, ".eh_frame"))
			return header->sh_type != SHT_NOBITS;
	}
	return false;
}

int jit_host_cfi__open(struct jit_host_cfi *host, const char *path, uint64_t offset,
		       const uint8_t *code, uint32_t size)
{
	struct jit_cursor found;
	GElf_Shdr frame;

	memset(host, 0, sizeof(*host));
	if (!code || jit_file__open(&host->file, path))
		return 0;
	elf_version(EV_CURRENT);
	host->elf = elf_memory((char *)host->file.data, host->file.size);
	if (elf_kind(host->elf) != ELF_K_ELF)
		return 0;
	found = file_bytes(host->elf, offset, size);
	if (!jit_cursor__ok(&found) || memcmp(found.at, code, size) ||
	    !find_bias(host->elf, offset, &host->bias) || !find_eh_frame(host->elf, &frame))
		return 0;
	return jit_producer_cfi__read_section(&host->cfi,
					      file_bytes(host->elf, frame.sh_offset, frame.sh_size),
					      frame.sh_addr,
					      gelf_getclass(host->elf) == ELFCLASS32 ? 4 : 8);
}

void jit_host_cfi__close(struct jit_host_cfi *host)
{
	jit_producer_cfi__free(&host->cfi);
	elf_end(host->elf);
	jit_file__close(&host->file);
}
