#!/usr/bin/env bash
# Type-checks the inspector's page, and tests it in headless Chromium, `uthunk debug` with a client of its protocol,
# and the control channel with clients that misbehave. Arguments go to `node --test`.
set -euo pipefail
cd "$(dirname "$0")/.."

source scripts/node.sh
scripts/build.sh release uthunk

cd tests/clients
npx --no-install tsc
# They mostly wait for frames, so all run at once.
node --test --test-concurrency=3 --test-timeout=280000 --test-reporter=spec "$@"
