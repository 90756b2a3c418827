// The FFI beside hand-written bindings, libffi and LuaJIT. All run one Lua loop on the same C functions, and
// one turn of that loop is one iteration.

#include "baselines/luajit_state.hpp"
#include "ffi/ffi.hpp"
#include "ffi_ir/ffi_host.hpp"
#include "jit/compiler/candidate.hpp"
#include "jit/compiler/policy.hpp"
#include "uthunk/error.hpp"

#include <benchmark/benchmark.h>
#include <ffi.h>
#include <lua.hpp>

#include <array>
#include <optional>
#include <string>

namespace uthunk::bench {
namespace {

constexpr int batch = 10'000;

struct Point {
    double x;
    double y;
};

[[gnu::noinline]] int add(int a, int b) {
    benchmark::DoNotOptimize(a);
    return a + b;
}

Point add_points(Point a, Point b) {
    return {a.x + b.x, a.y + b.y};
}

[[gnu::noinline]] int repeat(int (*function)(int), int count) {
    int value = 0;
    for (int turn = 0; turn < count; ++turn) {
        value = function(value);
    }
    return value;
}

constexpr const char* ffi_setup = R"lua(
    local ffi = require "ffi"
    ffi.cdef "typedef struct { double x, y; } point;"
    local add = ffi.cast("int (*)(int, int)", ADD)
    local add_points = ffi.cast("point (*)(point, point)", ADD_POINTS)
    local drive = ffi.cast("int (*)(int (*)(int), int)", REPEAT)
    local point = ffi.typeof "point"
    local points = ffi.new("point[1000]")
    local callback = ffi.cast("int (*)(int)", function(value) return value + 1 end)
)lua";
constexpr const char* binding_setup = R"lua(
    local add, add_points, drive, point = add, add_points, drive, point
    local points = {}
    for index = 0, 999 do points[index] = point(0, 0) end
    local function callback(value) return value + 1 end
)lua";

// Each must return its count, which proves that the work was done. What is stored in `kept` has to be made.
struct Case {
    const char* name;
    const char* body;
    bool has_libffi;
    bool has_floor;
};
constexpr std::array<Case, 6> cases{{
    {"ffi_call", "local sum = 0 for _ = 1, n do sum = add(sum, 1) end return sum", true, true},
    {"ffi_struct",
     "local p, d = point(0, 0), point(1, 2) for _ = 1, n do p = add_points(p, d) end return p.x", true,
     false},
    {"ffi_field", "local p = point(0, 0) kept[1] = p for _ = 1, n do p.x = p.x + 1 end return p.x", false,
     true},
    {"ffi_new", "for i = 1, n do kept[1] = point(i, 2) end return kept[1].x", false, false},
    {"ffi_array", R"(local before = points[999].x
                     for _ = 1, n / 1000 do
                         for i = 0, 999 do local p = points[i] p.x = p.x + 1000 p.y = p.y * 0.5 + p.x end
                     end
                     return points[999].x - before)",
     false, false},
    {"ffi_callback", "return drive(callback, n)", true, false},
}};

std::string script(const char* setup, const Case& which) {
    const auto address = [](auto* function) {
        return std::to_string(reinterpret_cast<std::uintptr_t>(function));
    };
    return "local ADD, ADD_POINTS, REPEAT = " + address(add) + ", " + address(add_points) + ", " +
           address(repeat) + setup + "local kept = {} return function(n) " + which.body + " end";
}

// The bindings' signatures are prepared once, and they know their types when they are compiled.
struct Libffi {
    Libffi() {
        ffi_prep_cif(&two_ints, FFI_DEFAULT_ABI, 2, &ffi_type_sint, ints.data());
        ffi_prep_cif(&one_int, FFI_DEFAULT_ABI, 1, &ffi_type_sint, ints.data());
        ffi_prep_cif(&two_points, FFI_DEFAULT_ABI, 2, &point, points.data());
    }

    std::array<ffi_type*, 2> ints{&ffi_type_sint, &ffi_type_sint};
    std::array<ffi_type*, 3> doubles{&ffi_type_double, &ffi_type_double, nullptr};
    ffi_type point{0, 0, FFI_TYPE_STRUCT, doubles.data()};
    std::array<ffi_type*, 2> points{&point, &point};
    ffi_cif two_ints{};
    ffi_cif one_int{};
    ffi_cif two_points{};
};
Libffi libffi;
lua_State* calling_state = nullptr;

int int_at(lua_State* L, int index) {
    return static_cast<int>(luaL_checkinteger(L, index));
}

Point* point_at(lua_State* L, int index) {
    return static_cast<Point*>(luaL_checkudata(L, index, "point"));
}

int push_point(lua_State* L, Point value) {
    *static_cast<Point*>(lua_newuserdatauv(L, sizeof value, 0)) = value;
    luaL_setmetatable(L, "point");
    return 1;
}

double& field_at(lua_State* L) {
    constexpr std::array<const char*, 3> names{"x", "y", nullptr};
    Point* point = point_at(L, 1);
    return luaL_checkoption(L, 2, nullptr, names.data()) == 0 ? point->x : point->y;
}

int call_lua(int value) {
    lua_pushvalue(calling_state, 1);
    lua_pushinteger(calling_state, value);
    const int result =
        lua_pcall(calling_state, 1, 1, 0) == LUA_OK ? static_cast<int>(lua_tointeger(calling_state, -1)) : 0;
    lua_pop(calling_state, 1);
    return result;
}

int return_integer(lua_State* L, lua_Integer value) {
    lua_pushinteger(L, value);
    return 1;
}

void set_point_metamethods(lua_State* L, lua_CFunction index, lua_CFunction assign) {
    luaL_newmetatable(L, "point");
    const std::array<luaL_Reg, 3> metamethods{{{"__index", index}, {"__newindex", assign}, {}}};
    luaL_setfuncs(L, metamethods.data(), 0);
}

void bind_by_hand(lua_State* L) {
    calling_state = L;
    lua_register(L, "add", [](lua_State* S) { return return_integer(S, add(int_at(S, 1), int_at(S, 2))); });
    lua_register(L, "add_points",
                 [](lua_State* S) { return push_point(S, add_points(*point_at(S, 1), *point_at(S, 2))); });
    lua_register(L, "drive", [](lua_State* S) { return return_integer(S, repeat(call_lua, int_at(S, 2))); });
    lua_register(L, "point", [](lua_State* S) {
        return push_point(S, Point({luaL_checknumber(S, 1), luaL_checknumber(S, 2)}));
    });
    set_point_metamethods(
        L, [](lua_State* S) { return lua_pushnumber(S, field_at(S)), 1; },
        [](lua_State* S) { return field_at(S) = luaL_checknumber(S, 3), 0; });
}

int add_with_libffi(lua_State* L) {
    int a = int_at(L, 1);
    int b = int_at(L, 2);
    std::array<void*, 2> arguments{&a, &b};
    ffi_arg result = 0;
    ffi_call(&libffi.two_ints, FFI_FN(add), &result, arguments.data());
    return return_integer(L, static_cast<int>(result));
}

int add_points_with_libffi(lua_State* L) {
    std::array<void*, 2> arguments{point_at(L, 1), point_at(L, 2)};
    Point result{};
    ffi_call(&libffi.two_points, FFI_FN(add_points), &result, arguments.data());
    return push_point(L, result);
}

int drive_with_libffi(lua_State* L) {
    const auto handler = [](ffi_cif*, void* result, void** arguments, void*) {
        *static_cast<ffi_sarg*>(result) = call_lua(*static_cast<int*>(arguments[0]));
    };
    void* code = nullptr;
    auto* closure = static_cast<ffi_closure*>(ffi_closure_alloc(sizeof(ffi_closure), &code));
    ffi_prep_closure_loc(closure, &libffi.one_int, handler, nullptr, code);
    const int result = repeat(reinterpret_cast<int (*)(int)>(code), int_at(L, 2));
    ffi_closure_free(closure);
    return return_integer(L, result);
}

void bind_with_libffi(lua_State* L) {
    bind_by_hand(L);
    lua_register(L, "add", add_with_libffi);
    lua_register(L, "add_points", add_points_with_libffi);
    lua_register(L, "drive", drive_with_libffi);
}

// What Lua itself takes to enter C functions that do nothing. They return their last argument.
void bind_nothing(lua_State* L) {
    bind_by_hand(L);
    lua_register(L, "add", [](lua_State*) { return 1; });
    set_point_metamethods(L, [](lua_State* S) { return return_integer(S, 0); }, [](lua_State*) { return 0; });
}

std::optional<jit::compiler::Compiler> compiler;

void bind_compiled_ffi(lua_State* L) {
    ffi::preload(L);
    jit::compiler::set_policy(jit::compiler::Policy::hot);
    lua_pushcfunction(L, [](lua_State* S) {
        ffi::add_ffi_host(S, compiler.emplace(S, jit::host_abi, nullptr));
        return 0;
    });
    lua_pushnil(L);
    lua_call(L, 1, 0);
}

void run_in_lua(benchmark::State& state, const std::string& text, void (*bind)(lua_State*), Mode mode) {
    ffi::set_mode(mode);
    lua_State* L = luaL_newstate();
    luaL_openlibs(L);
    bind(L);
    bool works = luaL_dostring(L, text.c_str()) == LUA_OK;
    for (int warming = compiler ? 40 : 0; works && (warming-- > 0 || state.KeepRunningBatch(batch));) {
        jit::compiler::set_compiling_paid_until({});
        lua_pushvalue(L, -1);
        lua_pushinteger(L, batch);
        works = lua_pcall(L, 1, 1, 0) == LUA_OK && (bind == bind_nothing || lua_tonumber(L, -1) == batch);
        lua_pop(L, works ? 1 : 0);
    }
    if (!works) {
        state.SkipWithError(luaL_tolstring(L, -1, nullptr));
    }
    state.SetItemsProcessed(state.iterations());
    lua_close(L);
    compiler.reset();
    ffi::set_mode(Mode::jit);
}

void run_in_luajit(benchmark::State& state, const std::string& text) try {
    LuaJitState lua;
    lua.run("local body = (function() " + text + " end)() function loop(n) assert(body(n) == n) end");
    while (state.KeepRunningBatch(batch)) {
        lua.push_global("loop");
        lua.push_integer(batch);
        if (!lua.call(1)) {
            throw Error(lua.pop_text());
        }
    }
    state.SetItemsProcessed(state.iterations());
} catch (const Error& error) {
    state.SkipWithError(error.what());
}

bool register_cases() {
    for (const Case& which : cases) {
        const auto enter = [&](const char* implementation, auto run, const std::string& text, auto... rest) {
            benchmark::RegisterBenchmark((std::string(which.name) + "/" + implementation).c_str(), run, text,
                                         rest...);
        };
        const std::string with_ffi = script(ffi_setup, which);
        const std::string with_bindings = script(binding_setup, which);
        enter("compiled", run_in_lua, with_ffi, bind_compiled_ffi, Mode::jit);
        enter("jit", run_in_lua, with_ffi, ffi::preload, Mode::jit);
        enter("generic", run_in_lua, with_ffi, ffi::preload, Mode::generic);
        enter("handwritten", run_in_lua, with_bindings, bind_by_hand, Mode::jit);
        if (which.has_floor) {
            enter("floor", run_in_lua, with_bindings, bind_nothing, Mode::jit);
        }
        if (which.has_libffi) {
            enter("libffi", run_in_lua, with_bindings, bind_with_libffi, Mode::jit);
        }
        enter("luajit", run_in_luajit, with_ffi);
        enter("luajit_nojit", run_in_luajit, "jit.off() " + with_ffi);
    }
    return true;
}

[[maybe_unused]] const bool registered = register_cases();

} // namespace
} // namespace uthunk::bench
