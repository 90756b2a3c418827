// The generic path's calls into C. The first call of a signature also compiles its stub.

#include "ffi/convert.hpp"
#include "ffi/functions.hpp"
#include "ffi/layout.hpp"
#include "os/thread.hpp"

namespace uthunk::ffi {
namespace {

constexpr std::size_t max_argument_bytes = 65536;
constexpr std::size_t frame_alignment = 64;
constexpr std::size_t room_per_vararg = 32; // a vector of 16 bytes, and padding before it

jit::CParameter parameter_for(Type* type) {
    if (type->kind != Kind::nothing && type->kind != Kind::enumeration &&
        (type->size() == unknown || type->is_variable())) {
        fail("size of C type is unknown or too large: '{}' cannot be passed by value", describe(type));
    }
    if (type->kind == Kind::opaque || (type->kind == Kind::vector && type->size() > 16) ||
        type->plain->alignment() > frame_alignment) {
        fail("cannot convert 'number' to '{}': it cannot be passed by value", describe(type));
    }
    jit::CParameter parameter{
        passing_of(type->kind == Kind::enumeration ? type->world->types.of(type->storage()) : type),
        {},
        type};
    parameter.is_boxed = is_boxed(type);
    parameter.is_converted = type->is_wide_boolean();
    if (type->kind == Kind::pointer) {
        const Type* target = type->target;
        parameter.takes_any_pointer = target->kind == Kind::nothing;
        parameter.takes_text =
            (target->qualifiers & is_const) != 0 &&
            are_compatible(target, type->world->types.of(CKind::i8), Qualifiers::must_be_kept);
    }
    return parameter;
}

// System V returns such a struct in the x87 unit or a vector register, which classification does not follow.
bool is_lone_opaque(const Type* type) {
    if (type->kind == Kind::record && type->size() == 16) {
        for (const Field& field : type->record->fields) {
            if (field.type->plain->alignment() == 16 &&
                type->record->classes.bytes[15] == jit::CClass::memory) {
                return true;
            }
        }
    }
    return false;
}

Type* vararg_type(World& world, lua_State* L, int index) {
    Types& types = world.types;
    const int kind = lua_type(L, index);
    if (kind == LUA_TNUMBER || kind == LUA_TBOOLEAN) {
        return types.of(kind == LUA_TNUMBER ? CKind::f64 : CKind::boolean);
    }
    if (CData* cdata = to_cdata(world, L, index)) {
        const Value value = value_of(*cdata);
        if (const std::optional<Value> target = target_of(value)) {
            return types.pointer_to(target->type);
        }
        return value.type->kind == Kind::floating ? types.of(CKind::f64) : value.type;
    }
    return kind == LUA_TSTRING ? types.pointer_to(types.qualified(types.of(CKind::i8), is_const))
                               : types.of(CKind::pointer);
}

struct Frame {
    jit::CRegisters registers;
    std::byte* stack;
    std::byte* copies;
};

void pass(lua_State* L, int index, Frame& frame, const jit::CParameter& parameter) {
    const jit::CPlace& place = parameter.place;
    auto* type = static_cast<Type*>(parameter.type);
    alignas(16) std::array<std::byte, 16> small{};
    std::byte* home = place.on_stack ? frame.stack + place.stack_offset : small.data();
    if (is_plain(parameter.value.kind) && !parameter.is_converted && lua_type(L, index) == LUA_TNUMBER) {
        store_number(parameter.value.kind, home, number_at(L, index));
        widen(parameter.value.kind, home);
    } else if (place.by_address) {
        store_argument(L, index, index - 1, type, frame.copies + place.copy_offset);
        put(home, frame.copies + place.copy_offset);
    } else {
        store_argument(L, index, index - 1, type, home);
        widen(parameter.value.kind, home);
    }
    to_registers(frame.registers, place, home);
}

void give_stub(World& world, CData& callee, Function& function) {
    if (!std::exchange(function.tried_call_stub, true) && jit::has_c_call_stub(function.signature)) {
        function.call_stub = World::install(jit::assemble_c_call(world, helpers, function.signature));
    }
    if (callee.ctype()->kind != Kind::reference) {
        callee.type->call = function.call_stub.entry<const void*>();
    }
}

// A type that is used only once is not worth compiling.
void give_constructor(World& world, Type* type) {
    constexpr std::uint8_t uses_before_stub = 2;
    if (type->kind != Kind::record || type != type->plain || type->times_constructed == uses_before_stub ||
        type->is_variable() || type->size() == unknown || type->size() > jit::max_constructed_size) {
        return;
    }
    if (++type->times_constructed < uses_before_stub) {
        return;
    }
    std::vector<jit::CField> fields;
    for (const Field& field : type->record->fields) {
        if (!field.type->is_number() || field.type->is_wide_boolean() || field.bits != 0 ||
            (type->record->is_union && !fields.empty())) {
            break;
        }
        fields.push_back({field.type->storage(), field.offset});
    }
    world.types.ctype->call = world.stub(world.ctype_call, [] { return jit::assemble_ctype_call(helpers); });
    type->construct = world.stub(world.constructors.emplace_back(), [&] {
        return jit::assemble_c_constructor(world, helpers, *type, static_cast<std::uint32_t>(type->size()),
                                           fields);
    });
}

int call_function(World& world, lua_State* L, CData& callee, Value target) {
    Function& function = function_of(target.type);
    const jit::CSignature& signature = function.signature;
    const bool is_variadic = target.type->prototype->is_variadic;
    const auto given = static_cast<std::size_t>(lua_gettop(L) - 1);
    const std::size_t fixed = signature.parameters.size();
    if (given < fixed || given > (is_variadic ? max_parameters : fixed)) {
        fail("wrong number of arguments for function call: {} given", given);
    }
    if (target.data == nullptr) {
        fail("attempt to call a NULL pointer, or a callback that has been freed");
    }
    if (world.uses_stubs && !is_variadic) {
        give_stub(world, callee, function);
    }

    jit::CClassifier classifier = signature.classifier;
    const std::size_t spare = (given - fixed) * room_per_vararg;
    const std::size_t stack_room =
        (classifier.stack_size + spare + frame_alignment - 1) & ~(frame_alignment - 1);
    const std::size_t room = stack_room + classifier.copies_size + spare;
    alignas(frame_alignment) std::array<std::byte, 1024> local;
    Frame frame;
    frame.stack = local.data();
    if (room > local.size()) {
        frame.stack = static_cast<std::byte*>(lua_newuserdatauv(L, room + frame_alignment, 0));
        frame.stack += -reinterpret_cast<std::uintptr_t>(frame.stack) & (frame_alignment - 1);
    }
    frame.copies = frame.stack + stack_room;

    int index = 2;
    for (const jit::CParameter& parameter : signature.parameters) {
        pass(L, index++, frame, parameter);
    }
    for (std::size_t extra = fixed; extra < given; ++extra, ++index) {
        jit::CParameter parameter = parameter_for(vararg_type(world, L, index));
        parameter.place = classifier.next(parameter.value);
        pass(L, index, frame, parameter);
    }
    const jit::CParameter& result = signature.result;
    auto* result_type = static_cast<Type*>(result.type);
    if (result.place.by_address) {
        const std::byte* memory = push_new(L, result_type->plain, result_type->size());
        to_registers(frame.registers, result.place, reinterpret_cast<const std::byte*>(&memory));
    }
    frame.registers.general[0] = classifier.xmm_used;

    world.os_thread = os::thread_token();
    ++world.calls_in_progress;
    world.restore_error_codes();
    jit::call_c(target.data, &frame.registers, frame.stack, classifier.stack_size);
    world.save_error_codes();
    --world.calls_in_progress;
    if (world.error_pending) {
        return raise_pending_error(world, L);
    }

    if (result.value.kind == CKind::none) {
        return 0;
    }
    if (!result.place.by_address) {
        std::array<std::byte, 16> small{};
        from_registers(frame.registers, result.place, small.data());
        push_copy(L, result_type, small.data());
    } else if (result_type->plain->has_finalizer) {
        set_finalizing(world, L, -1, true);
    }
    return 1;
}

} // namespace

void to_registers(jit::CRegisters& registers, const jit::CPlace& place, const std::byte* from) {
    const auto move = [&](int offset, std::size_t half) {
        if (offset != jit::no_register) {
            std::memcpy(reinterpret_cast<std::byte*>(&registers) + offset, from + 8 * half, 8);
        }
    };
    move(place.registers[0], 0);
    move(place.registers[1], 1);
    move(place.mirror, 0);
}

void from_registers(const jit::CRegisters& registers, const jit::CPlace& place, std::byte* to) {
    for (std::size_t half = 0; half < 2; ++half) {
        if (place.registers[half] != jit::no_register) {
            std::memcpy(to + 8 * half, reinterpret_cast<const std::byte*>(&registers) + place.registers[half],
                        8);
        }
    }
}

void widen(CKind kind, std::byte* word) {
    if (kind >= CKind::boolean && kind <= CKind::u32) {
        put(word, load_number(kind, word).bits);
    }
}

Function& function_of(Type* type) {
    if (type->function != nullptr) {
        return *type->function;
    }
    const auto checked = [&](Type* each) {
        if (type->prototype->abi == jit::Abi::system_v && is_lone_opaque(each)) {
            fail("'{}' cannot be passed by value: it holds a scalar of 16 bytes", describe(each));
        }
        return parameter_for(each);
    };
    jit::CSignature signature;
    signature.result = checked(type->target);
    signature.classifier = jit::CClassifier(type->prototype->abi, signature.result.value);
    signature.result.place = signature.classifier.result;
    std::size_t total = 0;
    for (Type* each : type->prototype->parameters) {
        jit::CParameter& parameter = signature.parameters.emplace_back(checked(each));
        total += parameter.value.size;
        if (total > max_argument_bytes) {
            fail("the arguments of a function take more than {} bytes", max_argument_bytes);
        }
        parameter.place = signature.classifier.next(parameter.value);
    }
    type->function = &type->world->functions.emplace_back();
    type->function->signature = std::move(signature);
    return *type->function;
}

int raise_pending_error(World& world, lua_State* L) {
    world.error_pending = false;
    push_anchored(L, world.error_anchor);
    lua_pushboolean(L, 0);
    lua_rawseti(L, LUA_REGISTRYINDEX, world.error_anchor);
    return lua_error(L);
}

int call_cdata(World& world, lua_State* L) {
    CData& callee = check_cdata(world, L, 1);
    Type* type = type_of(callee);
    if (callee.ctype()->kind == Kind::ctype) {
        const bool has_constructor =
            (type->kind == Kind::pointer ? type->target : type)->plain->has_constructor;
        if (has_constructor && push_metamethod(L, type, "__new")) {
            return forward(L);
        }
        if (world.uses_stubs) {
            give_constructor(world, type);
        }
        return construct(world, L, type, 2);
    }
    if (const std::optional<Value> target = target_of(value_of(callee));
        target && target->type->kind == Kind::function) {
        return call_function(world, L, callee, *target);
    }
    if (!push_metamethod(L, type, "__call")) {
        fail("'{}' is not callable", describe(type));
    }
    return forward(L);
}

} // namespace uthunk::ffi
