#!/usr/bin/env bash
# arm-sysroot.sh FOLDER: unpacks Debian's arm64 libraries there, for aarch64.cmake. apt gets a state
# of its own, so this needs no root and leaves the machine's packages alone.
set -euo pipefail
folder=$(realpath -m "${1:?name a folder}")
[ ! -d "$folder" ] || exit 0
mkdir -p "$(dirname "$folder")"
work=$(mktemp -d "$folder.XXXXXX")
trap 'rm -rf "$work"' EXIT
cd "$work"

mkdir -p lists/partial cache/archives/partial
touch status
apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
  -o APT::Sandbox::User="$(id -un)" -o Dir::State::lists="$work/lists"
  -o Dir::State::status="$work/status" -o Dir::Cache="$work/cache")
"${apt[@]}" update || true # one broken source need not stop the rest
"${apt[@]}" download libhwloc-dev libhwloc15 libudev1 libnuma-dev libnuma1 libhwy-dev libhwy1 \
  libbenchmark-dev libbenchmark1debian libfmt-dev libfmt9 libcli11-dev nlohmann-json3-dev \
  libtomlplusplus-dev libtomlplusplus3 libgtest-dev libgmock-dev librapidcheck-dev
for package in *.deb; do dpkg -x "$package" root; done
mv root "$folder"
