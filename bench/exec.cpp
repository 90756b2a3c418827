// The engine calls a new function that adds two integers. The hand-written exec function is the sandbox's
// own, which steps its parameters as the engine's generated code does.

#include "builder/functions.hpp"
#include "engine/lookup.hpp"
#include "harness.hpp"
#include "uthunk/builder.hpp"
#include "uthunk/uthunk.hpp"

#include <array>

namespace uthunk::bench {
namespace {

constexpr const char* stock_name = "KismetMathLibrary.Add_IntInt";

engine::Function new_function() {
    static UFunction* const made = FunctionBuilder::StaticFunction("AddByThunk")
                                       .bind([](int a, int b) { return a + b; })
                                       .attach(UClass::find("KismetMathLibrary"));
    return engine::Function(engine::Object(made));
}

void measure(benchmark::State& timer, std::string_view implementation, bool from_bytecode) {
    set_mode(implementation == "generic" ? Mode::generic : Mode::jit);
    const engine::Function stock = engine::find_function(stock_name);
    const engine::Function function = implementation == "handwritten" ? stock : new_function();
    if (builder::runs_thunk(new_function()) == (implementation == "generic")) {
        fail("the wrong back end is in use");
    }
    // The loop's bytecode names the stock function, so for that case it borrows the exec pointer.
    const engine::Function loop = engine::find_function("BP_Probe_C.AddLoop");
    const engine::Exec original = stock.exec();
    stock.set_exec(function.exec());
    void* self = (from_bytecode ? loop : function).owner().default_object().address();
    std::array<int, 3> params{};
    while (timer.KeepRunningBatch(batch)) {
        params = {batch, 0, 0};
        if (from_bytecode) {
            engine::process_event(self, loop.address(), params.data());
        }
        for (int call = 0; !from_bytecode && call < batch; ++call) {
            engine::process_event(self, function.address(), params.data());
        }
    }
    stock.set_exec(original);
    if (params[from_bytecode ? 1 : 2] != batch) {
        fail("the sum is wrong");
    }
}

} // namespace

void add_exec_cases() {
    for (const bool from_bytecode : {false, true}) {
        for (const char* implementation : {"jit", "generic", "handwritten"}) {
            add_case(from_bytecode ? "exec_thunk_from_bytecode" : "exec_thunk", implementation,
                     [=](benchmark::State& timer) { measure(timer, implementation, from_bytecode); });
        }
    }
}

} // namespace uthunk::bench
