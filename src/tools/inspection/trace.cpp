#include "tools/inspection/trace.hpp"

#include "base/letter_case.hpp"
#include "plan/describe.hpp"
#include "tools/inspection/value_text.hpp"

namespace uthunk::inspection {
namespace {

constexpr std::size_t most_argument_bytes = 400;

// Whether an instance of the class, or of a subclass, can have the function.
bool may_run_on(engine::Function function, const plan::ClassTest& test) {
    const engine::Class owner = function.owner();
    return engine::exists(test.handle) &&
           (test.is_interface || owner.is_interface() || plan::passes(test, owner) ||
            engine::Class(engine::Object(test.handle.object)).derives_from(owner));
}

Viewpoint viewpoint_for(const TraceOptions& options) {
    Viewpoint viewpoint{.reads_parameters = options.with_arguments};
    std::vector<plan::ClassTest> tests;
    if (options.type) {
        viewpoint.filter.type = tests.emplace_back(plan::class_test(options.type));
    }
    if (options.object) {
        viewpoint.filter.object = options.object.handle();
        tests.push_back(plan::class_test(options.object.type()));
    }
    viewpoint.chooses = [tests, name = base::folded_path(options.name)](engine::Function function) {
        return std::ranges::all_of(tests, [&](const auto& test) { return may_run_on(function, test); }) &&
               (name.empty() || base::folded_path(function.path()).find(name) != std::string::npos);
    };
    return viewpoint;
}

std::string arguments_of(const plan::Function& function, hooks::HookCall& call) {
    std::string text;
    for (const plan::Param& param : function.params) {
        if (text.size() >= most_argument_bytes) {
            return text + ", ...";
        }
        if (param.is_input()) {
            text += (text.empty() ? "" : ", ") + param.name + " = ";
            append_value(text, param.type, hooks::place_of(param).in(reinterpret_cast<std::byte*>(&call)),
                         most_argument_bytes);
        }
    }
    return text;
}

} // namespace

Trace::Trace(const TraceOptions& options)
    : with_arguments_(options.with_arguments), history_(options.history) {
    bystander_.emplace(viewpoint_for(options), std::bind_front(&Trace::note, this));
}

void Trace::hide(std::string_view part_of_path) {
    const std::string wanted = base::folded_path(part_of_path);
    for (Tally& tally : tallies_) {
        tally.is_hidden =
            tally.is_hidden ||
            (tally.count != 0 && base::folded_path(tally.path).find(wanted) != std::string::npos);
    }
    std::erase_if(calls_, [](const Call& call) { return call.tally->is_hidden; });
}

void Trace::clear(bool shows_hidden) {
    calls_.clear();
    for (Tally& tally : tallies_) {
        tally.count = 0;
        tally.is_hidden = tally.is_hidden && !shows_hidden;
    }
}

void Trace::note(const plan::Function& function, hooks::HookCall& call) {
    Tally*& tally = by_serial_[function.handle.serial];
    if (tally == nullptr) {
        const auto known = by_path_.find(function.path);
        tally = known != by_path_.end() ? known->second : &tallies_.emplace_back(Tally{function.path, {}});
        tally->function = engine::make_weak(plan::reflection_of(function));
        by_path_.emplace(tally->path, tally);
    }
    if (tally->is_hidden) {
        return;
    }
    ++tally->count;
    if (history_ == 0) {
        return;
    }
    const engine::Object self(call.self);
    Call noted{++last_number_,
               frame_number,
               tally,
               self.fname(),
               engine::make_weak(self),
               with_arguments_ ? arguments_of(function, call) : ""};
    if (calls_.size() == history_) {
        calls_.pop_front();
    }
    calls_.push_back(std::move(noted));
}

} // namespace uthunk::inspection
