#include "engine/engine.hpp"

#include "engine/lookup.hpp"
#include "engine/names.hpp"
#include "os/log.hpp"
#include "os/thread.hpp"

namespace uthunk::engine {
namespace {

Exec probed_exec = nullptr;

// Stands in for one native during one call, to see a frame that the engine built.
void probe_frame(void* context, void* frame, void* result) {
    Engine& engine = detail::instance;
    const Layout::Frame& members = engine.layout.frame;
    if (os::thread_token() == engine.game_thread &&
        load<void*>(frame, members.node) == engine.string_to_name &&
        load<void*>(frame, members.object) == context && load<void*>(frame, members.code) == nullptr &&
        load<void*>(frame, members.property_chain) ==
            Function(Object(engine.string_to_name)).first_property().address()) {
        engine.frame_vtable = load<const void*>(frame);
    }
    probed_exec(context, frame, result);
}

void borrow_frame_vtable() {
    const Function function = find_function("/Script/Engine.KismetStringLibrary:Conv_StringToName");
    detail::instance.string_to_name = function.address();
    detail::instance.string_library = function.owner().default_object().address();
    probed_exec = function.exec();
    function.set_exec(probe_frame);
    make_name("None");
    function.set_exec(probed_exec);
    if (current().frame_vtable == nullptr) {
        fail("ProcessEvent did not hand a native function the frame that the layout describes");
    }
}

} // namespace

void attach(const Binding& binding) {
    if (is_attached()) {
        fail("uthunk is already attached");
    }
    detail::instance = Engine{binding, os::thread_token()};
    try {
        borrow_frame_vtable();
    } catch (const Error& error) {
        detail::instance = Engine{};
        fail("discovery failed at step 'frame check': {}", error.what());
    }
}

bool is_attached() {
    return current().frame_vtable != nullptr;
}

} // namespace uthunk::engine
