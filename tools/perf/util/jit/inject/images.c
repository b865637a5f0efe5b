// SPDX-License-Identifier: GPL-2.0
#include "images.h"

#include <elfutils/libdwelf.h>
#include <inttypes.h>
#include <unistd.h>

#include "../base/draft.h"
#include "../symbols/cache.h"
#include "../image/genelf.h"
#include "callees.h"
#include "unwind_space.h"

struct image_writer {
	struct jit_plan *plan;
	const struct jit_images_opts *opts;
	struct jit_diag *diag;
	char folder[PATH_MAX];		/* for all but images that go beside their dump */
	struct jit_table next_number;	/* by pid */
	struct jit_tables tables;
	struct jit_unwind_space unwind_space;
	struct jit_cache cache;
	struct jit_callees callees;
	struct jit_linker linker;
};

/* The recording names images by an absolute path, since it may be read from anywhere. */
int jit_images__make_folder(char folder[PATH_MAX], const char *path, struct jit_diag *diag)
{
	char real[PATH_MAX];

	if (jit_make_folders(path) || !realpath(path, real))
		return jit_diag__errno(diag, "cannot make the folder %s for images", path);
	/* perf takes any file whose path starts like this for a perf map. */
	if (jit_str__starts(jit_str(real), "/tmp/perf-"))
		return jit_path(folder, "/tmp/.%s", real + strlen("/tmp")) ? 0 : -errno;
	memcpy(folder, real, sizeof(real));
	return 0;
}

static int make_folder(struct image_writer *writer)
{
	return writer->folder[0] ? 0 : jit_images__make_folder(writer->folder, writer->opts->folder,
							       writer->diag);
}

static int add_code(struct image_writer *writer, struct jit_elf *elf, const struct jit_slot *slot)
{
	const struct jit_code *code = slot->code;
	struct jit_elf_function function = {
		jit_code__name(code), slot->vaddr, code->size, jit_code__bytes(code), &writer->tables,
	};
	int err = jit_code__tables(code, &writer->tables, writer->diag);

	writer->callees.caller = slot;
	if (!err)
		err = jit_linker__link(&writer->linker, &function.bytes, code->size, code->addr,
				       slot->vaddr);
	if (!err)
		err = jit_elf__add(elf, &function);
	if (!err && writer->opts->with_unwinding)
		jit_elf__add_frames(elf, &function, code);
	if (!err)
		jit_annexes__write_tier(&elf->annex, code, slot->vaddr, writer->tables.tier);
	return err;
}

static int add_unwinding(struct image_writer *writer, struct jit_elf *elf, struct jit_image *image)
{
	/* Even an empty table counts: with none, libunwind does not try the frame pointer. */
	uint64_t size = jit_max(jit_eh_frame__size(&elf->unwind), JIT_IMAGE_HEADERS_END);
	int err = jit_unwind_space__reserve(&writer->unwind_space, writer->plan, image, size,
					    &elf->unwind_vaddr);

	if (err || !elf->unwind_vaddr)
		return err;
	image->file.unwind_vaddr = elf->unwind_vaddr;
	image->file.unwind_size = size;
	return jit_eh_frame__finish(&elf->unwind, elf->unwind_vaddr);
}

static int begin_linking(struct image_writer *writer, const struct jit_image *image,
			 struct jit_target target)
{
	int err = 0;

	if (!writer->callees.image || writer->callees.image->owner != image->owner)
		writer->callees = (struct jit_callees){ .plan = writer->plan };
	writer->callees.image = image;
	writer->linker = (struct jit_linker){
		.arch = jit_arch__by_machine(target.machine),
		.find = jit_callees__find,
		.context = &writer->callees,
		.mode = writer->opts->keeps_bytes ? JIT_LINK_LABELS : JIT_LINK_MIXED,
	};
	for (uint32_t i = 0; i < image->count && !err; i++) {
		const struct jit_slot *slot = jit_plan__slot(writer->plan, image, i);

		err = jit_linker__reserve(&writer->linker, slot->vaddr, slot->code->size);
	}
	return err;
}

static int fill(struct image_writer *writer, struct jit_image *image, int fd)
{
	const struct jit_slot *slot = jit_plan__slot(writer->plan, image, 0);
	struct jit_host_cfi host = { 0 };
	struct jit_elf elf;
	int err;

	jit_elf__init(&elf, fd, slot->code->source->target);
	err = begin_linking(writer, image, elf.target);
	if (!err && image->host)
		err = jit_host_cfi__open(&host, image->host->name, slot->vaddr,
					 jit_code__bytes(slot->code), slot->code->size);
	for (uint32_t i = 0; i < image->count && !err; i++) {
		slot = jit_plan__slot(writer->plan, image, i);
		jit_eh_frame__add_host(&elf.unwind, &host, elf.code_end, slot->vaddr);
		err = add_code(writer, &elf, slot);
	}
	jit_host_cfi__close(&host);
	if (!err)
		err = writer->callees.err;
	if (!err)
		err = jit_linker__finish(&writer->linker, &elf);
	if (!err)
		err = jit_annexes__write(writer->opts->annexes, &elf.annex, image);
	if (!err && writer->opts->with_unwinding)
		err = add_unwinding(writer, &elf, image);
	if (!err)
		err = jit_elf__finish(&elf);
	image->file.build_id = elf.build_id;
	image->file.unwind_offset = elf.unwind_offset;
	jit_elf__free(&elf);
	jit_linker__free(&writer->linker);
	return err;
}

static bool has_build_id(const char *path, const struct jit_digest *wanted)
{
	int fd = jit_open_regular(path);
	Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ, NULL);
	const void *id;
	bool same = elf && dwelf_elf_gnu_build_id(elf, &id) == sizeof(*wanted) &&
		    !memcmp(id, wanted, sizeof(*wanted));

	elf_end(elf);
	if (fd >= 0)
		close(fd);
	return same;
}

/* An earlier output may still need its images, so none is replaced: a new one takes a free number. */
static int publish(struct image_writer *writer, const struct jit_image *image,
		   struct jit_draft *draft, char path[PATH_MAX])
{
	uint32_t pid = image->owner->pid, number = jit_table__get(&writer->next_number, pid);

	for (number = number == JIT_NONE ? 0 : number;; number++) {
		if (!jit_path(path, "%s/jit-%u-%u.so", writer->folder, pid, number))
			return -errno;
		if (!jit_draft__create(draft, path))
			break;
		if (errno != EEXIST)
			return -errno;
		if (has_build_id(path, &image->file.build_id))
			break;
	}
	return jit_table__set(&writer->next_number, pid, number + 1);
}

static int publish_like_stock(const struct jit_code *code, const char *folder,
			      struct jit_draft *draft, char path[PATH_MAX])
{
	if (!jit_path(path, "%s/jitted-%u-%" PRIu64 ".so", folder, code->source->pid, code->index))
		return -errno;
	return jit_draft__replace(draft, path);
}

static int write_image(struct image_writer *writer, struct jit_image *image)
{
	const struct jit_code *code = jit_plan__slot(writer->plan, image, 0)->code;
	bool like_stock = writer->plan->layout == JIT_LAYOUT_PER_FUNCTION && jit_code__bytes(code);
	char beside[PATH_MAX], path[PATH_MAX];
	const char *folder = writer->folder;
	struct jit_draft draft;
	int err;

	if (like_stock && writer->opts->beside_dumps) {
		jit_path__folder(path, code->source->file.path);
		err = jit_images__make_folder(beside, path, writer->diag);
		folder = beside;
	} else {
		err = make_folder(writer);
	}
	if (err)
		return err;

	err = jit_draft__open(&draft, folder, 0600);
	if (!err)
		err = fill(writer, image, draft.fd);
	if (!err)
		err = like_stock ? publish_like_stock(code, folder, &draft, path) :
				   publish(writer, image, &draft, path);
	jit_draft__close(&draft);
	if (err)
		return jit_diag__error(writer->diag, err, "cannot write an image in %s: %s", folder,
				       strerror(-err));
	jit_cache__add(&writer->cache, path, &image->file.build_id, writer->diag);
	image->file.path = strdup(path);
	return image->file.path ? 0 : -ENOMEM;
}

int jit_images__write(struct jit_plan *plan, const struct jit_images_opts *opts,
		      struct jit_diag *diag)
{
	struct image_writer writer = { .plan = plan, .opts = opts, .diag = diag };
	int err = 0;

	jit_cache__init(&writer.cache, opts->buildid_dir);
	for (uint32_t i = 0; i < plan->images.count && !err; i++) {
		jit_diag__progress(diag, "writing images", i, plan->images.count);
		err = write_image(&writer, &plan->images.at[i]);
	}
	jit_table__free(&writer.next_number);
	jit_tables__free(&writer.tables);
	jit_unwind_space__free(&writer.unwind_space);
	return err;
}
