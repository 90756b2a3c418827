#include "ue3/engine/script.hpp"

namespace sandbox::ue3 {
namespace {

Expression word(std::size_t value) {
    return operand(static_cast<std::uint16_t>(value));
}

Expression call_opcode(int opcode, const UFunction* target) {
    const int index = target->iNative;
    if (opcode == EX_FirstNative) {
        return index < 0x100 ? token(index) : token(EX_ExtendedNative + (index >> 8)) + token(index & 0xFF);
    }
    return token(opcode) + (opcode == EX_FinalFunction ? operand(target) : operand(target->Name));
}

} // namespace

Expression int_constant(std::int32_t value) {
    if (value == 0 || value == 1) {
        return token(value == 0 ? EX_IntZero : EX_IntOne);
    }
    return value > 0 && value < 0x100 ? token(EX_IntConstByte) + token(value)
                                      : token(EX_IntConst) + operand(value);
}

Expression string_constant(std::string_view ascii) {
    return token(EX_StringConst) + std::string(ascii) + '\0';
}

Expression variable(const UProperty* property) {
    const EExprToken opcode = !property->Outer->is_a(known.function) ? EX_InstanceVariable
                              : property->is_out()                   ? EX_LocalOutVariable
                                                                     : EX_LocalVariable;
    return (property->kind() == Kind::Bool ? token(EX_BoolVariable) : "") + token(opcode) + operand(property);
}

Expression assignment(const UProperty* property, const Expression& value) {
    const Kind kind = property->kind();
    const EExprToken opcode = kind == Kind::Bool       ? EX_LetBool
                              : kind == Kind::Delegate ? EX_LetDelegate
                                                       : EX_Let;
    return token(opcode) + variable(property) + value;
}

Expression cast(ECastToken conversion, const Expression& value) {
    return token(EX_PrimitiveCast) + token(conversion) + value;
}

Expression in_context(const Expression& object, const UProperty* property, const Expression& value) {
    return token(EX_Context) + object + word(value.size()) + operand(property) + token(0) + value;
}

bool opcode_can_call(const UFunction* target, int opcode) {
    return has_native_slot(target)
               ? opcode == EX_FirstNative
               : opcode == EX_VirtualFunction || opcode == EX_FinalFunction || opcode == EX_GlobalFunction;
}

Expression call(int opcode, const UFunction* target, const std::vector<Expression>& arguments) {
    Expression code = call_opcode(opcode, target);
    const std::vector<const UProperty*> parameters = parameters_of(target);
    for (std::size_t i = 0; i < std::max(parameters.size(), arguments.size()); ++i) {
        const Expression argument = i < arguments.size() ? arguments[i] : token(EX_EmptyParmValue);
        if (i < parameters.size() && parameters[i]->has(CPF_SkipParm)) {
            code += token(EX_Skip) + word(argument.size() + 1);
        }
        code += argument;
    }
    return code + token(EX_EndFunctionParms);
}

Expression call(const UFunction* target, const std::vector<Expression>& arguments) {
    const EExprToken by_function = target->has(FUNC_Final) ? EX_FinalFunction : EX_VirtualFunction;
    return call(has_native_slot(target) ? EX_FirstNative : by_function, target, arguments);
}

ScriptWriter::ScriptWriter(UStruct* node, const std::vector<Expression>& defaults) : node_(node) {
    std::size_t entry = 0;
    for (const UProperty* parameter = node->PropertyLink; parameter != nullptr;
         parameter = parameter->PropertyLinkNext) {
        if (parameter->has(CPF_Parm) && parameter->has(CPF_OptionalParm)) {
            const Expression value = entry < defaults.size() ? defaults[entry++] : "";
            code_ += value.empty() ? token(EX_Nothing)
                                   : token(EX_DefaultParmValue) + word(value.size() + 1) + value +
                                         token(EX_EndParmValue);
        }
    }
}

const UClass* ScriptWriter::owner() const {
    const UObject* outer = node_;
    while (!outer->is_a(known.type)) {
        outer = outer->Outer;
    }
    return static_cast<const UClass*>(outer);
}

const UProperty* ScriptWriter::property(std::string_view name) const {
    const UProperty* found = find_property(node_, name);
    found = found != nullptr && found->Outer == node_ ? found : find_property(owner(), name);
    if (found == nullptr) {
        fatal("%s has no variable %s", path_of(node_).c_str(), std::string(name).c_str());
    }
    return found;
}

Expression ScriptWriter::call(std::string_view name, const std::vector<Expression>& arguments) const {
    const UFunction* target = find_function_in(owner(), make_name(name));
    if (target == nullptr) {
        fatal("%s cannot call %s", path_of(node_).c_str(), std::string(name).c_str());
    }
    return ue3::call(target, arguments);
}

void ScriptWriter::jump(int target) {
    code_ += token(EX_Jump) + word(to_size(target));
}

int ScriptWriter::jump_unless(const Expression& condition) {
    const int place = here() + 1;
    code_ += token(EX_JumpIfNot) + word(0) + condition;
    return place;
}

int ScriptWriter::begin_foreach(const Expression& iterator) {
    code_ += token(EX_Iterator) + iterator + word(0);
    return here() - 2;
}

void ScriptWriter::land(int place) {
    code_.replace(to_size(place), 2, word(code_.size()));
}

void ScriptWriter::end_foreach(int place) {
    code_ += token(EX_IteratorNext);
    land(place);
    code_ += token(EX_IteratorPop);
}

void ScriptWriter::finish() {
    if (!node_->is_a(known.function)) {
        code_ += token(EX_Stop);
    } else if (const auto* function = static_cast<UFunction*>(node_);
               registered_native(function) != nullptr) {
        code_ += token(EX_Nothing);
    } else {
        const UProperty* result = return_property(function);
        return_value(result != nullptr ? token(EX_ReturnNothing) + operand(result) : token(EX_Nothing));
    }
    code_ += token(EX_EndOfScript);
    node_->Script = {};
    node_->Script.assign_bytes({code_.data(), here(), here()}, 1);
}

void write_plain_script(UFunction* function) {
    ScriptWriter script(function);
    if (registered_native(function) != nullptr) {
        for (const UProperty* parameter : parameters_of(function)) {
            script.statement(token(EX_NativeParm) + operand(parameter));
        }
    }
    script.finish();
}

} // namespace sandbox::ue3
