#!/bin/bash
# Runs `make deps GOAL...` on a fresh Debian of another release, as a new user of it would.
# Usage: newest.sh FOLDER RELEASE TARBALL GOAL...    The system is kept in FOLDER for the next run.
set -euo pipefail

if ((EUID != 0)); then
    exec sudo "$0" "$@"
fi

release=$2 tarball=$3
mkdir -p "$1"
root=$(realpath "$1")/$release
shift 3

# The one from which this machine takes Debian's packages. Empty elsewhere, for mmdebstrap's own.
mirror() {
    # shellcheck disable=SC2016
    apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sort -u | tail -n 1
}

if [[ ! -d $root ]]; then
    rm -rf --one-file-system "$root.new"
    mapfile -t mirrors < <(mirror)
    # In a mount namespace, so that an interrupted run leaves nothing mounted.
    unshare --mount mmdebstrap --quiet --mode=root --variant=apt --include=make,mount \
        --dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/usr/share/doc/*' \
        --aptopt='Acquire::Languages "none"' "$release" "$root.new" "${mirrors[@]}"
    mv "$root.new" "$root"
fi
cp /etc/hosts /etc/resolv.conf "$root/etc/"

# No server starts when its package is installed.
printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$root/usr/sbin/policy-rc.d"

mkdir -p "$root/gprofx"
find "$root/gprofx" -mindepth 1 -maxdepth 1 ! -name build -exec rm -rf {} +
tar -xf "$tarball" -C "$root/gprofx" --strip-components=1

# pivot_root and not chroot, under which the kernel refuses the user namespaces that tests make.
# shellcheck disable=SC2016
exec unshare --mount bash -ec '
    mount --bind "$0" "$0"
    cd "$0"
    for folder in dev proc sys; do mount --rbind "/$folder" "$folder"; done
    pivot_root . mnt
    umount --lazy /mnt
    cd /gprofx
    exec env -i HOME=/root PATH=/usr/sbin:/usr/bin:/sbin:/bin LANG=C.UTF-8 ${http_proxy:+"http_proxy=$http_proxy"} \
        make -s -j2 deps "$@"' "$root" "$@"
