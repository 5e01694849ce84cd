# `make run` builds the kernel in OUT, and boots it under QEMU.
OUT = build
CFLAGS = -Os -Wall -Wextra
KERNEL = -m32 -ffreestanding -nostdlib -static -fno-pic -fno-stack-protector -mgeneral-regs-only \
	-fno-asynchronous-unwind-tables -ffunction-sections -fdata-sections \
	-Wl,--gc-sections,--build-id=none,-T,link.ld
SOURCES = boot.S main.c processor.c profiler.c string.c $(OUT)/p4pmu.c

$(OUT)/kernel: $(SOURCES) kernel.h link.ld
	$(CC) $(KERNEL) $(CFLAGS) -I$(OUT) $(SOURCES) -o $@

$(OUT)/p4pmu.c:
	../../tools/amalgamate --pmu netburst --with simulators $(OUT)

.PHONY: run
run: $(OUT)/kernel
	qemu-system-i386 -nodefaults -display none -serial stdio -no-reboot -kernel $<
