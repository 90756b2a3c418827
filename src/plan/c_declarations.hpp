#pragma once

#include "engine/reflection.hpp"
#include "plan/types.hpp"

#include <map>
#include <set>

namespace uthunk::plan {

// Writes engine types as C declarations with their real offsets, each once and after what it needs.
// The structs are packed, with every gap spelled out, so no compiler's rules come into it.
class CDeclarations {
public:
    // The prefix goes in front of every name.
    explicit CDeclarations(std::string prefix) : prefix_(std::move(prefix)) {}

    // Both return the C type. A function stands for its parameter struct.
    std::string declare(engine::Struct type);
    std::string declare(const Type& type);

    // What has been written since the last time.
    std::string take_text() { return std::exchange(text_, {}); }

private:
    const std::string& name_of(engine::Struct type);
    void define(engine::Struct type);
    void define_pointed_to();
    std::string spell(const Type& type);
    std::string spell_builtin(std::string_view name, std::string_view members);
    std::string members_of(std::vector<Field> fields, std::uint32_t size);

    std::string prefix_;
    std::string text_;
    std::map<std::int32_t, std::string> names_by_serial_;
    std::set<std::string> names_;
    std::set<std::int32_t> defined_;
    std::vector<engine::Struct> pointed_to_; // an array's element, which may hold the struct being defined
};

} // namespace uthunk::plan
