// A call of a C function. Its arguments and its result pass through the compiled code's own frame.

#include "ffi/functions.hpp"
#include "ffi_ir/cdata_ir.hpp"
#include "jit/ffi/mover.hpp"
#include "os/thread.hpp"

#include <algorithm>

namespace uthunk::ffi {
namespace {

using ir::Ref;
using ir::Width;

// The code's frame has room for that many on the stack of either ABI.
constexpr std::size_t most_stack_bytes = 48;
constexpr int saving_of_c_call = 20; // in nanoseconds

int raise_callback_error(lua_State* L) {
    return guard(L, [L] { return raise_pending_error(open_world(L), L); });
}

bool can_pass(const jit::CParameter& parameter) {
    const auto* type = static_cast<const Type*>(parameter.type);
    return is_scalar(type) || (is_simple_struct(type) && (!parameter.place.on_stack || on_windows));
}

std::uint32_t staging_size(const jit::CParameter& parameter) {
    return std::max(parameter.value.size, 16U);
}

// The first staging has the function's address, the second the result, and the arguments follow.
void emit_call(const ir::NativeSite& site, const World& world, const jit::CSignature& signature,
               const std::vector<std::int32_t>& stagings) {
    using namespace jit::x86::regs;
    using jit::at;
    jit::Emitter& a = site.a;
    const jit::Symbol state(static_cast<const jit::CState*>(&world), "the FFI's state");
    const jit::Mem calls_in_progress = at(r11, offsetof(jit::CState, calls_in_progress), 4);
    a.load(r11, state);
    a.mov(rax, jit::thread_word(os::thread_token_offset, 8));
    a.mov(at(r11, offsetof(jit::CState, os_thread)), rax);
    jit::restore_error_codes(a, r11, rax);
    a.inc(calls_in_progress);

    const auto pass = [&](const jit::CPlace& place, const jit::Mem& staging) {
        if (place.on_stack) {
            a.store(at(rsp, place.stack_offset),
                    place.by_address ? jit::Argument::address_of(staging) : jit::Argument(staging));
        } else if (place.by_address) {
            a.lea(jit::general_at(place.registers[0]), staging);
        } else {
            jit::load_register(a, place.registers[0], staging);
            jit::load_register(a, place.registers[1], at(staging, 8));
        }
    };
    for (std::size_t index = 2; const jit::CParameter& parameter : signature.parameters) {
        pass(parameter.place, at(site.frame, stagings[index++]));
    }
    const jit::CPlace& result = signature.result.place;
    const jit::Mem returned = at(site.frame, stagings[1]);
    if (result.by_address) {
        pass(result, returned);
    }
    a.mov(eax, signature.classifier.xmm_used); // in case the callee is in truth variadic
    a.call(at(site.frame, stagings[0]));
    if (!result.by_address) {
        jit::store_register(a, returned, result.registers[0]);
        jit::store_register(a, at(returned, 8), result.registers[1]);
    }
    a.load(r11, state);
    a.dec(calls_in_progress);
    jit::save_error_codes(a, r11, rax);
}

} // namespace

bool CdataIr::call_cdata(ir::Call& call) {
    const std::optional<Known> callee = open(ir::argument_of(t, call, 0));
    if (!callee) {
        return false;
    }
    if (Type* type = callee->meant) {
        const TString* name = t.compiler().word("__new");
        const bool has_constructor =
            (type->kind == Kind::pointer ? type->target : type)->plain->has_constructor;
        return has_constructor && !metamethod(type, name).is(ir::Type::nil) ? forward(call, type, name)
                                                                            : construct(call, type);
    }
    const Type* type = callee->type->referent();
    if ((type->kind == Kind::pointer ? type->target : type)->kind != Kind::function) {
        return forward(call, callee->type, name_of(TM_CALL));
    }
    const std::optional<Target> target = target_of(*callee);
    return target && call_function(call, *target);
}

bool CdataIr::stage(ir::Value argument, Type* type, Ref staging) {
    if (!is_scalar(type)) {
        return copy_struct(argument, type, staging);
    }
    const std::optional<Ref> value = convert(argument, type);
    if (value && type->kind == Kind::floating) {
        // The whole word is written, since a load of more than the last store has to wait.
        const Ref single = t.frame_address(ir::value_offset(0));
        const bool is_single = width_of(type) == Width::f32;
        t.store(width_of(type), is_single ? single : staging, 0, *value, ir::Memory::scratch);
        is_single ? t.store(Width::i64, staging, 0, t.load(Width::u32, single, 0, ir::Memory::scratch),
                            ir::Memory::scratch)
                  : void();
    } else if (value) {
        t.store(Width::i64, staging, 0, t.narrow(width_of(type), *value), ir::Memory::scratch);
    }
    return value.has_value();
}

ir::Value CdataIr::read_result(Type* type, Ref staging) {
    if (is_scalar(type)) {
        const Ref value = t.load(width_of(type), staging, 0, ir::Memory::scratch);
        return type->kind == Kind::pointer ? with_address_soon(type->plain, value) : from_c(type, value);
    }
    std::vector<Ref> fields;
    fields.reserve(type->record->fields.size());
    for (const Field& field : type->record->fields) {
        fields.push_back(t.load(width_of(field.type), staging, field.offset, ir::Memory::scratch));
    }
    return with_fields(type->plain, fields);
}

bool CdataIr::call_function(ir::Call& call, Target target) {
    const Function* function = target.type->function;
    if (!call.is_written_out || function == nullptr || target.type->prototype->is_variadic) {
        return false;
    }
    const jit::CSignature& signature = function->signature;
    const bool gives_nothing = signature.result.value.kind == CKind::none;
    if (signature.classifier.abi != jit::host_abi || t.compiler().abi != jit::host_abi ||
        signature.classifier.stack_size > (on_windows ? most_stack_bytes : 0) ||
        call.arguments.size() != signature.parameters.size() + 1 ||
        (!gives_nothing && !can_pass(signature.result)) ||
        !std::ranges::all_of(signature.parameters, can_pass)) {
        return false;
    }
    t.guard(!t.equals(target.address, 0), "a function pointer is NULL");
    std::vector stagings{t.reserve(sizeof(void*)), t.reserve(staging_size(signature.result))};
    t.store(Width::i64, t.frame_address(stagings.front()), 0, target.address, ir::Memory::scratch);
    for (std::size_t position = 1; const jit::CParameter& parameter : signature.parameters) {
        stagings.push_back(t.reserve(staging_size(parameter)));
        if (!stage(call.arguments[position++], static_cast<Type*>(parameter.type),
                   t.frame_address(stagings.back()))) {
            return false;
        }
    }
    t.make_for_host_call();
    t.weigh(saving_of_c_call);
    t.call_host({describe(target.type), nullptr,
                 [&world = world_, &signature, stagings](const ir::NativeSite& site) {
                     emit_call(site, world, signature, stagings);
                 }},
                true);
    t.guard_after_call(
        t.equals(t.load(Width::u8, t.address(&world_.error_pending), 0, ir::Memory::scratch), 0),
        raise_callback_error, "a callback has raised an error");
    return gives_nothing ||
           give(call, {read_result(static_cast<Type*>(signature.result.type), t.frame_address(stagings[1]))});
}

} // namespace uthunk::ffi
