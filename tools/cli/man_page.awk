# Fill in the man page.
#   usage: p4pmu list --pmus >PMUS; awk -v version=VERSION -f man_page.awk PMUS TEMPLATE
FILENAME == ARGV[1] && /^ / { name = $1; $1 = ""; pmus = pmus "\n.TP 18\n.B " name "\n" substr($0, 2) }
FILENAME == ARGV[2] {
	sub(/@VERSION@/, version)
	if ($0 == "@PMUS@")
		$0 = "These are the names that \\fB\\-\\-pmu\\fR takes.\n.PP\n.PD 0" pmus "\n.PD"
	print
}
