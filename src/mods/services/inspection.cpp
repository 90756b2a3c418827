// The tools of tools/inspection, for the scripts in mods/live.

#include "engine/names.hpp"
#include "frames/script_frames.hpp"
#include "lua/calls/type_arguments.hpp"
#include "lua/core/objects.hpp"
#include "mods/services/services.hpp"
#include "mods/services/time_slice.hpp"
#include "tools/inspection/disassembler.hpp"
#include "tools/inspection/property_watch.hpp"
#include "tools/inspection/search.hpp"
#include "tools/inspection/trace.hpp"
#include "tools/inspection/value_text.hpp"

namespace uthunk::mods {
namespace {

using inspection::Search;
using inspection::Trace;

// A userdata that owns a T.
template <class T>
struct Owning {
    static inline const char metatable_key = 0;

    // It starts empty, so that Lua has done all that can fail before the T exists.
    static std::unique_ptr<T>& push(lua_State* L) {
        auto& held = *new (lua_newuserdatauv(L, sizeof(std::unique_ptr<T>), 0)) std::unique_ptr<T>;
        if (lua_rawgetp(L, LUA_REGISTRYINDEX, &metatable_key) == LUA_TNIL) {
            lua_pop(L, 1);
            lua::push_metatable(L, "tool", {{"__gc", release}});
            lua_pushvalue(L, -1);
            lua_rawsetp(L, LUA_REGISTRYINDEX, &metatable_key);
        }
        lua_setmetatable(L, -2);
        return held;
    }

    static std::unique_ptr<T>& held_at(lua_State* L) {
        lua_rawgetp(L, LUA_REGISTRYINDEX, &metatable_key);
        void* payload = lua::test_userdata(L, 1, lua_topointer(L, -1));
        lua_pop(L, 1);
        if (payload == nullptr) {
            lua::fail_expected(L, 1, "tool");
        }
        return *static_cast<std::unique_ptr<T>*>(payload);
    }

    // The first argument.
    static T& of(lua_State* L) {
        if (!held_at(L)) {
            fail("it has been closed");
        }
        return *held_at(L);
    }

    static int release(lua_State* L) {
        static_cast<std::unique_ptr<T>*>(lua_touserdata(L, 1))->reset();
        return 0;
    }
};

void set_number(lua_State* L, const char* key, std::uint64_t number) {
    lua::set_field(L, key, static_cast<lua_Integer>(number));
}

void set_object(lua_State* L, const char* key, engine::FWeakObjectPtr object) {
    lua::push_object(L, engine::resolve(object));
    lua_setfield(L, -2, key);
}

// start_trace(class, object, name, whether to keep arguments, history)
int start_trace(lua_State* L) {
    const lua_Integer history = lua::check_integer(L, 5);
    if (history < 0 || std::cmp_greater(history, inspection::TraceOptions::longest_history)) {
        fail("the history must be from 0 to {} calls, and is {}", inspection::TraceOptions::longest_history,
             history);
    }
    const inspection::TraceOptions options{lua_isnil(L, 1) ? engine::Class() : lua::check_class(L, 1),
                                           lua_isnil(L, 2) ? engine::Object() : lua::check_object(L, 2),
                                           std::string(lua::check_text(L, 3)), lua_toboolean(L, 4) != 0,
                                           static_cast<std::size_t>(history)};
    auto& trace = Owning<Trace>::push(L);
    trace = std::make_unique<Trace>(options);
    lua_pushinteger(L, static_cast<lua_Integer>(trace->function_count()));
    return 2;
}

// trace_counts(trace, most) returns the most frequent, how many there are in all, and how many are hidden.
int trace_counts(lua_State* L) {
    std::vector<const Trace::Tally*> fired;
    lua_Integer hidden = 0;
    for (const Trace::Tally& tally : Owning<Trace>::of(L).tallies()) {
        hidden += tally.is_hidden ? 1 : 0;
        tally.is_hidden || tally.count == 0 ? void() : fired.push_back(&tally);
    }
    const auto all = static_cast<lua_Integer>(fired.size());
    std::ranges::sort(fired, [](const Trace::Tally* first, const Trace::Tally* second) {
        return std::tie(second->count, first->path) < std::tie(first->count, second->path);
    });
    fired.resize(static_cast<std::size_t>(std::clamp<lua_Integer>(lua::check_integer(L, 2), 0, all)));
    push_list(L, fired, [](lua_State* L, const Trace::Tally* tally) {
        lua_createtable(L, 0, 3);
        lua::set_field(L, "func", tally->path);
        set_number(L, "count", tally->count);
        set_object(L, "definition", tally->function);
    });
    lua_pushinteger(L, all);
    lua_pushinteger(L, hidden);
    return 3;
}

// trace_calls(trace, after, most) returns the newest, from the oldest on.
int trace_calls(lua_State* L) {
    const auto& all = Owning<Trace>::of(L).calls();
    const auto after = static_cast<std::uint64_t>(std::max<lua_Integer>(lua::check_integer(L, 2), 0));
    const auto newer = all.end() - std::ranges::upper_bound(all, after, {}, &Trace::Call::number);
    // A copy, since a finalizer may call a function that is traced.
    const std::vector calls(all.end() - std::clamp<std::ptrdiff_t>(lua::check_integer(L, 3), 0, newer),
                            all.end());
    return push_list(L, calls, [](lua_State* L, const Trace::Call& call) {
        lua_createtable(L, 0, 6);
        set_number(L, "number", call.number);
        set_number(L, "frame", call.frame);
        lua::set_field(L, "func", call.tally->path);
        lua::set_field(L, "object_name", engine::to_string(call.object_name));
        set_object(L, "object", call.object);
        lua::set_field(L, "arguments", call.arguments);
    });
}

// hide_in_trace(trace, a part of a path)
int hide_in_trace(lua_State* L) {
    Owning<Trace>::of(L).hide(lua::check_text(L, 2));
    return 0;
}

// clear_trace(trace, whether to show what is hidden)
int clear_trace(lua_State* L) {
    Owning<Trace>::of(L).clear(lua_toboolean(L, 2) != 0);
    return 0;
}

int stop_trace(lua_State* L) {
    Owning<Trace>::of(L).stop();
    return 0;
}

struct LuaWatch {
    LuaWatch(lua::State& its_state, engine::Object object, std::string_view name)
        : state(its_state), watch(object, name, std::bind_front(&LuaWatch::tell, this)) {}
    LuaWatch(const LuaWatch&) = delete;
    LuaWatch& operator=(const LuaWatch&) = delete;
    ~LuaWatch() { lua::release_anchor(state.main_thread(), anchor); }

    // The callback may end this watch.
    void tell(const plan::Function* function) const {
        const lua::State& own = state;
        if (own.closing || anchor == LUA_NOREF) {
            return;
        }
        try {
            own.run_protected([function, callback = anchor](lua_State* L) {
                lua::push_anchored(L, callback);
                lua::push_text(L, function != nullptr ? function->path
                                                      : fmt::format("frame {}", inspection::frame_number));
                lua_call(L, 1, 0);
            });
        } catch (const Error& error) {
            base::log(base::Level::error,
                      fmt::format("in a property watch ({}): {}", own.name, error.what()));
        }
    }

    lua::State& state;
    int anchor = LUA_NOREF;
    inspection::PropertyWatch watch;
};

// start_property_watch(object, name, callback) returns the watch and the property's own spelling.
int start_property_watch(lua_State* L) {
    const engine::Object object = lua::check_object(L, 1);
    const std::string_view name = lua::check_text(L, 2);
    auto& held = Owning<LuaWatch>::push(L);
    held = std::make_unique<LuaWatch>(lua::State::of(L), object, name);
    lua_pushvalue(L, 3);
    held->anchor = luaL_ref(L, LUA_REGISTRYINDEX);
    lua::push_text(L, held->watch.name());
    return 2;
}

int stop_property_watch(lua_State* L) {
    Owning<LuaWatch>::held_at(L).reset();
    return 0;
}

// start_search(text, kind, class or nil)
int start_search(lua_State* L) {
    constexpr std::array<std::string_view, 4> kinds{"any", "instances", "types", "functions"};
    const auto* kind = std::ranges::find(kinds, lua::check_text(L, 2));
    if (kind == kinds.end()) {
        fail("unknown kind of search (use any, instances, types or functions)");
    }
    const engine::Class type = lua_isnoneornil(L, 3) ? engine::Class() : lua::check_class(L, 3);
    auto& search = Owning<Search>::push(L);
    search = std::make_unique<Search>(lua::check_text(L, 1), static_cast<Search::Kind>(kind - kinds.begin()),
                                      type);
    return 1;
}

// Uses up the frame's slice. Once it has finished it returns the best objects, and the number of all.
int continue_search(lua_State* L) {
    Search& search = Owning<Search>::of(L);
    if (!search.run_until(end_of_slice)) {
        return 0;
    }
    std::vector<engine::FWeakObjectPtr> hits = search.hits();
    std::erase_if(hits, [](engine::FWeakObjectPtr hit) { return !engine::resolve(hit); });
    push_list(L, hits,
              [](lua_State* L, engine::FWeakObjectPtr hit) { lua::push_object(L, engine::resolve(hit)); });
    lua_pushinteger(L, static_cast<lua_Integer>(search.total()));
    return 2;
}

// Returns its slot, and whether it is a "class", "struct", "enum", "function" or plain "object".
int identify(lua_State* L) {
    using engine::Cast;
    const engine::Object object = lua::check_object(L, 1);
    lua_pushinteger(L, object.index());
    lua_pushstring(L, object.is_template()             ? "object"
                      : object.is(Cast::class_object)  ? "class"
                      : object.is(Cast::function)      ? "function"
                      : object.is(Cast::script_struct) ? "struct"
                      : object.is(Cast::enumeration)   ? "enum"
                                                       : "object");
    return 2;
}

int object_in_slot(lua_State* L) {
    const lua_Integer slot = lua::check_integer(L, 1);
    const engine::Object object = slot >= 0 && slot < engine::object_count()
                                      ? engine::live_object_at(static_cast<std::int32_t>(slot))
                                      : engine::Object();
    lua::push_object(L, object && !object.is_loading() ? object : engine::Object());
    return 1;
}

// Without what it inherits.
int own_functions(lua_State* L) {
    return push_list(L, lua::check_type(L, 1).own_functions(),
                     [](lua_State* L, engine::Function function) { lua::push_object(L, function); });
}

int disassemble(lua_State* L) {
    lua::push_text(L, inspection::disassemble(lua::check_function(L, 1)));
    return 1;
}

// Returns their lines, and their title.
int script_frames(lua_State* L) {
    push_list(L, frames::script_frames(),
              [](lua_State* L, const std::string& line) { lua::push_text(L, line); });
    lua::push_text(L, frames::script_frames_title());
    return 2;
}

int quote(lua_State* L) {
    lua::push_text(L, inspection::quote_text(lua::check_text(L, 1)));
    return 1;
}

} // namespace

void add_inspection_functions(lua_State* L) {
    using lua::guarded;
    lua::set_functions(L, {{"start_trace", guarded<start_trace>},
                           {"trace_counts", guarded<trace_counts>},
                           {"trace_calls", guarded<trace_calls>},
                           {"hide_in_trace", guarded<hide_in_trace>},
                           {"clear_trace", guarded<clear_trace>},
                           {"stop_trace", guarded<stop_trace>},
                           {"start_property_watch", guarded<start_property_watch>},
                           {"stop_property_watch", guarded<stop_property_watch>},
                           {"start_search", guarded<start_search>},
                           {"continue_search", guarded<continue_search>},
                           {"identify", guarded<identify>},
                           {"object_in_slot", guarded<object_in_slot>},
                           {"own_functions", guarded<own_functions>},
                           {"disassemble", guarded<disassemble>},
                           {"script_frames", guarded<script_frames>},
                           {"quote", guarded<quote>}});
}

} // namespace uthunk::mods
