#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace uthunk {

/// A weak reference to a UObject. It may be kept for ever: once the object is destroyed it stays invalid,
/// even when another object takes the same address.
class Object {
public:
    Object() = default;
    /// From the address of a UObject that the engine has not freed, or null.
    explicit Object(void* address);

    /// By complete path, such as "/Script/Engine.Actor". A null Object if there is none.
    static Object find(std::string_view path);

    [[nodiscard]] bool is_null() const { return address_ == nullptr; }
    [[nodiscard]] bool is_valid() const;
    bool operator==(const Object&) const = default;

    /// These throw unless the object is valid.
    [[nodiscard]] void* address() const;
    [[nodiscard]] std::string name() const;
    [[nodiscard]] std::string path() const;
    [[nodiscard]] bool is_a(std::string_view class_name) const;

private:
    void* address_ = nullptr;
    const void* slot_ = nullptr;
    std::int32_t serial_ = 0;
};

} // namespace uthunk
