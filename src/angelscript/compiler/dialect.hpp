#pragma once

// What uthunk adds to the AngelScript library. cmake/angelscript_dialect.cpp has the definitions, since they
// need the library's own headers.

#include <cstddef>
#include <vector>

namespace AngelScript { // NOLINT(readability-identifier-naming): the library's
class asIScriptContext;
class asIScriptEngine;
class asIScriptFunction;
class asIScriptGeneric;
class asIScriptModule;
class asITypeInfo;
} // namespace AngelScript

namespace uthunk::angelscript {

namespace as = AngelScript;

// The compiler's questions.
class Dialect {
public:
    enum class Use : unsigned char { allowed, read_only, refused, through_setter };

    Dialect() = default;
    Dialect(const Dialect&) = delete;
    Dialect& operator=(const Dialect&) = delete;
    virtual ~Dialect() = default;

    // Of `Value.member` within `user`. With `through_setter`, the accessors of member__set are called.
    virtual Use use_of(as::asITypeInfo& type, const char* member, as::asIScriptFunction& user,
                       bool is_assigned) = 0;
    // The class that the call returns because it has an argument of that type, or null.
    virtual as::asITypeInfo* result_class(as::asIScriptFunction& called, as::asITypeInfo& argument) = 0;
    // Among overloads that fit equally well, one that yields is not chosen.
    virtual bool yields(as::asIScriptFunction& function) = 0;
};

// It must last while the engine compiles.
void set_dialect(as::asIScriptEngine& engine, Dialect* dialect);
// Makes one registered class derive from another. Both must have all their members.
void inherit(as::asITypeInfo& child, as::asITypeInfo& parent);
// For a registered get_X or set_X, which may have default arguments, and for a setter a result.
void mark_as_accessor(as::asIScriptFunction& function);
// The library otherwise builds nothing once it has refused a registration.
void forget_refusal(as::asIScriptEngine& engine);

// Adds the places in a running context that refer to something between `begin` and `end`: reference
// parameters, local references in scope, and operands. A place may be added twice, and is aligned to 4 bytes.
void find_references(as::asIScriptContext& context, const std::byte* begin, const std::byte* end,
                     std::vector<std::byte*>& places);

} // namespace uthunk::angelscript
