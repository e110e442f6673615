# One image for the Argo CD sidecar and the Flux controller.
# The base needs Node and npm, on Debian.
ARG BASE_IMAGE=node:24-trixie-slim
ARG GO_IMAGE=golang:1.26-trixie

# The versions in Argo CD 3.5. Others, such as Debian's, give other output with no error.
FROM --platform=$BUILDPLATFORM ${GO_IMAGE} AS tools
ARG HELM_VERSION=v4.2.1
ARG KUSTOMIZE_VERSION=v5.8.1
ARG JSONNET_VERSION=v0.22.0
ARG TARGETARCH
ENV CGO_ENABLED=0 GOPATH=/go GOARCH=${TARGETARCH}
# Go checks each module against its checksum database. It puts another architecture's programs in a subfolder.
RUN go install -ldflags "-s -w -X helm.sh/helm/v4/internal/version.version=${HELM_VERSION}" helm.sh/helm/v4/cmd/helm@${HELM_VERSION} \
 && go install -ldflags "-s -w" sigs.k8s.io/kustomize/kustomize/v5@${KUSTOMIZE_VERSION} \
 && go install -ldflags "-s -w" github.com/google/go-jsonnet/cmd/jsonnet@${JSONNET_VERSION} \
 && find /go/bin -type f -exec install -D -t /tools {} +

# It shares the last stage's base, because the code cache that the build writes only fits the Node that wrote it.
FROM ${BASE_IMAGE} AS build
WORKDIR /src
COPY . .
RUN npm ci --ignore-scripts --no-audit --no-fund \
 && npm run build \
 && npm prune --omit=dev --ignore-scripts --no-audit --no-fund \
 && mkdir -p /image/opt/presync /image/usr/local/bin /image/home/argocd/cmp-server/config \
 && mv package.json dist node_modules /image/opt/presync/ \
 && mv plugin.yaml /image/home/argocd/cmp-server/config/ \
 && ln -s /opt/presync/dist/plugin.cjs /image/usr/local/bin/plugin \
 && ln -s /opt/presync/dist/plugin-generate /image/usr/local/bin/ \
 && chmod -R u=rwX,go=rX /image

FROM ${BASE_IMAGE}
# Argo CD requires this id of its sidecars, and ssh an account for it. It comes first, before a package can take the id.
RUN groupadd --system --gid 999 presync \
 && useradd --system --uid 999 --gid 999 --home-dir /home/argocd presync \
 && apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends ca-certificates curl git openssh-client tini \
 && rm -rf /var/lib/apt/lists/*
COPY --from=tools /tools/ /usr/local/bin/
COPY --from=build /image/ /
ENV PRESYNC_CACHE=/tmp/presync-cache
USER 999:999
ENTRYPOINT ["plugin"]
