/* linger THREADS: starts that many threads, says "ready", and ends its first thread. At a line of
 * input one of the others takes 1,000 page faults and ends the process. */
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "support/faults.h"

static void *work(void *is_first)
{
	while (!is_first)
		pause();
	if (getchar() != EOF)
		take_faults(1000);
	_exit(0);
}

int main(int argc, char **argv)
{
	unsigned long threads = argc > 1 ? strtoul(argv[1], NULL, 10) : 1;
	pthread_attr_t small;
	pthread_t thread;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 1 << 18);
	for (unsigned long i = 0; i < threads; i++)
		if (pthread_create(&thread, &small, work, i ? NULL : argv))
			return 1;
	if (puts("ready") < 0 || fflush(stdout))
		return 1;
	pthread_exit(NULL);
}
