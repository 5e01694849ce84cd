/* The threads and mappings that exist before a recording, from /proc. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "record/record.h"

/* A line from its word number `index` on. */
static char *from_word(char *line, unsigned index)
{
	while (index--) {
		line += strcspn(line, " ");
		line += strspn(line, " ");
	}
	return line;
}

static uint64_t hex_word(char *line, unsigned index)
{
	return strtoull(from_word(line, index), NULL, 16);
}

/* The kernel, or a module. Addresses read as 0 to a user who may not see them. The names are the
 * ones that perf expects. */
struct kernel_part {
	uint64_t start, length, offset;
	char name[80];
};

/* It starts at _text or _stext, which come early in a file that is too slow to read whole. */
static struct kernel_part find_kernel(void)
{
	FILE *symbols = fopen("/proc/kallsyms", "re");
	struct kernel_part kernel = { 0 };
	char line[1024];

	if (!symbols)
		return kernel;
	while (fgets(line, sizeof line, symbols)) {
		char *rest = from_word(line, 2);
		const char *symbol = strsep(&rest, "\n");

		if (strcmp(symbol, "_text") != 0 && strcmp(symbol, "_stext") != 0)
			continue;
		kernel.start = kernel.offset = hex_word(line, 0);
		kernel.length =
			(kernel.start > UINT32_MAX ? UINT64_MAX : UINT32_MAX) - kernel.start;
		snprintf(kernel.name, sizeof kernel.name, KERNEL_NAME "%.6s", symbol);
		break;
	}
	fclose(symbols);
	return kernel;
}

static void visit_kernel(struct recording *recording)
{
	char *modules = read_text("/proc/modules");
	struct kernel_part *parts = resize(NULL, 1, sizeof *parts);
	size_t count = 1;

	parts[0] = find_kernel();
	for (char *rest = modules, *line; (line = strsep(&rest, "\n")); count++) {
		parts = resize(parts, count + 1, sizeof *parts);
		parts[count] =
			(struct kernel_part){ .start = hex_word(line, 5),
					      .length = strtoull(from_word(line, 1), NULL, 10) };
		snprintf(parts[count].name, sizeof parts->name, "[%.*s]", (int)strcspn(line, " "),
			 line);
	}
	for (const struct kernel_part *part = parts; part < parts + count; part++) {
		struct p4pmu_mapping mapping = { .pid = KERNEL_PID,
						 .start = part->start,
						 .length = part->length,
						 .offset = part->offset,
						 .protection = PROT_EXEC,
						 .path = part->name };

		/* perf cannot search maps that overlap. The kernel's end is unknown, and a module's
		 * size includes data that lies elsewhere, so each ends where the next begins. */
		for (size_t i = 0; i < count; i++)
			if (parts[i].start > part->start &&
			    parts[i].start - part->start < mapping.length)
				mapping.length = parts[i].start - part->start;
		if (part->start)
			recording->format->mapping(recording, &mapping);
	}
	free(parts);
	free(modules);
}

/* The next entry of a folder that is a number, or 0. Closes the folder at its end. */
static uint32_t next_number(DIR *folder)
{
	for (const struct dirent *entry; folder && (entry = readdir(folder));) {
		uint32_t number = (uint32_t)strtoul(entry->d_name, NULL, 10);

		if (number)
			return number;
	}
	if (folder)
		closedir(folder);
	return 0;
}

/* Lines read "START-END MODE OFFSET DEVICE INODE PATH". False if there are none. */
static bool visit_maps(struct recording *recording, uint32_t pid, uint32_t tid)
{
	char *maps = read_text("/proc/%u/task/%u/maps", pid, tid);
	bool wants_data = parts_of_samples(recording) & (PERF_SAMPLE_ADDR | PERF_SAMPLE_STACK_USER);
	bool found = false;

	for (char *rest = maps, *line; (line = strsep(&rest, "\n"));) {
		const char *mode = from_word(line, 1), *file = from_word(line, 5);
		char *dash;
		uint64_t start = strtoull(line, &dash, 16);

		if (*dash != '-' || strlen(mode) < 3 || (mode[2] != 'x' && !wants_data))
			continue;
		struct p4pmu_mapping mapping = { .pid = pid,
						 .start = start,
						 .length = hex_word(dash + 1, 0) - start,
						 .offset = hex_word(line, 2),
						 .inode = strtoull(from_word(line, 4), NULL, 10),
						 .protection = mode[2] == 'x' ? PROT_EXEC : 0,
						 .path = *file ? file : "//anon" };

		recording->format->mapping(recording, &mapping);
		found = true;
	}
	free(maps);
	return found;
}

static void visit_process(struct recording *recording, uint32_t pid)
{
	char path[64];
	bool mapped = false;

	snprintf(path, sizeof path, "/proc/%u/task", pid);

	DIR *threads = opendir(path);

	for (uint32_t tid; (tid = next_number(threads));) {
		char *comm = read_text("/proc/%u/task/%u/comm", pid, tid), *rest = comm;

		if (recording->format->thread && *comm)
			recording->format->thread(recording, pid, tid, strsep(&rest, "\n"));
		free(comm);
		/* A first thread that has ended before the others shows no mappings. */
		mapped = mapped || visit_maps(recording, pid, tid);
	}
}

void visit_running(struct recording *recording)
{
	const struct p4pmu_scope *scope = &recording->scope;

	visit_kernel(recording);
	if (recording->request->pid_count)
		visit_process(recording, (uint32_t)process_of(scope->pid));
	if (scope->kind != P4PMU_SCOPE_CPUS)
		return;

	DIR *processes = opendir("/proc");

	for (uint32_t pid; (pid = next_number(processes));)
		visit_process(recording, pid);
}
