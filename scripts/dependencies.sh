# shellcheck shell=bash
# What each verb of ./dev needs, and how to get it. Sourced from the root of the checkout.

# Newest first. clang-tidy before 19 cannot parse the sources.
llvm_versions=(22 21 20 19)

# Debian 12's package names, each with a program or a file that shows it is there on any system.
# LLVM stands for the version of clang.
declare -A needs=(
  [build]="clang-LLVM:clang++-LLVM cmake:cmake ninja-build:ninja ccache: mold: pkgconf:pkg-config
    libstdc++-12-dev: libboost1.81-dev:/usr/include/boost/describe.hpp
    libssl-dev:/usr/include/openssl/ssl.h libsqlite3-dev:/usr/include/sqlite3.h libpq-dev:pg_config
    libcurl4-openssl-dev:curl-config libsodium-dev:/usr/include/sodium.h
    libfmt-dev:/usr/include/fmt/core.h libcli11-dev:/usr/include/CLI/CLI.hpp
    libtomlplusplus-dev:/usr/include/toml++/toml.h libgtest-dev:/usr/include/gtest/gtest.h
    libgmock-dev:/usr/include/gmock/gmock.h binutils:strip xz-utils:xz
    libnghttp2-dev:/usr/include/nghttp2 libprotozero-dev:/usr/include/protozero
    libabsl-dev:/usr/include/absl/time/time.h libjemalloc-dev:/usr/include/jemalloc
    libpango1.0-dev:/usr/include/pango-1.0 librsvg2-dev:/usr/include/librsvg-2.0
    fonts-noto-core: fonts-noto-cjk: ca-certificates:"
  [npm]="nodejs:node npm:npm"
  [node]="podman:podman runc:runc nftables:nft iproute2:ip conntrack:conntrack e2fsprogs:mkfs.ext4
    dropbear-bin:dropbear openssh-client:ssh openssh-sftp-server:/usr/lib/openssh/sftp-server
    rsync:rsync busybox-static:busybox dnsmasq-base:dnsmasq restic:restic"
  [test]="libclang-rt-LLVM-dev: postgresql-15:/usr/lib/postgresql jq:jq curl:curl openssl:openssl
    liblua5.3-0: libopentracing-c-wrapper0: libpcre2-8-0: libtirpc3: libwrap0: netbase: btrfs-progs:mkfs.btrfs s3cmd:s3cmd
    iptables:iptables containernetworking-plugins: procps:ps
    qemu-system-x86:qemu-system-x86_64 cpio:cpio systemd:systemd-id128 tzdata:/usr/share/zoneinfo
    qemu-utils:qemu-img ovmf: genisoimage:genisoimage nvme-cli:nvme hdparm:hdparm fdisk:sfdisk
    mtools:mcopy syslinux:syslinux syslinux-common: systemd-boot-efi: openssh-client:ssh-keygen
    python3-sushy: python3-jsonschema: python3-yaml: python3-configobj: python3-jsonpatch:
    containerd:containerd bubblewrap:bwrap chromium-headless-shell:chromium-headless-shell
    fonts-liberation: poppler-utils:pdftotext"
  [bench]="chromium:chromium iperf3:iperf3 fio:fio wrk:wrk"
  [lint]="clang-format-LLVM:clang-format-LLVM clang-tidy-LLVM:clang-tidy-LLVM shellcheck:shellcheck
    flake8:flake8"
)

die() {
  echo "dev: $*" >&2
  exit 1
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  else
    command -v sudo >/dev/null || die "this needs root, and sudo is not installed: $*"
    sudo "$@"
  fi
}

is_debian_12() {
  grep -qx 'ID=debian' /etc/os-release && grep -qx 'VERSION_ID="12"' /etc/os-release
} 2>/dev/null

is_present() {
  [[ -e $1 ]] || PATH=$PATH:/usr/sbin:/sbin command -v "$1" >/dev/null
}

apt_is_fresh=
update_apt() {
  [[ -n $apt_is_fresh ]] || as_root apt-get update -qq >&2
  apt_is_fresh=yes
}

# Sets `llvm` to the newest version that is installed, or else to the newest that apt offers.
choose_llvm() {
  for llvm in "${llvm_versions[@]}"; do
    is_present "clang++-$llvm" && return
  done
  is_debian_12 || return 0
  update_apt
  for llvm in "${llvm_versions[@]}"; do
    apt-cache show "clang-$llvm" >/dev/null 2>&1 && return
  done
  die "apt offers no clang from version $llvm on"
}

llvm_tool() {
  command -v "$1-$llvm" || command -v "$1"
}

need() {
  local group entry package proof missing=()
  choose_llvm
  for group in "$@"; do
    for entry in ${needs[$group]}; do
      package=${entry%%:*} proof=${entry#*:}
      package=${package/LLVM/$llvm}
      if is_debian_12; then
        [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] && continue
      elif [[ -z $proof ]] || is_present "${proof/LLVM/$llvm}" || is_present "${proof/-LLVM/}"; then
        continue
      fi
      missing+=("$package")
    done
  done
  ((${#missing[@]} > 0)) || return 0
  is_debian_12 || die "install these, given by their Debian names, and run this again: ${missing[*]}"
  echo "Installing ${missing[*]}" >&2
  update_apt
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Any Node.js will do, and others' packages of it conflict with Debian's npm.
need_npm() {
  is_present npm || need npm
}

# Unpacks a package into build/tools/NAME. Installing these would start a service or add a kernel.
unpack_package() {
  local target=build/tools/$1 scratch
  [[ ! -d $target ]] || return 0
  mkdir -p build/tools
  scratch=$(mktemp -d build/tools/download.XXXXXX)
  update_apt
  (cd "$scratch" && apt-get download -qq -o APT::Sandbox::User=root "$($2)")
  dpkg-deb --extract "$scratch"/*.deb "$scratch/files"
  mv "$scratch/files" "$target"
  rm -r "$scratch"
}

cloud_kernel_package() {
  apt-cache depends linux-image-cloud-amd64 | awk '/Depends/ { print $2; exit }'
}

# Usage: fetch_from_conda NAME PACKAGE...
fetch_from_conda() {
  [[ ! -d build/tools/$1 ]] && command -v micromamba >/dev/null || return 0
  micromamba create --quiet --yes --no-deps --prefix "$PWD/build/tools/$1" \
    --override-channels --channel conda-forge "${@:2}" >&2 ||
    die "micromamba could not fetch ${*:2} from conda-forge"
}

# NVIDIA's own headers, stubs and runtime, against which tests check our declarations and the shim.
fetch_nvidia_files() {
  fetch_from_conda nvml cuda-nvml-dev=13.2
  [[ $(uname -m) != x86_64 ]] || fetch_from_conda cuda cuda-{cudart-dev,driver-dev,cudart}_linux-64=13.2
}

# Two minor versions, for an upgrade, laid out as `clusters.programs` takes them.
fetch_kubernetes() {
  fetch_from_conda kubernetes/1.33 kubernetes-{server,node}=1.33 etcd coredns
  fetch_from_conda kubernetes/1.34 kubernetes-{server,node,client}=1.34 etcd coredns kubernetes-helm
}

fetch_test_tools() {
  local package
  fetch_nvidia_files
  fetch_from_conda minio minio-server minio-client
  [[ $(uname -m) != x86_64 ]] || fetch_from_conda old-glibc sysroot_linux-64=2.28
  [[ $(uname -m) != x86_64 ]] || fetch_from_conda llama 'llama.cpp=9222=cpu*' 'mkl=2026' 'openssl=3' \
    libstdcxx libgcc libgomp libvulkan-loader
  [[ $(uname -m) != x86_64 ]] || fetch_kubernetes
  is_debian_12 || return 0
  unpack_package registry "echo docker-registry"
  unpack_package haproxy "echo haproxy"
  unpack_package prometheus "echo prometheus"
  unpack_package nfs-client "echo nfs-common"
  unpack_package nfs-server "echo nfs-kernel-server"
  [[ $(uname -m) == x86_64 ]] || return 0
  unpack_package kernel cloud_kernel_package
  for package in cloud-init ifupdown ipxe openssh-server; do unpack_package $package "echo $package"; done
}

fetch_gateway_peers() {
  unpack_package nginx "echo nginx"
  [[ ! -d build/tools/portkey/node_modules ]] || return 0
  mkdir -p build/tools/portkey
  cp bench/portkey/package*.json build/tools/portkey
  npm --prefix build/tools/portkey ci --ignore-scripts --no-audit --no-fund --loglevel error >&2
}
