// The debugger's hook on the lines of a state. It decides in C++ whether a line is worth a call into Lua.

#include "jit/compiler/lua_headers.hpp"
#include "lua/ue/upkeep.hpp"
#include "mods/host/call_stack.hpp"
#include "mods/host/time_limit.hpp"
#include "mods/services/services.hpp"
#include "os/system.hpp"

#include <set>

namespace uthunk::mods {
namespace {

// A script that never returns must still hear of its debugger.
constexpr int lines_between_polls = 20'000;
// Its address is the registry's key.
constexpr char callback_key = 0;

enum class Step : std::uint8_t { none, in, over, out };

// There is one debugger, and a step may lead from one mod into another.
struct Stepping {
    std::set<lua_Integer> lines; // that have a breakpoint in any file
    Step step = Step::none;
    const lua_State* thread = nullptr; // and the frame, from which it steps
    std::ptrdiff_t height = 0;
    int until_poll = lines_between_polls;
    bool is_in_callback = false;
};

Stepping& stepping() {
    static auto& instance = *new Stepping;
    return instance;
}

std::ptrdiff_t height_of(const lua_State* L, const CallInfo* frame) {
    return frame->func.p - L->stack.p;
}

void call_debugger(lua_State* L, const char* reason) {
    if (lua_checkstack(L, 2) == 0) {
        return;
    }
    lua_rawgetp(L, LUA_REGISTRYINDEX, &callback_key);
    lua_pushlightuserdata(L, const_cast<char*>(reason));
    stepping().is_in_callback = true;
    const int status = lua_pcall(L, 1, 0, 0);
    stepping().is_in_callback = false;
    if (status != LUA_OK) {
        base::log(
            base::Level::error,
            fmt::format("in the debugger: {}", lua_type(L, -1) == LUA_TSTRING ? lua::text_at(L, -1) : "?"));
        lua_pop(L, 1);
    }
}

// Turns the reason into a string, which may take memory, inside the protected call.
int enter_callback(lua_State* L) {
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_pushstring(L, static_cast<const char*>(lua_touserdata(L, 1)));
    lua_call(L, 1, 0);
    return 0;
}

void on_line_or_return(lua_State* L, lua_Debug* event) {
    Stepping& now = stepping();
    if (now.is_in_callback) {
        return;
    }
    CallInfo* running = L->ci;
    const bool is_in_stepped_frame = L == now.thread && height_of(L, running) <= now.height;
    if (event->event != LUA_HOOKLINE) {
        now.step = now.step != Step::none && is_in_stepped_frame ? Step::in : now.step;
        return;
    }
    const Proto* function = lua_function_in(L->ci);
    if (function == nullptr || !is_written_by_user(*function)) {
        return;
    }
    if (now.step == Step::in || (now.step == Step::over && is_in_stepped_frame)) {
        call_debugger(L, "step");
    } else if (now.lines.contains(event->currentline)) {
        call_debugger(L, "line");
    }
    if (--now.until_poll <= 0) {
        now.until_poll = lines_between_polls;
        call_debugger(L, "poll");
    }
}

// A new coroutine inherits the hook of the one that makes it. A script's own hook is left alone.
void hook_all_threads(lua_State* L, bool is_on) {
    const auto set = [is_on](lua_State* thread) {
        if (lua_gethook(thread) == (is_on ? nullptr : on_line_or_return)) {
            lua_sethook(thread, is_on ? on_line_or_return : nullptr, LUA_MASKLINE | LUA_MASKRET, 0);
        }
    };
    set(G(L)->mainthread);
    for (GCObject* object = G(L)->allgc; object != nullptr; object = object->next) {
        if (object->tt == LUA_VTHREAD && !isdead(G(L), object)) {
            set(gco2th(object));
        }
    }
}

// debug_state(callback or nil). The callback gets "step", "line" or "poll", two levels above the script.
int debug_state(lua_State* L) {
    const bool is_on = lua_isfunction(L, 1);
    lua_settop(L, 1);
    is_on ? lua_pushcclosure(L, enter_callback, 1) : void();
    lua_rawsetp(L, LUA_REGISTRYINDEX, &callback_key);
    hook_all_threads(L, is_on);
    suspend_time_limit(L, is_on);
    lua::set_debugged(lua::State::of(L), is_on);
    return 0;
}

// set_breakpoint_lines(a list)
int set_breakpoint_lines(lua_State* L) {
    stepping().lines.clear();
    for (lua_Integer index = 1; lua_rawgeti(L, 1, index) != LUA_TNIL; ++index, lua_pop(L, 1)) {
        stepping().lines.insert(lua::check_integer(L, -1));
    }
    return 0;
}

// Counts the frames of the thread, with this call's own if that is running.
int stack_depth(lua_State* L) {
    const lua_State* thread = lua_tothread(L, 1);
    lua_Integer depth = 0;
    for (const CallInfo* frame = thread->ci; frame != &thread->base_ci; frame = frame->previous) {
        ++depth;
    }
    lua_pushinteger(L, depth);
    return 1;
}

// set_step("none", "in", "over" or "out"), and for the last two the thread and the depth of the frame
int set_step(lua_State* L) {
    constexpr std::array<std::string_view, 4> names{"none", "in", "over", "out"};
    Stepping& now = stepping();
    now.step = static_cast<Step>((std::ranges::find(names, lua::check_text(L, 1)) - names.begin()) % 4);
    now.thread = lua_tothread(L, 2);
    if (now.thread != nullptr) {
        const CallInfo* frame = &now.thread->base_ci;
        for (lua_Integer depth = lua::check_integer(L, 3); depth > 0 && frame != now.thread->ci; --depth) {
            frame = frame->next;
        }
        now.height = height_of(now.thread, frame);
    }
    return 0;
}

void add_code_lines(lua_State* L, const Proto& function) {
    for (int pc = function.is_vararg != 0 ? 1 : 0; pc < function.sizecode; ++pc) {
        lua_pushboolean(L, 1);
        lua_rawseti(L, -2, luaG_getfuncline(&function, pc));
    }
    for (const Proto* inner : std::span(function.p, static_cast<std::size_t>(function.sizep))) {
        add_code_lines(L, *inner);
    }
}

// code_lines(a chunk) returns the set of the lines that have instructions, in its inner functions too.
int code_lines(lua_State* L) {
    lua_newtable(L);
    add_code_lines(L, *static_cast<const LClosure*>(lua_topointer(L, 1))->p);
    return 1;
}

// Absolute, and through every link.
int real_path(lua_State* L) {
    std::error_code ignored;
    const std::filesystem::path whole =
        std::filesystem::absolute(os::to_path(lua::check_text(L, 1)), ignored);
    lua::push_text(L, os::to_utf8(std::filesystem::weakly_canonical(whole, ignored)));
    return 1;
}

} // namespace

void add_line_hook_functions(lua_State* L) {
    using lua::guarded;
    lua::set_functions(L, {{"debug_state", guarded<debug_state>},
                           {"set_breakpoint_lines", guarded<set_breakpoint_lines>},
                           {"stack_depth", stack_depth},
                           {"set_step", guarded<set_step>},
                           {"code_lines", guarded<code_lines>},
                           {"real_path", guarded<real_path>}});
}

} // namespace uthunk::mods
