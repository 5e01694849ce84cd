/* Collecting build IDs: from Linux's records, from ELF files, and the kernel's own. */
#include "record/build_ids.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* No linker puts the ID further into a segment of notes. */
enum { MOST_NOTE_BYTES = 4096 };

static bool read_at(int fd, void *bytes, size_t size, uint64_t offset)
{
	return offset <= INT32_MAX && pread(fd, bytes, size, (off_t)offset) == (ssize_t)size;
}

static uint64_t round_up(uint64_t number, uint64_t unit)
{
	return (number + unit - 1) / unit * unit;
}

/* Each note is a header, a name and a value. The last two start at multiples of `unit`. */
static void search_notes(int fd, uint64_t offset, uint64_t size, size_t unit, struct build_id *id)
{
	char notes[MOST_NOTE_BYTES];
	ssize_t got = offset > INT32_MAX
			      ? 0
			      : pread(fd, notes, size < sizeof notes ? (size_t)size : sizeof notes,
				      (off_t)offset);
	const uint64_t end = got > 0 ? (uint64_t)got : 0;
	Elf32_Nhdr note; /* the same in both classes */

	for (uint64_t at = 0; at + sizeof note <= end;) {
		memcpy(&note, notes + at, sizeof note);
		uint64_t name = at + sizeof note, value = round_up(name + note.n_namesz, unit);

		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof ELF_NOTE_GNU &&
		    value + note.n_descsz <= end && note.n_descsz <= sizeof id->bytes &&
		    !memcmp(notes + name, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU)) {
			id->size = (uint8_t)note.n_descsz;
			memcpy(id->bytes, notes + value, id->size);
			return;
		}
		at = round_up(value + note.n_descsz, unit);
	}
}

/* Read a program header of either class as one of 64 bits. False past the last. */
static bool read_segment(int fd, const Elf64_Ehdr *header, unsigned index, Elf64_Phdr *segment)
{
	Elf32_Ehdr small_header;
	Elf32_Phdr small;

	if (header->e_ident[EI_CLASS] == ELFCLASS64)
		return index < header->e_phnum &&
		       read_at(fd, segment, sizeof *segment,
			       header->e_phoff + index * sizeof *segment);
	memcpy(&small_header, header, sizeof small_header);
	if (index >= small_header.e_phnum ||
	    !read_at(fd, &small, sizeof small, small_header.e_phoff + index * sizeof small))
		return false;
	*segment = (Elf64_Phdr){ .p_type = small.p_type,
				 .p_offset = small.p_offset,
				 .p_filesz = small.p_filesz,
				 .p_align = small.p_align };
	return true;
}

static void search_elf(int fd, struct build_id *id)
{
	Elf64_Ehdr header;
	Elf64_Phdr segment;

	if (!read_at(fd, &header, sizeof header, 0) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
		return;
	for (unsigned i = 0; !id->size && read_segment(fd, &header, i, &segment); i++)
		if (segment.p_type == PT_NOTE)
			search_notes(fd, segment.p_offset, segment.p_filesz,
				     segment.p_align == 8 ? 8 : 4, id);
}

/* Opening a device can have effects, and by now the path may lead to another file. */
static int open_if_mapped(const char *path, const struct p4pmu_mapping *mapping)
{
	struct stat status;

	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode) || status.st_ino != mapping->inode)
		return -1;
	return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

static int open_mapped_file(const struct p4pmu_mapping *mapping)
{
	char path[PATH_MAX + 32];

	/* The process may have a root of its own, or may have ended. */
	snprintf(path, sizeof path, "/proc/%u/root%s", mapping->pid, mapping->path);
	int fd = open_if_mapped(path, mapping);

	return fd >= 0 ? fd : open_if_mapped(mapping->path, mapping);
}

static void read_build_id(const struct p4pmu_mapping *mapping, struct build_id *id)
{
	int fd = id->is_kernel ? open("/sys/kernel/notes", O_RDONLY | O_CLOEXEC)
			       : open_mapped_file(mapping);

	if (fd < 0)
		return;
	if (id->is_kernel)
		search_notes(fd, 0, MOST_NOTE_BYTES, 4, id);
	else
		search_elf(fd, id);
	close(fd);
}

static struct build_id *find_or_add(struct build_ids *ids, const char *path)
{
	size_t low = 0;

	for (size_t high = ids->count; low < high;) {
		size_t middle = (low + high) / 2;
		int order = strcmp(path, ids->list[middle].path);

		if (!order)
			return &ids->list[middle];
		if (order < 0)
			high = middle;
		else
			low = middle + 1;
	}
	ids->list = resize(ids->list, ids->count + 1, sizeof *ids->list);
	memmove(ids->list + low + 1, ids->list + low, (ids->count++ - low) * sizeof *ids->list);
	ids->list[low] = (struct build_id){ .path = copy_of(path, SIZE_MAX) };
	return &ids->list[low];
}

void note_build_id(struct build_ids *ids, const struct p4pmu_mapping *mapping)
{
	const char *path = mapping->path;
	bool is_kernel =
		mapping->pid == KERNEL_PID && !strncmp(path, KERNEL_NAME, strlen(KERNEL_NAME));
	/* Anonymous memory is "//anon". */
	bool is_file = path[0] == '/' && path[1] != '/' && strlen(path) < PATH_MAX;

	if (!(mapping->protection & PROT_EXEC) || (!is_kernel && !is_file))
		return;

	struct build_id *id = find_or_add(ids, is_kernel ? KERNEL_NAME : path);

	id->is_kernel = is_kernel;
	if (mapping->build_id_size) {
		id->size = (uint8_t)mapping->build_id_size;
		memcpy(id->bytes, mapping->build_id, sizeof id->bytes);
	} else if (!id->size) {
		read_build_id(mapping, id);
	}
}

void free_build_ids(struct build_ids *ids)
{
	for (size_t i = 0; i < ids->count; i++)
		free(ids->list[i].path);
	free(ids->list);
}
