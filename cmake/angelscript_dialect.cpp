// The part of uthunk that is compiled into the AngelScript library: the members that PatchAngelScript.cmake
// adds to its compiler, and the functions of dialect.hpp.

#include "angelscript/compiler/dialect.hpp"

#include <as_compiler.h>
#include <as_context.h>
#include <as_texts.h>

#include <cstring>
#include <string_view>

namespace AngelScript {
namespace {

using uthunk::angelscript::Dialect;

constexpr asPWORD dialect_slot = 1;

// Null for an engine that is not uthunk's.
Dialect* dialect_of(const asCScriptEngine* engine) {
    return static_cast<Dialect*>(engine->GetUserData(dialect_slot));
}

std::string_view view_of(const asCString& text) {
    return {text.AddressOf(), text.GetLength()};
}

bool has_flag(const asCDataType& type, asDWORD flag) {
    return type.GetTypeInfo() != nullptr && (type.GetTypeInfo()->flags & flag) != 0;
}

bool is_accessor_of(const asCScriptFunction& function, std::string_view name) {
    return function.IsProperty() && view_of(function.name).substr(4) == name;
}

bool has_property(const asCObjectType& type, std::string_view name, asUINT count) {
    for (asUINT index = 0; index < count; ++index) {
        if (view_of(type.properties[index]->name) == name) {
            return true;
        }
    }
    return false;
}

template <class Test>
asCScriptFunction* find_method(const asCObjectType& type, asUINT count, Test test) {
    for (asUINT index = 0; index < count; ++index) {
        if (asCScriptFunction* method = type.engine->scriptFunctions[type.methods[index]]; test(*method)) {
            return method;
        }
    }
    return nullptr;
}

bool has_member(const asCObjectType& type, std::string_view name) {
    return has_property(type, name, type.properties.GetLength()) ||
           find_method(type, type.methods.GetLength(), [&](const asCScriptFunction& method) {
               return view_of(method.name) == name || is_accessor_of(method, name);
           }) != nullptr;
}

// Whether `dot` ends the left side of an assignment.
bool is_assigned(const asCScriptNode* dot) {
    const asCScriptNode* node = dot;
    while (node->next == nullptr && node->parent != nullptr && node->parent->nodeType != snAssignment) {
        node = node->parent;
    }
    return node->nodeType == snCondition && node->next != nullptr;
}

} // namespace

// A temporary that a reference may point into lasts as long as the reference.
void asCCompiler::KeepTemporaries(asCExprContext* ctx) {
    const auto keep = [&](asCExprValue& value) {
        if (!value.isTemporary) {
            return;
        }
        const asCDataType held = variableAllocations[static_cast<asUINT>(GetVariableSlot(value.stackOffset))];
        if (has_flag(held, asOBJ_VALUE)) {
            tempVariables.RemoveValue(value.stackOffset);
            variables->DeclareVariable("", held, value.stackOffset, IsVariableOnHeap(value.stackOffset));
            value.isTemporary = false;
            value.isVariable = true;
        }
    };
    keep(ctx->type);
    for (asUINT index = 0; index < ctx->deferredParams.GetLength(); ++index) {
        if (ctx->deferredParams[index].argInOutFlags != asTM_OUTREF) {
            keep(ctx->deferredParams[index].argType);
        }
    }
}

// Compiles `T& Name = Value`, and the `auto` of a range-for, which refers to the element if that is a map's.
// Returns false for any other declaration. What cannot be written through becomes a constant.
bool asCCompiler::CompileReference(asCScriptNode* decl, const asCDataType& declared, asCByteCode* bc) {
    const bool has_ampersand = decl->tokenType == ttAmp;
    const std::string_view text(&script->code[decl->tokenPos], decl->tokenLength);
    if (!has_ampersand && (!declared.IsAuto() || text.find(".__At(") == std::string_view::npos)) {
        return false;
    }
    asCScriptNode* identifier = decl->firstChild->next;
    asCScriptNode* value = identifier->next;
    if (value == nullptr || value->nodeType != snAssignment || value->next != nullptr) {
        Error("a reference is declared by itself, and with '= Value'", identifier);
        return true;
    }
    asCExprContext ctx(engine);
    if (CompileAssignment(value, &ctx) < 0) {
        return true;
    }
    const bool is_from_getter = ctx.property_get != 0;
    if (ProcessPropertyGetAccessor(&ctx, value) < 0) {
        return true;
    }
    asCDataType given = ctx.type.dataType;
    given.MakeReference(false);
    if (ctx.IsClassMethod() || ctx.IsGlobalFunc() || ctx.type.IsVoid() ||
        (declared.IsAuto() && given.IsNullHandle())) {
        Error(TXT_NOT_VALID_REFERENCE, value);
        return true;
    }
    asCDataType type = declared.IsAuto() ? given : declared;
    if (has_flag(type, asOBJ_IMPLICIT_HANDLE)) {
        type.MakeHandle(true);
    }
    const bool is_pair =
        has_flag(given, asOBJ_VALUE) && view_of(given.GetTypeInfo()->name).ends_with("__Pair");
    const bool is_value = has_flag(given, asOBJ_VALUE);
    const bool is_place = !ctx.type.isTemporary && !ctx.type.isConstant &&
                          (ctx.type.dataType.IsReference() || ctx.type.isVariable) && !given.IsReadOnly();
    const bool refers =
        (has_ampersand || is_pair) && type.IsEqualExceptRefAndConst(given) && (is_value || is_place);
    if (!has_ampersand && !is_pair) {
        type.MakeReadOnly(declared.IsReadOnly());
    } else if (!refers || given.IsReadOnly() || declared.IsReadOnly() ||
               (ctx.type.isTemporary && (is_from_getter || !declared.IsAuto()))) {
        type.MakeReadOnly(true);
    }

    type.MakeReference(refers);
    const int offset = AllocateVariable(type, false, false, refers);
    if (refers) {
        // find_references() may look at it before it has its value.
        bc->InstrSHORT_QW(asBC_SetV8, static_cast<short>(offset), 0);
        KeepTemporaries(&ctx);
    }
    const asCString name(&script->code[identifier->tokenPos], identifier->tokenLength);
    if (variables->DeclareVariable(name.AddressOf(), type, offset, IsVariableOnHeap(offset)) < 0) {
        asCString message;
        message.Format(TXT_s_ALREADY_DECLARED, name.AddressOf());
        Error(message, identifier);
        return true;
    }
    bc->VarDecl(static_cast<int>(outFunc->scriptData->variables.GetLength()));
    outFunc->AddVariable(const_cast<asCString&>(name), type, offset);
    if (refers) {
        if (is_value) {
            Dereference(&ctx, true);
        }
        if (!given.IsPrimitive()) {
            ctx.bc.Instr(asBC_PopRPtr);
        } else if (!ctx.type.dataType.IsReference()) {
            ctx.bc.InstrSHORT(asBC_LDV, ctx.type.stackOffset);
        }
        ctx.bc.InstrSHORT(asBC_CpyRtoV8, static_cast<short>(offset));
        // The release of a variable that is no temporary any more would be a second one.
        for (asUINT index = ctx.deferredParams.GetLength(); index-- > 0;) {
            const asSDeferredParam& deferred = ctx.deferredParams[index];
            if (deferred.argInOutFlags != asTM_OUTREF && !deferred.argType.isTemporary) {
                ctx.deferredParams.RemoveIndex(index);
            }
        }
        ProcessDeferredParams(&ctx);
        bc->AddCode(&ctx.bc);
    } else {
        asQWORD constant = 0;
        CompileInitialization(value, bc, type, identifier, offset, &constant, 0, &ctx);
    }
    bc->OptimizeLocally(tempVariableOffsets);
    return true;
}

// Comes before `.Name` and `.Name(...)`. A value that lacks the member stands for what it converts to, as a
// weak pointer does for its object.
bool asCCompiler::PrepareMember(asCScriptNode* dot, asCExprContext* ctx, asCString& name) {
    const bool is_call = dot->firstChild->nodeType != snIdentifier;
    const asCScriptNode* word = is_call ? dot->firstChild->lastChild->prev : dot->firstChild;
    name.Assign(&script->code[word->tokenPos], word->tokenLength);
    if (ProcessPropertyGetAccessor(ctx, dot) < 0) {
        return false;
    }
    asCObjectType* type = CastToObjectType(ctx->type.dataType.GetTypeInfo());
    Dialect* dialect = dialect_of(engine);
    if (type == nullptr || dialect == nullptr) {
        return true;
    }
    asCString message;
    if (!has_member(*type, view_of(name))) {
        const asCScriptFunction* conversion =
            find_method(*type, type->methods.GetLength(), [&](const asCScriptFunction& method) {
                const asCObjectType* target = CastToObjectType(method.returnType.GetTypeInfo());
                return method.name == "opImplConv" && target != nullptr && has_member(*target, view_of(name));
            });
        if (conversion == nullptr) {
            message.Format(TXT_s_NOT_MEMBER_OF_s, name.AddressOf(), type->name.AddressOf());
            Error(message, const_cast<asCScriptNode*>(word));
            return false;
        }
        asCArray<asCExprContext*> none;
        MakeFunctionCall(ctx, conversion->id, type, none, dot);
        type = CastToObjectType(conversion->returnType.GetTypeInfo());
    }
    switch (dialect->use_of(*type, name.AddressOf(), *outFunc, !is_call && is_assigned(dot))) {
    case Dialect::Use::refused:
        message.Format("'%s' of '%s' is private, protected or restricted", name.AddressOf(),
                       type->name.AddressOf());
        Error(message, const_cast<asCScriptNode*>(word));
        return false;
    case Dialect::Use::read_only:
        ctx->type.dataType.IsObjectHandle() ? ctx->type.dataType.MakeHandleToConst(true)
                                            : ctx->type.dataType.MakeReadOnly(true);
        break;
    case Dialect::Use::through_setter:
        name += "__set";
        break;
    case Dialect::Use::allowed:
        break;
    }
    return true;
}

// `values` is 1 for a setter. The parameters after those must have defaults.
bool asCCompiler::FitsAccessor(asCScriptFunction* func, const asCString& name, bool isIndexed,
                               asUINT values) {
    const asUINT count = func->parameterTypes.GetLength();
    if (isIndexed) {
        return name == "opIndex" && count == values + 1;
    }
    return count == values || (count > values && func->defaultArgs[values] != nullptr);
}

int asCCompiler::CallAccessor(asCExprContext* ctx, int funcId, asCArray<asCExprContext*>& args,
                              asCScriptNode* node) {
    asCObjectType* owner = builder->GetFunctionDescription(funcId)->objectType;
    const asUINT given = args.GetLength();
    // The object's code runs after that of the arguments.
    const asUINT reserved = reservedVariables.GetLength();
    ctx->bc.GetVarsUsed(reservedVariables);
    int status = CompileDefaultAndNamedArgs(node, args, funcId, owner);
    reservedVariables.SetLength(reserved);
    if (status >= 0) {
        status = MakeFunctionCall(ctx, funcId, owner, args, node);
    }
    for (asUINT index = given; index < args.GetLength(); ++index) {
        if (args[index] != nullptr) {
            asDELETE(args[index], asCExprContext);
        }
    }
    return status;
}

// For an argument of `T&`. Reports one of which the function would get a copy.
bool asCCompiler::CanBeWrittenThrough(const asCDataType& param, asCExprContext* ctx, asCScriptNode* node) {
    if (param.IsReadOnly() || param.IsHandleToConst()) {
        return true;
    }
    if (ctx->property_get != 0 &&
        !builder->GetFunctionDescription(ctx->property_get)->returnType.IsReference()) {
        Error("this is reached through accessors, so a write to the reference would be lost; pass a variable",
              node);
        return false;
    }
    if (param.IsPrimitive() && ctx->property_get == 0 && ctx->type.dataType.IsReference() &&
        !ctx->type.isLValue) {
        Error("this is a member of a copy, so a write to the reference would be lost; pass a variable", node);
        return false;
    }
    if (param.IsObjectHandle() && !ctx->type.IsNullConstant() &&
        param.GetTypeInfo() != ctx->type.dataType.GetTypeInfo()) {
        asCString message;
        message.Format("a reference to '%s' needs a variable of just that class",
                       param.GetTypeInfo()->GetName());
        Error(message, node);
        return false;
    }
    return true;
}

bool asCCompiler::ComparesHandles(asCExprContext* lctx, asCExprContext* rctx, eTokenType op) {
    if (has_flag(lctx->type.dataType, asOBJ_VALUE) || has_flag(rctx->type.dataType, asOBJ_VALUE)) {
        return false;
    }
    return lctx->type.isExplicitHandle || rctx->type.isExplicitHandle || lctx->type.IsNullConstant() ||
           rctx->type.IsNullConstant() ||
           ((op == ttEqual || op == ttNotEqual) && has_flag(lctx->type.dataType, asOBJ_IMPLICIT_HANDLE) &&
            has_flag(rctx->type.dataType, asOBJ_IMPLICIT_HANDLE));
}

// A null on its way to a value type becomes the null that one of its constructors takes.
void asCCompiler::GiveNullAType(asCExprContext* ctx, const asCDataType& to) {
    if (!ctx->type.dataType.IsNullHandle() || !has_flag(to, asOBJ_VALUE)) {
        return;
    }
    const asCArray<int>& constructors = to.GetBehaviour()->constructors;
    for (asUINT index = 0; index < constructors.GetLength(); ++index) {
        const asCScriptFunction& constructor =
            *engine->scriptFunctions[static_cast<asUINT>(constructors[index])];
        if (constructor.parameterTypes.GetLength() == 1 && constructor.parameterTypes[0].IsObjectHandle() &&
            !constructor.IsExplicit()) {
            ctx->type.dataType = constructor.parameterTypes[0];
            return;
        }
    }
}

asCTypeInfo* asCCompiler::ResultClass(int funcId, asCArray<asCExprContext*>& args) {
    asCScriptFunction* function = builder->GetFunctionDescription(funcId);
    Dialect* dialect = function->returnType.IsObjectHandle() ? dialect_of(engine) : nullptr;
    for (asUINT index = 0; dialect != nullptr && index < args.GetLength(); ++index) {
        asCTypeInfo* argument = args[index]->type.dataType.GetTypeInfo();
        asITypeInfo* found = argument != nullptr ? dialect->result_class(*function, *argument) : nullptr;
        if (found != nullptr && found->DerivesFrom(function->returnType.GetTypeInfo())) {
            return static_cast<asCTypeInfo*>(found);
        }
    }
    return nullptr;
}

// Breaks ties: a subclass's method comes before its parent's. Any conversion costs more than this.
asUINT asCCompiler::Handicap(int funcId) {
    constexpr asUINT deepest = 120;
    asCScriptFunction* function = builder->GetFunctionDescription(funcId);
    asUINT height = deepest;
    for (const asCObjectType* up = function->objectType; up != nullptr && height > 0; up = up->derivedFrom) {
        --height;
    }
    Dialect* dialect = dialect_of(engine);
    return 2 * height + (dialect != nullptr && dialect->yields(*function) ? 1 : 0);
}

} // namespace AngelScript

namespace uthunk::angelscript {

using namespace as;

void set_dialect(asIScriptEngine& engine, Dialect* dialect) {
    engine.SetUserData(dialect, dialect_slot);
}

void inherit(asITypeInfo& child, asITypeInfo& parent) {
    auto& type = static_cast<asCObjectType&>(child);
    auto& base = static_cast<asCObjectType&>(parent);
    type.derivedFrom = &base;
    base.AddRefInternal();
    const asUINT own_properties = type.properties.GetLength();
    const asUINT own_methods = type.methods.GetLength();
    for (asUINT index = 0; index < base.properties.GetLength(); ++index) {
        const asCObjectProperty& property = *base.properties[index];
        const auto hides = [&](const asCScriptFunction& own) {
            return own.name == property.name || is_accessor_of(own, view_of(property.name));
        };
        if (!has_property(type, view_of(property.name), own_properties) &&
            find_method(type, own_methods, hides) == nullptr) {
            type.properties.PushLast(asNEW(asCObjectProperty)(property));
            if (asCTypeInfo* held = property.type.GetTypeInfo()) {
                held->AddRefInternal();
            }
        }
    }
    for (asUINT index = 0; index < base.methods.GetLength(); ++index) {
        asCScriptFunction& method = *type.engine->scriptFunctions[static_cast<asUINT>(base.methods[index])];
        const auto hides = [&](const asCScriptFunction& own) {
            return is_accessor_of(method, view_of(own.name)) ||
                   (own.name == method.name &&
                    (own.IsProperty() || (own.parameterTypes == method.parameterTypes &&
                                          own.IsReadOnly() == method.IsReadOnly())));
        };
        if (find_method(type, own_methods, hides) == nullptr &&
            !(method.IsProperty() && has_property(type, view_of(method.name).substr(4), own_properties))) {
            type.methods.PushLast(method.id);
            method.AddRefInternal();
        }
    }
}

void mark_as_accessor(asIScriptFunction& function) {
    static_cast<asCScriptFunction&>(function).SetProperty(true);
}

void forget_refusal(asIScriptEngine& engine) {
    static_cast<asCScriptEngine&>(engine).configFailed = false;
}

// No value that owns memory lies among the operands or the parameters, so a word there that points into a
// container is a reference.
void find_references(asIScriptContext& context, const std::byte* begin, const std::byte* end,
                     std::vector<std::byte*>& places) {
    constexpr asUINT words_per_call = 9;
    auto& own = static_cast<asCContext&>(context);
    if (own.m_status != asEXECUTION_ACTIVE && own.m_callingSystemFunction == nullptr) {
        return;
    }
    const auto points_there = [&](const asDWORD* place) {
        const std::byte* target = nullptr;
        std::memcpy(static_cast<void*>(&target), place, sizeof target);
        return target >= begin && target < end;
    };
    const auto search = [&](asDWORD* first, const asDWORD* last) {
        for (; first + AS_PTR_SIZE <= last; ++first) {
            if (points_there(first)) {
                places.push_back(reinterpret_cast<std::byte*>(first));
            }
        }
    };
    const asUINT callers = own.m_callStack.GetLength() / words_per_call;
    for (asUINT level = 0; level <= callers; ++level) {
        const size_t* saved = own.m_callStack.AddressOf() + size_t{callers - level} * words_per_call;
        auto* frame = level == 0 ? own.m_regs.stackFramePointer : reinterpret_cast<asDWORD*>(saved[0]);
        auto* function = level == 0 ? own.m_currentFunction : reinterpret_cast<asCScriptFunction*>(saved[1]);
        if (frame == nullptr || function == nullptr || function->scriptData == nullptr) {
            continue;
        }
        search(level == 0 ? own.m_regs.stackPointer : reinterpret_cast<asDWORD*>(saved[3]),
               frame - function->scriptData->variableSpace);
        search(frame, frame + function->GetSpaceNeededForArguments() +
                          (function->DoesReturnOnStack() ? AS_PTR_SIZE : 0));
        for (asUINT index = 0; index < function->scriptData->variables.GetLength(); ++index) {
            const asSScriptVariable& variable = *function->scriptData->variables[index];
            if (variable.stackOffset > 0 && variable.type.IsReference() &&
                points_there(frame - variable.stackOffset) && own.IsVarInScope(index, level)) {
                places.push_back(reinterpret_cast<std::byte*>(frame - variable.stackOffset));
            }
        }
    }
}

} // namespace uthunk::angelscript
