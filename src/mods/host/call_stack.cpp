#include "mods/host/call_stack.hpp"

#include "base/log.hpp"

#include <algorithm>
#include <memory>
#include <vector>

namespace uthunk::mods {
namespace {

// Lua 5.4 uses the bits up to 13, and assigns the whole field when a call starts.
constexpr unsigned short call_mark = 1U << 15;

constexpr const char* list_library = R"(
    local found = { coroutine.wrap(print), (ipairs({})), string.gmatch("", "") }
    for _, library in ipairs({ _G, coroutine, string, table, utf8 }) do
        for _, member in pairs(library) do found[#found + 1] = member end
    end
    return table.unpack(found))";

std::vector<lua_CFunction>& library_functions() {
    static auto& functions = *new std::vector<lua_CFunction>;
    return functions;
}

void visit_between(const CallInfo* after, const CallInfo* last, FrameVisitor& visitor) {
    while (after != last) {
        visitor.visit(after->next);
        after = after->next;
    }
}

// Visits all calls up to `top` in that thread. Returns the last of the main thread's among them.
const CallInfo* visit_thread(lua_State* main, const uthunk_thread* thread, const CallInfo* top,
                             FrameVisitor& visitor) {
    if (thread == nullptr) {
        return &main->base_ci;
    }
    visit_between(visit_thread(main, thread->outer, thread->outer_top, visitor), thread->main_top, visitor);
    visit_between(&thread->state->base_ci, top, visitor);
    return thread->main_top;
}

} // namespace

void learn_library_functions() {
    const std::unique_ptr<lua_State, void (*)(lua_State*)> state(luaL_newstate(), lua_close);
    lua_State* L = state.get();
    if (L == nullptr) {
        fail("not enough memory to start the time limit");
    }
    lua_pushcfunction(L, [](lua_State* fresh) {
        luaL_openlibs(fresh);
        luaL_loadstring(fresh, list_library);
        lua_call(fresh, 0, LUA_MULTRET);
        return lua_gettop(fresh);
    });
    if (lua_pcall(L, 0, LUA_MULTRET, 0) != LUA_OK) {
        fail("not enough memory to start the time limit");
    }
    for (int index = 1; index <= lua_gettop(L); ++index) {
        if (const lua_CFunction function = lua_tocfunction(L, index)) {
            library_functions().push_back(function);
        }
    }
}

const Proto* lua_function_in(const CallInfo* frame) {
    return isLua(frame) ? clLvalue(s2v(frame->func.p))->p : nullptr;
}

bool is_library_call(const CallInfo* frame) {
    const TValue* function = s2v(frame->func.p);
    const lua_CFunction code = ttislcf(function)        ? fvalue(function)
                               : ttisCclosure(function) ? clCvalue(function)->f
                                                        : nullptr;
    return std::ranges::find(library_functions(), code) != library_functions().end();
}

// JSON keeps no lists, and takes as long as the value that a mod gives it is large.
bool is_mods_code(const Proto& function) {
    const std::string_view source =
        function.source != nullptr ? std::string_view(getstr(function.source), tsslen(function.source)) : "";
    return source.starts_with("=mods.guest.json") ||
           !(source.starts_with("=mods.") || source.starts_with("=dialects.") ||
             source.starts_with("=tools.stubs."));
}

bool is_written_by_user(const Proto& function) {
    return function.source != nullptr && getstr(function.source)[0] == '@';
}

void visit_frames(lua_State* L, FrameVisitor& visitor) {
    lua_State* main = G(L)->mainthread;
    const uthunk_thread* innermost = uthunk_alarm_of(L)->innermost;
    const CallInfo* top = innermost != nullptr ? innermost->state->ci : nullptr;
    visit_between(visit_thread(main, innermost, top, visitor), main->ci, visitor);
}

void mark_call(CallInfo* frame) {
    frame->callstatus |= call_mark;
}

bool is_marked_call(const CallInfo* frame) {
    return (frame->callstatus & call_mark) != 0;
}

} // namespace uthunk::mods
