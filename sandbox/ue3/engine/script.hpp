// Writes bytecode as the script compiler does.
#pragma once

#include "ue3/engine/arguments.hpp"

namespace sandbox::ue3 {

using Expression = std::string; // Its bytes.

inline Expression token(int opcode) {
    return {static_cast<char>(opcode)};
}

template <class T>
Expression operand(T value) {
    return {reinterpret_cast<const char*>(&value), sizeof(T)};
}

Expression int_constant(std::int32_t value);
Expression string_constant(std::string_view ascii);
Expression variable(const UProperty* property);
Expression assignment(const UProperty* property, const Expression& value);
Expression cast(ECastToken conversion, const Expression& value);

// `value` on the object. `property` describes its result.
Expression in_context(const Expression& object, const UProperty* property, const Expression& value);

// EX_FirstNative stands for the function's own index, which is the only way to a function that has a slot.
bool opcode_can_call(const UFunction* target, int opcode);
// Optional arguments that are missing at the end are written as omitted.
Expression call(int opcode, const UFunction* target, const std::vector<Expression>& arguments);
Expression call(const UFunction* target, const std::vector<Expression>& arguments); // As the compiler would.

// The Script of a function or a state.
class ScriptWriter {
public:
    // Starts with a function's optional entries. `defaults` are theirs, in order; an empty one is none.
    explicit ScriptWriter(UStruct* node, const std::vector<Expression>& defaults = {});

    // A parameter or local of the function, or a member of its class.
    [[nodiscard]] const UProperty* property(std::string_view name) const;
    [[nodiscard]] Expression operator[](std::string_view name) const { return variable(property(name)); }

    // Of a function that the class has.
    [[nodiscard]] Expression call(std::string_view name, const std::vector<Expression>& arguments = {}) const;

    void statement(const Expression& expression) { code_ += expression; }
    void let(std::string_view name, const Expression& value) { code_ += assignment(property(name), value); }
    void add_to(std::string_view name, const Expression& value) {
        let(name, call("Add_IntInt", {(*this)[name], value}));
    }
    void return_value(const Expression& value) { code_ += token(EX_Return) + value; }

    [[nodiscard]] int here() const { return static_cast<int>(code_.size()); }
    void jump(int target);

    // These two return a place for land() or end_foreach(), which make it lead to what is written next.
    int jump_unless(const Expression& condition);
    int begin_foreach(const Expression& iterator);
    void land(int place);
    void end_foreach(int place);

    void finish();

private:
    [[nodiscard]] const UClass* owner() const;

    UStruct* node_;
    Expression code_;
};

// A native's `29` tokens, or an empty body.
void write_plain_script(UFunction* function);

} // namespace sandbox::ue3
