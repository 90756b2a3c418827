#include "jit/compiler/feedback.hpp"

#include <algorithm>

namespace uthunk::jit::compiler {
namespace {

// In all the functions that one compiled function calls.
constexpr std::size_t most_sites = 16000;
// Code in a frame calls other code cheaply, so it inlines less: nothing long, and recursion once or twice.
constexpr std::size_t most_sites_in_frame = 1500;
constexpr int longest_inlined_in_frame = 150;
constexpr int most_recursive_instructions = 40;

} // namespace

std::vector<const void*> Choices::of(Type type) const {
    std::vector<const void*> pointers;
    for (const Choice& choice : list) {
        if (choice.type == type) {
            pointers.push_back(choice.pointer);
        }
    }
    return pointers;
}

const Seen* Site::operand(int register_number) const {
    const auto found = std::ranges::find(operands, register_number, &Seen::register_number);
    return found != operands.end() ? &*found : nullptr;
}

Context* Context::callee(int pc, const Proto* called) const {
    const auto found = std::ranges::find_if(
        callees, [&](const auto& entry) { return entry.first == pc && entry.second->function == called; });
    return found != callees.end() ? found->second : nullptr;
}

const Bytecode& Context::analysis() {
    bytecode = bytecode ? bytecode : std::make_shared<Bytecode>(*function);
    return *bytecode;
}

Feedback::Feedback(const Proto* function, std::optional<int> entry) : entry_pc(entry) {
    add_context(function);
    site_count_ = 0;
}

bool Feedback::has_room(const Context& caller, const Proto& called) const {
    if (is_stripped(called)) {
        return false;
    }
    int repeated = 0;
    for (const Context* outer = &caller; outer != nullptr; outer = outer->caller) {
        repeated += outer->function == &called ? called.sizecode : 0;
    }
    const std::size_t sites = site_count_ + static_cast<std::size_t>(called.sizecode);
    return entry_pc ? sites <= most_sites_in_frame && called.sizecode <= longest_inlined_in_frame &&
                          repeated <= most_recursive_instructions
                    : sites <= most_sites && called.sizecode <= most_instructions;
}

Context& Feedback::add_context(const Proto* function) {
    Context& context = contexts.emplace_back();
    context.function = function;
    context.number = static_cast<int>(contexts.size());
    context.sites.resize(static_cast<std::size_t>(function->sizecode));
    site_count_ += context.sites.size();
    objects_.insert(function);
    ++version;
    return context;
}

Context* Feedback::enter(Context& caller, int pc, const Proto* called) {
    if (Context* known = caller.callee(pc, called)) {
        return known;
    }
    const auto others = std::ranges::count(caller.callees, pc, &std::pair<int, Context*>::first);
    if (caller.depth == deepest_call || others == Choices::most || !has_room(caller, *called)) {
        update(caller.sites[static_cast<std::size_t>(pc)].has_refused_callee, true);
        return nullptr;
    }
    Context& context = add_context(called);
    context.depth = caller.depth + 1;
    context.caller = &caller;
    caller.callees.emplace_back(pc, &context);
    return &context;
}

void Feedback::add(Choices& choices, Type type, const void* pointer, bool is_object) {
    const auto is_same = [&](const Choices::Choice& it) { return it.type == type && it.pointer == pointer; };
    if (std::ranges::any_of(choices.list, is_same)) {
        return;
    }
    if (choices.added == Choices::most) {
        update(choices.overflowed, choices.overflowed | type);
        return;
    }
    choices.list.push_back({type, pointer});
    ++choices.added;
    ++version;
    if (is_object && pointer != nullptr) {
        objects_.insert(pointer);
    }
}

void Feedback::note_result_count(Site& site, int count) {
    constexpr int most_changes = 4;
    if (count != site.result_count && site.count_changes < most_changes) {
        ++site.count_changes;
        update(site.result_count, count);
    }
}

void Feedback::forget_dead() {
    if (std::ranges::none_of(objects_, is_dying)) {
        return;
    }
    const auto is_lost = [&](const void* pointer) { return objects_.contains(pointer) && is_dying(pointer); };
    for (Context& context : contexts) {
        context.function = is_lost(context.function) ? nullptr : context.function;
        for (Site& site : context.sites) {
            for (Seen& seen : site.operands) {
                std::erase_if(seen.identities.list,
                              [&](const Choices::Choice& it) { return is_lost(it.pointer); });
            }
        }
    }
    std::erase_if(closures.list, [&](const Choices::Choice& it) { return is_lost(it.pointer); });
    std::erase_if(objects_, is_dying);
}

} // namespace uthunk::jit::compiler
