// TArray, TSet and TMap.

#include "angelscript/compiler/program.hpp"
#include "angelscript/compiler/references.hpp"
#include "angelscript/library/numbers.hpp"
#include "base/letter_case.hpp"
#include "engine/arrays.hpp"
#include "plan/lifetime.hpp"

#include <algorithm>
#include <list>
#include <numeric>
#include <random>

namespace uthunk::angelscript {
namespace {

using engine::Set;
using engine::TArray;

constexpr std::int64_t max_array_bytes = std::int64_t{1} << 30;

class Array {
public:
    explicit Array(const NativeCall& call) : Array(call.type, call.self()) {}
    Array(const ValueType& type, std::byte* value) : type_(type), element_(*type.element), value_(value) {}

    [[nodiscard]] int count() const { return engine::load<TArray>(value_).count; }
    std::byte* operator[](int index) const {
        return engine::load<TArray>(value_).data + std::ptrdiff_t{index} * element_.size;
    }

    [[nodiscard]] std::byte* at(int index) const {
        check(index, count());
        return (*this)[index];
    }

    // -1 if it is not there.
    [[nodiscard]] int find(const std::byte* wanted) const {
        for (int index = 0; index < count(); ++index) {
            if (identical(element_, (*this)[index], wanted)) {
                return index;
            }
        }
        return -1;
    }

    // The new one is made first, since that may read this array or run a script. Null makes a default one.
    void insert(int index, const std::byte* source) const {
        std::byte* made = UTHUNK_STACK_BLOCK(element_.size, element_.alignment);
        source != nullptr ? construct_copy(element_, made, source) : construct(element_, made);
        try {
            check(index, count() + 1);
            check_count(std::int64_t{count()} + 1);
            const auto slots = engine::load<TArray>(value_);
            const Borrowers borrowers(type_, value_, index < slots.count || slots.count == slots.capacity);
            std::byte* last = engine::append_zeroed(value_, 1, element_.size, element_.alignment);
            std::copy_backward((*this)[index], last, last + element_.size);
            borrowers.inserted(index);
        } catch (...) {
            destroy(element_, made);
            throw;
        }
        std::memcpy((*this)[index], made, element_.size);
    }

    void add(const std::byte* source) const { insert(count(), source); }

    void remove(int index) const {
        check(index, count());
        if (!Borrowers(type_, value_).removing(index)) {
            destroy(element_, (*this)[index]);
        }
        engine::remove_element(value_, index, element_.size);
    }

    [[nodiscard]] int remove_equal(const std::byte* source, int most, bool swaps = false) const {
        std::byte* wanted = UTHUNK_STACK_BLOCK(element_.size, element_.alignment);
        construct_copy(element_, wanted, source);
        int removed = 0;
        for (int index = 0; index < count() && removed < most;) {
            identical(element_, (*this)[index], wanted)
                ? (swaps ? remove_by_swap(index) : remove(index), ++removed)
                : ++index;
        }
        destroy(element_, wanted);
        return removed;
    }

    void swap(int first, int second) const {
        std::swap_ranges(at(first), at(first) + element_.size, at(second));
        Borrowers(type_, value_).swapped(first, second);
    }

    void remove_by_swap(int index) const {
        swap(index, count() - 1);
        remove(count() - 1);
    }

    void resize(int wanted) const {
        check_count(wanted);
        while (count() != wanted) {
            count() < wanted ? add(nullptr) : remove(count() - 1);
        }
    }

private:
    void check_count(std::int64_t wanted) const {
        if (wanted < 0 || wanted * element_.size > max_array_bytes) {
            fail("an array cannot have {} elements of {} bytes: the limit is 1 GiB", wanted, element_.size);
        }
    }

    void check(int index, int end) const {
        if (index < 0 || index >= end) {
            fail("index {} is outside an array of {}", index, count());
        }
    }

    const ValueType& type_;
    const ValueType& element_;
    std::byte* value_;
};

std::byte* element_operand(const NativeCall& call, unsigned index = 0) {
    return call.operand(index, *call.type.element);
}

void clear(const ValueType& type, std::byte* container) {
    disturb_loops(container, 1);
    destroy(type, container);
    construct_blank(type, container);
}

// The compiler cannot refer to an enum that is narrower than its own.
bool is_addressable(const ValueType& type) {
    return type.size == type.script_size();
}

template <std::byte* (*find)(const NativeCall&)>
void give_address(const NativeCall& call) {
    std::byte* element = find(call);
    lend(call.type, call.self());
    call.give(element);
}

template <std::byte* (*find)(const NativeCall&), const ValueType* ValueType::* held>
void register_lookup(Registry& registry, const ValueType& type, std::string_view head) {
    const ValueType& found = *(type.*held);
    const Native by_address = give_address<find>;
    const Native by_value = [](const NativeCall& call) { call.give_copy(*(call.type.*held), find(call)); };
    if (is_addressable(found)) {
        registry.method(type, fmt::format("{}& {}", found.name, head), by_address);
    }
    found.is_scalar()
        ? registry.method(type, fmt::format("{} {} const", found.name, head), by_value)
        : registry.method(type, fmt::format("const {}& {} const", found.name, head), by_address);
}

template <std::byte* (*find)(const NativeCall&), const ValueType* ValueType::* held>
void register_indexing(Registry& registry, const ValueType& type, std::string_view key) {
    const ValueType& found = *(type.*held);
    if (is_addressable(found)) {
        register_lookup<find, held>(registry, type, fmt::format("opIndex({})", key));
        return;
    }
    registry.method(type, fmt::format("{} get_opIndex({}) const property", found.name, key),
                    [](const NativeCall& call) { call.give_copy(*(call.type.*held), find(call)); });
    registry.method(type, fmt::format("void set_opIndex({}, {}) property", key, found.name),
                    [](const NativeCall& call) { assign(*(call.type.*held), find(call), call.argument(1)); });
}

std::byte* element_at(const NativeCall& call) {
    return Array(call).at(call.value<int>(0));
}

std::byte* element_from_end(const NativeCall& call) {
    const Array array(call);
    return array.at(
        static_cast<int>(std::max<std::int64_t>(std::int64_t{array.count()} - 1 - call.value<int>(0), -1)));
}

void append_array(const NativeCall& call) {
    const Array other(call.type, call.reference(0));
    for (int index = 0, count = other.count(); index < count; ++index) {
        Array(call).add(other[index]);
    }
}

void sort_numbers(const NativeCall& call) {
    const ValueType& element = *call.type.element;
    const Array array(call);
    disturb_loops(call.self(), 1);
    const auto sort_as = [&]<class Number>(Number) {
        auto* first = reinterpret_cast<Number*>(array[0]);
        // This order is total even with NaN.
        std::sort(first, first + array.count(),
                  [](Number left, Number right) { return std::strong_order(left, right) < 0; });
        if (call.value<bool>(0)) {
            std::reverse(first, first + array.count());
        }
    };
    element.form == Form::floating ? (element.size == 4 ? sort_as(float{}) : sort_as(double{}))
                                   : (element.size == 4 ? sort_as(int{}) : sort_as(std::int64_t{}));
}

// Strings and names sort by their text, and anything else by its opCmp.
void sort_values(const NativeCall& call) {
    const ValueType& element = *call.type.element;
    const Array array(call);
    const int count = array.count();
    const auto* compare = static_cast<const Method*>(call.data);
    const auto is_less = [&](int left, int right) {
        if (compare == nullptr) {
            return base::lower_case(format_value(element, array[left])) <
                   base::lower_case(format_value(element, array[right]));
        }
        engine::store(compare->begin(array.at(left)), 0, array.at(right));
        const CallScope scope(false);
        return engine::load<int>(execute_call()) < 0;
    };
    std::list<int> sorted(static_cast<std::size_t>(count));
    std::iota(sorted.begin(), sorted.end(), 0);
    // A merge sort stays within the array even if opCmp is no order.
    sorted.sort([&](int left, int right) {
        return call.value<bool>(0) ? is_less(right, left) : is_less(left, right);
    });
    std::vector<int> order(sorted.begin(), sorted.end());
    for (int place = 0; place < count; ++place) {
        int from = order[static_cast<std::size_t>(place)];
        while (from < place) {
            from = order[static_cast<std::size_t>(from)];
        }
        order[static_cast<std::size_t>(place)] = from;
        array.swap(place, from);
    }
}

void register_sorting(Registry& registry, const ValueType& type) {
    constexpr std::string_view declaration = "void Sort(bool bDescending = false)";
    const ValueType& element = *type.element;
    const auto compare = std::ranges::find_if(element.methods, [&](const Method* method) {
        const auto& [result, params, returns_reference] = method->signature;
        return method->description->name == "opCmp" && params.size() == 1 && params[0].type == &element &&
               result != nullptr && result->name == "int" && !returns_reference;
    });
    if (element.form == Form::floating || element.name == "int" || element.name == "int64") {
        registry.method(type, declaration, sort_numbers);
    } else if (element.form == Form::string || element.form == Form::name) {
        registry.method(type, declaration, sort_values);
    } else if (element.form == Form::script_struct && compare != element.methods.end()) {
        registry.method(type, declaration, sort_values, *compare);
    }
}

void register_array(Registry& registry, const ValueType& type) {
    register_indexing<element_at, &ValueType::element>(registry, type, "int Index");
    register_lookup<element_at, &ValueType::element>(registry, type, "__At(int Index)");
    register_lookup<element_from_end, &ValueType::element>(registry, type, "Last(int FromEnd = 0)");
    const auto add = [&](std::string_view declaration, Native run) {
        registry.method(type, declaration, run);
    };
    add("int Num() const",
        [](const NativeCall& call) { call.give(engine::load<TArray>(call.self()).count); });
    add("bool IsEmpty() const",
        [](const NativeCall& call) { call.give(engine::load<TArray>(call.self()).count == 0); });
    add("bool IsValidIndex(int Index) const", [](const NativeCall& call) {
        call.give(call.value<int>(0) >= 0 && call.value<int>(0) < Array(call).count());
    });
    add("void Add($E Value)", [](const NativeCall& call) { Array(call).add(element_operand(call)); });
    add("bool AddUnique($E Value)", [](const NativeCall& call) {
        const bool is_new = Array(call).find(element_operand(call)) < 0;
        is_new ? Array(call).add(element_operand(call)) : void();
        call.give(is_new);
    });
    add("void Insert($E Value, int Index = 0)",
        [](const NativeCall& call) { Array(call).insert(call.value<int>(1), element_operand(call)); });
    add("void Append(const $T&in Other)", append_array);
    add("bool Contains($E Value) const",
        [](const NativeCall& call) { call.give(Array(call).find(element_operand(call)) >= 0); });
    add("int FindIndex($E Value) const",
        [](const NativeCall& call) { call.give(Array(call).find(element_operand(call))); });
    add("int Remove($E Value)", [](const NativeCall& call) {
        call.give(Array(call).remove_equal(element_operand(call), INT32_MAX));
    });
    add("int RemoveSingle($E Value)",
        [](const NativeCall& call) { call.give(Array(call).remove_equal(element_operand(call), 1)); });
    add("void RemoveAt(int Index)", [](const NativeCall& call) { Array(call).remove(call.value<int>(0)); });
    add("void RemoveAtSwap(int Index)",
        [](const NativeCall& call) { Array(call).remove_by_swap(call.value<int>(0)); });
    add("int RemoveSwap($E Value)", [](const NativeCall& call) {
        call.give(Array(call).remove_equal(element_operand(call), INT32_MAX, true));
    });
    add("int RemoveSingleSwap($E Value)",
        [](const NativeCall& call) { call.give(Array(call).remove_equal(element_operand(call), 1, true)); });
    add("void Shuffle()", [](const NativeCall& call) {
        for (int last = Array(call).count() - 1; last > 0; --last) {
            Array(call).swap(last, std::uniform_int_distribution(0, last)(random_numbers()));
        }
    });
    add("void Swap(int First, int Second)",
        [](const NativeCall& call) { Array(call).swap(call.value<int>(0), call.value<int>(1)); });
    add("void SetNum(int Count)", [](const NativeCall& call) { Array(call).resize(call.value<int>(0)); });
    register_sorting(registry, type);
}

// A loop has the slot.
std::byte* element_in_slot(const NativeCall& call) {
    return OpenSet(call.type, call.self())->element(call.value<int>(0));
}

// Null if the key is absent.
std::byte* find_value(const NativeCall& call) {
    OpenSet set(call.type, call.self());
    const std::int32_t slot = set.find(element_operand(call));
    return slot != Set::none ? set->element(slot) + call.type.mapped_offset : nullptr;
}

std::byte* value_at(const NativeCall& call) {
    std::byte* value = find_value(call);
    if (value == nullptr) {
        fail("the map has no key {}", format_value(*call.type.element, element_operand(call)));
    }
    return value;
}

// Both operands are copied first, since they may lie within the map. Null is a new default value.
std::byte* put(const NativeCall& call, const std::byte* source) {
    const ValueType& key_type = *call.type.element;
    const ValueType* mapped = call.type.mapped;
    std::byte* value = UTHUNK_STACK_BLOCK(mapped != nullptr ? mapped->size : 0, 16);
    if (mapped != nullptr) {
        source != nullptr ? construct_copy(*mapped, value, source) : construct(*mapped, value);
    }
    std::byte* place = find_value(call);
    if (place == nullptr) {
        std::byte* key = UTHUNK_STACK_BLOCK(key_type.size, key_type.alignment);
        construct_copy(key_type, key, element_operand(call));
        const Borrowers borrowers(call.type, call.self());
        place = OpenSet(call.type, call.self()).add(key);
        borrowers.inserted(INT32_MAX);
        destroy(key_type, key);
    }
    if (mapped != nullptr) {
        std::swap_ranges(value, value + mapped->size, place);
        destroy(*mapped, value);
    }
    return place;
}

std::byte* find_or_add(const NativeCall& call) {
    std::byte* found = find_value(call);
    return found != nullptr ? found : put(call, nullptr);
}

std::byte* find_or_put(const NativeCall& call) {
    std::byte* found = find_value(call);
    return found != nullptr ? found : put(call, call.operand(1, *call.type.mapped));
}

void remove_key(const NativeCall& call) {
    OpenSet set(call.type, call.self());
    const std::int32_t slot = set.find(element_operand(call));
    if (slot != Set::none) {
        set.remove(slot, !Borrowers(call.type, call.self()).removing(slot));
    }
    call.give(slot != Set::none);
}

// Returns whether the map has the key.
bool copy_value(const NativeCall& call) {
    const ValueType& mapped = *call.type.mapped;
    const std::byte* value = find_value(call);
    if (value != nullptr) {
        is_addressable(mapped)
            ? assign(mapped, call.reference(1), value)
            : convert(mapped.planned, call.reference(1), mapped.script_size(), value, mapped.size);
    }
    return value != nullptr;
}

void list_parts(const NativeCall& call, std::byte* list, std::uint32_t offset) {
    const auto& list_type = call.data_as<ValueType>();
    TArray made;
    OpenSet(call.type, call.self()).for_each([&](const std::byte* element) {
        Array(list_type, reinterpret_cast<std::byte*>(&made)).add(element + offset);
    });
    clear(list_type, list);
    engine::store(list, 0, made);
}

void register_map(Program& program, const ValueType& type) {
    Registry& registry = program.registry;
    register_indexing<value_at, &ValueType::mapped>(registry, type, "$E Key");
    registry.method(type, "void Add($E Key, $M Value)",
                    [](const NativeCall& call) { put(call, call.operand(1, *call.type.mapped)); });
    registry.method(type, "bool Find($E Key, $m& Value) const",
                    [](const NativeCall& call) { call.give(copy_value(call)); });
    registry.method(type, "bool RemoveAndCopyValue($E Key, $m& Value)", [](const NativeCall& call) {
        copy_value(call);
        remove_key(call);
    });
    if (is_addressable(*type.mapped)) {
        registry.method(type, "$m& FindOrAdd($E Key)", give_address<find_or_add>);
        registry.method(type, "$m& FindOrAdd($E Key, $M Default)", give_address<find_or_put>);
    }
    const auto add_list = [&](std::string_view name, const ValueType& element, Native run) {
        if (program.vocabulary.words.contains(name)) {
            const ValueType& list = program.types.get(TypeName{"TArray", {{element.name}}});
            registry.method(type, fmt::format("void {}({}& List) const", name, list.name), run, &list);
        }
    };
    add_list("GetKeys", *type.element,
             [](const NativeCall& call) { list_parts(call, call.reference(0), 0); });
    add_list("GetValues", *type.mapped,
             [](const NativeCall& call) { list_parts(call, call.reference(0), call.type.mapped_offset); });
    if (program.vocabulary.words.contains("__At")) {
        const ValueType& pair = program.types.pair_of(type);
        registry.method(type, fmt::format("{}& __At(int Slot)", pair.name), give_address<element_in_slot>);
        registry.method(type, fmt::format("const {}& __At(int Slot) const", pair.name),
                        give_address<element_in_slot>);
    }
}

// What a range-for keeps on the script's stack.
struct LoopState {
    std::int32_t index = -1;
    std::uint32_t loop = 0; // until it has begun
};

} // namespace

void register_loops(Program& program) {
    if (!program.vocabulary.words.contains("__Loop")) {
        return;
    }
    Registry& registry = program.registry;
    const ValueType& type = registry.hidden_type("__Loop", sizeof(LoopState), false);
    registry.constructor(type, "()",
                         [](const NativeCall& call) { engine::store(call.self(), 0, LoopState()); });
    registry.destructor(type, [](const NativeCall& call) {
        if (const std::uint32_t loop = engine::load<LoopState>(call.self()).loop; loop != 0) {
            end_loop(loop);
        }
    });
    registry.property(type, "const int __Index", 0);
    registry.method(type, "bool __Next()", [](const NativeCall& call) {
        const auto [index, loop] = engine::load<LoopState>(call.self());
        const std::int32_t next = continue_loop(loop, index);
        engine::store(call.self(), 0, next);
        call.give(next >= 0);
    });
}

void register_container(Program& program, const ValueType& type) {
    Registry& registry = program.registry;
    for (const char* declaration : {"void Empty(int Slack = 0)", "void Reset(int Slack = 0)"}) {
        registry.method(type, declaration, [](const NativeCall& call) { clear(call.type, call.self()); });
    }
    registry.method(type, "void __Begin(__Loop& Loop) const", [](const NativeCall& call) {
        engine::store(call.reference(0), 0, LoopState{-1, begin_loop(call.type, call.self())});
    });
    // These two only ask for another amount of spare room, which no script can observe.
    for (const char* declaration : {"void Reserve(int Count)", "void Shrink()"}) {
        registry.method(type, declaration, [](const NativeCall&) {});
    }
    if (type.form == Form::array) {
        register_array(registry, type);
        return;
    }
    registry.method(type, "int Num() const",
                    [](const NativeCall& call) { call.give(OpenSet(call.type, call.self())->count()); });
    registry.method(type, "bool IsEmpty() const",
                    [](const NativeCall& call) { call.give(OpenSet(call.type, call.self())->count() == 0); });
    registry.method(type, "bool Contains($E Key) const",
                    [](const NativeCall& call) { call.give(find_value(call) != nullptr); });
    registry.method(type, "bool Remove($E Key)", remove_key);
    if (type.form == Form::map) {
        register_map(program, type);
        return;
    }
    registry.method(type, "void Add($E Value)", [](const NativeCall& call) { put(call, nullptr); });
    registry.method(type, "void Append(const $T&in Other)", [](const NativeCall& call) {
        OpenSet(call.type, call.reference(0)).for_each([&](const std::byte* element) {
            if (OpenSet set(call.type, call.self()); set.find(element) == Set::none) {
                disturb_loops(call.self(), 1);
                set.add(element);
            }
        });
    });
    registry.method(type, "$e __At(int Index) const", [](const NativeCall& call) {
        call.give_copy(*call.type.element, element_in_slot(call));
    });
}

} // namespace uthunk::angelscript
