/* A Linux module that counts one event on CPU 0 of a Pentium 4, for as long as it is loaded:
 *
 *   insmod p4count.ko event=instructions:u
 *   cat /sys/module/p4count/parameters/count
 */
#define pr_fmt(format) KBUILD_MODNAME ": " format

#include <asm/msr.h>
#include <asm/processor.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/sysfs.h>
#include <linux/timekeeping.h>
#include <linux/topology.h>
#include <linux/workqueue.h>

#include "p4pmu.h"

enum { CPU = 0, NETBURST_FAMILY = 15 };

static char *event_name = "instructions";
module_param_named(event, event_name, charp, 0444);

/* The lock guards these three. There is no driver while the module loads or unloads. */
static DEFINE_MUTEX(lock);
static u64 memory[P4PMU_DRIVER_SIZE_MAX(1) / sizeof(u64)];
static struct p4pmu_driver *driver;
static struct p4pmu_error why = P4PMU_INIT(p4pmu_error);

static int port_read(void *context, u32 address, u64 *value)
{
	u32 low, high;

	if (rdmsr_safe_on_cpu(CPU, address, &low, &high))
		return P4PMU_E_REGISTER;
	*value = (u64)high << 32 | low;
	return 0;
}

static int port_write(void *context, u32 address, u64 value)
{
	return wrmsr_safe_on_cpu(CPU, address, (u32)value, value >> 32) ? P4PMU_E_REGISTER : 0;
}

static u64 port_clock(void *context)
{
	return ktime_get_ns();
}

static int read_count(struct p4pmu_count *count)
{
	int error = 0;

	mutex_lock(&lock);
	if (!driver) {
		error = -ENODEV;
	} else if (p4pmu_driver_read(driver, count, 1, &why)) {
		pr_err("%s\n", why.message);
		error = -EIO;
	}
	mutex_unlock(&lock);
	return error;
}

static int show_count(char *text, const struct kernel_param *unused)
{
	struct p4pmu_count count;
	int error = read_count(&count);

	if (error)
		return error;
	return sysfs_emit(text, "%llu %s\n", count.count, p4pmu_count_state_name(count.state));
}

static int refuse_count(const char *text, const struct kernel_param *unused)
{
	return -EPERM;
}

static const struct kernel_param_ops count_ops = { .get = show_count, .set = refuse_count };
module_param_cb(count, &count_ops, NULL, 0400);

/* Read often enough that the counter cannot wrap unseen. */
static void poll_counter(struct work_struct *work)
{
	struct p4pmu_count count;

	if (!read_count(&count))
		schedule_delayed_work(to_delayed_work(work),
				      nsecs_to_jiffies(p4pmu_driver_safe_ns(driver) / 2));
}

static DECLARE_DELAYED_WORK(poller, poll_counter);

static int start_counting(const struct p4pmu_pmu *pmu)
{
	bool has_sibling = cpumask_weight(topology_sibling_cpumask(CPU)) > 1;
	struct p4pmu_machine machine = { .size = sizeof machine,
					 .pmu = pmu,
					 .signature = cpuid_eax(1),
					 .flags = has_sibling ? P4PMU_MACHINE_HT : 0 };
	struct p4pmu_port port = {
		.size = sizeof port, .read = port_read, .write = port_write, .clock = port_clock
	};
	/* Linux's own perf driver may take the registers at any time. */
	struct p4pmu_driver_options options = { .size = sizeof options,
						.flags = P4PMU_DRIVER_VERIFY };
	struct p4pmu_event event;

	if (p4pmu_event_parse(&machine, event_name, &event, &why) ||
	    p4pmu_driver_open(&driver, memory, sizeof memory, &machine, &port, &event, 1, &options,
			      &why) ||
	    p4pmu_driver_start(driver, &why)) {
		pr_err("%s\n", why.message);
		p4pmu_driver_close(driver, NULL);
		driver = NULL;
		return -EINVAL;
	}
	schedule_delayed_work(&poller, 0);
	return 0;
}

static int __init p4count_init(void)
{
	const struct p4pmu_pmu *pmu = p4pmu_netburst(boot_cpu_data.x86_model);
	int error;

	if (boot_cpu_data.x86_vendor != X86_VENDOR_INTEL || boot_cpu_data.x86 != NETBURST_FAMILY ||
	    !pmu) {
		pr_err("this processor is no Pentium 4\n");
		return -ENODEV;
	}
	mutex_lock(&lock);
	error = start_counting(pmu);
	mutex_unlock(&lock);
	return error;
}

static void __exit p4count_exit(void)
{
	cancel_delayed_work_sync(&poller);
	mutex_lock(&lock);
	if (p4pmu_driver_close(driver, &why))
		pr_err("%s\n", why.message);
	driver = NULL;
	mutex_unlock(&lock);
}

module_init(p4count_init);
module_exit(p4count_exit);
MODULE_DESCRIPTION("Counts an event on a Pentium 4 with libp4pmu");
MODULE_LICENSE("Dual MIT/GPL");
