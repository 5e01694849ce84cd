/* What the libFuzzer targets share. */
#ifndef P4PMU_FUZZ_H
#define P4PMU_FUZZ_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <p4pmu/p4pmu.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition)                                                                         \
	do {                                                                                       \
		if (!(condition)) {                                                                \
			fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition);    \
			abort();                                                                   \
		}                                                                                  \
	} while (0)

struct input {
	const uint8_t *data;
	size_t size;
};

/* The next bytes of the input; past its end, zeros. */
static inline void take(struct input *input, void *to, size_t size)
{
	size_t have = size < input->size ? size : input->size;

	memset(to, 0, size);
	memcpy(to, input->data, have);
	input->data += have;
	input->size -= have;
}

static inline uint64_t take_number(struct input *input, size_t bytes)
{
	uint64_t number = 0;

	take(input, &number, bytes);
	return number;
}

/* The rest as a string to free(), allocated to the byte so that an overrun shows. */
static inline char *take_text(struct input *input)
{
	char *text = malloc(input->size + 1);

	REQUIRE(text);
	take(input, text, input->size + 1);
	return text;
}

static inline const struct p4pmu_pmu *take_any_pmu(struct input *input)
{
	const struct p4pmu_pmu *pmu = p4pmu_pmu_at((uint8_t)(take_number(input, 1) - '!'));

	return pmu ? pmu : p4pmu_generic();
}

/* One letter: its low three bits choose the PMU, and lower case means Hyper-Threading. After H to
 * O, one more byte chooses among all models, from '!' on. */
static inline struct p4pmu_machine take_machine(struct input *input)
{
	const struct p4pmu_pmu *const pmus[] = { p4pmu_netburst(1), p4pmu_netburst(2),
						 p4pmu_netburst(4), p4pmu_knl(),
						 p4pmu_srf(),	    p4pmu_grr(),
						 p4pmu_power8(),    p4pmu_generic() };
	uint64_t letter = take_number(input, 1);

	return (struct p4pmu_machine){
		.size = sizeof(struct p4pmu_machine),
		.flags = (letter & 0x20 ? P4PMU_MACHINE_HT : 0) |
			 (letter & 0x10 ? P4PMU_MACHINE_UNPRIVILEGED : 0),
		.pmu = letter & 8 ? take_any_pmu(input) : pmus[letter & 7],
		.paranoid = 1,
	};
}

static inline void require_explained(int status, const struct p4pmu_error *why, const char *text)
{
	REQUIRE(status >= 0 ||
		(why->code == status && why->message[0] && !strchr(why->message, '\n')));
	REQUIRE(status >= 0 || !text || why->offset <= strlen(text));
}

/* The canonical name must give the same name, config and verdict again. */
static inline void require_round_trip(const struct p4pmu_machine *machine,
				      const struct p4pmu_event *event)
{
	char name[P4PMU_MAX_EVENT_TEXT], name_again[P4PMU_MAX_EVENT_TEXT];
	struct p4pmu_error why = { .size = sizeof why };
	struct p4pmu_config config, config_again;
	struct p4pmu_event again;
	struct p4pmu_field field;

	REQUIRE(p4pmu_event_format(event, name, sizeof name) < (int)sizeof name);
	if (p4pmu_event_parse(machine, name, &again, &why))
		fprintf(stderr, "%s: %s\n", name, why.message);
	REQUIRE(p4pmu_event_format(&again, name_again, sizeof name_again) > 0);
	if (strcmp(name, name_again) != 0)
		fprintf(stderr, "%s became %s\n", name, name_again);
	REQUIRE(!strcmp(name, name_again));
	REQUIRE(p4pmu_event_encode(event, &config, NULL) ==
		p4pmu_event_encode(&again, &config_again, NULL));
	REQUIRE(!memcmp(&config, &config_again, sizeof config));
	REQUIRE(p4pmu_linux_verdict(machine, event, &why) ==
		p4pmu_linux_verdict(machine, &again, NULL));
	REQUIRE(p4pmu_event_warnings(machine, event, name, sizeof name) >= 0);
	for (size_t i = 0; p4pmu_event_field(event, i, &field) > 0; i++)
		REQUIRE(field.low + field.width <= 64 && !(field.value >> 1 >> (field.width - 1)));
}

#endif
