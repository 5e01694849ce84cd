# Bash completion for p4pmu. Options come from --help, and events and PMUs from `p4pmu list`.
# shellcheck shell=bash

# _p4pmu_names PROGRAM METRICS OPTION...: the metrics if METRICS is 1, and else the other names.
_p4pmu_names() {
	"$1" list "${@:3}" 2>/dev/null | awk -v wanted="$2" '
		/^[^ ]/ { metrics = /for stat -M/ }
		/^Top-down/ && wanted { print "topdown topdown2" }
		/^  +[^ =]/ && metrics == wanted { print $1 }'
}

_p4pmu() {
	local line=${COMP_LINE:0:COMP_POINT} program=${COMP_WORDS[0]} choices
	local -a words pmu=()

	# Bash breaks words at ':' and '=', which event names contain.
	read -ra words <<<"$line"
	[[ $line == *' ' ]] && words+=('')
	local word=${words[-1]} previous=${words[-2]} command=${words[1]}
	[[ $line =~ --pmu[\ =]+([[:alnum:]_-]+)\  ]] && pmu=(--pmu "${BASH_REMATCH[1]}")
	COMPREPLY=()

	if ((${#words[@]} == 2)); then
		choices='list encode decode plan stat record doctor reset selftest --help --version'
	elif [[ $line == *' -- '* ]]; then
		return
	else
		case $previous:$word in
		--pmu:*) choices=$(_p4pmu_names "$program" 0 --pmus) ;;
		-M:* | --metrics:*) choices=$(_p4pmu_names "$program" 1 "${pmu[@]}") ;;
		--target:*) choices='core thread0 thread1 perf' ;;
		--backend:*)
			choices='perf msr'
			[[ $command == selftest ]] || choices+=' mock'
			;;
		-[fo]:* | --file:* | --output:*) return ;;
		*:-*) choices=$("$program" "$command" --help 2>/dev/null | grep -oE -- '--[a-z][a-z0-9-]+') ;;
		*)
			[[ $command =~ ^(stat|record)$ && ! $previous =~ ^(-e|--event) ]] && return
			if [[ $command == selftest ]]; then
				choices=$("$program" selftest --help | sed -n 's/^\(Checks\|On NetBurst also\)://p')
			else
				choices=$(_p4pmu_names "$program" 0 "${pmu[@]}")
			fi
			[[ $command == list ]] && choices+=' hw sw cache pmu tracepoint metric'
			;;
		esac
	fi

	local last=${word##*,} choice
	for choice in $choices; do
		[[ $choice == "$last"* ]] || continue
		choice=${word%"$last"}$choice
		COMPREPLY+=("${choice#"${word%"${word##*[:=]}"}"}")
	done
}

complete -o default -F _p4pmu p4pmu
