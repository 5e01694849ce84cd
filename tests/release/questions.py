"""What to ask a release when it is recorded. A recording holds its own questions, so a change here
affects only later ones."""

import random

NETBURST = ["netburst_m0", "netburst_m1", "netburst", "netburst_m3", "netburst_p", "netburst_m6"]
MODELS = [*NETBURST, "knl", "srf", "grr", "power8", "generic"]
TARGETS = ["core", "thread0", "thread1", "perf"]

MODIFIERS = """u k uk h u=0 k=0 p pp ppp period=1000 period=1 counter=0 counter=1 counter=12
    counter=99 nonsense""".split()
SPELLINGS = ["CYCLES", " cycles : u ", "{cycles,instructions}:u", "cpu-cycles", "faults", "cs:u",
             "r0", "0x3c", "60", "cyclez", "cycles:", "{cycles", "cycles,,cs", "cpu/nonsense=1/",
             "cpu/config=0x3c/k", "r10000000000000000"]
SETS = ["cycles", "cycles,instructions", "cycles,cycles,cycles", "task-clock,cycles:u", "cyclez",
        "cycles,instructions,branches,branch-misses,cache-references,cache-misses",
        "{cycles,branches}:u,{instructions,branch-misses}:k", "cycles:period=100000"]

FAMILIES = {
    "netburst": {
        "events": ["instr_retired:NBOGUSNTAG", "packed_SP_uop:ALL", "memory_loads", "cycles"],
        "modifiers": """thr=3 thr=16 cmpl thr=15:cmpl e cmp TAG1 tag=5 L1_LD_MISS mask=3 t0 t1
            unverified active=single active=both cascade force_ovf""",
        "spellings": """netburst::instr_retired:NBOGUSNTAG:u P4_EVENT_ITLB_REFERENCE:HIT_UK
            INSTR_RETIRED:6000:0x1:0:1 PAPI_BR_MSP PAPI_FP_OPS instr_completed:NBOGUS
            replay_event:NBOGUS:L1_LD_MISS""",
        "values": """r4c00020000000000 cpu/escr=0x4c000200,cccr=0/ 0x00039000/0x04000204@12
            0x00039000/0x04000204 0x0003d000/0x26000204@0 0x04000204 r7e00020000000000""",
        "sets": """memory_loads,memory_stores {memory_loads,memory_stores},cycles
            packed_SP_retired,packed_DP_retired,scalar_SP_retired split_load_retired,memory_loads
            IOQ_active_entries:ALL_READ,cycles instructions:t0,instructions:t1 memory_loads:p
            instructions:period=1000,branches:cascade cycles:counter=1 instructions:counter=0
            cycles,FSB_data_activity:DRDY_DRV,FSB_data_activity:DRDY_OWN""",
        "reserved": ["FSB_ESCR0", "counter12", "0x3b8", "PEBS_ENABLE"],
    },
    "intel": {
        "events": ["ICACHE.MISSES", "cycles", "CPU_CLK_UNHALTED.REF_TSC", "LLC-loads"],
        "modifiers": "cmask=2 c=256 c1:i edge:c1 any t log offcore_rsp=0x10001 ldlat=8",
        "spellings": "knl::ICACHE:MISSES LLC_MISSES ICACHE ICACHE:0x2 icache.misses",
        "values": """r280 r1840280 r108000c0 r300 rffffffffffffffff cpu/event=0xb7,umask=1/
            cpu/event=0xb7,umask=1,offcore_rsp=0x10001/ cpu/event=0xd0,umask=5,ldlat=8/pp""",
        "sets": """LLC-loads,LLC-stores,LLC-load-misses ref-cycles,ref-cycles cycles:pp,branches:pp
            branches:counter=0,branch-misses:counter=0 branches:log,branch-misses
            r1c4,r2c4,r3c4,r4c4,r5c4,r6c4,r7c4,r8c4,r9c4""",
        "reserved": ["counter0", "FIXED_CTR1", "OFFCORE_RSP_0", "0x1a7"],
    },
    "power8": {
        "events": ["PM_LD_MISS_L1", "PM_MRK_ST_CMPL", "PM_LD_REF_L1", "cycles"],
        "modifiers": """pmc=2 pmc=7 sample_mode=1 thresh_sel=1 thresh_cmp=129 thresh_start=1
            thresh_stop=2 ifm=1 bhrb ebb""",
        "spellings": "power8::PM_CYC PM_LD_MISS_L1_ALT mem_access PM_L1_PREF",
        "values": "r4c042 0x4c042 cpu/pmcxsel=0x42,unit=12,pmc=4/ r700f4 r500fa rffffffffffffffff",
        "sets": """r4c042,r4c044 PM_RUN_CYC,PM_RUN_INST_CMPL,PM_CYC,PM_INST_CMPL
            PM_MRK_ST_CMPL:sample_mode=1,PM_MRK_INST_CMPL:sample_mode=2""",
        "reserved": ["PMC6", "PMC5", "counter1"],
    },
    "generic": {"events": ["cycles", "r3c"], "modifiers": "", "spellings": "",
                "values": "r3c 0x1234", "sets": "", "reserved": ["counter0"]},
}

# Only keys, types and columns are kept of these. The first word is what they need of the host.
HOST = """nothing doctor --json
    perf stat --json -o - -e task-clock:u,page-faults:u -- true
    perf stat --json -o - -e page-faults:u -r 2 -- true
    perf stat --json -o - -e page-faults:u -I 60000 -- true
    perf stat -x , -o - -e task-clock:u,page-faults:u -- true
    perf stat -x , -o - -e page-faults:u -r 2 -- true
    perf stat -x , -o - -e page-faults:u -I 60000 -- true
    perf stat --json -o - -e page-faults:u -- false
    perf record --json -c 1 -e page-faults:u -- true
    perf record --json -c 1 -g -d -e page-faults:u -- true
    perf record --json --blocks -e page-faults:u -- true
    whole-cpus record --json -c 1 --values -a -e page-faults:u,cpu-clock -- true"""

BAD_USAGE = ["encode --json --pmu netburst", "list --json --pmu nonsense", "nonsense",
             "plan --json --pmu knl --target nonsense cycles", "stat --backend nonsense"]


def question(*arguments, inputs=None):
    if inputs is None:
        return {"arguments": list(arguments)}
    return {"arguments": [*arguments, "-f", "-"], "stdin": "\n".join(inputs) + "\n"}


def about_events(model, family, names, ask):
    modifiers = MODIFIERS + family["modifiers"].split()
    values = family["values"].split()
    others = [f"{event}:{modifier}" for event in family["events"] for modifier in modifiers]
    others += SPELLINGS + family["spellings"].split() + values
    for threads in ([], ["--ht"]):
        machine = ["--json", "--pmu", model, *threads]
        yield question("encode", *machine, inputs=names)
        yield question("encode", *machine, inputs=others)
        yield question("decode", *machine, inputs=values + ["cycles", "60", "rxyz"])
        for level in ("-1", "0", "1", "2"):
            yield question("encode", *machine, "--paranoid", level,
                           inputs=names + others if level == "2" else others)
    machine = ["--json", "--pmu", model]
    encoded = ask(question("encode", *machine, inputs=names))["lines"]
    configs = {(line["config"], line["config1"]) for line in encoded if line.get("type") == 4}
    yield question("decode", *machine, inputs=values[:1] + [
        config if extra == "0x0" else f"cpu/config={config},config1={extra}/"
        for config, extra in sorted(configs)])
    for subcommand, item in (("encode", "cycles"), ("encode", "cyclez"), ("decode", values[0])):
        yield question(subcommand, *machine, item)


def about_plans(model, family, hardware):
    plan = ["plan", "--json", "--pmu", model]
    draw = random.Random(model)
    drawn = [",".join(draw.sample(hardware, size)) for size in (2, 3, 4, 6, 9, 14)]
    for events in SETS + family["sets"].split() + drawn:
        yield question(*plan, events)
        yield question(*plan, "--target", "perf", events)
        if model in ("netburst", "netburst_p"):
            for target in TARGETS:
                yield question(*plan, "--ht", "--target", target, events)
    for target in TARGETS:
        yield question(*plan, "--target", target, "cycles,instructions,branches")
    for register in [*family["reserved"], "nonsense"]:
        yield question(*plan, "--reserve", register, "cycles,instructions,LLC-load-misses")
    for branches in ("any", "any_call,u", "any,counter", "stack,u", "nonsense"):
        yield question(*plan, "--branch-filter", branches, "branches,branch-misses")
    for events in ("cycles", "cycles:u"):
        yield question(*plan, "--target", "perf", "--paranoid", "2", events)
    yield question(*plan, "--allow-counter1", "cycles:counter=1")
    yield question(*plan, "--no-alias", "cycles,cycles,cycles")


def about_the_mock(model, family, metrics):
    crowd = ",".join(["cycles,instructions", *["branches,branch-misses"] * 5])
    # Taking turns is slow to simulate, and the same on every NetBurst model.
    if model in NETBURST and model != "netburst":
        crowd = "cycles,instructions"
    for form in (["--json"], ["-x", ","]):
        stat = ["stat", "--backend", "mock", "--pmu", model, "-o", "-", *form]
        yield question(*stat, "-e", "cycles,instructions:u,instructions:k")
        yield question(*stat, "--ht", "-e", crowd, "--reserve", family["reserved"][0])
        yield question(*stat, "-M", ",".join(metrics))
        yield question(*stat, "-M", "ipc:u", "-e", crowd, "-I", "400")
        yield question(*stat, "-M", "ipc", "-r", "2", "--", "true")
        yield question(*stat, "-e", crowd, "--rerun", "--", "true")
        yield question(*stat, "-e", "cycles", "--", "false")
        yield question(*stat, "-e", "cyclez")
    yield question("stat", "--backend", "mock", "--pmu", model, "-o", "-", "-x", ":", "-M", "ipc:u")


def questions(ask):
    """`ask` gives the release's answer to a question, since some follow from others."""
    for model in MODELS:
        family = FAMILIES["netburst" if model in NETBURST else model if model in FAMILIES
                          else "intel"]
        listing = question("list", "--json", "--pmu", model)
        entries = ask(listing)["lines"]
        names = [entry["name"] for entry in entries if entry["kind"] != "metric"]
        metrics = [entry["name"] for entry in entries if entry["kind"] == "metric"]
        encoded = ask(question("encode", "--json", "--pmu", model, inputs=names))["lines"]
        hardware = [line["event"] for line in encoded if line.get("type") in (0, 3, 4)]
        yield listing
        yield question(*listing["arguments"], "tlb")
        yield from about_events(model, family, names, ask)
        yield from about_plans(model, family, hardware)
        yield from about_the_mock(model, family, metrics)
    for line in BAD_USAGE:
        yield question(*line.split())
    for line in HOST.split("\n"):
        needs, *arguments = line.split()
        yield {**question(*arguments), "needs": needs}
