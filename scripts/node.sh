# shellcheck shell=bash
# Source this from the project's folder. It installs Node.js, Chromium and the packages of tests/clients, where they are missing.

command -v chromium >/dev/null || [[ -n ${CHROMIUM:-} ]] || scripts/setup.sh chromium
if ! node -e 'process.exit(parseInt(process.versions.node) >= 20 ? 0 : 1)' 2>/dev/null; then
    scripts/conda.sh nodejs nodejs=22
    PATH=$PWD/build/deps/nodejs/bin:$PATH
fi
[[ tests/clients/node_modules -nt tests/clients/package-lock.json ]] ||
    npm ci --prefix tests/clients --silent --ignore-scripts --no-audit --no-fund
