/* msr FIRST[-LAST] | ADDRESS=VALUE ...: prints or sets registers of CPU 0, all in hex. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	int device = open("/dev/cpu/0/msr", O_RDWR);

	for (int i = 1; i < argc; i++) {
		char *rest;
		uint64_t address = strtoull(argv[i], &rest, 16), value;
		uint64_t second = *rest ? strtoull(rest + 1, NULL, 16) : address;

		if (*rest == '=' && pwrite(device, &second, sizeof second, (off_t)address) < 0)
			return perror(argv[i]), 1;
		for (; *rest != '=' && address <= second; address++) {
			if (pread(device, &value, sizeof value, (off_t)address) < 0)
				return perror(argv[i]), 1;
			printf("%" PRIx64 "=%" PRIx64 "\n", address, value);
		}
	}
	return 0;
}
