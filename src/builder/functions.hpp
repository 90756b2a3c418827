#pragma once

// New functions. One that is made stays for the life of the process, and only its body comes and goes.

#include "builder/descriptions.hpp"
#include "engine/frame.hpp"
#include "jit/engine/exec_thunk.hpp"

namespace uthunk::builder {

// One call, with its arguments evaluated.
struct Call {
    const plan::Function& function;
    void* self;
    std::byte* const*
        arguments;     // in the order of the plan's parameters. An output is the caller's own variable
    std::byte* result; // initialised; null if there is none
};

// What a function runs. The engine may enter it on any thread, and may be doing so when it is replaced, so a
// body is never destroyed: one that holds much lets go of it in released().
class Body {
public:
    explicit Body(std::string mod = "uthunk") : owner(std::move(mod)) {}
    Body(const Body&) = delete;
    Body& operator=(const Body&) = delete;
    virtual ~Body() = default;

    // Throws if it cannot serve the function, of which only the parameters and the result are known yet.
    virtual void check(const plan::Function& /*function*/) const {}
    // Never throws.
    virtual void run(const Call& call) = 0;
    // For a body that steps its own arguments. Returns whether it has taken the call.
    virtual bool run_exec(const plan::Function& /*function*/, void* /*context*/, void* /*frame*/,
                          void* /*result*/) {
        return false;
    }
    virtual void released() {}

    std::string owner; // for the profiler
    // If it is set, thunks call it in place of run(). A function gets its thunk with its first body.
    jit::DirectBody direct;
};

// For a body: counts a failure, and logs the first nine and then every power of two.
void report_failure(std::uint64_t& count, std::string_view owner, std::string_view where,
                    std::string_view message);
// For a body that has nothing to run: does what the function would do without it.
void run_without_body(const Call& call);
// Evaluates the caller's next expression into `value`. Returns the variable that an output names, or else
// `value`.
std::byte* step_argument(const plan::Param& param, engine::Frame caller, std::byte* value);

// Not yet found by name. Throws, and changes nothing, for a bad description or a name that the class has. If
// the name is that of a new function without a body, and the parameters are the same, it gives that one the
// body.
engine::Function make_function(engine::Class owner, const FunctionDescription& description,
                               std::unique_ptr<Body> body);
// Does nothing the second time.
void publish(engine::Function function, bool has_subclasses = true);
// For whoever remembers what names mean, since a new function may hide an inherited one.
void set_publish_listener(void (*listener)(engine::Function));

// Of a new function. Without one it returns a zero value, or if it is an override runs what it overrides.
void set_body(engine::Function function, std::unique_ptr<Body> body);

// Throws if define_signature() would refuse it.
void check_signature(const FunctionDescription& description);
// The signature of delegates, named NAME__DelegateSignature. An equal one that exists is returned.
engine::Function define_signature(FunctionDescription description, bool multicast,
                                  std::string_view package = default_package);

// For a mod whose state others share.
void set_owner(engine::Function function, std::string owner);

// Call after changing modes, and after turning the profiler on or off.
void apply_modes();
// Whether the engine's calls of a new function now run a thunk.
bool runs_thunk(engine::Function function);

// For classes. The first throws unless a subclass of `parent` can have the function.
void check_function(engine::Struct parent, const FunctionDescription& description, const Body* body);
// Whether a class that has been made can take it: it lacks the name, or has it with the same parameters.
bool can_take_function(engine::Class owner, const FunctionDescription& description);
engine::Function add_function(engine::Class owner, const FunctionDescription& description,
                              std::unique_ptr<Body> body, bool is_new_class);

} // namespace uthunk::builder
