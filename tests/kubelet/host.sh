# shellcheck shell=bash
# Makes a sandbox fit for a kubelet, and starts containerd in it. Sourced inside scripts/sandbox.

# Usage: await WHAT COMMAND...
await() {
  local deadline=$((SECONDS + 180))
  until "${@:2}" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || { echo "never saw $1" >&2; return 1; }
    sleep 0.2
  done
}

# Usage: prepare_host FOLDER IMAGE_ARCHIVE...
prepare_host() {
  local folder=$1 setting archive
  [[ -e /run/sublet-sandbox ]] || { echo "run this inside scripts/sandbox" >&2; return 2; }
  mkdir -p "$folder"/{var-lib,var-log,etc,etc-work}
  mount --bind "$folder/var-lib" /var/lib
  mount --bind "$folder/var-log" /var/log
  mount -t overlay -o "lowerdir=/etc,upperdir=$folder/etc,workdir=$folder/etc-work" overlay /etc
  mount -t tmpfs tmpfs /opt
  mount --make-rshared /
  # A kubelet insists on these, which are the whole machine's. It is shown files that have them.
  for setting in vm/{overcommit_memory=1,panic_on_oom=0} kernel/{panic=10,panic_on_oops=1} \
    kernel/keys/root_max{keys=1000000,bytes=25000000}; do
    echo "${setting#*=}" >"/run/${setting//[\/=]/-}"
    mount --bind "/run/${setting//[\/=]/-}" "/proc/sys/${setting%=*}"
  done

  mkdir -p /etc/{containerd,cni/net.d,kubernetes/kubelet.conf.d}
  rm -f /etc/cni/net.d/*
  cat >/etc/containerd/config.toml <<END
version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "localhost/workload:test"
restrict_oom_score_adj = true
disable_apparmor = true
cni.bin_dir = "/usr/lib/cni"
END
  # Root may lack CAP_SYS_RESOURCE here, and the disk and the swap are not ours. A threshold
  # that is left out keeps its default.
  cat >/etc/kubernetes/kubelet.conf.d/sandbox.conf <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
oomScoreAdj: 0
failSwapOn: false
featureGates: {KubeletInUserNamespace: true}
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: 50Mi, nodefs.available: 0%, nodefs.inodesFree: 0%, imagefs.available: 0%, imagefs.inodesFree: 0%}
END
  containerd >"$folder/containerd.log" 2>&1 </dev/null &
  await containerd ctr --connect-timeout 1s version
  for archive in "${@:2}"; do ctr -n k8s.io images import "$archive" >/dev/null; done
}
