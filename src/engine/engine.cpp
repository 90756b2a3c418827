#include "engine/engine.hpp"

#include "base/log.hpp"
#include "engine/frame.hpp"
#include "engine/generation.hpp"
#include "os/thread.hpp"

namespace uthunk::engine {

void Conversion::operator()(const void* argument, void* result) const {
    if (exec == nullptr) {
        fail("this game lacks the functions of KismetTextLibrary that convert texts");
    }
    // Games differ in whether the parameter travels by value or by reference, so the frame offers both.
    auto* value = static_cast<std::byte*>(const_cast<void*>(argument));
    FOutParmRec record{parameter, value, nullptr};
    FrameStorage frame({.function = function,
                        .object = library,
                        .locals = value - Property(parameter).offset(),
                        .first_property = parameter,
                        .out_params = &record});
    exec(library, frame.address(), result);
}

void attach(const Binding& binding) {
    if (is_attached()) {
        fail("uthunk is already attached");
    }
    Engine& engine = detail::instance;
    static_cast<Binding&>(engine) = binding;
    engine.game_thread = os::thread_token();
    try {
        binding.generation->attach(engine);
    } catch (const Error& error) {
        engine = Engine{};
        fail("discovery failed at step 'first calls': {}", error.what());
    }
}

bool is_attached() {
    return current().frame_vtable != nullptr;
}

} // namespace uthunk::engine
