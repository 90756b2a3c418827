// Whole hooks, on each of the drones in turn. Subtract `unhooked` to get what the hook adds to a call.

#include "baselines/bare_pcall.hpp"
#include "baselines/exec_wrappers.hpp"
#include "baselines/luajit_binding.hpp"
#include "baselines/stack_callback.hpp"
#include "baselines/tuned.hpp"
#include "bodies/bodies.hpp"
#include "embedded_scripts.hpp"
#include "engine/lookup.hpp"
#include "harness.hpp"
#include "uthunk/typed.hpp"
#include "uthunk/uthunk.hpp"

namespace uthunk::bench {
namespace {

constexpr float frame_seconds = 1.0F / 60;
constexpr float damage = 0.25F; // which is also what a tick does to its drone
// Enough for LuaJIT to have compiled the rarest branch before the clock starts.
constexpr int warm_up_passes = 4;

enum class Hooked : std::uint8_t {
    tick,     // with ue.watch
    take_hit, // with ue.hook
};

const char* name_of(Hooked hooked) {
    return hooked == Hooked::tick ? sandbox_names().tick : sandbox_names().take_hit;
}

using ModelBody = void (*)(ModelDrone&, ModMemory&, float&);

// One implementation's run, from the same starting state as every other's.
class Flight {
public:
    explicit Flight(Hooked hooked)
        : hooked_(hooked), argument_(hooked == Hooked::tick ? frame_seconds : damage) {}

    // Calls the function on each drone through ProcessEvent, as a frame does, but without the rest of a
    // frame. All implementations share one copy of the loop, so where it lies makes no difference between
    // them.
    [[gnu::noinline]] void pass() {
        for (void* drone : drones) {
            std::array params{argument_, 0.0F};
            engine::process_event(drone, function_, params.data());
        }
        ++passes_;
    }

    template <class Action>
    void time(benchmark::State& timer, Action after_each_pass) {
        const auto count = static_cast<int>(drones.size());
        while (passes_ < warm_up_passes || timer.KeepRunningBatch(count)) {
            pass();
            after_each_pass(count);
        }
    }

    void time(benchmark::State& timer) {
        time(timer, [](int) {});
    }

    // Throws unless the drones are as that body leaves them. Returns what the mod's memory must sum up to.
    double verify(ModelBody model_body) {
        ModMemory memory(drones);
        for (int number = 0; number < passes_; ++number) {
            for (ModelDrone& drone : models_) {
                float argument = argument_;
                model_body(drone, memory, argument);
                drone.state.ticks += hooked_ == Hooked::tick ? 1 : 0;
                drone.state.health -= hooked_ == Hooked::tick ? damage : argument;
            }
        }
        compare_drones(drones, models_);
        return memory.sum();
    }

    const std::vector<void*> drones = find_drones();

private:
    Hooked hooked_;
    float argument_;
    void* function_ = engine::find_function(name_of(hooked_)).address();
    std::vector<ModelDrone> models_ = reset_drones(drones);
    int passes_ = 0;
};

struct BodyCase {
    const char* name; // in bodies.lua
    Hooked hooked;
    ModelBody model;
};

// Of the two ways to hook in C++, `watch` is the quicker to enter, and a typed hook the quicker to give
// `self`.
template <auto cpp_body>
void time_cpp_body(benchmark::State& timer, Flight& flight, Hooked hooked, ModMemory& memory) {
    const auto callback = [&memory](UObject* self, float& argument) {
        EngineDrone drone(self);
        cpp_body(drone, memory, argument);
    };
    if constexpr (std::is_same_v<const decltype(cpp_body), decltype(body::empty)>) {
        const Hook added = watch(name_of(hooked), [](const Call&) {});
        flight.time(timer);
    } else {
        const TypedHook added = hooked == Hooked::tick
                                    ? Function<void(float)>(name_of(hooked)).before(callback)
                                    : Function<float(float)>(name_of(hooked)).before(callback);
        flight.time(timer);
    }
}

template <auto cpp_body>
void measure_cpp_body(benchmark::State& timer, const BodyCase& what) {
    set_mode(Mode::jit);
    Flight flight(what.hooked);
    ModMemory memory(flight.drones);
    time_cpp_body<cpp_body>(timer, flight, what.hooked, memory);
    if (memory.sum() != flight.verify(what.model)) {
        fail("the mod remembers the wrong values");
    }
}

// Sets the globals `callback` and `sum_up`.
std::string body_source(const BodyCase& what, std::string_view drones) {
    return "callback, sum_up = " +
           call_of_script("bodies.bodies", fmt::format("{}, '{}'", drones, what.name));
}

std::string memory_check(double wanted) {
    return fmt::format("assert(math.abs(sum_up() - {}) < 1e-6, 'the mod remembers the wrong values')",
                       wanted);
}

void measure_product_body(benchmark::State& timer, const BodyCase& what, std::string_view implementation) {
    const auto state = new_state(implementation);
    Flight flight(what.hooked);
    run(*state, body_source(what, fmt::format("ue.find_all('{}')", sandbox_names().drone)));
    run(*state, fmt::format("id = ue.{}('{}', callback)", what.hooked == Hooked::tick ? "watch" : "hook",
                            name_of(what.hooked)));
    flight.time(timer);
    run(*state, fmt::format("local it = ue.stats().hooks[id] "
                            "assert(it.path == '{}' and it.errors == 0 and it.calls > 0, 'the hook failed')",
                            implementation == "generic" ? "generic" : "jit"));
    run(*state, memory_check(flight.verify(what.model)));
}

template <class Lua>
void measure_wrapped_body(benchmark::State& timer, const BodyCase& what) {
    using Callback = StackCallback<Lua>;
    Flight flight(what.hooked);
    Callback callback(body_source(what, "objects"), flight.drones);
    const ExecPatch patch(engine::find_function(name_of(what.hooked)),
                          what.hooked == Hooked::tick ? watch_float<Callback> : hook_with_args<Callback>,
                          &callback);
    if (Lua::compiles) {
        // So that the main trace is of the steady state, and not of a drone's first tick.
        callback.lua.run("jit.off()");
        flight.pass();
        callback.lua.run("binding.compile_next_call(callback)");
    }
    flight.time(timer);
    callback.check();
    callback.lua.run(memory_check(flight.verify(what.model)));
}

void measure_body_floor(benchmark::State& timer, const BodyCase& what) {
    const BarePcall pcall;
    Flight flight(what.hooked);
    flight.time(timer, [&](int calls) { pcall.repeat(calls); });
    flight.verify(body::empty);
}

void measure_no_body(benchmark::State& timer, const BodyCase& what) {
    Flight flight(what.hooked);
    flight.time(timer);
    flight.verify(body::empty);
}

template <auto cpp_body>
void add_body(const char* name, Hooked hooked = Hooked::tick) {
    const BodyCase what{name, hooked, cpp_body};
    const std::string title = std::string("body_") + name;
    add_case(title, "jit", measure_product_body, what, "compiled");
    add_case(title, "interpreted", measure_product_body, what, "jit");
    add_case(title, "generic", measure_product_body, what, "generic");
    add_case(title, "tuned", measure_wrapped_body<TunedState>, what);
    // LuaJIT does not compile a closure either.
    if (title != "body_exits") {
        add_case(title, "luajit", measure_wrapped_body<LuaJitBinding>, what);
    }
    add_case(title, "cpp", measure_cpp_body<cpp_body>, what);
    add_case(title, "floor", measure_body_floor, what);
    add_case(title, "unhooked", measure_no_body, what);
}

} // namespace

void add_body_cases() {
    if (is_ue3()) {
        add_body<body::regen>("regen");
        return;
    }
    add_body<body::empty>("empty");
    add_body<body::guard>("guard");
    add_body<body::args>("args", Hooked::take_hit);
    add_body<body::regen>("regen");
    add_body<body::nested_struct>("struct");
    add_body<body::distance>("distance");
    add_body<body::move>("move");
    add_body<body::tags>("tags");
    add_body<body::steering<false>>("own_class");
    add_body<body::steering<true>>("steer");
    add_body<body::guard>("exits");
}

} // namespace uthunk::bench
