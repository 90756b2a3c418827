#include "engine/discovery/code.hpp"

#include "engine/discovery/allocator.hpp"
#include "engine/flags.hpp"

#include <array>

namespace uthunk::engine::discovery {
namespace {

template <class Test>
std::optional<int> find_slot(const Image& image, Address object, Test test, int call_depth = 0) {
    const std::vector<Address> entries = image.vtable_entries(peek<Address>(object));
    for (std::size_t slot = 0; slot < entries.size(); ++slot) {
        if (test(trace_function(image, entries[slot], {.call_depth = call_depth, .boundaries = entries}))) {
            return static_cast<int>(slot);
        }
    }
    return std::nullopt;
}

// The function may be in any register by then, so only the offset is compared.
bool tests_flag(const Trace& trace, int word_offset, std::uint32_t flag) {
    const auto wanted = Trace::BitTest::of({0, word_offset}, flag);
    return std::ranges::any_of(trace.bit_tests, [&](const Trace::BitTest& test) {
        return test.address.offset == wanted.address.offset && test.bit == wanted.bit;
    });
}

bool looks_for_events_to_cause(const Trace& trace) {
    return std::ranges::any_of(trace.constants, [](Address text) {
        return starts_with_wide(text, u"causeevent=") || starts_with_wide(text, u"CAUSEEVENT ");
    });
}

} // namespace

Trace trace_virtual(const Image& image, Address object, int slot, int call_depth) {
    return trace_function(image, peek_slot(peek<Address>(object), slot),
                          {.call_depth = call_depth, .boundaries = {}});
}

std::optional<int> find_process_event_slot(const Image& image, Address plain_object, const Layout& layout) {
    return find_slot(image, plain_object, [&](const Trace& trace) {
        return tests_flag(trace, layout.function.flags, function_flag::native) &&
               tests_flag(trace, layout.function.flags, function_flag::has_out_params);
    });
}

std::optional<int> find_caller_of_exec(const Image& image, Address plain_object, const Layout& layout) {
    const auto calls_exec = [&](const Trace& trace) {
        return std::ranges::any_of(trace.indirect_calls, [&](const Trace::IndirectCall& call) {
            return trace.source_of(call.target) == Trace::argument(1).plus(layout.function.exec);
        });
    };
    // The shallowest, since other virtuals may call that one.
    std::optional<int> slot;
    for (int depth = 0; depth <= 2 && !slot; ++depth) {
        slot = find_slot(image, plain_object, calls_exec, depth);
    }
    return slot;
}

std::optional<int> find_tick_slot(const Image& image, Address default_engine, std::span<const int> likely) {
    if (const auto slot = find_slot(image, default_engine, looks_for_events_to_cause)) {
        return slot;
    }
    const auto slot = std::ranges::find_if(likely, [&](int candidate) {
        return looks_for_events_to_cause(trace_virtual(image, default_engine, candidate, 1));
    });
    return slot != likely.end() ? std::optional(*slot) : std::nullopt;
}

Trace trace_exec(const Image& image, Address exec) {
    // A build that inlines little reaches the allocator through more calls. Each level costs more, so the
    // shallowest that shows it is taken.
    constexpr int deepest = 6;
    for (int depth = 3;; ++depth) {
        Trace trace = trace_function(image, exec, {.call_depth = depth, .boundaries = {}});
        if (depth == deepest || find_allocator(image, trace).free_slot) {
            return trace;
        }
    }
}

std::optional<int> find_property_chain_offset(const Trace& exec, const Layout& layout) {
    // frame->chain = frame->chain->next
    for (const Trace::Store& store : exec.stores) {
        const auto next = exec.source_of(store.value);
        if (store.address.symbol == Trace::argument(1).symbol && next &&
            exec.source_of(next->plus(-layout.property.next)) == store.address) {
            return static_cast<int>(store.address.offset);
        }
    }
    return std::nullopt;
}

bool is_natives_table(const Image& image, Address table) {
    // Opcodes 3, 5 and 8 are unused and share a handler; 0 and 1 read variables.
    const auto handlers = peek<std::array<Address, 9>>(table);
    return std::ranges::all_of(handlers, [&](Address handler) { return image.is_code(handler); }) &&
           handlers[3] == handlers[5] && handlers[3] == handlers[8] && handlers[0] != handlers[1];
}

Address find_natives(const Image& image, const Trace& exec) {
    for (const Trace::IndirectCall& call : exec.indirect_calls) {
        const auto entry = exec.source_of(call.target);
        const auto table = entry ? exec.table_of(*entry) : std::nullopt;
        if (table && is_natives_table(image, *table)) {
            return *table;
        }
    }
    return 0;
}

} // namespace uthunk::engine::discovery
