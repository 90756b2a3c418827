#pragma once

// What the compiler asks of whoever embeds it. The compiler itself knows Lua and nothing else.

#include "jit/compiler/ir/values.hpp"

#include <optional>
#include <span>
#include <string>

namespace uthunk::jit::compiler {

struct Activation;
class Translator;

// A call of a C function, whose identity is known.
struct Call {
    const void* identity = nullptr; // the closure, or the code of a light function
    lua_CFunction code = nullptr;
    std::vector<Value> arguments;
    int wanted = LUA_MULTRET;
    bool is_by_name = false; // the script calls this very function
    bool is_written_out =
        false; // the script makes the call, of this function or of a value whose __call it is
    std::vector<Value> results;
    // In place of results: the function calls this one with `arguments`, and returns all that it returns.
    std::optional<Value> forwarded_to = std::nullopt;
};

// Puts IR in the place of the call, and fills in its results. It returns false for a call that Lua has to
// make, and has then emitted nothing but guards and branches. It may be run again for each branch that it
// takes, so all its guards and branches come before its first effect.
using Intrinsic = bool (*)(Translator&, Call&);

// A Lua state has one for each kind of userdata that its code can work with.
class Host {
public:
    Host() = default;
    Host(const Host&) = delete;
    Host& operator=(const Host&) = delete;
    virtual ~Host() = default;

    // What code can be specialised on, besides the metatable, or null. It has to stay valid until
    // Compiler::forget_all().
    virtual const void* shape_of(const Udata& userdata) = 0;
    // Whether only the debug library can change that metatable, or take it from a value.
    [[nodiscard]] virtual bool is_private(const Table* metatable) const = 0;
    // As an Intrinsic.
    virtual bool translate(Translator& translator, Call& call) = 0;
    // What stands for a value whose recipe lasts only until the next instruction.
    virtual Value settle(Translator& /*translator*/, Value value) { return value; }
    // Whether a call of that function may be translated with Call::forwarded_to.
    [[nodiscard]] virtual bool may_forward(const CClosure& /*function*/) const { return false; }
    // Why nothing may be compiled in the state now, or null.
    [[nodiscard]] virtual const char* obstacle() const { return nullptr; }

    std::size_t number = 0; // of its shapes in the feedback
};

// One way into a Lua function.
class Gate {
public:
    enum class Route : std::uint8_t {
        warming,    // its calls go to the Candidate
        compiled,   // to the code
        interpreted // to neither
    };

    [[nodiscard]] virtual std::string name() const = 0;
    // Why nothing may be compiled for it now, or null.
    [[nodiscard]] virtual const char* obstacle() const = 0;
    virtual void set_route(Route route, const void* code) = 0;

protected:
    ~Gate() = default;
};

// How the host calls one Lua function, such as a hook. `call` is its record of one call. The code is a
// `bool(void* unused, void* call)` that returns whether it has run the call.
class Root : public Gate {
public:
    [[nodiscard]] virtual std::uint64_t calls() const = 0;
    [[nodiscard]] virtual int wanted_results() const = 0;
    // Whether interpret() calls the function from a C function.
    [[nodiscard]] virtual bool has_c_frame() const = 0;

    virtual std::vector<Value> translate_arguments(Translator& translator, Ref call) = 0;
    // As an Intrinsic. It gets wanted_results() values.
    virtual bool translate_results(Translator& translator, Ref call, std::span<Value> results) = 0;

    // None of these throws or raises.
    virtual void interpret(void* call) = 0;
    // For a call that Lua has finished. Pops its results or its error, and the error handler below them.
    virtual void finish(void* call, int status) = 0;
    // After a call in which a recipe has set Activation::kept.
    virtual void end(void* kept) = 0;

protected:
    ~Root() = default;
};

} // namespace uthunk::jit::compiler
