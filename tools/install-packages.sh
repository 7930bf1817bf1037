#!/usr/bin/env bash
# Installs those of the named Debian packages that are missing, and says so first.
set -euo pipefail

if ! command -v apt-get >/dev/null; then
  echo "There is no apt-get here. Make sure that this system's counterparts of these are installed: $*"
  exit 0
fi

missing=()
for package in "$@"; do
  [[ $(dpkg-query --show --showformat '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
    missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

as_root=(env DEBIAN_FRONTEND=noninteractive)
((EUID == 0)) || as_root=(sudo "${as_root[@]}")
echo "These packages are missing, and apt-get will now install them: ${missing[*]}"
"${as_root[@]}" apt-get update -qq || echo "Some package lists could not be fetched; going on with the others."
"${as_root[@]}" apt-get install -qq --yes --no-install-recommends "${missing[@]}"
