#include "jit/engine/frames.hpp"

#include "engine/in_use.hpp"

namespace uthunk::jit {
namespace {

using namespace x86::regs;

void enter_exec(Emitter& a, const EngineCall& call) {
    const engine::Layout::Frame& frame = call.layout.frame;
    const plan::Function& function = call.function;
    a.note("fill in the FFrame");
    a.load(r10, Symbol(&call.record, "the frame and the counters"));
    a.inc(at(r10, offsetof(CallRecord, calls)));
    a.store(at(r10, frame.object), call.self);
    a.store(at(r10, frame.locals), Argument::address_of(call.block));
    if (function.script != nullptr) {
        a.store(at(r10, frame.code), Symbol(function.script, "the code that gives the arguments"));
    } else {
        a.store(at(r10, frame.property_chain), Symbol(function.first_property, "the first parameter"));
    }
    if (function.reference_count != 0) {
        OutRecords records(a, call.records, at(r10, frame.out_params));
        for (const plan::Param& param : function.params) {
            if (param.by_reference()) {
                a.note("{}: its out record", param.name);
                records.add(param, Argument::address_of(at(call.block, param.offset)));
            }
        }
        records.finish();
    }
    a.note("enter the exec function");
    a.load(r11, Symbol(function.handle.object, "the UFunction"));
    const Argument result =
        function.result ? Argument::address_of(at(call.block, function.result->offset)) : Argument(0);
    a.call_function(at(r11, call.layout.function.exec), {call.self, r10, result});
    a.load(r10, Symbol(&call.record, "the frame and the counters"));
    a.mov(at(r10, frame.object), 0);
}

// UE3's ProcessEvent ignores a function that has an index, as some games' script functions do.
void store_native_index(Emitter& a, const EngineCall& call, std::uint16_t index) {
    if (call.function.native_index != 0) {
        a.load(r10, Symbol(call.function.handle.object, "the UFunction"));
        a.mov(at(r10, call.layout.function.native_index, 2), index);
    }
}

void enter_process_event(Emitter& a, const EngineCall& call) {
    a.note("call the object's ProcessEvent: {}", call.function.route_reason);
    a.load(r10, Symbol(&call.record, "the counters"));
    a.inc(at(r10, offsetof(CallRecord, calls)));
    store_native_index(a, call, 0);
    a.mov(r10, call.self);
    a.mov(r11, at(r10, 0));
    a.call_function(
        at(r11, std::int64_t{8} * call.layout.slots.process_event),
        {r10, Symbol(call.function.handle.object, "the UFunction"), Argument::address_of(call.block)});
    store_native_index(a, call, call.function.native_index);
}

// May destroy rcx.
Mem recent_address(Emitter& a, const Bytecode& caller) {
    if (caller.recent_address == nullptr) {
        return at(caller.frame, caller.layout.recent_address);
    }
    a.load(rcx, Symbol(caller.recent_address, "the address of the last variable read"));
    return at(rcx, 0);
}

void step(Emitter& a, const Bytecode& caller, const Mem& destination) {
    a.mov(rax, at(caller.frame, caller.layout.code));
    a.movzx(ecx, at(rax, 0, 1));
    a.inc(rax);
    a.mov(at(caller.frame, caller.layout.code), rax);
    a.load(r10, Symbol(caller.natives, "GNatives"));
    a.mov(r10, x86::qword_ptr(r10, rcx, 3));
    a.call_function(
        r10, {at(caller.frame, caller.layout.object), caller.frame, Argument::address_of(destination)});
}

} // namespace

void step_argument(Emitter& a, const Bytecode& caller, const plan::Param& param, const Mem& value,
                   const Mem& address) {
    a.note("{} {}: evaluate it once, to +{}", param.type.name, param.name, param.offset);
    if (param.is_output()) {
        a.mov(recent_address(a, caller), 0);
    }
    if (param.type.kind == plan::Kind::boolean) {
        // The engine evaluates a bool into a whole word.
        a.mov(at(caller.word, 0, 4), 0);
        step(a, caller, caller.word);
        a.xor_(eax, eax);
        a.cmp(eax, at(caller.word, 0, 4));
        a.sbb(eax, eax);
        a.and_(eax, param.type.true_bits);
        a.or_(at(value, param.type.byte_offset, 1), al);
    } else {
        step(a, caller, value);
    }
    if (param.by_reference()) {
        // A const reference stays a copy, so that nothing can change the caller's variable through it.
        a.lea(rax, value);
        if (param.is_output()) {
            a.mov(rcx, recent_address(a, caller));
            a.test(rcx, rcx);
            a.cmovnz(rax, rcx);
        }
        a.mov(address, rax);
    }
}

void count_call_with_objects(Emitter& a, std::int32_t change) {
    a.load(r10, Symbol(&engine::calls_with_objects, "the calls that hold the collector off"));
    a.add(at(r10, 0, 4), change);
}

void enter_engine(Emitter& a, const EngineCall& call) {
    if (call.function.uses_objects) {
        count_call_with_objects(a, 1);
    }
    (call.function.route == plan::Route::exec ? enter_exec : enter_process_event)(a, call);
    if (call.function.uses_objects) {
        count_call_with_objects(a, -1);
    }
}

} // namespace uthunk::jit
