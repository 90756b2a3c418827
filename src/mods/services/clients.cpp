// The requests of `uthunk attach`, `inspect` and `debug` as Lua tables, and the frame's time for them.

#include "mods/host/time_limit.hpp"
#include "mods/services/services.hpp"
#include "mods/services/time_slice.hpp"
#include "tools/control/server.hpp"

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>
#include <utf8.h>

#include <cmath>

namespace uthunk::mods {
namespace {

using Writer = rapidjson::Writer<rapidjson::StringBuffer>;

constexpr int deepest_answer = 15;

void push_json(lua_State* L, const rapidjson::Value& value) {
    luaL_checkstack(L, 3, nullptr);
    if (value.IsObject()) {
        lua_newtable(L);
        for (const auto& member : value.GetObject()) {
            push_json(L, member.name);
            push_json(L, member.value);
            lua_rawset(L, -3);
        }
    } else if (value.IsArray()) {
        lua_newtable(L);
        for (lua_Integer index = 0; const rapidjson::Value& element : value.GetArray()) {
            push_json(L, element);
            lua_rawseti(L, -2, ++index);
        }
    } else if (value.IsString()) {
        lua::push_text(L, {value.GetString(), value.GetStringLength()});
    } else if (value.IsNumber()) {
        value.IsInt64() ? lua_pushinteger(L, value.GetInt64()) : lua_pushnumber(L, value.GetDouble());
    } else {
        value.IsBool() ? lua_pushboolean(L, value.GetBool() ? 1 : 0) : lua_pushnil(L);
    }
}

void write_string(Writer& writer, std::string_view text) {
    const std::string valid = utf8::replace_invalid(std::string(text));
    writer.String(valid.data(), static_cast<rapidjson::SizeType>(valid.size()));
}

void write_json(lua_State* L, Writer& writer, int depth);

// A table without names is an array.
void write_table(lua_State* L, Writer& writer, int depth) {
    const bool has_names = jit::lua_internals::keys_of(lua_topointer(L, -1)).strings != 0;
    if (depth > deepest_answer || lua_checkstack(L, 2) == 0) {
        fail("an answer may nest {} deep", deepest_answer);
    }
    has_names ? writer.StartObject() : writer.StartArray();
    for (lua_Integer index = 1; !has_names && index <= static_cast<lua_Integer>(lua_rawlen(L, -1)); ++index) {
        lua_rawgeti(L, -1, index);
        write_json(L, writer, depth + 1);
        lua_pop(L, 1);
    }
    if (has_names) {
        for (lua_pushnil(L); lua_next(L, -2) != 0; lua_pop(L, 1)) {
            if (lua_type(L, -2) == LUA_TSTRING) {
                write_string(writer, lua::text_at(L, -2));
                write_json(L, writer, depth + 1);
            }
        }
    }
    has_names ? writer.EndObject() : writer.EndArray();
}

// The value on top.
void write_json(lua_State* L, Writer& writer, int depth) {
    const int type = lua_type(L, -1);
    if (type == LUA_TTABLE) {
        write_table(L, writer, depth);
    } else if (type == LUA_TSTRING) {
        write_string(writer, lua::text_at(L, -1));
    } else if (type == LUA_TNUMBER && std::isfinite(lua_tonumber(L, -1))) {
        lua_isinteger(L, -1) != 0 ? writer.Int64(lua_tointeger(L, -1)) : writer.Double(lua_tonumber(L, -1));
    } else {
        type == LUA_TBOOLEAN ? writer.Bool(lua_toboolean(L, -1) != 0) : writer.Null();
    }
}

int has_clients(lua_State* L) {
    lua_pushboolean(L, control::has_clients.load(std::memory_order_relaxed) ? 1 : 0);
    return 1;
}

// take_request(whether to wait a moment) returns the client and its message, which is nil once it has gone.
int take_request(lua_State* L) {
    using namespace std::chrono_literals;
    const bool waits = lua_toboolean(L, 1) != 0;
    // The game stands still on purpose, so the frame is not overdue.
    waits ? note_frame() : void();
    const auto request = control::take_request(waits ? 20ms : 0ms);
    if (!request) {
        return 0;
    }
    lua_pushinteger(L, request->client);
    push_json(L, request->message);
    return 2;
}

// send_to_client(client, message)
int send_to_client(lua_State* L) {
    lua_settop(L, 2);
    rapidjson::StringBuffer buffer;
    Writer writer(buffer);
    write_json(L, writer, 1);
    buffer.Put('\n');
    control::send_line(lua::check_integer(L, 1), {buffer.GetString(), buffer.GetSize()});
    return 0;
}

int drop_client(lua_State* L) {
    control::drop_client(lua::check_integer(L, 1));
    return 0;
}

// start_slice(seconds)
int start_slice(lua_State* L) {
    end_of_slice = std::chrono::steady_clock::now() + std::chrono::duration_cast<std::chrono::nanoseconds>(
                                                          std::chrono::duration<double>(lua_tonumber(L, 1)));
    return 0;
}

int is_slice_over(lua_State* L) {
    lua_pushboolean(L, std::chrono::steady_clock::now() >= end_of_slice ? 1 : 0);
    return 1;
}

int steady_seconds(lua_State* L) {
    lua_pushnumber(
        L, std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count());
    return 1;
}

} // namespace

void add_client_functions(lua_State* L) {
    lua::set_functions(L, {{"has_clients", has_clients},
                           {"take_request", lua::guarded<take_request>},
                           {"send_to_client", lua::guarded<send_to_client>},
                           {"drop_client", lua::guarded<drop_client>},
                           {"start_slice", start_slice},
                           {"is_slice_over", is_slice_over},
                           {"steady_seconds", steady_seconds}});
}

} // namespace uthunk::mods
