#pragma once

#include "engine/layout.hpp"
#include "engine/values.hpp"

#include <cstdint>

namespace uthunk::engine {

class Generation;

// Everything that ties the runtime to one running game.
struct Binding {
    Layout layout;
    const Generation* generation = nullptr;
    std::byte* object_array = nullptr; // GUObjectArray, or GObjects
    void** allocator = nullptr;        // GMalloc
    // These three are null where discovery has not found them, and features.hpp says what is then off.
    const Exec* natives = nullptr;         // GNatives
    void* construct_object = nullptr;      // StaticConstructObject_Internal
    void* assemble_token_stream = nullptr; // UClass::AssembleReferenceTokenStream
    void* game_engine = nullptr;
    void** tick_slot = nullptr; // in the game engine's vtable, or a UE3 viewport's PostRender
    // A bit for each of stock_layouts() that the program's shape allows. The game is asked which it is.
    std::uint32_t possible_versions = 0;
    bool version_is_given = false; // by the user, and so an error if the game tells another
};

// A static native with one parameter, as it was before any hook: a hook's own arguments may need it.
struct Conversion {
    Exec exec = nullptr; // null if the game lacks it
    void* function = nullptr;
    void* library = nullptr;
    void* parameter = nullptr;

    // Assigns to `result`, which is initialised.
    void operator()(const void* argument, void* result) const;
};

struct Engine : Binding {
    std::uintptr_t game_thread = 0;
    const void* frame_vtable = nullptr; // borrowed from a real FFrame
    // Where UE3's opcodes leave the address of the variable that they have read. Null if that is in the
    // frame.
    std::byte** recent_address = nullptr;
    Conversion string_to_name;
    Conversion string_to_text;
    Conversion text_to_string;
};

namespace detail {
// Written once, by attach().
inline constinit Engine instance;
} // namespace detail

inline const Engine& current() {
    return detail::instance;
}

inline const Layout& layout() {
    return detail::instance.layout;
}

inline const Generation& generation() {
    return *detail::instance.generation;
}

// Makes `binding` the process's engine and the calling thread its game thread. Makes a few harmless calls
// into the engine to confirm the findings, and throws if one that attaching needs is wrong.
void attach(const Binding& binding);
bool is_attached();

inline FName load_name(const void* base, std::ptrdiff_t offset = 0) {
    return {load<std::uint32_t>(base, offset + layout().names.id),
            load<std::uint32_t>(base, offset + layout().names.number)};
}

template <class Function>
Function virtual_function(const void* object, int slot) {
    return load<Function>(load<const void*>(object), std::ptrdiff_t{slot} * 8);
}

inline void process_event(void* object, void* function, void* params) {
    virtual_function<void (*)(void*, void*, void*)>(object, layout().slots.process_event)(object, function,
                                                                                          params);
}

// GMalloc. Anything that the engine may grow or free must come from here.
inline std::byte* allocate(std::size_t size, std::uint32_t alignment = 0) {
    void* allocator = *current().allocator;
    const std::uint32_t aligned_to = alignment > 8 ? alignment : layout().least_alignment;
    if (layout().slots.malloc == 0) [[unlikely]] {
        using Realloc = std::byte* (*)(void*, void*, std::size_t, std::uint32_t);
        return virtual_function<Realloc>(allocator, layout().slots.realloc)(allocator, nullptr, size,
                                                                            aligned_to);
    }
    using Malloc = std::byte* (*)(void*, std::size_t, std::uint32_t);
    return virtual_function<Malloc>(allocator, layout().slots.malloc)(allocator, size, aligned_to);
}

inline void release(void* memory) {
    if (memory != nullptr) {
        void* allocator = *current().allocator;
        virtual_function<void (*)(void*, void*)>(allocator, layout().slots.free)(allocator, memory);
    }
}

} // namespace uthunk::engine
