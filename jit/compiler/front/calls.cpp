// Calls, returns and variables that are closed.

#include "jit/compiler/compiler.hpp"
#include "jit/compiler/front/translator.hpp"

#include <algorithm>

namespace uthunk::jit::compiler {
namespace {

constexpr int most_values = 200; // in a list whose length the instruction does not state
constexpr int most_call_handlers = 4;
constexpr int saving_of_call = 14; // in nanoseconds

const char* const other_function = "another function is called than before";

} // namespace

// Where Lua puts the function that the current instruction calls.
struct Translator::Landing {
    int slot;
    int wanted_results;
    bool is_fresh;
    bool is_tail_call = false;
    std::optional<int> forwarded_results = std::nullopt;
};

Translator::Landing Translator::landing() const {
    const Decoded it = instruction();
    if (it.op == OP_TAILCALL) {
        return {frame().origin, frame().wanted_results, frame().is_fresh, true, frame().forwarded_results};
    }
    if (it.op == OP_CALL) {
        return {frame().base() + it.a, it.c - 1, false};
    }
    if (it.op == OP_TFORCALL) {
        return {frame().base() + it.a + 4, it.c, true};
    }
    return {std::max(frame().base() + function().maxstacksize, frame().open_top),
            it.writes_table() || it.closes() ? 0 : 1, true};
}

void Translator::push_frame(Context& context, const Landing& landing, Value callee,
                            const std::vector<Value>& arguments) {
    const Proto& called = *context.function;
    const int count = std::max<int>(static_cast<int>(arguments.size()), called.numparams);
    const bool has_extras = called.is_vararg != 0;
    const Frame frame{.context = &context,
                      .pc = has_extras ? 1 : 0,
                      .origin = landing.slot,
                      .function = landing.slot + (has_extras ? count + 1 : 0),
                      .extra_arguments = has_extras ? count - called.numparams : 0,
                      .wanted_results = landing.wanted_results,
                      .is_fresh = landing.is_fresh,
                      .is_tail_call = landing.is_tail_call,
                      .forwarded_results = landing.forwarded_results};
    path.lua.slots.resize(static_cast<std::size_t>(landing.slot));
    path.lua.frames.push_back(frame);
    object(&called);
    set_slot(frame.function, callee);
    for (int index = 0; index < called.numparams + frame.extra_arguments; ++index) {
        set_slot((index < called.numparams ? frame.function : frame.origin) + 1 + index,
                 index < std::ssize(arguments) ? arguments[static_cast<std::size_t>(index)]
                                               : value_of(Type::nil));
    }
}

void Translator::enter_root(Value function, const std::vector<Value>& arguments) {
    push_frame(unit_.feedback->root(), {0, unit_.root->wanted_results(), true}, function, arguments);
}

// For `object:method`, before the method is known.
void Translator::pass_receiver() {
    if (const Decoded it = instruction(); it.op == OP_SELF) {
        set_register(it.a + 1, operand(it.b));
    }
}

// For the current instruction's call of what is no C function.
void Translator::call_without_inlining() {
    if (instruction().op != OP_TAILCALL || is_in_real_frame()) {
        return step();
    }
    if (unit_.is_framed() && !has_ended()) {
        unit_.feedback->update(frame().context->needs_own_frame, true);
    }
    leave(Exit::Kind::unsupported, "it ends by calling a function that cannot be inlined");
}

// The forwarder is the C function that the instruction calls, if that passes the call on.
void Translator::invoke_lua(Value callee, const std::vector<Value>& arguments,
                            std::optional<Value> forwarder) {
    const Decoded it = instruction();
    if (it.op == OP_TAILCALL && is_in_real_frame()) {
        return hand_over();
    }
    const auto closure = known(callee.payload);
    const auto called = closure
                            ? reinterpret_cast<const LClosure*>(*closure)->p
                            : choose(load(Width::i64, callee.payload, offsetof(LClosure, p), Memory::fixed),
                                     callee.seen != nullptr ? &callee.seen->identities : nullptr,
                                     Type::lua_function, true, other_function);
    const int pc = frame().pc + (it.is_arithmetic() ? 1 : 0);
    Context* context = called ? frame().context->callee(pc, static_cast<const Proto*>(*called)) : nullptr;
    if (called && context == nullptr && frame().context->has_room_for(pc) && !is_left_to_lua()) {
        return leave(Exit::Kind::unseen, "this call had not run yet");
    }
    if (context == nullptr || context->needs_own_frame || context->depth > unit_.deepest_inlining) {
        return forwarder ? step() : call_without_inlining();
    }
    if (has_ended()) {
        return;
    }
    weigh(saving_of_call);
    Landing place = landing();
    pass_receiver();
    if (forwarder) {
        const bool is_last = it.op == OP_TAILCALL; // Lua calls a C function there as anywhere else
        const int slot = is_last ? frame().base() + it.a : place.slot;
        set_slot(slot, *forwarder);
        place = {slot + 1, LUA_MULTRET, true, false, is_last ? LUA_MULTRET : place.wanted_results};
    }
    frame().pc = pc;
    if (it.closes()) {
        path.lua.to_close.pop_back();
    } else {
        frame().open_top = -1;
    }
    if (place.is_tail_call) {
        path.lua.frames.pop_back();
    }
    push_frame(*context, place, callee, arguments);
}

bool Translator::run_intrinsic(Value callee, Call& call) {
    const Type type = callee.types.first();
    const auto identity = choose(callee.payload, callee.seen != nullptr ? &callee.seen->identities : nullptr,
                                 type, type == Type::c_closure, other_function);
    if (!identity || has_ended()) {
        return false;
    }
    call.identity = *identity;
    call.code = type == Type::c_closure ? static_cast<const CClosure*>(*identity)->f
                                        : reinterpret_cast<lua_CFunction>(const_cast<void*>(*identity));
    const auto intrinsic = compiler().intrinsics.find(call.code);
    const bool is_done = intrinsic != compiler().intrinsics.end()
                             ? intrinsic->second(*this, call)
                             : std::ranges::any_of(compiler().hosts, [&](const auto& host) {
                                   return host->translate(*this, call);
                               });
    if (is_done) {
        weigh(saving_of_call);
    }
    return is_done;
}

void Translator::invoke(Value callee, std::vector<Value> arguments) {
    const Decoded it = instruction();
    callee = typed(callee);
    const bool is_by_name = it.calls() && callee.is(functions);
    for (int hop = 0; hop < most_call_handlers && !callee.is(functions); ++hop) {
        const std::optional<Value> handler = metamethod(callee, TM_CALL);
        if (!handler || handler->is(Type::nil)) {
            break;
        }
        arguments.insert(arguments.begin(), callee);
        callee = *handler;
    }
    if (std::ssize(arguments) > most_values) {
        return leave(Exit::Kind::unsupported, "it passes more than 200 arguments");
    }
    if (callee.is(Type::lua_function)) {
        return invoke_lua(callee, arguments, std::nullopt);
    }
    if (!callee.is(c_functions)) {
        return call_without_inlining();
    }
    Call call{.arguments = std::move(arguments),
              .wanted = it.op == OP_TAILCALL ? LUA_MULTRET : landing().wanted_results,
              .is_by_name = is_by_name,
              .is_written_out = it.calls(),
              .results = {}};
    if (it.closes() || is_left_to_lua() || !run_intrinsic(callee, call)) {
        return step();
    }
    if (call.forwarded_to) {
        return invoke_lua(*call.forwarded_to, call.arguments, callee);
    }
    pass_receiver();
    deliver(call.results);
}

void Translator::make_for_host_call() {
    make_for_call(static_cast<std::size_t>(frame().base()) + static_cast<std::size_t>(instruction().a));
}

void Translator::call_host(Routine routine, bool keeps_arguments_alive) {
    if (has_ended()) {
        return;
    }
    if (!keeps_arguments_alive) {
        path.lua.slots.resize(static_cast<std::size_t>(frame().base()) +
                              static_cast<std::size_t>(instruction().a) + 1);
        frame().open_top = -1;
        drop_snapshot();
    }
    if (unit_.is_framed()) {
        store_position(true);
    }
    const int exit = add_exit(Exit::Kind::host_call, "the call may run Lua");
    append({.op = Op::host_call, .exit = exit, .routine = keep(std::move(routine))});
    forget(Memory::until_call);
    graph.is_linked = path.has_called = true;
}

void Translator::guard_after_call(Condition condition, lua_CFunction raise, const char* cause) {
    set_register(instruction().a,
                 value_of(Type::light_function, address(reinterpret_cast<const void*>(raise))));
    guard(condition, Exit::Kind::interrupt, cause);
}

void Translator::place_results(int first, int wanted, const std::vector<Value>& results) {
    const int count = wanted >= 0 ? wanted : static_cast<int>(results.size());
    if (first + count > static_cast<int>(Registers().size())) {
        throw TooLarge();
    }
    for (int index = 0; index < count; ++index) {
        set_register(first + index, index < std::ssize(results) ? results[static_cast<std::size_t>(index)]
                                                                : value_of(Type::nil));
    }
    frame().open_top = wanted >= 0 ? -1 : frame().base() + first + count;
    go_on();
}

// Ends the current instruction, which has computed these or has had them from a call.
void Translator::deliver(const std::vector<Value>& results) {
    const Decoded it = instruction();
    if (it.calls() || it.op == OP_TFORCALL) {
        const int first = it.a + (it.op == OP_TFORCALL ? 4 : 0);
        path.lua.slots.resize(static_cast<std::size_t>(frame().base()) + static_cast<std::size_t>(first));
        return place_results(first, it.op == OP_TAILCALL ? LUA_MULTRET : landing().wanted_results, results);
    }
    const Value result = results.empty() ? value_of(Type::nil) : results.front();
    if (it.compares()) {
        return jump_if(is_truthy(result));
    }
    if (it.closes()) {
        return drop_snapshot(); // it runs again, for the next variable
    }
    if (it.op == OP_SETLIST) {
        frame().open_top = -1;
        return go_on(it.k ? 2 : 1);
    }
    if (!it.writes_table()) {
        set_register(it.calls_operator() ? instruction(-1).a : it.a, result);
    }
    go_on(it.is_arithmetic() ? 2 : 1);
}

void Translator::return_values(std::vector<Value> results) {
    if (path.lua.frames.size() > 1) {
        path.lua.slots.resize(static_cast<std::size_t>(frame().origin));
        path.lua.frames.pop_back();
        return deliver(results);
    }
    if (unit_.is_framed()) {
        return return_from_real_frame(std::move(results));
    }
    results.resize(static_cast<std::size_t>(frame().wanted_results), value_of(Type::nil));
    unit_.root->translate_results(*this, call_, results)
        ? terminate({.op = Op::finish}, {})
        : leave(Exit::Kind::unsupported, "it returns a value that only the generic path converts");
}

void Translator::load_extra_arguments(Decoded it) {
    const auto end = path.lua.slots.begin() + frame().function;
    place_results(it.a, it.c - 1, {end - frame().extra_arguments, end});
}

void Translator::mark_to_close(Decoded it) {
    const Value value = typed(operand(it.a));
    if (!value.is(falsy)) {
        const std::optional<const Table*> metatable = metatable_of(value);
        if (!metatable || !value.is(Type::table | Type::userdata) ||
            metamethod_in(*metatable, TM_CLOSE).is(Type::nil)) {
            return leave(Exit::Kind::unsupported, "it is not known how this variable is closed");
        }
        make(value);
        path.lua.to_close.push_back({frame().base() + it.a, *metatable});
    }
    go_on();
}

// Returns false if no variable from that slot on is left to close.
bool Translator::close_next(int level) {
    if (path.lua.to_close.empty() || path.lua.to_close.back().slot < level) {
        return false;
    }
    const auto [slot, metatable] = path.lua.to_close.back();
    const Value held = operand(slot - frame().base());
    const bool is_table = branch(has_type(held, Type::table));
    const Value value = expect(held, is_table ? Type::table : Type::userdata);
    guard(equals(load(Width::i64, value.payload,
                      is_table ? lua_layout::table_metatable : lua_layout::userdata_metatable,
                      Memory::table_layout),
                 object(metatable)),
          "a variable to close has another metatable than before");
    invoke(metamethod_in(metatable, TM_CLOSE), {value, value_of(Type::nil)});
    return true;
}

} // namespace uthunk::jit::compiler
