#include "engine/ue3/trampoline.hpp"

#include "base/log.hpp"
#include "engine/frame.hpp"
#include "engine/ue3/bytecode.hpp"
#include "os/system.hpp"

#include <algorithm>
#include <map>

namespace uthunk::engine::ue3 {
namespace {

// What follows the default values: return, the native's two bytes, the Trampoline, and the end of the script.
constexpr std::int32_t statement_size = 12;
constexpr int operand_offset = 3;

std::uint16_t taken_index = 0;

// Moves one pointer, as far as `to` is from `from`, in each frame of that function on this thread's stack
// whose next opcode is in `script`. Nothing lists the frames, so they are found by their contents. The
// remains of one that has returned may be among them, which is why the sanitizers must not look.
__attribute__((no_sanitize("address", "thread"), noinline)) void
move_in_frames(const void* function, const TArray& script, std::ptrdiff_t member, const void* from,
               const void* to) {
    static const os::Stack stack = os::own_stack();
    const Layout::Frame at = layout().frame;
    const auto vtable = reinterpret_cast<std::uintptr_t>(current().frame_vtable);
    const auto first_byte = reinterpret_cast<std::uintptr_t>(script.data);
    using Word [[gnu::aligned(4), gnu::may_alias]] = std::uintptr_t;
    auto* place = static_cast<std::byte*>(__builtin_frame_address(0));
    const auto* end = reinterpret_cast<std::byte*>(stack.lowest + stack.size) - at.out_params;
    for (; place < end; place += 4) {
        if (*reinterpret_cast<Word*>(place + at.node) == reinterpret_cast<std::uintptr_t>(function) &&
            *reinterpret_cast<Word*>(place) == vtable &&
            *reinterpret_cast<Word*>(place + at.code) - first_byte <=
                static_cast<std::uintptr_t>(script.count)) {
            *reinterpret_cast<Word*>(place + member) +=
                reinterpret_cast<std::uintptr_t>(to) - reinterpret_cast<std::uintptr_t>(from);
        }
    }
}

std::span<const std::byte> bytes_of(const TArray& script) {
    return {script.data, static_cast<std::size_t>(script.count)};
}

} // namespace

// The highest that the game does not use, in a group of 256 that it has an opcode for.
std::uint16_t Trampoline::native_index() {
    if (taken_index != 0) {
        return taken_index;
    }
    const std::span natives(current().natives, native_count);
    std::map<Exec, int> uses;
    for (const Exec handler : natives) {
        ++uses[handler];
    }
    const Exec undefined =
        std::ranges::max_element(uses, {}, [](const auto& it) { return it.second; })->first;
    for (std::uint16_t index = native_count - 1; index > 0xFF; --index) {
        if (natives[index] == undefined &&
            natives[static_cast<std::size_t>(Op::extended_native) + (index >> 8U)] != undefined) {
            publish(const_cast<Exec*>(&natives[index]), reinterpret_cast<void*>(enter));
            return taken_index = index;
        }
    }
    fail("the game leaves no native index free");
}

void Trampoline::enter(void* context, void* frame, void* result) {
    static constexpr Op end = Op::end_of_script;
    const Frame own(frame);
    const auto& self = *load<const Trampoline*>(own.code());
    const void* function = own.node();
    own.set_node(self.copy_.data());
    own.set_code(self.body_);
    self.target_(context, frame, result);
    // The engine looks at the next opcode, and a hook may have had the replacement freed.
    own.set_node(function);
    own.set_code(&end);
}

Trampoline::~Trampoline() {
    // The engine has freed the replacement with the function.
    if (replacement_.data != nullptr && !exists(function_)) {
        release(real_.data);
    }
}

void Trampoline::install(Exec target) {
    const TArray real = function().script();
    const auto defaults = size_of_defaults(function(), bytes_of(real));
    if (!defaults) {
        fail("its script does not start with its default values");
    }
    const std::uint16_t index = native_index();
    Bytecode code;
    code.append(real.data, *defaults);
    code.add(Op::return_value,
             static_cast<std::uint8_t>(static_cast<unsigned>(Op::extended_native) + (index >> 8U)),
             static_cast<std::uint8_t>(index), static_cast<void*>(this), Op::end_of_script);
    // Of the same size each time, so that it stays where running calls have it.
    copy_.assign(function_.object, function_.object + function().type().size());
    std::byte* replacement = allocate(code.bytes.size());
    if (replacement == nullptr) {
        fail("allocation failed");
    }
    std::ranges::copy(code.bytes, replacement);

    const auto size = static_cast<std::int32_t>(code.bytes.size());
    replacement_ = {replacement, size, size};
    real_ = real;
    body_ = real.data + *defaults;
    target_ = target;
    move_in_frames(function_.object, real, layout().frame.node, function_.object, copy_.data());
    store(function_.object, layout().structure.script, replacement_);
    // ProcessEvent passes over an event that has no body.
    was_defined_ = (function().function_flags() & function_flag::defined) != 0;
    function().set_flags(function_flag::defined, true);
}

bool Trampoline::is_in_place() const {
    return function().script().data == replacement_.data;
}

void Trampoline::remove() {
    function().set_flags(function_flag::defined, was_defined_);
    store(function_.object, layout().structure.script, real_);
    // These are still among the default values, which both scripts have.
    move_in_frames(function_.object, replacement_, layout().frame.code, replacement_.data, real_.data);
    release(std::exchange(replacement_, {}).data);
}

TArray Trampoline::real_script(Function function) {
    const TArray script = function.script();
    if (taken_index != 0 && script.count >= statement_size) {
        const std::byte* statement = script.data + script.count - statement_size;
        const unsigned group = load<std::uint8_t>(statement, 1) - static_cast<unsigned>(Op::extended_native);
        if (load<Op>(statement) == Op::return_value &&
            (group << 8U | load<std::uint8_t>(statement, 2)) == taken_index &&
            size_of_defaults(function, bytes_of(script)) ==
                static_cast<std::size_t>(statement - script.data)) {
            return load<const Trampoline*>(statement, operand_offset)->real_;
        }
    }
    return script;
}

void run_body(void*, void* frame, void* result) {
    const Frame own(frame);
    // For what a statement gives and nothing takes. The engine's own has 64 bytes.
    alignas(16) std::array<std::byte, 128> discarded{};
    while (load<Op>(own.code()) != Op::return_value) {
        own.step(discarded.data());
    }
    own.skip_opcode();
    own.step(result);
}

} // namespace uthunk::engine::ue3
