#pragma once

#include "plan/types.hpp"
#include "tools/dump/writer.hpp"

#include <unordered_map>

namespace uthunk::dump {

// Writes objects' properties as jmap does. Texts and soft pointers, which that leaves out, become strings.
class ValueWriter {
public:
    explicit ValueWriter(Writer& out) : out_(out) {}

    // One JSON object, with the members of the object's own class first.
    void properties(engine::Object object);

private:
    const std::vector<plan::Field>& own_fields(engine::Struct type);
    void members(engine::Struct type, const std::byte* container);
    void value(const plan::Type& type, const std::byte* address);
    void integer(const plan::Type& type, const std::byte* address);
    void text(const plan::Type& type, const std::byte* address);
    void hashed(const plan::Type& type, const std::byte* address);

    Writer& out_;
    std::unordered_map<const void*, std::vector<plan::Field>> fields_;
    std::unordered_map<const void*, engine::EnumValues> enums_;
};

} // namespace uthunk::dump
