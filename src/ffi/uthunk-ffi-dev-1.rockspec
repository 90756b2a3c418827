-- From the root of a checkout: luarocks --lua-version 5.4 make src/ffi/uthunk-ffi-dev-1.rockspec
rockspec_format = "3.0"
package = "uthunk-ffi"
version = "dev-1"
source = { url = "git+file://." }
description = {
    summary = "LuaJIT's ffi and bit for Lua 5.4 on x86-64, with compiled calls",
    license = "MIT",
}
supported_platforms = { "linux" }
dependencies = { "lua >= 5.4, < 5.5" }
build = {
    type = "command",
    build_command = "scripts/build.sh release uthunk_ffi_module",
    install = {
        lib = { ffi = "build/release/bin/ffi.so" },
        lua = { bit = "src/ffi/bit.lua" },
    },
    copy_directories = {},
}
