#!/usr/bin/env bash
# Type-checks the inspector's page, and tests it in headless Chromium, `uthunk debug` with a client of its protocol,
# and the control channel with clients that misbehave. It needs Node.js 20, and installs Chromium and npm's packages.
# Arguments go to `node --test`.
set -euo pipefail
cd "$(dirname "$0")/.."

command -v chromium >/dev/null || [[ -n ${CHROMIUM:-} ]] || scripts/setup.sh chromium
if ! node -e 'process.exit(parseInt(process.versions.node) >= 20 ? 0 : 1)' 2>/dev/null; then
    scripts/conda.sh nodejs nodejs=22
    PATH=$PWD/build/deps/nodejs/bin:$PATH
fi
scripts/build.sh release uthunk

cd tests/clients
[[ node_modules -nt package-lock.json ]] || npm ci --silent --ignore-scripts --no-audit --no-fund
npx --no-install tsc
# They mostly wait for frames, so all run at once.
node --test --test-concurrency=3 --test-timeout=280000 --test-reporter=spec "$@"
