#include <stdio.h>

#include <p4pmu/api.h>

int main(void)
{
	printf("p4pmu %s\n", p4pmu_version());
	return 0;
}
