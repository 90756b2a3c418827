// References to objects: their checks, and the methods that every object has.

#include "engine/flags.hpp"
#include "engine/lookup.hpp"
#include "jit/engine/liveness.hpp"
#include "lua/calls/compiled/engine_ir.hpp"
#include "plan/describe.hpp"

namespace uthunk::lua {
namespace {

using ir::Memory;
using ir::NativeSite;
using ir::Ref;
using ir::Value;
using ir::Width;
namespace x86 = jit::x86;

// Emits a check that jumps on failure. Without an exit, the result is 0 after a failure, and else the check's
// own.
template <class Check>
void emit_check(const NativeSite& site, Check check) {
    if (site.fail.isValid()) {
        return check(site.fail);
    }
    const jit::Label done = site.a.newLabel();
    check(site.a.cold([&a = site.a, done] {
        a.xor_(x86::ecx, x86::ecx);
        a.jmp(done);
    }));
    site.a.bind(done);
}

void emit_liveness(const NativeSite& site) {
    const jit::Mem handle =
        jit::at(site.operand(0, x86::r11), object_payload + offsetof(jit::ObjectRef, handle));
    emit_check(site, [&](jit::Label fail) { jit::guard_alive(site.a, engine::layout(), handle, fail); });
}

enum IsA : std::uint64_t { is_not, is, is_no_class };

std::uint64_t test_class_at_run_time(void* object, void* wanted) {
    const engine::Class type{engine::Object(wanted)};
    if (!type.is(engine::Cast::class_object) || type.is_template()) {
        return is_no_class;
    }
    const plan::ClassTest test{{}, type.chain_entry(), type.depth(), false, {}};
    return plan::passes(type.is_interface() ? plan::class_test(type) : test, engine::Object(object).type())
               ? is
               : is_not;
}

// The class that the name stands for now. An unknown or ambiguous one is left to Lua, which says so.
engine::Class class_named(const TString* name) {
    try {
        return engine::Class(engine::try_find(engine::Cast::class_object, {getstr(name), name->shrlen}));
    } catch (const Error&) {
        return {};
    }
}

} // namespace

bool EngineIr::is_object(Value value) {
    value = t.typed(value);
    return value.is(ir::Type::userdata) &&
           t.metatable_of(value) == std::optional(static_cast<const Table*>(state_.world.object_metatable));
}

bool EngineIr::is_any_object(Value value) {
    if (t.unmade(value) != nullptr) {
        return is_object(value);
    }
    return t.branch(t.has_type(value, ir::Type::userdata)) &&
           t.branch(t.equals(
               t.load(Width::i64, value.payload, jit::lua_layout::userdata_metatable, Memory::table_layout),
               t.object(state_.world.object_metatable)));
}

Ref EngineIr::live_object(Value reference) {
    return t.native({"the live object", nullptr, emit_liveness}, 0, t.make(reference).payload, Ref::none,
                    Memory::until_call, "an object is no longer valid");
}

ir::Condition EngineIr::is_alive(Value reference) {
    return !t.equals(t.native({"the object, if it is live", nullptr, emit_liveness}, 0,
                              t.make(reference).payload, Ref::none, Memory::until_call),
                     0);
}

Ref EngineIr::members_of_object(Value reference) {
    return t.load(Width::i64, t.make(reference).payload, object_payload + offsetof(jit::ObjectRef, members),
                  Memory::fixed);
}

// Null unless the path has checked which class the object has.
const MemberTable* EngineIr::known_class(Value reference) {
    const auto members = t.known(members_of_object(reference));
    const MemberTable* table =
        members ? &table_of(reinterpret_cast<const jit::AddressTable*>(*members)) : nullptr;
    return table != nullptr && engine::exists(table->type) ? table : nullptr;
}

// Not zero if the object passes. With a `cause` it leaves otherwise.
Ref EngineIr::class_test(Value reference, const plan::ClassTest& test, const char* cause) {
    const Ref object = live_object(reference);
    if (const MemberTable* members = known_class(reference); members != nullptr || test.depth == 0) {
        const bool passes = test.depth == 0 || plan::passes(test, members->reflection());
        if (cause != nullptr) {
            t.guard(t.always(passes), cause);
        }
        return t.integer(passes ? 1 : 0);
    }
    const auto emit = [test](const NativeSite& site) {
        site.a.mov(x86::rdx, jit::at(site.operand(0, x86::r11), engine::layout().object.type));
        emit_check(site, [&](jit::Label fail) {
            jit::guard_class(site.a, engine::layout(), test, x86::rdx, x86::r8, fail);
            site.a.mov(x86::ecx, 1);
        });
    };
    return t.native({fmt::format("{} a {}", cause != nullptr ? "must be" : "is", test.name), nullptr, emit},
                    test.handle.serial, object, Ref::none, Memory::until_call, cause);
}

void EngineIr::guard_class(Value reference, const plan::ClassTest& test) {
    class_test(reference, test, "an object is of the wrong class");
}

bool EngineIr::call_is_a(ir::Call& call) {
    const Value self = call.arguments[0];
    const Value wanted = t.typed(ir::argument_of(t, call, 1));
    const Ref object = live_object(self);
    const TString* name = t.known_string(wanted);
    const engine::Class type = name != nullptr ? class_named(name) : engine::Class();
    Ref type_address = t.address(type.address());
    if (type) {
        // The name keeps its meaning for as long as the class lives, unless a mod describes it anew.
        const auto emit = [handle = t.attach(type.handle())](const NativeSite& site) {
            site.a.load(x86::r11, jit::Symbol(handle, "the class"));
            jit::guard_alive(site.a, engine::layout(), jit::at(x86::r11, 0), site.fail);
            if (engine::layout().major > 3) {
                site.a.test(jit::at(x86::rcx, engine::layout().object.flags, 4),
                            engine::object_flag::newer_version_exists);
                site.a.jnz(site.fail);
            }
        };
        t.native({"the class of that name", nullptr, emit}, type.handle().serial, Ref::none, Ref::none,
                 Memory::until_call, "a class has been unloaded or replaced");
        if (!type.is_interface()) {
            return ir::give(call,
                            {t.boolean(!t.equals(class_test(self, plan::class_test(type), nullptr), 0))});
        }
    } else if (is_object(wanted)) {
        type_address = live_object(wanted);
    } else {
        return false;
    }
    const Ref answer =
        t.compute(jit::Symbol(test_class_at_run_time, "is_a"), object, type_address, Memory::until_call);
    t.guard(!t.equals(answer, is_no_class), "is_a has been given what is no class");
    return ir::give(call, {t.boolean(t.equals(answer, is))});
}

bool EngineIr::call_method(ir::Call& call, std::string_view name) {
    const Value self = ir::argument_of(t, call, 0);
    if (!is_object(self)) {
        return false;
    }
    if (name == "is_valid") {
        return ir::give(call, {t.boolean(is_alive(self))});
    }
    if (name == "is_a") {
        return call_is_a(call);
    }
    if (name == "get_address") {
        return ir::give(call, {word(live_object(self))});
    }
    if (name == "get_name") {
        return ir::give(call, {read_name(t.offset_by(live_object(self), layout_.object.name))});
    }
    if (name != "get_class" && name != "get_outer") {
        return false;
    }
    const Ref related =
        t.load(Width::i64, live_object(self),
               name == "get_class" ? layout_.object.type : layout_.object.outer, Memory::until_call);
    return ir::give(call, {t.branch(t.equals(related, 0)) ? t.value_of(ir::Type::nil) : object_at(related)});
}

} // namespace uthunk::lua
