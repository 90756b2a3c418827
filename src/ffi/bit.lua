-- `bit` for the stock Lua 5.4. Its code is in ffi.so, so that both modules know the same cdata.
local library = assert(package.searchpath("ffi", package.cpath))

---@type fun(): table<string, function>
local open = assert(package.loadlib(library, "luaopen_bit"))
return open()
