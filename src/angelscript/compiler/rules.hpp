#pragma once

// The answers to the compiler's questions: who may use a member, and what a call returns.

#include "angelscript/compiler/dialect.hpp"
#include "angelscript/compiler/value_types.hpp"

namespace uthunk::angelscript {

struct Program;

class Rules final : public Dialect {
public:
    explicit Rules(Program& program) : program_(program) {}

    Use use_of(as::asITypeInfo& type, const char* member, as::asIScriptFunction& user,
               bool is_assigned) override;
    as::asITypeInfo* result_class(as::asIScriptFunction& called, as::asITypeInfo& argument) override;
    bool yields(as::asIScriptFunction& function) override;

    // The engine's members that are assigned through their setters.
    std::set<std::pair<const ValueType*, std::string>> setters;
    // These two have registered functions. Those of library_file need not be listed.
    std::set<const as::asIScriptFunction*> typed;
    std::set<const as::asIScriptFunction*> yielding;

private:
    struct User {
        const ValueType* owner = nullptr;
        bool sets_defaults = false;
    };

    User user_named(const std::string& body);

    Program& program_;
    std::map<std::string, User> users_;
};

} // namespace uthunk::angelscript
