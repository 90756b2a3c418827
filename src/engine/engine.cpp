#include "engine/engine.hpp"

#include "engine/frame.hpp"
#include "engine/lookup.hpp"
#include "os/log.hpp"
#include "os/thread.hpp"

namespace uthunk::engine {
namespace {

Conversion find_conversion(std::string_view path) {
    const Function function(try_find(Cast::function, path));
    if (!function) {
        return {};
    }
    return {function.exec(), function.address(), function.owner().default_object().address(),
            function.first_property().address()};
}

// Stands in for one native during one call, to see a frame that the engine built.
void probe_frame(void* context, void* frame, void* result) {
    Engine& engine = detail::instance;
    const Layout::Frame& members = engine.layout.frame;
    const Conversion& probed = engine.string_to_name;
    if (os::thread_token() == engine.game_thread && load<void*>(frame, members.node) == probed.function &&
        load<void*>(frame, members.object) == context && load<void*>(frame, members.code) == nullptr &&
        load<void*>(frame, members.property_chain) == probed.parameter) {
        engine.frame_vtable = load<const void*>(frame);
    }
    probed.exec(context, frame, result);
}

void borrow_frame_vtable() {
    const Conversion& probed = current().string_to_name;
    if (probed.exec == nullptr) {
        fail("KismetStringLibrary.Conv_StringToName is missing");
    }
    const Function function{Object(probed.function)};
    alignas(16) std::array<std::byte, 64> empty_string_and_name{};
    function.set_exec(probe_frame);
    process_event(probed.library, probed.function, empty_string_and_name.data());
    function.set_exec(probed.exec);
    if (current().frame_vtable == nullptr) {
        fail("ProcessEvent did not hand a native function the frame that the layout describes");
    }
}

} // namespace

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
        engine.string_to_name = find_conversion("/Script/Engine.KismetStringLibrary:Conv_StringToName");
        engine.string_to_text = find_conversion("/Script/Engine.KismetTextLibrary:Conv_StringToText");
        engine.text_to_string = find_conversion("/Script/Engine.KismetTextLibrary:Conv_TextToString");
        borrow_frame_vtable();
    } catch (const Error& error) {
        engine = Engine{};
        fail("discovery failed at step 'frame check': {}", error.what());
    }
}

bool is_attached() {
    return current().frame_vtable != nullptr;
}

} // namespace uthunk::engine
