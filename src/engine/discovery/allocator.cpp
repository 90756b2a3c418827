#include "engine/discovery/allocator.hpp"

namespace uthunk::engine::discovery {
namespace {

constexpr int allocation_depth = 5;

bool is_allocator_global(const Image& image, Address global, int slot) {
    return image.is_writable(global) && image.is_code(peek_slot(peek<Address>(peek<Address>(global)), slot));
}

// Before Free are declared Malloc, Realloc, their Try forms, and in some UE3 games QuantizeSize.
std::set<int> allocating_slots(const Image& image, Address global, int free_slot,
                               std::span<const Address> functions) {
    std::set<int> slots;
    for (const Address function : functions) {
        slots.merge(slots_called_on(
            global, trace_function(image, function, {.call_depth = allocation_depth, .boundaries = {}})));
    }
    slots.erase(slots.lower_bound(free_slot), slots.end());
    return slots;
}

} // namespace

Allocator find_allocator(const Image& image, const Trace& exec) {
    // A virtual call on the object that a global points to. The code that creates that object calls others of
    // its virtuals, so Free is told by what it is given. Only Realloc gets the same, and is declared before
    // it.
    Allocator found;
    for (const Trace::IndirectCall& call : exec.indirect_calls) {
        const auto global = exec.source_of(call.first_argument);
        const auto slot = exec.slot_of(call);
        if (!global || !global->is_constant() || !slot) {
            continue;
        }
        const Allocator candidate{static_cast<Address>(global->offset),
                                  exec.is_filled_variable(call.second_argument) ? slot : std::nullopt};
        if (is_allocator_global(image, candidate.global, *slot) &&
            (found.global == 0 || candidate.free_slot > found.free_slot)) {
            found = candidate;
        }
    }
    return found;
}

std::set<int> slots_called_on(Address global, const Trace& trace) {
    std::set<int> slots;
    for (const Trace::IndirectCall& call : trace.indirect_calls) {
        const auto slot = trace.slot_of(call);
        if (slot && trace.source_of(call.first_argument) == Value{0, static_cast<std::int64_t>(global)}) {
            slots.insert(*slot);
        }
    }
    return slots;
}

AllocatingSlots tell_apart(const std::set<int>& called, int free_slot, const Layout::Slots& table) {
    const auto if_called = [&](int slot) {
        return called.contains(slot) ? std::optional(slot) : std::nullopt;
    };
    const auto with_realloc_at = [&](int slot) {
        return AllocatingSlots{if_called(slot - (table.realloc - table.malloc)), if_called(slot)};
    };
    // A studio may have added virtuals on either side of Realloc, so one slot at Malloc's usual distance from
    // Free can be either. Of several, the last is Realloc.
    const int usual = free_slot - (table.free - table.realloc);
    if (const AllocatingSlots stock = with_realloc_at(usual); stock.malloc && stock.realloc) {
        return stock;
    }
    return called.size() > 1 ? with_realloc_at(*called.rbegin()) : AllocatingSlots{{}, if_called(usual)};
}

Address settle_allocator(Findings& findings, const Trace& exec, std::span<const Address> allocating,
                         const Layout::Slots& table) {
    const Image& image = findings.image;
    Layout::Slots& slots = findings.layout.slots;
    const Allocator traced = find_allocator(image, exec);
    const Address global = findings.settle_address(
        "allocator", "GMalloc", traced.free_slot ? traced.global : 0, "by the code of Len",
        [&](Address given) { return is_allocator_global(image, given, 0); });
    if (global == 0 && traced.free_slot) {
        throw findings.wrong_address("allocator", "GMalloc", "GMalloc", traced.global);
    }
    if (global == 0) {
        throw DiscoveryFailure{"GMalloc", "Len frees its string through no global allocator", false,
                               "allocator"};
    }
    const auto object = peek<Address>(global);
    findings.require_slot(slots.free, traced.free_slot, object, "GMalloc", "no code shows the slot of Free");

    const AllocatingSlots shown =
        tell_apart(allocating_slots(image, global, slots.free, allocating), slots.free, table);
    findings.settle_slot(slots.malloc, shown.malloc, object, "GMalloc");
    findings.settle_slot(slots.realloc, shown.realloc, object, "GMalloc");
    if (slots.malloc == 0 && slots.realloc == 0) {
        throw DiscoveryFailure{"GMalloc", "no code shows the slot of Malloc or of Realloc", false, "malloc"};
    }
    return global;
}

} // namespace uthunk::engine::discovery
