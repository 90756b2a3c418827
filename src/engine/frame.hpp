#pragma once

#include "engine/engine.hpp"

#include <array>

namespace uthunk::engine {

// An FFrame that the engine or a FrameStorage owns.
class Frame {
public:
    explicit Frame(void* address) : address_(address) {}

    [[nodiscard]] void* address() const { return address_; }
    [[nodiscard]] const std::uint8_t* code() const { return load<const std::uint8_t*>(address_, at().code); }
    [[nodiscard]] void* node() const { return load<void*>(address_, at().node); }
    [[nodiscard]] void* object() const { return load<void*>(address_, at().object); }
    [[nodiscard]] std::byte* locals() const { return load<std::byte*>(address_, at().locals); }

    // Where the caller keeps that out parameter, or null if the frame has no record of it.
    [[nodiscard]] std::byte* out_address(const void* property) const {
        auto* record = load<FOutParmRec*>(address_, at().out_params);
        while (record != nullptr && record->property != property) {
            record = record->next;
        }
        return record != nullptr ? record->address : nullptr;
    }

    // Evaluates the next bytecode expression into `result`, which must hold an initialised value.
    void step(void* result) const {
        const std::uint8_t opcode = *code();
        skip_opcode();
        current().natives[opcode](object(), address_, result);
    }

    // Steps an argument that is passed by reference, and returns the variable it names, or else `temporary`.
    std::byte* step_reference(std::byte* temporary) const {
        void* recent = current().recent_address != nullptr
                           ? static_cast<void*>(current().recent_address)
                           : static_cast<std::byte*>(address_) + at().recent_address;
        store<void*>(recent, 0, nullptr);
        step(temporary);
        auto* variable = load<std::byte*>(recent);
        return variable != nullptr ? variable : temporary;
    }

    void set_node(const void* node) const { store(address_, at().node, node); }
    void set_code(const void* code) const { store(address_, at().code, code); }
    void skip_opcode() const { set_code(code() + 1); }

private:
    static const Layout::Frame& at() { return layout().frame; }

    void* address_;
};

// Chains out records in the order they are added, in storage that has room for all.
class OutRecords {
public:
    explicit OutRecords(FOutParmRec* storage) : first_(storage), next_(storage) {}

    void add(void* property, std::byte* address) {
        if (next_ != first_) {
            next_[-1].next = next_;
        }
        *next_++ = {property, address, nullptr};
    }

    [[nodiscard]] FOutParmRec* head() const { return next_ != first_ ? first_ : nullptr; }

private:
    FOutParmRec* first_;
    FOutParmRec* next_;
};

struct FrameSetup {
    void* function = nullptr;
    void* object = nullptr;
    const void* code = nullptr;
    std::byte* locals = nullptr;
    void* first_property = nullptr;
    FOutParmRec* out_params = nullptr;
    void* previous = nullptr;
};

// A hand-built frame, as ProcessEvent would hand it to the function.
class FrameStorage {
public:
    explicit FrameStorage(const FrameSetup& setup) {
        const Layout::Frame& at = layout().frame;
        std::byte* frame = bytes_.data();
        store(frame, 0, current().frame_vtable);
        store(frame, at.node, setup.function);
        store(frame, at.object, setup.object);
        store(frame, at.code, setup.code);
        store(frame, at.locals, setup.locals);
        store(frame, at.flow_stack + flow_stack_capacity_offset, flow_stack_inline_capacity);
        store(frame, at.previous, setup.previous);
        store(frame, at.out_params, setup.out_params);
        store(frame, at.property_chain, setup.first_property);
        store(frame, at.current_native, setup.function);
    }

    void* address() { return bytes_.data(); }

private:
    alignas(16) std::array<std::byte, frame_size> bytes_{};
};

// A script that nests deeply moves its frame's flow stack to the heap, and the frame's maker frees it.
inline void release_flow_stack(void* frame) {
    release(load<void*>(frame, layout().frame.flow_stack + flow_stack_heap_offset));
}

} // namespace uthunk::engine
