// The stages of a compilation, in order.

#include "angelscript/scripts.hpp"

#include "angelscript/generator/generator.hpp"
#include "angelscript/generator/instances.hpp"
#include "angelscript/generator/reflection.hpp"
#include "angelscript/library/subsystems.hpp"
#include "builder/functions.hpp"
#include "builder/strategy.hpp"
#include "hook/hooks.hpp"

namespace uthunk::angelscript {

struct Scripts::State {
    Mod mod;
    ClassGenerator generator = {};
    std::shared_ptr<Program> program = {};
    bool is_compiling = false;

    Faults faults = {}; // of the last compilation
    std::uint64_t tick_failures = 0;

    // Null if there are errors.
    std::shared_ptr<Program> build(const std::vector<SourceFile>& sources, Compilation& outcome);
    void compile(const std::vector<SourceFile>& sources, Reload most, Compilation& outcome);
    // Throws its exception.
    void call(as::asIScriptFunction& function, void* argument) const;
};

// What the library has and this game cannot compile is left out, and the scripts are tried again without it.
std::shared_ptr<Program> Scripts::State::build(const std::vector<SourceFile>& sources, Compilation& outcome) {
    for (Unavailable unavailable;;) {
        faults = {};
        const auto next =
            std::make_shared<Program>(mod, sources, generator.made_types(), unavailable, faults);
        const auto begin = [&](Stage stage) {
            outcome.stage = faults.errors.empty() ? stage : outcome.stage;
        };
        outcome.stage = Stage::preprocessing;
        try {
            begin(Stage::types);
            next->lay_out_types();
            begin(Stage::signatures);
            next->register_signatures();
            check_reflection(*next);
            begin(Stage::bytecode);
            outcome.from_cache = next->compile_bytecode();
        } catch (const PlacedError& error) {
            faults.errors.push_back(error.diagnostic);
        }
        const std::size_t before = unavailable.size();
        for (const Diagnostic& error : faults.errors) {
            if (error.file == library_file) {
                unavailable.emplace(next->library_source.declaration_at(error.line), error.message);
            }
        }
        if (unavailable.size() == before) {
            return faults.errors.empty() ? next : nullptr;
        }
    }
}

void Scripts::State::compile(const std::vector<SourceFile>& sources, Reload most, Compilation& outcome) {
    builder::strategy().require_types();
    const std::shared_ptr<Program> next = build(sources, outcome);
    if (!next) {
        outcome.message = faults.text(sources) + '\n' + faults.summary(sources);
        return;
    }
    for (const std::string& warning : next->warnings) {
        mod.host.print(base::Level::warning, warning);
    }
    mod.failed_ensures.clear();

    const Changes changes = generator.set_up(*next);
    const bool is_full = changes.need != Need::soft && (most == Reload::full || !program);
    if (!is_full && changes.need == Need::full_required) {
        outcome = {CompileResult::needs_full_reload, Stage::bytecode, outcome.from_cache, changes.reasons};
        return;
    }
    outcome.stage = Stage::globals;
    generator.share_types(*next, is_full ? changes.stale : decltype(changes.stale)());
    next->initialize_globals();

    outcome.stage = Stage::reflection;
    next->reflected.clear();
    // The old actors end play in the old code.
    const std::shared_ptr<Program> previous = std::exchange(program, next);
    retire(previous);
    try {
        is_full ? generator.perform_full_reload(*next, changes) : generator.perform_soft_reload(*next);
    } catch (...) {
        generator.unload();
        throw;
    }
    const bool waits = !is_full && changes.need != Need::soft;
    outcome = {waits ? CompileResult::partially_handled : CompileResult::fully_handled, Stage::done,
               outcome.from_cache, waits ? changes.reasons : ""};
}

void Scripts::State::call(as::asIScriptFunction& function, void* argument) const {
    std::byte* stack = begin_call(program->contexts, function, nullptr);
    const CallScope scope(false);
    if (argument != nullptr) {
        engine::store(stack, 0, argument);
    }
    execute_call();
}

Scripts::Scripts(Host host) : state_(std::make_unique<State>(Mod{std::move(host)})) {}

Scripts::~Scripts() {
    unload();
}

Compilation Scripts::compile(const std::vector<SourceFile>& sources, Reload most) {
    Compilation outcome;
    if (std::exchange(state_->is_compiling, true)) {
        outcome.message = "the scripts cannot be reloaded while they are being loaded";
        return outcome;
    }
    try {
        state_->compile(sources, most, outcome);
    } catch (const std::exception& error) {
        outcome.message = error.what();
    }
    if (outcome.result != CompileResult::error || !state_->faults.errors.empty()) {
        outcome.report = state_->faults.lines(sources);
        outcome.report.push_back(state_->faults.summary(sources));
    }
    state_->is_compiling = false;
    return outcome;
}

void Scripts::run_main() {
    try {
        if (const auto program = state_->program) {
            update_subsystems(*program);
        }
        if (auto* main = state_->program ? state_->program->find_function("Main", "") : nullptr) {
            state_->call(*main, nullptr);
        }
    } catch (const Error& error) {
        base::log(base::Level::error, fmt::format("in Main ({}): {}", state_->mod.host.name, error.what()));
    }
}

void Scripts::tick(double seconds) {
    const std::shared_ptr<Program> program = state_->program; // a handler may set off a reload
    if (!program) {
        return;
    }
    try {
        has_new_instances ? finish_new_instances() : void();
        poll_input(*program);
        tick_subsystems(*program, seconds);
    } catch (const Error& error) {
        builder::report_failure(state_->tick_failures, state_->mod.host.name, "its subsystems", error.what());
    }
}

void Scripts::set_project_settings(std::vector<std::string> gameplay_tags, Channels channels) {
    state_->mod.host.gameplay_tags = std::move(gameplay_tags);
    state_->mod.host.channels = std::move(channels);
}

void Scripts::unload() {
    end_subsystems(state_->mod.host.name);
    hooks::remove(std::exchange(state_->mod.hooks, {}));
    state_->generator.unload();
    retire(std::exchange(state_->program, {}));
}

std::vector<std::string> Scripts::tests() const {
    return state_->program ? state_->program->test_names() : std::vector<std::string>();
}

std::vector<std::string> Scripts::run_test(std::string_view name) {
    UnitTest failures;
    try {
        auto* test = state_->program
                         ? state_->program->find_function(fmt::format("Test_{}", name), "FUnitTest&")
                         : nullptr;
        if (test == nullptr) {
            fail("there is no test '{}'", name);
        }
        state_->call(*test, &failures);
    } catch (const Error& error) {
        failures.emplace_back(error.what());
    }
    return failures;
}

} // namespace uthunk::angelscript
