#include "mods/host/host.hpp"

#include "base/profile.hpp"
#include "engine/tick.hpp"
#include "lua/calls/listeners.hpp"
#include "mods/crash/crash_file.hpp"
#include "mods/crash/report.hpp"
#include "mods/host/call_stack.hpp"
#include "mods/host/game_end.hpp"
#include "mods/host/guest_state.hpp"
#include "mods/host/journal.hpp"
#include "mods/host/messages.hpp"
#include "mods/host/native_module.hpp"
#include "mods/host/printing.hpp"
#include "mods/host/throttle.hpp"
#include "mods/host/time_limit.hpp"
#include "mods/services/files.hpp"
#include "mods/services/mod_libraries.hpp"
#include "mods/services/script_mods.hpp"
#include "os/system.hpp"
#include "tools/control/server.hpp"
#include "tools/inspection/property_watch.hpp"
#include "tools/inspection/trace.hpp"

#include <manager_scripts.hpp>

#include <algorithm>
#include <list>

namespace uthunk::mods {
namespace {

namespace fs = std::filesystem;
using lua::guarded;

// Never destroyed: hooks may run until the process ends.
struct Host {
    std::vector<const Dialect*> dialects;
    std::unique_ptr<lua::UeState> manager;
    std::list<GuestState> guests;
    void (*on_chosen_status)() = nullptr;
    bool has_ended = false;
};

Host& host() {
    static auto& instance = *new Host;
    return instance;
}

int ask(lua_State* L) {
    return send(L, 1, *host().manager);
}

// spawn(name, whether its lines are tagged, dialect)
int spawn(lua_State* L) {
    const auto& others = host().dialects;
    const auto found = std::ranges::find(others, lua::check_text(L, 3), &Dialect::name);
    const Dialect& dialect = found != others.end() ? **found : own_dialect;
    lua_pushlightuserdata(L, &host().guests.emplace_back(std::string(lua::check_text(L, 1)),
                                                         lua_toboolean(L, 2) != 0, dialect, guarded<ask>));
    return 1;
}

// A mod that has wrecked its own state must not stop the others.
int send_to_mod(lua_State* L) {
    lua::State& mod = static_cast<GuestState*>(lua_touserdata(L, 1))->state;
    const std::string_view message = lua::text_at(L, 2);
    std::optional<base::Sample> sample;
    std::optional<LoadingLua> loading;
    if (message == "advance" || message == "event" || message.starts_with("command")) {
        sample.emplace(mod.name, message == "advance" ? "timers"
                                 : message == "event" ? "event handlers"
                                                      : "console commands");
    } else if (message == "run" || message == "execute" || message == "tool" || message == "manifest") {
        loading.emplace(mod);
        forget_errors();
    } else if (message == "stop" || (message == "live" && !mod.is_running())) {
        restart_time_limit(mod.main_thread()); // however the frame has gone, on_unload may have to save
    }
    const LoadingScripts loading_scripts(message == "run");
    try {
        return send(L, 2, mod);
    } catch (const Error& error) {
        base::log(base::Level::error, fmt::format("in {}: {}", mod.name, error.what()));
        return 0;
    }
}

int open_another_journal(lua_State* L) {
    open_journal(os::to_path(lua::check_text(L, 1)));
    return 0;
}

// name_folder(folder, the mod's name)
int name_folder(lua_State* L) {
    name_mod_folder(std::string(lua::check_text(L, 1)), std::string(lua::check_text(L, 2)));
    return 0;
}

int close_guest(lua_State* L) {
    host().guests.remove_if([&](const GuestState& mod) { return &mod == lua_touserdata(L, 1); });
    return 0;
}

// `push_argument` pushes the message's one argument.
template <class Push>
void tell_manager(const char* message, Push push_argument) {
    try {
        host().manager->run_protected([&](lua_State* L) {
            push_receiver_function(L, message);
            push_argument(L);
            lua_call(L, 1, 0);
        });
    } catch (const Error& error) {
        base::log(base::Level::error, fmt::format("in the mod manager: {}", error.what()));
    }
}

// A frame or an event inside a mod's own call must not unload that mod.
bool is_idle() {
    return !host().manager->is_running() && running_script_call() == 0 &&
           std::ranges::none_of(host().guests, &lua::State::is_running, &GuestState::state);
}

void unload_exhausted_mods() {
    for (GuestState& guest : host().guests) {
        if (guest.cap.is_exhausted()) {
            tell_manager("unload_state", [&](lua_State* L) { lua_pushlightuserdata(L, &guest); });
            return; // the list has changed
        }
    }
}

void frame(float seconds) {
    end_instrumented_frame();
    note_survival(false);
    if (is_idle() && !host().has_ended) {
        note_frame();
        inspection::PropertyWatch::check_all();
        ++inspection::frame_number;
        unload_exhausted_mods();
        tell_manager("frame", [&](lua_State* L) { lua_pushnumber(L, seconds); });
    }
}

// The states stay open, since closing a large one would only hold up the game's end.
void end_game() {
    host().has_ended = true;
    note_survival(true);
    note_frame();
    tell_manager("exit", lua_pushnil);
    for (GuestState& guest : host().guests) {
        std::vector<hooks::Id> ids;
        std::ranges::transform(lua::hooks_of(guest.state), std::back_inserter(ids), &hooks::Subscription::id);
        hooks::remove(ids);
    }
}

// end_game(whether the exit status that follows is a script's own)
int end_game_now(lua_State* L) {
    if (const auto notify =
            lua_toboolean(L, 1) != 0 ? std::exchange(host().on_chosen_status, nullptr) : nullptr) {
        notify();
    }
    end_game();
    return 0;
}

// From the first mod on, so that a game without any has no function hooked.
void watch_for_game_end() {
    static bool is_watching = false;
    if (std::exchange(is_watching, true)) {
        return;
    }
    try {
        // The game goes on after a mod has raised the event itself.
        listen_for_game_end([] { is_idle() ? end_game() : void(); });
    } catch (const Error& error) {
        base::log(base::Level::warning,
                  fmt::format("mods will not learn when the game ends, so on_unload will not run then: {}",
                              error.what()));
    }
}

void push_source(lua_State* L, const Source& source) {
    lua_newtable(L);
    lua::set_field(L, "dir", os::to_utf8(source.folder));
    if (source.scripts.empty()) {
        return;
    }
    lua::set_field(L, "name", os::to_utf8(source.scripts[0].first.stem()));
    lua_newtable(L);
    lua_Integer count = 0;
    for (const auto& [file, text] : source.scripts) {
        lua_newtable(L);
        lua::set_field(L, "path", os::to_utf8(file));
        lua::set_field(L, "text", text);
        lua_rawseti(L, -2, ++count);
    }
    lua_setfield(L, -2, "scripts");
}

void push_tool(lua_State* L, const Tool& tool) {
    lua_newtable(L);
    lua::set_field(L, "script", tool.script);
    lua::set_field(L, "name", tool.name);
    lua_Integer count = 0;
    for (const std::string& argument : tool.arguments) {
        lua::push_text(L, argument);
        lua_rawseti(L, -2, ++count);
    }
}

void open_control_channel(const fs::path& root, std::vector<fs::path> folders) {
    if (!root.empty() && folders.front() != root) {
        folders.push_back(root);
    }
    try {
        std::atexit(control::withdraw_address);
        control::start_server(folders);
    } catch (const std::exception& error) {
        base::log(base::Level::warning,
                  fmt::format("uthunk attach, inspect and debug cannot reach this game: {}", error.what()));
    }
}

std::vector<const lua::State*> mod_states() {
    std::vector<const lua::State*> states;
    std::ranges::transform(host().guests, std::back_inserter(states),
                           [](const GuestState& mod) { return &mod.state; });
    return states;
}

} // namespace

void start_manager(const fs::path& root, const fs::path& program_folder, const std::vector<Source>& sources,
                   const Options& options) {
    capture_runtime_log();
    start_crash_reports(root.empty() ? root : child_of(root, "logs"));
    if (!options.control_folders.empty()) {
        open_control_channel(root, options.control_folders);
    }
    start_instruments(options.instruments, mod_states);
    host().on_chosen_status = options.on_chosen_status;
    host().dialects = options.dialects;
    host().dialects.push_back(&manifest_dialect);
    host().manager = std::make_unique<lua::UeState>(manager_name, print_for_state<true>);
    run_prelude(*host().manager, manager_scripts, {"manager", {}, {}, "mods.manager.manager"},
                {{"spawn", [](lua_State* L) { return watch_for_game_end(), guarded<spawn>(L); }},
                 {"send", guarded<send_to_mod>},
                 {"find_library", guarded<find_library>},
                 {"load_library",
                  [](lua_State* L) { return watch_for_game_end(), guarded<load_library>(L, print_line); }},
                 {"compile_scripts",
                  [](lua_State* L) { return watch_for_game_end(), guarded<compile_scripts>(L, print_line); }},
                 {"end_game", guarded<end_game_now>},
                 {"name_folder", guarded<name_folder>},
                 {"close", guarded<close_guest>},
                 {"open_journal", guarded<open_another_journal>}});
    tell_manager("start", [&](lua_State* L) {
        lua_newtable(L);
        if (!root.empty()) {
            lua::set_field(L, "root", os::to_utf8(root));
        }
        if (!program_folder.empty()) {
            lua::set_field(L, "program_folder", os::to_utf8(program_folder));
        }
        lua_pushboolean(L, options.waits_for_debugger ? 1 : 0);
        lua_setfield(L, -2, "waits_for_debugger");
        if (!options.tool.script.empty()) {
            push_tool(L, options.tool);
            lua_setfield(L, -2, "tool");
        }
        sources.empty() && !root.empty() ? lua_pushnil(L) : lua_newtable(L);
        lua_Integer count = 0;
        for (const Source& source : sources) {
            push_source(L, source);
            lua_rawseti(L, -2, ++count);
        }
        lua_setfield(L, -2, "sources");
    });
    engine::set_frame_listener(frame);
}

} // namespace uthunk::mods
