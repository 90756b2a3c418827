#pragma once

// The engine's small value types, as they lie in memory.

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace uthunk::engine {

// Engine memory has no C++ types of ours and may be unaligned, so all access is by copy.
template <class T>
T load(const void* base, std::ptrdiff_t offset = 0) {
    T value;
    std::memcpy(&value, static_cast<const std::byte*>(base) + offset, sizeof value);
    return value;
}

template <class T>
void store(void* base, std::ptrdiff_t offset, const T& value) {
    std::memcpy(static_cast<std::byte*>(base) + offset, &value, sizeof value);
}

constexpr std::uint32_t round_up(std::uint32_t size, std::uint32_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

// One indivisible store, for a pointer that other threads read. UE3 may align it to 4 bytes only, which
// std::atomic_ref does not allow.
inline void publish(void* place, const void* pointer) {
    asm volatile("xchgq %0, (%1)" : "+r"(pointer) : "r"(place) : "memory");
}

// The engine's may be larger, so use load_name() and store_name(). Where it preserves case, the id is that of
// the spelling, and same_name() is the test that ignores it.
struct FName {
    std::uint32_t id = 0;
    std::uint32_t number = 0; // 0 for no suffix, else the suffix plus one

    bool operator==(const FName&) const = default;
};

struct TArray {
    std::byte* data = nullptr;
    std::int32_t count = 0;
    std::int32_t capacity = 0;
};

struct FWeakObjectPtr {
    std::int32_t index = 0;
    std::int32_t serial = 0; // 0 for null

    bool operator==(const FWeakObjectPtr&) const = default;
};

// Through load_delegate() and store_delegate(), because of its name.
struct FScriptDelegate {
    FWeakObjectPtr object;
    FName function;

    bool operator==(const FScriptDelegate&) const = default;
};

struct FScriptInterface {
    void* object = nullptr;
    void* sub_object = nullptr; // null where a Blueprint implements the interface
};

struct FFieldPath {
    void* field = nullptr;
    FWeakObjectPtr owner;
    TArray names; // innermost first
};

// Where a set or map keeps things within one element, whose key comes first.
struct SetLayout {
    std::int32_t next_offset = 0;
    std::int32_t bucket_offset = 0;
    std::int32_t size = 0;
    std::int32_t alignment = 0;
    std::int32_t stride = 0;
};

struct FOutParmRec {
    void* property;
    std::byte* address;
    FOutParmRec* next;
};

// The type of UFunction::Func and of every opcode handler.
using Exec = void (*)(void* context, void* frame, void* result);

// One object for all time: addresses and slots are reused, but serial numbers are not, and a slot of the
// object array never moves. `object` may be read only while the slot still holds `serial`.
struct Handle {
    std::byte* object = nullptr;
    const std::byte* item = nullptr;
    std::int32_t serial = 0;
};

// What uthunk keeps in place of an item of the object array, where the engine has no serial numbers. It
// describes the object for as long as that is in its place, is of that class, and has the flag
// Layout::Marks::known, which a new object in the same memory lacks.
struct MarkedSlot {
    std::byte* object = nullptr;
    std::int32_t flags = 0;
    std::int32_t serial = 0;
    std::ptrdiff_t place = 0; // in GObjects' data, in bytes
    void* type = nullptr;
};

} // namespace uthunk::engine
