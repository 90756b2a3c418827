#include "luajit/luajit.hpp"

#include "base/text_file.hpp"
#include "ffi/ffi.hpp"
#include "luajit/parts.hpp"

#include <luajit_scripts.hpp>

namespace uthunk::luajit {
namespace {

// decode_script(bytes, the file's name) returns the text, or nil and the reason.
int decode_script(lua_State* L) {
    // Lua's error for a lack of memory runs no destructor.
    static std::string result;
    std::size_t size = 0;
    const char* bytes = luaL_checklstring(L, 1, &size);
    const char* name = luaL_checkstring(L, 2);
    try {
        result = base::decode_text({bytes, size}, name).text;
    } catch (const std::exception& error) {
        result = error.what();
        lua_pushnil(L);
    }
    lua_pushlstring(L, result.data(), result.size());
    result = {};
    return lua_gettop(L) - 2;
}

// Pushes the function of one of the embedded scripts.
void load_script(lua_State* L, const char* module) {
    const char* name = lua_pushfstring(L, "=luajit.%s", module);
    for (const auto& [each, text] : luajit_scripts) {
        if (each == module && luaL_loadbufferx(L, text.data(), text.size(), name, "t") != LUA_OK) {
            lua_error(L);
        }
    }
    lua_remove(L, -2);
}

} // namespace

int open(lua_State* L) {
    ffi::follow_luajit(L);
    add_environments(L);
    add_proxies(L);
    add_mathematics(L);
    load_script(L, "library");
    lua_call(L, 0, 0);
    load_script(L, "literals");
    lua_call(L, 0, 1);
    load_script(L, "loading");
    lua_pushvalue(L, -2);
    lua_pushcfunction(L, decode_script);
    lua_call(L, 2, 0);
    return 1;
}

} // namespace uthunk::luajit
