#include "hook/patch.hpp"

#include "engine/frame.hpp"
#include "engine/ue3/trampoline.hpp"
#include "plan/describe.hpp"

namespace uthunk::hooks {
namespace {

using engine::Exec;

// What ProcessInternal does once it has found that a call runs here.
void run_statements(void* /*context*/, void* address, void* result) {
    constexpr std::uint8_t ex_return = 0x04;
    constexpr std::uint8_t ex_nothing = 0x0B;
    const engine::Frame frame(address);
    alignas(16) std::array<std::byte, 64> discarded{};
    while (*frame.code() != ex_return) {
        frame.step(discarded.data());
    }
    frame.skip_opcode();
    *frame.code() != ex_nothing ? frame.step(result) : frame.skip_opcode();
}

class ExecPatch final : public Patch {
public:
    explicit ExecPatch(const plan::Function& plan)
        : function_(plan::reflection_of(plan)), native_(plan.native), native_index_(plan.native_index),
          is_script_multicast_(!plan.native && (plan.flags & engine::function_flag::net_multicast) != 0) {}

    // The engine sends a native function's RPC before it enters the exec pointer. A multicast then runs here
    // too, and its own exec function would send it again.
    [[nodiscard]] Exec body() const override {
        return is_script_multicast_ ? run_statements : function_.exec();
    }

    [[nodiscard]] Exec replaced() const override { return original_; }

    // Bytecode enters a script function's exec pointer only if the function claims to be native. The pointer
    // is ours whenever that flag is set, so another thread never takes ProcessInternal for a native.
    void apply(Exec gate) override {
        gate_ = gate;
        original_ = function_.exec();
        event_graph_ = function_.event_graph();
        function_.set_exec(gate);
        function_.set_native(true);
        function_.set_event_graph(nullptr);
        replace_by_index(original_, gate);
    }

    // UE3 may bind a function again while a package links.
    void renew() override {
        if (function_.exec() == original_) {
            function_.set_exec(gate_);
        }
    }

    [[nodiscard]] bool is_outermost() const override {
        return function_.exec() == gate_ || function_.exec() == original_;
    }

    void remove() override {
        replace_by_index(gate_, original_);
        function_.set_event_graph(event_graph_);
        function_.set_native(native_);
        function_.set_exec(original_);
    }

private:
    // Script calls a native that has an index as it would an opcode.
    void replace_by_index(Exec present, Exec next) const {
        const Exec* slot = engine::current().natives + native_index_;
        if (native_index_ != 0 && *slot == present) {
            engine::publish(const_cast<Exec*>(slot), reinterpret_cast<void*>(next));
        }
    }

    engine::Function function_;
    bool native_;
    std::uint16_t native_index_;
    bool is_script_multicast_;
    Exec gate_ = nullptr;
    Exec original_ = nullptr;
    void* event_graph_ = nullptr;
};

class ScriptPatch final : public Patch {
public:
    explicit ScriptPatch(const plan::Function& plan) : trampoline_(plan::reflection_of(plan)) {}

    [[nodiscard]] Exec body() const override { return engine::ue3::run_body; }
    void apply(Exec gate) override { trampoline_.install(gate); }
    [[nodiscard]] bool is_outermost() const override { return trampoline_.is_in_place(); }
    void remove() override { trampoline_.remove(); }

private:
    engine::ue3::Trampoline trampoline_;
};

} // namespace

std::unique_ptr<Patch> make_patch(const plan::Function& function) {
    if (function.hook_point == plan::HookPoint::script) {
        return std::make_unique<ScriptPatch>(function);
    }
    return std::make_unique<ExecPatch>(function);
}

} // namespace uthunk::hooks
