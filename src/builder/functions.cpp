#include "builder/functions.hpp"

#include "base/log.hpp"
#include "builder/entry.hpp"
#include "builder/strategy.hpp"
#include "engine/names.hpp"
#include "frames/script_frames.hpp"
#include "plan/describe.hpp"
#include "plan/mode.hpp"

#include <algorithm>
#include <bit>
#include <map>

namespace uthunk::builder {
namespace {

using engine::Function;

struct Registry {
    std::map<const void*, Entry> entries; // by the function's address
    std::multimap<const void*, Function> by_owner;
    std::vector<std::unique_ptr<Body>> bodies;  // every one that there has been
    std::map<std::string, Function> signatures; // by their descriptions
    void (*publish_listener)(Function) = nullptr;
};

Registry& registry() {
    static auto& instance = *new Registry;
    return instance;
}

Entry& entry_of(Function function) {
    const auto found = registry().entries.find(function.address());
    if (found == registry().entries.end()) {
        fail("{} is one of the game's own functions", function.path());
    }
    return found->second;
}

// Published or not.
Function own_function(engine::Class owner, std::string_view name) {
    for (auto [it, end] = registry().by_owner.equal_range(owner.address()); it != end; ++it) {
        if (engine::name_equals(it->second.fname(), name)) {
            return it->second;
        }
    }
    return {};
}

FunctionDescription with_implied_flags(FunctionDescription description) {
    const bool has_outputs = std::ranges::any_of(description.params, [](const PropertyDescription& param) {
        return (param.flags & (CPF_OutParm | CPF_ReturnParm)) == CPF_OutParm;
    });
    description.flags &= ~FUNC_HasOutParms;
    description.flags |=
        (has_outputs ? FUNC_HasOutParms : 0U) | ((description.flags & FUNC_Delegate) == 0 ? FUNC_Native : 0U);
    return description;
}

std::string signature_of(const FunctionDescription& description) {
    return fmt::format("{} {}", with_implied_flags(description).flags, lay_out(description).signature(true));
}

FunctionDescription as_signature(FunctionDescription description, bool multicast) {
    description.name += "__DelegateSignature";
    description.flags = FUNC_Public | FUNC_Delegate | (multicast ? FUNC_MulticastDelegate : 0U);
    return description;
}

bool names_later_class(const TypeDescription& type) {
    return !type.later_class.empty() || std::ranges::any_of(type.inner, names_later_class);
}

void choose_back_end(Entry& entry) {
    const Body* body = entry.body;
    const bool is_direct =
        entry.has_thunk && body != nullptr && body->direct.function != nullptr && !body->direct.is_paused &&
        body->direct.abi == entry.abi && body->direct.stack == entry.stack &&
        plan::mode_of(*entry.function) != Mode::generic && base::Profile::running() == nullptr;
    std::atomic_ref(entry.direct).store(is_direct ? &body->direct : nullptr);
}

void replace_body(Entry& entry, std::unique_ptr<Body> body) {
    Body* previous = entry.body.exchange(body.get());
    entry.row = nullptr;
    if (body) {
        registry().bodies.push_back(std::move(body));
    }
    choose_back_end(entry);
    if (previous != nullptr) {
        previous->released();
    }
}

Function create(engine::Class owner, const FunctionDescription& description, Function overridden,
                std::unique_ptr<Body> body) {
    const Function function =
        strategy().make_function(owner, with_implied_flags(description), lay_out(description), overridden);
    Entry& entry = registry().entries[function.address()];
    registry().by_owner.emplace(owner.address(), function);
    entry.signature = signature_of(description);
    entry.function = plan::function_of(function);
    replace_body(entry, std::move(body));
    function.set_exec(open_entry(entry));
    choose_back_end(entry);
    return function;
}

void check_callable(const FunctionDescription& description, const Body* body) {
    strategy().require_functions();
    require_entry();
    const Members params = lay_out(description);
    if (body != nullptr) {
        body->check(preview(params));
    }
    if ((description.flags & FUNC_Delegate) != 0) {
        fail("a delegate's signature cannot be called");
    }
}

Function reuse_or_create(engine::Class owner, const FunctionDescription& description,
                         std::unique_ptr<Body> body) {
    check_callable(description, body.get());
    if (const Function earlier = own_function(owner, description.name)) {
        Entry& entry = entry_of(earlier);
        if (entry.body != nullptr) {
            fail("{} already has a function of that name", owner.name());
        }
        if (entry.signature != signature_of(description)) {
            fail("it was made with other parameters or flags, which callers may still rely on; use another "
                 "name, or "
                 "restart the game");
        }
        replace_body(entry, std::move(body));
        return earlier;
    }
    if (owner.find_function(description.name) || owner.find_property(description.name) ||
        find_child(owner, description.name)) {
        fail("{} already has a member of that name", owner.name());
    }
    return create(owner, description, {}, std::move(body));
}

} // namespace

void report_failure(std::uint64_t& count, std::string_view owner, std::string_view where,
                    std::string_view message) {
    if (const std::uint64_t failures = ++std::atomic_ref(count);
        failures < 10 || std::has_single_bit(failures)) {
        base::log(base::Level::error,
                  fmt::format("in {} ({}){}: {}{}", where, owner,
                              failures >= 10 ? fmt::format(", {} failures so far", failures) : "", message,
                              frames::describe_callers()));
    }
}

Function make_function(engine::Class owner, const FunctionDescription& description,
                       std::unique_ptr<Body> body) {
    try {
        return reuse_or_create(owner, description, std::move(body));
    } catch (const Error& error) {
        fail("could not make {}.{}: {}", owner.name(), quotable(description.name), error.what());
    }
}

void publish(Function function, bool has_subclasses) {
    if (!std::exchange(entry_of(function).published, true)) {
        strategy().publish(function, has_subclasses);
        if (registry().publish_listener != nullptr) {
            registry().publish_listener(function);
        }
    }
}

void set_publish_listener(void (*listener)(Function)) {
    registry().publish_listener = listener;
}

void set_body(Function function, std::unique_ptr<Body> body) {
    Entry& entry = entry_of(function);
    if (body) {
        body->check(*entry.function);
    }
    replace_body(entry, std::move(body));
}

void check_signature(const FunctionDescription& description) {
    check_name(description.name);
    lay_out(as_signature(description, false));
}

Function define_signature(FunctionDescription description, bool multicast, std::string_view package_name) {
    strategy().require_types();
    check_signature(description);
    description = as_signature(std::move(description), multicast);
    Function& signature =
        registry()
            .signatures[fmt::format("{}.{} {}", package_name, description.name, signature_of(description))];
    // An earlier one that names a later class has got an earlier class of that name.
    if (!signature ||
        std::ranges::any_of(description.params, names_later_class, &PropertyDescription::type)) {
        signature = strategy().make_function(package_without(package_name, description.name),
                                             with_implied_flags(description), lay_out(description), {});
    }
    return signature;
}

void set_owner(Function function, std::string owner) {
    if (Body* body = entry_of(function).body) {
        body->owner = std::move(owner);
    }
}

void apply_modes() {
    for (auto& [address, entry] : registry().entries) {
        choose_back_end(entry);
    }
}

bool runs_thunk(Function function) {
    return entry_of(function).direct != nullptr;
}

void check_function(engine::Struct parent, const FunctionDescription& description, const Body* body) {
    try {
        check_callable(description, body);
        if (parent.find_property(description.name)) {
            fail("{} has a property of that name", parent.name());
        }
        const Function overridden = parent.find_function(description.name);
        if (overridden && (overridden.function_flags() & (FUNC_Final | FUNC_Static | FUNC_Net)) != 0) {
            fail("{} is final, static or replicated, so it cannot be overridden", overridden.path());
        }
        if (overridden &&
            lay_out(describe(overridden)).signature(false) != lay_out(description).signature(false)) {
            fail("its parameters are not those of {}, which it overrides", overridden.path());
        }
    } catch (const Error& error) {
        fail("function '{}': {}", quotable(description.name), error.what());
    }
}

bool can_take_function(engine::Class owner, const FunctionDescription& description) {
    const Function earlier = own_function(owner, description.name);
    return !earlier || entry_of(earlier).signature == signature_of(description);
}

Function add_function(engine::Class owner, const FunctionDescription& description, std::unique_ptr<Body> body,
                      bool is_new_class) {
    Function function = own_function(owner, description.name);
    if (function) {
        set_body(function, std::move(body));
    } else {
        function = create(owner, description, owner.super().find_function(description.name), std::move(body));
    }
    publish(function, !is_new_class);
    return function;
}

} // namespace uthunk::builder
