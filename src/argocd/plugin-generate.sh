#!/bin/sh
# Gives what `plugin argocd generate` gives, by asking `plugin argocd serve`. It starts no Node unless nothing listens.
# The other side is src/argocd/protocol.ts.

render_here() {
  self=$(readlink -f "$0")
  exec "${self%/*}/plugin.cjs" argocd generate
}

[ -S "${PRESYNC_SOCKET-}" ] || render_here
cd -P . || exit 3
export PWD

# Held until it is whole: a stream that was cut short can still parse, and the rest of the app would be pruned.
answer=$(env -0 | curl --disable --silent --fail --noproxy '*' --max-time 120 --header Expect: \
  --unix-socket "$PRESYNC_SOCKET" --data-binary @- http://localhost/generate 2>/dev/null)
status=$?
# 7: nothing listens. 127: there is no curl.
case $status in 7 | 127) render_here ;; esac

set -f
IFS=$(printf '\036')
# shellcheck disable=SC2086
set -- $answer
if [ "$status" -ne 0 ] || [ $# -ne 3 ]; then
  echo "presync could not judge this app. Its resident process gave no whole answer (curl exit code $status)." \
    "Refresh the app; the log of the presync sidecar has the cause." >&2
  exit 3
fi
printf %s "$2" >&2
printf %s "$1" || exit 3
exit "$3"
