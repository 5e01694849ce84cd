# Fill in the man page.
#   usage: awk -f man_page.awk VERSION PMUS TEMPLATE
# The first two files hold the output of `p4pmu --version` and `p4pmu list --pmus`.
FILENAME == ARGV[1] { version = $2 }
FILENAME == ARGV[2] && /^ / { name = $1; $1 = ""; pmus = pmus "\n.TP\n.B " name "\n" substr($0, 2) }
FILENAME == ARGV[3] {
	sub(/@VERSION@/, version)
	print ($0 == "@PMUS@" ? "These are the names that \\fB\\-\\-pmu\\fR takes." pmus : $0)
}
