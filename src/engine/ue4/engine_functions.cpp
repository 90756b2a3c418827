#include "engine/ue4/engine_functions.hpp"

#include "engine/discovery/code_search.hpp"
#include "engine/discovery/tracer.hpp"
#include "uthunk/flags.hpp"

#include <bit>
#include <map>

namespace uthunk::engine::discovery {
namespace {

constexpr std::u16string_view empty_name_message = u"NewObject with empty name can't";
// The start of a fatal error, which builds without logging keep too.
constexpr std::u16string_view wrong_thread_message =
    u"AssembleReferenceTokenStream for %s called on a non-game";

// How far before a reference to a message the code that reports it may start, and the function itself.
constexpr std::size_t report_reach = 256;
constexpr std::size_t function_reach = 2048;

// Later engines hand their log a static record, which starts with the message's address.
std::vector<Address> references_to(const Image& image, std::u16string_view message, bool may_have_records) {
    const auto texts = image.find_text(std::as_bytes(std::span(message)), max_references);
    std::vector<Address> found = texts;
    for (const Address& text : may_have_records ? texts : std::vector<Address>()) {
        std::ranges::copy(image.find_text(std::as_bytes(std::span(&text, 1)), max_references),
                          std::back_inserter(found));
    }
    return find_code_references(image, found);
}

// The calls and jumps that lead straight to one of the places, as when a compiler moves a report out of its
// function.
std::vector<Branch> branches_into(const Image& image, const std::vector<Address>& places) {
    std::vector<Branch> branches = find_branches(image, places, report_reach);
    std::map<Address, bool> leads_there;
    std::erase_if(branches, [&](const Branch& branch) {
        const auto [known, is_new] = leads_there.try_emplace(branch.to);
        if (is_new) {
            const std::set<Address> reached = walk(image, branch.to).seen;
            known->second =
                std::ranges::any_of(places, [&](Address place) { return reached.contains(place); });
        }
        return !known->second;
    });
    return branches;
}

std::set<Address> callees_from(const Image& image, const std::vector<Address>& places) {
    std::set<Address> callees;
    for (const Address place : std::span(places).first(std::min(places.size(), max_references))) {
        callees.merge(walk(image, place).callees);
    }
    return callees;
}

// A function that only passes its arguments on to one of the others does not count.
std::set<Address> constructions_among(const Image& image, const Layout& layout, std::set<Address> functions) {
    std::erase_if(functions, [&](Address function) {
        return class_argument_of(image, layout, function) == ClassArgument::none;
    });
    std::set<Address> innermost = functions;
    std::erase_if(innermost, [&](Address function) {
        const Walk body = walk(image, function);
        return std::ranges::any_of(functions, [&](Address other) {
            return other != function && (body.callees.contains(other) || body.seen.contains(other));
        });
    });
    return innermost;
}

std::set<Address> constructions_below(const Image& image, const Layout& layout, Address function) {
    constexpr int deepest = 3;
    std::vector<Address> level{function};
    std::set<Address> found;
    for (int depth = 0; depth < deepest && found.empty(); ++depth) {
        const std::set<Address> callees = callees_from(image, level);
        found = constructions_among(image, layout, callees);
        level.assign(callees.begin(), callees.end());
    }
    return found;
}

std::set<Address> constructions_beside_message(const Image& image, const Layout& layout) {
    const std::vector<Address> places = references_to(image, empty_name_message, false);
    std::set<Address> found = constructions_among(image, layout, callees_from(image, places));
    if (found.empty()) { // NewObject may leave the message to a callee.
        std::vector<Address> callers;
        std::ranges::transform(branches_into(image, places), std::back_inserter(callers), &Branch::from);
        found = constructions_among(image, layout, callees_from(image, callers));
    }
    return found;
}

// It looks for CLASS_TokenStreamAssembled, in the whole word or in that flag's byte.
bool reads_class_flags(const Image& image, const Layout& layout, Address entry) {
    const Value flags = Trace::argument(0).plus(layout.type.flags);
    const Trace trace = trace_function(image, entry, {.call_depth = 1, .boundaries = {}});
    return trace.reads_from(flags) ||
           trace.reads_from(Trace::BitTest::of(flags, CLASS_TokenStreamAssembled).address);
}

// The nearest function before the place whose code leads there, among those that something calls or that
// unwind data names. Else 0.
Address function_around(const Image& image, Address place, const std::vector<Branch>& branches) {
    std::set<Address, std::greater<>> entries;
    for (const Branch& branch : branches) {
        if (branch.is_call && place - branch.to <= function_reach) {
            entries.insert(branch.to);
        }
    }
    const auto leads_there = [&](Address entry) { return walk(image, entry).seen.contains(place); };
    const auto found = std::ranges::find_if(entries, leads_there);
    // A library calls its own exports through their table, and then no call names the function.
    const Address exported = image.modules().size() > 1 ? os::function_start(place) : 0;
    return found != entries.end() ? *found : leads_there(exported) ? exported : 0;
}

} // namespace

ClassArgument class_argument_of(const Image& image, const Layout& layout, Address function) {
    constexpr Value native_or_intrinsic{0, CLASS_Native | CLASS_Intrinsic};
    const Trace trace = trace_function(image, function, {.call_depth = 1, .boundaries = {}});
    for (const Trace::IndirectCall& call : trace.indirect_calls) {
        const auto member = trace.source_of(call.target);
        if (!member || member->offset != layout.building.constructor || member->offset == 0) {
            continue;
        }
        const Value type{member->symbol, 0};
        if (trace.source_of(type) == Trace::argument(0) && call.first_argument != Trace::argument(0)) {
            return ClassArgument::first_in_struct;
        }
        // What makes a class's default object calls the constructor too, but does not ask this.
        if (type == Trace::argument(0) &&
            std::ranges::any_of(trace.mask_tests, [&](const Trace::MaskTest& test) {
                return test.address == type.plus(layout.type.flags) && test.mask == native_or_intrinsic;
            })) {
            return ClassArgument::first;
        }
    }
    return ClassArgument::none;
}

Address find_construction(const Image& image, const Layout& layout, const Landmarks& known) {
    const std::set<Address> below =
        constructions_below(image, layout, peek<Address>(known.spawn_object, layout.function.exec));
    std::set<Address> found = constructions_beside_message(image, layout);
    if (found.empty()) {
        found = below;
    } else if (!below.empty()) {
        std::erase_if(found, [&](Address function) { return !below.contains(function); });
    }
    return found.size() == 1 ? *found.begin() : 0;
}

Address find_token_assembler(const Image& image, const Layout& layout) {
    std::vector<Address> places = references_to(image, wrong_thread_message, true);
    for (const Branch& branch : branches_into(image, places)) {
        if (!reads_class_flags(image, layout, branch.to)) {
            places.push_back(branch.from);
        }
    }
    const std::vector<Branch> branches = find_branches(image, places, function_reach);
    std::set<Address> found;
    for (const Address place : places) {
        if (const Address entry = function_around(image, place, branches);
            entry != 0 && reads_class_flags(image, layout, entry)) {
            found.insert(entry);
        }
    }
    return found.size() == 1 ? *found.begin() : 0;
}

bool could_hold_unreachable_flag(const Image& image, Address variable) {
    const auto flag = peek<std::uint32_t>(variable);
    return image.is_writable(variable) && std::has_single_bit(flag) && flag <= 4;
}

// A weak pointer, such as the one in a soft pointer, tests its item's flags against it.
Address find_unreachable_flag(const Image& image, const Layout& layout, const Landmarks& known) {
    const Trace trace = trace_function(image, peek<Address>(known.resolve_soft, layout.function.exec),
                                       {.call_depth = 4, .boundaries = {}});
    std::set<Address> found;
    for (const Trace::MaskTest& test : trace.mask_tests) {
        const auto variable = trace.source_of(test.mask);
        if (variable && variable->is_constant() && !test.address.is_constant() &&
            could_hold_unreachable_flag(image, static_cast<Address>(variable->offset))) {
            found.insert(static_cast<Address>(variable->offset));
        }
    }
    return found.size() == 1 ? *found.begin() : 0;
}

} // namespace uthunk::engine::discovery
