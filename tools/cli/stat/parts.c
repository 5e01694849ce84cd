/* `p4pmu stat`: the CPUs, cores, sockets or threads that a breakdown shows. */
#include <stdlib.h>
#include <string.h>

#include "common/process.h"
#include "stat/stat.h"

static const struct part whole = { .cpu = -1, .core = -1, .die = -1, .socket = -1, .tid = -1 };

/* Where Linux does not know a level, there is one of it. */
static int topology_id(int cpu, const char *level)
{
	char *text = read_text("/sys/devices/system/cpu/cpu%d/topology/%s_id", cpu, level);
	long id = strtol(text, NULL, 10);

	free(text);
	return id < 0 ? 0 : (int)id;
}

static void name_thread(struct part *part)
{
	char *comm = read_text("/proc/%d/comm", part->tid);

	snprintf(part->comm, sizeof part->comm, "%.*s", (int)strcspn(comm, "\n"), comm);
	snprintf(part->name, sizeof part->name, "%s-%d", part->comm, part->tid);
	free(comm);
}

static struct part part_around(enum breakdown breakdown, struct p4pmu_part piece)
{
	struct part part = whole;

	switch (breakdown) {
	case IN_TOTAL:
		break;
	case BY_CPU:
		part.cpu = piece.cpu;
		snprintf(part.name, sizeof part.name, "CPU%d", part.cpu);
		break;
	case BY_CORE:
		part.socket = topology_id(piece.cpu, "physical_package");
		part.die = topology_id(piece.cpu, "die");
		part.core = topology_id(piece.cpu, "core");
		snprintf(part.name, sizeof part.name, "S%d-D%d-C%d", part.socket, part.die,
			 part.core);
		break;
	case BY_SOCKET:
		part.socket = topology_id(piece.cpu, "physical_package");
		snprintf(part.name, sizeof part.name, "S%d", part.socket);
		break;
	case BY_THREAD:
		part.tid = piece.tid;
		name_thread(&part);
		break;
	}
	return part;
}

static void add_part(struct counting *counting, struct part part)
{
	counting->parts = resize(counting->parts, counting->part_count + 1, sizeof part);
	counting->parts[counting->part_count++] = part;
}

size_t find_part(struct counting *counting, struct p4pmu_part piece, bool is_new_cpu)
{
	struct part part = part_around(counting->breakdown, piece);
	bool is_first_run = !counting->counts;
	size_t index = 0;

	while (index < counting->part_count && strcmp(counting->parts[index].name, part.name) != 0)
		index++;
	if (index == counting->part_count && !is_first_run) {
		message("%s has come online since the first run; choose the CPUs with -C",
			part.name);
		return SIZE_MAX;
	}
	if (index == counting->part_count)
		add_part(counting, part);
	counting->parts[index].cpus += is_first_run && is_new_cpu;
	return index;
}

void finish_parts(struct counting *counting)
{
	if (!counting->part_count)
		add_part(counting, whole);
	if (!counting->counts)
		counting->counts = zeroed(counts_in(counting), sizeof *counting->counts);
}
