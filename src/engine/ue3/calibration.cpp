#include "engine/ue3/calibration.hpp"

#include "base/log.hpp"
#include "engine/discovery/image.hpp"
#include "engine/lookup.hpp"
#include "engine/ue3/bytecode.hpp"
#include "engine/ue3/states.hpp"

#include <array>
#include <bit>

namespace uthunk::engine::ue3 {
namespace {

using discovery::Address;
using discovery::peek;

// Bits 23 to 30, for which no public tool has a name.
constexpr std::uint32_t unnamed_flags = 0x7F800000;
constexpr float probe_argument = 0.71875F;

const void* probed_function = nullptr;

void probe_frame(void* context, void* frame, void*) {
    for (int node = 8; node <= 0x40; node += 4) {
        const Layout::Frame members = ue3_frame_with_node_at(node);
        if (load<void*>(frame, members.node) == probed_function &&
            load<void*>(frame, members.object) == context &&
            peek<float>(load<Address>(frame, members.locals)) == probe_argument) {
            detail::instance.layout.frame = members;
            detail::instance.frame_vtable = load<const void*>(frame);
            return;
        }
    }
}

// Has ProcessEvent call a copy of the function, which the engine does not know of.
void call_probe(Function sine) {
    std::vector<std::byte> copy(sine.address(), sine.address() + sine.type().size());
    store(copy.data(), layout().function.flags, engine::function_flag::native | function_flag::is_final);
    store(copy.data(), layout().function.native_index, std::uint16_t{0});
    store<Exec>(copy.data(), layout().function.exec, probe_frame);
    alignas(16) std::array<float, 4> params{probe_argument};
    probed_function = copy.data();
    process_event(sine.owner().default_object().address(), copy.data(), params.data());
}

// Reads a local from two places, and looks for the global that has each in turn.
std::byte** find_recent_address(Function sine) {
    Bytecode read_local;
    read_local.add(Op::local_variable, sine.first_property().address());
    std::vector<std::byte> locals(32);
    float value = 0;
    evaluate(read_local, locals.data(), &value);
    std::vector<Address> candidates;
    discovery::Image().scan(4, sizeof(void*), [&](Address address, const std::byte* bytes) {
        if (load<std::byte*>(bytes) == locals.data()) {
            candidates.push_back(address);
        }
        return false;
    });
    evaluate(read_local, &locals[16], &value);
    const auto found = std::ranges::find_if(
        candidates, [&](Address address) { return peek<std::byte*>(address) == &locals[16]; });
    return found != candidates.end() ? reinterpret_cast<std::byte**>(*found) : nullptr;
}

} // namespace

void choose_marks(Layout::Marks& marks) {
    std::uint32_t unused = unnamed_flags;
    for (std::int32_t index = 0, count = object_count(); index < count; ++index) {
        if (const Object object = object_at(index)) {
            unused &= ~object.flags();
        }
    }
    if (std::popcount(unused) < 2) {
        fail("the game leaves no two object flags unused, and uthunk needs them to tell objects apart");
    }
    marks.known = std::bit_floor(unused);
    marks.seen = std::bit_floor(unused & ~marks.known);
}

void measure_frames(Engine& engine) {
    const Function sine = find_function("Core.Object.Sin");
    call_probe(sine);
    if (engine.frame_vtable == nullptr) {
        fail("ProcessEvent did not hand a native function a frame with its function, object and locals");
    }
    engine.recent_address = find_recent_address(sine);
    engine.layout.frame.state = measure_state_offset();
}

} // namespace uthunk::engine::ue3
