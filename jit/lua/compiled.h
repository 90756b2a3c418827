/*
 * What Lua knows of the compiler in jit/compiler. cmake/PatchLua.cmake builds it into Lua.
 *
 * The interpreter counts each function's calls and the rounds of its loops, and now and then offers the
 * compiler the frame that it is running.
 *
 * Compiled code keeps its frames and values off Lua's stack, so Lua asks for them where they matter: when a
 * protected call starts beneath it, and when the collector decides what is dead.
 *
 * Include it after lgc.h and alarm.h.
 */
#ifndef UTHUNK_LUA_COMPILED_H
#define UTHUNK_LUA_COMPILED_H

/* In a thread's mask of hooks, as the alarm's is. */
enum { uthunk_observer_bit = 1 << 6 };

/* In the marks of a closed upvalue whose value compiled code has built in. Only Lua's own tests use that bit.
 */
enum { uthunk_watched_bit = 1 << TESTBIT };

/* Lies behind each Proto, and starts as zeros. */
struct uthunk_heat {
    /* The frame is offered when one of these falls below zero. */
    int calls_left;
    int rounds_left;
    /* For a frame that is about to start, or null. */
    int (*code)(lua_State* L, CallInfo* frame);
    void* entries;
    int is_counted;
};

#define uthunk_heat_of(proto) ((struct uthunk_heat*)((proto) + 1))

/* Lies behind the alarm's record, and starts as zeros. No function is called while `context` is null. */
struct uthunk_compiler {
    void* context;
    /* The innermost compiled call that can enter the engine or Lua, or loop where Lua has no frame for it. */
    void* volatile innermost;
    /* The C stack that compiled calls hold while Lua runs above them. An error or a yield restores both. */
    size_t nested_bytes;
    /* Compiled code hands its call to the interpreter at the next loop or return from the engine. */
    volatile unsigned char must_stop;

    /* Takes the thread's innermost frame, and the counter that has run out. Returns whether the frame has
     * returned. If not, the interpreter goes on with whatever frame is innermost then. It may raise or yield.
     */
    int (*offer_frame)(lua_State* L, CallInfo* frame, int* counter);
    /* A function that has entries is about to be freed. */
    void (*forget_function)(Proto* function);
    /* Runs before each instruction of a thread that has the observer's bit. */
    void (*observe)(lua_State* L, const Instruction* pc);
    /* Stands in for a protected call while `innermost` is set. Returns -1 if it has not made the call. */
    int (*call_above_frames)(lua_State* L, int arguments, int results, ptrdiff_t handler);
    /* Gives `mark` each white object that running code holds. */
    void (*mark_running)(global_State* g, void (*mark)(global_State*, GCObject*));
    /* Runs when what is still white is about to be freed. */
    void (*forget_dead)(global_State* g);
    /* A watched upvalue is given a value, or a closure loses it. */
    void (*change_upvalue)(lua_State* L, UpVal* upvalue);
    /* A script is getting at that metatable through the debug library, or with null at any. */
    void (*expose)(lua_State* L, const void* metatable);
    /* A script is about to read or write a local through the debug library. */
    void (*reach_locals)(lua_State* L, int writes);
};

#define uthunk_compiler_in(g) ((struct uthunk_compiler*)((struct uthunk_alarm*)((g) + 1) + 1))
#define uthunk_report_change(L, upvalue)                                                                     \
    (((upvalue)->marked & uthunk_watched_bit)                                                                \
         ? uthunk_compiler_in(G(L))->change_upvalue(L, (UpVal*)(upvalue))                                    \
         : (void)0)

#endif
