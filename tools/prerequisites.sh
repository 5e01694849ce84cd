# shellcheck shell=sh
# Sourced by the scripts beside it and by .ci/run, from the top of the source tree.

# need PACKAGE...: install the Debian packages that are missing, and say which.
need() {
	if ! command -v dpkg-query >/dev/null; then
		echo "This is not Debian; make sure that you have: $*" >&2
		return 0
	fi
	missing=
	for package; do
		dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
			missing="$missing $package"
	done
	[ -n "$missing" ] || return 0
	echo "Installing with apt-get:$missing" >&2
	as_root=
	if [ "$(id -u)" -ne 0 ]; then
		as_root=$(command -v sudo) || {
			echo "That needs root. As root, run: apt-get update; apt-get install$missing" >&2
			return 1
		}
	fi
	$as_root apt-get -qq update >&2 || echo "Going on with the package lists that arrived" >&2
	# shellcheck disable=SC2086 # one word a package
	$as_root env DEBIAN_FRONTEND=noninteractive \
		apt-get -qq install -y --no-install-recommends $missing >&2
}

need_compiler() {
	need gcc libc6-dev meson ninja-build pkgconf "$@"
}

# configure DIRECTORY OPTION...: set a build up, or bring one up to date with what is installed.
configure() {
	again=
	[ ! -e "$1/build.ninja" ] || again=--reconfigure
	log=$(meson setup $again "$@" 2>&1) || {
		echo "$log" >&2
		return 1
	}
}
