#include "angelscript/compiler/values.hpp"

#include "angelscript/compiler/methods.hpp"
#include "angelscript/compiler/references.hpp"
#include "engine/arrays.hpp"
#include "engine/delegates.hpp"
#include "engine/names.hpp"
#include "plan/describe.hpp"
#include "plan/lifetime.hpp"

#include <algorithm>

namespace uthunk::angelscript {
namespace {

using engine::load;
using engine::TArray;

// The engine's code may need the alignment, and its values can be moved as bytes.
template <class Action>
void while_aligned(std::uint32_t size, std::uint32_t alignment, const std::byte* value, bool changes,
                   Action action) {
    auto* place = const_cast<std::byte*>(value);
    if (reinterpret_cast<std::uintptr_t>(value) % alignment == 0) {
        action(place);
        return;
    }
    std::byte* copy = UTHUNK_STACK_BLOCK(size, alignment);
    std::memcpy(copy, value, size);
    action(copy);
    if (changes) {
        std::memcpy(place, copy, size);
    }
}

template <class Action>
void while_aligned(const plan::Type& type, const std::byte* value, bool changes, Action action) {
    while_aligned(type.size, type.alignment, value, changes, action);
}

bool is_planned(const ValueType& type) {
    return type.form == Form::text || type.form == Form::pointer || type.form == Form::engine_struct;
}

std::size_t element_size(const ValueType& type) {
    return type.form == Form::string  ? 2
           : type.form == Form::event ? engine::delegate_size()
                                      : type.element->size;
}

void copy_array(const ValueType& type, std::byte* to, TArray from) {
    const std::size_t size = element_size(type);
    const auto count = static_cast<std::size_t>(from.count);
    if (count == 0) {
        return;
    }
    const bool is_array = type.form == Form::array;
    std::byte* first = engine::append_zeroed(to, count, size, is_array ? type.element->alignment : 0);
    if (!is_array || type.element->plain) {
        std::memcpy(first, from.data, count * size);
        return;
    }
    for (std::size_t at = 0; at < count * size; at += size) {
        construct_copy(*type.element, first + at, from.data + at);
    }
}

bool identical_planned(const plan::Type& type, const std::byte* left, const std::byte* right) {
    if (type.kind == plan::Kind::structure) {
        return std::ranges::all_of(type.structure->fields,
                                   [&](const plan::Field& field) {
                                       return identical_planned(field.type, left + field.offset,
                                                                right + field.offset);
                                   }) &&
               (!type.structure->fields.empty() || std::memcmp(left, right, type.size) == 0);
    }
    if (type.kind == plan::Kind::fixed_array) {
        bool same = true;
        for (std::uint32_t at = 0; at < type.size; at += type.element->size) {
            same = same && identical_planned(*type.element, left + at, right + at);
        }
        return same;
    }
    bool same = false;
    while_aligned(type, left, false, [&](const std::byte* first) {
        while_aligned(type, right, false, [&](const std::byte* second) {
            same = engine::Property(type.property).identical(first, second);
        });
    });
    return same;
}

bool identical_arrays(const ValueType& type, TArray left, TArray right) {
    const std::size_t size = element_size(type);
    // An empty string may or may not have its NUL.
    const int least = type.form == Form::string ? 1 : 0;
    if (std::max(left.count, least) != std::max(right.count, least)) {
        return false;
    }
    const std::size_t bytes = static_cast<std::size_t>(std::min(left.count, right.count)) * size;
    if (type.form == Form::string) { // as the engine compares them, and the keys of a map
        const auto letters = [&](TArray text) {
            return std::u16string_view(reinterpret_cast<const char16_t*>(text.data), bytes / size);
        };
        const auto folded = [](char16_t letter) {
            return letter >= u'A' && letter <= u'Z' ? letter + 32 : +letter;
        };
        return std::ranges::equal(letters(left), letters(right), {}, folded, folded);
    }
    if (type.form != Form::array) {
        return bytes == 0 || std::memcmp(left.data, right.data, bytes) == 0;
    }
    bool same = true;
    for (std::size_t at = 0; same && at < bytes; at += size) {
        same = identical(*type.element, left.data + at, right.data + at);
    }
    return same;
}

bool identical_sets(const ValueType& type, const std::byte* left, const std::byte* right) {
    OpenSet first(type, left);
    OpenSet second(type, right);
    bool same = first->count() == second->count();
    first.for_each([&](const std::byte* element) {
        const std::int32_t slot = same ? second.find(element) : engine::Set::none;
        same = slot != engine::Set::none &&
               (type.mapped == nullptr || identical(*type.mapped, element + type.mapped_offset,
                                                    second->element(slot) + type.mapped_offset));
    });
    return same;
}

} // namespace

void construct_blank(const ValueType& type, std::byte* value) {
    if (!type.prototype.empty()) {
        std::memcpy(value, type.prototype.data(), type.size);
        return;
    }
    std::memset(value, 0, type.size);
    if (type.form == Form::engine_struct) {
        while_aligned(type.planned, value, true,
                      [&](std::byte* aligned) { engine::Struct(type.reflected).initialize_zeroed(aligned); });
    } else if (is_planned(type)) {
        while_aligned(type.planned, value, true,
                      [&](std::byte* aligned) { plan::initialize(type.planned, aligned); });
    } else if (type.form == Form::script_struct) {
        for (const Field& field : type.fields) {
            construct_blank(*field.type, value + field.offset);
        }
    }
}

void run_initializers(const ValueType& type, std::byte* value, bool with_constructor) {
    for (const Field& field : type.fields) {
        if (field.type->form == Form::script_struct) {
            run_initializers(*field.type, value + field.offset);
        } else { // the engine may have made it, and left a transform with no scale
            std::ranges::copy(field.type->prototype, value + field.offset);
        }
    }
    for (const Method* initializer : type.initializers) {
        run_on(*initializer, value);
    }
    for (const Method* constructor : type.constructors) {
        if (with_constructor && !constructor->is_mixin && constructor->signature.params.empty()) {
            run_on(*constructor, value);
        }
    }
}

void construct(const ValueType& type, std::byte* value) {
    construct_blank(type, value);
    try {
        if (type.form == Form::script_struct) {
            run_initializers(type, value);
        }
    } catch (...) {
        destroy(type, value);
        throw;
    }
}

void destroy(const ValueType& type, std::byte* value) {
    const bool lends = type.form == Form::array || type.form == Form::map || type.form == Form::engine_struct;
    if (type.plain || (has_loans && lends && destroy_later(type, value))) {
        return;
    }
    if (is_planned(type)) {
        while_aligned(type.planned, value, true,
                      [&](std::byte* aligned) { plan::destroy(type.planned, aligned); });
    } else if (type.form == Form::script_struct) {
        for (const Field& field : type.fields) {
            destroy(*field.type, value + field.offset);
        }
    } else if (type.form == Form::set || type.form == Form::map) {
        OpenSet set(type, value);
        set.for_each([&](std::byte* element) {
            destroy(*type.element, element);
            if (type.mapped != nullptr) {
                destroy(*type.mapped, element + type.mapped_offset);
            }
        });
        set->release_storage();
    } else {
        const auto array = load<TArray>(value);
        for (int index = 0; type.form == Form::array && !type.element->plain && index < array.count;
             ++index) {
            destroy(*type.element, array.data + std::ptrdiff_t{index} * type.element->size);
        }
        engine::free_array(value);
    }
}

void construct_copy(const ValueType& type, std::byte* to, const std::byte* from) {
    if (type.plain) {
        std::memcpy(to, from, type.size);
        return;
    }
    if (type.form == Form::script_struct) {
        std::memset(to, 0, type.size);
        for (const Field& field : type.fields) {
            construct_copy(*field.type, to + field.offset, from + field.offset);
        }
        return;
    }
    construct_blank(type, to);
    if (is_planned(type)) {
        while_aligned(type.planned, to, true,
                      [&](std::byte* aligned) { copy_planned(type.planned, aligned, from); });
    } else if (type.form == Form::set || type.form == Form::map) {
        OpenSet set(type, to);
        OpenSet(type, from).for_each([&](const std::byte* element) {
            std::byte* mapped = set.add(element);
            if (type.mapped != nullptr) {
                assign(*type.mapped, mapped, element + type.mapped_offset);
            }
        });
    } else {
        copy_array(type, to, load<TArray>(from));
    }
}

void assign(const ValueType& type, std::byte* to, const std::byte* from) {
    if (type.plain) {
        std::memmove(to, from, type.size);
        return;
    }
    std::byte* copy = UTHUNK_STACK_BLOCK(type.size, type.alignment);
    construct_copy(type, copy, from);
    disturb_loops(to, type.size);
    std::swap_ranges(copy, copy + type.size, to);
    destroy(type, copy);
}

bool identical(const ValueType& type, const std::byte* left, const std::byte* right) {
    switch (type.form) {
    case Form::floating:
        return type.size == 4 ? load<float>(left) == load<float>(right)
                              : load<double>(left) == load<double>(right);
    case Form::name:
        return engine::same_name(engine::load_name(left), engine::load_name(right));
    case Form::text:
    case Form::pointer:
    case Form::engine_struct:
        return identical_planned(type.planned, left, right);
    case Form::script_struct:
        if (type.equality != nullptr) {
            return are_equal_by(*type.equality, left, right);
        }
        return std::ranges::all_of(type.fields, [&](const Field& field) {
            return identical(*field.type, left + field.offset, right + field.offset);
        });
    case Form::string:
    case Form::array:
    case Form::event:
        return identical_arrays(type, load<TArray>(left), load<TArray>(right));
    case Form::set:
    case Form::map:
        return identical_sets(type, left, right);
    default:
        return std::memcmp(left, right, type.size) == 0;
    }
}

void copy_planned(const plan::Type& type, std::byte* to, const std::byte* from) {
    while_aligned(type, from, false, [&](const std::byte* aligned) { plan::copy(type, to, aligned); });
}

void convert(const plan::Type& type, std::byte* to, std::uint32_t to_size, const std::byte* from,
             std::uint32_t from_size) {
    if (type.kind == plan::Kind::boolean) {
        *to = std::byte{*from != std::byte{0}};
    } else if (to_size == from_size || !plan::is_number(type.kind)) {
        std::memcpy(to, from, to_size);
    } else if (plan::is_floating(type.kind)) {
        to_size == 8 ? engine::store(to, 0, double{load<float>(from)})
                     : engine::store(to, 0, static_cast<float>(load<double>(from)));
    } else {
        const bool is_negative =
            type.kind == plan::Kind::signed_integer && load<std::int8_t>(from, from_size - 1) < 0;
        std::int64_t number = is_negative ? -1 : 0;
        std::memcpy(&number, from, from_size);
        std::memcpy(to, &number, to_size);
    }
}

OpenSet::OpenSet(const ValueType& type, const std::byte* value)
    : type_(type), value_(const_cast<std::byte*>(value)), set_(header_.data(), type.set_layout, type.key) {
    std::memcpy(header_.data(), value, header_.size());
}

OpenSet::~OpenSet() {
    if (changed_) {
        std::memcpy(value_, header_.data(), header_.size());
    }
}

std::int32_t OpenSet::find(const std::byte* key) {
    std::int32_t slot = engine::Set::none;
    while_aligned(type_.element->size, type_.element->alignment, key, false,
                  [&](const std::byte* aligned) { slot = set_.find(aligned); });
    return slot;
}

std::byte* OpenSet::add(const std::byte* key) {
    std::byte* element = nullptr;
    changed_ = true;
    while_aligned(type_.element->size, type_.element->alignment, key, false,
                  [&](const std::byte* aligned) { element = set_.element(set_.add(aligned)); });
    construct_copy(*type_.element, element, key);
    if (type_.mapped != nullptr) {
        construct_blank(*type_.mapped, element + type_.mapped_offset);
    }
    return element + type_.mapped_offset;
}

void OpenSet::remove(std::int32_t slot, bool destroys) {
    changed_ = true;
    if (destroys) {
        destroy(*type_.element, set_.element(slot));
    }
    if (destroys && type_.mapped != nullptr) {
        destroy(*type_.mapped, set_.element(slot) + type_.mapped_offset);
    }
    set_.remove(slot);
}

} // namespace uthunk::angelscript
