#pragma once

// Makes Lua's own frames for a compiled call that is at an exit. Those that take the thread may raise
// out-of-memory.

#include "jit/compiler/runtime/unit.hpp"

namespace uthunk::jit::compiler {

inline Exit& exit_of(const Activation& activation) {
    return activation.unit->exits[static_cast<std::size_t>(activation.exit)];
}

inline const LuaStack& snapshot_of(const Activation& activation) {
    return activation.unit->snapshots[exit_of(activation).snapshot];
}

inline CallInfo* frame_of(const Activation& activation) {
    return static_cast<CallInfo*>(activation.call);
}

// Counts the exit, which may have the function compiled again.
void report_exit(const Activation& activation);
// For a step whose call has given another number of results than the code expects.
void note_result_count(const Activation& activation, int count);

// A CallInfo, with slots in place of addresses.
struct CallRecord {
    const Instruction* position; // null for a C function that has passed a call on
    int function;
    int top;
    int extra_arguments = 0;
    int returned_values = 0; // of a return that is closing its variables
    short wanted_results = 0;
    unsigned short status = 0;
};

// Calls `visit` with the frame's one or two records.
template <class Visit>
void for_each_record(const Frame& frame, bool has_begun_instruction, Visit visit) {
    if (frame.forwarded_results) {
        visit(CallRecord{.position = nullptr,
                         .function = frame.origin - 1,
                         .top = frame.origin + LUA_MINSTACK,
                         .wanted_results = static_cast<short>(*frame.forwarded_results),
                         .status = CIST_C});
    }
    const Proto& function = *frame.context->function;
    const Decoded it(function.code[frame.pc]);
    visit(CallRecord{function.code + frame.pc + (has_begun_instruction ? 1 : 0), frame.function,
                     frame.function + frame_end_of(function), frame.extra_arguments,
                     it.b != 0 ? it.b - 1 : frame.open_top - frame.base() - it.a,
                     static_cast<short>(frame.wanted_results),
                     static_cast<unsigned short>((frame.is_fresh ? CIST_FRESH : 0) |
                                                 (frame.is_tail_call ? CIST_TAIL : 0))});
}

int return_all_values(lua_State* L, int status, lua_KContext context);

// Allocating a CallInfo may collect, so the stack's top must be above all live values.
inline void push_record(lua_State* L, const CallRecord& record, StkId start) {
    CallInfo* call = L->ci->next != nullptr ? L->ci->next : luaE_extendCI(L, 1);
    call->func.p = start + record.function;
    call->top.p = start + record.top;
    call->nresults = record.wanted_results;
    call->callstatus = record.status;
    if (record.position == nullptr) {
        call->u.c.k = return_all_values;
    } else {
        call->u.l.savedpc = record.position;
        call->u.l.trap = L->hookmask != 0 ? 1 : 0;
        call->u.l.nextraargs = record.extra_arguments;
        call->u2.nres = record.returned_values;
    }
    L->ci = call;
}

// How many slots its frames take.
int extent_of(const LuaStack& stack);
// Where the stack's top is while that frame is the innermost.
int top_of(const Frame& frame);

// Of a real value.
TValue value_at_exit(const Activation& activation, const Value& value);

// Above the top of the stack, with nil for each unmade value. The innermost frame is about to run its
// instruction, or is in the host's function. Returns the stack offset from which the snapshot's slots count.
std::ptrdiff_t show_frames(lua_State* L, const Activation& activation);
// For code that runs in a frame. Writes the slots below `end` that Lua's stack lacks, with nil for an unmade
// value.
void write_slots(const Activation& activation, int end);
// Has Lua close the call's variables, as it must if it goes on with the frames or an error leaves them.
void register_variables(lua_State* L, const Activation& activation, std::ptrdiff_t start);
// Puts the unmade values into their slots, other than those from `first_kept` to before `end_kept`. The
// caller must have paused the collector.
void make_unmade(lua_State* L, const Activation& activation, std::ptrdiff_t start, int first_kept,
                 int end_kept);
// Runs the thread's innermost frames, which are the snapshot's, until one run of the interpreter can do the
// rest.
void finish_fresh_frames(lua_State* L, const LuaStack& snapshot);

} // namespace uthunk::jit::compiler
