#include "support/game.hpp"

#include "base/text_file.hpp"
#include "engine/lookup.hpp"
#include "jit/compiler/candidate.hpp"
#include "tools/check/check.hpp"
#include "uthunk/uthunk.hpp"

#include <sandbox/game.hpp>

#include <mutex>

namespace uthunk::test {
namespace {

std::mutex log_mutex;
std::vector<std::string> logged;

void keep_line(base::Level level, std::string_view text) {
    const std::lock_guard lock(log_mutex);
    logged.push_back(fmt::format("{} {}", level == base::Level::error ? "ERROR" : "WARNING", text));
}

void print_line(const lua::State&, base::Level, std::string_view line) {
    fmt::print("{}\n", line);
}

int host_log(lua_State* L) {
    const std::vector<std::string> lines = take_log();
    for (const std::string& line : lines) {
        lua::push_text(L, line);
    }
    return static_cast<int>(lines.size());
}

// Refuses every allocation after the next `n`, or with no argument none.
int host_limit_allocations(lua_State* L) {
    lua::State& state = lua::State::of(L);
    state.allocation_limit =
        lua_isnone(L, 1) ? UINT64_MAX : state.allocations + static_cast<std::uint64_t>(lua_tointeger(L, 1));
    return 0;
}

// Says when the hooks that first run from now on are compiled, and returns what held before.
int host_compile(lua_State* L) {
    constexpr std::array names{"hot", "eager", "off"};
    lua_pushstring(L, names.at(static_cast<std::size_t>(jit::compiler::policy())));
    jit::compiler::set_policy(jit::compiler::parse_policy(lua_tostring(L, 1)));
    return 1;
}

// Returns the room that is left for compiled code, and with an argument changes it.
int host_code_room(lua_State* L) {
    std::size_t& room = jit::compiler::code_room();
    const auto before = static_cast<lua_Integer>(room);
    room = static_cast<std::size_t>(luaL_optinteger(L, 1, before));
    lua_pushinteger(L, before);
    return 1;
}

int host_hold_up_compiling(lua_State* L) {
    jit::compiler::set_compiling_paid_until(std::chrono::steady_clock::now() +
                                            std::chrono::hours(lua_toboolean(L, 1)));
    return 0;
}

int host_allocations(lua_State* L) {
    lua_pushinteger(L, static_cast<lua_Integer>(lua::State::of(L).allocations));
    return 1;
}

std::string select(const BackEnd& back_end, const std::string& name) {
    jit::set_target_abi(back_end.abi);
    jit::compiler::set_policy(back_end.policy);
    set_mode(back_end.mode);
    return name;
}

void run_chunk(lua::State& state, std::string_view source, const std::string& name) {
    if (const auto error = state.run(source, name)) {
        ADD_FAILURE() << *error;
    }
}

class LuaFileTest : public testing::Test {
public:
    LuaFileTest(std::string file, const BackEnd& back_end) : file_(std::move(file)), back_end_(back_end) {}

    void TestBody() override {
        Mod mod(back_end_);
        mod.run_file(file_);
        mod.run("test.finish()");
    }

private:
    std::string file_;
    const BackEnd& back_end_;
};

void register_lua_tests() {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(LUA_TESTS_DIR)) {
        const std::filesystem::path& file = entry.path();
        for (const BackEnd& back_end : back_ends) {
            if (file.filename().string().ends_with("_test.lua")) {
                testing::RegisterTest(file.stem().string().c_str(), back_end.name, nullptr, nullptr, __FILE__,
                                      __LINE__,
                                      [file, &back_end] { return new LuaFileTest(file.string(), back_end); });
            }
        }
    }
}

} // namespace

std::vector<std::string> take_log() {
    const std::lock_guard lock(log_mutex);
    return std::exchange(logged, {});
}

Mod::Mod(const BackEnd& back_end, const std::string& name) : state(select(back_end, name), print_line) {
    constexpr std::array<luaL_Reg, 7> host{{{"log", host_log},
                                            {"compile", host_compile},
                                            {"code_room", host_code_room},
                                            {"hold_up_compiling", host_hold_up_compiling},
                                            {"allocations", host_allocations},
                                            {"limit_allocations", host_limit_allocations},
                                            {}}};
    lua_State* L = state.main_thread();
    lua_newtable(L);
    luaL_setfuncs(L, host.data(), 0);
    lua_setglobal(L, "host");
    check::add_modules(state);
    run_file(LUA_TESTS_DIR "/harness.lua");
}

Mod::~Mod() {
    EXPECT_EQ(lua_gettop(state.main_thread()), 0) << "the Lua stack is unbalanced";
    EXPECT_EQ(take_log(), std::vector<std::string>());
    jit::set_target_abi(jit::host_abi);
    jit::compiler::set_policy(jit::compiler::Policy::hot);
    set_mode(Mode::jit);
}

void Mod::run(std::string_view source) {
    run_chunk(state, source, "=test");
}

void Mod::run_file(const std::string& path) {
    run_chunk(state, base::read_source(path), "@" + path);
}

void call(std::string_view function, void* params, void* object) {
    const engine::Function found = engine::find_function(function);
    sandbox::process_event(object != nullptr ? object : found.owner().default_object().address(),
                           found.address(), params);
}

} // namespace uthunk::test

int main(int count, char** words) {
    testing::InitGoogleTest(&count, words);
    sandbox::start({});
    uthunk::base::set_log_sink(uthunk::test::keep_line);
    uthunk::attach();
    uthunk::test::register_lua_tests();
    return RUN_ALL_TESTS();
}
