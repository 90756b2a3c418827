#include "jit/frames.hpp"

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

void enter_process_event(Emitter& a, const EngineCall& call) {
    a.note("call the object's ProcessEvent: {}", call.function.route_reason);
    a.load(r10, Symbol(&call.record, "the counters"));
    a.inc(at(r10, offsetof(CallRecord, calls)));
    a.mov(r10, call.self);
    a.mov(r11, at(r10, 0));
    a.call_function(
        at(r11, std::int64_t{8} * call.layout.slots.process_event),
        {r10, Symbol(call.function.handle.object, "the UFunction"), Argument::address_of(call.block)});
}

} // namespace

void enter_engine(Emitter& a, const EngineCall& call) {
    (call.function.route == plan::Route::exec ? enter_exec : enter_process_event)(a, call);
}

} // namespace uthunk::jit
