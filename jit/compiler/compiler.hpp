#pragma once

// The compiler of one Lua state. Game thread only.

#include "jit/compiler/front/library.hpp"
#include "jit/x64/abi.hpp"

#include <chrono>
#include <map>
#include <memory>
#include <unordered_set>

namespace uthunk::jit::compiler {

class Candidate;
class Observer;
struct Unit;

class Compiler {
public:
    // Call it inside a C function that has an argument, before any script has run. It may raise
    // out-of-memory. The state must be closed before this is destroyed.
    Compiler(lua_State* main_thread, Abi target, lua_CFunction handler);
    Compiler(const Compiler&) = delete;
    Compiler& operator=(const Compiler&) = delete;
    ~Compiler();

    // Before any script has run. There is room for two.
    void add_host(std::unique_ptr<Host> host);

    // Drops all code and feedback, since something that they may rest on has changed.
    void forget_all();
    // Takes code that must not be entered again.
    void retire(std::unique_ptr<Unit> unit);
    // Frees that code, but for what is running.
    void free_retired();

    // Whether the metatable, and which values have it, stays as it is for as long as the code.
    [[nodiscard]] bool is_sealed(const Table* metatable) const;
    // Returns whether code may build the upvalue's value in. It is then dropped when that changes.
    bool watch(UpVal* upvalue);
    // It will never be watched again.
    void note_assigned(const UpVal* upvalue) { assigned_upvalues_.insert(upvalue); }
    // Some feedback or code points to an object of Lua's that it did not point to before.
    void note_new_objects() { has_new_objects_ = true; }
    // One of the strings that the intrinsics need, such as a type's name.
    [[nodiscard]] const TString* word(std::string_view text) const { return words_.at(text); }

    lua_State* const thread;
    const Abi abi;
    const lua_CFunction error_handler; // of the protected calls in which Lua runs
    std::string owner;                 // for the labels of its code
    std::vector<std::unique_ptr<Host>> hosts;
    Intrinsics intrinsics;
    std::unordered_set<Candidate*> candidates;
    // The last one that was given a frame of the interpreter's.
    std::unique_ptr<Observer> frame_observer;
    bool may_have_cdata = false; // whose __eq takes any value. Whoever sets it calls forget_all()
    std::uint64_t rounds_without_garbage = 0; // of the loops that keep what they make unmade
    // A function that is merely warm waits until then.
    std::chrono::steady_clock::time_point next_leisure;

private:
    void stop_running_code() const;
    static void forget_dead(global_State* global) noexcept;
    static void change_upvalue(lua_State* L, UpVal* upvalue) noexcept;
    static void expose(lua_State* L, const void* metatable);
    static void reach_locals(lua_State* L, int writes) noexcept;

    std::map<std::string_view, const TString*> words_;
    std::vector<std::unique_ptr<Unit>> retired_;
    std::unordered_set<const void*> assigned_upvalues_;
    bool has_exposed_metatables_ = false;
    // Those of all candidates together, so that a collection in which none of them dies costs little.
    std::vector<const void*> objects_;
    bool has_new_objects_ = false;
};

} // namespace uthunk::jit::compiler
