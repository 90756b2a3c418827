#pragma once

// What each key means on each type, as far as one state has found out. A reference holds its type's table, in
// which thunks look a key up by its address.

#include "engine/reflection.hpp"
#include "jit/lua/thunks.hpp"
#include "lua/core/state.hpp"

#include <unordered_map>

namespace uthunk::lua {

// A property if it has a field, and else a function.
struct Member : jit::Member {
    std::optional<plan::Field> field;
    plan::Place place;
    jit::Code getter;
    jit::Code setter;
    int function_anchor = LUA_NOREF;
    bool depends_on_state = false;
    bool is_outdated = false; // a new function may have hidden it
};

// Of a class, unless `structure` or `function` is set.
struct MemberTable : jit::AddressTable {
    engine::Handle type;
    const plan::Struct* structure = nullptr;
    std::shared_ptr<const plan::Function> function;
    std::unordered_map<std::string, Member> by_lower_case_name;
    std::unordered_map<std::string, Member> methods; // of a struct with maths, by their exact names

    [[nodiscard]] jit::Subject subject() const {
        return structure != nullptr || function ? jit::Subject::view : jit::Subject::object;
    }
    [[nodiscard]] engine::Struct reflection() const { return engine::Struct(engine::Object(type.object)); }
};

// For compiled code: by a name in lower case and then a class's serial number, whether that has no such
// member. Code points to the entries, so only their contents are ever erased.
using Absences = std::unordered_map<std::string, std::unordered_map<std::int32_t, bool>>;

struct Members {
    std::unordered_map<std::int32_t, MemberTable> tables; // by the type's serial number
    std::unordered_map<std::string_view, Member> methods; // which every object has
    std::array<jit::Code, 4> dispatchers;                 // __index and __newindex, of objects and of views
    bool compiled = false;                                // the metatables hold the dispatchers
    Absences absences;
};

// Each starts empty and learns keys as scripts use them.
MemberTable& members_of(State& state, engine::Class type);
MemberTable& members_of(State& state, const plan::Struct& type);
MemberTable& members_of(State& state, const std::shared_ptr<const plan::Function>& function);

// Takes the `members` of a reference.
inline MemberTable& table_of(const jit::AddressTable* members) {
    return *static_cast<MemberTable*>(const_cast<jit::AddressTable*>(members));
}

// The function whose parameters the proxy shows. The proxy must be valid.
const plan::Function& function_of_proxy(const jit::ViewRef& proxy);

// Frees the tables of the types that the engine has freed. Returns whether there were any.
bool sweep_members(State& state);

} // namespace uthunk::lua
