#!/usr/bin/env bash
# Installs the programs that the e2e tests and the benchmark run: Debian's system-wide, conda-forge's into .tools/.
# helm, jsonnet and kustomize also go on PATH, unless one is there.
set -euo pipefail
cd "$(dirname "$0")/.."

sudo=()
((EUID == 0)) || sudo=(sudo)

missing=()
for program in prometheus chromium curl buildah debootstrap docker-registry lua5.1 redis-server openssl; do
  command -v "$program" >/dev/null || missing+=("$program")
done
command -v ip >/dev/null || missing+=(iproute2)
if ((${#missing[@]})); then
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
fi

if ! command -v micromamba >/dev/null; then
  echo 'micromamba is needed to install the conda-forge programs: https://mamba.readthedocs.io' >&2
  exit 1
fi
if [[ ! -x .tools/bin/kube-apiserver ]]; then
  micromamba create -q -y -p "$PWD/.tools" -c conda-forge \
    etcd kubernetes-server=1.34 kubernetes-client=1.34 kustomize=5.8 flux=2 kubernetes-helm=4.2 conftest go-nocgo
fi
if [[ ! -x .tools/bin/actionlint ]]; then
  micromamba install -q -y -p "$PWD/.tools" -c conda-forge actionlint shellcheck go-sops age
fi
# Argo CD's jsonnet, which gives other output than Debian's C++ one.
if [[ ! -x .tools/bin/jsonnet ]]; then
  GOBIN=$PWD/.tools/bin CGO_ENABLED=0 .tools/bin/go install github.com/google/go-jsonnet/cmd/jsonnet@v0.22.0
fi
# presync itself runs these. A copy outlives this checkout.
for program in helm jsonnet kustomize; do
  command -v "$program" >/dev/null || "${sudo[@]}" install ".tools/bin/$program" /usr/local/bin/
done
# Apart from the rest, so that it does not replace the Node on PATH.
if [[ ! -x .tools/node24/bin/node ]]; then
  micromamba create -q -y -p "$PWD/.tools/node24" -c conda-forge nodejs=24
fi
