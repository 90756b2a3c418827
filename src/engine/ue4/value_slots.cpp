#include "engine/ue4/value_slots.hpp"

#include "engine/discovery/allocator.hpp"
#include "engine/discovery/code.hpp"
#include "engine/discovery/page_cache.hpp"

namespace uthunk::engine::discovery {
namespace {

using SlotTest = std::function<bool(int)>;

// Studios add a few virtuals, and a version that is not stated may be mistaken for its neighbour.
constexpr int furthest_move = 16;

bool only_reads_arguments(const Trace& trace) {
    return trace.indirect_calls.empty() && std::ranges::none_of(trace.stores, [](const Trace::Store& store) {
               return store.address == Trace::argument(1) || store.address == Trace::argument(2);
           });
}

// With the other entries as bounds, since a leaf may have no unwind data.
Trace trace_leaf(const Image& image, Address object, int slot) {
    const auto vtable = peek<Address>(object);
    const std::vector<Address> entries = image.vtable_entries(vtable);
    return trace_function(image, peek_slot(vtable, slot), {.call_depth = 0, .boundaries = entries});
}

bool walks_fixed_array(const Layout& layout, const Trace& trace) {
    return trace.reads_from(Trace::argument(0).plus(layout.property.array_dim));
}

class ValueSlots {
public:
    ValueSlots(Findings& findings, const Layout::Slots& table, Address allocator, const Landmarks& known)
        : findings_(findings), image_(findings.image), layout_(findings.layout),
          slots_(findings.layout.slots), table_(table), allocator_(allocator), known_(known),
          integer_(peek<Address>(known.guid_struct, layout_.structure.properties)),
          string_(peek<Address>(known.string_length, layout_.structure.properties)) {}

    void structs() {
        const auto steps_through_structs = [&](int slot) {
            return trace_virtual(image_, known_.guid_struct, slot, 1)
                .reads_from(Trace::argument(0).plus(layout_.structure.size));
        };
        // DestroyStruct follows.
        const auto is_pair = [&](int first) {
            return steps_through_structs(first) && steps_through_structs(first + 1);
        };
        int& slot = slots_.initialize_struct;
        findings_.settle_slot(slot, near(slot, table_.initialize_struct + added_to_object(), is_pair),
                              known_.guid_struct, "structs");
    }

    // An integer's take so few instructions that what they read tells them.
    void comparisons() {
        const auto reads_values = [&](int slot, bool second) {
            const Trace trace = trace_leaf(image_, integer_, slot);
            return trace.reads_from(Trace::argument(1)) && trace.reads_from(Trace::argument(2)) == second &&
                   only_reads_arguments(trace);
        };
        const int expected = table_.identical + (layout_.property.is_object ? added_to_object() : 0);
        const auto identical =
            near(slots_.identical, expected, [&](int slot) { return reads_values(slot, true); });
        findings_.settle_slot(slots_.identical, identical, integer_, "properties");
        const int before = identical.value_or(expected);
        const auto hash = near(slots_.hash_value, before + table_.hash_value - table_.identical,
                               [&](int slot) { return slot > before && reads_values(slot, false); });
        findings_.settle_slot(slots_.hash_value, hash, integer_, "properties");
        moved_ = hash ? *hash - table_.hash_value : before - table_.identical;
    }

    // The engine calls each of these only after it has tested the flag that would make the call needless.
    void lifetimes() {
        std::vector<Trace> callers{trace_virtual(image_, known_.plain_object, slots_.process_event, 2)};
        for (int slot = slots_.initialize_struct; slot != 0 && slot <= slots_.initialize_struct + 1; ++slot) {
            callers.push_back(trace_virtual(image_, known_.guid_struct, slot, 2));
        }
        // The script VM's copies follow the hash.
        for (int slot = table_.hash_value + moved_ + 1; slot < table_.destroy_value + moved_; ++slot) {
            callers.push_back(trace_virtual(image_, string_, slot, 1));
        }
        settle(&Layout::Slots::copy_values, called_unless(callers, property_flag::plain_data),
               [&](int slot) { return copies_strings(findings_, allocator_, string_, slot); });
        settle(&Layout::Slots::destroy_value, called_unless(callers, property_flag::no_destructor),
               [&](int slot) { return destroys_strings(findings_, allocator_, string_, slot); });
        settle(&Layout::Slots::initialize_value, called_unless(callers, property_flag::zero_constructor),
               [&](int slot) { return initializes_strings(findings_, string_, slot); });
    }

    // Add, Remove and Clear can find the value in its owner. Get and Set, which come before them, cannot.
    void delegates() {
        const Address property = sparse_delegate();
        std::map<int, bool> known;
        const auto finds_value = [&](int slot) {
            const auto [answer, is_new] = known.try_emplace(slot);
            if (is_new) {
                answer->second = trace_virtual(image_, property, slot, 2)
                                     .reads_from(Trace::argument(0).plus(layout_.property.offset));
            }
            return answer->second;
        };
        const auto is_add = [&](int slot) {
            return slot > table_.initialize_value + moved_ && finds_value(slot) && finds_value(slot + 1) &&
                   finds_value(slot + 2) && !finds_value(slot - 1) && !finds_value(slot - 2);
        };
        int& slot = slots_.add_delegate;
        findings_.settle_slot(slot,
                              property != 0 ? near(slot, table_.add_delegate + moved_, is_add) : std::nullopt,
                              property, "delegates");
        if (property == 0) {
            findings_.take(slot, 0, "no class has a sparse delegate");
        }
    }

private:
    // Virtuals that a game adds to Object move those of every subclass.
    [[nodiscard]] int added_to_object() const { return slots_.process_event - table_.process_event; }

    // The slot nearest to `expected` that passes the test, or else one that is proposed or given and passes.
    [[nodiscard]] std::optional<int> near(const int& member, int expected, const SlotTest& test) const {
        for (int distance = 0; distance <= furthest_move; ++distance) {
            for (const int slot : {expected + distance, expected - distance}) {
                if (slot > 0 && test(slot)) {
                    return slot;
                }
            }
        }
        const int offered = findings_.is_given(member) ? member : findings_.proposal_for(member).value_or(0);
        return offered > 0 && test(offered) ? std::optional(offered) : std::nullopt;
    }

    [[nodiscard]] std::set<int> called_unless(const std::vector<Trace>& callers, std::uint64_t flag) const {
        std::set<int> slots;
        for (const Trace& trace : callers) {
            for (const Trace::IndirectCall& call : trace.indirect_calls) {
                const auto slot = trace.slot_of(call);
                if (slot && call.guard ==
                                Trace::BitTest::of(call.first_argument.plus(layout_.property.flags), flag)) {
                    slots.insert(*slot);
                }
            }
        }
        return slots;
    }

    // A function's own code says less than a call of it, so it only chooses between calls, or bears out a
    // slot that a table has.
    void settle(int Layout::Slots::* member, std::set<int> candidates, const SlotTest& does_its_work) {
        if (candidates.size() != 1) {
            if (candidates.empty()) {
                candidates = {table_.*member + moved_,
                              findings_.proposal_for(slots_.*member).value_or(table_.*member + moved_)};
            }
            std::erase_if(candidates, std::not_fn(does_its_work));
        }
        findings_.settle_slot(slots_.*member,
                              candidates.size() == 1 ? std::optional(*candidates.begin()) : std::nullopt,
                              string_, "properties");
    }

    // 0 if no class has one. In a game Actor does.
    [[nodiscard]] Address sparse_delegate() const {
        constexpr int most_properties = 4096;
        const int cast_flags =
            layout_.property.is_object ? layout_.type.cast_flags : layout_.field_class_cast_flags;
        PageCache pages;
        for (const Address type : known_.classes) {
            auto field = pages.read<Address>(type, layout_.structure.properties);
            for (int step = 0; field != 0 && step < most_properties; ++step) {
                if ((pages.read<std::uint64_t>(pages.read<Address>(field, layout_.property.type),
                                               cast_flags) &
                     bit(Cast::sparse_delegate)) != 0) {
                    return field;
                }
                field = pages.read<Address>(field, layout_.property.next);
            }
        }
        return 0;
    }

    Findings& findings_;
    const Image& image_;
    const Layout& layout_;
    Layout::Slots& slots_;
    const Layout::Slots& table_;
    Address allocator_;
    const Landmarks& known_;
    Address integer_; // Guid.A
    Address string_;  // the parameter of Len
    int moved_ = 0;   // how far the hash lies from where the table has it
};

constexpr int string_depth = 4; // from a property's virtual to the allocator's

} // namespace

bool copies_strings(const Findings& findings, Address allocator, Address property, int slot) {
    const Trace trace = trace_virtual(findings.image, property, slot, string_depth);
    const auto calls_own_virtual = [&](const Trace::IndirectCall& call) {
        return call.first_argument == Trace::argument(0) && trace.slot_of(call);
    };
    return !walks_fixed_array(findings.layout, trace) &&
           std::ranges::none_of(trace.indirect_calls, calls_own_virtual) &&
           slots_called_on(allocator, trace).contains(findings.layout.slots.realloc);
}

bool destroys_strings(const Findings& findings, Address allocator, Address property, int slot) {
    const Trace trace = trace_virtual(findings.image, property, slot, string_depth);
    const std::set<int> called = slots_called_on(allocator, trace);
    return walks_fixed_array(findings.layout, trace) && called.contains(findings.layout.slots.free) &&
           !called.contains(findings.layout.slots.realloc);
}

bool initializes_strings(const Findings& findings, Address property, int slot) {
    const Trace trace = trace_virtual(findings.image, property, slot, string_depth);
    return walks_fixed_array(findings.layout, trace) &&
           std::ranges::none_of(trace.indirect_calls,
                                [&](const auto& call) { return trace.slot_of(call).has_value(); });
}

void settle_value_slots(Findings& findings, const Layout::Slots& table, Address allocator,
                        const Landmarks& known) {
    ValueSlots slots(findings, table, allocator, known);
    slots.structs();
    slots.comparisons();
    slots.lifetimes();
    slots.delegates();
}

} // namespace uthunk::engine::discovery
