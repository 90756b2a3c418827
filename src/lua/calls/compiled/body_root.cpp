#include "lua/calls/compiled/body_root.hpp"

#include "lua/calls/compiled/engine_ir.hpp"
#include "lua/calls/compiled/hook_root.hpp"

namespace uthunk::lua {
namespace {

struct BodyCall {
    void* self;
    std::byte* const* arguments;
    std::byte* result;
    const builder::Call* call;
    bool has_succeeded = true;
};

ir::Ref argument_address(ir::Translator& t, ir::Ref call, std::size_t index) {
    const ir::Ref arguments = t.load(ir::Width::i64, call, offsetof(BodyCall, arguments), ir::Memory::fixed);
    return t.load(ir::Width::i64, arguments, static_cast<std::int64_t>(index * sizeof(void*)),
                  ir::Memory::fixed);
}

} // namespace

BodyRoot::BodyRoot(const State& state, const plan::Function& function, const void* closure,
                   const std::vector<bool>& is_input, Interpreter& interpreter)
    : state_(state), function_(function), is_input_(is_input), interpreter_(interpreter),
      candidate_(*state.compiler, *this, static_cast<const LClosure*>(closure)) {}

bool BodyRoot::run(const builder::Call& call) {
    BodyCall record{call.self, call.arguments, call.result, &call};
    ++calls_;
    const bool has_run = route_ == Route::compiled ? code_(nullptr, &record)
                                                   : route_ == Route::warming && candidate_.warm_up(&record);
    return has_run ? record.has_succeeded : interpreter_.interpret(state_, call);
}

const char* BodyRoot::obstacle() const {
    return mode_obstacle(state_, function_);
}

void BodyRoot::set_route(Route route, const void* code) {
    route_ = route;
    code_ = reinterpret_cast<decltype(code_)>(const_cast<void*>(code));
}

void BodyRoot::interpret(void* call) {
    auto& record = *static_cast<BodyCall*>(call);
    record.has_succeeded = interpreter_.interpret(state_, *record.call);
}

void BodyRoot::finish(void* call, int status) {
    auto& record = *static_cast<BodyCall*>(call);
    record.has_succeeded = interpreter_.finish(state_, *record.call, status);
}

std::vector<ir::Value> BodyRoot::translate_arguments(ir::Translator& t, ir::Ref call) {
    EngineIr engine(t);
    std::vector arguments{
        engine.object_at(t.load(ir::Width::i64, call, offsetof(BodyCall, self), ir::Memory::fixed))};
    for (std::size_t index = 0; index < function_.params.size(); ++index) {
        if (is_input_[index]) {
            arguments.push_back(
                engine.copy_soon(function_.params[index].type, argument_address(t, call, index)));
        }
    }
    return arguments;
}

bool BodyRoot::translate_results(ir::Translator& t, ir::Ref call, std::span<ir::Value> results) {
    EngineIr engine(t);
    std::vector<EngineIr::Conversion> conversions;
    // Nil is the zero value of the result, and leaves an output as it is.
    const auto convert = [&](const plan::Type& type, ir::Ref address, bool is_result) {
        const ir::Value value = results[conversions.size()];
        EngineIr::Conversion& conversion =
            conversions.emplace_back(EngineIr::Conversion{.writes = {}, .present = address});
        if (!t.typed(value).is(ir::Type::nil)) {
            // A later output could be read from where an earlier one is written.
            return (conversions.size() == 1 || plan::is_scalar(type.kind)) &&
                   engine.convert(type, value, 0, conversion);
        }
        if (is_result && plan::is_scalar(type.kind)) {
            engine.write_zeros(type, conversion);
        }
        return !is_result || plan::is_scalar(type.kind);
    };
    if (function_.result &&
        !convert(function_.result->type,
                 t.load(ir::Width::i64, call, offsetof(BodyCall, result), ir::Memory::fixed), true)) {
        return false;
    }
    for (std::size_t index = 0; index < function_.params.size(); ++index) {
        if (const plan::Param& param = function_.params[index];
            param.is_output() && !convert(param.type, argument_address(t, call, index), false)) {
            return false;
        }
    }
    for (const EngineIr::Conversion& conversion : conversions) {
        engine.write(conversion, conversion.present, ir::Memory::host);
    }
    return true;
}

} // namespace uthunk::lua
